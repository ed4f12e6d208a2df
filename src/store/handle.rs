//! The store's thread, and how the daemon gives it orders with no waiting.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::Result;
use super::api::{Order, Receipt};
use super::batch::Tray;
use super::database::Database;
use super::worker::Worker;
use crate::gauges::Gauges;
use crate::model::GameId;

/// How long orders that nobody waits for may gather. With none, the file is still looked at so often.
const BATCH_TIME: Duration = Duration::from_millis(250);

pub struct Clerk {
    counter: Arc<Counter>,
    gauges: Arc<Gauges>,
    reader: Mutex<Option<Database>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Counter {
    tray: Mutex<Tray>,
    has_become_urgent: Condvar,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
        let reader = Mutex::new(Some(database.reader().map_err(io::Error::other)?));
        let counter = Arc::new(Counter::default());
        let worker = Worker::new(database, first_game, limit, gauges.clone());
        let thread = std::thread::Builder::new().name("store".into()).spawn({
            let counter = counter.clone();
            move || counter.feed(worker, deliver)
        })?;
        Ok(Clerk { counter, gauges, reader, thread: Mutex::new(Some(thread)) })
    }

    /// Never waits for the disk.
    pub fn order(&self, order: Order) {
        let mut tray = lock(&self.counter.tray);
        let was_urgent = tray.is_urgent();
        tray.add(order, &self.gauges);
        if tray.is_urgent() && !was_urgent {
            self.counter.has_become_urgent.notify_one();
        }
    }

    /// Reads on the caller's thread, through a connection that holds up no write.
    pub fn read<T>(&self, query: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        query(lock(&self.reader).as_ref().ok_or(rusqlite::Error::InvalidQuery)?)
    }

    /// Waits until every order so far has been carried out, or has failed once more.
    pub fn close(&self) {
        // The writer must be the last to close, to leave one whole file.
        *lock(&self.reader) = None;
        lock(&self.counter.tray).is_closing = true;
        self.counter.has_become_urgent.notify_one();
        if let Some(thread) = lock(&self.thread).take() {
            let _ = thread.join();
        }
    }
}

impl Drop for Clerk {
    fn drop(&mut self) {
        self.close();
    }
}

impl Counter {
    fn feed(&self, mut worker: Worker, deliver: impl Fn(Receipt)) {
        loop {
            let tray = self.next_tray();
            let is_last = tray.is_closing;
            worker.carry_out(tray, &deliver);
            if is_last {
                return;
            }
        }
    }

    fn next_tray(&self) -> Tray {
        let (mut tray, _) = self
            .has_become_urgent
            .wait_timeout_while(lock(&self.tray), BATCH_TIME, |tray| !tray.is_urgent())
            .unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut tray)
    }
}
