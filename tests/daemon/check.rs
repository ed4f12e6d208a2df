//! `noughts check` and `noughts solve`

use noughts::rules::{Cell, Game, Mark, Setup};
use serde_json::{Value, json};

use crate::support::{is_installed, noughts, run, with_program};

/// A 4x4 game whose opening has blocked every line, so that nobody can lose it.
const DRAWN_GAME: &str = "--size 4 --opening 0,0;0,1;1,2;1,1;2,1;2,2;3,3;3,0;1,3;2,3;3,2;0,2";

fn check(flags: &str, program: &str) -> Option<Value> {
    is_installed("python3").then(|| {
        let finished = run(&mut with_program(&format!("check --json {flags}"), program), "");
        let report: Value =
            serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
        assert_eq!(finished.code, Some(i32::from(report["passed"] != true)));
        report
    })
}

#[test]
fn a_perfect_bot_is_proven_never_to_lose() {
    let Some(report) = check("--require never-loses --turn 30 --time 600", "native.py perfect")
    else {
        return;
    };
    let strength = &report["strength"];
    assert_eq!(
        [&report["passed"], &strength["coverage"], &strength["missed_win_count"]],
        [&json!(true), &json!("exhaustive"), &json!(0)]
    );
}

/// The wins, draws and losses of a bot that takes the first free cell, over every line of play.
fn first_free_score(game: &Game, side: Mark, score: &mut [u64; 3]) {
    if game.is_over() {
        score[game.winner().map_or(1, |winner| if winner == side { 0 } else { 2 })] += 1;
    }
    for cell in game.legal_moves().take(if game.next_player() == Some(side) { 1 } else { 9 }) {
        let mut next = game.clone();
        next.play(cell).unwrap();
        first_free_score(&next, side, score);
    }
}

#[test]
fn a_weak_bot_passes_and_is_shown_its_shortest_loss() {
    let Some(report) = check("--time 600", "native.py first") else { return };
    let (strength, mut score) = (&report["strength"], [0; 3]);
    for side in Mark::BOTH {
        first_free_score(&Game::default(), side, &mut score);
    }
    assert_eq!(["wins", "draws", "losses"].map(|key| strength[key].as_u64().unwrap()), score);
    assert!(report["passed"] == true && strength["missed_win_count"].as_u64() > Some(0));

    let loss = &strength["shortest_loss"];
    let cell = |pair: &str| Cell::new(pair[..1].parse().unwrap(), pair[2..].parse().unwrap());
    let moves: Vec<Cell> = loss["moves"].as_str().unwrap().split(';').map(cell).collect();
    assert_eq!(
        (moves.len(), Game::replay(Setup::default(), &moves).unwrap().winner()),
        (5, Some(Mark::X))
    );
    assert!(
        loss["side"] == "O" && loss["thrown_away_by"]["move_number"].as_u64().unwrap() % 2 == 0
    );

    let in_words = run(&mut with_program("check --require never-loses", "native.py first"), "");
    assert!(
        in_words.code == Some(1)
            && in_words.stdout.contains("lost the game: on")
            && in_words.stdout.contains("missed a forced win")
    );
}

#[test]
fn a_bot_that_varies_is_said_to_have_been_sampled() {
    let Some(report) = check("--time 6", "native.py random") else { return };
    assert_eq!(report["strength"]["coverage"], "sampled");
}

#[test]
fn never_loses_is_undecided_when_the_time_runs_out() {
    for (flags, program) in [
        ("--time 0.001", "native.py perfect"),
        ("--time 0.1", "native.py varied"),
        (&format!("--time 0.001 --games 1000 {DRAWN_GAME}"), "native.py first"),
    ] {
        let flags = format!("--require never-loses --turn 30 {flags}");
        let Some(report) = check(&flags, program) else { return };
        assert!(report["passed"] == false && report["never_lost"] == true, "{report}");
        assert_eq!(report["required_never_loses"], "undecided");
    }
    let flags = "check --require never-loses --turn 30 --time 0.1";
    let text = run(&mut with_program(flags, "native.py varied"), "").stdout;
    assert!(text.contains("undecided after") && text.contains("Raise --time"), "{text}");

    let flags = format!("--require never-loses --turn 30 --time 600 {DRAWN_GAME}");
    assert_eq!(check(&flags, "native.py first").unwrap()["required_never_loses"], "met");
}

#[test]
fn a_bot_that_varies_on_one_side_is_sampled_in_full_on_both() {
    let flags = "--require never-loses --turn 30 --time 600";
    let Some(report) = check(flags, "native.py varied-as-o") else { return };
    let games = ["wins", "draws"].map(|key| report["strength"][key].as_u64().unwrap());
    assert!(report["passed"] == true && games[0] + games[1] >= 2000, "{report}");
}

#[test]
fn a_game_lost_while_conformance_is_tested_counts_against_never_loses() {
    let folder = tempfile::TempDir::new().unwrap();
    let program = format!("native.py shaky-start {}", folder.path().join("started").display());
    let Some(report) = check("--require never-loses --turn 30 --time 600", &program) else {
        return;
    };
    assert!(report["strength"]["losses"] == 0 && report["passed"] == false, "{report}");
    assert_eq!(report["required_never_loses"], "lost");
}

