//! Moves, clocks, and every way in which a game or a connection ends.

use std::time::Duration;

use super::harness::Bench;
use crate::hub::Hub;
use crate::protocol::{Farewell, Request};

#[test]
fn a_win_on_the_last_cell_is_a_win_and_can_be_asked_about() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    bench.exchange(x, "RESULT\nn", &["ERR in-game", "ERR unknown-command"]);
    bench.play([x, o], "123456879");
    let result = "RESULT X line you=win game=0 line=0,0;1,1;2,2";
    bench.expect(x, &["OK MOVE", "MOVED X 2 2", "BOARD XOX/OXO/OXX", result]);
    bench.expect(o, &["MOVED X 2 2", "BOARD XOX/OXO/OXX", "RESULT X line you=loss"]);
    bench.exchange(
        x,
        "RESULT\nBOARD\n1",
        &[&format!("OK {result}"), "BOARD XOX/", "OK BOARD", "ERR no-game"],
    );
    bench.exchange(x, "No", &["OK QUIT", "BYE quit"]);
}

#[test]
fn a_move_is_checked_in_the_stated_order() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    let [idle] = bench.greeted();
    bench.exchange(
        idle,
        "MOVE a\n99\nBOARD\nRESULT\nRESIGN",
        &["ERR bad-argument", "ERR no-game", "ERR no-game", "ERR no-game", "ERR no-game"],
    );
    bench.exchange(o, "MOVE a\n99", &["ERR bad-argument", "ERR not-your-turn"]);
    for wrong in ["0", "3 0", "0 -1", "256 0", "99999999999999999999999"] {
        bench.exchange(x, wrong, &["ERR out-of-range", "TURN X"]);
    }
    bench.exchange(x, "mvoe 1", &["ERR unknown-command"]);
}

#[test]
fn only_a_legal_move_resets_the_clock() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    bench.wait(100.0);
    bench.exchange(x, "0", &["ERR out-of-range", "TURN X ms=20000"]);
    bench.wait(19.0);
    bench.play([x, o], "51");
    assert_eq!(bench.last(x, "TURN"), "TURN X ms=120000");
    bench.wait(119.0);
    bench.expect(x, &[]);
    bench.wait(1.0);
    bench.expect(x, &["RESULT O timeout you=loss"]);
}

#[test]
fn a_move_read_after_the_deadline_is_a_timeout_though_no_timer_has_fired() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("turn=2");
    bench.now += Duration::from_secs(2);
    bench.exchange(x, "5", &["RESULT O timeout", "ERR no-game"]);
    bench.expect(o, &["RESULT O timeout"]);
}

#[test]
fn the_last_games_timer_does_not_end_the_next() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    bench.send(ann, "SOLO");
    bench.wait(119.0);
    bench.send(ann, "RESIGN\nAGAIN");
    bench.read(ann);
    bench.wait(119.0);
    bench.expect(ann, &[]);
}

#[test]
fn a_game_clock_runs_down_and_gains_its_increment() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("clock=10+1 turn=8");
    bench.wait(6.0);
    bench.play([x, o], "5");
    assert_eq!(bench.last(o, "TURN"), "TURN O ms=8000 left=10000");
    bench.send(o, "1");
    assert_eq!(bench.last(x, "TURN"), "TURN X ms=5000 left=5000");
    bench.wait(5.0);
    bench.expect(x, &["RESULT O timeout"]);
}

#[test]
fn a_thousand_refusals_in_one_turn_lose_and_under_strict_one_does() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    bench.send(x, &"0\n".repeat(999));
    bench.play([x, o], "51");
    bench.send(x, &"0\n".repeat(999));
    bench.read(x);
    bench.exchange(x, "MOVE", &["ERR bad-argument", "RESULT O illegal"]);

    let [_, o] = bench.pair("strict");
    bench.exchange(o, "5", &["ERR not-your-turn", "RESULT X illegal"]);
}

#[test]
fn an_opening_is_played_before_the_start() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    let start = "START 0 BOTH guest-1 size=9x9 k=3 rules=ultimate moves=4,4";
    let turn = "TURN O ms=120000 legal=3,3;3,4;3,5;4,3;4,5;5,3;5,4;5,5";
    bench.exchange(ann, "SOLO rules=ultimate opening=4,4", &["OK SOLO", start, "BOARD", turn]);
    bench.exchange(ann, "0 0\n4 4", &["ERR wrong-board", turn, "ERR occupied", turn]);
}

#[test]
fn resigning_solo_loses_for_the_side_to_move() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    bench.send(ann, "SOLO\n5\nRESIGN");
    assert_eq!(bench.last(ann, "RESULT"), "RESULT X resign you=none game=0");
    bench.send(ann, "AGAIN\n1\n2\n3\n5\n4\n6\n8\n7\n9");
    assert_eq!(bench.last(ann, "RESULT"), "RESULT DRAW full you=draw game=1");
}

