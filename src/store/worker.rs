//! Carries out batches of orders, so that many games share one write to the disk.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::api::{Failure, FinishedGame, Found, Query, Receipt, Ticket};
use super::batch::Tray;
use super::database::{Database, Durability};
use super::{Result, accounts, games, ratings, recovery, tournaments};
use crate::gauges::Gauges;
use crate::model::{GameId, Name};

/// How long a failing store is left alone, unless somebody waits for a write.
const RETRY_TIME: Duration = Duration::from_secs(1);
const MAX_GAMES_PER_WRITE: usize = 10_000;

pub struct Worker {
    database: Database,
    first_game: GameId,
    /// How many games are kept besides those kept for good.
    limit: u64,
    gauges: Arc<Gauges>,
    /// Holds on to what could not be written, to try again.
    in_hand: Tray,
    failed_at: Option<Instant>,
    /// The number of the last revocation that has been passed on.
    last_revocation: i64,
}

impl Worker {
    pub fn new(database: Database, first_game: GameId, limit: u64, gauges: Arc<Gauges>) -> Worker {
        let in_hand = Tray::default();
        Worker { database, first_game, limit, gauges, in_hand, failed_at: None, last_revocation: 0 }
    }

    /// Carries out the orders in `tray`, and any that failed before.
    pub fn carry_out(&mut self, tray: Tray, mut deliver: impl FnMut(Receipt)) {
        self.in_hand.append(tray, &self.gauges);
        // Before any login is answered, so that one with the new key is not ended too.
        self.pass_on_revocations(&mut deliver);

        if !self.in_hand.registrations.is_empty() || !self.in_hand.commits.is_empty() {
            for receipt in self.write_awaited() {
                deliver(receipt);
            }
        }
        let has_rested = self.failed_at.is_none_or(|time| time.elapsed() >= RETRY_TIME);
        if has_rested || self.in_hand.is_closing {
            self.write_the_rest();
        }
        for (ticket, query) in std::mem::take(&mut self.in_hand.questions) {
            let answer = self.answer(&query).map_err(|error| failure(&error));
            deliver(Receipt::Answered(ticket, answer));
        }
    }

    fn pass_on_revocations(&mut self, deliver: &mut impl FnMut(Receipt)) {
        // If this fails, they are still there at the next look.
        let revocations = accounts::revocations_after(&self.database.sql, self.last_revocation);
        for (number, revocation) in revocations.unwrap_or_default() {
            self.last_revocation = number;
            deliver(Receipt::Revoked(revocation));
        }
    }

    /// Makes results and registrations durable in one transaction, and only then answers them.
    fn write_awaited(&mut self) -> Vec<Receipt> {
        let commits = std::mem::take(&mut self.in_hand.commits);
        let registrations = std::mem::take(&mut self.in_hand.registrations);
        let limit = self.limit;
        let written = self.write(Durability::Synced, |sql| {
            let mut receipts = Vec::new();
            for game in &commits {
                let is_new = games::insert(sql, [game], limit)? == 1;
                let mut points = None;
                if is_new && game.record.rated {
                    points = Some(ratings::apply(sql, &game.record)?);
                }
                receipts.push(Receipt::Committed(game.record.heading.id, Ok(points)));
            }
            for (ticket, name) in &registrations {
                let found =
                    accounts::register(sql, name)?.map_or(Found::Nothing, Found::Registered);
                receipts.push(Receipt::Answered(*ticket, Ok(found)));
            }
            Ok(receipts)
        });
        written.unwrap_or_else(|cause| self.refuse_awaited(cause, commits, &registrations))
    }

    fn refuse_awaited(
        &mut self,
        cause: Failure,
        commits: Vec<Arc<FinishedGame>>,
        registrations: &[(Ticket, Name)],
    ) -> Vec<Receipt> {
        let mut receipts = Vec::new();
        for (ticket, _) in registrations {
            receipts.push(Receipt::Answered(*ticket, Err(cause)));
        }
        for mut game in commits {
            receipts.push(Receipt::Committed(game.record.heading.id, Err(cause)));
            // Its players are told that it is unrated, so that is how it is saved later.
            Arc::make_mut(&mut game).record.rated = false;
            self.in_hand.save(game, &self.gauges);
        }
        receipts
    }

