//! Numbers that the log's and the store's threads keep, and that the hub reports.

use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Debug, Default)]
pub struct Gauges {
    pub dropped_log_lines: Gauge,
    /// Finished games that are not yet saved.
    pub store_backlog: Gauge,
    pub dropped_records: Gauge,
    /// 1 from a failed write until one succeeds.
    pub is_store_failing: Gauge,
}

#[derive(Debug, Default)]
pub struct Gauge(AtomicU64);

impl Gauge {
    pub fn add(&self, count: usize) {
        self.0.fetch_add(count as u64, Ordering::Relaxed);
    }

    pub fn subtract(&self, count: usize) {
        self.0.fetch_sub(count as u64, Ordering::Relaxed);
    }

    pub fn set(&self, is_on: bool) {
        self.0.store(is_on.into(), Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
