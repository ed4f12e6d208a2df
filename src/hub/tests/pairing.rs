//! Who gets which game.

use super::harness::{Bench, settings};
use crate::hub::settings::Settings;
use crate::protocol::Request;

#[test]
fn silence_joins_the_queue_half_a_second_after_the_last_ok() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    bench.wait(0.4);
    bench.exchange(ann, "NAME ann", &["OK NAME ann"]);
    bench.wait(0.4);
    bench.exchange(ann, "PLAY size=99", &["ERR bad-argument"]);
    bench.wait(0.1);
    bench.expect(ann, &["WAITING"]);
    let [ben] = bench.greeted();
    bench.wait(0.5);
    bench.expect(
        ann,
        &["START 0 X guest-2 size=3x3 k=3 rules=standard", "BOARD ---/---/---", "TURN X ms=120000"],
    );
    bench.expect(ben, &["START 0 O ann", "BOARD"]);
}

#[test]
fn a_probe_a_leaver_and_everyone_with_the_delay_off_stay_unpaired() {
    let mut bench = Bench::new();
    let [waiter, probe, leaver] = bench.greeted();
    bench.exchange(waiter, "PLAY", &["OK PLAY", "WAITING"]);
    bench.submit(probe, Request::EndOfInput);
    bench.exchange(leaver, "LEAVE\nPING", &["OK LEAVE", "OK PING"]);
    bench.wait(5.0);
    bench.expect(waiter, &[]);

    let mut bench = Bench::with(Settings { pair_delay: None, ..settings() });
    let [silent] = bench.greeted();
    bench.wait(5.0);
    bench.expect(silent, &[]);
}

#[test]
fn a_game_that_nobody_asked_for_can_be_left_until_all_so_paired_have_moved() {
    let mut bench = Bench::new();
    let [x, o] = bench.greeted();
    bench.wait(0.5);
    bench.play([x, o], "5");
    bench.read(o);
    bench.read(x);
    bench.exchange(x, "BOT perfect size=9", &["ERR bad-argument"]);
    bench.exchange(
        x,
        "SOLO",
        &["OK SOLO", "RESULT NONE aborted you=none", "START 1 BOTH", "BOARD", "TURN"],
    );
    bench.wait(5.0);
    bench.expect(o, &["RESULT NONE aborted you=none"]);

    let [x, o] = bench.greeted();
    bench.wait(0.5);
    bench.play([x, o], "51");
    bench.read(x);
    bench.exchange(x, "BOT", &["ERR in-game"]);
    bench.exchange(x, "LEAVE", &["OK LEAVE", "RESULT O resign"]);
}

#[test]
fn queues_are_by_options_and_a_new_choice_replaces_the_old() {
    let mut bench = Bench::new();
    let [ann, ben, cy] = bench.greeted();
    bench.exchange(ann, "PLAY size=4", &["OK PLAY", "WAITING"]);
    bench.exchange(ben, "PLAY\nPLAY size=4 k=3", &["OK PLAY", "WAITING", "OK PLAY", "WAITING"]);
    bench.exchange(cy, "PLAY", &["OK PLAY", "WAITING"]);
    bench.exchange(
        cy,
        "PLAY k=4 size=4x4 rules=standard",
        &["OK PLAY", "START 0 O guest-1 size=4x4", "BOARD"],
    );
    assert_eq!(bench.hub.counts().waiting, 1);
}

#[test]
fn somebody_who_has_gone_is_not_paired() {
    let mut bench = Bench::new();
    let [gone, late] = bench.greeted();
    bench.send(gone, "PLAY");
    bench.submit(gone, Request::EndOfInput);
    bench.exchange(late, "PLAY", &["OK PLAY", "WAITING"]);
}

