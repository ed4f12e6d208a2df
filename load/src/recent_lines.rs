//! The last lines of a connection, which show what led to a fault.

use crate::model::notation::excerpt;

const KEPT_LINES: usize = 12;
/// More than the board and the legal moves of any game.
const MAX_SHOWN_LETTERS: usize = 800;

/// Lines are kept end to end, because a string for each would miss the cache on every line.
#[derive(Default)]
pub struct RecentLines {
    /// The [`KEPT_LINES`] that came before those in `newer`.
    older: String,
    newer: String,
    newer_count: usize,
}

impl RecentLines {
    /// `direction` is `> ` for a line that was sent, and `< ` for one that came.
    pub fn add(&mut self, direction: &str, line: &str) {
        if self.newer_count == KEPT_LINES {
            std::mem::swap(&mut self.older, &mut self.newer);
            self.newer.clear();
            self.newer_count = 0;
        }
        self.newer.push_str(direction);
        self.newer.push_str(line);
        self.newer.push('\n');
        self.newer_count += 1;
    }

    /// The last lines, oldest first, each [`masked`].
    pub fn shown(&self) -> Vec<String> {
        let older = self.older.split_terminator('\n').skip(self.newer_count);
        let lines = older.chain(self.newer.split_terminator('\n'));
        lines.map(|line| masked(line).chars().take(MAX_SHOWN_LETTERS).collect()).collect()
    }
}

/// Makes `text` safe for a CI log: replaces control characters, and shortens keys and tokens.
pub fn masked(text: &str) -> String {
    let is_gap = |letter: char| !letter.is_ascii_alphanumeric();
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(is_gap);
        let is_secret = word.len() == 32 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_secret { excerpt(word) + &piece[word.len()..] } else { piece.into() }
    };
    text.replace(char::is_control, "?").split_inclusive(is_gap).map(mask).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_are_kept_and_they_hold_no_secret() {
        let (mut lines, key) = (RecentLines::default(), "0123456789abcdef".repeat(2));
        for _ in 0..20 {
            lines.add("< ", &format!("OK REGISTER ann key={key}"));
            lines.add("> ", &format!("LOGIN a\x1bn {key}"));
        }
        assert_eq!(
            lines.shown(),
            ["< OK REGISTER ann key=012345...", "> LOGIN a?n 012345..."].repeat(6)
        );
    }
}
