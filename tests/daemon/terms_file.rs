//! `noughts.toml`, and a check under the terms that will grade a bot.

use serde_json::{Value, json};

use crate::support::runs::report_of;
use crate::support::{Daemon, Desk, SHELL_BOT, is_installed, run};

/// Follows `MOVED`, and takes the first free cell of a 3x3 board. `HABIT` is run for each line.
const FOLLOWER: &str = "import os, sys, time
hoard, taken = [], set()
for line in sys.stdin:
    words = line.split()
    if words[0] == 'START':
        given = line.partition('moves=')[2].split()[:1]
        taken = {cell.replace(',', ' ') for moves in given for cell in moves.split(';')}
    if words[0] == 'MOVED':
        taken.add(words[2] + ' ' + words[3])
    flush = True
    HABIT
    if words[0] == 'TURN':
        cells = [f'{r} {c}' for r in range(3) for c in range(3)]
        print('MOVE', next(cell for cell in cells if cell not in taken), flush=flush)
";

fn desk_with_terms(terms: &str) -> Desk {
    let desk = Desk::new();
    desk.write("noughts.toml", terms);
    desk
}

/// The two lines about the terms that a command prints.
fn terms_of(desk: &Desk, arguments: &str) -> String {
    let stderr = desk.expect(0, arguments).stderr;
    stderr.lines().take(2).collect::<Vec<_>>().join("\n").replace("noughts: terms: ", "")
}

#[test]
fn flags_override_the_file_and_each_command_says_where_its_terms_came_from() {
    let desk = desk_with_terms(
        "\u{feff}Rules = \" Ultimate\"\r\n\r\nturn = 20.5 # slow\r\nstart_time = 9\nseed = 7\nlenient = false",
    );
    desk.write("other/t.toml", "size = 4\nopenings = 'book.txt'\nmemory = '1G'");
    desk.write("other/book.txt", "1,1;0,0");
    let play = "match easy random --games 2";
    for (flags, terms, origins) in [
        (
            "",
            "rules=ultimate turn=20.5 strict start-time=9 dialect=noughts openings=seeded seed=7",
            "from noughts.toml (rules, turn, start-time, seed) and the defaults",
        ),
        (
            "--turn 30 --no-openings",
            "turn=30 strict start-time=9 dialect=noughts openings=none",
            "(rules, start-time, seed), flags (turn, no-openings)",
        ),
        (
            "--size 5",
            "size=5x5 k=5 rules=standard turn=20.5",
            "toml (turn, start-time, seed), flags (size)",
        ),
        (
            "--terms other/t.toml",
            "size=4x4 k=4 rules=standard turn=1 strict memory=1024",
            "from other/t.toml (size, memory, openings) and",
        ),
        ("--terms none", "size=3x3 k=3 rules=standard turn=1", "are the defaults."),
    ] {
        let said = terms_of(&desk, &format!("{play} {flags}"));
        assert!(said.contains(terms) && said.contains(origins), "{flags}: {said}");
    }
}

