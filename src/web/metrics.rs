//! `/metrics`, in Prometheus's text format. Every label comes from a fixed list.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prometheus::core::Collector;
use prometheus::{
    Counter, Gauge, Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGauge, Opts, Registry,
    TextEncoder,
};
use strum::VariantArray;

use crate::hub::Counts;
use crate::model::Reason;
use crate::protocol::ErrorCode;
use crate::sys;

#[derive(Clone)]
pub struct Metrics {
    started: SystemTime,
    move_seconds: Histogram,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Metrics> {
        let options = HistogramOpts::new(
            "noughts_move_duration_seconds",
            "From reading a MOVE to writing its answer.",
        );
        Ok(Metrics {
            started: SystemTime::now(),
            move_seconds: Histogram::with_opts(
                options.buckets(prometheus::exponential_buckets(16e-6, 2.0, 17)?),
            )?,
        })
    }

    /// What the server calls with the time of each move.
    pub fn move_timer(&self) -> impl Fn(Duration) + Send + Sync + use<> {
        let histogram = self.move_seconds.clone();
        move |time| histogram.observe(time.as_secs_f64())
    }

    pub(super) fn render(&self, counts: &Counts) -> String {
        self.try_render(counts).unwrap_or_else(|error| format!("# {error}\n"))
    }

    /// The hub keeps the numbers, so they are only copied here.
    fn try_render(
        &self,
        Counts { connections, waiting, playing, totals, gauges }: &Counts,
    ) -> prometheus::Result<String> {
        let registry = Registry::new();
        let add = |metric: Box<dyn Collector>| registry.register(metric);
        for (name, help, value) in [
            ("noughts_connections", "Open game connections.", *connections as u64),
            ("noughts_waiting_players", "Players waiting for an opponent.", *waiting as u64),
            ("noughts_running_games", "Games under way.", *playing as u64),
            (
                "noughts_store_backlog_games",
                "Finished games that are not yet saved.",
                gauges.store_backlog.get(),
            ),
            (
                "noughts_store_failing",
                "1 while the store cannot write, and otherwise 0.",
                gauges.is_store_failing.get(),
            ),
        ]
        .into_iter()
        .chain(memory())
        {
            let gauge = IntGauge::new(name, help)?;
            gauge.set(value as i64);
            add(Box::new(gauge))?;
        }
        for (name, help, value) in [
            ("noughts_moves_total", "Moves made.", totals.moves),
            (
                "noughts_unrated_results_total",
                "Results that went unrated because the store could not write.",
                totals.unrated_results,
            ),
            (
                "noughts_dropped_log_lines_total",
                "Log lines that could not be written.",
                gauges.dropped_log_lines.get(),
            ),
            (
                "noughts_dropped_records_total",
                "Unrated games that could not be saved.",
                gauges.dropped_records.get(),
            ),
        ] {
            let counter = IntCounter::new(name, help)?;
            counter.inc_by(value);
            add(Box::new(counter))?;
        }
        let cpu = Counter::new("process_cpu_seconds_total", "User and system CPU time spent.")?;
        // The library's own collector rounds this to whole seconds, which is too coarse for a load test.
        cpu.inc_by(sys::own_cpu_time().as_secs_f64());
        add(Box::new(cpu))?;
        let started = Gauge::new("process_start_time_seconds", "When it started, in Unix time.")?;
        started.set(self.started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64());
        add(Box::new(started))?;
        let results =
            IntCounterVec::new(Opts::new("noughts_results_total", "Games ended."), &["reason"])?;
        for reason in Reason::VARIANTS {
            results
                .with_label_values(&[<&str>::from(reason)])
                .inc_by(totals.endings.get(reason).copied().unwrap_or(0));
        }
        let errors =
            IntCounterVec::new(Opts::new("noughts_errors_total", "Commands refused."), &["code"])?;
        for code in ErrorCode::VARIANTS {
            errors
                .with_label_values(&[<&str>::from(code)])
                .inc_by(totals.refusals.get(code).copied().unwrap_or(0));
        }
        add(Box::new(results))
            .and(add(Box::new(errors)))
            .and(add(Box::new(self.move_seconds.clone())))?;
        TextEncoder::new().encode_to_string(&registry.gather())
    }
}

/// The name, help and value of each gauge of memory, on a system that tells them.
fn memory() -> Vec<(&'static str, &'static str, u64)> {
    let Some((address_space, resident)) = sys::memory_bytes(std::process::id() as sys::ProcessId)
    else {
        return Vec::new();
    };
    vec![
        ("process_virtual_memory_bytes", "Address space in use.", address_space),
        ("process_resident_memory_bytes", "Memory in use.", resident),
    ]
}
