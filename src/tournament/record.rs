//! A tournament as it is stored and shown.

use serde::Serialize;

use super::results::Results;
use crate::model::{GameId, Name, TournamentPlan};

/// A tournament draws its id from the same series as games.
pub type TournamentId = GameId;

/// Ties a game to the fixture that it decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixtureId {
    pub tournament: TournamentId,
    pub number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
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
    pub results: Results,
}

impl TournamentRecord {
    /// One that is open, with no entrants.
    pub fn new(id: TournamentId, name: Name, plan: TournamentPlan, host: Option<Name>) -> Self {
        let (state, results) = (TournamentState::Open, Results::default());
        TournamentRecord { id, name, plan, state, host, accounts: Vec::new(), results }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, TournamentState::Finished | TournamentState::Abandoned)
    }

    /// Whether it has begun among accounts alone, and so outlives a restart and is kept for good.
    pub fn is_durable(&self) -> bool {
        matches!(self.state, TournamentState::Running | TournamentState::Finished)
            && self.accounts.len() == self.results.entrants().len()
    }

    pub fn games_played(&self) -> usize {
        self.results.crosstable().games()
    }

    pub fn games_planned(&self) -> usize {
        self.plan.total_games(self.results.entrants().len())
    }

    /// A copy with totals in place of its list of results, for those who only show or store it.
    pub fn summary(&self) -> TournamentRecord {
        TournamentRecord {
            name: self.name.clone(),
            plan: self.plan.clone(),
            host: self.host.clone(),
            accounts: self.accounts.clone(),
            results: Results::from_totals(self.results.crosstable().clone()),
            ..*self
        }
    }
}
