//! Connections that only read, so that the page's queries run side by side.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Result;
use super::database::Database;

pub struct ReaderPool {
    readers: Mutex<Readers>,
    has_changed: Condvar,
}

struct Readers {
    idle: Vec<Database>,
    /// With those that are in use. It is 0 once the pool is closed.
    count: usize,
}

/// Goes back to the pool when it is dropped, even by a panic.
struct Borrowed<'a> {
    pool: &'a ReaderPool,
    database: Option<Database>,
}

impl ReaderPool {
    /// All are opened now, since the database's name may later be another file's.
    pub fn open(database: &Database, count: usize) -> Result<ReaderPool> {
        let idle = (0..count).map(|_| database.reader()).collect::<Result<_>>()?;
        Ok(ReaderPool { readers: Mutex::new(Readers { idle, count }), has_changed: Condvar::new() })
    }

    /// Runs `query` on the caller's thread. It waits only if every connection is in use.
    pub fn read<T>(&self, query: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        let database =
            self.wait_until(|readers| !readers.idle.is_empty() || readers.count == 0).idle.pop();
        let borrowed = Borrowed { pool: self, database };
        query(borrowed.database.as_ref().ok_or(rusqlite::Error::InvalidQuery)?)
    }

    /// Closes every connection, once its query has ended. Later queries fail.
    pub fn close(&self) {
        let mut readers = self.wait_until(|_| true);
        while readers.count > 0 {
            readers.count -= std::mem::take(&mut readers.idle).len();
            if readers.count > 0 {
                readers = self.has_changed.wait(readers).unwrap_or_else(PoisonError::into_inner);
            }
        }
        self.has_changed.notify_all();
    }

    fn wait_until(&self, holds: impl Fn(&Readers) -> bool) -> MutexGuard<'_, Readers> {
        let readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        self.has_changed
            .wait_while(readers, |readers| !holds(readers))
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        self.pool.wait_until(|_| true).idle.extend(self.database.take());
        self.pool.has_changed.notify_all();
    }
}
