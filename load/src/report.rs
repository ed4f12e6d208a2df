//! What one run found. Its fields are those of the JSON.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::fault::ServerFault;
use super::figure::Figure;
use super::operation::Operation;
use super::plan::{LoadPlan, Pace};
use super::script::Script;
use super::tally::{Faults, LoadTally, Samples};
use super::timeline::{Point, per_second};
use super::times::{Bucket, Percentile, Spread, Times};

/// Past this share of one core, the generator rather than the server may have set the pace.
const BUSY: f64 = 0.9;
/// The moves of this last part of a run may still be under way, and do not count against its rate.
const LAST_MOMENT: Duration = Duration::from_millis(50);
/// Past this, the generator's own delay is a large part of the latency.
const MAX_SEND_LAG_MS: f64 = 5.0;

/// One run's settings and figures.
#[derive(Serialize)]
pub struct LoadReport {
    /// When the measured time began.
    pub started_at: String,
    pub version: &'static str,
    pub target: String,
    pub own_daemon: bool,
    pub load: String,
    script: Option<String>,
    pub seconds: f64,
    pub settle_seconds: f64,
    pub ramp_seconds: f64,
    pub threads: usize,
    pub connections: usize,
    pub idle_connections: usize,
    pub seed: u64,
    pub moves: u64,
    pub games: u64,
    pub moves_per_second: f64,
    pub games_per_second: f64,
    pub latency_ms: Spread,
    connect_ms: Spread,
    pub operations: BTreeMap<Operation, OperationRow>,
    held_back: u64,
    pub histogram: Vec<Bucket>,
    pub timeline: Vec<Point>,
    pub rate: Option<Rate>,
    generator_cpu_share: f64,
    pub fault_count: u64,
    faults: BTreeMap<&'static str, Faults>,
    max_p99_ms: Option<f64>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    latency: Times,
    #[serde(skip)]
    pub points_per_line: usize,
}

/// One line of the table of operations. Its times are in milliseconds, if it has a sample.
#[derive(Serialize)]
pub struct OperationRow {
    pub count: u64,
    pub failures: u64,
    held_back: u64,
    #[serde(flatten)]
    percentiles: BTreeMap<String, Option<f64>>,
    #[serde(skip)]
    pub times: Times,
}

/// How a fixed rate went.
#[derive(Serialize)]
pub struct Rate {
    pub wanted: f64,
    kept: bool,
    unsent: u64,
    send_lag_ms: Spread,
}

impl From<Samples> for OperationRow {
    fn from(Samples { times, held_back, failures, .. }: Samples) -> OperationRow {
        let percentiles = Percentile::USUAL.map(|it| (it.to_string(), times.at(it))).into();
        OperationRow { count: times.count() - held_back, failures, held_back, percentiles, times }
    }
}

impl Rate {
    fn new(wanted: f64, plan: &LoadPlan, tally: &LoadTally) -> Rate {
        let due = (tally.moves + tally.unsent) as f64;
        let under_way = 1.0 + wanted * LAST_MOMENT.as_secs_f64();
        Rate {
            wanted,
            kept: tally.unsent as f64 <= under_way.min(1.0 + due / 10.0) + plan.max_shortfall * due,
            unsent: tally.unsent,
            send_lag_ms: tally.send_lag.spread(),
        }
    }
}

