//! Where the daemon leaves orders for the store's thread, with no waiting.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use super::Database;
use super::worker::Worker;
use crate::model::ledger::{
    FinishedGame, Order, Query, Receipt, RunningGame, Ticket, TournamentId, TournamentRecord,
};
use crate::model::{GameId, Gauges};

/// Past this many unsaved games, further ones that nobody was promised are dropped and counted.
const MAX_BACKLOG: u64 = 100_000;

/// Orders not yet carried out. Of a running game or a tournament, only the latest state matters.
#[derive(Default)]
pub struct Tray {
    pub saves: VecDeque<Arc<FinishedGame>>,
    pub checkpoints: BTreeMap<GameId, Box<RunningGame>>,
    pub tournaments: BTreeMap<TournamentId, Box<TournamentRecord>>,
    pub commits: Vec<Arc<FinishedGame>>,
    /// A connection has one at most.
    pub questions: Vec<(Ticket, Box<Query>)>,
    pub is_closing: bool,
}

impl Tray {
    pub fn is_urgent(&self) -> bool {
        self.is_closing || !self.commits.is_empty() || !self.questions.is_empty()
    }

    pub fn has_writes(&self) -> bool {
        !self.saves.is_empty() || !self.checkpoints.is_empty() || !self.tournaments.is_empty()
    }

    pub fn take_from(&mut self, newer: &mut Tray) {
        self.saves.append(&mut newer.saves);
        self.checkpoints.append(&mut newer.checkpoints);
        self.tournaments.append(&mut newer.tournaments);
        self.commits.append(&mut newer.commits);
        self.questions.append(&mut newer.questions);
        self.is_closing = newer.is_closing;
        for game in &self.commits {
            self.checkpoints.remove(&game.record.heading.id);
        }
    }
}

pub struct Counter {
    tray: Mutex<Tray>,
    pub has_changed: Condvar,
    pub gauges: Arc<Gauges>,
}

impl Counter {
    pub fn tray(&self) -> MutexGuard<'_, Tray> {
        self.tray.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Clerk {
    counter: Arc<Counter>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Clerk {
    /// `limit` is how many games are kept besides those kept for good.
    pub fn start(
        database: Database,
        first_game: GameId,
        limit: u64,
        gauges: Arc<Gauges>,
        deliver: impl Fn(Receipt) + Send + 'static,
    ) -> io::Result<Clerk> {
        let counter =
            Arc::new(Counter { tray: Mutex::default(), has_changed: Condvar::new(), gauges });
        let worker = Worker::new(database, first_game, limit, counter.clone());
        let thread =
            std::thread::Builder::new().name("store".into()).spawn(move || worker.work(deliver))?;
        Ok(Clerk { counter, thread: Mutex::new(Some(thread)) })
    }

    /// Never waits for the disk.
    pub fn order(&self, order: Order) {
        let (mut tray, gauges) = (self.counter.tray(), &self.counter.gauges);
        let before = (tray.has_writes(), tray.is_urgent());
        match order {
            Order::Save(game) if !game.is_kept && gauges.store_backlog.get() >= MAX_BACKLOG => {
                gauges.dropped_records.add(1);
            }
            Order::Save(game) => {
                gauges.store_backlog.add(1);
                tray.saves.push_back(game);
            }
            Order::Commit(game) => tray.commits.push(game),
            Order::Checkpoint(game) => drop(tray.checkpoints.insert(game.id, game)),
            Order::Tournament(record) => drop(tray.tournaments.insert(record.id, record)),
            Order::Ask(ticket, query) => tray.questions.push((ticket, query)),
        }
        if (tray.has_writes(), tray.is_urgent()) != before {
            self.counter.has_changed.notify_one();
        }
    }

    /// Waits until every order so far has been carried out, or has failed once more.
    pub fn close(&self) {
        self.counter.tray().is_closing = true;
        self.counter.has_changed.notify_one();
        if let Some(thread) = self.thread.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let _ = thread.join();
        }
    }
}

impl Drop for Clerk {
    fn drop(&mut self) {
        self.close();
    }
}
