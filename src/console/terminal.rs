//! Prints lines to standard output, and reads answers from standard input.

use std::fmt::Display;
use std::io::{self, BufRead, ErrorKind, Read, Write};

/// A longer line is discarded, and counts as one wrong answer.
const MAX_LINE_BYTES: u64 = 4096;

pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", text.to_string().trim_end_matches('\n')).map_err(cannot_write)
}

/// Keeps the kind of the error, so that a closed pipe still ends the program quietly.
fn cannot_write(error: io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot write to standard output: {error}. Run the command in a terminal"),
    )
}

fn cannot_read(error: io::Error) -> io::Error {
    let advice = "Type the moves, or redirect them from a text file";
    io::Error::new(error.kind(), format!("cannot read standard input: {error}. {advice}"))
}

/// The trimmed answer, or [`ErrorKind::UnexpectedEof`] at the end of input.
pub fn ask(prompt: &str) -> io::Result<String> {
    write!(io::stdout(), "{prompt}").and_then(|()| io::stdout().flush()).map_err(cannot_write)?;
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
    match length.map_err(cannot_read)? as u64 {
        0 => Err(ErrorKind::UnexpectedEof.into()),
        MAX_LINE_BYTES if !line.ends_with(b"\n") => {
            input.skip_until(b'\n').map(|_| "...".into()).map_err(cannot_read)
        }
        _ => Ok(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into()),
    }
}
