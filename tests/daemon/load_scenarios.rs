//! `noughts load` with scripts and with accounts.

use serde_json::Value;

use crate::load::{load, report_of};
use crate::support::{Daemon, Finished, new_database, noughts, project_file, run};

fn load_script(script: &str) -> Finished {
    with_flags("", script)
}

fn with_flags(flags: &str, script: &str) -> Finished {
    run(&mut noughts(&format!("load --json -c 2 --timeout 20 --script - {flags}")), script)
}

fn first_fault(finished: &Finished, kind: &str) -> String {
    let report = report_of(finished);
    report["faults"][kind]["first"].as_str().unwrap_or_else(|| panic!("{report}")).into()
}

fn count(report: &Value, row: &str) -> u64 {
    report["operations"][row]["count"].as_u64().unwrap_or(0)
}

#[test]
fn a_script_is_followed_and_its_mistakes_are_named_by_line() {
    let script = "expect HELLO\nsend SOLO\n> 5\n> 5\nsleep 0.01\n< ERR occupied\n< TURN O\nplay\n< RESULT\n> QUIT\n";
    let report = report_of(&load_script(script));
    assert!(report["passed"] == true && report["games"] == 2, "{report}");

    let report = report_of(&load_script("send MOVE 1 1\n\nexpect OK MOVE\n"));
    assert!(
        report["faults"]["unexpected"]["first"].as_str().unwrap().starts_with("script line 3: ")
    );

    let finished = load_script("send PING\nexcept OK\n");
    assert!(
        finished.code == Some(1) && finished.stderr.contains("line 2: \"except\" is not a step")
    );
}

#[test]
fn each_command_of_a_script_has_its_row() {
    let script = "> PING {N}\n> PING\n> BOT easy\nplay 1\n< TURN\n> RESIGN\n< RESULT\n> RESULT\n> nonsense\n< ERR\n";
    let report = report_of(&load_script(script));
    let rows = report["operations"].as_object().unwrap().iter();
    let rows: Vec<_> = rows.map(|(name, row)| format!("{name} {}", row["count"])).collect();
    assert_eq!(
        rows.join(", "),
        "connect 2, move 2, opponent 2, other 2, pairing 2, ping 4, resign 2, result 2, result-command 2"
    );
    assert_eq!(report["latency_ms"]["count"], 14);
}

#[test]
fn a_line_that_does_not_match_is_shown() {
    for (script, wanted, got) in [
        ("> SOLO\nplay\n< RESULT you=win", "RESULT you=win", "RESULT "),
        ("> SOLO\nrepeat\nplay\n< RESULT you=win\n> AGAIN", "RESULT you=win", "RESULT "),
        ("> SOLO\n< START size=9x9", "START size=9x9", "START "),
        ("> PING a\n< OK PING b", "OK PING b", "OK PING a"),
        ("> SOLO\n< TURN O", "TURN O", "TURN X"),
    ] {
        let fault = first_fault(&with_flags("--duration 1", script), "unexpected");
        assert!(fault.contains(&format!("wanted \"{wanted}\", got \"{got}")), "{fault}");
    }
}

#[test]
fn a_fault_shows_no_key() {
    let finished = load_script(
        "> REGISTER a{n}\n< OK REGISTER\nkeep key\n> PING {key}\n< OK PING x{run} {key}",
    );
    assert!(first_fault(&finished, "unexpected").contains("got \"OK PING "));
    assert!(!finished.stdout.split(|it: char| !it.is_ascii_hexdigit()).any(|run| run.len() >= 32));
}

#[test]
fn a_script_that_measures_nothing_fails() {
    let report = report_of(&with_flags("--require p99<10ms", "sleep 0.05"));
    assert_eq!(report["failures"][1], "p99 has no samples, which misses p99<10ms");
    assert!(report["faults"]["nothing-measured"].is_object());
    assert_eq!(report_of(&with_flags("--require connect:max<60s", "sleep 0.05"))["passed"], true);
}

#[test]
fn a_guest_comes_back_with_a_kept_token() {
    let script = "> SOLO\n> TOKEN\n< OK TOKEN\nkeep token\nplay 2\ndisconnect\nconnect\n> RESUME {Token}\n< START resumed=yes\nplay\n< RESULT";
    let report = report_of(&load_script(script));
    assert_eq!((&report["passed"], count(&report, "connect")), (&true.into(), 4), "{report}");
}

#[test]
fn rated_tests_work_again_on_the_same_database() {
    let daemon = Daemon::start("");
    let example = format!("--script {}", project_file("examples/come-back.txt").display());
    for flags in ["--rated", "--rated", &example, &example] {
        let command = format!("load --json -c 4 -d 1 {flags} --connect {}", daemon.address);
        let report = report_of(&run(&mut noughts(&command), ""));
        assert!(report["passed"] == true && count(&report, "result") > 0, "{report}");
        assert_eq!(count(&report, "register"), 4);
    }
    let report = load(&format!("--rated --repeat 2 --connect {}", daemon.address));
    assert_eq!([0, 1].map(|run| count(&report["runs"][run], "register")), [6, 0]);
}

#[test]
fn it_logs_in_with_printed_keys_where_it_may_not_register() {
    let (folder, db) = new_database();
    let keys = run(noughts("accounts create - --db").arg(&db), "ann\nben\n").stdout;
    let daemon = Daemon::on(&db, "--registration closed");
    let load = |flags: &str, keys: &str, input: &str| {
        std::fs::write(folder.path().join("keys"), keys).unwrap();
        let flags = format!("load --json -d 0.5 --connect {} {flags}", daemon.address);
        run(noughts(&flags).current_dir(&folder), input)
    };
    assert_eq!(count(&report_of(&load("--rated -c 2 --accounts keys", &keys, "")), "login"), 2);
    let script = "> LOGIN {name} {key}\n< OK LOGIN";
    assert_eq!(report_of(&load("--script - -c 2 --accounts keys", &keys, script))["passed"], true);

    let wrong = format!("ann {0}\nben {0}", "0".repeat(32));
    for (flags, keys, cause) in [
        ("--rated -c 2", &keys, "--accounts"),
        ("--rated -c 4 --accounts keys", &keys, "the keys of 2 accounts"),
        ("--rated -c 2 --accounts keys", &wrong, "log in"),
    ] {
        let finished = load(flags, keys, "");
        assert!(finished.code == Some(1) && finished.stderr.contains(cause), "{finished:?}");
    }
}

#[test]
fn a_script_that_plays_again_without_asking_for_a_game_ends_with_the_run() {
    assert_eq!(report_of(&with_flags("--duration 1", "> SOLO\nrepeat\nplay"))["games"], 2);
}

#[test]
fn a_refusal_that_nothing_expects_and_a_play_that_never_moves_are_faults() {
    assert!(first_fault(&load_script("> LOGIN bob wrong"), "refused").contains("ERR "));
    let lonely = with_flags("--duration 0.3", "> PLAY room=x{n}\nrepeat\nplay\n> AGAIN");
    assert!(first_fault(&lonely, "nothing-measured").starts_with("no move"));
    assert!(with_flags("--rate 100", "> PING").stderr.contains("applies only to play steps"));
}
