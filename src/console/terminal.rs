//! Saying and asking, a line at a time.

use std::fmt::Display;
use std::io::{self, BufRead, ErrorKind, Read, Write};

/// A longer line is passed over, and counts as one wrong answer.
const MAX_LINE_BYTES: u64 = 4096;

pub struct Terminal<'a> {
    pub input: Box<dyn BufRead + 'a>,
    pub output: Box<dyn Write + 'a>,
}

impl Terminal<'_> {
    pub fn say(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.output, "{}", text.to_string().trim_end_matches('\n'))
    }

    /// The trimmed answer, or [`ErrorKind::UnexpectedEof`] at the end of input.
    pub fn ask(&mut self, prompt: impl Display) -> io::Result<String> {
        write!(self.output, "{prompt}")?;
        self.output.flush()?;
        let mut line = Vec::new();
        match self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
            0 => Err(ErrorKind::UnexpectedEof.into()),
            MAX_LINE_BYTES if !line.ends_with(b"\n") => {
                self.input.skip_until(b'\n').map(|_| "...".into())
            }
            _ => Ok(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into()),
        }
    }
}
