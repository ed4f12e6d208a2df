//! What the subcommands that report have in common.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

/// Prints a report as text or as one line of JSON.
pub fn report(report: &(impl Display + serde::Serialize), as_json: bool) -> anyhow::Result<()> {
    let text = if as_json { serde_json::to_string(report)? + "\n" } else { report.to_string() };
    print(&text)
}

/// Prints a text. A closed pipe is not an error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(cannot_print(error).into()),
        _ => Ok(()),
    }
}

/// Adds advice to a failed write to standard output. The error keeps its kind, so that a closed pipe
/// is still recognised.
pub fn cannot_print(error: io::Error) -> io::Error {
    let advice = "Check the free space where the output goes, or redirect it to another file";
    io::Error::new(error.kind(), format!("cannot write to standard output: {error}. {advice}"))
}

/// Prints a line on standard error, after `noughts: `.
pub fn warn(text: &str) {
    let _ = writeln!(io::stderr(), "noughts: {text}");
}

/// The style of a bar whose message needs the whole line.
pub fn text_only() -> ProgressStyle {
    ProgressStyle::with_template("{wide_msg}").unwrap_or_else(|_| ProgressStyle::default_spinner())
}

/// A bar on standard error, which is drawn only on a terminal and cleared when dropped.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:30}] {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style.progress_chars("=> "))
}
