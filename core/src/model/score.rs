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
    /// The games won, worth a point each.
    pub wins: u32,
    /// The games drawn, worth half a point each.
    pub draws: u32,
    /// The games lost, forfeits included.
    pub losses: u32,
}

/// One line of a tournament's table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Standing {
    /// The place, counted from 1. Entrants who are level after the tie-breaks share a place.
    pub place: usize,
    /// The entrant.
    pub name: Name,
    /// The entrant's wins, draws and losses so far.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub score: Score,
    /// How many games the entrant has forfeited, by reason.
    pub forfeits: BTreeMap<Reason, u32>,
    /// On a ladder, the entrant's rating, which decides the place.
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
    /// The rating's uncertainty. The true strength is probably within twice this many points.
    #[cfg_attr(feature = "serde", serde(rename = "rd"))]
    pub deviation: i64,
    /// Whether the deviation is still large.
    #[cfg_attr(feature = "serde", serde(rename = "provisional"))]
    pub is_provisional: bool,
}

impl Score {
    /// Adds a game that was played as `mark`. A game that was neither won nor drawn counts as a loss.
    pub(crate) fn count(&mut self, mark: Mark, verdict: Verdict) {
        match verdict {
            Verdict::Won(winner) if winner == mark => self.wins += 1,
            Verdict::Draw => self.draws += 1,
            Verdict::Won(_) | Verdict::Void => self.losses += 1,
        }
    }

    /// The number of games.
    pub fn games(self) -> u32 {
        self.wins + self.draws + self.losses
    }

    /// The points: one for each win, and a half for each draw.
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
