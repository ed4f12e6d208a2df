//! Starts the log of the `noughts` command. A program that embeds the server has its own subscriber.

use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::prelude::*;

use super::fields::Fields;
use super::writer::LogWriter;
use crate::gauges::Gauges;

/// The form of log lines.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Writes the same timestamp as tracing's default timer, at a fraction of the cost.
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
pub fn start(filter: Targets, format: LogFormat, gauges: Arc<Gauges>) -> io::Result<impl Drop> {
    let (writer, last_flush) = LogWriter::start(io::stderr(), gauges)?;
    let lines =
        tracing_subscriber::fmt::layer().with_writer(writer).with_ansi(false).with_timer(Timestamp);
    let registry = tracing_subscriber::registry().with(filter);
    match format {
        LogFormat::Text => registry.with(lines.with_target(false).fmt_fields(Fields)).init(),
        LogFormat::Json => registry.with(lines.json().flatten_event(true)).init(),
    }
    Ok(last_flush)
}
