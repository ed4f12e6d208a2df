//! A run's reports: whose files they may replace, who may read them, and how long they last.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::process::Signal;

use crate::support::{Desk, Running, SHELL_BOT, eventually};

const CLASS: &str = "tournament --submissions in --no-sandbox --house easy --games 2 --turn 30";

fn with_a_class() -> Desk {
    let desk = Desk::new();
    for name in ["ann", "ben"] {
        desk.write(&format!("in/{name}/run.sh"), SHELL_BOT);
    }
    desk
}

#[test]
fn a_file_that_would_be_replaced_is_refused_before_anything_is_made() {
    for name in [
        "games.jsonl",
        "standings.csv",
        "report",
        "report/index.html",
        "report/games/0.js",
        "feedback/ann.txt",
        "stderr/ben.txt",
        "builds/ann.build/notes.txt",
    ] {
        let desk = with_a_class();
        desk.write(&format!("out/{name}"), "mine");
        for flag in ["", "--resume"] {
            let refusal = desk.expect(1, &format!("{CLASS} --out out {flag}")).stderr;
            assert!(refusal.contains(name.trim_end_matches("/notes.txt")), "{refusal}");
        }
        assert_eq!(desk.read(&format!("out/{name}")), "mine");
        assert_eq!(desk.path("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn other_files_and_edited_reports_outlast_a_resume_and_a_left_students_feedback_does_not() {
    let desk = with_a_class();
    desk.write("report/games/notes.txt", "mine");
    desk.expect(0, &format!("{CLASS} --out ."));
    desk.write("feedback/ann.txt", "well done");
    desk.write("feedback/cy.txt", "where is yours?");
    std::fs::remove_dir_all(desk.path("in/ben")).unwrap();

    let again = format!("{CLASS} --out . --resume");
    assert!(desk.expect(0, &format!("{again} --redo ann")).stderr.contains("ann.edited.txt"));
    assert_eq!(
        ["report/games/notes.txt", "feedback/ann.edited.txt"].map(|name| desk.read(name)),
        ["mine", "well done"]
    );
    assert!(
        desk.read("feedback/ann.txt").contains("Place") && !desk.path("feedback/ben.txt").exists()
    );

    desk.write("in/cy/run.sh", SHELL_BOT);
    assert!(desk.expect(1, &again).stderr.contains("feedback/cy.txt"));
}

#[test]
fn no_report_outlives_the_games_that_a_redo_discards() {
    let desk = Desk::new();
    desk.write("bot", SHELL_BOT);
    let command = "tournament --bot a=./bot --house easy --games 2 --turn 600 --out r --resume";
    desk.expect(0, command);
    // It passes its trial, and then thinks for good.
    desk.write("bot", &SHELL_BOT.replace("TURN)", "TURN) [ -e tried ] && read -r _; : > tried;"));
    let mut running = Running::start(&mut desk.command(&format!("{command} --redo a")));
    let sql = rusqlite::Connection::open(desk.path("r/tournament.db")).unwrap();
    eventually("its games are gone", || {
        sql.query_row("SELECT count(*) FROM games", [], |row| row.get(0)) == Ok(0)
    });
    running.signal(Signal::KILL);
    running.finish();
    for name in ["standings.json", "standings.csv", "games.jsonl", "report/index.html"] {
        assert!(!desk.path("r").join(name).exists(), "{name}");
    }
}

#[test]
fn only_the_report_is_open_to_other_users() {
    fn open_files(path: &Path, found: &mut Vec<String>) {
        if path.metadata().unwrap().mode() & 0o077 == 0 {
            return;
        }
        if let Ok(entries) = path.read_dir() {
            for entry in entries {
                open_files(&entry.unwrap().path(), found);
            }
        } else {
            found.push(path.display().to_string());
        }
    }
    let desk = with_a_class();
    desk.expect(0, &format!("{CLASS} --out r"));
    let mut found = Vec::new();
    open_files(&desk.path("r"), &mut found);
    assert!(found.iter().all(|path| path.contains("/r/report/")), "{found:?}");
    let mode = |name: &str| desk.path(name).metadata().unwrap().mode() & 0o777;
    assert_eq!(mode("r/report/index.html"), mode("in") & 0o666);
}
