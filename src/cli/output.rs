//! What the subcommands that report have in common.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

/// Prints a report as text or as one line of JSON.
pub fn report(report: &(impl Display + serde::Serialize), as_json: bool) -> anyhow::Result<()> {
    let text = if as_json { serde_json::to_string(report)? + "\n" } else { report.to_string() };
    print(&text)
}

/// Prints a text. That nobody reads it is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Says something on standard error, in the program's name.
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
