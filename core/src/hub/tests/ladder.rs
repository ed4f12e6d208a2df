//! Ladders.

use super::harness::{Harness, accounts, assert_has};
use super::tournaments::{run_bots, standings};
use crate::hub::ids::ConnectionId;
use crate::store::api::OperatorAction;

fn ladder<const N: usize>(options: &str, names: [&str; N]) -> (Harness, [ConnectionId; N]) {
    let (mut harness, [host]) = accounts(["host"]);
    harness.exchange(host, &format!("HOST cup ladder {options}"), &["OK HOST cup"]);
    let entrants = names.map(|name| harness.account(name));
    harness.send_all(&entrants, "ENTER cup");
    (harness, entrants)
}

/// Has whole bots play for this long.
fn run(harness: &mut Harness, bots: &[ConnectionId], seconds: u32) {
    for _ in 0..seconds * 5 {
        harness.wait(0.2);
        run_bots(harness, bots, usize::MAX);
        while !harness.jobs.is_empty() {
            harness.finish_search(0);
            run_bots(harness, bots, usize::MAX);
        }
    }
}

#[test]
fn it_is_for_accounts_and_takes_no_option_of_a_round_robin() {
    let (mut harness, []) = ladder("house=Hard, easy", []);
    let ([guest], ann) = (harness.greeted(), harness.account("ann"));
    harness.exchange(guest, "HOST mine ladder\nENTER cup", &["ERR denied"; 2]);
    for options in [
        "ladder games=4",
        "ladder wait=3",
        "house=easy",
        "ladder house=best",
        "ladder size=9 house=perfect",
    ] {
        harness.exchange(ann, &format!("HOST mine {options}"), &["ERR bad-argument"]);
    }
    let lines = standings(&mut harness);
    assert_has(&lines[0], &["rating=1500 rd=0"]);
    assert_has(&lines[1], &["STANDING 1 house-hard"]);
}

#[test]
fn quick_bots_all_meet_once_a_second_at_most_in_games_that_may_be_pruned() {
    let (mut harness, bots) = ladder("", ["ann", "ben", "cy", "di"]);
    run(&mut harness, &bots, 60);
    let games: Vec<_> = harness.store.games.values().collect();
    let seatings: std::collections::BTreeSet<_> =
        games.iter().map(|game| &game.record.heading.names).collect();
    assert_eq!(seatings.len(), 12);
    assert!((80..=122).contains(&games.len()), "{}", games.len());
    assert!(games.iter().all(|game| !game.is_kept() && !game.record.rated));
    let progress = format!("state=running played={0} games={0}", games.len());
    assert_has(&standings(&mut harness)[4], &[&progress]);
}

#[test]
fn the_house_plays_one_who_is_alone_with_no_hints_and_its_anchor_stays() {
    let (mut harness, [ann]) = ladder("house=medium", ["ann"]);
    harness.wait(1.0);
    assert!(harness.last(ann, "START").contains("X house-medium"));
    harness.exchange(ann, "HINT\nUNDO", &["ERR denied"; 2]);
    let ann = harness.log_in("ann");
    harness.send(ann, "MODE display\n5");
    harness.finish_search(0);
    assert!(harness.screen(ann).contains(" tournament=cup\n"));
    harness.send(ann, "MODE mixed\nRESIGN\nAGAIN");
    assert!(harness.screen(ann).contains("Your rating is 1325."));
    run(&mut harness, &[ann], 20);
    assert_has(&standings(&mut harness)[0], &["house-medium", "rating=1500 rd=0"]);
}

#[test]
fn absence_forfeits_only_a_running_game_and_another_choice_leaves_it() {
    let (mut harness, [ann, ben]) = ladder("turn=5", ["ann", "ben"]);
    harness.lose_link(ann);
    harness.wait(5.0);
    harness.send(ben, "AGAIN");
    harness.wait(3000.0);
    let ann = harness.log_in("ann");
    harness.exchange(ann, "PLAY", &["OK LOGIN", "OK PLAY", "WAITING"]);
    let row = "ann points=0 games=1 wins=0 draws=0 losses=1 forfeits=disconnect:1";
    assert_has(&standings(&mut harness)[1], &[row]);

    harness.read(ben);
    harness.exchange(ben, "REGISTER cy", &["ERR denied"]);
    harness.exchange(ben, "SOLO", &["OK SOLO", "START", "BOARD", "TURN"]);
    harness.exchange(ben, "LEAVE\nREGISTER cy", &["OK LEAVE", "RESULT", "OK REGISTER"]);
}

#[test]
fn it_goes_on_after_a_kill_at_any_move_against_the_house_too() {
    for (moves, count) in (0..8).flat_map(|moves| [(moves, 1), (moves, 2)]) {
        let names = &["ann", "ben"][..count];
        let (mut harness, []) = ladder("house=easy", []);
        let bots: Vec<_> = names.iter().map(|name| harness.account(name)).collect();
        harness.send_all(&bots, "ENTER cup");
        run(&mut harness, &bots, 3);
        harness.wait(3.0);
        run_bots(&mut harness, &bots, moves);
        let (before, running) = (standings(&mut harness), harness.hub.counts().playing);

        let mut harness = harness.restarted();
        assert_eq!((standings(&mut harness), harness.hub.counts().playing), (before, running));
        let saved = harness.store.games.len();
        let bots: Vec<_> = names.iter().map(|name| harness.log_in(name)).collect();
        harness.send_all(&bots, "AGAIN");
        run(&mut harness, &bots, 10);
        assert!(harness.store.games.len() > saved + 2);
        for game in harness.store.games.values() {
            assert!(game.ladder().is_some() && game.record.ending.reason.is_on_the_board());
        }
    }
}

#[test]
fn its_end_gives_places_and_a_removed_account_has_none() {
    let (mut harness, [ann, ben]) = ladder("house=random", ["ann", "ben"]);
    harness.wait(0.2);
    harness.send(ann, "RESIGN\nAGAIN");
    harness.operate(OperatorAction::Remove("ben".parse().unwrap()));
    harness.last(ben, "BYE replaced");
    harness.wait(2.0);
    harness.read(ann);
    let host = harness.log_in("host");
    harness.send(host, "END cup");
    harness.expect(ann, &["RESULT NONE aborted", "FINISHED cup place=2"]);
    assert_has(&standings(&mut harness)[2], &["OK STANDINGS cup state=finished played=1 games=1"]);
}

#[test]
fn its_house_bots_take_the_hosts_think_and_seed_even_after_a_restart() {
    let (mut harness, [ann]) = accounts(["ann"]);
    harness.send(ann, "HOST top ladder house=hard think=5 seed=1\nENTER top");
    harness.wait(2.0);
    if harness.jobs.is_empty() {
        harness.send(ann, "5");
    }
    for _ in 0..2 {
        let (_, job) = &harness.jobs[0];
        assert_eq!((job.time.as_secs(), job.seed as u32), (5, 1));
        harness = harness.restarted();
        harness.wait(0.0);
    }
}
