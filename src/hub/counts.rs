//! The numbers behind `STATS` and the metrics.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::gauges::Gauges;
use crate::model::Reason;
use crate::protocol::ErrorCode;

/// What has happened since the start.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub moves: u64,
    pub endings: BTreeMap<Reason, u64>,
    pub refusals: BTreeMap<ErrorCode, u64>,
}

impl Totals {
    pub fn games(&self) -> u64 {
        self.endings.values().sum()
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

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { connections, waiting, playing, totals, gauges } = self;
        write!(
            f,
            "connections={connections} waiting={waiting} playing={playing} finished={}",
            totals.games()
        )?;
        write!(f, " moves={} errors={}", totals.moves, totals.refusals.values().sum::<u64>())?;
        write!(
            f,
            " log_dropped={} records_dropped={}",
            gauges.dropped_log_lines.get(),
            gauges.dropped_records.get()
        )
    }
}
