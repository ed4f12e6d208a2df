//! A tournament as it is stored and shown.

use serde::{Deserialize, Serialize};

use super::crosstable::Crosstable;
use crate::model::{GameId, Name, TournamentPlan};

/// A tournament draws its id from the same series as games.
pub type TournamentId = GameId;

/// One game of a tournament's schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixtureId {
    pub tournament: TournamentId,
    pub number: usize,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum TournamentState {
    Open,
    Running,
    Finished,
    /// It never began, or a restart cut it short.
    Abandoned,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TournamentRecord {
    pub id: TournamentId,
    pub name: Name,
    pub plan: TournamentPlan,
    pub state: TournamentState,
    /// The host, if that is an account.
    pub host: Option<Name>,
    /// The entrants who are accounts.
    pub accounts: Vec<Name>,
    pub crosstable: Crosstable,
}

impl TournamentRecord {
    pub fn is_over(&self) -> bool {
        matches!(self.state, TournamentState::Finished | TournamentState::Abandoned)
    }

    /// Whether it has begun among accounts alone, and so outlives a restart and is kept for good.
    pub fn is_durable(&self) -> bool {
        matches!(self.state, TournamentState::Running | TournamentState::Finished)
            && self.accounts.len() == self.crosstable.names().len()
    }
}
