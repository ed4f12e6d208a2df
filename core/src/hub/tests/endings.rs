//! Moves, clocks, and every way in which a game or a connection ends.

use std::time::Duration;

use super::harness::{Harness, game, guests};
use crate::hub::Hub;
use crate::protocol::{Farewell, Request};

#[test]
fn a_win_on_the_last_cell_is_a_win_and_can_be_asked_about() {
    let (mut harness, [x, o]) = game("");
    harness.exchange(x, "RESULT\nn", &["ERR in-game", "ERR unknown-command"]);
    harness.play([x, o], "123456879");
    let result = "RESULT X line you=win game=0 line=0,0;1,1;2,2";
    harness.expect(x, &["OK MOVE", "MOVED X 2 2", "BOARD XOX/OXO/OXX", result]);
    harness.expect(o, &["MOVED X 2 2", "BOARD XOX/OXO/OXX", "RESULT X line you=loss"]);
    harness.exchange(x, "RESULT", &[&format!("OK {result}")]);
    harness.exchange(x, "BOARD\n1", &["BOARD XOX/", "OK BOARD", "ERR no-game"]);
    harness.exchange(x, "No", &["OK QUIT", "BYE quit"]);
}

#[test]
fn a_move_is_checked_in_the_stated_order() {
    let (mut harness, [x, o]) = game("");
    let [idle] = harness.greeted();
    harness.exchange(idle, "MOVE a", &["ERR bad-argument"]);
    harness.exchange(idle, "99\nBOARD\nRESULT\nRESIGN", &["ERR no-game"; 4]);
    harness.exchange(o, "MOVE a\n99", &["ERR bad-argument", "ERR not-your-turn"]);
    for wrong in ["0", "3 0", "0 -1", "256 0", "99999999999999999999999"] {
        harness.exchange(x, wrong, &["ERR out-of-range", "TURN X"]);
    }
    harness.exchange(x, "mvoe 1", &["ERR unknown-command"]);
}

#[test]
fn only_a_legal_move_resets_the_clock() {
    let (mut harness, [x, o]) = game("");
    harness.wait(100.0);
    harness.exchange(x, "0", &["ERR out-of-range", "TURN X ms=20000"]);
    harness.wait(19.0);
    harness.play([x, o], "51");
    assert_eq!(harness.last(x, "TURN"), "TURN X ms=120000");
    harness.wait(119.0);
    harness.expect(x, &[]);
    harness.wait(1.0);
    harness.expect(x, &["RESULT O timeout you=loss"]);
}

#[test]
fn a_move_read_after_the_deadline_is_a_timeout_though_no_timer_has_fired() {
    let (mut harness, [x, o]) = game("turn=2");
    harness.now += Duration::from_secs(2);
    harness.exchange(x, "5", &["RESULT O timeout", "ERR no-game"]);
    harness.expect(o, &["RESULT O timeout"]);
}

#[test]
fn the_last_games_timer_does_not_end_the_next() {
    let (mut harness, [ann]) = guests();
    harness.send(ann, "SOLO");
    harness.wait(119.0);
    harness.send(ann, "RESIGN\nAGAIN");
    harness.read(ann);
    harness.wait(119.0);
    harness.expect(ann, &[]);
}

#[test]
fn a_game_clock_runs_down_and_gains_its_increment() {
    let (mut harness, [x, o]) = game("clock=10+1 turn=8");
    harness.wait(6.0);
    harness.play([x, o], "5");
    assert_eq!(harness.last(o, "TURN"), "TURN O ms=8000 left=10000");
    harness.send(o, "1");
    assert_eq!(harness.last(x, "TURN"), "TURN X ms=5000 left=5000");
    harness.wait(5.0);
    harness.expect(x, &["RESULT O timeout"]);
}

#[test]
fn a_thousand_refusals_in_one_turn_lose_and_under_strict_one_does() {
    let (mut harness, [x, o]) = game("");
    harness.send(x, &"0\n".repeat(999));
    harness.play([x, o], "51");
    harness.send(x, &"0\n".repeat(999));
    harness.read(x);
    harness.exchange(x, "MOVE", &["ERR bad-argument", "RESULT O illegal"]);

    let [_, o] = harness.pair("strict");
    harness.exchange(o, "5", &["ERR not-your-turn", "RESULT X illegal"]);
}

#[test]
fn an_opening_is_played_before_the_start() {
    let (mut harness, [ann]) = guests();
    let start = "START 0 BOTH guest-1 size=9x9 k=3 rules=ultimate moves=4,4";
    let turn = "TURN O ms=120000 legal=3,3;3,4;3,5;4,3;4,5;5,3;5,4;5,5";
    harness.exchange(ann, "SOLO rules=ultimate opening=4,4", &["OK SOLO", start, "BOARD", turn]);
    harness.exchange(ann, "0 0\n4 4", &["ERR wrong-board", turn, "ERR occupied", turn]);
}

