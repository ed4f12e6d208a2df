//! `noughts review`, and the review on the page.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::http::get;
use crate::support::{
    Browser, Daemon, Wire, eventually, field, is_installed, noughts, run, with_program,
};

/// The first move of O loses, and X then misses the win.
const MOVES: &str = "1,1;0,1;2,1;1,0;0,0;2,2;0,2;2,0;1,2";
const LOST_AT_MOVE_2: &str = "1,1;0,1;0,0;2,2;2,0;1,0;0,2";

fn review(arguments: &str) -> Value {
    let finished = run(&mut noughts(&format!("review --json {arguments}")), "");
    serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"))
}

#[test]
fn it_names_the_turning_point_with_the_board_and_the_better_move() {
    let report = review(&format!("--moves {LOST_AT_MOVE_2}"));
    let row = &report["moves"][1];
    assert_eq!(report["turning_point"], 2);
    assert_eq!(
        ["number", "mark", "move", "score", "best_score", "proven"].map(|key| row[key].clone()),
        [json!(2), json!("O"), json!("0 1"), json!(0.0), json!(0.5), json!(true)]
    );
    assert!(["0 0", "0 2", "2 0", "2 2"].contains(&row["best"].as_str().unwrap()));

    let text = run(&mut noughts(&format!("review --moves {MOVES}")), "").stdout;
    for part in ["X missed a win at move 3", "The turning point is move", "(!)", "█", "0 ? O -"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert_eq!(review("--moves 1,1;0,0;2,2")["turning_point"], Value::Null);
    for moves in ["1 1;0 0;2 2", "(1,1) (0,0) (2, 2)", "5;1;9", "1 1\r\n0 0\r\n2 2\r\n"] {
        let text = run(noughts("review --moves").arg(moves), "").stdout;
        assert!(text.contains("2  O 0 0") && text.contains("3  X 2 2"), "{moves}: {text}");
    }
}

#[test]
fn a_slip_in_what_names_the_game_is_explained() {
    for (arguments, cause) in [
        ("--moves 7,7", "move 1, 7 7, is not legal with size=3x3"),
        ("--moves 1,1;1,1", "holds X"),
        ("--moves 1,1;0,x", "move 2 is \"0,x\"; write cells as"),
        ("--moves 1,1,0", "move 1 is"),
        ("--moves ;", "has no moves"),
        ("abc --db no-such.db", "no-such.db"),
        ("abc --size 4", "cannot be used with"),
        ("--moves 1,1 --at 3 -- true", "--at must be from 1 to 2"),
        ("--moves 1,1 -- true", "Choose a move with --at"),
        ("--moves 1,1 --dialect gomocup -- true", "only five in a row"),
    ] {
        let finished = run(&mut noughts(&format!("review {arguments}")), "");
        assert!(
            finished.code != Some(0) && finished.stderr.contains(cause),
            "{arguments}: {finished:?}"
        );
    }
}

#[test]
fn it_finds_a_game_on_a_daemon_in_its_database_and_in_a_runs_folder() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let daemon = Daemon::on(&db, "");
    let id = field(&Wire::play_to_a_win(&mut daemon.pair("room=den")), "game");
    let asking = format!("{id} --connect {}", daemon.address);
    assert!(run(&mut noughts(&format!("review {asking}")), "").stderr.contains("--room"));
    assert_eq!(review(&format!("{asking} --room den"))["turning_point"], 2);
    assert_eq!(review(&format!("{id} --db {}", db.display()))["turning_point"], 2);

    let out = folder.path().join("results");
    run(noughts("match easy random --rules ultimate --games 2 --out").arg(&out), "");
    let games = std::fs::read_to_string(out.join("games.jsonl")).unwrap();
    let game: Value = serde_json::from_str(games.lines().next().unwrap()).unwrap();
    let report =
        review(&format!("{} --think 0.01 --db {}", game["game"].as_str().unwrap(), out.display()));
    let moves = report["moves"].as_array().unwrap();
    assert_eq!(moves.iter().filter(|row| row["given"] == true).count(), 4);
    assert_eq!(moves.last().unwrap()["score_proven"], true);
}