impl LoadReport {
    pub fn new(
        plan: &LoadPlan,
        tally: &mut LoadTally,
        started_at: SystemTime,
        busy_share: f64,
    ) -> LoadReport {
        let has_moved = tally.rows.get(&Operation::Move).is_some_and(|row| row.times.count() > 0);
        let plays = plan.script.as_ref().is_none_or(Script::plays);
        let has_timed = tally.latency.count() > 0 || (plan.tests_connecting && tally.has_connected);
        if !(if plays { has_moved } else { has_timed }) && tally.faults.is_empty() {
            let what = if plays { "move" } else { "command" };
            let detail = format!("no {what} was answered in the measured time");
            tally.fault(ServerFault::new("nothing-measured", detail));
        }
        let length = tally.length.unwrap_or_default();
        let rows = std::mem::take(&mut tally.rows);
        let connect_ms = rows.get(&Operation::Connect).map(|row| row.times.spread());
        let mut report = LoadReport {
            started_at: humantime::format_rfc3339_millis(started_at).to_string(),
            version: env!("CARGO_PKG_VERSION"),
            target: plan.target.to_string(),
            own_daemon: plan.has_own_daemon,
            load: plan.describe(),
            script: plan.script.as_ref().map(Script::digest),
            seconds: length.as_secs_f64(),
            settle_seconds: plan.settle.as_secs_f64(),
            ramp_seconds: plan.ramp.as_secs_f64(),
            threads: plan.threads,
            connections: plan.connections,
            idle_connections: plan.idle,
            seed: plan.seed,
            moves: tally.moves,
            games: tally.games,
            moves_per_second: per_second(tally.moves, length),
            games_per_second: per_second(tally.games, length),
            latency_ms: tally.latency.spread(),
            connect_ms: connect_ms.unwrap_or_default(),
            operations: rows.into_iter().map(|(operation, row)| (operation, row.into())).collect(),
            held_back: tally.held_back,
            histogram: tally.latency.buckets(),
            timeline: tally.timeline.finish(length),
            rate: match plan.pace {
                Pace::Rate(wanted) => Some(Rate::new(wanted, plan, tally)),
                _ => None,
            },
            generator_cpu_share: busy_share,
            fault_count: tally.progress().faults,
            faults: tally.faults.clone(),
            max_p99_ms: plan.max_p99.map(|limit| limit.as_secs_f64() * 1000.0),
            warnings: Vec::new(),
            latency: std::mem::take(&mut tally.latency),
            points_per_line: tally.timeline.slices_per_group,
        };
        report.warnings = report.doubts(tally.stopped_players);
        if let Some(longest) = tally.longest_stall.filter(|_| tally.held_back > 0) {
            report.warnings.push(format!(
                "The server stalled for up to {:.2} s, which held back about {} {}. The percentiles include them, as if each had waited until the stall ended.",
                longest.as_secs_f64(),
                tally.held_back,
                if plan.script.is_some() { "commands" } else { "moves" },
            ));
        }
        report
    }

    /// The value of `figure`, or `None` if the run has no sample of it.
    pub fn figure(&self, figure: Figure) -> Option<f64> {
        match figure {
            Figure::Rate => Some(self.moves_per_second),
            Figure::Latency(percentile) => self.latency.at(percentile),
            Figure::Row(operation, percentile) => {
                self.operations.get(&operation)?.times.at(percentile)
            }
        }
    }

    /// The faults by kind. The earliest kind comes first, because it probably caused the others.
    pub fn faults(&self) -> Vec<(&'static str, &Faults)> {
        let mut faults: Vec<_> = self.faults.iter().map(|(&kind, faults)| (kind, faults)).collect();
        faults.sort_by_key(|(_, faults)| faults.order);
        faults
    }

    /// The message for a `--rate` that was not kept.
    pub fn shortfall(&self) -> Option<String> {
        let Rate { wanted, .. } = self.rate.as_ref().filter(|rate| !rate.kept)?;
        let achieved = self.moves_per_second;
        Some(format!("the rate was not kept: {achieved:.0} of {wanted} moves per second"))
    }

    /// What a reader must know before trusting the figures.
    fn doubts(&self, stopped_players: usize) -> Vec<String> {
        let mut doubts = Vec::new();
        let is_busy = self.generator_cpu_share > BUSY && self.moves > 0;
        if let Some(Rate { wanted, kept, unsent, send_lag_ms }) = &self.rate {
            let is_lagging = send_lag_ms.p99 > MAX_SEND_LAG_MS;
            if !kept {
                // A slow generator shows as send lag. Without lag, no player had the turn.
                let is_held_up_by_us = is_busy || send_lag_ms.p50 > MAX_SEND_LAG_MS;
                let cause = if stopped_players > 0 {
                    &format!(
                        "faults had stopped {stopped_players} of {} connections",
                        self.connections
                    )
                } else if self.fault_count > 0 {
                    "the server's faults held up the games"
                } else if is_held_up_by_us {
                    "the load generator could not keep up; more --threads may help"
                } else {
                    "every client was waiting for the server; lower --rate or add --connections, unless the server stalled"
                };
                doubts.push(format!(
                    "The rate of {wanted} moves per second was not kept. {unsent} moves were not sent, because {cause}."
                ));
            } else if is_lagging {
                doubts.push(format!(
                    "The load generator sent moves late (p99 {:.1} ms). The latency includes that delay, so repeat the test on a quieter machine for an exact figure.",
                    send_lag_ms.p99
                ));
            }
        }
        if is_busy {
            let percent = self.generator_cpu_share * 100.0;
            doubts.push(format!(
                "The load generator used {percent:.0}% of a core, so the server may be faster than these figures show. Try more --threads."
            ));
        }
        doubts
    }
}
