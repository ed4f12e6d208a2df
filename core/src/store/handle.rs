//! The store's threads, and how the daemon gives them requests with no waiting.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use super::Result;
use super::api::{QueryId, RecordQuery, StoreRequest, StoreResponse};
use super::batch::Batch;
use super::database::Database;
use super::pool::ReaderPool;
use super::reader::Reader;
use super::unsaved::Unsaved;
use super::worker::Worker;
use crate::gauges::Gauges;
use crate::model::GameId;

/// How long requests that nobody waits for may gather. With none, the file is still looked at so often.
const BATCH_TIME: Duration = Duration::from_millis(250);

pub struct StoreSettings {
    /// The first id of this run.
    pub first_game: GameId,
    /// How many games of guests, and of accounts, are kept besides those kept for good.
    pub keep_games: u64,
    /// How many calls of [`StoreHandle::read`] may run at once.
    pub readers: usize,
    pub gauges: Arc<Gauges>,
}

pub struct StoreHandle {
    mailbox: Arc<Mailbox>,
    gauges: Arc<Gauges>,
    readers: ReaderPool,
    thread: Mutex<Option<JoinHandle<std::result::Result<(), Unsaved>>>>,
}

#[derive(Default)]
struct Mailbox {
    batch: Mutex<Batch>,
    has_become_urgent: Condvar,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StoreHandle {
    /// Answers about records go to `deliver_records`, and all else to `deliver`.
    pub fn start(
        database: Database,
        StoreSettings { first_game, keep_games, readers, gauges }: StoreSettings,
        deliver: impl Fn(StoreResponse) + Send + 'static,
        deliver_records: impl Fn(StoreResponse) + Send + 'static,
    ) -> io::Result<StoreHandle> {
        let readers = ReaderPool::open(&database, readers).map_err(io::Error::other)?;
        let records = Reader::new(database.reader().map_err(io::Error::other)?, first_game);
        let (queries, asked) = mpsc::channel();
        let reading = std::thread::Builder::new()
            .name("records".into())
            .spawn(move || records.serve(&asked, deliver_records))?;

        let mailbox = Arc::new(Mailbox::default());
        let mut worker =
            Worker::new(database, keep_games, gauges.clone()).map_err(io::Error::other)?;
        let thread = std::thread::Builder::new().name("store".into()).spawn({
            let mailbox = mailbox.clone();
            move || {
                mailbox.feed(&mut worker, deliver, queries);
                // The writer must be the last to close.
                let _ = reading.join();
                worker.close()
            }
        })?;
        Ok(StoreHandle { mailbox, gauges, readers, thread: Mutex::new(Some(thread)) })
    }

    /// Adds requests that are carried out together. This never waits for the disk.
    pub fn request(&self, requests: impl IntoIterator<Item = StoreRequest>) {
        let mut batch = lock(&self.mailbox.batch);
        let was_urgent = batch.is_urgent();
        for request in requests {
            batch.add(request, &self.gauges);
        }
        if batch.is_urgent() && !was_urgent {
            self.mailbox.has_become_urgent.notify_one();
        }
    }

    /// Whether its last write has failed.
    pub fn is_failing(&self) -> bool {
        self.gauges.is_store_failing.get() > 0
    }

    /// Reads on the caller's thread, through a connection that holds up no write.
    pub fn read<T>(&self, query: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        self.readers.read(query)
    }

    /// Waits until every request so far has been carried out, or has failed once more.
    pub fn close(&self) -> std::result::Result<(), Unsaved> {
        // The writer must be the last to close, to leave one whole file.
        self.readers.close();
        lock(&self.mailbox.batch).is_closing = true;
        self.mailbox.has_become_urgent.notify_one();
        match lock(&self.thread).take().map(JoinHandle::join) {
            Some(Ok(outcome)) => outcome,
            Some(Err(panic)) if !std::thread::panicking() => std::panic::resume_unwind(panic),
            _ => Ok(()),
        }
    }
}

impl Drop for StoreHandle {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

impl Mailbox {
    fn feed(
        &self,
        worker: &mut Worker,
        deliver: impl Fn(StoreResponse),
        queries: mpsc::Sender<(QueryId, RecordQuery)>,
    ) {
        loop {
            let wait = if worker.has_queries_left() { Duration::ZERO } else { BATCH_TIME };
            let batch = self.next_batch(wait);
            let is_last = batch.is_closing;
            worker.carry_out(batch, &deliver, |id, query| drop(queries.send((id, query))));
            if is_last {
                return;
            }
        }
    }

    fn next_batch(&self, longest_wait: Duration) -> Batch {
        let (mut batch, _) = self
            .has_become_urgent
            .wait_timeout_while(lock(&self.batch), longest_wait, |batch| !batch.is_urgent())
            .unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut batch)
    }
}
