//! Carries out batches of requests, so that many games share one write to the disk.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rustc_hash::FxHashSet;

use super::api::{
    ActionId, FinishedGame, Query, QueryAnswer, QueryId, RecordQuery, StoreError, StoreResponse,
};
use super::batch::Batch;
use super::database::{Database, Durability};
use super::journal::{Journal, JournalEntry};
use super::quota::Quotas;
use super::tournaments::TournamentRow;
use super::unsaved::Unsaved;
use super::{
    Result, accounts, failure, games, ladders, lookups, migrations, operator, ratings, recovery,
    tournaments,
};
use crate::gauges::Gauges;

/// How long a failing store is left alone, unless somebody waits for a write.
const RETRY_TIME: Duration = Duration::from_secs(1);
/// Another program may read for hours, and each try keeps results waiting for a moment.
const TIME_BETWEEN_TRIMS: Duration = Duration::from_secs(2);
/// With more unsaved games than this, a try is too slow to be made for each result.
const MAX_QUICK_BACKLOG: u64 = 200;
const MAX_GAMES_PER_WRITE: usize = 10_000;
/// The rest wait for the next batch, so that they keep no result waiting.
const MAX_QUERIES_PER_BATCH: usize = 32;

pub struct Worker {
    /// Dropped before the database, whose lock covers it.
    journal: Journal,
    database: Database,
    quotas: Quotas,
    gauges: Arc<Gauges>,
    /// Holds on to what could not be written, to try again.
    unwritten: Batch,
    /// Of the last write, if it failed.
    failure: Option<(Instant, StoreError)>,
    /// Whether answers wait because the journal cannot be written either.
    is_holding_back: bool,
    trimmed_at: Instant,
    /// The last of the operator's actions that has been passed on.
    last_action: ActionId,
}

impl Worker {
    /// Takes over a database that has been recovered.
    pub fn new(database: Database, keep_games: u64, gauges: Arc<Gauges>) -> Result<Worker> {
        Ok(Worker {
            journal: Journal::start(database.path(), &database.sql)?,
            database,
            quotas: Quotas::of(keep_games),
            gauges,
            unwritten: Batch::default(),
            failure: None,
            is_holding_back: false,
            trimmed_at: Instant::now(),
            last_action: 0,
        })
    }

