//! What outlasts a connection, and the bounds on it.

use super::coming_back::resume_line;
use super::harness::{Harness, rated_game};
use crate::store::api::OperatorAction;

/// Starts a game with a month for each move and hangs up. Returns the line that takes it back.
fn abandon_a_game(harness: &mut Harness, choice: &str) -> String {
    let [guest] = harness.greeted();
    let resume = resume_line(harness, guest);
    harness.send(guest, &format!("{choice} turn=2592000"));
    harness.lose_link(guest);
    harness.links.remove(&guest);
    resume
}

#[test]
fn past_ten_thousand_abandoned_games_the_oldest_unrated_one_ends() {
    let (mut harness, rated) = rated_game("turn=2592000");
    for player in rated {
        harness.lose_link(player);
    }
    let [attended, half_attended] = harness.pair("turn=2592000");
    resume_line(&mut harness, half_attended);
    harness.lose_link(half_attended);
    let taken_back = abandon_a_game(&mut harness, "SOLO");
    let oldest = abandon_a_game(&mut harness, "BOT side=O");
    harness.newcomer(&taken_back);

    let mut last = String::new();
    for _ in 0..9998 {
        last = abandon_a_game(&mut harness, "SOLO");
    }
    assert_eq!((harness.hub.counts().playing, harness.store.games.len()), (10_002, 0));
    abandon_a_game(&mut harness, "SOLO");
    assert_eq!((harness.hub.counts().playing, harness.store.games.len()), (10_002, 1));

    let [one, other] = harness.greeted();
    harness.exchange(one, &oldest, &["OK RESUME", "RESULT X disconnect you=loss"]);
    harness.exchange(other, &last, &["OK RESUME", "START", "BOARD", "TURN"]);
    harness.expect(attended, &["AWAY O"]);
}

#[test]
fn the_players_of_games_so_ended_are_remembered_only_up_to_their_own_limit() {
    let mut harness = Harness::new();
    for _ in 0..60_000 {
        abandon_a_game(&mut harness, "SOLO");
    }
    harness.wait(0.0);
    assert_eq!(harness.hub.context.players.ids().len(), 50_000);
}

#[test]
fn a_new_key_ends_the_old_login_and_keeps_the_seat() {
    let (mut harness, [x, o]) = rated_game("");
    harness.operate(OperatorAction::Rekey("ANN".parse().unwrap()));
    harness.expect(x, &["BYE replaced"]);
    let back = harness.log_in("ann");
    harness.expect(back, &["OK LOGIN", "START", "BOARD", "TURN"]);
    harness.expect(o, &["AWAY X", "BACK X"]);
}

#[test]
fn a_removed_account_leaves_no_seat_and_its_game_rates_nobody() {
    let (mut harness, [x, o]) = rated_game("");
    harness.operate(OperatorAction::Remove("ann".parse().unwrap()));
    harness.expect(x, &["BYE replaced"]);
    harness.expect(o, &["RESULT NONE aborted"]);
    assert!(harness.store.rated.is_empty());
    let namesake = harness.log_in("ann");
    harness.expect(namesake, &["OK LOGIN"]);
    assert_eq!(harness.hub.context.players.ids().len(), 2);
}