#[test]
fn a_crash_is_shown_with_the_end_of_a_long_standard_error() {
    let Some(report) = check("--turn 30", "native.py wordy-crash") else { return };
    let stderr = report["conformance"][0]["stderr"].as_str().unwrap();
    assert!(stderr.ends_with("the real cause\n"), "{report}");
    let shown = |flags| run(&mut with_program(flags, "native.py wordy-crash"), "");
    assert!(shown("check --turn 30").stdout.contains("the real cause"));
    assert!(shown("check --turn 30 --trace").stderr.contains("the real cause"));
}

#[test]
fn each_failure_is_laid_to_its_rule_with_the_exchange_and_the_code() {
    for (habit, rule, code) in [
        ("stubborn", "free-cells", json!("occupied")),
        ("hasty", "only-on-turn", json!("not-your-turn")),
        ("unflushed", "in-time", json!("timeout")),
        ("hang", "in-time", json!("timeout")),
        ("garbage", "plays-x", json!("unknown-command")),
        ("crash", "plays-x", json!(null)),
        ("tired", "second-game", json!(null)),
        ("brittle", "unknown-lines", json!(null)),
    ] {
        let Some(report) = check("--turn 1", &format!("native.py {habit}")) else { return };
        let failures: Vec<_> = report["conformance"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|rule| rule["status"] == "failed")
            .collect();
        assert!(
            failures.len() == 1 && failures[0]["rule"] == rule && failures[0]["code"] == code,
            "{habit}: {report}"
        );
        assert!(
            report["passed"] == false && !failures[0]["exchange"].as_array().unwrap().is_empty()
        );
    }
}

#[test]
fn other_dialects_are_checked_and_larger_games_scored_by_level() {
    let Some(report) = check("--dialect gomocup --size 8 --games 2", "gomocup.py") else { return };
    let levels = report["strength"]["levels"].as_array().unwrap();
    assert_eq!(
        levels.iter().map(|series| series["level"].as_str().unwrap()).collect::<Vec<_>>(),
        ["random", "easy", "medium", "hard"]
    );
    assert_eq!(levels[3]["losses"], 2);
    let report = check("--dialect codingame --time 600", "codingame.sh").unwrap();
    assert!(report["passed"] == true && report["strength"]["coverage"] == "exhaustive");
}

#[test]
fn a_required_score_counts_towards_the_exit_status_on_any_board() {
    for (flags, program, passes) in [
        ("--require easy>=50% --require random>=50", "native.py perfect", true),
        ("--require perfect>=51%", "native.py perfect", false),
        ("--require hard>=70% --size 9 --games 2", "native.py first", false),
    ] {
        let Some(report) = check(&format!("{flags} --turn 30 --time 3"), program) else { return };
        assert!(
            report["passed"] == passes && report["required_scores"][0]["met"] == passes,
            "{report}"
        );
    }
}

#[test]
fn a_required_score_is_played_until_it_is_decided_however_short_the_time() {
    // The bot scores about 62% against random, so ten games often put it over 75%.
    for seed in 1..=4 {
        let flags =
            format!("--require random>=75%,random>=10% --turn 30 --time 0.001 --seed {seed}");
        let Some(report) = check(&flags, "native.py first") else { return };
        let [high, low] = [0, 1].map(|index| &report["required_scores"][index]);
        assert!(high["met"] == false && low["met"] == true, "{report}");
        assert!(high["borderline"] == false && low["borderline"] == false, "{report}");
        let games = high["games"].as_u64().unwrap();
        assert!(games > 10 && games < 1000 && games % 2 == 0, "{report}");
    }
}

#[test]
fn a_score_that_is_undecided_at_the_limit_is_borderline_unless_the_games_were_given() {
    let flags = format!("--require easy>=50% --turn 30 {DRAWN_GAME}");
    let Some(report) = check(&flags, "native.py first") else { return };
    let score = &report["required_scores"][0];
    assert!(
        score["met"] == true && score["borderline"] == true && score["games"] == 1000,
        "{report}"
    );
    assert_eq!(report["strength"]["levels"][0]["draws"], 10);

    let text = run(&mut with_program(&format!("check {flags}"), "native.py first"), "").stdout;
    assert!(
        text.contains("Most games were repeats")
            && text.ends_with("PASSED (borderline) on 4x4, 4 in a row\n"),
        "{text}"
    );

    let report = check(&format!("{flags} --games 3"), "native.py first").unwrap();
    let score = &report["required_scores"][0];
    assert!(
        score["met"] == true && score["borderline"] == false && score["games"] == 3,
        "{report}"
    );
}

#[test]
fn solve_draws_the_value_of_each_move() {
    let solve = |arguments: &str| run(&mut noughts(&format!("solve {arguments}")), "");
    let shown = solve("---/-X-/---").stdout;
    assert!(
        shown.contains("O to move: a draw") && shown.contains("0 D L D\n1 L X L\n2 D L D\n"),
        "{shown}"
    );
    assert!(solve("--rules misere").stdout.contains("0 L L L\n1 L D L\n"));
    assert!(solve("--k 3 ----/----/----").stdout.contains("X to move: a win"));
    let large = solve("--size 15 --think 0.01 --opening 7,7").stdout;
    assert!(
        large.contains("O to move: unknown")
            && large.contains("in per cent")
            && !large.contains('?')
    );
    assert!(solve("xxx/oo-/---").stdout.contains("X has won"));
    let impossible = solve("XX-/---/---");
    assert!(impossible.code == Some(1) && impossible.stderr.contains("as many marks"));
}
