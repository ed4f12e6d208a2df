//! One copy of a program, from game to game. It is started again after it has been killed.

use std::sync::Arc;

use super::Program;
use super::child::Child;
use super::notes::Notes;
use super::restraint::{Duty, Restraint};
use super::stderr::Tail;
use crate::failure::{Failure, FailureKind};
use crate::model::Name;

/// More lines than this between two turns are a flood.
const MAX_LINES_PER_TURN: usize = 10_000;

/// A running copy of a [`Program`], which reads and writes lines.
pub struct Process {
    pub program: Program,
    /// The name under which the program plays.
    pub name: Name,
    /// Keeps the program from taking other programs' time, if any run beside it.
    pub restraint: Option<Arc<Restraint>>,
    pub(super) notes: Notes,
    /// `None` before the start, and after a kill.
    child: Option<Child>,
    stderr_tail: Tail,
    lines_this_turn: usize,
    /// Lets the program run while it owes a move.
    turn: Option<Duty>,
}

impl Process {
    /// The program is started only when it first gets ready for a game.
    pub fn new(program: Program, name: Name) -> Process {
        Process {
            program,
            name,
            restraint: None,
            notes: Notes::default(),
            child: None,
            stderr_tail: Tail::default(),
            lines_this_turn: 0,
            turn: None,
        }
    }

    /// What the program has said since this was last asked.
    pub fn take_notes(&mut self) -> Notes {
        let exchange = self.child.as_ref().map(Child::exchange).unwrap_or_default();
        Notes { stderr: self.stderr_tail.take(), exchange, ..std::mem::take(&mut self.notes) }
    }

    /// Kills the program. The next game starts it again.
    pub fn kill(&mut self) {
        (self.child, self.turn, self.lines_this_turn) = (None, None, 0);
    }

    pub(super) fn start(&mut self) -> Result<&mut Child, Failure> {
        let child = Child::start(&self.program, &self.stderr_tail, self.restraint.clone())?;
        Ok(self.child.insert(child))
    }

    pub(super) fn is_started(&self) -> bool {
        self.child.is_some()
    }

    pub(super) fn child(&mut self) -> Result<&mut Child, Failure> {
        self.child.as_mut().ok_or_else(|| FailureKind::Exited.into())
    }

    /// Lets the program run, even out of turn, until the result is dropped.
    pub(super) fn begin_duty(&self) -> Option<Duty> {
        self.restraint.as_ref().map(Restraint::begin_duty)
    }

    /// Lets the program run until it has moved. `moves_made` is `None` before the game.
    pub(super) fn begin_turn(&mut self, moves_made: Option<usize>) {
        (self.turn, self.lines_this_turn) = (self.begin_duty(), 0);
        (self.notes.turn, self.notes.last_line) = (moves_made, None);
    }

    pub(super) fn end_turn(&mut self) {
        (self.turn, self.notes.turn) = (None, None);
    }

    pub(super) async fn write(&mut self, text: &str) -> Result<(), Failure> {
        self.child()?.write(text).await
    }

    /// The next line that is not empty. This may be cancelled.
    pub(super) async fn read(&mut self) -> Result<String, Failure> {
        let line = self.child()?.read().await?;
        self.lines_this_turn += 1;
        if self.lines_this_turn > MAX_LINES_PER_TURN {
            return Err(FailureKind::Flooded.with("over 10,000 lines came in one turn"));
        }
        self.notes.line(&line);
        Ok(line)
    }

    /// Fails because `line` is not what was `wanted`, unless the program is run leniently.
    pub(super) fn reject(&mut self, line: &str, wanted: &str) -> Result<(), Failure> {
        if !self.program.is_lenient {
            return Err(Failure::garbage(line, wanted));
        }
        self.notes.pass_over(line);
        Ok(())
    }
}
