//! The store's thread. It takes orders in batches, so that many games share one write to the disk.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::clerk::{Counter, Tray};
use super::{Database, Result, accounts, games, ratings, recovery, tournaments};
use crate::model::ledger::{Failure, FinishedGame, Found, Query, Receipt, Ticket};
use crate::model::{GameId, Name};

/// How long orders that nobody waits for may gather.
const BATCH_TIME: Duration = Duration::from_millis(250);
/// How long a failing store is left alone, unless somebody waits for a write.
const RETRY_TIME: Duration = Duration::from_secs(1);
const MAX_GAMES_A_WRITE: usize = 10_000;

pub struct Worker {
    database: Database,
    first_game: GameId,
    limit: u64,
    counter: Arc<Counter>,
    /// Holds on to what could not be written, to try again.
    in_hand: Tray,
    failed_at: Option<Instant>,
}

impl Worker {
    pub fn new(
        database: Database,
        first_game: GameId,
        limit: u64,
        counter: Arc<Counter>,
    ) -> Worker {
        Worker { database, first_game, limit, counter, in_hand: Tray::default(), failed_at: None }
    }

    pub fn work(mut self, deliver: impl Fn(Receipt)) {
        while !self.in_hand.is_closing {
            self.gather();
            let is_registration =
                |(_, query): &mut (Ticket, Box<Query>)| matches!(**query, Query::Register(_));
            let registrations: Vec<_> =
                self.in_hand.questions.extract_if(.., is_registration).collect();
            let is_awaited = !registrations.is_empty() || !self.in_hand.commits.is_empty();
            if is_awaited {
                self.keep_promises(&registrations).into_iter().for_each(&deliver);
            }
            let may_try = self.in_hand.is_closing
                || self.failed_at.is_none_or(|time| time.elapsed() >= RETRY_TIME);
            while may_try && self.in_hand.has_writes() && self.write(false, |_| Ok(())).is_ok() {}
            for (ticket, query) in std::mem::take(&mut self.in_hand.questions) {
                deliver(Receipt::Answered(
                    ticket,
                    self.answer(&query).map_err(|error| failure(&error)),
                ));
            }
        }
    }

    fn gather(&mut self) {
        let (counter, has_leftovers) = (&self.counter, self.in_hand.has_writes());
        let is_empty = |tray: &mut Tray| !has_leftovers && !tray.has_writes() && !tray.is_urgent();
        let tray = counter
            .has_changed
            .wait_while(counter.tray(), is_empty)
            .unwrap_or_else(PoisonError::into_inner);
        let waited =
            counter.has_changed.wait_timeout_while(tray, BATCH_TIME, |tray| !tray.is_urgent());
        self.in_hand.take_from(&mut waited.unwrap_or_else(PoisonError::into_inner).0);
    }

    /// Makes results and registrations durable in one transaction, and only then answers them.
    fn keep_promises(&mut self, registrations: &[(Ticket, Box<Query>)]) -> Vec<Receipt> {
        let (commits, limit) = (std::mem::take(&mut self.in_hand.commits), self.limit);
        let written = self.write(true, |sql| {
            let commit = |game: &Arc<FinishedGame>| {
                let is_new = games::insert(sql, [game], limit)? == 1;
                let points = (is_new && game.record.rated)
                    .then(|| ratings::apply(sql, &game.record))
                    .transpose()?;
                Ok(Receipt::Committed(game.record.heading.id, Ok(points)))
            };
            let register = |(ticket, query): &(Ticket, Box<Query>)| {
                let key = if let Query::Register(name) = &**query {
                    accounts::register(sql, name)?
                } else {
                    None
                };
                Ok(Receipt::Answered(*ticket, Ok(key.map_or(Found::Nothing, Found::Registered))))
            };
            commits.iter().map(commit).chain(registrations.iter().map(register)).collect()
        });
        written.unwrap_or_else(|cause| {
            let mut receipts: Vec<_> = registrations
                .iter()
                .map(|(ticket, _)| Receipt::Answered(*ticket, Err(cause)))
                .collect();
            for mut game in commits {
                receipts.push(Receipt::Committed(game.record.heading.id, Err(cause)));
                // Its players are told that it is unrated, so that is how it is saved later.
                Arc::make_mut(&mut game).record.rated = false;
                self.counter.gauges.store_backlog.add(1);
                self.in_hand.saves.push_front(game);
            }
            receipts
        })
    }

    /// Writes what is in hand, and `more` with it.
    fn write<T>(
        &mut self,
        is_durable: bool,
        more: impl FnOnce(&Connection) -> Result<T>,
    ) -> std::result::Result<T, Failure> {
        let Worker { database, in_hand, limit, .. } = self;
        let count = in_hand.saves.len().min(MAX_GAMES_A_WRITE);
        let written = database.write(is_durable, |sql| {
            in_hand.tournaments.values().try_for_each(|record| tournaments::save(sql, record))?;
            in_hand.checkpoints.values().try_for_each(|game| recovery::checkpoint(sql, game))?;
            games::insert(sql, in_hand.saves.range(..count), *limit)?;
            more(sql)
        });
        match (
            &written,
            std::mem::replace(&mut self.failed_at, written.is_err().then(Instant::now)),
        ) {
            (Err(error), None) => {
                tracing::error!(%error, "the store cannot write; play goes on unrated")
            }
            (Ok(_), Some(_)) => tracing::warn!("the store can write again"),
            _ => {}
        }
        if written.is_ok() {
            in_hand.tournaments.clear();
            in_hand.checkpoints.clear();
            in_hand.saves.drain(..count);
            self.counter.gauges.store_backlog.subtract(count);
        }
        written.map_err(|error| failure(&error))
    }

    fn answer(&self, query: &Query) -> Result<Found> {
        let (database, sql) = (&self.database, &self.database.sql);
        let found = match query {
            Query::IsRegistered(name) | Query::Register(name) => {
                accounts::find(sql, name)?.map(|account| Found::Account(account.name))
            }
            Query::Login(name, digest) => accounts::log_in(sql, name, digest)?.map(Found::Account),
            Query::Record(id, asker) => self.find_game(*id, asker.as_ref())?,
            Query::Ratings(name) => accounts::find(sql, name)?
                .map(|_| database.ratings_of(name))
                .transpose()?
                .map(Found::Ratings),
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
        let (game, ended_millis) = match (unsaved, self.database.game(id)?) {
            (Some(game), _) => (FinishedGame::clone(game), i64::MAX),
            (None, Some(stored)) => (stored.game, stored.ended_millis),
            (None, None) => return Ok(None),
        };
        // A guest may have had the name before it was registered.
        let player = asker.filter(|name| game.record.heading.names.contains(name));
        let account =
            player.map(|name| accounts::find(&self.database.sql, name)).transpose()?.flatten();
        Ok(Some(Found::Game(
            Box::new(game),
            account.is_some_and(|account| account.created_millis <= ended_millis),
        )))
    }
}

fn failure(error: &rusqlite::Error) -> Failure {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => Failure::DiskFull,
        Some(ErrorCode::DatabaseBusy) => Failure::StoreBusy,
        _ => Failure::StoreError,
    }
}
