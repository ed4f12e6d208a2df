//! The Swiss and the knockout, whose stages are paired as the results come in.

use super::coming_back::resume_line;
use super::harness::{Harness, accounts, assert_has, guests};
use super::tournaments::{NAMES, among_accounts, hosted, run_bots, standings};

fn line_with<'a>(lines: &'a [String], part: &str) -> &'a str {
    lines.iter().find(|line| line.contains(part)).unwrap_or_else(|| panic!("{part}: {lines:#?}"))
}

#[test]
fn host_names_one_format_with_only_its_own_options() {
    let (mut harness, [host]) = guests();
    for options in [
        "rounds=3",
        "knockout rounds=3",
        "swiss knockout",
        "swiss ladder",
        "gauntlet",
        "swiss rounds=201",
    ] {
        harness.exchange(host, &format!("HOST cup {options}"), &["ERR bad-argument"]);
    }
    harness.exchange(
        host,
        "HOST a Swiss, rounds = 3\nHOST b format=Knockout",
        &["OK HOST", "OK HOST"],
    );
}

#[test]
fn whole_bots_play_a_swiss_with_a_bye_for_a_different_entrant_each_round() {
    let (mut harness, bots) = hosted::<5>(Harness::with_store(), "swiss");
    assert!(
        run_bots(&mut harness, &bots, usize::MAX).iter().all(|it| it.starts_with("FINISHED cup"))
    );
    assert_has(&harness.screen(bots[4]), &["You have a bye"]);
    let lines = standings(&mut harness);
    assert!(lines[..5].iter().all(|line| line.contains("points=3 games=6")), "{lines:#?}");
    assert_eq!(lines.iter().filter(|line| line.ends_with("buchholz=9 byes=1")).count(), 3);
    assert_has(&lines[5], &["state=finished played=12 games=12", "round=3 rounds=3"]);
}

#[test]
fn a_latecomer_plays_from_the_next_round_and_whoever_withdraws_is_paired_no_more() {
    let (mut harness, [ann, ben, cy, dan]) = hosted(Harness::new(), "swiss rounds=3 games=1");
    let late = harness.newcomer("NAME guest-5\nENTER cup");
    assert_eq!(harness.last(late, "WAITING"), "WAITING");
    assert_has(&harness.screen(late), &["Waiting for the next round"]);
    harness.send(dan, "WITHDRAW cup\nENTER cup");
    assert_has(&harness.last(dan, "ERR denied"), &["You have withdrawn"]);

    run_bots(&mut harness, &[ann, ben, cy, late], usize::MAX);
    let lines = standings(&mut harness);
    assert_has(line_with(&lines, " guest-5 "), &["points=0 games=1", "resign:1"]);
    assert_has(line_with(&lines, " guest-6 "), &["games=2", "byes=0"]);
    assert_has(&lines[5], &["state=finished played=6"]);
}

#[test]
fn a_latecomer_is_refused_for_a_taken_name_a_last_round_or_a_missing_account() {
    let (mut harness, [ann, ben, cy]) = guests();
    harness.send(ann, "NAME ann\nHOST cup swiss rounds=2 players=3 games=1");
    harness.send_all(&[ben, cy, ann], "ENTER cup");
    harness.lose_link(ann);
    let namesake = harness.newcomer("NAME ann\nENTER cup");
    harness.last(namesake, "ERR name-taken");
    harness.send(ben, "RESIGN");
    harness.send(namesake, "NAME ann2\nENTER cup");
    assert_has(&harness.last(namesake, "ERR denied"), &["last round"]);

    let (mut harness, _) = among_accounts("swiss");
    let guest = harness.newcomer("ENTER cup");
    assert_has(&harness.last(guest, "ERR denied"), &["REGISTER"]);
    harness.exchange(guest, "REGISTER dan\nENTER cup", &["OK REGISTER", "OK ENTER", "WAITING"]);
    let mut harness = harness.restarted();
    let bots = ["ann", "ben", "cy", "dan"].map(|name| harness.log_in(name));
    run_bots(&mut harness, &bots, usize::MAX);
    assert_has(line_with(&standings(&mut harness), " dan "), &["games=4"]);
}

#[test]
fn an_absentee_forfeits_one_round_sits_out_while_away_and_is_paired_on_coming_back() {
    let (mut harness, [ann, ben, cy, dan]) = hosted(Harness::new(), "swiss rounds=3");
    let resume = resume_line(&mut harness, dan);
    harness.send(dan, "RESIGN");
    harness.lose_link(dan);
    run_bots(&mut harness, &[ann, ben, cy], usize::MAX);
    harness.wait(31.0);
    assert_eq!(harness.hub.counts().playing, 1);

    let back = harness.newcomer(&format!("{resume}\nAGAIN"));
    run_bots(&mut harness, &[ann, ben, cy, back], usize::MAX);
    let lines = standings(&mut harness);
    assert_has(
        line_with(&lines, " guest-5 "),
        &["points=1 games=4", "forfeits=resign:1,disconnect:1"],
    );
}

