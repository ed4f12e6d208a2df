//! A round of a Swiss or a knockout, as it is shown.

use serde::Serialize;

use crate::model::Name;
use crate::tournament::crosstable::Crosstable;

/// Who meets whom in one round.
#[derive(Debug, Serialize)]
pub struct Round {
    /// Such as "Round 2" or "Final".
    pub name: String,
    /// In a knockout, the winners of two neighbours meet in the next round.
    pub pairings: Vec<Meeting>,
}

/// Two entrants' games in one round, or one entrant's bye.
#[derive(Debug, Default, Serialize)]
pub struct Meeting {
    /// An entrant is `None` while an earlier round has yet to name them, and opposite a bye.
    pub entrants: [Option<Contestant>; 2],
    /// Whether the first entrant has no opponent.
    #[serde(rename = "bye")]
    pub is_bye: bool,
    /// How many of the games are decided.
    pub games: u32,
    /// In a knockout, who goes through.
    pub winner: Option<Name>,
    /// Whether the games ended level, so that the better seed goes through.
    #[serde(rename = "by_seed")]
    pub is_won_by_seed: bool,
}

/// One side of a [`Meeting`].
#[derive(Debug, Serialize)]
pub struct Contestant {
    /// The entrant.
    pub name: Name,
    /// The entrant's position in the list of entrants, from 1.
    pub seed: usize,
    /// What the entrant has scored in this meeting.
    pub points: f64,
}

impl Contestant {
    pub(super) fn new(results: &Crosstable, entrant: usize, half_points: u32) -> Contestant {
        let name = results.entrants()[entrant].clone();
        Contestant { name, seed: entrant + 1, points: f64::from(half_points) / 2.0 }
    }
}
