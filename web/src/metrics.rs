//! `/metrics`, in Prometheus's text format. Every label comes from a fixed list.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prometheus::{
    Counter, Gauge, Histogram, HistogramOpts, IntCounterVec, Opts, Registry, TextEncoder,
};
use strum::VariantArray;

use crate::hub::Counts;
use crate::sys;

pub struct Metrics {
    started: SystemTime,
    move_seconds: Histogram,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Metrics> {
        let options = HistogramOpts::new(
            "noughts_move_duration_seconds",
            "The time from reading a MOVE to writing its answer.",
        );
        let buckets = prometheus::exponential_buckets(16e-6, 2.0, 17)?;
        let move_seconds = Histogram::with_opts(options.buckets(buckets))?;
        Ok(Metrics { started: SystemTime::now(), move_seconds })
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
    fn try_render(&self, counts: &Counts) -> prometheus::Result<String> {
        let Counts { connections, waiting, playing, totals, gauges } = counts;
        let registry = Registry::new();
        let gauge = |name: &str, help: &str, value: f64| {
            let gauge = Gauge::new(name, help)?;
            gauge.set(value);
            registry.register(Box::new(gauge))
        };
        let counter = |name: &str, help: &str, value: f64| {
            let counter = Counter::new(name, help)?;
            counter.inc_by(value);
            registry.register(Box::new(counter))
        };

        gauge("noughts_connections", "Open game connections.", *connections as f64)?;
        gauge("noughts_waiting_players", "Players waiting for an opponent.", *waiting as f64)?;
        gauge("noughts_running_games", "Games in progress.", *playing as f64)?;
        counter("noughts_moves_total", "Moves made.", totals.moves as f64)?;

        let backlog = gauges.store_backlog.get() as f64;
        gauge("noughts_store_backlog_games", "Finished games that are not yet saved.", backlog)?;
        gauge(
            "noughts_store_failing",
            "1 while the store cannot write, and otherwise 0.",
            gauges.is_store_failing.get() as f64,
        )?;
        counter(
            "noughts_unrated_results_total",
            "Results that went unrated because the store could not write.",
            totals.unrated_results as f64,
        )?;
        let lines = gauges.dropped_log_lines.get() as f64;
        counter("noughts_dropped_log_lines_total", "Log lines that could not be written.", lines)?;
        let games = gauges.dropped_records.get() as f64;
        counter(
            "noughts_dropped_records_total",
            "Games and tournaments that could not be saved.",
            games,
        )?;

        // The library's own collector rounds this to whole seconds, which is too coarse for a load test.
        let cpu = sys::own_cpu_time().as_secs_f64();
        counter("process_cpu_seconds_total", "User and system CPU time spent.", cpu)?;
        let started = self.started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        gauge("process_start_time_seconds", "When the process started, in Unix time.", started)?;
        if let Some((space, resident)) = sys::memory_bytes(std::process::id() as sys::ProcessId) {
            gauge("process_virtual_memory_bytes", "Address space in use.", space as f64)?;
            gauge("process_resident_memory_bytes", "Memory in use.", resident as f64)?;
        }

        let results = Opts::new("noughts_results_total", "Games ended.");
        registry.register(by_label(results, "reason", |reason| totals.endings.get(reason))?)?;
        let errors = Opts::new("noughts_errors_total", "Commands refused.");
        registry.register(by_label(errors, "code", |code| totals.refusals.get(code))?)?;
        registry.register(Box::new(self.move_seconds.clone()))?;
        TextEncoder::new().encode_to_string(&registry.gather())
    }
}

/// A counter for each variant of `L`, which is 0 where there is no `count`.
fn by_label<'a, L: VariantArray + Copy + Into<&'static str>>(
    options: Opts,
    label: &str,
    count: impl Fn(&L) -> Option<&'a u64>,
) -> prometheus::Result<Box<IntCounterVec>> {
    let counters = IntCounterVec::new(options, &[label])?;
    for &variant in L::VARIANTS {
        counters.with_label_values(&[variant.into()]).inc_by(*count(&variant).unwrap_or(&0));
    }
    Ok(Box::new(counters))
}
