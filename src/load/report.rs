//! What one run found, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::figure::Figure;
use super::plan::{Pace, Plan};
use super::tally::{Faults, Tally, Times};

/// Past this share of one core, the generator rather than the server may have set the pace.
const BUSY: f64 = 0.9;
/// A fixed rate is kept if no more than this share of its moves went unsent.
const MAX_UNSENT_SHARE: f64 = 0.02;
/// Past this, the generator's own delay is a large part of the latency.
const MAX_SEND_LAG_MS: f64 = 5.0;
const BAR_WIDTH: f64 = 40.0;

#[derive(Serialize)]
pub struct Report {
    load: String,
    seconds: f64,
    settle_seconds: f64,
    threads: usize,
    connections: usize,
    idle_connections: usize,
    seed: u64,
    moves: u64,
    games: u64,
    moves_per_second: f64,
    games_per_second: f64,
    latency_ms: Spread,
    connect_ms: Spread,
    histogram: Vec<Bucket>,
    timeline: Vec<TimelinePoint>,
    rate: Option<Rate>,
    generator_cpu_share: f64,
    fault_count: u64,
    faults: BTreeMap<&'static str, Faults>,
    max_p99_ms: Option<f64>,
    warnings: Vec<String>,
    #[serde(skip)]
    has_ramp: bool,
}

#[derive(Serialize)]
struct Spread {
    count: u64,
    p50: f64,
    p99: f64,
    p999: f64,
    max: f64,
}

#[derive(Serialize)]
struct Bucket {
    up_to_ms: f64,
    count: u64,
}

#[derive(Serialize)]
struct TimelinePoint {
    until_second: f64,
    connections: usize,
    moves_per_second: f64,
    p99_ms: f64,
}

#[derive(Serialize)]
struct Rate {
    wanted: f64,
    kept: bool,
    unsent: u64,
    send_lag_ms: Spread,
}

fn millis(micros: u64) -> f64 {
    micros as f64 / 1000.0
}

impl Spread {
    fn of(times: &Times) -> Spread {
        let [p50, p99, p999] =
            [0.5, 0.99, 0.999].map(|quantile| millis(times.value_at_quantile(quantile)));
        Spread { count: times.len(), p50, p99, p999, max: millis(times.max()) }
    }
}

impl Report {
    pub(super) fn new(plan: &Plan, tally: &mut Tally, busy_share: f64) -> Report {
        if tally.latency.is_empty() && tally.faults.is_empty() {
            tally.fault(
                "nothing-measured",
                "no move was answered during the run".into(),
                Vec::new(),
            );
        }
        let seconds = tally.length.unwrap_or_default().as_secs_f64();
        let per_second = |count: u64| if seconds > 0.0 { count as f64 / seconds } else { 0.0 };
        let buckets = tally
            .latency
            .iter_log(16, 2.0)
            .skip_while(|bucket| bucket.count_since_last_iteration() == 0);
        let slice_seconds = tally.slice_length.as_secs_f64();
        let timeline = (0..).zip(&tally.slices).map(|(index, slice)| {
            let from = f64::from(index) * slice_seconds;
            let until_second = (from + slice_seconds).min(seconds);
            let moves_per_second = slice.moves as f64 / (until_second - from);
            TimelinePoint {
                until_second,
                connections: slice.connections,
                moves_per_second,
                p99_ms: Spread::of(&slice.latency).p99,
            }
        });
        let mut report = Report {
            load: plan.describe(),
            seconds,
            settle_seconds: plan.settle.as_secs_f64(),
            threads: plan.threads,
            connections: plan.connections,
            idle_connections: plan.idle,
            seed: plan.seed,
            moves: tally.moves,
            games: tally.games,
            moves_per_second: per_second(tally.moves),
            games_per_second: per_second(tally.games),
            latency_ms: Spread::of(&tally.latency),
            connect_ms: Spread::of(&tally.connect),
            histogram: buckets
                .map(|bucket| Bucket {
                    up_to_ms: millis(bucket.value_iterated_to() + 1),
                    count: bucket.count_since_last_iteration(),
                })
                .collect(),
            timeline: timeline.collect(),
            rate: match plan.pace {
                Pace::Rate(wanted) => Some(Rate {
                    wanted,
                    kept: tally.unsent as f64 <= 1.0 + MAX_UNSENT_SHARE * tally.moves as f64,
                    unsent: tally.unsent,
                    send_lag_ms: Spread::of(&tally.send_lag),
                }),
                _ => None,
            },
            generator_cpu_share: busy_share,
            fault_count: tally.progress().faults,
            faults: tally.faults.clone(),
            max_p99_ms: plan.max_p99.map(|limit| limit.as_secs_f64() * 1000.0),
            warnings: Vec::new(),
            has_ramp: !plan.ramp.is_zero(),
        };
        report.warnings = report.doubts(tally.stopped_players);
        report
    }

