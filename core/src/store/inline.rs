//! The real store with no thread, for tests that choose when each request is carried out.

use std::sync::Arc;
use std::time::SystemTime;

use tempfile::TempDir;

use super::api::{Recovery, StoreRequest, StoreResponse};
use super::batch::Batch;
use super::database::{Database, OpenMode};
use super::worker::Worker;
use crate::gauges::Gauges;

pub struct InlineStore {
    worker: Option<Worker>,
    gauges: Arc<Gauges>,
    folder: TempDir,
}

impl InlineStore {
    pub fn new() -> InlineStore {
        InlineStore { worker: None, gauges: Arc::default(), folder: TempDir::new().unwrap() }
    }

    /// Closes the file if it is open, and opens it as a daemon does. Every row must be readable.
    pub fn restart(&mut self) -> Recovery {
        self.worker = None;
        let path = self.folder.path().join("test.db");
        let mut database = Database::open(&path, OpenMode::Serve).unwrap();
        let recovery = database.recover(SystemTime::UNIX_EPOCH).unwrap();
        let set_aside = database.sql.query_row("SELECT cause FROM set_aside", [], |row| row.get(0));
        assert_eq!(set_aside.ok(), None::<String>);
        self.worker = Some(Worker::new(database, 1000, self.gauges.clone()).unwrap());
        recovery
    }

    pub fn carry_out(&mut self, request: StoreRequest) -> Option<StoreResponse> {
        let (mut batch, mut response) = (Batch::default(), None);
        batch.add(request, &self.gauges);
        self.worker.as_mut().unwrap().carry_out(batch, |answer| response = Some(answer), |_, _| {});
        assert_eq!(self.gauges.store_backlog.get(), 0, "a write failed");
        response
    }
}
