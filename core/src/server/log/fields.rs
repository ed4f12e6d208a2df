//! The fields of a line of the text log. The usual formatter costs a fifth of a move's own work.

use std::fmt::{self, Debug, Write};

use tracing::field::{Field, Visit};
use tracing_subscriber::field::RecordFields;
use tracing_subscriber::fmt::format::{FormatFields, Writer};

/// Writes the message, and then `name=value` for each other field.
pub struct Fields;

impl<'line> FormatFields<'line> for Fields {
    fn format_fields<R: RecordFields>(&self, line: Writer<'line>, fields: R) -> fmt::Result {
        let mut visitor = Visitor { line, is_first: true, outcome: Ok(()) };
        fields.record(&mut visitor);
        visitor.outcome
    }
}

struct Visitor<'a> {
    line: Writer<'a>,
    is_first: bool,
    outcome: fmt::Result,
}

impl Visitor<'_> {
    fn add(&mut self, field: &Field, write_value: impl FnOnce(&mut Self) -> fmt::Result) {
        let write = || {
            if !std::mem::take(&mut self.is_first) {
                self.line.write_str(" ")?;
            }
            if field.name() != "message" {
                self.line.write_str(field.name())?;
                self.line.write_str("=")?;
            }
            write_value(self)
        };
        let outcome = { write }();
        self.outcome = self.outcome.and(outcome);
    }
}

impl Visit for Visitor<'_> {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field, |it| it.line.write_str(itoa::Buffer::new().format(value)));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.add(field, |it| write!(it, "{value:?}"));
    }
}

/// Escapes control characters, so that no value can start a line or command a terminal.
impl Write for Visitor<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return self.line.write_str(text);
        }
        for letter in text.chars() {
            if letter.is_control() {
                write!(self.line, "{}", letter.escape_default())?;
            } else {
                self.line.write_char(letter)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, pipe};
    use std::sync::Arc;

    use super::*;

    #[test]
    fn a_line_has_the_usual_form_and_no_control_character() {
        let (mut reader, writer) = pipe().unwrap();
        let lines = tracing_subscriber::fmt().with_writer(Arc::new(writer)).fmt_fields(Fields);
        tracing::subscriber::with_default(lines.with_ansi(false).finish(), || {
            tracing::info!(row = 2_u8, name = "a \"b\"", why = %"é\n", "move {}", "\x1b[0m");
        });
        let mut line = String::new();
        reader.read_to_string(&mut line).unwrap();
        assert!(
            line.ends_with(": move \\u{1b}[0m row=2 name=\"a \\\"b\\\"\" why=é\\n\n"),
            "{line}"
        );
    }
}
