//! Seats that outlast a connection, and games that outlast the daemon.

use super::accounts::rated_pair;
use super::harness::Bench;
use crate::hub::Hub;
use crate::hub::ids::ConnectionId;
use crate::protocol::Request;

/// The line that takes this guest's seat back.
pub fn resume_line(bench: &mut Bench, id: ConnectionId) -> String {
    bench.send(id, "TOKEN");
    bench.last(id, "OK TOKEN").replace("OK TOKEN", "RESUME")
}

#[test]
fn a_guest_with_a_token_comes_back_to_the_same_clock() {
    let mut bench = Bench::new();
    let [x, o] = bench.pair("");
    let resume = resume_line(&mut bench, o);
    bench.submit(o, Request::EndOfInput);
    bench.exchange(x, "5", &["AWAY O", "OK MOVE", "MOVED", "BOARD"]);
    bench.wait(20.0);
    let [back] = bench.greeted();
    let start = "START 0 O guest-1 size=3x3 k=3 rules=standard moves=1,1 resumed=yes";
    bench.exchange(back, "RESUME 1234", &["ERR not-found"]);
    bench.exchange(
        back,
        &resume,
        &["OK RESUME guest-2", start, "BOARD ---/-X-/---", "TURN O ms=100000"],
    );
    bench.expect(x, &["BACK O"]);
}

#[test]
fn the_newer_connection_wins_and_the_older_ones_end_touches_nothing() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    let back = bench.log_in("ann");
    bench.expect(back, &["OK LOGIN ann", "START", "BOARD", "TURN X"]);
    bench.expect(x, &["BYE replaced"]);
    bench.lose_link(x);
    bench.expect(o, &[]);
    bench.exchange(back, "5", &["OK MOVE", "MOVED", "BOARD"]);
}

#[test]
fn somebody_who_stays_away_loses_on_their_own_time_and_is_told_later() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    bench.lose_link(o);
    bench.wait(100.0);
    bench.send(x, "5");
    bench.wait(119.0);
    bench.read(x);
    bench.wait(1.0);
    bench.expect(x, &["RESULT X disconnect you=win"]);
    let back = bench.log_in("ben");
    bench.wait(5.0);
    bench.expect(back, &["OK LOGIN ben", "RESULT X disconnect you=loss"]);
}

#[test]
fn a_result_is_told_again_only_if_it_may_have_been_lost() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    bench.send(x, "RESIGN");
    bench.submit(x, Request::EndOfInput);
    bench.send(o, "5");
    bench.lose_link(o);
    let [ann, ben] = ["ann", "ben"].map(|name| bench.log_in(name));
    bench.expect(ann, &["OK LOGIN"]);
    bench.expect(ben, &["OK LOGIN", "RESULT O resign you=win"]);
}

#[test]
fn a_token_and_its_name_lapse_with_quit_or_with_time() {
    let mut bench = Bench::new();
    let [quitter, leaver] = bench.greeted();
    let lines = [quitter, leaver].map(|id| resume_line(&mut bench, id));
    bench.send(quitter, "QUIT");
    bench.lose_link(leaver);
    let [other] = bench.greeted();
    bench.exchange(
        other,
        &format!("{}\nNAME guest-2\nPLAY", lines[0]),
        &["ERR not-found", "ERR name-taken", "OK", "WAITING"],
    );
    bench.wait(900.0);
    bench.exchange(other, &format!("{}\nNAME guest-2", lines[1]), &["ERR not-found", "OK NAME"]);
}

#[test]
fn a_rated_game_goes_on_after_a_shutdown_with_no_time_charged_meanwhile() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "clock=100");
    bench.wait(7.0);
    bench.play([x, o], "51");
    bench.read(x);
    bench.input(Hub::shut_down);
    bench.wait(10.0);
    bench.expect(x, &["BYE shutdown"]);

    let mut bench = bench.restarted();
    bench.wait(50.0);
    let x = bench.log_in("ann");
    bench.expect(
        x,
        &["OK LOGIN", "START 0 X ben", "BOARD O--/-X-/---", "TURN X ms=83000 left=83000"],
    );
    bench.send(x, "9");
    bench.wait(9.0);
    let o = bench.log_in("ben");
    assert_eq!(bench.last(o, "TURN"), "TURN O ms=100000 left=100000");
    bench.send(o, "RESIGN");
    assert!(bench.last(x, "RESULT X resign").ends_with("rating=1510"));
    bench.send(x, "AGAIN");
    bench.send(o, "PLAY rated clock=100");
    assert_eq!(bench.side(o), "X");
}

#[test]
fn after_a_restart_whoever_stays_away_loses_and_if_both_do_nobody_is_rated() {
    for (returns, result) in [(Some("ben"), "O disconnect"), (None, "NONE aborted")] {
        let mut bench = Bench::with_store();
        rated_pair(&mut bench, "turn=1");
        let mut bench = bench.restarted();
        returns.map(|name| bench.log_in(name));
        bench.wait(59.0);
        assert!(bench.store.games.is_empty());
        bench.wait(1.0);
        let record = &bench.store.games.values().next().unwrap().record;
        assert_eq!((record.ending.to_string().as_str(), record.rated), (result, returns.is_some()));
    }
}