#[test]
fn quitting_resigns_and_vanishing_is_a_disconnect() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    bench.exchange(o, "q\nPING", &["OK QUIT", "RESULT X resign you=loss", "BYE quit"]);
    bench.expect(x, &["RESULT X resign you=win"]);

    let [x, o] = bench.pair("");
    bench.submit(x, Request::EndOfInput);
    bench.expect(x, &["RESULT O disconnect", "BYE quit"]);
    bench.expect(o, &["RESULT O disconnect you=win"]);
}

#[test]
fn a_house_bots_late_move_lands_nowhere() {
    let mut bench = Bench::new();
    let [gone] = bench.greeted();
    bench.send(gone, "BOT side=O");
    bench.input(|hub, now| hub.dismiss(gone, Farewell::Slow, now));
    let [next] = bench.greeted();
    bench.send(next, "BOT side=O");
    bench.read(next);
    bench.answer_puzzle(0);
    bench.expect(next, &[]);
}

#[test]
fn only_somebody_who_neither_plays_waits_nor_speaks_is_idle() {
    let mut bench = Bench::new();
    let [waiter, talker, player, idler] = bench.greeted();
    for (id, line) in
        [(waiter, "PLAY"), (talker, "LEAVE"), (player, "SOLO turn=1000"), (idler, "LEAVE")]
    {
        bench.send(id, line);
    }
    bench.wait(899.0);
    bench.send(talker, "PING");
    bench.wait(1.0);
    bench.expect(idler, &["OK LEAVE", "BYE idle"]);
    bench.wait(100.0);
    bench.wait(798.0);
    assert_eq!(bench.hub.counts().connections, 3);
    bench.wait(102.0);
    assert_eq!([talker, player].map(|id| bench.last(id, "BYE")), ["BYE idle"; 2]);
    bench.expect(waiter, &["OK PLAY", "WAITING"]);
}

#[test]
fn shutdown_starts_no_game_and_ends_with_the_last() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    let [waiter, silent] = bench.greeted();
    bench.exchange(waiter, "PLAY", &["OK PLAY", "WAITING"]);
    bench.input(Hub::shut_down);
    bench.wait(9.0);
    bench.exchange(waiter, "BOT", &["ERR unavailable"]);
    assert!(!bench.has_stopped);
    bench.play([x, o], "14253");
    bench.expect(o, &["MOVED", "BOARD", "RESULT X line", "BYE shutdown"]);
    bench.expect(silent, &["BYE shutdown"]);
    assert!(bench.has_stopped);
}

#[test]
fn the_end_of_grace_or_a_second_signal_cuts_games_short() {
    for cut in
        [|bench: &mut Bench| bench.wait(10.0), |bench: &mut Bench| bench.input(Hub::shut_down)]
    {
        let mut bench = Bench::new();
        let [x, _] = bench.pair("");
        bench.input(Hub::shut_down);
        cut(&mut bench);
        bench.expect(x, &["RESULT NONE shutdown you=none", "BYE shutdown"]);
        assert!(bench.has_stopped);
    }
}

#[test]
fn a_hint_is_for_games_with_nobody_to_wrong_and_always_gets_its_answer() {
    let mut bench = Bench::new();
    let [x, _] = bench.pair("");
    bench.exchange(x, "HINT", &["ERR denied"]);
    let [ann] = bench.greeted();
    bench.exchange(ann, "HINT", &["ERR no-game"]);
    for (options, hint) in [
        ("opening=0,0;1,0;0,1;1,1", "OK HINT 0 2 value=win"),
        ("size=15", "OK HINT 7 7 value=unknown"),
    ] {
        bench.send(ann, &format!("LEAVE\nSOLO {options}\nHINT\nPING"));
        bench.last(ann, "TURN");
        bench.answer_puzzle(0);
        bench.expect(ann, &[hint, "OK PING"]);
    }
    bench.send(ann, "HINT");
    bench.wait(120.0);
    bench.answer_puzzle(0);
    bench.expect(ann, &["ERR no-game", "RESULT O timeout"]);
}

#[test]
fn hard_is_given_no_more_time_than_its_clock_can_bear() {
    let mut bench = Bench::new();
    for (options, most) in [("think=3", 3.0), ("think=3 turn=0.3", 0.2), ("clock=1.6", 0.1)] {
        let [ann] = bench.greeted();
        bench.send(ann, &format!("BOT hard side=O {options}"));
        assert_eq!(bench.puzzles.remove(0).time, Duration::from_secs_f64(most));
    }
}
