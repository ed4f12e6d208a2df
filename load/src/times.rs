//! Many durations, and the statistics that are read from them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::model::TextError;

/// Percentiles are kept in thousandths of a percent, so that they compare exactly.
const PER_PERCENT: u32 = 1000;
const WHOLE: u32 = 100 * PER_PERCENT;

/// Durations in microseconds, to three figures.
#[derive(Clone)]
pub struct Times(Histogram<u64>);

/// A percentile. The 100th is called `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percentile(u32);

/// The usual percentiles in milliseconds, which are 0 if there is no sample.
#[derive(Default, Serialize)]
pub struct Spread {
    pub count: u64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

/// One bar of a histogram.
#[derive(Serialize)]
pub struct Bucket {
    pub up_to_ms: f64,
    pub count: u64,
}

fn millis(micros: u64) -> f64 {
    micros as f64 / 1000.0
}

impl Default for Times {
    fn default() -> Times {
        Times(Histogram::new(3).expect("three figures are allowed"))
    }
}

impl Times {
    /// Records `count` samples of one duration.
    pub fn add(&mut self, time: Duration, count: u64) {
        // The histogram grows to fit, so it refuses only durations of centuries.
        let _ = self.0.record_n(time.as_micros() as u64, count);
    }

    /// How many samples it has.
    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// The time at `percentile` in milliseconds, or `None` if there is no sample.
    pub fn at(&self, percentile: Percentile) -> Option<f64> {
        let quantile = f64::from(percentile.0) / f64::from(WHOLE);
        (!self.0.is_empty()).then(|| millis(self.0.value_at_quantile(quantile)))
    }

    /// Its usual percentiles.
    pub fn spread(&self) -> Spread {
        let [p50, p95, p99, p999, max] =
            Percentile::USUAL.map(|percentile| self.at(percentile).unwrap_or_default());
        Spread { count: self.count(), p50, p95, p99, p999, max }
    }

    /// Buckets that double in width, from the first that has a sample.
    pub fn buckets(&self) -> Vec<Bucket> {
        let buckets = self.0.iter_log(16, 2.0).map(|bucket| Bucket {
            up_to_ms: millis(bucket.value_iterated_to() + 1),
            count: bucket.count_since_last_iteration(),
        });
        buckets.skip_while(|bucket| bucket.count == 0).collect()
    }
}

impl Percentile {
    /// The median.
    pub const P50: Percentile = Percentile(50_000);
    /// One sample in a hundred is longer.
    pub const P99: Percentile = Percentile(99_000);
    /// One sample in a thousand is longer.
    pub const P999: Percentile = Percentile(99_900);
    /// The longest.
    pub const MAX: Percentile = Percentile(WHOLE);
    /// The percentiles of a [`Spread`], in its order.
    pub const USUAL: [Percentile; 5] =
        [Self::P50, Percentile(95_000), Self::P99, Self::P999, Self::MAX];
}

impl FromStr for Percentile {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Percentile, TextError> {
        let percent = match text.replace(['(', ')'], "").as_str() {
            "max" => Some(100.0),
            "med" | "median" => Some(50.0),
            "p999" => Some(99.9),
            "p9999" => Some(99.99),
            other => other.strip_prefix('p').and_then(|number| number.parse().ok()),
        };
        percent
            .filter(|percent| (0.001..=100.0).contains(percent))
            .map(|percent: f64| Percentile((percent * f64::from(PER_PERCENT)).round() as u32))
            .ok_or_else(|| {
                TextError::new("name a percentile such as p50, p95 or p99.9, or write max")
            })
    }
}

impl fmt::Display for Percentile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Percentile::MAX => f.write_str("max"),
            Percentile::P999 => f.write_str("p999"),
            Percentile(parts) => write!(f, "p{}", f64::from(parts) / f64::from(PER_PERCENT)),
        }
    }
}
