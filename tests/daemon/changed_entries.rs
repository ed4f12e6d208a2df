//! `--resume` counts no game for a program, or an opening, that it was not played with.

use crate::support::runs::games_in;
use crate::support::{Desk, SHELL_BOT};

const MATCH: &str = "match ./new ./old --turn 30 --out m --resume";

/// Two bots, which share a module and have played two games.
fn after_a_match() -> Desk {
    let desk = Desk::new();
    for name in ["new", "old"] {
        desk.write(name, SHELL_BOT);
    }
    desk.write("util.sh", "");
    desk.expect(0, &format!("{MATCH} --games 2"));
    desk
}

#[test]
fn a_changed_program_stops_it_until_its_games_are_redone_or_kept() {
    for (flag, are_kept) in [("--redo", false), ("--keep", true)] {
        let desk = after_a_match();
        let games = games_in(&desk.path("m"));
        desk.write("new", &format!("{SHELL_BOT}# better\n"));
        for _ in 0..2 {
            let refusal = desk.expect(1, &format!("{MATCH} --games 4")).stderr;
            for words in ["\"new\" has changed", "--redo new\n", "--keep new\n"] {
                assert!(refusal.contains(words), "{refusal}");
            }
        }
        assert_eq!(games_in(&desk.path("m")), games);

        desk.expect(0, &format!("{MATCH} --games 4 {flag} new"));
        desk.expect(0, &format!("{MATCH} --games 6"));
        assert_eq!(games_in(&desk.path("m")).contains(&games[0]), are_kept);
    }
}

#[test]
fn so_does_a_changed_module_command_folder_or_limit() {
    let desk = after_a_match();
    desk.write("copy/new", SHELL_BOT);
    let mut changes = vec![
        (MATCH.replace("./new", "'./new --deep'"), "is now \"./new --deep\""),
        (format!("{MATCH} --dir new=copy"), "--dir was not set"),
        (format!("{MATCH} --ponder"), "--ponder was not set"),
    ];
    if cfg!(target_os = "linux") {
        changes.push((format!("{MATCH} --memory 100"), "--memory was not set, and is now 100"));
    }
    for (command, cause) in changes {
        let refusal = desk.expect(1, &command).stderr;
        assert!(refusal.contains(cause), "{refusal}");
    }

    desk.write("util.sh", "depth=2");
    let refusal = desk.expect(1, MATCH).stderr;
    assert!(
        refusal.contains("\"util.sh\" has changed") && refusal.contains("--redo new --redo old")
    );
    // All of the other's games go with those of the first.
    desk.expect(0, &format!("{MATCH} --games 2 --redo new"));
    desk.expect(0, &format!("{MATCH} --games 4"));
}

#[test]
fn another_entrys_file_a_bots_own_output_a_later_file_and_a_move_are_no_change() {
    let desk = Desk::new();
    desk.write("a.sh", &format!("echo $$ >> \"$1\"; echo \"# $$\" >> learnt.sh\n{SHELL_BOT}"));
    for name in ["b.sh", "c.sh"] {
        desk.write(name, SHELL_BOT);
    }
    for name in ["log.txt", "learnt.sh"] {
        desk.write(name, "");
    }
    let two = "tournament --bot 'a=sh a.sh log.txt' --bot b=./b.sh --turn 30 --out r --resume";
    desk.expect(0, &format!("{two} --games 1"));
    for name in ["c.sh", "later.sh"] {
        desk.write(name, &format!("{SHELL_BOT}#"));
    }
    let three = format!("{two} --bot c=./c.sh");
    desk.expect(0, &format!("{three} --games 2"));
    desk.write("b.sh", &format!("{SHELL_BOT}#"));
    desk.expect(0, &format!("{three} --games 2 --redo b"));

    let moved = Desk::new();
    std::fs::rename(&desk.0, &moved.0).unwrap();
    moved.expect(0, &format!("{three} --games 3"));
}

#[test]
fn a_module_that_is_edited_during_a_run_is_still_a_change() {
    let desk = after_a_match();
    // The bot stands in for an editor, and does not spell out the file's name.
    desk.write(
        "new",
        &SHELL_BOT.replace("while", "for file in ut*; do echo '#' >> \"$file\"; done\nwhile"),
    );
    let during = desk.expect(0, &format!("{MATCH} --games 2 --redo new")).stderr;
    assert!(during.contains("has changed during the run"), "{during}");
    assert!(desk.expect(1, MATCH).stderr.contains("\"util.sh\" has changed"));
}

#[test]
fn a_file_of_openings_may_only_grow() {
    let desk = Desk::new();
    let lines = "0,0\n0,1\n0,2\n1,0\n1,1\n1,2\n";
    let command = "match easy random --openings list --out m --resume --games 10";
    for (text, status) in [
        (lines.to_owned(), 0),
        (lines.replace("1,1", "2,2"), 1),
        (lines.replace("1,2", "2,2"), 1),
        (format!("# more\n{lines}2,0\n"), 0),
    ] {
        desk.write("list", &text);
        assert_eq!(desk.expect(status, command).stderr.contains("other openings"), status == 1);
    }
}

#[test]
fn a_folder_of_format_2_is_resumed_and_is_watched_from_then_on() {
    let desk = Desk::new();
    for name in ["new", "old"] {
        desk.write(name, SHELL_BOT);
    }
    desk.write("m/standings.json", "the release wrote this");
    let sql = rusqlite::Connection::open(desk.path("m/tournament.db")).unwrap();
    sql.execute_batch(include_str!("formats/2-run.sql")).unwrap();
    drop(sql);
    desk.write("m/standings.csv", "the user added a grade");
    let edited = std::fs::File::options().write(true).open(desk.path("m/standings.csv")).unwrap();
    edited.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(1)).unwrap();

    desk.expect(1, &MATCH.replace("./new", "'./new --deep'"));
    assert!(desk.expect(0, &format!("{MATCH} --games 4")).stderr.contains("has no record"));
    assert_eq!(desk.read("m/standings.edited.csv"), "the user added a grade");
    assert!(!desk.path("m/standings.edited.json").exists());
    let games = games_in(&desk.path("m"));
    assert!(games.len() == 4 && games[0]["game"] == "b46dffb7w", "{games:?}");
    desk.write("old", "");
    desk.expect(1, MATCH);
}
