//! The score of two who play each other several times in a row.

use super::live_game::LiveGame;
use crate::hub::player::{Players, Series};
use crate::model::{Score, Verdict};
use crate::output::Intent;
use crate::rules::Mark;

/// The series as X and O see it, now that `game` has ended.
pub fn after(players: &Players, game: &LiveGame, verdict: Verdict) -> [Series; 2] {
    // One of them may have played somebody else meanwhile.
    let remembered = score_so_far(players, game, Mark::X)
        .or_else(|| score_so_far(players, game, Mark::O).map(Score::reversed));
    let mut score = remembered.unwrap_or_default();
    if verdict != Verdict::Void {
        score.count(Mark::X, verdict);
    }

    [(Mark::O, score), (Mark::X, score.reversed())].map(|(other, score)| Series {
        opponent: game.occupant(other).player(),
        opponent_name: game.name(other).clone(),
        score,
        told: game.fixture().is_none().then_some(Intent::Undecided),
        has_left: false,
    })
}

/// The score of `mark`'s player, if their last game was against the same opponent.
fn score_so_far(players: &Players, game: &LiveGame, mark: Mark) -> Option<Score> {
    let series = players[game.occupant(mark).player()?].series()?;
    let is_same = match game.occupant(mark.opponent()).player() {
        Some(player) => series.opponent == Some(player),
        None => series.opponent_name == *game.name(mark.opponent()),
    };
    is_same.then_some(series.score)
}
