//! The line being typed: erasing keys work, and escape sequences and BOMs leave no trace.

use crate::protocol::MAX_LINE_BYTES;

pub const BACKSPACE: u8 = 0x08;
pub const KILL_LINE: u8 = 0x15;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Default)]
enum Escape {
    #[default]
    None,
    Begun,
    /// Parameters go by until a final byte.
    Sequence,
}

#[derive(Default)]
pub struct LineEditor {
    line: Vec<u8>,
    escape: Escape,
}

impl LineEditor {
    /// Takes any byte but a line end.
    pub fn press(&mut self, byte: u8) {
        self.escape = match (self.escape, byte) {
            (_, ESCAPE) => Escape::Begun,
            (Escape::Begun, b'[' | b'O') | (Escape::Begun | Escape::Sequence, b' '..=b'/') => {
                Escape::Sequence
            }
            (Escape::Sequence, b'0'..=b'?') => Escape::Sequence,
            (Escape::Begun | Escape::Sequence, b'0'..=b'~') => Escape::None,
            _ => {
                self.edit(byte);
                Escape::None
            }
        };
    }

    fn edit(&mut self, byte: u8) {
        match byte {
            BACKSPACE | DELETE => {
                let last = self.line.utf8_chunks().last();
                let letter = last.filter(|chunk| chunk.invalid().is_empty());
                let width = letter.and_then(|chunk| chunk.valid().chars().next_back());
                self.line.truncate(self.line.len().saturating_sub(width.map_or(1, char::len_utf8)));
            }
            KILL_LINE => self.line.clear(),
            _ => {
                self.line.push(byte);
                if self.line.ends_with(BOM) {
                    self.line.truncate(self.line.len() - BOM.len());
                }
            }
        }
    }

    /// Whether nothing has been typed, not even the start of an escape sequence.
    pub fn is_idle(&self) -> bool {
        self.line.is_empty() && matches!(self.escape, Escape::None)
    }

    pub fn line(&self) -> &[u8] {
        &self.line
    }

    /// Whether the line is past the limit, with more than what may yet prove a BOM.
    pub fn has_overflowed(&self) -> bool {
        self.line.get(MAX_LINE_BYTES..).is_some_and(|excess| !BOM.starts_with(excess))
    }

    pub fn clear(&mut self) {
        self.line.clear();
        self.escape = Escape::None;
    }
}
