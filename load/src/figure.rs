//! The figures by which a run is judged.

use std::fmt;
use std::str::FromStr;

use super::operation::Operation;
use super::times::Percentile;
use crate::model::TextError;

/// One number of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    /// Moves a second.
    Rate,
    /// A percentile over every move and every command of a script.
    Latency(Percentile),
    /// A percentile of one operation.
    Row(Operation, Percentile),
}

impl Figure {
    /// What `--max-p99` limits.
    pub const P99: Figure = Figure::Latency(Percentile::P99);
    const CONNECT_P99: Figure = Figure::Row(Operation::Connect, Percentile::P99);
    /// The figures that every report has.
    pub const ALWAYS: [Figure; 6] = [
        Figure::Rate,
        Figure::Latency(Percentile::P50),
        Figure::P99,
        Figure::Latency(Percentile::P999),
        Figure::Latency(Percentile::MAX),
        Figure::CONNECT_P99,
    ];

    /// The figures by which a row is compared with a baseline's.
    pub fn of_row(operation: Operation) -> [Figure; 2] {
        [Percentile::P50, Percentile::P99].map(|percentile| Figure::Row(operation, percentile))
    }

    /// Whether the figure measures the time to connect.
    pub fn is_of_connecting(self) -> bool {
        matches!(self, Figure::Row(Operation::Connect, _))
    }

    /// The JSON pointers at which a report holds this figure.
    pub fn pointers(self) -> Vec<String> {
        match self {
            Figure::Rate => vec!["/moves_per_second".into()],
            Figure::Latency(percentile) => vec![format!("/latency_ms/{percentile}")],
            Figure::Row(operation, percentile) => {
                let mut pointers = vec![format!("/operations/{operation}/{percentile}")];
                if self.is_of_connecting() {
                    pointers.push(format!("/connect_ms/{percentile}"));
                }
                pointers
            }
        }
    }

    /// Formats a value of this figure, with its unit.
    pub fn show(self, value: f64) -> String {
        match self {
            Figure::Rate => format!("{value:.0} per second"),
            _ => format!("{} ms", show_millis(value)),
        }
    }
}

/// Milliseconds, with enough decimals to tell short times apart.
pub fn show_millis(value: f64) -> String {
    format!("{value:.*}", if value < 1.0 { 3 } else { 2 })
}

impl FromStr for Figure {
    type Err = TextError;

    /// Reads text in lower case, without spaces.
    fn from_str(text: &str) -> Result<Figure, TextError> {
        match text.rsplit_once([':', '-', '_']) {
            Some(("latency", percentile)) => Ok(Figure::Latency(percentile.parse()?)),
            Some((row, percentile)) => Ok(Figure::Row(row.parse()?, percentile.parse()?)),
            None if text == "rate" => Ok(Figure::Rate),
            None if text.parse::<Operation>().is_ok() => {
                Err(TextError::new(format!("add a percentile to the operation, as in {text}:p95")))
            }
            None => Ok(Figure::Latency(text.parse()?)),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match *self {
            Figure::Rate => "rate".into(),
            Figure::Latency(percentile) => percentile.to_string(),
            Figure::CONNECT_P99 => "connect-p99".into(),
            Figure::Row(operation, percentile) => format!("{operation}:{percentile}"),
        })
    }
}

impl serde::Serialize for Figure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
