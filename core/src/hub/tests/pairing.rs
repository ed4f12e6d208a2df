//! Who gets which game.

use super::harness::{Harness, accounts, assert_has, game, guests, settings};
use crate::hub::settings::Settings;
use crate::protocol::Request;

#[test]
fn silence_joins_the_queue_half_a_second_after_the_last_ok() {
    let (mut harness, [ann]) = guests();
    harness.wait(0.4);
    harness.exchange(ann, "NAME ann", &["OK NAME ann"]);
    harness.wait(0.4);
    harness.exchange(ann, "STYLE fancy", &["ERR bad-argument"]);
    harness.wait(0.1);
    harness.expect(ann, &["WAITING"]);
    let [ben] = harness.greeted();
    harness.wait(0.5);
    harness.expect(
        ann,
        &["START 0 X guest-2 size=3x3 k=3 rules=standard", "BOARD ---/---/---", "TURN X ms=120000"],
    );
    harness.expect(ben, &["START 0 O ann", "BOARD"]);
}

#[test]
fn a_probe_a_leaver_and_everyone_with_the_delay_off_stay_unpaired() {
    let (mut harness, [waiter, probe, leaver]) = guests();
    harness.exchange(waiter, "PLAY", &["OK PLAY", "WAITING"]);
    harness.submit(probe, Request::EndOfInput);
    harness.exchange(leaver, "LEAVE\nPING", &["OK LEAVE", "OK PING"]);
    harness.wait(5.0);
    harness.expect(waiter, &[]);

    let mut harness = Harness::with(Settings { pair_delay: None, ..settings() });
    let [silent] = harness.greeted();
    harness.wait(5.0);
    harness.expect(silent, &[]);
}

#[test]
fn a_game_that_nobody_asked_for_can_be_left_until_all_so_paired_have_moved() {
    let (mut harness, [x, o]) = guests();
    harness.wait(0.5);
    harness.play([x, o], "5");
    harness.read(o);
    harness.read(x);
    harness.exchange(x, "BOT perfect size=9", &["ERR bad-argument"]);
    harness.exchange(
        x,
        "SOLO",
        &["OK SOLO", "RESULT NONE aborted you=none", "START 1 BOTH", "BOARD", "TURN"],
    );
    harness.wait(5.0);
    harness.expect(o, &["RESULT NONE aborted you=none"]);

    let [x, o] = harness.greeted();
    harness.wait(0.5);
    harness.play([x, o], "51");
    harness.read(x);
    harness.exchange(x, "BOT", &["ERR in-game"]);
    harness.exchange(x, "LEAVE", &["OK LEAVE", "RESULT O resign"]);
}

#[test]
fn queues_are_by_options_and_a_new_choice_replaces_the_old() {
    let (mut harness, [ann, ben, cy]) = guests();
    harness.exchange(ann, "PLAY size=4", &["OK PLAY", "WAITING"]);
    harness.exchange(ben, "PLAY\nPLAY size=4 k=3", &["OK PLAY", "WAITING", "OK PLAY", "WAITING"]);
    harness.exchange(cy, "PLAY", &["OK PLAY", "WAITING"]);
    harness.exchange(
        cy,
        "PLAY k=4 size=4x4 rules=standard",
        &["OK PLAY", "START 0 O guest-1 size=4x4", "BOARD"],
    );
    assert_eq!(harness.hub.counts().waiting, 1);
}

#[test]
fn a_room_seats_two_with_the_first_ones_options() {
    let (mut harness, [ann, ben, cy]) = guests();
    harness.exchange(ann, "PLAY room=Den", &["OK", "WAITING"]);
    harness.exchange(ann, "PLAY room=den size=5", &["OK", "WAITING"]);
    harness.exchange(ben, "PLAY room=other", &["OK PLAY", "WAITING"]);
    harness.exchange(ben, "PLAY room=DEN size=4", &["ERR mismatch That room plays size=5x5 k=5"]);
    assert_eq!(harness.hub.counts().waiting, 2, "a refused choice replaces nothing");
    harness.exchange(ben, "PLAY room=DEN", &["OK PLAY", "START 0 O guest-1 size=5x5", "BOARD"]);
    harness.exchange(cy, "PLAY room=den\nLEAVE", &["OK PLAY", "WAITING", "OK LEAVE"]);

    harness.send(ben, "RESIGN\nAGAIN");
    harness.send(cy, "PLAY room=den");
    // AGAIN has the options that the game had.
    assert_has(&harness.last(cy, "START"), &["size=5x5"]);
}

