//! An earlier report, and whether a figure differs from it by more than noise.

use anyhow::{anyhow, ensure};
use serde::Serialize;
use serde_json::Value;

use crate::load::{Figure, Operation, Percentile};

/// The settings that must be equal for two tests to be compared: a JSON pointer, and a name to show.
const SETTINGS: [(&str, &str); 7] = [
    ("/connections", "--connections"),
    ("/idle_connections", "--idle"),
    ("/rate/wanted", "--rate"),
    ("/ramp_seconds", "--ramp"),
    ("/threads", "--threads"),
    ("/load", "the kind of load"),
    ("/script", "the script's digest"),
];
/// With fewer samples, a row's figures vary as much as the next rarer percentile does.
const MANY_SAMPLES: u64 = 1000;

/// The JSON of an earlier test.
pub struct Baseline(pub(super) Value);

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
pub enum Trend {
    Faster,
    Slower,
    #[strum(to_string = "within the noise")]
    WithinNoise,
    /// Only the baseline has samples of the figure.
    #[strum(to_string = "not measured")]
    NotMeasured,
    /// Only this test has samples of the figure.
    #[strum(to_string = "not in the baseline")]
    NotInBaseline,
}

/// One figure, then and now.
#[derive(Serialize)]
pub struct Comparison {
    pub baseline: Option<f64>,
    pub now: Option<f64>,
    pub verdict: Trend,
}

impl Range {
    /// The median and the extremes of `values`, which must not be empty.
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
    /// Reads a JSON report. Refuses a test that had faults, was interrupted or measured nothing.
    pub fn read(text: &str) -> anyhow::Result<Baseline> {
        const ADVICE: &str = "Save a new baseline with `noughts load --json > FILE`";
        ensure!(
            !text.trim().is_empty(),
            "the file is empty. If you redirected this command's output to the same file, the shell \
             has emptied it. {ADVICE}"
        );
        let report: Value = serde_json::from_str(text)
            .map_err(|error| anyhow!("the file is not a JSON report ({error}). {ADVICE}"))?;
        ensure!(
            Figure::ALWAYS.iter().all(|&figure| number(&report, figure).is_some()),
            "the file is not a report of a load test. {ADVICE}"
        );
        ensure!(
            report["moves"] != 0 || report["latency_ms"]["count"] != 0 || report["passed"] == true,
            "the test in this file measured nothing. {ADVICE}"
        );
        ensure!(
            report["fault_count"].as_u64().unwrap_or(0) == 0,
            "the test in this file had faults. {ADVICE}"
        );
        ensure!(report["interrupted"] != true, "the test in this file was interrupted. {ADVICE}");
        Ok(Baseline(report))
    }

    /// The operations for which the baseline has a row.
    pub(super) fn operations(&self) -> impl Iterator<Item = Operation> {
        let rows = self.0["operations"].as_object().into_iter().flatten();
        rows.filter_map(|(name, _)| name.parse().ok())
    }

    /// The settings in which `report` differs. A setting that the baseline does not record is left out.
    pub(super) fn differences(&self, report: &Value) -> Vec<String> {
        let difference = |(pointer, name): (&str, &str)| {
            let field = pointer.split('/').nth(1)?;
            self.0.get(field)?;
            let [then, now] =
                [&self.0, report].map(|report| report.pointer(pointer).unwrap_or(&Value::Null));
            // A tool that rewrites JSON may turn 500.0 into 500.
            let is_same = then == now || (then.is_number() && then.as_f64() == now.as_f64());
            let show = |value: &Value| match value.as_f64() {
                Some(number) => number.to_string(),
                None if value.is_null() => "none".into(),
                None => value.to_string(),
            };
            (!is_same).then(|| format!("{name} was {} and is now {}", show(then), show(now)))
        };
        SETTINGS.into_iter().filter_map(difference).collect()
    }

    /// `tolerance` is the share by which the rate and each p50 may differ, instead of the default.
    pub(super) fn compare(
        &self,
        figure: Figure,
        now: Option<Range>,
        tolerance: Option<f64>,
    ) -> Comparison {
        let then = number(&self.0, figure).map(|median| {
            let end = |end| self.0["figures"][figure.to_string()][end].as_f64().unwrap_or(median);
            Range { median, min: end("min"), max: end("max") }
        });
        let verdict = match (then, now) {
            (None, _) => Trend::NotInBaseline,
            (_, None) => Trend::NotMeasured,
            (Some(then), Some(now)) => {
                let margin = self.margin(figure, tolerance);
                let (worse, better) =
                    if figure == Figure::Rate { (then, now) } else { (now, then) };
                if margin.separates(worse, better) {
                    Trend::Slower
                } else if margin.separates(better, worse) {
                    Trend::Faster
                } else {
                    Trend::WithinNoise
                }
            }
        };
        let [baseline, now] = [then, now].map(|range| Some(range?.median));
        Comparison { baseline, now, verdict }
    }

