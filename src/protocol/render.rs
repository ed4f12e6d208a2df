//! Outputs to bytes, in one connection's mode, style and line end.

use std::fmt::{self, Write};

use super::command::Mode;
use super::event::Event;
use super::output::Output;
use super::prose;
use super::reply::Reply;
use crate::picture::Style;

#[derive(Default)]
pub struct Renderer {
    mode: Mode,
    style: Option<Style>,
    uses_crlf: bool,
}

/// Lets `write!` append to bytes with no error to handle.
struct Appender<'a>(&'a mut Vec<u8>);

impl Write for Appender<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

impl Renderer {
    pub fn use_crlf(&mut self) {
        self.uses_crlf = true;
    }

    /// Takes outputs, and appends each to `bytes`.
    pub fn writing_to(&mut self, bytes: &mut Vec<u8>) -> impl FnMut(Output) {
        |output| self.render(&output, bytes)
    }

    fn render(&mut self, output: &Output, bytes: &mut Vec<u8>) {
        match output {
            Output::Reply(Reply::Mode(mode)) => self.mode = *mode,
            Output::Reply(Reply::Style(style)) => self.style = Some(*style),
            _ => {}
        }
        if self.mode != Mode::Human {
            match output {
                Output::Event(event) => self.write_event(event, bytes),
                Output::Reply(reply) => self.write_event(&reply.into(), bytes),
                Output::Note(_) => {}
            }
        }
        let words = match self.mode {
            Mode::Bot => None,
            Mode::Mixed => prose::beside(output, self.style),
            Mode::Human => prose::instead_of(output, self.style),
        };
        if let Some(words) = words {
            self.write_prose(&words, bytes);
        }
    }

    fn write_event(&self, event: &Event, bytes: &mut Vec<u8>) {
        let _ = event.write_to(&mut Appender(bytes));
        bytes.extend_from_slice(if self.uses_crlf { b"\r\n" } else { b"\n" });
    }

    fn write_prose(&self, text: &str, bytes: &mut Vec<u8>) {
        for line in text.lines() {
            let margin = match self.mode {
                Mode::Human => "",
                _ if line.is_empty() => "#",
                _ => "# ",
            };
            // Raw terminals draw a staircase for a bare LF.
            let _ = write!(Appender(bytes), "{margin}{line}\r\n");
        }
    }
}
