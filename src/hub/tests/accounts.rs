//! Accounts, and results that wait for the store.

use super::harness::Bench;
use crate::hub::ids::ConnectionId;

/// ann is X and ben is O, with nothing unread.
pub fn rated_pair(bench: &mut Bench, options: &str) -> [ConnectionId; 2] {
    let both = ["ann", "ben"].map(|name| bench.account(name));
    both.into_iter().for_each(|id| bench.send(id, &format!("PLAY rated {options}")));
    both.into_iter().for_each(|id| drop(bench.read(id)));
    both
}

#[test]
fn with_no_store_what_needs_one_says_so() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    for line in [
        "REGISTER ann",
        "LOGIN ann key",
        "PLAY rated",
        "RATING",
        "TOP",
        "HISTORY",
        "RECORD 1",
        "HOST cup rated",
    ] {
        bench.exchange(ann, line, &["ERR unavailable This server keeps no"]);
    }
    bench.exchange(ann, "NAME ann\nTOKEN", &["OK NAME", "OK TOKEN"]);
}

#[test]
fn a_registered_name_is_reserved_and_only_accounts_are_rated() {
    let mut bench = Bench::with_store();
    let ann = bench.account("ann");
    bench.exchange(
        ann,
        "NAME other\nTOKEN\nBOT rated\nQUIT",
        &["ERR denied", "ERR denied", "ERR bad-argument", "OK QUIT", "BYE"],
    );
    let [guest] = bench.greeted();
    bench.exchange(guest, "NAME ANN\nREGISTER Ann\nREGISTER guest-7", &["ERR name-taken"; 3]);
    bench.exchange(
        guest,
        "PLAY rated\nPLAY rated opening=1,1",
        &["ERR denied", "ERR bad-argument"],
    );
}

#[test]
fn a_rated_room_is_joined_only_by_asking_for_it() {
    let mut bench = Bench::with_store();
    let [ann, ben] = ["ann", "ben"].map(|name| bench.account(name));
    bench.send(ann, "PLAY rated room=den size=4");
    bench.exchange(
        ben,
        "PLAY room=den\nPLAY room=den rated\nPLAY room=den size=4",
        &["ERR mismatch"; 3],
    );
    bench.exchange(ben, "PLAY room=den size=4 rated", &["OK PLAY", "START", "BOARD"]);
}

#[test]
fn a_rated_result_and_both_players_next_commands_wait_for_the_store() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    bench.is_store_slow = true;
    bench.play([x, o], "14253");
    bench.exchange(x, "PING", &["OK MOVE", "MOVED", "BOARD"]);
    bench.exchange(o, "RESIGN", &["MOVED", "BOARD"]);
    bench.wait(500.0);
    while bench.let_store_work() {}
    bench.expect(x, &["RESULT X line you=win game=0 line=0,0;0,1;0,2 rating=1510", "OK PING"]);
    bench.expect(o, &["RESULT X line you=loss", "ERR no-game"]);
}

#[test]
fn a_result_that_cannot_be_saved_says_so_even_to_one_who_quits() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    bench.store.is_failing = true;
    bench.exchange(
        x,
        "QUIT",
        &["OK QUIT", "RESULT O resign you=loss game=0 rated=no cause=disk-full", "BYE quit"],
    );
    bench.read(o);
    bench.exchange(
        o,
        "REGISTER cy\nSOLO",
        &["ERR unavailable", "OK SOLO", "START", "BOARD", "TURN"],
    );
}

#[test]
fn failed_logins_are_slowed_and_the_right_key_still_works() {
    let mut bench = Bench::with_store();
    bench.account("ann");
    let [guesser] = bench.greeted();
    bench.exchange(
        guesser,
        &format!("LEAVE\n{}", "LOGIN ann guess\n".repeat(5)),
        &[["OK LEAVE"].as_slice(), &["ERR denied"; 5]].concat(),
    );
    bench.exchange(guesser, "LOGIN ann guess\nLOGIN ann ann", &[]);
    bench.wait(0.25);
    bench.expect(guesser, &["ERR limit"]);
    bench.wait(0.25);
    bench.expect(guesser, &["OK LOGIN ann"]);
}

#[test]
fn an_address_registers_a_thousand_names_an_hour() {
    let mut bench = Bench::with_store();
    let [teacher] = bench.greeted();
    bench.send(teacher, "PLAY");
    bench.send(teacher, "LEAVE\nREGISTER p0");
    bench.read(teacher);
    (1..1000).for_each(|number| {
        bench.exchange(
            teacher,
            &format!("REGISTER p0\nREGISTER p{number}"),
            &["ERR name-taken", "OK REGISTER"],
        )
    });
    bench.exchange(teacher, "REGISTER late", &["ERR limit"]);
    bench.wait(3600.0);
    bench.account("late");
}

#[test]
fn a_rooms_record_is_for_its_players_and_those_who_know_the_room() {
    let mut bench = Bench::with_store();
    let [x, _] = bench.pair("room=den");
    bench.send(x, "RESIGN\nSOLO\nRESIGN\nRECORD 0");
    assert_eq!(
        bench.last(x, "RECORD"),
        "RECORD 0 guest-1 guest-2 size=3x3 k=3 rules=standard result=O reason=resign moves="
    );
    bench.send(x, "QUIT");
    let [other] = bench.greeted();
    bench.exchange(
        other,
        "NAME guest-1\nRECORD 0\nRECORD 0 room=x\nRECORD ?!",
        &["OK", "ERR not-found", "ERR not-found", "ERR not-found"],
    );
    bench.exchange(other, "RECORD 0 room=DEN", &["RECORD 0", "OK RECORD"]);
}
