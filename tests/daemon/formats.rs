//! The Swiss, the knockout and the gauntlet, in `noughts tournament` and on a daemon.

use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::page::site_of;
use crate::support::runs::{
    command_of, games_in, has_forfeits, house_field, report_of, row, table_of,
};
use crate::support::{
    Browser, Daemon, Running, eventually, is_installed, noughts, project_file, run,
};

fn names(report: &Value) -> Vec<&str> {
    report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["name"].as_str().unwrap())
        .collect()
}

fn in_folder(folder: &Path, flags: &str) -> Command {
    let mut command = noughts(&format!("tournament {flags}"));
    command.current_dir(folder);
    command
}

#[test]
fn a_swiss_that_is_killed_or_lengthened_ends_as_one_that_is_played_straight_through() {
    let folder = TempDir::new().unwrap();
    let swiss =
        |flags: &str| house_field(folder.path(), &format!("--format swiss --games 4 {flags}"));
    let whole = report_of(&mut swiss("--rounds 5"));
    assert!(whole["games_decided"] == 5 * 3 * 4 && whole["format"] == "swiss", "{whole}");
    assert_eq!(whole["rounds"][4]["pairings"][3]["bye"], true);

    let mut killed = Running::start(&mut swiss("--rounds 3 --out out --pace 0.01"));
    let db = folder.path().join("out/tournament.db");
    eventually("the second round is under way", || {
        run(noughts("export --db").arg(&db), "").stdout.lines().count() > 13
    });
    killed.signal(Signal::KILL);
    killed.finish();
    assert_eq!(report_of(&mut swiss("--rounds 3 --out out --resume"))["games_decided"], 36);
    let resumed = report_of(&mut swiss("--rounds 5 --out out --resume"));
    assert_eq!((table_of(&resumed), &resumed["rounds"]), (table_of(&whole), &whole["rounds"]));
    assert_eq!(games_in(&folder.path().join("out")).len(), 60);

    let other = run(&mut house_field(folder.path(), "--out out --resume"), "");
    assert!(other.code == Some(1) && other.stderr.contains("had --format swiss"), "{other:?}");
}

#[test]
fn a_swiss_with_a_new_entry_counts_only_the_games_that_it_pairs() {
    let folder = TempDir::new().unwrap();
    let swiss =
        |flags: &str| house_field(folder.path(), &format!("--format swiss --games 2 {flags}"));
    report_of(&mut swiss("--out out"));
    let new = format!("--bot=new={} house medium", env!("CARGO_BIN_EXE_noughts"));
    let resumed = run(swiss("--out out --resume --json").arg(&new), "");
    assert!(
        resumed.stderr.contains("belong to pairings that this run does not have"),
        "{resumed:?}"
    );
    let fresh = report_of(swiss("").arg(&new));
    assert_eq!(table_of(&serde_json::from_str(&resumed.stdout).unwrap()), table_of(&fresh));
}

#[test]
fn a_final_takes_the_best_entries_and_the_terms_of_an_earlier_run() {
    let folder = TempDir::new().unwrap();
    let league = report_of(&mut house_field(folder.path(), "--size 3x4 --games 4 --out league"));
    let flags = "--top 3 --from league --format knockout --games 2 --turn 9";
    let finished = run(&mut in_folder(folder.path(), &format!("{flags} --out final")), "");
    assert_eq!(finished.code, Some(0), "{finished:?}");
    for part in
        ["size=3x4", "turn=9", "Semi-finals", "bye ─", &format!("(1) {}", names(&league)[0])]
    {
        assert!(finished.stdout.contains(part), "{part}: {}", finished.stdout);
    }

    // Entries that are named again are seeded alike.
    let again = report_of(&mut house_field(folder.path(), flags));
    let second_tie = &again["rounds"][0]["pairings"][1]["entrants"];
    assert_eq!([&second_tie[0]["name"], &second_tie[1]["name"]], names(&league)[1..3]);
    assert_eq!(names(&again).len(), 3);

    for (flags, why) in [
        ("--from league --house hard", "lacks some of the best entries"),
        ("--from league --out league --resume", "a directory of its own"),
        ("--from nowhere", "holds no results"),
        ("--from league --top 1", "2 or more"),
        ("--from league --rounds 3", "--format swiss"),
    ] {
        let refused = run(&mut in_folder(folder.path(), flags), "");
        assert!(refused.code == Some(1) && refused.stderr.contains(why), "{refused:?}");
    }
}

