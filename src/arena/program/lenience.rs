//! Tells a program's moves from what it prints for debugging.
//!
//! A bare `5` may be either. The first such line is held back for part of the turn: if a `MOVE` comes
//! meanwhile, bare numbers are debugging from then on, and otherwise they are the program's moves.

use std::time::Duration;

use tokio::time::Instant;

use crate::arena::dialect::{self, ProgramOutput};
use crate::protocol::{Request, Verb};

const MAX_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Lenience {
    style: Style,
    /// Half-way through the turn in hand.
    deadline: Option<Instant>,
    /// The first line that has been passed over, since this was last taken.
    pub passed_over: Option<String>,
}

/// How the program writes its moves.
#[derive(Default)]
enum Style {
    #[default]
    Unknown,
    /// This line is its move, unless a better one comes.
    Holding(String),
    Bare,
    WithVerb,
}

impl Lenience {
    pub fn begin_turn(&mut self, time: Duration) {
        self.deadline = Some(Instant::now() + (time / 2).min(MAX_WAIT));
        if let Style::Holding(line) = &self.style {
            self.pass_over(&line.clone());
            self.style = Style::Unknown;
        }
    }

    /// When to stop waiting for a line, and [take the held one](Lenience::take_held).
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline.filter(|_| matches!(self.style, Style::Holding(_)))
    }

    pub fn take_held(&mut self) -> ProgramOutput {
        match std::mem::replace(&mut self.style, Style::Bare) {
            Style::Holding(line) => ProgramOutput::Command(Verb::Move, line),
            _ => ProgramOutput::Nothing,
        }
    }

    /// Reads a line in the wire's own dialect.
    pub fn read(&mut self, line: &str) -> ProgramOutput {
        let is_well_formed = !matches!(Request::read(line), Some(Request::Malformed(..)));
        let output = match dialect::read_native(line) {
            Ok(output) if is_well_formed => output,
            _ => return self.pass_over(line),
        };
        if !matches!(output, ProgramOutput::Command(Verb::Move, _)) {
            return output;
        }

        let has_verb = line.starts_with(['M', 'm']);
        match &self.style {
            Style::Bare if !has_verb => return output,
            Style::WithVerb if !has_verb => return self.pass_over(line),
            Style::Holding(earlier) => drop(self.pass_over(&earlier.clone())),
            _ => {}
        }
        if has_verb {
            self.style = Style::WithVerb;
            output
        } else {
            self.style = Style::Holding(line.into());
            ProgramOutput::Nothing
        }
    }

    pub fn pass_over(&mut self, line: &str) -> ProgramOutput {
        self.passed_over.get_or_insert_with(|| line.chars().take(60).collect());
        ProgramOutput::Nothing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moves_among(lenience: &mut Lenience, lines: &[&str]) -> Vec<String> {
        let as_move = |output| match output {
            ProgramOutput::Command(Verb::Move, line) => Some(line),
            _ => None,
        };
        lines.iter().filter_map(|line| as_move(lenience.read(line))).collect()
    }

    #[test]
    fn numbers_are_debugging_to_a_program_that_says_move() {
        let lenience = &mut Lenience::default();
        let lines = ["thinking", "7", "Move number 3", "[1, 2]", "MOVE 1 1", "-4", "0 2", "move 2"];
        assert_eq!(moves_among(lenience, &lines), ["MOVE 1 1", "move 2"]);
        assert_eq!(lenience.passed_over.as_deref(), Some("thinking"));
    }

    #[test]
    fn numbers_are_the_moves_of_a_program_that_says_nothing_else() {
        let lenience = &mut Lenience::default();
        lenience.begin_turn(Duration::from_secs(1));
        assert!(moves_among(lenience, &["1 1"]).is_empty() && lenience.deadline().is_some());
        assert_eq!(lenience.take_held(), ProgramOutput::Command(Verb::Move, "1 1".into()));
        assert_eq!(moves_among(lenience, &["hm", "5"]), ["5"]);
    }
}
