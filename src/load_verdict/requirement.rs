//! What may be required of a figure.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::load::Figure;
use crate::model::TextError;
use crate::model::notation::parse_seconds;

/// Latencies are shown in milliseconds and other flags take seconds, so a bare number is unclear.
pub fn parse_latency(text: &str) -> Result<Duration, TextError> {
    let text = text.trim().to_lowercase();
    let units = [("us", 1_000_000), ("µs", 1_000_000), ("ms", 1000), ("s", 1)];
    let read = |(unit, in_a_second): (&str, u32)| {
        Some(parse_seconds(text.strip_suffix(unit)?).ok()? / in_a_second)
    };
    units
        .into_iter()
        .find_map(read)
        .ok_or_else(|| TextError::new("give a time with its unit, as in 20ms or 0.5s"))
}

fn parse_rate(text: &str) -> Result<f64, TextError> {
    match text.trim_end_matches("/s").parse::<f64>() {
        Ok(rate) if rate.is_finite() && rate >= 0.0 => Ok(rate),
        _ => Err(TextError::new("give the rate in plain digits, as in 5000")),
    }
}

/// A minimum for the rate, or a maximum for a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    pub figure: Figure,
    /// In moves a second, or in milliseconds.
    limit: f64,
    allows_limit: bool,
}

impl Threshold {
    /// Requires that `figure` is no longer than `time`.
    pub fn at_most(figure: Figure, time: Duration) -> Threshold {
        Threshold { figure, limit: time.as_nanos() as f64 / 1e6, allows_limit: true }
    }

    /// `value` is in moves a second, or in milliseconds.
    pub fn is_met_by(self, value: f64) -> bool {
        let is_better =
            if self.figure == Figure::Rate { value > self.limit } else { value < self.limit };
        is_better || (self.allows_limit && value == self.limit)
    }
}

impl FromStr for Threshold {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Threshold, TextError> {
        let text = text
            .to_lowercase()
            .replace(char::is_whitespace, "")
            .replace('≥', ">=")
            .replace('≤', "<=");
        let advice = || {
            TextError::new(
                "write a limit in quotes, such as 'rate>=5000', 'p99<2ms' or 'result:p95<50ms'",
            )
        };
        let [sign, other] = if text.starts_with("rate") { ['>', '<'] } else { ['<', '>'] };
        // The report calls the rate `moves`.
        if text.starts_with("moves") {
            return Err(advice());
        }
        if text.contains(other) {
            return Err(TextError::new(
                "the comparison is the wrong way round. Use > for the rate and < for a time, \
                 as in 'rate>=5000' or 'p99<2ms'",
            ));
        }
        let (figure, limit) = text.split_once(sign).ok_or_else(advice)?;
        let figure = figure.parse()?;
        let (allows_limit, limit) = (limit.starts_with('='), limit.trim_start_matches('='));
        let limit = match figure {
            Figure::Rate => parse_rate(limit)?,
            _ => Threshold::at_most(figure, parse_latency(limit)?).limit,
        };
        Ok(Threshold { figure, allows_limit, limit })
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, unit) = if self.figure == Figure::Rate { ('>', "") } else { ('<', "ms") };
        let equals = if self.allows_limit { "=" } else { "" };
        write!(f, "{}{sign}{equals}{}{unit}", self.figure, self.limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_is_read_as_people_type_it_unless_it_is_ambiguous() {
        for (text, meant) in [
            (" Rate ≥ 5000/s", "rate>=5000"),
            ("rate>5e3", "rate>5000"),
            ("P99.9 < 0.5 s", "p999<500ms"),
            ("connect_p99<=300us", "connect-p99<=0.3ms"),
            ("Result: P95 < 50 ms", "result:p95<50ms"),
            ("LOGIN:p(99.95)<1s", "login:p99.95<1000ms"),
            ("result-command:p100<1s", "result-command:max<1000ms"),
        ] {
            assert_eq!(text.parse::<Threshold>().unwrap().to_string(), meant);
        }
        for text in [
            "rate",
            "rate<5000",
            "rate>=5,000",
            "rate>=nan",
            "p50<2",
            "p50>2ms",
            "p150<2ms",
            "reslut:p95<2ms",
            "result<2ms",
            "max<-1s",
        ] {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_an_equals_sign_allows_the_limit_itself() {
        let met = |text: &str| {
            [1.0, 2.0, 3.0].map(|value| text.parse::<Threshold>().unwrap().is_met_by(value))
        };
        assert_eq!([met("rate>2"), met("rate>=2")], [[false, false, true], [false, true, true]]);
        assert_eq!([met("max<2ms"), met("max<=2ms")], [[true, false, false], [true, true, false]]);
    }
}
