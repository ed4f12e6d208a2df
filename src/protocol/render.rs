//! Outputs to bytes, in one connection's mode, style and line end.

use std::fmt::{self, Write};

use super::command::Mode;
use super::event::Event;
use super::output::Output;
use super::prose;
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

    pub fn render(&mut self, output: &Output, bytes: &mut Vec<u8>) {
        match output {
            Output::Event(event) => self.render_event(event, bytes),
            Output::Note(_) if self.mode == Mode::Bot => {}
            Output::Note(note) => self.render_prose(Some(prose::of_note(note, self.style)), bytes),
            Output::Mode(mode) => self.mode = *mode,
            Output::Style(style) => self.style = Some(*style),
        }
    }

    fn render_event(&self, event: &Event, bytes: &mut Vec<u8>) {
        if self.mode == Mode::Human {
            return self.render_prose(prose::instead_of_event(event), bytes);
        }
        let _ = event.write_to(&mut Appender(bytes));
        bytes.extend_from_slice(if self.uses_crlf { b"\r\n" } else { b"\n" });
        if self.mode == Mode::Mixed {
            self.render_prose(prose::beside_event(event), bytes);
        }
    }

    fn render_prose(&self, text: Option<String>, bytes: &mut Vec<u8>) {
        for line in text.iter().flat_map(|text| text.lines()) {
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
