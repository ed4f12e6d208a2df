//! Carries out batches of requests, so that many games share one write to the disk.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::api::{
    Answer, FinishedGame, FoundRecord, Query, QueryId, RecordQuery, StoreError, StoreResponse,
};
use super::batch::Batch;
use super::database::{Database, Durability};
use super::{Result, accounts, failure, games, ladders, operator, ratings, recovery, tournaments};
use crate::gauges::Gauges;
use crate::model::{GameId, Name};

/// How long a failing store is left alone, unless somebody waits for a write.
const RETRY_TIME: Duration = Duration::from_secs(1);
const MAX_GAMES_PER_WRITE: usize = 10_000;
/// The rest wait for the next batch, so that they keep no result waiting.
const MAX_QUERIES_PER_BATCH: usize = 32;

pub struct Worker {
    database: Database,
    /// How many games are kept besides those kept for good.
    limit: u64,
    gauges: Arc<Gauges>,
    /// Holds on to what could not be written, to try again.
    unwritten: Batch,
    failed_at: Option<Instant>,
    /// The number of the last of the operator's actions that has been passed on.
    last_action: i64,
}

impl Worker {
    pub fn new(database: Database, limit: u64, gauges: Arc<Gauges>) -> Worker {
        let unwritten = Batch::default();
        Worker { database, limit, gauges, unwritten, failed_at: None, last_action: 0 }
    }

    /// Carries out the requests in `batch`, and any that are left from before. Queries about records
    /// go to `pass_on`, once all before them is written.
    pub fn carry_out(
        &mut self,
        batch: Batch,
        mut deliver: impl FnMut(StoreResponse),
        pass_on: impl Fn(QueryId, RecordQuery),
    ) {
        self.unwritten.append(batch, &self.gauges);
        // Before any login is answered, so that one with the new key is not ended too.
        self.pass_on_actions(&mut deliver);

        if !self.unwritten.registrations.is_empty() || !self.unwritten.commits.is_empty() {
            for response in self.write_awaited() {
                deliver(response);
            }
        }
        let has_rested = self.failed_at.is_none_or(|time| time.elapsed() >= RETRY_TIME);
        if has_rested || self.unwritten.is_closing {
            self.write_the_rest();
        }
        let count = self.unwritten.queries.len().min(MAX_QUERIES_PER_BATCH);
        for (query_id, query) in self.unwritten.queries.drain(..count).collect::<Vec<_>>() {
            let answer = match *query {
                Query::IsReserved(name) | Query::Register(name) => self.look_up_name(name),
                Query::Login(name, digest) => {
                    accounts::log_in(&self.database.sql, &name, &digest).map(Answer::Login)
                }
                Query::Record { game, room, account } => {
                    let found = self.find_record(game, room.as_ref(), account.as_ref());
                    found.map(|found| Answer::Record(found.map(Box::new)))
                }
                Query::Records(query) => {
                    pass_on(query_id, query);
                    continue;
                }
            };
            deliver(StoreResponse::Answered(query_id, answer.map_err(|error| failure(&error))));
        }
    }

    pub fn has_queries_left(&self) -> bool {
        !self.unwritten.queries.is_empty()
    }

    fn pass_on_actions(&mut self, deliver: &mut impl FnMut(StoreResponse)) {
        // If this fails, they are still there at the next look.
        let actions = operator::actions_after(&self.database.sql, self.last_action);
        for (number, action) in actions.unwrap_or_default() {
            self.last_action = number;
            deliver(StoreResponse::Operator(action));
        }
    }

    /// Makes results and registrations durable in one transaction, and only then answers them.
    fn write_awaited(&mut self) -> Vec<StoreResponse> {
        let commits = std::mem::take(&mut self.unwritten.commits);
        let registrations = std::mem::take(&mut self.unwritten.registrations);
        let limit = self.limit;
        let written = self.write(Durability::Synced, |sql| {
            let mut responses = Vec::new();
            for game in &commits {
                let points = commit(sql, game.clone(), limit)?;
                responses.push(StoreResponse::Committed(game.record.heading.id, Ok(points)));
            }
            for (query_id, name) in &registrations {
                let answer = match accounts::register(sql, name)? {
                    Some(key) => Answer::Registered(name.clone(), key),
                    None => Answer::Reserved(name.clone()),
                };
                responses.push(StoreResponse::Answered(*query_id, Ok(answer)));
            }
            Ok(responses)
        });
        written.unwrap_or_else(|cause| self.refuse_awaited(cause, commits, &registrations))
    }

