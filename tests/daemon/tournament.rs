//! `noughts tournament`, and tournaments on a daemon.

use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::runs::{has_forfeits, report_of, row, tournament};
use crate::support::{Daemon, Running, eventually, is_installed, noughts, run, with_program};

#[test]
fn entries_that_fail_are_listed_with_their_reasons_and_hold_nobody_up() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let bots = [
        ("-1", "native.py sleepy"),
        ("once", "native.py once"),
        ("silent", "native.py stderr-flood"),
        ("illegal", "native.py stubborn"),
        ("crashing", "native.py crash"),
    ];
    let mut command = tournament("--games 4 --house perfect --bot missing=./nothing", &bots);
    let finished = run(command.arg("--out").arg(folder.path()), "");
    assert_eq!(finished.code, Some(0), "{finished:?}");
    for part in [
        "24 of 24 games",
        "Sonneborn-Berger",
        "Crosstable",
        "±",
        "tier",
        "crashed",
        "| something broke",
        "cannot run",
    ] {
        assert!(finished.stdout.contains(part), "{part}: {}", finished.stdout);
    }
    let read = |file: &str| std::fs::read_to_string(folder.path().join(file)).unwrap();
    let report: Value = serde_json::from_str(&read("standings.json")).unwrap();
    assert_eq!(row(&report, "house-perfect")["place"], 1);
    for (name, kind) in [("silent", "hung"), ("crashing", "crashed"), ("missing", "missing")] {
        let row = row(&report, name);
        assert!(row["set_aside"]["kind"] == kind && row["place"] == 5, "{row}");
        assert!(row["games"] == 0 && row["points"] == 0.0 && row["elo"].is_null(), "{row}");
    }
    assert!(row(&report, "illegal")["forfeits"]["illegal"].as_u64() >= Some(8));
    for name in ["-1", "once"] {
        assert!(
            row(&report, name)["forfeits"] == serde_json::json!({})
                && row(&report, name)["games"] == 12
        );
    }
    assert!(read("standings.csv").contains(",'-1,") && read("games.jsonl").lines().count() == 24);
    assert!(
        read("stderr/crashing.txt").contains("something broke")
            && read("stderr/silent.txt").len() < 1_100_000
    );
}

#[test]
fn a_failure_costs_one_game_at_most() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let slow_once = format!("native.py first-start-hangs {}/started", folder.path().display());
    let bots = [("slow", slow_once.as_str()), ("tired", "native.py tired")];
    let report = report_of(&mut tournament("--turn 30 --games 6 --start-time 4", &bots));
    assert_eq!(row(&report, "slow")["forfeits"], serde_json::json!({}), "{report}");
    assert_eq!(row(&report, "tired")["forfeits"]["disconnect"], 3, "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_is_seen_behind_a_child_and_no_child_outlives_a_signal() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let bots = [("a", "native.py detacher"), ("b", "native.py crashing-parent")];
    let mut command = tournament("--turn 600 --games 10000 --house easy", &bots);
    let mut running = Running::start(command.arg("--out").arg(folder.path()));
    let db = folder.path().join("tournament.db");
    eventually("a game is done", || !run(noughts("export --db").arg(&db), "").stdout.is_empty());
    running.signal(Signal::QUIT);
    assert!(
        running.finish().stdout.contains("b made no legal move in 3 tries: the program crashed")
    );
    let said = ["a", "b"]
        .map(|name| {
            std::fs::read_to_string(folder.path().join(format!("stderr/{name}.txt"))).unwrap()
        })
        .concat();
    let children: Vec<i32> =
        said.lines().filter_map(|line| line.strip_prefix("child ")?.parse().ok()).collect();
    assert!(children.len() == 4 && children.into_iter().all(crate::support::has_ended), "{said}");
}

#[test]
fn a_pause_of_the_runner_costs_nobody_a_game() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let mut command = tournament(
        "--json --turn 2 --games 20",
        &[("a", "native.py slow"), ("b", "native.py slow")],
    );
    let mut running = Running::start(command.arg("--out").arg(folder.path()));
    let db = folder.path().join("tournament.db");
    eventually("a game is done", || !run(noughts("export --db").arg(&db), "").stdout.is_empty());
    running.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(2500));
    running.signal(Signal::CONT);
    let report: Value = serde_json::from_str(&running.finish().stdout).unwrap();
    assert!(report["games_decided"] == 20 && !has_forfeits(&report), "{report}");
}

