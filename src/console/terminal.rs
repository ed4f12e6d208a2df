//! Saying and asking, a line at a time.

use std::fmt::Display;
use std::io::{self, BufRead, ErrorKind, Read, Write};

/// A longer line is passed over, and counts as one wrong answer.
const MAX_LINE_BYTES: u64 = 4096;

pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", text.to_string().trim_end_matches('\n'))
}

/// The trimmed answer, or [`ErrorKind::UnexpectedEof`] at the end of input.
pub fn ask(prompt: &str) -> io::Result<String> {
    write!(io::stdout(), "{prompt}")?;
    io::stdout().flush()?;
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
        0 => Err(ErrorKind::UnexpectedEof.into()),
        MAX_LINE_BYTES if !line.ends_with(b"\n") => input.skip_until(b'\n').map(|_| "...".into()),
        _ => Ok(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into()),
    }
}