#[test]
fn a_program_of_any_dialect_is_set_at_a_move() {
    if !is_installed("python3") {
        return;
    }
    let ask = |arguments: &str, program: &str| {
        let command = format!("review --json --think 0.005 --turn 30 {arguments}");
        let finished = run(&mut with_program(&command, program), "");
        serde_json::from_str::<Value>(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"))["program"].take()
    };
    let native = ask(&format!("--moves {LOST_AT_MOVE_2}"), "native.py perfect");
    assert!(native["at"] == 2 && native["ms"].is_f64(), "{native}");
    assert!(["0 0", "0 2", "2 0", "2 2"].contains(&native["move"].as_str().unwrap()));
    assert!(
        ask("--moves 7,7;0,0;7,8 --size 15 --at 4 --dialect gomocup", "gomocup.py")["move"]
            .is_string()
    );
    assert_eq!(
        ask("--moves 0,4;0,3 --rules ultimate --at 3 --dialect codingame", "codingame.sh")["move"],
        "2 2"
    );

    let mut crashing = noughts("review --moves 1,1 --at 2 -- sh -c");
    let finished = run(crashing.arg("read a; read b; echo the cause >&2; exit 3"), "");
    assert!(
        finished.code == Some(1)
            && finished.stdout.contains("the cause\nIf the bot was written for Gomocup"),
        "{finished:?}"
    );
}

#[test]
fn a_programs_standard_error_is_reported_with_or_without_a_trace() {
    if !is_installed("python3") {
        return;
    }
    let ask = |flags: &str, program: &str| {
        let command = format!("review --moves 1,1 --at 2 --turn 30 {flags}");
        run(&mut with_program(&command, program), "")
    };
    for trace in ["", "--trace"] {
        let text = ask(trace, "native.py chatty");
        assert!(text.stdout.contains("Its standard error:\ndebugging\n"), "{text:?}");
        assert_eq!(text.stderr.contains("debugging\n> # depth 6"), !trace.is_empty(), "{text:?}");
        let json = ask(&format!("--json {trace}"), "native.py chatty").stdout;
        assert_eq!(
            serde_json::from_str::<Value>(&json).unwrap()["program"]["stderr"],
            "debugging\n"
        );
        assert!(
            ask(trace, "native.py first").stdout.contains("It wrote nothing to standard error")
        );
    }
}

#[test]
fn check_shows_where_a_game_on_a_large_board_was_lost() {
    if is_installed("python3") {
        let mut check =
            with_program("check --size 7 --k 4 --games 2 --turn 30 --time 5", "native.py first");
        let shown = run(&mut check, "").stdout;
        assert!(
            shown.contains("A game that the bot lost to")
                && shown.contains("The turning point is move"),
            "{shown}"
        );
    }
}

#[test]
fn only_a_site_for_play_reviews_and_only_a_finished_game() {
    let (mut daemon, read_only) = Daemon::with_site("--http 0 --web 0");
    let site = daemon.site();
    let running = daemon.client().start("TOKEN\nSOLO\n5");
    assert_eq!(get(site, &format!("/api/games/{running}/review")).status, 409);

    let id = field(&Wire::play_to_a_win(&mut daemon.pair("room=den")), "game");
    let path = format!("/api/games/{id}/review?room=den");
    eventually("it is reviewed", || get(site, &path).status == 200);
    assert_eq!(get(site, &path).json()["turning_point"], 2);
    assert_eq!(get(site, &format!("/api/games/{id}/review")).status, 404);
    assert_eq!(get(site, &format!("/api/games/{id}?room=den")).status, 200);
    for path in [path, format!("/api/games/{id}?room=den")] {
        assert_eq!(get(read_only, &path).status, 404);
    }
}

#[test]
fn the_page_goes_to_the_turning_point_and_marks_the_better_move() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    let id = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    browser.open(site, &format!("/game/{id}"));
    browser.tap("[data-action=review]");
    for _ in 0..2 {
        browser.await_text("The turning point. O's 1 0 loses. Better was");
        browser.await_text("Move 2 of 5");
        browser.await_count(".board .hint, .board .slip, .graph .dot", 3);
        browser.go("refresh");
    }
}