    /// The margins of the rate and p50 are wider than the noise of a busy machine, but still catch a
    /// factor of two. A few stalls decide the tail percentiles, so their margins are much wider.
    fn margin(&self, figure: Figure, tolerance: Option<f64>) -> Margin {
        let central = |usual, millis| Margin {
            factor: 1.0 + tolerance.unwrap_or(usual),
            millis,
            is_tail: false,
        };
        let tail = |factor, millis| Margin { factor, millis, is_tail: true };
        let (percentile, has_many) = match figure {
            Figure::Rate => return central(0.4, 0.0),
            Figure::Latency(percentile) => (percentile, true),
            // Connections are opened in a burst, so their times depend on their places in it.
            Figure::Row(Operation::Connect, percentile) => (percentile, false),
            Figure::Row(operation, percentile) => {
                let count = self.0["operations"][operation.to_string()]["count"].as_u64();
                (percentile, count >= Some(MANY_SAMPLES))
            }
        };
        match (percentile, has_many) {
            (Percentile::P50, true) => central(0.5, 0.1),
            (Percentile::P50, false) | (Percentile::P99, true) => tail(3.0, 10.0),
            (Percentile::P999, true) => tail(5.0, 30.0),
            _ => tail(10.0, 100.0),
        }
    }
}

fn number(report: &Value, figure: Figure) -> Option<f64> {
    figure.pointers().iter().find_map(|pointer| report.pointer(pointer)?.as_f64())
}

/// How far apart two medians may be by chance.
#[derive(Clone, Copy)]
struct Margin {
    factor: f64,
    millis: f64,
    /// Whether a difference counts only if the ranges of the two tests do not overlap.
    is_tail: bool,
}

impl Margin {
    fn separates(self, high: Range, low: Range) -> bool {
        high.median > low.median * self.factor + self.millis
            && (!self.is_tail || high.min > low.max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_as_fast_is_slower_and_a_busy_machine_is_noise() {
        let report = r#"{"moves_per_second": 1000, "connect_ms": {"p99": 5},
            "latency_ms": {"p50": 2, "p99": 4, "p999": 8, "max": 9}, "figures": {"p99": {"min": 3, "max": 40}},
            "operations": {"result": {"count": 5000, "p50": 2}, "login": {"count": 9, "p50": 2}}}"#;
        let [p50, max, result, login, pairing] =
            ["p50", "max", "result:p50", "login:p50", "pairing:p50"].map(|it| it.parse().unwrap());
        let baseline = Baseline::read(report).unwrap();
        for (figure, values, tolerance, change) in [
            (Figure::Rate, &[500.0][..], None, Trend::Slower),
            (Figure::Rate, &[400.0, 500.0, 1100.0], None, Trend::Slower),
            (Figure::Rate, &[800.0], None, Trend::WithinNoise),
            (Figure::Rate, &[800.0], Some(0.1), Trend::Slower),
            (Figure::Rate, &[2000.0], None, Trend::Faster),
            (p50, &[4.0], None, Trend::Slower),
            (p50, &[1.0], None, Trend::Faster),
            (Figure::P99, &[35.0], None, Trend::WithinNoise),
            (Figure::P99, &[50.0], None, Trend::Slower),
            (max, &[90.0], None, Trend::WithinNoise),
            (result, &[4.0], None, Trend::Slower),
            (login, &[4.0], None, Trend::WithinNoise),
            (login, &[40.0], None, Trend::Slower),
            (pairing, &[4.0], None, Trend::NotInBaseline),
        ] {
            let comparison = baseline.compare(figure, Some(Range::of(values.into())), tolerance);
            assert_eq!(comparison.verdict, change, "{figure} {values:?}");
        }
        for (text, cause) in [
            ("{}".into(), "not a report"),
            ("\r\n".into(), "empty"),
            (report.replacen('{', r#"{"fault_count": 9,"#, 1), "faults"),
            (report.replacen('{', r#"{"interrupted": true,"#, 1), "interrupted"),
        ] {
            assert!(Baseline::read(&text).err().unwrap().to_string().contains(cause));
        }
    }
}
