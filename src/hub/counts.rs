//! The numbers behind `STATS`.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// Numbers that the shell keeps and the hub reports.
#[derive(Debug, Default)]
pub struct Gauges {
    dropped_log_lines: AtomicU64,
}

impl Gauges {
    pub fn add_dropped_log_lines(&self, count: u64) {
        self.dropped_log_lines.fetch_add(count, Ordering::Relaxed);
    }

    pub fn dropped_log_lines(&self) -> u64 {
        self.dropped_log_lines.load(Ordering::Relaxed)
    }
}

/// What has happened since the start.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub moves: u64,
    pub games: u64,
    pub refusals: u64,
}

#[derive(Clone, Debug)]
pub struct Counts {
    pub connections: usize,
    pub waiting: usize,
    pub playing: usize,
    pub totals: Totals,
    pub dropped_log_lines: u64,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { connections, waiting, playing, totals, dropped_log_lines } = self;
        let Totals { moves, games, refusals } = totals;
        write!(
            f,
            "connections={connections} waiting={waiting} playing={playing} finished={games} \
             moves={moves} errors={refusals} log_dropped={dropped_log_lines}"
        )
    }
}
