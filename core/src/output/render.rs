//! Outputs to bytes, in one connection's mode, style and line end.

use std::fmt::{self, Write};

use super::Output;
use super::reply::Reply;
use super::{display, narrator::Narrator};
use crate::protocol::{Event, Mode};

#[derive(Default)]
pub struct Renderer {
    mode: Mode,
    narrator: Narrator,
    uses_crlf: bool,
}

/// Lets `write!` append to bytes with no error to handle.
struct Appender<'a>(&'a mut Vec<u8>);

impl Write for Appender<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

impl Renderer {
    pub fn use_crlf(&mut self) {
        self.uses_crlf = true;
    }

    /// Appends the lines of `output` to `bytes`.
    pub fn render(&mut self, output: &Output, bytes: &mut Vec<u8>) {
        if let Output::Reply(Reply::Mode(mode)) = output {
            self.mode = *mode;
        }

        match (output, self.mode) {
            (_, Mode::Human | Mode::Colour) => {}
            (Output::Event(event), _) => self.write_event(event, bytes),
            (Output::Reply(reply), _) => self.write_event(&reply.into(), bytes),
            (Output::Note(note), Mode::Display) => {
                if let Some(line) = display::line(note) {
                    self.write_event(&Event::Other(line), bytes);
                }
            }
            (Output::Note(_), _) => {}
        }

        if let Some(words) = self.narrator.words_for(output, self.mode) {
            self.write_prose(&words, bytes);
        }
    }

    #[inline]
    fn write_event(&self, event: &Event, bytes: &mut Vec<u8>) {
        let _ = event.write_to(&mut Appender(bytes));
        bytes.extend_from_slice(if self.uses_crlf { b"\r\n" } else { b"\n" });
    }

    fn write_prose(&self, text: &str, bytes: &mut Vec<u8>) {
        for line in text.lines() {
            let margin = match self.mode {
                Mode::Human | Mode::Colour => "",
                _ if line.is_empty() => "#",
                _ => "# ",
            };
            // Raw terminals draw a staircase for a bare LF.
            let _ = write!(Appender(bytes), "{margin}{line}\r\n");
        }
    }
}