    pub(super) fn figure(&self, figure: Figure) -> f64 {
        match figure {
            Figure::Rate => self.moves_per_second,
            Figure::P50 => self.latency_ms.p50,
            Figure::P99 => self.latency_ms.p99,
            Figure::P999 => self.latency_ms.p999,
            Figure::Max => self.latency_ms.max,
            Figure::ConnectP99 => self.connect_ms.p99,
        }
    }

    pub(super) fn fault_count(&self) -> u64 {
        self.fault_count
    }

    /// What it says of a fixed rate that was not kept.
    pub(super) fn shortfall(&self) -> Option<String> {
        let Rate { wanted, .. } = self.rate.as_ref().filter(|rate| !rate.kept)?;
        Some(format!(
            "the rate was not kept: {:.0} of {wanted} moves a second",
            self.moves_per_second
        ))
    }

    /// What a reader must know before trusting the figures.
    fn doubts(&self, stopped_players: usize) -> Vec<String> {
        let mut doubts = Vec::new();
        let is_busy = self.generator_cpu_share > BUSY && self.moves > 0;
        if let Some(Rate { wanted, kept, unsent, send_lag_ms }) = &self.rate {
            let is_lagging = send_lag_ms.p99 > MAX_SEND_LAG_MS;
            if !kept {
                // A player who is slow to send shows as lag. With none, nobody had the turn.
                let is_held_up_by_us = is_busy || send_lag_ms.p50 > MAX_SEND_LAG_MS;
                let cause = if stopped_players > 0 {
                    &format!(
                        "faults had stopped {stopped_players} of {} connections",
                        self.connections
                    )
                } else if self.fault_count > 0 {
                    "the server's faults held up the games"
                } else if is_held_up_by_us {
                    "the generator could not keep up; more --threads may help"
                } else {
                    "every player was waiting for the server; more --connections may help"
                };
                doubts.push(format!(
                    "The rate of {wanted} was not kept: {unsent} moves went unsent, as {cause}."
                ));
            } else if is_lagging {
                doubts.push(format!(
                    "The generator itself sent late (p99 {:.1} ms), which adds to latency.",
                    send_lag_ms.p99
                ));
            }
        }
        if is_busy {
            let percent = self.generator_cpu_share * 100.0;
            doubts.push(format!(
                "The generator used {percent:.0}% of a core, so the server may be faster than this. Try more --threads."
            ));
        }
        doubts
    }

    fn write_histogram(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tallest = self.histogram.iter().map(|bucket| bucket.count).max().unwrap_or(1);
        for Bucket { up_to_ms, count } in &self.histogram {
            let bar = "#".repeat((*count as f64 / tallest as f64 * BAR_WIDTH).ceil() as usize);
            writeln!(f, "{}", format!("  < {up_to_ms:>9.3} ms {count:>9} {bar}").trim_end())?;
        }
        Ok(())
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spread { p50, p99, p999, max, .. } = self;
        write!(f, "p50 {p50:.2} ms, p99 {p99:.2} ms, p99.9 {p999:.2} ms, max {max:.2} ms")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { seconds, connections, idle_connections, seed, .. } = self;
        let idle = if *idle_connections > 0 {
            format!(" and {idle_connections} idle")
        } else {
            String::new()
        };
        write!(f, "{connections} connections{idle} for {seconds:.1} s")?;
        if self.settle_seconds > 0.0 {
            write!(f, " after {} s to settle", self.settle_seconds)?;
        }
        if self.threads > 1 {
            write!(f, ", on {} threads", self.threads)?;
        }
        writeln!(f, ", seed {seed}\n")?;
        writeln!(f, "moves    {:.0} a second ({})", self.moves_per_second, self.moves)?;
        writeln!(f, "games    {:.0} a second ({})", self.games_per_second, self.games)?;
        writeln!(f, "connect  {}\nlatency  {}", self.connect_ms, self.latency_ms)?;
        self.write_histogram(f)?;
        if self.has_ramp {
            writeln!(f, "\n  second  connections  moves a second    p99 ms")?;
            for TimelinePoint { until_second, connections, moves_per_second, p99_ms } in
                &self.timeline
            {
                writeln!(
                    f,
                    "{until_second:>8.1}{connections:>13}{moves_per_second:>16.0}{p99_ms:>10.2}"
                )?;
            }
        }
        writeln!(f, "\nfaults   {}", self.fault_count)?;
        // The earliest is the likeliest cause of the rest.
        let mut faults: Vec<_> = self.faults.iter().collect();
        faults.sort_by_key(|(_, faults)| faults.order);
        for (kind, Faults { count, first, last_lines, .. }) in faults {
            writeln!(f, "  {count} {kind}, first: {}", first.replace(char::is_control, "?"))?;
            for line in last_lines {
                writeln!(f, "      {line}")?;
            }
        }
        for warning in &self.warnings {
            writeln!(f, "{warning}")?;
        }
        Ok(())
    }
}