    fn write_the_rest(&mut self) {
        if !self.in_hand.has_writes() {
            // So that the operator hears of a lost file before any player does.
            if let Err(error) = self.database.check_file() {
                self.note_failure(&error);
            }
        }
        while self.in_hand.has_writes() && self.write(Durability::Unsynced, |_| Ok(())).is_ok() {}
    }

    /// Writes what is in hand, and `more` with it.
    fn write<T>(
        &mut self,
        durability: Durability,
        more: impl FnOnce(&Connection) -> Result<T>,
    ) -> std::result::Result<T, Failure> {
        let count = self.in_hand.saves.len().min(MAX_GAMES_PER_WRITE);
        let written = self.database.write(durability, |sql| {
            accounts::delete_revocations_up_to(sql, self.last_revocation)?;
            for record in self.in_hand.tournaments.values() {
                tournaments::save(sql, record)?;
            }
            for game in self.in_hand.checkpoints.values() {
                recovery::checkpoint(sql, game)?;
            }
            games::insert(sql, self.in_hand.saves.range(..count), self.limit)?;
            more(sql)
        });
        let result = written.map_err(|error| self.note_failure(&error))?;

        if self.failed_at.take().is_some() {
            tracing::warn!("the store can write again");
        }
        self.in_hand.tournaments.clear();
        self.in_hand.checkpoints.clear();
        self.in_hand.saves.drain(..count);
        self.gauges.store_backlog.subtract(count);
        Ok(result)
    }

    fn note_failure(&mut self, error: &rusqlite::Error) -> Failure {
        if self.failed_at.replace(Instant::now()).is_none() {
            tracing::error!(%error, "the store cannot write; play goes on unrated");
        }
        failure(error)
    }

    fn answer(&self, query: &Query) -> Result<Found> {
        let (database, sql) = (&self.database, &self.database.sql);
        let found = match query {
            Query::IsRegistered(name) | Query::Register(name) => {
                accounts::is_reserved(sql, name)?.then(|| Found::Account(name.clone()))
            }
            Query::Login(name, digest) => accounts::log_in(sql, name, digest)?.map(Found::Account),
            Query::Record(id, asker) => self.find_game(*id, asker.as_ref())?,
            Query::Ratings(name) if !database.has_account(name)? => None,
            Query::Ratings(name) => Some(Found::Ratings(database.ratings_of(name)?)),
            Query::Top(pool) => Some(Found::Ratings(database.top(*pool)?)),
            Query::History(name) => Some(Found::Games(database.history(name, self.first_game)?)),
            Query::Tournament(name) => {
                database.tournament(name)?.map(|record| Found::Tournament(Box::new(record)))
            }
        };
        Ok(found.unwrap_or(Found::Nothing))
    }

    fn find_game(&self, id: GameId, asker: Option<&Name>) -> Result<Option<Found>> {
        let unsaved = self.in_hand.saves.iter().rfind(|game| game.record.heading.id == id);
        let (game, ended_millis) = match unsaved {
            Some(game) => (FinishedGame::clone(game), i64::MAX),
            None => match self.database.game(id)? {
                Some(stored) => (stored.game, stored.ended_millis),
                None => return Ok(None),
            },
        };
        let mut is_own = false;
        if let Some(name) = asker
            && game.record.heading.names.contains(name)
            && let Some(account) = accounts::find(&self.database.sql, name)?
        {
            // A guest may have had the name before it was registered.
            is_own = account.created_millis <= ended_millis;
        }
        Ok(Some(Found::Game(Box::new(game), is_own)))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.in_hand.has_writes() {
            let games = self.in_hand.saves.len();
            tracing::error!(games, "the store is closed with changes that it could not write");
        }
    }
}

fn failure(error: &rusqlite::Error) -> Failure {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => Failure::DiskFull,
        Some(ErrorCode::DatabaseBusy) => Failure::StoreBusy,
        _ => Failure::StoreError,
    }
}
