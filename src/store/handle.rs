//! The store's threads, and how the daemon gives them requests with no waiting.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use super::Result;
use super::api::{QueryId, RecordQuery, StoreRequest, StoreResponse};
use super::batch::Batch;
use super::database::Database;
use super::reader::Reader;
use super::worker::Worker;
use crate::gauges::Gauges;
use crate::model::GameId;

/// How long requests that nobody waits for may gather. With none, the file is still looked at so often.
const BATCH_TIME: Duration = Duration::from_millis(250);

pub struct StoreHandle {
    shared: Arc<Shared>,
    gauges: Arc<Gauges>,
    reader: Mutex<Option<Database>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Shared {
    batch: Mutex<Batch>,
    has_become_urgent: Condvar,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StoreHandle {
    /// `limit` is how many games are kept besides those kept for good. Answers about records go to
    /// `deliver_records`, and all else to `deliver`.
    pub fn start(
        database: Database,
        first_game: GameId,
        limit: u64,
        gauges: Arc<Gauges>,
        deliver: impl Fn(StoreResponse) + Send + 'static,
        deliver_records: impl Fn(StoreResponse) + Send + 'static,
    ) -> io::Result<StoreHandle> {
        let reader = Mutex::new(Some(database.reader().map_err(io::Error::other)?));
        let records = Reader::new(database.reader().map_err(io::Error::other)?, first_game);
        let (queries, asked) = mpsc::channel();
        let reading = std::thread::Builder::new()
            .name("records".into())
            .spawn(move || records.serve(&asked, deliver_records))?;

        let shared = Arc::new(Shared::default());
        let mut worker = Worker::new(database, limit, gauges.clone());
        let thread = std::thread::Builder::new().name("store".into()).spawn({
            let shared = shared.clone();
            move || {
                shared.feed(&mut worker, deliver, queries);
                // The writer must be the last to close.
                let _ = reading.join();
            }
        })?;
        Ok(StoreHandle { shared, gauges, reader, thread: Mutex::new(Some(thread)) })
    }

    /// Never waits for the disk.
    pub fn request(&self, request: StoreRequest) {
        let mut batch = lock(&self.shared.batch);
        let was_urgent = batch.is_urgent();
        batch.add(request, &self.gauges);
        if batch.is_urgent() && !was_urgent {
            self.shared.has_become_urgent.notify_one();
        }
    }

    /// Reads on the caller's thread, through a connection that holds up no write.
    pub fn read<T>(&self, query: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        query(lock(&self.reader).as_ref().ok_or(rusqlite::Error::InvalidQuery)?)
    }

    /// Waits until every request so far has been carried out, or has failed once more.
    pub fn close(&self) {
        // The writer must be the last to close, to leave one whole file.
        *lock(&self.reader) = None;
        lock(&self.shared.batch).is_closing = true;
        self.shared.has_become_urgent.notify_one();
        if let Some(thread) = lock(&self.thread).take() {
            let _ = thread.join();
        }
    }
}

impl Drop for StoreHandle {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    fn feed(
        &self,
        worker: &mut Worker,
        deliver: impl Fn(StoreResponse),
        queries: mpsc::Sender<(QueryId, RecordQuery)>,
    ) {
        loop {
            let batch = self.next_batch(if worker.has_queries_left() {
                Duration::ZERO
            } else {
                BATCH_TIME
            });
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