#[test]
fn a_room_seats_two_with_the_first_ones_options() {
    let mut bench = Bench::new();
    let [ann, ben, cy] = bench.greeted();
    bench.exchange(ann, "PLAY room=Den\nPLAY room=den size=5", &["OK", "WAITING", "OK", "WAITING"]);
    bench.exchange(ben, "PLAY room=other", &["OK PLAY", "WAITING"]);
    bench.exchange(ben, "PLAY room=DEN size=4", &["ERR mismatch That room plays size=5x5 k=5"]);
    assert_eq!(bench.hub.counts().waiting, 2, "a refused choice replaces nothing");
    bench.exchange(ben, "PLAY room=DEN", &["OK PLAY", "START 0 O guest-1 size=5x5", "BOARD"]);
    bench.exchange(cy, "PLAY room=den\nLEAVE", &["OK PLAY", "WAITING", "OK LEAVE"]);

    bench.send(ben, "RESIGN\nAGAIN");
    bench.send(cy, "PLAY room=den");
    assert!(
        bench.last(cy, "START").contains("size=5x5"),
        "AGAIN has the options that the game had"
    );
}

#[test]
fn the_same_two_swap_sides_and_get_one_game() {
    let mut bench = Bench::new();
    let [ann, ben] = bench.pair("");
    for (first, second, side_of_ann) in [(ann, ben, "O"), (ann, ben, "X"), (ben, ann, "O")] {
        bench.send(ann, "RESIGN");
        bench.send(first, "y");
        bench.send(second, "AGAIN");
        assert_eq!(bench.side(ann), side_of_ann);
        assert_eq!(bench.hub.counts().playing, 1);
    }
}

#[test]
fn a_wish_for_a_side_holds_and_two_alike_do_not_meet() {
    let mut bench = Bench::new();
    let [ann, ben, cy] = bench.greeted();
    bench.exchange(ann, "PLAY side=O", &["OK PLAY", "WAITING"]);
    bench.exchange(ben, "PLAY side=O\nLEAVE", &["OK PLAY", "WAITING", "OK LEAVE"]);
    bench.send(cy, "PLAY");
    assert_eq!(bench.side(ann), "O");
    bench.send(ann, "RESIGN\nAGAIN");
    bench.send(cy, "AGAIN");
    assert_eq!(bench.side(ann), "O");
}

#[test]
fn again_swaps_sides_against_the_house_and_bot_does_not() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    for (choice, side) in [
        ("BOT", "X"),
        ("AGAIN", "O"),
        ("AGAIN", "X"),
        ("BOT", "X"),
        ("BOT side=O", "O"),
        ("o", "O"),
    ] {
        bench.send(ann, &format!("{choice}\nRESIGN"));
        if side == "O" {
            bench.answer_puzzle(0);
        }
        assert_eq!(bench.side(ann), side, "{choice}");
    }
}

#[test]
fn the_next_command_waits_for_the_house_bots_move() {
    let mut bench = Bench::new();
    let [ann] = bench.greeted();
    bench.send(ann, "BOT");
    bench.read(ann);
    bench.exchange(ann, "5\nPING", &["OK MOVE", "MOVED X 1 1", "BOARD"]);
    bench.wait(500.0);
    bench.answer_puzzle(0);
    bench.expect(ann, &["MOVED O", "BOARD", "TURN X ms=120000", "OK PING"]);
}

#[test]
fn a_seed_repeats_the_house_bots_moves() {
    let mut bench = Bench::new();
    let openings = ["seed=1", "seed=1", "seed=2", "", ""].map(|seed| {
        let [ann] = bench.greeted();
        bench.send(ann, &format!("BOT random size=26 side=O {seed}"));
        bench.answer_puzzle(0);
        bench.last(ann, "MOVED")
    });
    assert!(openings[0] == openings[1] && openings[1] != openings[2] && openings[3] != openings[4]);
}

#[test]
fn a_name_is_held_while_its_owner_is_connected() {
    let mut bench = Bench::new();
    let [ann, ben] = bench.greeted();
    bench.exchange(ann, "NAME Ann\nNAME ANN", &["OK NAME Ann", "OK NAME ANN"]);
    bench.exchange(
        ben,
        "NAME ann\nNAME House-Easy\nNAME a b",
        &["ERR name-taken", "ERR name-taken", "ERR bad-argument"],
    );
    bench.send(ann, "QUIT");
    bench.exchange(ben, "NAME ann\nNAME guest-3", &["OK NAME ann", "OK NAME guest-3"]);
    let cy = bench.connect();
    bench.expect(cy, &["HELLO noughts 1 guest-4"]);
}