#[test]
fn resigning_solo_loses_for_the_side_to_move() {
    let (mut harness, [ann]) = guests();
    harness.send(ann, "SOLO\n5\nRESIGN");
    assert_eq!(harness.last(ann, "RESULT"), "RESULT X resign you=none game=0");
    harness.send(ann, "AGAIN\n1\n2\n3\n5\n4\n6\n8\n7\n9");
    assert_eq!(harness.last(ann, "RESULT"), "RESULT DRAW full you=draw game=1");
}

#[test]
fn quitting_resigns_and_vanishing_is_a_disconnect() {
    let (mut harness, [x, o]) = game("");
    harness.exchange(o, "q\nPING", &["OK QUIT", "RESULT X resign you=loss", "BYE quit"]);
    harness.expect(x, &["RESULT X resign you=win"]);

    let [x, o] = harness.pair("");
    harness.submit(x, Request::EndOfInput);
    harness.expect(x, &["RESULT O disconnect", "BYE quit"]);
    harness.expect(o, &["RESULT O disconnect you=win"]);
}

#[test]
fn a_house_bots_late_move_lands_nowhere() {
    let (mut harness, [gone]) = guests();
    harness.send(gone, "BOT side=O");
    harness.input(|hub, now| hub.dismiss(gone, Farewell::Slow, now));
    let next = harness.newcomer("BOT side=O");
    harness.read(next);
    harness.finish_search(0);
    harness.expect(next, &[]);
}

#[test]
fn only_somebody_who_neither_plays_waits_nor_speaks_is_idle() {
    let (mut harness, [waiter, talker, player, idler]) = guests();
    for (id, line) in
        [(waiter, "PLAY"), (talker, "LEAVE"), (player, "SOLO turn=1000"), (idler, "LEAVE")]
    {
        harness.send(id, line);
    }
    harness.wait(899.0);
    harness.send(talker, "PING");
    harness.wait(1.0);
    harness.expect(idler, &["OK LEAVE", "BYE idle"]);
    harness.wait(100.0);
    harness.wait(798.0);
    assert_eq!(harness.hub.counts().connections, 3);
    harness.wait(102.0);
    assert_eq!([talker, player].map(|id| harness.last(id, "BYE")), ["BYE idle"; 2]);
    harness.expect(waiter, &["OK PLAY", "WAITING"]);
}

#[test]
fn shutdown_starts_no_game_and_ends_with_the_last() {
    let (mut harness, [x, o]) = game("");
    let [waiter, silent] = harness.greeted();
    harness.exchange(waiter, "PLAY", &["OK PLAY", "WAITING"]);
    harness.input(Hub::shut_down);
    harness.wait(9.0);
    harness.exchange(waiter, "BOT", &["ERR unavailable"]);
    assert!(!harness.has_stopped);
    harness.play([x, o], "14253");
    harness.expect(o, &["MOVED", "BOARD", "RESULT X line", "BYE shutdown"]);
    harness.expect(silent, &["BYE shutdown"]);
    assert!(harness.has_stopped);
}

#[test]
fn the_end_of_grace_or_a_second_signal_cuts_games_short() {
    for cut in [
        |harness: &mut Harness| harness.wait(10.0),
        |harness: &mut Harness| harness.input(Hub::shut_down),
    ] {
        let (mut harness, [x, _]) = game("");
        harness.input(Hub::shut_down);
        cut(&mut harness);
        harness.expect(x, &["RESULT NONE shutdown you=none", "BYE shutdown"]);
        assert!(harness.has_stopped);
    }
}

#[test]
fn a_hint_is_for_games_with_nobody_to_wrong_and_always_gets_its_answer() {
    let (mut harness, [x, _]) = game("");
    harness.exchange(x, "HINT", &["ERR denied"]);
    let [ann] = harness.greeted();
    harness.exchange(ann, "HINT", &["ERR no-game"]);
    for (options, hint) in [
        ("opening=0,0;1,0;0,1;1,1", "OK HINT 0 2 value=win"),
        ("size=15", "OK HINT 7 7 value=unknown"),
    ] {
        harness.send(ann, &format!("LEAVE\nSOLO {options}\nHINT\nPING"));
        harness.last(ann, "TURN");
        harness.finish_search(0);
        harness.expect(ann, &[hint, "OK PING"]);
    }
    harness.send(ann, "HINT");
    harness.wait(120.0);
    harness.finish_search(0);
    harness.expect(ann, &["ERR no-game", "RESULT O timeout"]);
}

#[test]
fn hard_is_given_no_more_time_than_its_clock_can_bear() {
    let mut harness = Harness::new();
    for (options, most) in [("think=3", 3.0), ("think=3 turn=0.3", 0.2), ("clock=1.6", 0.1)] {
        harness.newcomer(&format!("BOT hard side=O {options}"));
        assert_eq!(harness.jobs.remove(0).1.time, Duration::from_secs_f64(most));
    }
}
