//! The numbers behind `STATS` and the metrics.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::gauges::Gauges;
use crate::model::{Ending, Reason};
use crate::protocol::ErrorCode;

/// What has happened since the start.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub moves: u64,
    /// Results that would have been rated, had the store been able to write.
    pub unrated_results: u64,
    pub endings: FxHashMap<Reason, u64>,
    pub refusals: FxHashMap<ErrorCode, u64>,
}

impl Totals {
    pub fn games(&self) -> u64 {
        self.endings.values().sum()
    }

    /// Each take-back calls a game off, and people do not count that as a game.
    pub fn games_not_called_off(&self) -> u64 {
        let mut games = 0;
        for (&reason, count) in &self.endings {
            if !Ending::void(reason).is_called_off() {
                games += count;
            }
        }
        games
    }
}

#[derive(Clone, Debug)]
pub struct Counts {
    pub connections: usize,
    pub waiting: usize,
    pub playing: usize,
    pub totals: Totals,
    pub gauges: Arc<Gauges>,
}

impl Counts {
    /// As `STATS` names them.
    pub fn fields(&self) -> Box<[(&'static str, u64)]> {
        Box::new([
            ("connections", self.connections as u64),
            ("waiting", self.waiting as u64),
            ("playing", self.playing as u64),
            ("finished", self.totals.games()),
            ("moves", self.totals.moves),
            ("errors", self.totals.refusals.values().sum()),
            ("log_dropped", self.gauges.dropped_log_lines.get()),
            ("records_dropped", self.gauges.dropped_records.get()),
        ])
    }
}