#[test]
fn whoever_waited_for_a_round_to_end_has_the_whole_wait_to_ask_for_the_next() {
    let (mut harness, [ann, ben, cy, dan]) = hosted(Harness::new(), "knockout games=1 turn=600");
    harness.send(dan, "RESIGN");
    harness.wait(300.0);
    harness.send(cy, "RESIGN");
    harness.send(ben, "AGAIN");
    harness.wait(29.0);
    harness.send(ann, "AGAIN");
    assert_eq!(harness.side(ann), "X");
    harness.send(dan, "AGAIN");
    assert_has(&harness.screen(dan), &["You have no more games"]);
}

#[test]
fn a_room_that_pauses_forfeits_nothing_and_whoever_stays_away_is_told() {
    let (mut harness, [ann, ben, cy, dan]) = hosted(Harness::new(), "swiss rounds=3");
    harness.send_all(&[ann, ben], "RESIGN");
    harness.wait(290.0);
    harness.send_all(&[ann, ben], "AGAIN");
    harness.wait(29.0);
    harness.send(cy, "AGAIN");
    assert!(standings(&mut harness)[4].contains("state=running played=2 "));
    harness.send(cy, "RESIGN");
    harness.send_all(&[ann, cy], "AGAIN");
    harness.wait(31.0);
    assert_has(&harness.screen(dan), &["have forfeited this round of cup. Type AGAIN"]);
}

#[test]
fn a_bye_counts_only_once_a_game_of_its_round_does() {
    for (moves, byes) in [(0, 0), (7, 1)] {
        let (mut harness, bots) = among_accounts("swiss");
        run_bots(&mut harness, &bots, moves);
        harness.send(bots[0], "END cup");
        let lines = standings(&mut harness);
        assert_has(
            line_with(&lines, " cy "),
            &[&format!("points={byes} "), &format!("byes={byes}")],
        );
    }
}

#[test]
fn a_swiss_ends_when_fewer_than_two_are_left() {
    let (mut harness, [ann, ben]) = hosted(Harness::new(), "swiss rounds=9");
    harness.lose_link(ben);
    assert_eq!(run_bots(&mut harness, &[ann], usize::MAX), ["FINISHED cup place=1"]);
}

#[test]
fn equal_bots_finish_a_knockout_in_the_order_of_their_seeds() {
    let (mut harness, bots) = hosted::<5>(Harness::new(), "knockout");
    let places = [1, 2, 3, 3, 5].map(|place| format!("FINISHED cup place={place}"));
    assert_eq!(run_bots(&mut harness, &bots, usize::MAX), places);
    assert_has(&standings(&mut harness)[5], &["played=16 games=16", "round=3 rounds=3"]);
}

#[test]
fn a_round_is_paired_again_if_the_field_changes_meanwhile_and_other_games_go_on() {
    let (mut harness, [ann, ben, cy]) = accounts(NAMES);
    harness.is_pairing_slow = true;
    harness.send(ann, "HOST cup swiss rounds=1 players=2");
    harness.send_all(&[ann, ben, cy], "ENTER cup");
    let [x, _] = harness.pair("");
    harness.exchange(x, "5", &["OK MOVE", "MOVED", "BOARD"]);
    harness.send(ann, "WITHDRAW cup");
    while harness.finish_pairing() {}
    assert_has(&harness.last(cy, "START"), &[" ben "]);
}

#[test]
fn each_format_among_accounts_goes_on_after_a_kill_at_any_move() {
    for options in ["swiss rounds=4 games=1", "knockout"] {
        let (mut whole, bots) = among_accounts(options);
        let places = run_bots(&mut whole, &bots, usize::MAX);
        for moves in 0..7 * whole.store.games.len() - 3 {
            let (mut harness, bots) = among_accounts(options);
            run_bots(&mut harness, &bots, moves);
            harness.is_store_slow = true;
            run_bots(&mut harness, &bots, 3);

            let mut harness = harness.restarted();
            let bots = NAMES.map(|name| harness.log_in(name));
            assert_eq!(run_bots(&mut harness, &bots, usize::MAX), places, "{options}: {moves}");
            assert_eq!(harness.store.games.len(), whole.store.games.len());
        }
    }
}

#[test]
fn the_pause_after_a_paced_move_is_on_no_clock() {
    let (mut harness, both @ [x, o]) = guests();
    let (names, pace) =
        (["x", "o"].map(|name| name.parse().unwrap()), std::time::Duration::from_secs(5));
    let options = "turn=1 clock=2".parse().unwrap();
    harness.input(|hub, now| hub.start_game(both, names, options, None, Some(pace), now));
    harness.play(both, "5");
    harness.wait(4.9);
    harness.expect(o, &["MOVED", "BOARD"]);
    harness.wait(0.3);
    harness.expect(o, &["TURN O ms=1000 left=2000"]);
    harness.wait(1.1);
    harness.last(x, "RESULT X timeout");
}