    fn refuse_awaited(
        &mut self,
        cause: StoreError,
        commits: Vec<Arc<FinishedGame>>,
        registrations: &[(QueryId, Name)],
    ) -> Vec<StoreResponse> {
        let mut responses = Vec::new();
        for (query_id, _) in registrations {
            responses.push(StoreResponse::Answered(*query_id, Err(cause)));
        }
        for mut game in commits {
            responses.push(StoreResponse::Committed(game.record.heading.id, Err(cause)));
            // Its players are told that it is unrated, so that is how it is saved later.
            Arc::make_mut(&mut game).record.rated = false;
            self.unwritten.save(game, &self.gauges);
        }
        responses
    }

    fn write_the_rest(&mut self) {
        if !self.unwritten.has_writes() {
            // So that the operator hears of a lost file before any player does.
            if let Err(error) = self.database.check_file() {
                self.note_failure(&error);
            }
        }
        while self.unwritten.has_writes() && self.write(Durability::Unsynced, |_| Ok(())).is_ok() {}
    }

    /// Writes what is in hand, and `more` with it.
    fn write<T>(
        &mut self,
        durability: Durability,
        more: impl FnOnce(&Connection) -> Result<T>,
    ) -> std::result::Result<T, StoreError> {
        let count = self.unwritten.saves.len().min(MAX_GAMES_PER_WRITE);
        let written = self.database.write(durability, |sql| {
            operator::delete_up_to(sql, self.last_action)?;
            for record in self.unwritten.tournaments.values() {
                tournaments::save(sql, record)?;
            }
            for game in self.unwritten.checkpoints.values() {
                recovery::checkpoint(sql, game)?;
            }
            games::insert(sql, self.unwritten.saves.range(..count), self.limit)?;
            more(sql)
        });
        let result = written.map_err(|error| self.note_failure(&error))?;

        if self.failed_at.take().is_some() {
            tracing::warn!("the store can write again");
        }
        self.unwritten.tournaments.clear();
        self.unwritten.checkpoints.clear();
        self.unwritten.saves.drain(..count);
        self.gauges.store_backlog.subtract(count);
        Ok(result)
    }

    fn note_failure(&mut self, error: &rusqlite::Error) -> StoreError {
        if self.failed_at.replace(Instant::now()).is_none() {
            tracing::error!(%error, "the store cannot write; play goes on unrated");
        }
        failure(error)
    }

    fn look_up_name(&self, name: Name) -> Result<Answer> {
        let is_reserved = accounts::is_reserved(&self.database.sql, &name)?;
        Ok(if is_reserved { Answer::Reserved(name) } else { Answer::Free(name) })
    }

    fn find_record(
        &self,
        id: GameId,
        room: Option<&Name>,
        asker: Option<&Name>,
    ) -> Result<Option<FoundRecord>> {
        let unsaved = self.unwritten.saves.iter().rfind(|game| game.record.heading.id == id);
        let (game, ended_millis) = match unsaved {
            Some(game) => (FinishedGame::clone(game), i64::MAX),
            None => match self.database.game(id)? {
                Some(stored) => (stored.game, stored.ended_millis),
                None => return Ok(None),
            },
        };
        let mut is_open_to_asker = game.room.is_none() || game.room.as_ref() == room;
        if let Some(name) = asker
            && game.record.heading.names.contains(name)
            && let Some(account) = accounts::find(&self.database.sql, name)?
        {
            // A guest may have had the name before it was registered.
            is_open_to_asker |= account.created_millis <= ended_millis;
        }
        Ok(Some(FoundRecord { record: game.record, is_open_to_asker }))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.unwritten.has_writes() {
            let games = self.unwritten.saves.len();
            tracing::error!(games, "the store is closed with changes that it could not write");
        }
    }
}

/// Saves a game, and returns the new ratings if it changed them.
fn commit(sql: &Connection, mut game: Arc<FinishedGame>, limit: u64) -> Result<Option<[i64; 2]>> {
    // The operator may have removed an account so lately that the hub has not heard.
    let [x, o] = &game.record.heading.names;
    let are_accounts = !accounts::is_removed(sql, x)? && !accounts::is_removed(sql, o)?;
    if !are_accounts {
        Arc::make_mut(&mut game).record.rated = false;
    }
    let counts = games::insert(sql, [&game], limit)? == 1 && are_accounts;
    match game.ladder() {
        Some(ladder) if counts => ladders::apply(sql, ladder, &game.record),
        None if counts && game.record.rated => ratings::apply(sql, &game.record).map(Some),
        _ => Ok(None),
    }
}
