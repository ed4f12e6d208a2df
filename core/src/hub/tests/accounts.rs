//! Accounts, and results that wait for the store.

use super::harness::{Harness, accounts, guests, rated_game};

#[test]
fn with_no_store_what_needs_one_says_so() {
    let (mut harness, [ann]) = guests();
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
        harness.exchange(ann, line, &["ERR unavailable This server keeps no"]);
    }
    harness.exchange(ann, "NAME ann\nTOKEN", &["OK NAME", "OK TOKEN"]);
}

#[test]
fn a_registered_name_is_reserved_and_only_accounts_are_rated() {
    let (mut harness, [ann]) = accounts(["ann"]);
    harness.exchange(ann, "NAME other\nTOKEN", &["ERR denied"; 2]);
    harness.exchange(ann, "BOT rated\nQUIT", &["ERR bad-argument", "OK QUIT", "BYE"]);
    let [guest] = harness.greeted();
    harness.exchange(guest, "NAME ANN\nREGISTER Ann\nREGISTER guest-7", &["ERR name-taken"; 3]);
    harness.exchange(guest, "PLAY rated", &["ERR denied"]);
    harness.exchange(guest, "PLAY rated opening=1,1", &["ERR bad-argument"]);
}

#[test]
fn a_rated_room_is_joined_only_by_asking_for_it() {
    let (mut harness, [ann, ben]) = accounts(["ann", "ben"]);
    harness.send(ann, "PLAY rated room=den size=4");
    harness.exchange(
        ben,
        "PLAY room=den\nPLAY room=den rated\nPLAY room=den size=4",
        &["ERR mismatch"; 3],
    );
    harness.exchange(ben, "PLAY room=den size=4 rated", &["OK PLAY", "START", "BOARD"]);
}

#[test]
fn a_rated_result_and_both_players_next_commands_wait_for_the_store() {
    let (mut harness, [x, o]) = rated_game("");
    harness.is_store_slow = true;
    harness.play([x, o], "14253");
    harness.exchange(x, "PING", &["OK MOVE", "MOVED", "BOARD"]);
    harness.exchange(o, "RESIGN", &["MOVED", "BOARD"]);
    harness.wait(500.0);
    while harness.let_store_work() {}
    harness.expect(x, &["RESULT X line you=win game=0 line=0,0;0,1;0,2 rating=1510", "OK PING"]);
    harness.expect(o, &["RESULT X line you=loss", "ERR no-game"]);
}

#[test]
fn a_result_that_cannot_be_saved_says_so_even_to_one_who_quits() {
    let (mut harness, [x, o]) = rated_game("");
    harness.store.is_failing = true;
    harness.exchange(
        x,
        "QUIT",
        &["OK QUIT", "RESULT O resign you=loss game=0 rated=no cause=disk-full", "BYE quit"],
    );
    harness.read(o);
    harness.exchange(o, "REGISTER cy", &["ERR unavailable"]);
    harness.exchange(o, "SOLO", &["OK SOLO", "START", "BOARD", "TURN"]);
}

#[test]
fn failed_logins_are_slowed_and_the_right_key_still_works() {
    let mut harness = Harness::with_store();
    harness.account("ann");
    let [guesser] = harness.greeted();
    harness.exchange(guesser, "LEAVE", &["OK LEAVE"]);
    harness.exchange(guesser, &"LOGIN ann guess\n".repeat(5), &["ERR denied"; 5]);
    harness.exchange(guesser, "LOGIN ann guess\nLOGIN ann ann", &[]);
    harness.wait(0.25);
    harness.expect(guesser, &["ERR limit"]);
    harness.wait(0.25);
    harness.expect(guesser, &["OK LOGIN ann"]);
}

#[test]
fn an_address_registers_a_thousand_names_an_hour() {
    let mut harness = Harness::with_store();
    let teacher = harness.account("p0");
    for number in 1..1000 {
        harness.exchange(teacher, "REGISTER p0", &["ERR name-taken"]);
        harness.exchange(teacher, &format!("REGISTER p{number}"), &["OK REGISTER"]);
    }
    harness.exchange(teacher, "REGISTER late", &["ERR limit"]);
    harness.wait(3600.0);
    harness.account("late");
}

#[test]
fn a_rooms_record_is_for_its_players_and_those_who_know_the_room() {
    let mut harness = Harness::with_store();
    let [x, _] = harness.pair("room=den");
    harness.send(x, "RESIGN\nSOLO\nRESIGN\nRECORD 0");
    assert_eq!(
        harness.last(x, "RECORD"),
        "RECORD 0 guest-1 guest-2 size=3x3 k=3 rules=standard result=O reason=resign moves="
    );
    harness.send(x, "QUIT");
    let [other] = harness.greeted();
    harness.exchange(other, "NAME guest-1", &["OK"]);
    harness.exchange(other, "RECORD 0\nRECORD 0 room=x\nRECORD ?!", &["ERR not-found"; 3]);
    harness.exchange(other, "RECORD 0 room=DEN", &["RECORD 0", "OK RECORD"]);
}
