//! A run's report, as text for a terminal or a log.

use std::fmt::{self, Formatter};

use super::figure::show_millis;
use super::report::LoadReport;
use super::tally::Faults;
use super::times::{Bucket, Percentile, Spread};

const BAR_WIDTH: f64 = 40.0;

/// The headings of the table of operations.
pub const OPERATION_HEADINGS: [&str; 8] =
    ["operation", "count", "failures", "p50 ms", "p95 ms", "p99 ms", "p99.9 ms", "max ms"];

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.shape())?;
        writeln!(f, "moves    {:.0} per second ({} in total)", self.moves_per_second, self.moves)?;
        writeln!(f, "games    {:.0} per second ({} in total)", self.games_per_second, self.games)?;
        let Spread { p50, p99, p999, max, .. } = self.latency_ms;
        writeln!(
            f,
            "latency  p50 {p50:.2} ms, p99 {p99:.2} ms, p99.9 {p999:.2} ms, max {max:.2} ms"
        )?;
        self.write_histogram(f)?;
        writeln!(f)?;
        for cells in
            [OPERATION_HEADINGS.map(String::from)].into_iter().chain(self.operation_cells())
        {
            let numbers = cells[1..].iter().map(|cell| format!(" {cell:>9}")).collect::<String>();
            writeln!(f, "{:10}{numbers}", cells[0])?;
        }
        if self.ramp_seconds > 0.0 {
            self.write_timeline(f)?;
        }
        writeln!(f, "\nfaults   {}", self.fault_count)?;
        for (kind, Faults { count, first, last_lines, .. }) in self.faults() {
            writeln!(f, "  {count} {kind}, first: {first}")?;
            if !last_lines.is_empty() {
                writeln!(f, "    That connection's last lines (> sent, < received):")?;
            }
            for line in last_lines {
                writeln!(f, "      {line}")?;
            }
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "{warning}"))
    }
}

impl LoadReport {
    /// How many connections played and for how long, in one line.
    pub fn shape(&self) -> String {
        let plural = if self.connections == 1 { "" } else { "s" };
        let mut words = format!("{} connection{plural}", self.connections);
        if self.idle_connections > 0 {
            words += &format!(" and {} idle", self.idle_connections);
        }
        words += &format!(" for {:.1} s", self.seconds);
        if self.settle_seconds > 0.0 {
            words += &format!(" after {} s to settle", self.settle_seconds);
        }
        if self.threads > 1 {
            words += &format!(", on {} threads", self.threads);
        }
        format!("{words}, seed {}", self.seed)
    }

    /// The lines of the table of operations.
    pub fn operation_cells(&self) -> impl Iterator<Item = [String; 8]> {
        self.operations.iter().map(|(operation, row)| {
            let [p50, p95, p99, p999, max] =
                Percentile::USUAL.map(|it| row.times.at(it).map_or("-".into(), show_millis));
            let [count, failures] = [row.count, row.failures].map(|count| count.to_string());
            [operation.to_string(), count, failures, p50, p95, p99, p999, max]
        })
    }

    fn write_histogram(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tallest = self.histogram.iter().map(|bucket| bucket.count).max().unwrap_or(1);
        for Bucket { up_to_ms, count } in &self.histogram {
            let bar = "#".repeat((*count as f64 / tallest as f64 * BAR_WIDTH).ceil() as usize);
            writeln!(f, "{}", format!("  < {up_to_ms:>9.3} ms {count:>9} {bar}").trim_end())?;
        }
        Ok(())
    }

    fn write_timeline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n  second  connections  moves per second  worst p99 ms")?;
        for points in self.timeline.chunks(self.points_per_line) {
            let second = points.last().map_or(0.0, |point| point.until_second);
            let connections = points.iter().map(|point| point.connections).max().unwrap_or(0);
            let rate =
                points.iter().map(|it| it.moves_per_second).sum::<f64>() / points.len() as f64;
            let p99 = points.iter().map(|point| point.p99_ms).fold(0.0, f64::max);
            writeln!(f, "{second:>8.1}{connections:>13}{rate:>18.0}{p99:>14.2}")?;
        }
        Ok(())
    }
}