#[test]
fn the_descriptor_limit_is_named_with_a_remedy_that_is_enough() {
    let under = |limit: &str| {
        let script =
            "ulimit -n $1 && exec \"$0\" match easy random --turn 30 --games 16 --concurrency 8";
        run(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_noughts"), limit]), "")
    };
    let refused = under("40");
    let remedy = refused.stderr.split("ulimit -n ").nth(1).unwrap().split(',').next().unwrap();
    assert_eq!((refused.code, under(remedy).code), (Some(1), Some(0)));
}

#[test]
fn repeated_games_do_not_pass_for_evidence_and_dialects_mix() {
    if !is_installed("python3") {
        return;
    }
    let play = |flags: &str, bots| {
        serde_json::from_str::<Value>(
            &run(&mut tournament(&format!("--json --turn 30 {flags}"), bots), "").stdout,
        )
        .unwrap()
    };
    let repeated = play(
        "--games 40 --dialect b=codingame",
        &[("a", "native.py perfect"), ("b", "codingame.sh")],
    );
    assert!(
        repeated["distinct_games"] == 2
            && repeated["cannot_be_told_apart"][0][0] == "a"
            && row(&repeated, "a")["points"] == 40.0,
        "{repeated}"
    );
    let varied = play("--games 40", &[("a", "native.py perfect"), ("b", "native.py first")]);
    assert!(
        varied["distinct_games"].as_u64() > Some(35) && varied["cannot_be_told_apart"][0].is_null(),
        "{varied}"
    );
    let gomoku = play(
        "--games 4 --dialect gomocup --house easy",
        &[("a", "gomocup.py"), ("b", "gomocup.py minimal")],
    );
    assert!(
        gomoku["standings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["games"] == 8 && row["forfeits"] == serde_json::json!({})),
        "{gomoku}"
    );
}

#[test]
fn a_roster_is_read_as_people_save_it() {
    let house = shell_words::join([env!("CARGO_BIN_EXE_noughts"), "house", "easy"]);
    let with_roster = |text: String| {
        run(&mut noughts("tournament --json --games 1 --turn 30 --no-sandbox --roster -"), text)
    };
    for text in [
        format!("José Ruiz,{house}\nann,{house},noughts\n"),
        format!(
            "\u{feff}Class 4b;;\r\nCommand;Name;Notes\r\n{house};\"José Ruiz\";good, mostly\r\n;;\r\n{house} ; ann;\r\n"
        ),
        format!("# bots\nJosé Ruiz\t{house}\rann\t{house}"),
        format!("José Ruiz = {house}\nann={house}\n"),
    ] {
        let finished = with_roster(text);
        let report: Value =
            serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
        assert!(
            ["Jose_Ruiz", "ann"]
                .iter()
                .all(|name| row(&report, name)["troubles"] == serde_json::json!({}))
        );
    }
    for (text, cause) in [
        ("a,x\nA,y", "line 2: \"A\" becomes A, as does"),
        ("a,x\nb", "line 2: there is no command"),
        ("a,'x", "line 1"),
        ("a,x,klingon", "not a dialect"),
        ("a,x", "two entries"),
    ] {
        let finished = with_roster(text.into());
        assert!(finished.code == Some(1) && finished.stderr.contains(cause), "{finished:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_run_shows_its_standings_leaves_no_child_and_is_resumed() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let command = |flags: &str| {
        let mut command = tournament(
            &format!("--turn 30 {flags}"),
            &[("a", "native.py slow"), ("b", "native.py slow"), ("c", "native.py first")],
        );
        command.arg("--out").arg(folder.path());
        command
    };
    let mut running = Running::start(&mut command(""));
    let exported =
        || run(noughts("export --db").arg(folder.path().join("tournament.db")), "").stdout;
    eventually("some games are done", || exported().lines().count() >= 3);
    let pid = running.child.id();
    let children = std::fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap();
    running.signal(Signal::INT);
    let (stopped, done) = (running.finish(), exported());
    assert!(
        stopped.code == Some(130)
            && stopped.stdout.starts_with("Standings so far")
            && stopped.stderr.contains("--resume"),
        "{stopped:?}"
    );
    for child in children.split_whitespace() {
        eventually("a bot has ended", || crate::support::has_ended(child.parse().unwrap()));
    }

    assert!(run(&mut command(""), "").stderr.contains("add --resume"));
    assert!(run(&mut command("--resume --size 4"), "").stderr.contains("same command"));
    for _ in 0..2 {
        let resumed = run(&mut command("--resume"), "");
        assert!(
            resumed.code == Some(0)
                && resumed.stdout.starts_with("30 of 30")
                && resumed.stdout.contains("Forfeits: none"),
            "{resumed:?}"
        );
    }
    assert!(exported().starts_with(&done));
}

#[test]
fn bots_play_through_a_hosted_tournament_whose_standings_are_stored() {
    if !is_installed("python3") {
        return;
    }
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let mut daemon = Daemon::on(&db, "");
    daemon.client().exchange("HOST cup players=2 games=4", &["OK HOST cup"]);
    let enter = |name: &str, program| {
        Running::start(&mut with_program(
            &format!("bot --connect {} --name {name} --enter cup", daemon.address),
            program,
        ))
    };
    let mut bots = [enter("good", "native.py perfect"), enter("weak", "native.py eager")];
    for (bot, place) in bots.iter_mut().zip(1..) {
        let finished = bot.finish();
        assert!(
            finished.code == Some(0)
                && finished.stdout.ends_with(&format!("cup is over: place {place}\n")),
            "{finished:?}"
        );
    }
    daemon.stop();
    Daemon::on(&db, "").client().exchange(
        "STANDINGS cup",
        &["STANDING 1 good points=4", "STANDING 2 weak", "OK STANDINGS cup state=finished"],
    );
}
