//! Lists, rosters, scripts, keys and openings, as people and spreadsheets save them.

use std::fs;

use tempfile::TempDir;

use crate::support::{Finished, noughts, run};

/// As Excel's "Unicode text" and PowerShell's `>` write it.
fn utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Runs a command in a new directory, where `file` has these contents.
fn with_file(arguments: &str, contents: impl AsRef<[u8]>) -> Finished {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("file"), contents).unwrap();
    run(noughts(arguments).current_dir(&directory), "")
}

fn accounts(list: impl AsRef<[u8]>) -> Finished {
    with_file("accounts create file --dry-run", list)
}

fn roster(rows: impl AsRef<[u8]>) -> Finished {
    with_file("tournament --roster file --house easy --games 1 --turn 30 --json", rows)
}

fn house_command() -> String {
    shell_words::join([env!("CARGO_BIN_EXE_noughts"), "house", "easy"])
}

/// The names of the roster's entries that played, in order.
#[track_caller]
fn players(finished: &Finished) -> Vec<String> {
    let report: serde_json::Value =
        serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
    let rows = report["standings"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["set_aside"].is_null()), "{report}");
    let mut names: Vec<String> =
        rows.iter().map(|row| row["name"].as_str().unwrap().into()).collect();
    names.retain(|name| name != "house-easy");
    names.sort();
    names
}

#[track_caller]
fn assert_refused(finished: &Finished, cause: &str) {
    assert!(finished.code == Some(1) && finished.stderr.contains(cause), "{finished:?}");
}

#[test]
fn utf16_is_read() {
    assert_eq!(accounts(utf16("id\tName\n1\tJosé Ruiz\n")).stdout, "Jose_Ruiz\n");
    assert_eq!(players(&roster(utf16(&format!("Zoë\t{}\n", house_command())))), ["Zoe"]);

    let script = with_file("load -c 2 --script file --json", utf16("send PING\nexpect OK\n"));
    assert_eq!(script.code, Some(0), "{script:?}");
    let compared = with_file("load -c 2 -d 0.2 --baseline file --json", utf16(&script.stdout));
    assert!(compared.stdout.contains("\"verdict\""), "{compared:?}");
}

#[test]
fn a_workbook_or_another_encoding_is_refused_with_the_cause() {
    for command in [
        "accounts create file --dry-run",
        "tournament --roster file",
        "match easy random --openings file",
        "load --script file",
        "load --baseline file",
        "bot --name ann --key-file file -- true",
    ] {
        assert_refused(&with_file(command, b"PK\x03\x04\x14\0\x06\0"), "Save it as CSV");
        assert_refused(&with_file(command, b"\xd0\xcf\x11\xe0\xa1\xb1"), "Save it as CSV");
        assert_refused(&with_file(command, b"Name\nJos\xe9\n"), "file: line 2: not UTF-8");
    }
}
