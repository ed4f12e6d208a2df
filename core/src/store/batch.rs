//! Requests that have not been carried out, within limits that hold however long the disk fails.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::api::{ActionId, FinishedGame, Query, QueryId, RunningGame, StoreRequest};
use crate::gauges::Gauges;
use crate::model::{GameId, Name};
use crate::tournament::{TournamentId, TournamentRecord};

/// Past this many unsaved games, further ones are dropped and counted.
const MAX_BACKLOG: u64 = 100_000;
/// As [`MAX_BACKLOG`], for those that would be kept for good.
const MAX_KEPT_BACKLOG: u64 = 1_000_000;
/// Past this many unsaved tournaments, the oldest that is over is dropped.
const MAX_TOURNAMENTS: usize = 1000;

/// Of a running game or a tournament, only the latest state matters.
#[derive(Default)]
pub struct Batch {
    pub saves: VecDeque<Arc<FinishedGame>>,
    pub checkpoints: FxHashMap<GameId, Box<RunningGame>>,
    pub tournaments: BTreeMap<TournamentId, Box<TournamentRecord>>,
    /// Of those tournaments, the ones whose latest state is in the journal.
    pub journaled_tournaments: FxHashSet<TournamentId>,
    /// Games that are in the journal, and not yet in the database.
    pub journaled_games: Vec<Arc<FinishedGame>>,
    pub acted: Option<ActionId>,
    pub syncs: Vec<TournamentId>,
    pub commits: Vec<Arc<FinishedGame>>,
    pub registrations: Vec<(QueryId, Name)>,
    pub queries: VecDeque<(QueryId, Box<Query>)>,
    pub is_closing: bool,
}

impl Batch {
    pub fn add(&mut self, request: StoreRequest, gauges: &Gauges) {
        match request {
            StoreRequest::Save(game) => self.save(game, gauges),
            StoreRequest::Commit(game) => self.commits.push(game),
            StoreRequest::Checkpoint(game) => {
                self.checkpoints.insert(game.id, game);
            }
            StoreRequest::Tournament(record) => self.save_tournament(record, gauges),
            StoreRequest::Sync(tournament) => self.syncs.push(tournament),
            StoreRequest::Acted(action) => self.acted = Some(action),
            StoreRequest::Ask(query_id, query) => match *query {
                Query::Register(name) => self.registrations.push((query_id, name)),
                _ => self.queries.push_back((query_id, query)),
            },
        }
    }

    fn save(&mut self, game: Arc<FinishedGame>, gauges: &Gauges) {
        let limit = if game.is_kept() { MAX_KEPT_BACKLOG } else { MAX_BACKLOG };
        if gauges.store_backlog.get() < limit {
            gauges.store_backlog.add(1);
            self.saves.push_back(game);
        } else {
            gauges.dropped_records.add(1);
        }
    }

    fn save_tournament(&mut self, record: Box<TournamentRecord>, gauges: &Gauges) {
        self.journaled_tournaments.remove(&record.id);
        self.tournaments.insert(record.id, record);
        if self.tournaments.len() > MAX_TOURNAMENTS
            && let Some((&oldest, _)) = self.tournaments.iter().find(|(id, other)| {
                other.is_over()
                    && !self.journaled_tournaments.contains(id)
                    && !self.syncs.contains(id)
            })
        {
            self.tournaments.remove(&oldest);
            gauges.dropped_records.add(1);
        }
    }

    /// Whether somebody is waiting for it.
    pub fn is_urgent(&self) -> bool {
        self.is_closing || self.has_awaited_writes() || !self.queries.is_empty()
    }

    pub fn has_awaited_writes(&self) -> bool {
        !self.syncs.is_empty() || !self.commits.is_empty() || !self.registrations.is_empty()
    }

    /// Whether it has writes that nobody waits for.
    pub fn has_writes(&self) -> bool {
        !self.saves.is_empty()
            || !self.checkpoints.is_empty()
            || !self.tournaments.is_empty()
            || !self.journaled_games.is_empty()
            || self.acted.is_some()
    }

    /// Lets go of the writes that nobody waits for, but for the saves past the first `count`.
    pub fn forget_written(&mut self, count: usize) {
        self.saves.drain(..count);
        self.checkpoints.clear();
        self.tournaments.clear();
        self.journaled_tournaments.clear();
        self.journaled_games = Vec::new();
        self.acted = None;
    }

    pub fn append(&mut self, newer: Batch, gauges: &Gauges) {
        self.saves.extend(newer.saves);
        self.syncs.extend(newer.syncs);
        self.acted = newer.acted.or(self.acted);
        self.checkpoints.extend(newer.checkpoints);
        for record in newer.tournaments.into_values() {
            self.save_tournament(record, gauges);
        }
        self.commits.extend(newer.commits);
        self.registrations.extend(newer.registrations);
        self.queries.extend(newer.queries);
        self.is_closing = newer.is_closing;
        for game in &self.commits {
            self.checkpoints.remove(&game.record.heading.id);
        }
    }
}
