//! A run's results directory: what it keeps, how a run resumes from it, and the errors about it.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::runs::{games_in, has_forfeits, report_of, row, tournament};
use crate::support::{Desk, Running, is_installed, run};

fn kept_in(folder: &Path, flags: &str, bots: &[(&str, &str)]) -> Command {
    let mut command = tournament(&format!("--turn 30 {flags}"), bots);
    command.arg("--out").arg(folder);
    command
}

fn in_format_1(changes: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let sql = rusqlite::Connection::open(folder.path().join("tournament.db")).unwrap();
    for script in [include_str!("formats/1.sql"), include_str!("formats/1-run.sql"), changes] {
        sql.execute_batch(script).unwrap();
    }
    folder
}

fn ids(folder: &Path) -> HashSet<String> {
    games_in(folder).iter().map(|game| game["game"].to_string()).collect()
}

/// Each pair has played each opening once from each side.
#[track_caller]
fn assert_balanced(folder: &Path, count: usize) {
    let key = |game: &Value, sides: [&str; 2]| {
        let moves = game["moves"].as_str().unwrap().split(';');
        let opening: Vec<_> =
            moves.take(game["opening_length"].as_u64().unwrap() as usize).collect();
        format!("{} {} {opening:?}", game[sides[0]], game[sides[1]])
    };
    let games = games_in(folder);
    let keys = |sides| games.iter().map(|game| key(game, sides)).collect::<HashSet<_>>();
    assert_eq!((games.len(), keys(["x", "o"]).len()), (count, count));
    assert_eq!(keys(["x", "o"]), keys(["o", "x"]));
}

#[test]
fn only_what_is_missing_is_played_and_only_redo_discards() {
    let folder = TempDir::new().unwrap();
    let play = |flags: &str| {
        let finished = run(&mut kept_in(folder.path(), flags, &[]), "");
        assert_eq!(finished.code, Some(0), "{finished:?}");
        (finished, ids(folder.path()))
    };
    let (_, first) = play("--house easy --house hard --games 2");
    let (_, more) = play("--house random --house hard --house easy --games 4 --resume");
    assert!(more.is_superset(&first));
    assert_balanced(folder.path(), 12);

    let (fewer, kept) =
        play("--house hard --house easy --games 2 --resume --think 0.01 --keep hard");
    assert!(fewer.stdout.starts_with("2 of 2") && kept == more, "{fewer:?}");
    assert!(fewer.stderr.contains("10 games on disk"), "{fewer:?}");

    let all = "--house random --house hard --house easy --games 4 --resume --think 0.01";
    let (redone, left) = play(&format!("{all} --redo Hard"));
    assert!(redone.warnings().is_empty() && left.intersection(&more).count() == 4, "{redone:?}");
    assert_balanced(folder.path(), 12);

    for flags in ["--seed 5 --redo easy", "--no-openings", "--size 4", "--redo nobody"] {
        let refused = run(&mut kept_in(folder.path(), &format!("{all} {flags}"), &[]), "");
        assert_eq!(refused.code, Some(1), "{flags}: {refused:?}");
    }
    assert_eq!(play(all).1, left);
}

#[test]
fn a_codingame_entry_comes_and_goes_and_a_mistyped_redo_discards_nothing() {
    let folder = TempDir::new().unwrap();
    let play = |flags: &str, bots| {
        let flags = format!("--house easy --house random --games 4 --resume {flags}");
        (
            report_of(&mut kept_in(folder.path(), &flags, bots))["games_decided"].as_u64(),
            ids(folder.path()).len(),
        )
    };
    assert_eq!(play("", &[]), (Some(4), 4));
    assert_eq!(play("--dialect codingame", &[("c", "codingame.sh")]), (Some(12), 12));
    assert_eq!(play("", &[]), (Some(4), 12));
    assert_eq!(play("--bot c=./typo --redo c", &[]), (Some(4), 12));
}

#[test]
fn an_entry_of_format_1_that_never_moved_is_set_aside() {
    let folder = in_format_1(
        "UPDATE games SET x = replace(x, 'house-easy', 'broken'), o = replace(o, 'house-easy', 'broken');
         UPDATE games SET moves = iif(fixture % 4 < 2, '', substr(moves, 1, 7)) WHERE 'broken' IN (x, o)",
    );
    let flags = "--house perfect --house random --bot broken=./nothing --games 4 --resume";
    let report = report_of(&mut kept_in(folder.path(), flags, &[]));
    assert!(
        report["games_decided"] == 4 && row(&report, "broken")["set_aside"].is_object(),
        "{report}"
    );
}

#[test]
fn a_run_that_is_killed_at_any_moment_is_resumed() {
    let (folder, mut rng) = (TempDir::new().unwrap(), rand_pcg::Pcg64Mcg::seed_from_u64(1));
    let command = || {
        kept_in(
            folder.path(),
            "--house easy --house random --house medium --games 100 --resume",
            &[],
        )
    };
    for step in 0..16 {
        let mut running = Running::start(&mut command());
        std::thread::sleep(Duration::from_millis(rng.random_range(0..=step * 20)));
        running.signal([Signal::KILL, Signal::INT][step as usize % 2]);
        assert_ne!(running.finish().code, Some(1));
    }
    let report = report_of(&mut command());
    assert!(report["games_decided"] == 300 && !has_forfeits(&report), "{report}");
    assert_balanced(folder.path(), 300);
}

