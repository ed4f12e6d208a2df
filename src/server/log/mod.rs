//! The log: what is written, and how it leaves without holding up play.

mod connection;
pub mod events;
mod rate_limit;
mod redact;
mod writer;

use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::prelude::*;

pub use self::connection::{Asked, ConnectionLog, ConnectionNumber};
use self::writer::LogWriter;
use crate::gauges::Gauges;

/// The form of log lines.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The usual form, at a fraction of the usual cost.
struct Timestamp;

impl FormatTime for Timestamp {
    fn format_time(&self, line: &mut Writer) -> std::fmt::Result {
        write!(
            line,
            "{}",
            humantime::format_rfc3339_micros(SystemTime::now().max(SystemTime::UNIX_EPOCH))
        )
    }
}

/// Starts logging to standard error. Dropping the result writes what is left.
pub fn start(filter: Targets, format: Format, gauges: Arc<Gauges>) -> io::Result<impl Drop> {
    let (writer, last_flush) = LogWriter::start(io::stderr(), gauges)?;
    let lines =
        tracing_subscriber::fmt::layer().with_writer(writer).with_ansi(false).with_timer(Timestamp);
    let registry = tracing_subscriber::registry().with(filter);
    match format {
        Format::Text => registry.with(lines.with_target(false)).init(),
        Format::Json => registry.with(lines.json().flatten_event(true)).init(),
    }
    Ok(last_flush)
}
