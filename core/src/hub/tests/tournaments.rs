//! Round robins.

use super::coming_back::resume_line;
use super::harness::{Harness, accounts, guests};
use crate::hub::Hub;
use crate::hub::ids::ConnectionId;
use crate::protocol::Event;

/// Runs the contract's whole bot, which takes the first free cell, until nothing more happens or
/// `moves` have been made. Returns each one's last `FINISHED` line.
pub fn run_bots(harness: &mut Harness, bots: &[ConnectionId], mut moves: usize) -> Vec<String> {
    let (mut free, mut finished) = (vec![None; bots.len()], vec![String::new(); bots.len()]);
    while let Some(index) = bots.iter().position(|&id| !harness.link(id).unread.is_empty()) {
        match harness.link(bots[index]).unread.remove(0) {
            Event::Board(board) => free[index] = board.free_cells().next(),
            Event::Turn(_) if moves == 0 => break,
            Event::Turn(_) => {
                moves -= 1;
                harness.send(bots[index], &free[index].unwrap().to_string());
            }
            Event::Result(_) => harness.send(bots[index], "AGAIN"),
            event @ Event::Finished { .. } => finished[index] = event.to_string(),
            _ => {}
        }
    }
    finished
}

/// The host has quit. The entrants are named from guest-2 on.
pub fn hosted<const N: usize>(mut harness: Harness, options: &str) -> (Harness, [ConnectionId; N]) {
    let [host] = harness.greeted();
    harness.exchange(host, &format!("HOST cup players={N} {options}"), &["OK HOST cup"]);
    harness.exchange(host, "QUIT", &["OK QUIT", "BYE"]);
    let entrants = harness.greeted();
    harness.send_all(&entrants, "ENTER cup");
    (harness, entrants)
}

pub const NAMES: [&str; 3] = ["ann", "ben", "cy"];

/// Ann hosts, and is in the first game with Ben.
pub fn among_accounts(options: &str) -> (Harness, [ConnectionId; 3]) {
    let (mut harness, entrants) = accounts(NAMES);
    harness.send(entrants[0], &format!("HOST cup players=3 {options}"));
    harness.send_all(&entrants, "ENTER cup");
    (harness, entrants)
}

pub fn standings(harness: &mut Harness) -> Vec<String> {
    let asker = harness.newcomer("STANDINGS cup\nLEAVE");
    harness.read(asker)
}

#[test]
fn whole_bots_play_each_opening_from_both_sides_side_by_side() {
    let (mut harness, bots) = hosted::<4>(Harness::with_store(), "openings=/1,1");
    assert_eq!(harness.hub.counts().playing, 2);
    assert_eq!(run_bots(&mut harness, &bots, usize::MAX), ["FINISHED cup place=1"; 4]);
    let games: std::collections::HashSet<_> = harness
        .store
        .games
        .values()
        .map(|game| (game.record.heading.names.clone(), game.record.moves[0]))
        .collect();
    assert_eq!(games.len(), 4 * 3 * 2);
    harness.exchange(bots[0], "AGAIN", &["ERR not-found"]);
    let lines = standings(&mut harness);
    assert!(lines[0].starts_with("STANDING 1 guest-2 points=6 games=12 "), "{lines:?}");
    assert_eq!(
        lines[4],
        "OK STANDINGS cup state=finished played=24 games=24 id=0 date=1970-01-01T00:00:00Z kind=round-robin"
    );
}

#[test]
fn only_its_host_begins_it_and_may_come_back_to_do_so() {
    let (mut harness, [host, ann, ben, cy]) = guests();
    let resume = resume_line(&mut harness, host);
    harness.exchange(host, "HOST cup concurrency=1", &["OK HOST"]);
    harness.exchange(host, "HOST Cup", &["ERR name-taken"]);
    harness.exchange(host, "BEGIN cup", &["ERR denied"]);
    harness.lose_link(host);
    for id in [ann, ben, cy] {
        harness.exchange(id, "ENTER cup\nBEGIN cup", &["OK ENTER", "WAITING", "ERR denied"]);
    }
    harness.exchange(cy, "LEAVE", &["OK LEAVE"]);
    harness.wait(3000.0);
    let [back, late] = harness.greeted();
    harness.exchange(back, &format!("{resume}\nBEGIN cup"), &["OK RESUME", "OK BEGIN"]);
    harness.exchange(late, "ENTER cup\nENTER other", &["ERR denied", "ERR not-found"]);
    assert_eq!(run_bots(&mut harness, &[ann, ben], usize::MAX), ["FINISHED cup place=1"; 2]);
}

#[test]
fn a_tournament_has_only_so_many_games_and_expires_if_it_never_begins() {
    let (mut harness, [host, ann]) = guests();
    harness.exchange(host, "HOST t0 games=50000", &["OK HOST"]);
    harness.exchange(host, "HOST big players=200 games=6", &["ERR bad-argument"]);
    harness.send_all(&[ann, host], "ENTER t0");
    let [third] = harness.greeted();
    harness.exchange(third, "ENTER t0", &["ERR limit"]);
    harness.wait(3600.0);
    assert_eq!(harness.last(ann, "FINISHED"), "FINISHED t0 place=0");
}

