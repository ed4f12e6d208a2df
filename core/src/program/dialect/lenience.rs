//! Tells a program's moves from what it prints for debugging.
//!
//! A bare `5` may be either. The first such line is held back for part of the turn. If a `MOVE` comes
//! meanwhile, bare numbers are debugging from then on. Otherwise they are the program's moves.

use std::time::Duration;

use tokio::time::Instant;

use super::Said;
use crate::program::notes::Notes;
use crate::protocol::{Request, Verb};

const MAX_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Lenience {
    style: MoveStyle,
    /// The time half-way through the current turn.
    deadline: Option<Instant>,
}

/// How the program writes its moves.
#[derive(Default)]
enum MoveStyle {
    #[default]
    Unknown,
    /// This line is the program's move, unless a `MOVE` follows it.
    Holding(String),
    Bare,
    WithVerb,
}

impl Lenience {
    pub fn begin_turn(&mut self, time: Duration, notes: &mut Notes) {
        self.deadline = Some(Instant::now() + (time / 2).min(MAX_WAIT));
        if let MoveStyle::Holding(line) = &self.style {
            notes.pass_over(line);
            self.style = MoveStyle::Unknown;
        }
    }

    /// When to stop waiting for a line, and to [take the held line](Lenience::take_held).
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline.filter(|_| matches!(self.style, MoveStyle::Holding(_)))
    }

    pub fn take_held(&mut self) -> Said {
        match std::mem::replace(&mut self.style, MoveStyle::Bare) {
            MoveStyle::Holding(line) => Said::Command(Verb::Move, line),
            _ => Said::Nothing,
        }
    }

    /// What `line` counts as, where it would have this `meaning` from a program that prints no debugging.
    pub fn sift(&mut self, line: &str, meaning: Option<Said>, notes: &mut Notes) -> Said {
        let is_well_formed = !matches!(Request::read(line), Some(Request::Malformed(..)));
        let Some(said) = meaning.filter(|_| is_well_formed) else {
            notes.pass_over(line);
            return Said::Nothing;
        };
        if !matches!(said, Said::Command(Verb::Move, _)) {
            return said;
        }

        if let MoveStyle::Holding(earlier) = &self.style {
            notes.pass_over(earlier);
        }
        if line.starts_with(['M', 'm']) {
            self.style = MoveStyle::WithVerb;
            return said;
        }
        match self.style {
            MoveStyle::Bare => return said,
            MoveStyle::WithVerb => notes.pass_over(line),
            _ => self.style = MoveStyle::Holding(line.into()),
        }
        Said::Nothing
    }
}

#[cfg(test)]
mod tests {
    use super::super::noughts::meaning_of;
    use super::*;

    fn moves_among(lenience: &mut Lenience, notes: &mut Notes, lines: &[&str]) -> Vec<String> {
        let as_move = |line: &&str| match lenience.sift(line, meaning_of(line), notes) {
            Said::Command(Verb::Move, line) => Some(line),
            _ => None,
        };
        lines.iter().filter_map(as_move).collect()
    }

    #[test]
    fn numbers_are_debugging_to_a_program_that_says_move() {
        let (lenience, notes) = &mut Default::default();
        let lines = ["thinking", "7", "Move number 3", "[1, 2]", "MOVE 1 1", "-4", "0 2", "move 2"];
        assert_eq!(moves_among(lenience, notes, &lines), ["MOVE 1 1", "move 2"]);
        assert_eq!(notes.passed_over.as_deref(), Some("thinking"));
    }

    #[test]
    fn numbers_are_the_moves_of_a_program_that_says_nothing_else() {
        let (lenience, notes) = (&mut Lenience::default(), &mut Notes::default());
        lenience.begin_turn(Duration::from_secs(1), notes);
        assert!(moves_among(lenience, notes, &["1 1"]).is_empty() && lenience.deadline().is_some());
        assert_eq!(lenience.take_held(), Said::Command(Verb::Move, "1 1".into()));
        assert_eq!(moves_among(lenience, notes, &["hm", "5"]), ["5"]);
    }
}
