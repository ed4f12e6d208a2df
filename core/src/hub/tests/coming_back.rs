//! Seats that outlast a connection, and games that outlast the daemon.

use super::harness::{Harness, game, guests, rated_game};
use crate::hub::Hub;
use crate::hub::ids::ConnectionId;
use crate::protocol::Request;

/// The line that takes this guest's seat back.
pub fn resume_line(harness: &mut Harness, id: ConnectionId) -> String {
    harness.send(id, "TOKEN");
    harness.last(id, "OK TOKEN").replace("OK TOKEN", "RESUME")
}

#[test]
fn a_guest_with_a_token_comes_back_to_the_same_clock() {
    let (mut harness, [x, o]) = game("");
    let resume = resume_line(&mut harness, o);
    harness.submit(o, Request::EndOfInput);
    harness.exchange(x, "5", &["AWAY O", "OK MOVE", "MOVED", "BOARD"]);
    harness.wait(20.0);
    let [back] = harness.greeted();
    let start = "START 0 O guest-1 size=3x3 k=3 rules=standard moves=1,1 resumed=yes";
    harness.exchange(back, "RESUME 1234", &["ERR not-found"]);
    harness.exchange(
        back,
        &resume,
        &["OK RESUME guest-2", start, "BOARD ---/-X-/---", "TURN O ms=100000"],
    );
    harness.expect(x, &["BACK O"]);
}

#[test]
fn the_newer_connection_wins_and_the_older_ones_end_touches_nothing() {
    let (mut harness, [x, o]) = rated_game("");
    let back = harness.log_in("ann");
    harness.expect(back, &["OK LOGIN ann", "START", "BOARD", "TURN X"]);
    harness.expect(x, &["BYE replaced"]);
    harness.lose_link(x);
    harness.expect(o, &[]);
    harness.exchange(back, "5", &["OK MOVE", "MOVED", "BOARD"]);
}

#[test]
fn somebody_who_stays_away_loses_on_their_own_time_and_is_told_later() {
    let (mut harness, [x, o]) = rated_game("");
    harness.lose_link(o);
    harness.wait(100.0);
    harness.send(x, "5");
    harness.wait(119.0);
    harness.read(x);
    harness.wait(1.0);
    harness.expect(x, &["RESULT X disconnect you=win"]);
    let back = harness.log_in("ben");
    harness.wait(5.0);
    harness.expect(
        back,
        &["OK LOGIN ben", "RESULT X disconnect you=loss game=0 rating=1490 missed=yes"],
    );
}

#[test]
fn a_result_is_told_again_only_if_it_may_have_been_lost() {
    let (mut harness, [x, o]) = rated_game("");
    harness.send(x, "RESIGN");
    harness.submit(x, Request::EndOfInput);
    harness.send(o, "5");
    harness.lose_link(o);
    let [ann, ben] = ["ann", "ben"].map(|name| harness.log_in(name));
    harness.expect(ann, &["OK LOGIN"]);
    harness.expect(ben, &["OK LOGIN", "RESULT O resign you=win"]);
}

#[test]
fn a_token_and_its_name_lapse_with_quit_or_with_time() {
    let (mut harness, [quitter, leaver]) = guests();
    let lines = [quitter, leaver].map(|id| resume_line(&mut harness, id));
    harness.send(quitter, "QUIT");
    harness.lose_link(leaver);
    let [other] = harness.greeted();
    harness.exchange(other, &lines[0], &["ERR not-found"]);
    harness.exchange(other, "NAME guest-2\nPLAY", &["ERR name-taken", "OK", "WAITING"]);
    harness.wait(900.0);
    harness.exchange(other, &format!("{}\nNAME guest-2", lines[1]), &["ERR not-found", "OK NAME"]);
}

#[test]
fn a_rated_game_goes_on_after_a_shutdown_with_no_time_charged_meanwhile() {
    let (mut harness, [x, o]) = rated_game("clock=100");
    harness.wait(7.0);
    harness.play([x, o], "51");
    harness.read(x);
    harness.input(Hub::shut_down);
    harness.wait(10.0);
    harness.expect(x, &["BYE shutdown"]);

    let mut harness = harness.restarted();
    harness.wait(50.0);
    let x = harness.log_in("ann");
    harness.expect(
        x,
        &["OK LOGIN", "START 0 X ben", "BOARD O--/-X-/---", "TURN X ms=83000 left=83000"],
    );
    harness.send(x, "9");
    harness.wait(9.0);
    let o = harness.log_in("ben");
    assert_eq!(harness.last(o, "TURN"), "TURN O ms=100000 left=100000");
    harness.send(o, "RESIGN");
    assert!(harness.last(x, "RESULT X resign").ends_with("rating=1510"));
    harness.send(x, "AGAIN");
    harness.send(o, "PLAY rated clock=100");
    assert_eq!(harness.side(o), "X");
}

#[test]
fn after_a_restart_whoever_stays_away_loses_and_if_both_do_nobody_is_rated() {
    for (returns, result) in [(Some("ben"), "O disconnect"), (None, "NONE aborted")] {
        let (harness, _) = rated_game("turn=1");
        let mut harness = harness.restarted();
        returns.map(|name| harness.log_in(name));
        harness.wait(59.0);
        assert!(harness.store.games.is_empty());
        harness.wait(1.0);
        let record = &harness.store.games.values().next().unwrap().record;
        assert_eq!((record.ending.to_string().as_str(), record.rated), (result, returns.is_some()));
    }
}
