//! What outlasts a connection, and the bounds on it.

use super::accounts::rated_pair;
use super::coming_back::resume_line;
use super::harness::Bench;
use crate::store::api::{Receipt, Revocation};

/// Starts a game with a month for each move and hangs up. Returns the line that takes it back.
fn abandon_a_game(bench: &mut Bench, choice: &str) -> String {
    let [guest] = bench.greeted();
    let resume = resume_line(bench, guest);
    bench.send(guest, &format!("{choice} turn=2592000"));
    bench.lose_link(guest);
    bench.links.remove(&guest);
    resume
}

#[test]
fn past_ten_thousand_abandoned_games_the_oldest_unrated_one_ends() {
    let mut bench = Bench::with_store();
    for player in rated_pair(&mut bench, "turn=2592000") {
        bench.lose_link(player);
    }
    let [attended, half_attended] = bench.pair("turn=2592000");
    resume_line(&mut bench, half_attended);
    bench.lose_link(half_attended);
    let taken_back = abandon_a_game(&mut bench, "SOLO");
    let oldest = abandon_a_game(&mut bench, "BOT side=O");
    let [back] = bench.greeted();
    bench.send(back, &taken_back);

    let mut last = String::new();
    for _ in 0..9998 {
        last = abandon_a_game(&mut bench, "SOLO");
    }
    assert_eq!((bench.hub.counts().playing, bench.store.games.len()), (10_002, 0));
    abandon_a_game(&mut bench, "SOLO");
    assert_eq!((bench.hub.counts().playing, bench.store.games.len()), (10_002, 1));

    let [one, other] = bench.greeted();
    bench.exchange(one, &oldest, &["OK RESUME", "RESULT X disconnect you=loss"]);
    bench.exchange(other, &last, &["OK RESUME", "START", "BOARD", "TURN"]);
    bench.expect(attended, &["AWAY O"]);
}

#[test]
fn the_players_of_games_so_ended_are_remembered_only_up_to_their_own_limit() {
    let mut bench = Bench::new();
    for _ in 0..60_000 {
        abandon_a_game(&mut bench, "SOLO");
    }
    bench.wait(0.0);
    assert_eq!(bench.hub.stage.players.ids().len(), 50_000);
}

fn revoke(bench: &mut Bench, revocation: Revocation) {
    bench.input(|hub, now| hub.stored(Receipt::Revoked(revocation), now));
}

#[test]
fn a_new_key_ends_the_old_login_and_keeps_the_seat() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    revoke(&mut bench, Revocation::Rekeyed("ANN".parse().unwrap()));
    bench.expect(x, &["BYE replaced"]);
    let back = bench.log_in("ann");
    bench.expect(back, &["OK LOGIN", "START", "BOARD", "TURN"]);
    bench.expect(o, &["AWAY X", "BACK X"]);
}

#[test]
fn a_removed_account_leaves_no_seat_and_its_game_rates_nobody() {
    let mut bench = Bench::with_store();
    let [x, o] = rated_pair(&mut bench, "");
    revoke(&mut bench, Revocation::Removed("ann".parse().unwrap()));
    bench.expect(x, &["BYE replaced"]);
    bench.expect(o, &["RESULT NONE aborted"]);
    assert!(bench.store.rated.is_empty());
    let namesake = bench.log_in("ann");
    bench.expect(namesake, &["OK LOGIN"]);
    assert_eq!(bench.hub.stage.players.ids().len(), 2);
}
