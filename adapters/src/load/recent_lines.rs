//! The last lines of a connection, which show what led to a fault.

use std::collections::VecDeque;

use crate::model::notation::excerpt;

const KEPT_LINES: usize = 12;
/// More than the board and the legal moves of any game.
const MAX_SHOWN_LETTERS: usize = 800;

#[derive(Default)]
pub struct RecentLines(VecDeque<String>);

impl RecentLines {
    /// `direction` is `> ` for a line that was sent, and `< ` for one that came.
    pub fn add(&mut self, direction: &str, line: &str) {
        let oldest = if self.0.len() == KEPT_LINES { self.0.pop_front() } else { None };
        let mut text = oldest.unwrap_or_default();
        text.clear();
        text.extend([direction, line]);
        self.0.push_back(text);
    }

    /// The oldest first, each [`masked`].
    pub fn shown(&self) -> Vec<String> {
        self.0.iter().map(|line| masked(line).chars().take(MAX_SHOWN_LETTERS).collect()).collect()
    }
}

/// Fit for a CI's log: with no control character, and no more of a key or a token than its start.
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