#[test]
fn those_who_fail_forfeit_with_their_reason_and_hold_nobody_up() {
    let (mut harness, [ann, ben, silent, illegal, lazy, gone]) =
        hosted(Harness::new(), "turn=1 strict");
    harness.lose_link(gone);
    let mut finished = Vec::new();
    while finished.first().is_none_or(String::is_empty) {
        assert!(harness.now.as_secs() < 12);
        finished = run_bots(&mut harness, &[ann, ben], usize::MAX);
        for (id, start, answer) in
            [(illegal, "TURN", "0"), (illegal, "RESULT", "AGAIN"), (silent, "RESULT", "AGAIN")]
        {
            let unread = &mut harness.link(id).unread;
            if unread.extract_if(.., |event| event.to_string().starts_with(start)).count() > 0 {
                harness.send(id, answer);
            }
        }
        harness.wait(0.05);
    }
    let lines = standings(&mut harness);
    let line_of = |name: &str| lines.iter().find(|line| line.contains(name)).unwrap();
    assert!(line_of("guest-2").contains("points=9 games=10"), "{lines:#?}");
    for (name, reason) in [
        ("guest-4", "timeout"),
        ("guest-5", "illegal"),
        ("guest-6", "timeout"),
        ("guest-7", "disconnect"),
    ] {
        assert!(line_of(name).contains(&format!("{reason}:")), "{lines:#?}");
    }
    assert!(harness.last(lazy, "FINISHED").contains("place="));
}

#[test]
fn an_entrant_who_comes_back_plays_what_is_left() {
    let (mut harness, [ann, ben, cy]) = hosted(Harness::new(), "");
    let resume = resume_line(&mut harness, cy);
    harness.lose_link(cy);
    assert_eq!(run_bots(&mut harness, &[ann, ben], usize::MAX), ["", ""]);
    harness.wait(29.0);
    let back = harness.newcomer(&resume);
    assert_eq!(run_bots(&mut harness, &[ann, ben, back], usize::MAX), ["FINISHED cup place=1"; 3]);
}

#[test]
fn one_among_accounts_goes_on_after_a_kill_at_any_move() {
    for moves in 0..42 {
        let (mut harness, bots) = among_accounts("");
        run_bots(&mut harness, &bots, moves.max(1) - 1);
        harness.is_store_slow = true;
        run_bots(&mut harness, &bots, 3);

        let mut harness = harness.restarted();
        harness.wait(80.0 * f64::from(harness.hub.counts().playing == 0));
        let bots = NAMES.map(|name| harness.log_in(name));
        let finished = run_bots(&mut harness, &bots, usize::MAX);
        assert_eq!(finished, ["FINISHED cup place=1"; 3], "{moves}");
        assert_eq!(harness.store.games.len(), 6);
    }
}

#[test]
fn an_entrant_who_had_not_asked_for_a_game_is_given_none_on_coming_back() {
    let (mut harness, [ann, ben]) = hosted(Harness::new(), "");
    let resume = resume_line(&mut harness, ann);
    harness.send(ben, "RESIGN\nAGAIN");
    harness.submit(ann, crate::protocol::Request::EndOfInput);
    let [back] = harness.greeted();
    harness.exchange(back, &resume, &["OK RESUME"]);
    harness.exchange(back, "AGAIN", &["OK AGAIN", "START", "BOARD"]);
}

#[test]
fn the_wait_for_an_entrant_counts_from_the_beginning_and_not_from_a_restart_before_it() {
    for delay in [0.0, 200.0] {
        let (mut harness, [ann, ben]) = accounts(["ann", "ben"]);
        harness.send(ann, "HOST cup games=1 wait=2\nENTER cup");
        harness.send(ben, "ENTER cup");
        let mut harness = harness.restarted();
        let ann = harness.log_in("ann");
        harness.wait(delay);
        harness.send(ann, "BEGIN cup");
        for (seconds, is_over) in [(1.0, false), (2.0, true)] {
            harness.wait(seconds);
            let lines = harness.read(ann);
            assert_eq!(
                lines.iter().any(|line| line.starts_with("FINISHED")),
                is_over,
                "{delay}: {lines:?}"
            );
        }
    }
}

#[test]
fn a_restart_abandons_one_with_a_guest_but_keeps_its_scores_and_tells_its_accounts() {
    let mut harness = Harness::with_store();
    let ([guest], ann) = (harness.greeted(), harness.account("ann"));
    harness.exchange(guest, "HOST cup players=2\nLOGIN ann ann", &["OK HOST", "ERR denied"]);
    harness.exchange(guest, "ENTER cup", &["OK", "WAITING"]);
    harness.send(ann, "ENTER cup\nRESIGN");
    let mut harness = harness.restarted();
    let ann = harness.log_in("ann");
    harness.expect(ann, &["OK LOGIN", "FINISHED cup place=0"]);
    assert_eq!(harness.store.tournaments.values().next().unwrap().games_played(), 1);
}

#[test]
fn one_whose_games_have_been_pruned_keeps_its_totals_and_gains_no_game() {
    let (mut harness, bots) = hosted::<2>(Harness::with_store(), "games=4");
    run_bots(&mut harness, &bots, 15);
    for _ in 0..2 {
        harness.input(Hub::shut_down);
    }
    harness.store.games.pop_first();
    harness.store.games.pop_last();
    let mut harness = harness.restarted();
    harness.wait(0.0);
    let record = harness.store.tournaments.values().next().unwrap();
    assert!(record.is_over());
    assert_eq!((record.games_played(), harness.store.games.len()), (2, 1));
}
