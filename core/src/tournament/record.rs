//! A tournament as it is stored and shown.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::crosstable::Crosstable;
use super::format::{expected_games, format_of};
use super::ladder::LadderTable;
use super::schedule::Forfeit;
use crate::model::{GameId, Name, Standing, TournamentKind, TournamentPlan};

/// A tournament draws its id from the same series as games.
pub type TournamentId = GameId;

/// Ties a game to its tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixtureId {
    pub tournament: TournamentId,
    /// The fixture that it decides. A ladder has none, and a game that is called off decides none.
    pub number: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum TournamentState {
    Open,
    Running,
    Finished,
    /// A scheduled tournament that never began, or was cut short.
    Abandoned,
}

/// Why a tournament is [abandoned](TournamentState::Abandoned).
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum EndCause {
    /// Its host or the operator ended it.
    Ended,
    /// The daemon restarted, which only a tournament of accounts outlasts.
    Restart,
    /// It did not begin in time, or nobody was left who could begin it.
    Expired,
}

impl TournamentState {
    pub fn is_over(self) -> bool {
        matches!(self, TournamentState::Finished | TournamentState::Abandoned)
    }
}

/// The entrants who play no more, by their numbers. The games that they never played follow from
/// this, and are not stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Departures {
    /// In the order in which they happened.
    pub forfeits: Vec<Forfeit>,
    /// The entrants who do not wait for the tournament to end.
    pub withdrawn: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TournamentRecord {
    pub id: TournamentId,
    pub name: Name,
    pub plan: TournamentPlan,
    pub state: TournamentState,
    /// Since 1970, if it is known.
    pub opened_millis: Option<i64>,
    /// The host, if that is an account.
    pub host: Option<Name>,
    /// The address whose limit the tournament counts towards, until it is over.
    pub host_address: Option<IpAddr>,
    /// No entrant has come back since a restart. This is not stored.
    pub is_paused: bool,
    /// The tournament has been ended early, and is over once the results of its running games are out.
    pub is_ending: bool,
    /// Why it is ending or abandoned. Earlier releases did not store this.
    pub end_cause: Option<EndCause>,
    /// The entrants of a scheduled tournament who are accounts.
    pub accounts: Vec<Name>,
    pub departures: Departures,
    /// Empty for a ladder.
    pub results: Crosstable,
    /// Empty for a scheduled tournament.
    pub ladder: LadderTable,
    /// For each program of a run, how many games it has forfeited for each cause. This is not stored.
    pub causes: Vec<BTreeMap<&'static str, u32>>,
}

/// What a list shows of a tournament.
#[derive(Clone, Debug)]
pub struct TournamentSummary {
    pub id: TournamentId,
    pub name: Name,
    pub plan: TournamentPlan,
    pub state: TournamentState,
    pub opened_millis: Option<i64>,
    pub is_paused: bool,
    /// Why it is abandoned, if that is known.
    pub end_cause: Option<EndCause>,
    pub entrants: usize,
    pub played: usize,
    /// How many games the results so far lead us to expect. A list from the store does not know.
    pub expected_games: Option<usize>,
    /// In a format with rounds that has begun, the current round and the number of rounds.
    pub round: Option<[usize; 2]>,
}

/// What `STANDINGS` tells.
#[derive(Debug)]
pub struct StandingsTable {
    pub summary: TournamentSummary,
    pub standings: Vec<Standing>,
}

impl TournamentSummary {
    /// How many games there are in all. Until the end, that is an estimate. A ladder has only the games
    /// played so far.
    pub fn games(&self) -> usize {
        match &self.plan.kind {
            TournamentKind::Scheduled(_) if self.state == TournamentState::Finished => self.played,
            TournamentKind::Scheduled(plan) => {
                self.expected_games.unwrap_or(plan.expected_games(self.entrants)).max(self.played)
            }
            TournamentKind::Ladder(_) => self.played,
        }
    }

    /// When it was opened, as in `2026-03-01T09:30:00Z`.
    pub fn date(&self) -> Option<String> {
        // Later than the year 9999 has no such form.
        let seconds =
            self.opened_millis.filter(|millis| (0..253_402_300_800_000).contains(millis))? / 1000;
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds as u64);
        Some(humantime::format_rfc3339_seconds(time).to_string())
    }
}

impl TournamentRecord {
    /// An open tournament, with no host and no entrants.
    pub fn new(id: TournamentId, name: Name, plan: TournamentPlan, opened_millis: i64) -> Self {
        TournamentRecord {
            id,
            name,
            plan,
            state: TournamentState::Open,
            opened_millis: Some(opened_millis),
            host: None,
            host_address: None,
            is_paused: false,
            is_ending: false,
            end_cause: None,
            accounts: Vec::new(),
            departures: Departures::default(),
            results: Crosstable::default(),
            ladder: LadderTable::default(),
            causes: Vec::new(),
        }
    }

    /// Whether it has this name, and this id if one is given.
    pub fn is_named(&self, name: &Name, id: Option<TournamentId>) -> bool {
        self.name == *name && id.is_none_or(|id| id == self.id)
    }

    pub fn is_over(&self) -> bool {
        self.state.is_over()
    }

    /// Whether it is played among accounts alone, and so outlives a restart and is kept for good.
    pub fn is_durable(&self) -> bool {
        (self.state == TournamentState::Running || self.games_played() > 0)
            && self.accounts.len() == self.results.entrants().len()
    }

    pub fn games_played(&self) -> usize {
        self.results.games() + self.ladder.games
    }

    /// The rows of the table, best first.
    pub fn standings(&self) -> Vec<Standing> {
        match &self.plan.kind {
            TournamentKind::Scheduled(plan) => {
                let standings = format_of(*plan).standings(&self.results);
                standings.into_iter().map(|(_, standing)| standing).collect()
            }
            TournamentKind::Ladder(_) => self.ladder.standings(),
        }
    }

    pub fn table(&self) -> StandingsTable {
        StandingsTable { summary: self.summary(), standings: self.standings() }
    }

    pub fn summary(&self) -> TournamentSummary {
        let plan = match self.plan.kind {
            TournamentKind::Scheduled(plan) if !self.results.stages().is_empty() => Some(plan),
            TournamentKind::Scheduled(_) | TournamentKind::Ladder(_) => None,
        };
        TournamentSummary {
            expected_games: plan.map(|plan| expected_games(plan, &self.results)),
            round: plan.and_then(|plan| format_of(plan).current_round(&self.results)),
            id: self.id,
            name: self.name.clone(),
            plan: self.plan.clone(),
            state: self.state,
            opened_millis: self.opened_millis,
            is_paused: self.is_paused,
            end_cause: self.end_cause.filter(|_| self.state == TournamentState::Abandoned),
            entrants: self.results.entrants().len() + self.ladder.rows.len(),
            played: self.games_played(),
        }
    }
}
