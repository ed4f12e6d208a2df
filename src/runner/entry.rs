//! A bot in a run.

use crate::model::{Level, Name};
use crate::program::Program;
use crate::project::Project;

/// A bot in a run.
pub struct Entry {
    pub name: Name,
    pub program: Program,
    pub origin: Origin,
    pub student: Student,
}

/// Where an entry's program comes from.
pub enum Origin {
    /// The user has given its command.
    Command,
    House(Level),
    /// The run builds the program from this source.
    Submission(Project),
}

/// A student as the roster or the course's system names them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Student {
    pub name: String,
    pub id: Option<String>,
}

impl Entry {
    /// The level, if the entry is a house bot.
    pub fn house(&self) -> Option<Level> {
        if let Origin::House(level) = self.origin { Some(level) } else { None }
    }

    /// The source, if the entry is a submission.
    pub fn submission(&self) -> Option<&Project> {
        if let Origin::Submission(project) = &self.origin { Some(project) } else { None }
    }

    /// The program of one of the entry's processes. Copies of a house bot must not all choose alike.
    pub(super) fn copy(&self, number: usize) -> Program {
        let mut program = self.program.clone();
        if self.house().is_some() {
            program.command.push(format!("--copy={number}"));
        }
        program
    }

    /// What `--resume` compares first. The path of our own binary is no part of a house bot.
    pub(super) fn describe(&self) -> String {
        match &self.origin {
            Origin::Command => shell_words::join(&self.program.command),
            Origin::House(_) => shell_words::join(&self.program.command[1..]),
            Origin::Submission(project) => format!("submission {}", project.digest),
        }
    }
}
