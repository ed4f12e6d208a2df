//! Ending and leaving tournaments, their hosts, and what outlasts a restart.

use super::harness::{Harness, accounts, assert_has, guests};
use super::tournaments::{NAMES, among_accounts, hosted, run_bots, standings};
use crate::hub::Hub;
use crate::hub::ids::ConnectionId;
use crate::store::api::OperatorAction;

fn progress(harness: &mut Harness) -> String {
    standings(harness).into_iter().find(|line| line.starts_with("OK STANDINGS")).unwrap()
}

#[test]
fn its_host_or_the_operator_ends_it_and_the_results_come_before_the_end() {
    for is_by_operator in [false, true] {
        let (mut harness, [ann, ben, cy]) = among_accounts("wait=2592000");
        harness.send(ben, "RESIGN\nAGAIN");
        for id in [ann, ben, cy] {
            harness.read(id);
        }
        harness.exchange(cy, "END cup", &["ERR denied"]);
        harness.is_store_slow = true;
        if is_by_operator {
            harness.operate(OperatorAction::End("0".parse().unwrap()));
        } else {
            harness.exchange(ann, "END cup\nHOST cup\nEND cup", &[]);
        }
        harness.expect(cy, &[]);
        while harness.let_store_work() {}
        harness.expect(cy, &["RESULT NONE aborted", "FINISHED cup place=2"]);
        let told = harness.read(ann);
        assert!(told.contains(&"FINISHED cup place=1".into()), "{told:?}");
        assert_eq!(told.len(), if is_by_operator { 1 } else { 4 }, "{told:?}");

        let mut harness = harness.restarted();
        let asker = harness.newcomer("STANDINGS cup id=0");
        assert!(harness.last(asker, "OK").contains("state=abandoned played=1 games=6"));
    }
}

#[test]
fn one_who_withdraws_loses_what_is_left_and_is_free_after_a_restart_too() {
    let (mut harness, [ann, ..]) = among_accounts("games=4");
    harness.read(ann);
    harness.exchange(ann, "WITHDRAW cup", &["OK WITHDRAW", "RESULT O resign"]);
    harness.exchange(ann, "WITHDRAW cup", &["ERR denied"]);
    harness.exchange(ann, "AGAIN", &["ERR denied"]);
    harness.exchange(ann, "WITHDRAW mug", &["ERR not-found"]);
    assert_eq!(harness.store.games.len(), 1);

    let mut harness = harness.restarted();
    let [ann, ben, cy] = NAMES.map(|name| harness.log_in(name));
    harness.exchange(ann, "HOST mug\nENTER mug", &["OK LOGIN", "OK HOST", "OK ENTER", "WAITING"]);
    assert_eq!(run_bots(&mut harness, &[ben, cy], usize::MAX), ["FINISHED cup place=1"; 2]);
    assert_eq!(
        standings(&mut harness)[2],
        "STANDING 3 ann points=0 games=8 wins=0 draws=0 losses=8 forfeits=resign:8"
    );
    harness.expect(ann, &[]);
}

#[test]
fn after_a_restart_it_waits_for_an_entrant_and_plays_an_aborted_game_again() {
    let (mut harness, bots) = among_accounts("games=4");
    run_bots(&mut harness, &bots, 16);
    for _ in 0..2 {
        harness = harness.restarted();
        harness.wait(1e6);
        assert_has(&progress(&mut harness), &["state=running played=2 games=12", "paused=yes"]);
    }
    let ann = harness.log_in("ann");
    harness.wait(80.0);
    let [ben, cy] = ["ben", "cy"].map(|name| harness.log_in(name));
    assert_eq!(run_bots(&mut harness, &[ann, ben, cy], usize::MAX), ["FINISHED cup place=1"; 3]);
    let table = standings(&mut harness).concat();
    assert!(!table.contains("forfeits") && !table.contains("paused"), "{table}");
    assert_eq!(harness.store.games.len(), 13);
}

#[test]
fn unplayed_games_are_counts_and_each_loser_has_their_own_reason() {
    let (mut harness, [here, gone]) = hosted(Harness::with_store(), "games=100000 wait=0.001");
    harness.send(here, "LEAVE");
    harness.lose_link(gone);
    harness.wait(1.0);
    let lines = standings(&mut harness);
    assert_has(&lines[0], &["wins=1 draws=0 losses=99999 forfeits=disconnect:99999"]);
    assert!(lines[1].ends_with("losses=100000 forfeits=resign:1,timeout:99999"), "{lines:?}");
    assert_eq!(harness.store.games.len(), 1);
}

#[test]
fn a_name_means_the_newest_and_an_id_lasts() {
    let (mut harness, [_, loser]) = hosted(Harness::with_store(), "games=1");
    harness.send(loser, "RESIGN");
    harness.wait(86_400.0);
    let ann = harness.account("ann");
    harness.send(ann, "HOST CUP");
    for _ in 0..2 {
        let newest = "OK STANDINGS CUP state=open played=0 games=0 id=2 date=1970-01-02T00:00:00Z";
        assert_eq!(progress(&mut harness), format!("{newest} kind=round-robin wait=30"));
        let [asker] = harness.greeted();
        let old = ["STANDING 1", "STANDING 2", "OK STANDINGS cup state=finished"];
        harness.exchange(asker, "standings Cup ID = 0", &old);
        harness.exchange(asker, "STANDINGS mug id=0", &["ERR not-found"]);
        harness.exchange(asker, "STANDINGS cup id=?", &["ERR not-found"]);
        harness.exchange(asker, "STANDINGS cup 0", &["ERR bad-argument"]);
        harness = harness.restarted();
    }
}