    /// Carries out the requests in `batch`, and any that are left from before. Queries about records
    /// go to `pass_on`, once all before them is written.
    pub fn carry_out(
        &mut self,
        batch: Batch,
        mut deliver: impl FnMut(StoreResponse),
        pass_on: impl Fn(QueryId, RecordQuery),
    ) {
        let is_newly_awaited = batch.has_awaited_writes();
        self.unwritten.append(batch, &self.gauges);
        // Before any login is answered, so that one with the new key is not ended too.
        self.pass_on_actions(&mut deliver);

        if is_newly_awaited || (self.unwritten.has_awaited_writes() && self.may_try()) {
            for response in self.write_awaited() {
                deliver(response);
            }
        }
        if self.may_try() {
            self.write_the_rest();
        }

        let count = self.unwritten.queries.len().min(MAX_QUERIES_PER_BATCH);
        for (query_id, query) in self.unwritten.queries.drain(..count).collect::<Vec<_>>() {
            let Worker { database, unwritten, .. } = &*self;
            let answer = match *query {
                Query::IsReserved(name) | Query::Register(name) => {
                    lookups::look_up_name(database, name)
                }
                Query::Login(name, digest) => {
                    accounts::log_in(&database.sql, &name, &digest).map(QueryAnswer::Login)
                }
                Query::Record { game, room, account } => {
                    lookups::find_record(database, unwritten, game, room.as_ref(), account.as_ref())
                        .map(|found| QueryAnswer::Record(found.map(Box::new)))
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

    /// Closes the database, and tells what could not be written to it.
    pub fn close(self) -> std::result::Result<(), Unsaved> {
        let Batch { saves, commits, journaled_games, checkpoints, tournaments, .. } =
            &self.unwritten;
        let journaled = &self.unwritten.journaled_tournaments;
        let unsaved = Unsaved {
            lost_games: saves.len() + commits.len(),
            journaled_games: journaled_games.len(),
            journaled_tournaments: journaled.len(),
            journal: self.journal.path().into(),
            running_games: checkpoints.len(),
            tournaments: tournaments.keys().filter(|id| !journaled.contains(id)).count(),
        };
        let games = unsaved.lost_games + unsaved.journaled_games + unsaved.running_games;
        if games + tournaments.len() == 0 { Ok(()) } else { Err(unsaved) }
    }

    fn may_try(&self) -> bool {
        self.unwritten.is_closing
            || self.failure.is_none_or(|(time, _)| time.elapsed() >= RETRY_TIME)
    }

    fn pass_on_actions(&mut self, deliver: &mut impl FnMut(StoreResponse)) {
        // If this fails, they are still there at the next look.
        let actions = operator::actions_after(&self.database.sql, self.last_action);
        for (id, action) in actions.unwrap_or_default() {
            self.last_action = id;
            deliver(StoreResponse::Operator(id, action));
        }
    }

    /// Makes tournaments, results and registrations durable in one transaction, and only then
    /// answers them.
    fn write_awaited(&mut self) -> Vec<StoreResponse> {
        let written = self.write(Durability::Synced, |sql, batch, quotas| {
            let mut responses: Vec<_> =
                batch.syncs.iter().copied().map(StoreResponse::Synced).collect();
            for game in &batch.commits {
                let points = commit(sql, game.clone(), quotas)?;
                responses.push(StoreResponse::Committed(game.record.heading.id, Ok(points)));
            }
            for (query_id, name) in &batch.registrations {
                let answer = match accounts::register(sql, name)? {
                    Some(key) => QueryAnswer::Registered(name.clone(), key),
                    None => QueryAnswer::Reserved(name.clone()),
                };
                responses.push(StoreResponse::Answered(*query_id, Ok(answer)));
            }
            Ok(responses)
        });
        let Batch { syncs, commits, registrations, .. } = &mut self.unwritten;
        match written {
            Ok(responses) => {
                syncs.clear();
                commits.clear();
                registrations.clear();
                responses
            }
            Err(cause) => {
                let refuse = |(query_id, _)| StoreResponse::Answered(query_id, Err(cause));
                let refusals: Vec<_> = registrations.drain(..).map(refuse).collect();
                self.answer_from_journal(cause).into_iter().chain(refusals).collect()
            }
        }
    }

    /// Answers the tournaments and results that the database has refused, once they are in the journal.
    fn answer_from_journal(&mut self, cause: StoreError) -> Vec<StoreResponse> {
        let outcome = self.journal_awaited();
        let was_holding_back = std::mem::replace(&mut self.is_holding_back, outcome.is_err());
        if let Err(error) = outcome {
            if !was_holding_back {
                tracing::error!(target: "noughts::store", %error, "the journal cannot be written either; rated results wait until the store can write");
            }
            return Vec::new();
        }

        let mut responses: Vec<_> =
            self.unwritten.syncs.drain(..).map(StoreResponse::Synced).collect();
        for mut game in std::mem::take(&mut self.unwritten.commits) {
            responses.push(StoreResponse::Committed(game.record.heading.id, Err(cause)));
            // Its players are told that it is unrated, so that is how it is saved later.
            Arc::make_mut(&mut game).record.rated = false;
            self.gauges.store_backlog.add(1);
            self.unwritten.journaled_games.push(game);
        }
        responses
    }

    /// Puts the results in the journal, after their tournaments and those that somebody waits for.
    fn journal_awaited(&mut self) -> io::Result<()> {
        let Batch { syncs, commits, tournaments, journaled_tournaments, .. } = &mut self.unwritten;
        let of_games = commits.iter().filter_map(|game| Some(game.fixture?.tournament));
        let mut ids: FxHashSet<_> = syncs.iter().copied().chain(of_games).collect();
        ids.retain(|id| tournaments.contains_key(id) && !journaled_tournaments.contains(id));

        let mut entries = Vec::new();
        for record in tournaments.values().filter(|record| ids.contains(&record.id)) {
            let row = TournamentRow::of(record).map_err(io::Error::other)?;
            entries.push(JournalEntry::Tournament(row));
        }
        entries.extend(commits.iter().map(|game| JournalEntry::from(&**game)));
        self.journal.append(&entries)?;
        journaled_tournaments.extend(ids);
        Ok(())
    }

    fn write_the_rest(&mut self) {
        if self.unwritten.has_writes() {
            while self.unwritten.has_writes()
                && self.write(Durability::Unsynced, |_, _, _| Ok(())).is_ok()
            {}
        } else if self.failure.is_some() {
            // Only a write shows that the cause has passed, and this one changes nothing.
            let _ = self.write(Durability::Unsynced, |sql, _, _| migrations::stamp(sql));
        } else if let Err(error) = self.database.check_file() {
            // The operator hears of a lost file before any player does.
            self.note_failure(&error);
        }

        if self.failure.is_none() && self.trimmed_at.elapsed() >= TIME_BETWEEN_TRIMS {
            self.database.trim_log();
            self.trimmed_at = Instant::now();
        }
    }

    /// Writes what is in hand, and `more` with it.
    fn write<T>(
        &mut self,
        durability: Durability,
        more: impl FnOnce(&Connection, &Batch, &Quotas) -> Result<T>,
    ) -> std::result::Result<T, StoreError> {
        if let Some((_, cause)) = self.failure
            && !self.may_try()
            && self.gauges.store_backlog.get() > MAX_QUICK_BACKLOG
        {
            return Err(cause);
        }
        let Worker { database, journal, unwritten, quotas, .. } = self;
        let count = unwritten.saves.len().min(MAX_GAMES_PER_WRITE);
        let durability = if journal.is_in_use() { Durability::Synced } else { durability };
        let written = database.write(durability, |sql| {
            if let Some(action) = unwritten.acted {
                operator::delete_up_to(sql, action)?;
            }
            for record in unwritten.tournaments.values() {
                tournaments::save(sql, record)?;
            }
            for game in unwritten.checkpoints.values() {
                recovery::checkpoint(sql, game)?;
            }
            if journal.is_in_use() {
                journal.note_taken_in(sql)?;
            }
            let games = unwritten.journaled_games.iter().chain(unwritten.saves.range(..count));
            games::insert(sql, games, quotas)?;
            more(sql, unwritten, quotas)
        });
        let result = written.map_err(|error| self.note_failure(&error))?;

        if self.failure.take().is_some() {
            self.gauges.is_store_failing.set(false);
            self.is_holding_back = false;
            tracing::warn!(target: "noughts::store", "the store can write again");
        }
        if self.journal.is_in_use() {
            self.journal.clear();
        }
        self.gauges.store_backlog.subtract(count + self.unwritten.journaled_games.len());
        self.unwritten.forget_written(count);
        Ok(result)
    }

    fn note_failure(&mut self, error: &rusqlite::Error) -> StoreError {
        if self.failure.replace((Instant::now(), failure(error))).is_none() {
            self.gauges.is_store_failing.set(true);
            tracing::error!(target: "noughts::store", %error, "the store cannot write to the database; games continue unrated, and the write is retried every second");
        }
        self.database.reuse_log();
        failure(error)
    }
}

/// Saves a game, and returns the new ratings if it changed them.
fn commit(
    sql: &Connection,
    mut game: Arc<FinishedGame>,
    quotas: &Quotas,
) -> Result<Option<[i64; 2]>> {
    // The operator may have removed an account so lately that the hub has not heard.
    let [x, o] = &game.record.heading.names;
    let are_accounts = !accounts::is_removed(sql, x)? && !accounts::is_removed(sql, o)?;
    if !are_accounts {
        Arc::make_mut(&mut game).record.rated = false;
    }
    let counts = games::insert(sql, [&game], quotas)? == 1 && are_accounts;
    match game.ladder() {
        Some(ladder) if counts => ladders::apply(sql, ladder, &game.record),
        None if counts && game.record.rated => ratings::apply(sql, &game.record).map(Some),
        _ => Ok(None),
    }
}
