//! An earlier report, and whether a figure differs from it by more than noise.

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::Value;
use strum::VariantArray;

use super::figure::Figure;

/// What must be alike for two runs to be compared. A report from before one was added lacks it.
const SETTINGS: [(&str, &str); 5] = [
    ("/connections", "--connections"),
    ("/idle_connections", "--idle"),
    ("/rate/wanted", "--rate"),
    ("/threads", "--threads"),
    ("/load", "kind of load"),
];

pub struct Baseline(Value);

/// A figure over one or more runs.
#[derive(Clone, Copy, Serialize)]
pub struct Range {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    Faster,
    Slower,
    #[strum(to_string = "within the noise")]
    WithinNoise,
}

#[derive(Serialize)]
pub struct Comparison {
    pub baseline: f64,
    pub now: f64,
    pub verdict: Change,
}

impl Range {
    /// There must be a value.
    pub fn of(mut values: Vec<f64>) -> Range {
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Range {
            median: values[last / 2].midpoint(values[last.div_ceil(2)]),
            min: values[0],
            max: values[last],
        }
    }
}

impl Baseline {
    pub fn read(text: &str) -> anyhow::Result<Baseline> {
        const ADVICE: &str = "it is no report of noughts load --json";
        ensure!(
            !text.trim().is_empty(),
            "it is empty, as a shell makes a file that it is to write to"
        );
        let report: Value = serde_json::from_str(text).context(ADVICE)?;
        ensure!(
            Figure::VARIANTS
                .iter()
                .all(|figure| report.pointer(figure.pointer()).is_some_and(Value::is_number)),
            ADVICE
        );
        ensure!(
            report["moves"] != 0 || report["latency_ms"]["count"] != 0,
            "that run measured nothing"
        );
        ensure!(report["fault_count"].as_u64().unwrap_or(0) == 0, "that run had faults");
        ensure!(report["interrupted"] != true, "that run was interrupted");
        Ok(Baseline(report))
    }

    /// The settings in which `report` differs.
    pub fn differences(&self, report: &Value) -> Vec<String> {
        let difference = |(pointer, name): (&str, &str)| {
            let [then, now] = [&self.0, report].map(|report| report.pointer(pointer));
            let is_unknown = ["/threads", "/load"].contains(&pointer) && then.is_none();
            let show = |value: Option<&Value>| value.map_or("none".into(), Value::to_string);
            (then != now && !is_unknown)
                .then(|| format!("{name} was {}, and is {}", show(then), show(now)))
        };
        SETTINGS.into_iter().filter_map(difference).collect()
    }

    /// `tolerance` is the share by which the rate and p50 may differ, in place of the usual.
    pub fn compare(&self, figure: Figure, now: Range, tolerance: Option<f64>) -> Comparison {
        let number = |pointer: &str| self.0.pointer(pointer).and_then(Value::as_f64);
        let median = number(figure.pointer()).unwrap_or_default();
        let [min, max] =
            ["min", "max"].map(|end| number(&format!("/figures/{figure}/{end}")).unwrap_or(median));
        let then = Range { median, min, max };

        let (lower, higher) = if figure == Figure::Rate {
            (Change::Slower, Change::Faster)
        } else {
            (Change::Faster, Change::Slower)
        };
        let verdict = match (
            is_above(figure, then, now, tolerance),
            is_above(figure, now, then, tolerance),
        ) {
            (true, _) => lower,
            (_, true) => higher,
            _ => Change::WithinNoise,
        };
        Comparison { baseline: median, now: now.median, verdict }
    }
}

/// The rate and p50 have a margin between what a busy machine does and a factor of two. The tails
/// are set by a few stalls, so theirs are wide, and no run of one may be as good as any of the other.
fn is_above(figure: Figure, high: Range, low: Range, tolerance: Option<f64>) -> bool {
    let (factor, millis) = match figure {
        Figure::Rate => (1.0 + tolerance.unwrap_or(0.4), 0.0),
        Figure::P50 => (1.0 + tolerance.unwrap_or(0.5), 0.1),
        Figure::P99 => (3.0, 10.0),
        Figure::P999 => (5.0, 30.0),
        Figure::Max | Figure::ConnectP99 => (10.0, 100.0),
    };
    let is_tail = !matches!(figure, Figure::Rate | Figure::P50);
    high.median > low.median * factor + millis && (!is_tail || high.min > low.max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_as_fast_is_slower_and_a_busy_machine_is_noise() {
        let report = r#"{"moves_per_second": 1000, "connect_ms": {"p99": 5},
            "latency_ms": {"p50": 2, "p99": 4, "p999": 8, "max": 9}, "figures": {"p99": {"min": 3, "max": 40}}}"#;
        let baseline = Baseline::read(report).unwrap();
        for (figure, values, tolerance, change) in [
            (Figure::Rate, &[500.0][..], None, Change::Slower),
            (Figure::Rate, &[400.0, 500.0, 1100.0], None, Change::Slower),
            (Figure::Rate, &[800.0], None, Change::WithinNoise),
            (Figure::Rate, &[800.0], Some(0.1), Change::Slower),
            (Figure::Rate, &[2000.0], None, Change::Faster),
            (Figure::P50, &[4.0], None, Change::Slower),
            (Figure::P50, &[1.0], None, Change::Faster),
            (Figure::P99, &[35.0], None, Change::WithinNoise),
            (Figure::P99, &[50.0], None, Change::Slower),
            (Figure::Max, &[90.0], None, Change::WithinNoise),
        ] {
            assert_eq!(
                baseline.compare(figure, Range::of(values.into()), tolerance).verdict,
                change,
                "{figure} {values:?}"
            );
        }
        for (text, cause) in [
            ("{}".into(), "no report"),
            ("\r\n".into(), "empty"),
            (report.replacen('{', r#"{"fault_count": 9,"#, 1), "faults"),
            (report.replacen('{', r#"{"interrupted": true,"#, 1), "interrupted"),
        ] {
            assert!(Baseline::read(&text).err().unwrap().to_string().contains(cause));
        }
    }
}