#[test]
fn one_that_nobody_can_begin_is_called_off() {
    let (mut harness, [host, ann]) = guests();
    harness.send(host, "HOST cup");
    harness.exchange(ann, "ENTER cup", &["OK ENTER", "WAITING"]);
    harness.lose_link(host);
    harness.exchange(ann, "HOST cup", &["FINISHED cup place=0", "OK HOST"]);
}

#[test]
fn a_guests_tournament_goes_to_their_account_and_stays_with_it() {
    let mut harness = Harness::with_store();
    let [host] = harness.greeted();
    harness.exchange(host, "HOST cup", &["OK HOST"]);
    harness.exchange(host, "REGISTER ann", &["OK REGISTER"]);
    harness.exchange(host, "REGISTER ben", &["OK REGISTER"]);
    harness.exchange(host, "END cup\nRESUME none", &["ERR denied", "ERR not-found"]);
    let mut harness = harness.restarted();
    let ann = harness.log_in("ann");
    harness.exchange(ann, "END cup", &["OK LOGIN", "OK END"]);
}

#[test]
fn the_limits_of_an_address_and_of_an_hour_hold_across_restarts() {
    let (mut harness, [ann]) = accounts(["ann"]);
    for number in 0..20 {
        harness.exchange(ann, &format!("HOST t{number}"), &["OK HOST"]);
    }
    for answer in ["ERR limit", "OK HOST"] {
        harness.wait(1700.0);
        harness = harness.restarted();
        harness.wait(150.0);
        let [guest] = harness.greeted();
        harness.exchange(guest, "HOST more", &[answer]);
    }
}

/// Sends a command, and kills the daemon the moment that its `OK` is out.
fn killed_after(mut harness: Harness, id: ConnectionId, command: &str) -> Harness {
    harness.read(id);
    harness.is_store_slow = true;
    harness.exchange(id, command, &[]);
    while harness.link(id).unread.is_empty() {
        assert!(harness.let_store_work(), "{command} has no answer");
    }
    assert!(harness.read(id)[0].starts_with("OK"), "{command}");
    harness.restarted()
}

#[test]
fn what_an_account_is_told_ok_to_outlives_a_kill() {
    let (mut harness, [ann, ..]) = accounts(NAMES);
    harness = killed_after(harness, ann, "HOST cup");
    assert!(progress(&mut harness).contains("state=open"));

    let entrants = NAMES.map(|name| harness.log_in(name));
    harness.send_all(&entrants, "ENTER cup");
    harness = killed_after(harness, entrants[0], "BEGIN cup");
    assert!(progress(&mut harness).contains("state=running played=0"));

    let cy = harness.log_in("cy");
    harness = killed_after(harness, cy, "WITHDRAW cup");
    assert!(progress(&mut harness).contains("state=running played=4"));

    let [ann, _] = ["ann", "ben"].map(|name| harness.log_in(name));
    assert_eq!(harness.hub.counts().playing, 1);
    harness = killed_after(harness, ann, "END cup");
    assert!(progress(&mut harness).contains("state=abandoned played=4"));
    assert_eq!(harness.hub.counts().playing, 0);
}

#[test]
fn an_answer_that_waits_for_the_disk_still_comes_before_what_its_command_causes() {
    let mut harness = Harness::with_store();
    let (ann, [guest]) = (harness.account("ann"), harness.greeted());
    harness.send(ann, "HOST cup\nENTER cup");
    harness.send(guest, "ENTER cup");
    harness.read(ann);
    harness.exchange(ann, "BEGIN cup", &["OK BEGIN", "START", "BOARD", "TURN"]);
    harness.exchange(ann, "END cup", &["OK END", "RESULT NONE aborted", "FINISHED"]);
}

#[test]
fn nobody_is_told_of_its_end_before_the_disk_is() {
    let (mut harness, [ann, ben, cy]) = among_accounts("wait=1");
    harness.send_all(&[ben, cy], "LEAVE");
    harness.send(ann, "AGAIN");
    harness.is_store_slow = true;
    harness.wait(5.0);
    assert!(!harness.read(ann).iter().any(|line| line.starts_with("FINISHED")));
    while harness.let_store_work() {}
    harness.expect(ann, &["FINISHED cup place=1"]);
}

#[test]
fn a_shutdown_waits_for_a_silent_store_only_so_long_and_then_announces_nothing() {
    let (mut harness, [ann, ben, _]) = among_accounts("");
    harness.is_store_slow = true;
    harness.send(ann, "END cup");
    harness.read(ben);
    harness.input(Hub::shut_down);
    harness.wait(10.0);
    harness.wait(4.0);
    assert!(!harness.has_stopped);
    harness.wait(1.0);
    harness.expect(ben, &["BYE shutdown"]);
    assert!(harness.has_stopped);
}

#[test]
fn a_removed_accounts_games_do_not_go_to_the_next_owner_of_its_name() {
    let (mut harness, _) = among_accounts("");
    harness.operate(OperatorAction::Remove("cy".parse().unwrap()));
    let mut harness = harness.restarted();
    let [ann, ben, new_cy] = NAMES.map(|name| harness.log_in(name));
    harness.exchange(new_cy, "ENTER cup", &["OK LOGIN", "ERR denied"]);
    run_bots(&mut harness, &[ann, ben], usize::MAX);
    harness.expect(new_cy, &[]);
    assert!(standings(&mut harness)[2].ends_with("losses=4 forfeits=disconnect:4"));
}
