//! Lists, rosters, scripts, keys and openings, as people and spreadsheets save them.

use std::fs;

use tempfile::TempDir;

use crate::support::runs::games_in;
use crate::support::{Daemon, Finished, is_installed, noughts, run};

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
    with_file("tournament --roster file --no-sandbox --house easy --games 1 --turn 30 --json", rows)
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

#[test]
fn a_directory_or_a_missing_file_is_refused_with_advice() {
    for command in ["accounts create --dry-run", "tournament --roster"] {
        assert_refused(&with_file(&format!("{command} ."), ""), "it is a directory. Name a file");
        assert_refused(&with_file(&format!("{command} lost"), ""), "lost: the file does not exist");
    }
}

#[test]
fn a_row_that_starts_with_a_hash_is_kept_and_a_comment_is_not() {
    let made = accounts("# my class\nid,name\n1,Ann\n#N/A,Ben\n# 3,Cy\n");
    assert_eq!(made.stdout, "Ann\nBen\n");
    assert!(made.stderr.contains("line 4 starts with #, but is read as a row"), "{made:?}");
    assert!(
        made.stderr.contains("line 5 is ignored, because it does not look like a student's row")
            && !made.stderr.contains("line 1")
    );

    let house = house_command();
    let played = roster(format!("#1 Bot,{house}\nann,{house}\n# ben,{house}\n"));
    assert_eq!(players(&played), ["1_Bot", "ann"]);
    assert!(
        played.stderr.contains("line 3 is ignored, because it does not look like a bot"),
        "{played:?}"
    );
}

#[test]
fn titles_and_sums_are_skipped_and_named() {
    let made = accounts("Hill School\nComputing\nMs Oak\nAutumn term\nName\nAnn\nTotal\n");
    assert_eq!(made.stdout, "Ann\n");
    for line in [1, 2, 3, 4, 7] {
        assert!(
            made.stderr.contains(&format!(
                "line {line} is ignored, because it does not look like a student's row"
            )),
            "{made:?}"
        );
    }
}

#[test]
fn a_rosters_headings_and_empty_cells_do_not_play() {
    let house = house_command();
    assert_eq!(players(&roster(format!("Student Name,Run command\nann,{house}\n"))), ["ann"]);
    assert_eq!(players(&roster(format!("ann={house},,\n"))), ["ann"]);
    assert_refused(&roster(format!("Entrant,How to start\nann,{house}\n")), "file: line 1: ");
}

#[test]
fn a_key_file_logs_in_or_is_blamed() {
    let daemon = Daemon::start("");
    let (_, login) = daemon.account("Ann");
    let key = login.rsplit(' ').next().unwrap();
    let play = |contents: &[u8]| {
        let flags = "--name Ann --key-file - --against easy --games 1";
        let mut command = noughts(&format!("bot --connect {} {flags} --", daemon.address));
        run(command.args([env!("CARGO_BIN_EXE_noughts"), "house", "easy"]), contents)
    };
    for text in [format!("Ann,{key}"), format!("\"{key}\""), format!("Key\n{key}\n")] {
        let finished = play(&utf16(&text));
        assert_eq!(finished.code, Some(0), "{finished:?}");
    }
    assert_refused(&play(b"Name,Key\nAnn,3.05E+31\n"), "-: there is no key for Ann");
}

#[test]
fn moves_mean_the_same_in_every_flag() {
    let first_game = |flag: &str, value: &str, input: &[u8]| {
        let out = TempDir::new().unwrap();
        let mut command = noughts("match easy random --size 4 --turn 30 --games 2 --out");
        let finished = run(command.arg(out.path()).args([flag, value]), input);
        assert_eq!(finished.code, Some(0), "{finished:?}");
        let game = games_in(out.path()).remove(0);
        assert_eq!(game["opening_length"], 2, "{flag} {value}");
        game["moves"].as_str().unwrap().to_owned()
    };
    for moves in ["5;3", "1 0;0 2"] {
        assert!(first_game("--openings", "-", &utf16(moves)).starts_with("1,0;0,2;"));
        assert!(first_game("--opening", moves, b"").starts_with("1,0;0,2;"));
        let review = run(noughts("review --size 4 --think 0.01 --moves").arg(moves), "").stdout;
        assert!(review.contains("1  X 1 0") && review.contains("2  O 0 2"), "{review}");
    }
}

#[test]
fn an_opening_that_a_spreadsheet_may_have_split_is_refused() {
    for line in ["1,2;2;1", "1;\"2;3\";4", "0;1;2;2", "1;2;3;4", "1,1;#N/A"] {
        let finished =
            with_file("match easy random --size 5 --openings file", format!("5\n{line}"));
        assert_refused(&finished, "file: line 2");
    }
}

#[test]
fn control_characters_in_a_submissions_names_reach_no_output() {
    if !is_installed("cc") {
        return;
    }
    let directory = TempDir::new().unwrap();
    for name in ["ann\x1b[2J/a\x1b[31m.py", "ann\x1b[2J/b.py", "ben/c\x1b.zip", "cy/d\x1b.c"] {
        let path = directory.path().join("in").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "int main() { oops }").unwrap();
    }
    let flags = "--submissions in --no-sandbox --house easy --house random --games 1 --out out";
    let finished = run(noughts(&format!("tournament {flags}")).current_dir(&directory), "");

    let read = |name: &str| fs::read_to_string(directory.path().join("out").join(name)).unwrap();
    for (text, escaped) in [
        (finished.stdout + &finished.stderr, "a%1B[31m.py"),
        (read("standings.csv"), "ann%1B[2J"),
        (read("standings.json"), "c%1B.zip"),
        (read("feedback/ben.txt"), "c%1B.zip"),
        (read("feedback/cy.txt"), "d%1B.c"),
    ] {
        assert!(text.contains(escaped), "{text}");
        assert!(!text.contains('\x1b') && !text.contains("\\u001b"), "{text}");
    }
}