#[test]
fn a_folder_of_format_1_is_resumed_and_added_to() {
    let folder = in_format_1(
        "DELETE FROM games WHERE fixture IN (1, 6, 11); UPDATE tournaments SET state = 'running'",
    );
    let flags = "--house perfect --house random --house easy --resume";
    assert_eq!(
        run(&mut kept_in(folder.path(), &format!("{flags} --seed 5"), &[]), "").code,
        Some(1)
    );
    for (games, total) in [(4, 12), (6, 18)] {
        let report =
            report_of(&mut kept_in(folder.path(), &format!("{flags} --games {games}"), &[]));
        assert_eq!(report["games_decided"], total);
        assert_balanced(folder.path(), total);
        assert_eq!(
            games_in(folder.path()).iter().filter(|game| game["move_ms"][0].is_null()).count(),
            9
        );
    }
}

#[test]
fn a_run_of_format_1_that_ran_out_of_openings_is_resumed() {
    // Each pair has played its two openings, and then the first again.
    let folder = in_format_1(
        "UPDATE games SET fixture = 100 + fixture / 4 * 6 + fixture % 4;
         UPDATE games SET fixture = fixture - 100;
         INSERT INTO games SELECT id + 100, x, o, pool, result, reason, moves, rated, room,
            tournament, fixture + 4, kept, ended_ms FROM games WHERE fixture % 6 < 2;
         UPDATE tournaments SET plan = replace(plan, 'games=4', 'games=6')",
    );
    let flags = "--house perfect --house random --house easy --resume --games 8";
    assert_eq!(report_of(&mut kept_in(folder.path(), flags, &[]))["games_decided"], 24);
}

#[test]
fn a_game_keeps_its_times_remarks_standard_error_and_the_line_that_lost_it() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let bots = [("chatty", "native.py chatty"), ("stubborn", "native.py stubborn")];
    let report = report_of(&mut kept_in(folder.path(), "--games 2 --no-openings", &bots));
    let games = games_in(folder.path());
    let game = games.iter().find(|game| game["x"] == "chatty").unwrap();
    assert!(game["remarks"][0] == "depth 6" && game["move_ms"][0].as_f64() > Some(0.0), "{game}");
    assert!(game["x_stderr"] == "debugging\n" && game["troubles"][0]["line"] == "MOVE 1", "{game}");
    let times = ["median_move_ms", "slowest_move_ms"]
        .map(|field| row(&report, "chatty")[field].as_f64().unwrap());
    assert!(0.0 < times[0] && times[0] <= times[1]);
}

#[test]
fn a_file_in_place_of_the_results_directory_is_named() {
    let desk = Desk::new();
    desk.write("notes", "mine");
    for command in ["match easy random", "tournament --house easy --house random --shard 1/2"] {
        for out in ["notes", "notes/x"] {
            let refusal = desk.expect(1, &format!("{command} --out {out}")).stderr;
            assert!(refusal.contains("notes is a file") && refusal.contains("--out"), "{refusal}");
        }
    }
    let mut watched = desk.command("match easy random --http 127.0.0.1:0");
    let refusal = run(watched.env("TMPDIR", desk.path("notes")), "").stderr;
    assert!(refusal.contains("temporary directory") && refusal.contains("--out"), "{refusal}");
}

#[test]
fn a_refused_database_comes_with_a_flag_that_the_command_has() {
    let desk = Desk::new();
    desk.write("bad/tournament.db", "my notes");
    desk.write("split/shards/1-of-2/tournament.db", "my notes");
    for (command, advice) in [
        ("match easy random --out bad --resume", "with --out"),
        ("tournament --from bad", "with --from"),
        ("tournament --house easy --house random --out split --resume", "1-of-2 again"),
        ("export --db bad/tournament.db", "with --db"),
    ] {
        let refusal = desk.expect(1, command).stderr;
        assert!(
            refusal.contains("not a noughts database") && refusal.contains(advice),
            "{refusal}"
        );
        assert_eq!(refusal.contains("--db"), command.contains("--db"), "{refusal}");
    }
}

#[test]
fn a_full_disk_is_reported_with_advice_that_works() {
    // The limits make a write fail as the database is opened, and then during the games.
    for (blocks, advice) in [("1", "with --out"), ("800", "with --resume")] {
        let desk = Desk::new();
        let arguments = "match easy random --turn 30 --games 1000 --out m";
        let script = format!("ulimit -f {blocks} && exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_noughts")]).current_dir(&desk.0);
        let failed = run(&mut shell, "");
        assert!(failed.code == Some(1) && !failed.stderr.contains("--db"), "{failed:?}");
        for part in ["m/tournament.db", "free space", advice] {
            assert!(failed.stderr.contains(part), "{part}: {failed:?}");
        }
        desk.expect(0, &format!("{arguments} --resume"));
    }
}