#[test]
fn a_stored_game_keeps_its_rules_and_a_bot_on_a_daemon_asks_for_the_files_game() {
    let (desk, daemon) = (desk_with_terms("rules = 'ultimate'\nturn = 30"), Daemon::start(""));
    let house = format!("{} house easy", env!("CARGO_BIN_EXE_noughts"));
    let played = desk.expect(
        0,
        &format!("bot --connect {} --against easy --games 1 --trace -- {house}", daemon.address),
    );
    assert!(
        played.stderr.contains("rules=ultimate") && played.stderr.contains("TURN X ms=30000"),
        "{played:?}"
    );

    desk.expect(0, "match easy random --games 2 --size 3 --turn 20 --out run");
    let game: Value =
        serde_json::from_str(desk.read("run/games.jsonl").lines().next().unwrap()).unwrap();
    let said = terms_of(
        &desk,
        &format!("review {} --db run --at 1 --input", game["game"].as_str().unwrap()),
    );
    assert!(
        said.starts_with("size=3x3 k=3 rules=standard turn=20") && said.contains("stored game"),
        "{said}"
    );
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_remedy() {
    for (terms, wanted) in [
        ("trun = 1", "\"trun\" is not a key. Did you mean turn?"),
        ("colour = 1", "is not a key"),
        ("rules = ultimate", "line 1, \"rules = ultimate\""),
        ("rules = 'ultimat'", "do not describe a valid game"),
        ("memory = 'lots'", "whole number of megabytes"),
        ("lenient = 'yes'", "lenient must be true or false"),
        ("games = 5", "games belongs under [grading]"),
        (
            "[grading]\nmarks = { 'easy>=70%' = 1 }\nturn = 1",
            "turn belongs above the line [grading]",
        ),
        ("[grading]\nmark = 1", "Did you mean marks?"),
        ("[grading]\nmarks = { 'easy>70' = 1 }", "as in 'easy>=70%'"),
        ("[grading]\nmarks = { 'easy>=70%' = -1 }", "0 or more"),
    ] {
        let said = desk_with_terms(terms).expect(1, "match easy random").stderr;
        assert!(said.contains("noughts.toml") && said.contains(wanted), "{terms}: {said}");
    }
}

#[test]
fn the_mark_is_the_sum_of_the_requirements_that_are_met_and_fails_nobody() {
    let marks = "{ 'perfect>=50%' = 60, 'perfect>=90%' = 30, 'Random >= 10 %' = 2.5 }";
    let desk = desk_with_terms(&format!("turn = 30\n[grading]\ngames = 4\nmarks = {marks}"));
    let check = format!("check --json --time 1 -- {} house perfect", env!("CARGO_BIN_EXE_noughts"));
    let report: Value = serde_json::from_str(&desk.expect(0, &check).stdout).unwrap();
    assert_eq!(
        [&report["mark"], &report["required_scores"][0]["games"]],
        [&json!(62.5), &json!(4)]
    );

    let text = desk.expect(1, "check -- false").stdout;
    assert!(
        text.contains("Mark: 0 of 92.5") && text.ends_with("a conformance test, on 3x3\n"),
        "{text}"
    );
}

#[test]
fn a_crash_in_a_marked_game_is_not_called_a_failed_conformance_test() {
    if !is_installed("python3") {
        return;
    }
    let desk = desk_with_terms("turn = 30\n[grading]\ngames = 2\nmarks = { 'random>=50%' = 10 }");
    desk.write("bot.py", &FOLLOWER.replace("HABIT", "if 'house-' in line: os._exit(3)"));
    let text = desk.expect(1, "check bot.py").stdout;
    assert!(text.ends_with("but failed in a later game, on 3x3\n"), "{text}");
}

#[test]
fn a_bot_that_would_forfeit_in_a_tournament_fails_the_check() {
    if !is_installed("python3") {
        return;
    }
    for (habit, rule, wanted) in [
        ("if words[0] == 'START': taken = set()", "openings", "moves="),
        ("if not hoard: hoard.append(b'x' * 600 * 2**20); time.sleep(0.2)", "plays-x", "512 MB"),
        ("if words[0] == 'TURN': time.sleep(1.2)", "in-time", "too slow"),
        ("flush = False", "in-time", "flush"),
        ("if 'RESULT O resign' in line and not taken: exit(1)", "early-end", "exit status 1"),
        ("os.environ['HELPERS']", "plays-x", "crashed"),
    ] {
        let desk = Desk::new();
        desk.write("bot.py", &FOLLOWER.replace("HABIT", habit));
        let turn = if rule == "in-time" { "" } else { "--turn 30" };
        let mut check = desk.command(&format!("check --json {turn}"));
        let finished = run(check.env("PYTHONUNBUFFERED", "1").env("HELPERS", "1"), "");
        let report: Value = serde_json::from_str(&finished.stdout).unwrap();
        let failed =
            report["conformance"].as_array().unwrap().iter().find(|it| it["status"] == "failed");
        let is_right =
            |it: &Value| it["rule"] == rule && it["explanation"].as_str().unwrap().contains(wanted);
        assert!(finished.code == Some(1) && failed.is_some_and(is_right), "{habit}: {report}");
    }
}

#[test]
fn a_command_with_no_file_keeps_its_limits_and_is_tested_on_openings_unless_there_are_none() {
    if !is_installed("python3") {
        return;
    }
    let desk = Desk::new();
    desk.write("blind.py", &FOLLOWER.replace("HABIT", "if words[0] == 'START': taken = set()"));
    let said = desk.expect(1, "check --time 1 -- python3 blind.py");
    assert!(
        said.stderr.contains("turn=2 start-time=10")
            && said.stdout.contains("FAIL  starts from an opening"),
        "{said:?}"
    );
    desk.expect(0, "check --time 1 --turn 30 --no-openings -- python3 blind.py");

    desk.write("mine/bot.py", &FOLLOWER.replace("HABIT", "pass"));
    let report = report_of(&mut desk.command("check mine --time 1 --turn 30"));
    assert_eq!([&report["passed"], &report["source"]["file"]], [&json!(true), &json!("bot.py")]);
}

#[test]
fn our_flags_after_a_bots_command_stop_it_unless_two_dashes_say_whose_they_are() {
    let desk = Desk::new();
    desk.write("bot", SHELL_BOT);
    let said = desk.expect(2, "check --json java Bot --rules ultimate --depth 3 --trace").stderr;
    assert!(
        said.contains("noughts check --json --rules ultimate --trace -- java Bot --depth 3"),
        "{said}"
    );
    assert!(
        said.contains("noughts check --json -- java Bot --rules ultimate --depth 3 --trace"),
        "{said}"
    );
    desk.expect(2, "bot ./bot --games=1");
    for arguments in ["-- ./bot --rules ultimate", "./bot --depth 3"] {
        let verdict = desk.expect(0, &format!("check --time 1 --turn 30 {arguments}")).stdout;
        assert!(verdict.ends_with("PASSED on 3x3\n"), "{verdict}");
    }
}
