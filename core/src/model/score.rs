//! Wins, draws and losses, and a place in a tournament's table.

use std::collections::BTreeMap;

use super::ending::{Reason, Verdict};
use super::name::Name;
use super::tournament_listing::EntrantStatus;
use crate::rules::Mark;

/// Wins, draws and losses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Score {
    /// Worth a point each.
    pub wins: u32,
    /// Worth half a point each.
    pub draws: u32,
    /// Forfeits included.
    pub losses: u32,
}

/// One line of a tournament's table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Standing {
    /// From 1. Entrants whom the tie-breaks leave level share one.
    pub place: usize,
    /// The entrant.
    pub name: Name,
    /// Over all their games so far.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub score: Score,
    /// The losses that did not come on the board, by their reason.
    pub forfeits: BTreeMap<Reason, u32>,
    /// On a ladder, what its places go by.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub rating: Option<LadderRating>,
    /// In a Swiss, the entrant's byes and tie-break.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub swiss: Option<SwissScore>,
    /// What the entrant is doing, until the tournament is over.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub status: Option<EntrantStatus>,
}

/// What a Swiss adds to a [`Standing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SwissScore {
    /// In how many rounds the entrant had no opponent. The games of a bye count as drawn.
    pub byes: u32,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) buchholz_halves: u32,
}

impl SwissScore {
    /// The tie-break, which is the sum of the opponents' points.
    pub fn buchholz(self) -> f64 {
        f64::from(self.buchholz_halves) / 2.0
    }
}

/// An entrant's Glicko-2 rating on one ladder, in whole points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct LadderRating {
    /// Everyone starts at 1500.
    #[cfg_attr(feature = "serde", serde(rename = "rating"))]
    pub points: i64,
    /// How unsure it is. The true strength is likely within twice this.
    #[cfg_attr(feature = "serde", serde(rename = "rd"))]
    pub deviation: i64,
    /// Whether the deviation is still large.
    #[cfg_attr(feature = "serde", serde(rename = "provisional"))]
    pub is_provisional: bool,
}

impl Score {
    /// Adds a game as `mark`. One that nobody won or drew is a loss.
    pub(crate) fn count(&mut self, mark: Mark, verdict: Verdict) {
        match verdict {
            Verdict::Won(winner) if winner == mark => self.wins += 1,
            Verdict::Draw => self.draws += 1,
            Verdict::Won(_) | Verdict::Void => self.losses += 1,
        }
    }

    /// How many games it counts.
    pub fn games(self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// One for a win and a half for a draw.
    pub fn points(self) -> f64 {
        f64::from(self.half_points()) / 2.0
    }

    /// The same games, as the opponent counts them.
    pub(crate) fn reversed(self) -> Score {
        Score { wins: self.losses, losses: self.wins, ..self }
    }

    pub(crate) fn half_points(self) -> u32 {
        2 * self.wins + self.draws
    }
}

impl Standing {
    /// Such as "2 timeout, 1 illegal".
    #[doc(hidden)]
    pub fn forfeits_in_words(&self) -> String {
        let counts: Vec<String> =
            self.forfeits.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
        if counts.is_empty() { "none".into() } else { counts.join(", ") }
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Score>>(scores: I) -> Score {
        scores.fold(Score::default(), |sum, score| Score {
            wins: sum.wins + score.wins,
            draws: sum.draws + score.draws,
            losses: sum.losses + score.losses,
        })
    }
}