#[test]
fn a_finalist_that_is_named_anew_keeps_its_dialect_and_is_said_to_have_changed() {
    let folder = TempDir::new().unwrap();
    let command = |flags: &str, more: &str| {
        let mut command =
            in_folder(folder.path(), &format!("--house easy --games 2 --turn 30 {flags}"));
        command.arg(format!("--bot=ann={} {more}", command_of("codingame.sh")));
        command
    };
    report_of(&mut command("--dialect ann=codingame --out league", ""));
    let finished = run(&mut command("--from league --json", "again"), "");
    assert!(!has_forfeits(&serde_json::from_str(&finished.stdout).unwrap()), "{finished:?}");
    assert!(
        finished.code == Some(0)
            && finished.stderr.contains("not the program that earned its seed")
    );
}

#[test]
fn a_gauntlet_is_of_the_first_bot_and_of_no_other_if_that_cannot_play() {
    let folder = TempDir::new().unwrap();
    let binary = env!("CARGO_BIN_EXE_noughts");
    std::fs::write(folder.path().join("class.csv"), format!("listed,{binary} house easy\n"))
        .unwrap();
    let flags = "--format gauntlet --games 3 --roster class.csv --no-sandbox";
    let report = report_of(&mut house_field(folder.path(), flags));
    assert!(report["challenger"] == "ann" && report["games_decided"] == 7 * 3, "{report}");
    assert_eq!(
        (&row(&report, "ann")["games"], &row(&report, "listed")["games"]),
        (&json!(21), &json!(3))
    );

    let broken = run(&mut house_field(folder.path(), "--format gauntlet --bot gone=./nothing"), "");
    assert!(broken.code == Some(1) && broken.stdout.contains("0 of 0 games"), "{broken:?}");
    assert!(broken.stderr.contains("the challenger, gone, cannot play"), "{broken:?}");
}

#[test]
fn a_paced_final_shows_its_boards_beside_its_bracket_and_keeps_its_page_up() {
    let Some(browser) = Browser::start() else { return };
    let folder = TempDir::new().unwrap();
    let flags = "--house random --house easy --house perfect --format knockout --games 1 --out out";
    let mut run =
        Running::start(&mut in_folder(folder.path(), &format!("{flags} --pace 0.3 --http 0")));
    browser.open(site_of(&run), "/");
    browser.await_true("!!document.querySelector('#bracket + .side-column #in-play .game')");
    run.until("Bracket");
    browser.await_count(".badge.finished", 1);

    let text = std::fs::read_to_string(folder.path().join("out/standings.json")).unwrap();
    let report: Value = serde_json::from_str(&text).unwrap();
    assert!(!has_forfeits(&report), "{report}");
    let winner = format!("{} wins", names(&report)[0]);
    browser.open(site_of(&run), "/tournament/tournament");
    browser.await_text(&winner);
    browser.click("#bracket a");
    browser.await_true("!!document.querySelector('#games .game')");
    run.signal(Signal::INT);
    assert_eq!(run.finish().code, Some(0));

    browser.open_file(&folder.path().join("out/report/index.html"));
    browser.await_text(&winner);
    browser.await_count("#bracket .tie", 3);
}

#[test]
fn the_example_bot_plays_each_format_of_a_daemon_through_the_bridge() {
    if !is_installed("python3") {
        return;
    }
    let daemon = Daemon::start("");
    for (name, format) in [("a", "swiss"), ("b", "knockout")] {
        let mut host = daemon.dial();
        host.send(&format!("MODE bot\nHOST {name} {format} players=3"));
        host.until("OK HOST");
        let enter = |_| {
            let mut command =
                noughts(&format!("bot --connect {} --enter {name} -- python3", daemon.address));
            Running::start(command.arg(project_file("examples/stdio_bot.py")))
        };
        for mut bot in [1, 2, 3].map(enter) {
            assert_eq!(bot.finish().code, Some(0));
        }
        host.send(&format!("STANDINGS {name}"));
        assert!(!host.until("STANDING 1").contains("forfeits="));
        assert!(host.until("OK STANDINGS").contains("state=finished"));
    }
}