#[test]
fn the_same_two_swap_sides_and_get_one_game() {
    let (mut harness, [ann, ben]) = game("");
    for (first, second, side_of_ann) in [(ann, ben, "O"), (ann, ben, "X"), (ben, ann, "O")] {
        harness.send(ann, "RESIGN");
        harness.send(first, "y");
        harness.send(second, "AGAIN");
        assert_eq!(harness.side(ann), side_of_ann);
        assert_eq!(harness.hub.counts().playing, 1);
    }
}

#[test]
fn a_wish_for_a_side_holds_and_two_alike_do_not_meet() {
    let (mut harness, [ann, ben, cy]) = guests();
    harness.exchange(ann, "PLAY side=O", &["OK PLAY", "WAITING"]);
    harness.exchange(ben, "PLAY side=O\nLEAVE", &["OK PLAY", "WAITING", "OK LEAVE"]);
    harness.send(cy, "PLAY");
    assert_eq!(harness.side(ann), "O");
    harness.send(ann, "RESIGN\nAGAIN");
    harness.send(cy, "AGAIN");
    assert_eq!(harness.side(ann), "O");
}

#[test]
fn again_swaps_sides_against_the_house_and_bot_does_not() {
    let (mut harness, [ann]) = guests();
    for (choice, side) in [
        ("BOT", "X"),
        ("AGAIN", "O"),
        ("AGAIN", "X"),
        ("BOT", "X"),
        ("BOT side=O", "O"),
        ("o", "O"),
    ] {
        harness.send(ann, &format!("{choice}\nRESIGN"));
        if side == "O" {
            harness.finish_search(0);
        }
        assert_eq!(harness.side(ann), side, "{choice}");
    }
}

#[test]
fn the_next_command_waits_for_the_house_bots_move() {
    let (mut harness, [ann]) = guests();
    harness.send(ann, "BOT");
    harness.read(ann);
    harness.exchange(ann, "5\nPING", &["OK MOVE", "MOVED X 1 1", "BOARD"]);
    harness.wait(500.0);
    harness.finish_search(0);
    harness.expect(ann, &["MOVED O", "BOARD", "TURN X ms=120000", "OK PING"]);
}

#[test]
fn a_seed_repeats_the_house_bots_moves() {
    let mut harness = Harness::new();
    let openings = ["seed=1", "seed=1", "seed=2", "", ""].map(|seed| {
        let ann = harness.newcomer(&format!("BOT random size=26 side=O {seed}"));
        harness.finish_search(0);
        harness.last(ann, "MOVED")
    });
    assert!(openings[0] == openings[1] && openings[1] != openings[2] && openings[3] != openings[4]);
}

#[test]
fn a_name_is_held_while_its_owner_is_connected() {
    let (mut harness, [ann, ben]) = guests();
    harness.exchange(ann, "NAME Ann\nNAME ANN", &["OK NAME Ann", "OK NAME ANN"]);
    harness.exchange(ben, "NAME ann", &["ERR name-taken"]);
    harness.exchange(ben, "NAME House-Easy", &["ERR name-taken"]);
    harness.exchange(ben, "NAME a b", &["ERR bad-argument"]);
    harness.send(ann, "QUIT");
    harness.exchange(ben, "NAME ann\nNAME guest-3", &["OK NAME ann", "OK NAME guest-3"]);
    let cy = harness.connect();
    harness.expect(cy, &["HELLO noughts 1 guest-4"]);
}

#[test]
fn somebody_whose_choice_is_refused_is_never_queued_unasked() {
    for line in [
        "ENTER cup",
        "ENTER",
        "PLAY size=2",
        "PLAY rated",
        "BOT prefect",
        "WATCH 1",
        "HOST a ladder",
    ] {
        for delay in [0.0, 1.0] {
            let (mut harness, [first]) = guests();
            harness.wait(delay);
            harness.read(first);
            harness.exchange(first, line, &["ERR"]);
            let [second] = harness.greeted();
            harness.wait(5.0);
            harness.expect(first, &[]);
            harness.expect(second, &["WAITING"]);
        }
    }
}

#[test]
fn a_bot_that_was_paired_before_its_refused_enter_asks_for_that_tournament_again() {
    let (mut harness, [x, o]) = guests();
    harness.wait(1.0);
    harness.send(x, "ENTER cup");
    harness.send(o, "RESIGN");
    harness.read(x);
    harness.exchange(x, "AGAIN", &["ERR not-found"]);
}

#[test]
fn an_option_that_would_do_nothing_and_mislead_is_refused() {
    let (mut harness, [ann]) = accounts(["ann"]);
    for line in [
        "PLAY think=5",
        "SOLO think=5",
        "HOST cup think=5",
        "HOST cup seed=1",
        "HOST top ladder seed=1",
        "HOST top ladder house=easy think=5",
        "HOST cup games=2 openings=0,0/1,1",
    ] {
        harness.exchange(ann, line, &["ERR bad-argument"]);
    }
}
