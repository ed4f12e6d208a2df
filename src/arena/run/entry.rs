//! A bot that is ready to be started.

use crate::arena::program::EngineSpec;
use crate::arena::submissions::{Student, Submission};
use crate::model::{Level, Name};

pub struct Entry {
    pub name: Name,
    pub engine: EngineSpec,
    /// Whether it may compute out of turn.
    pub may_ponder: bool,
    pub(super) house: Option<Level>,
    /// As the roster or the course's system has them.
    pub(super) student: Student,
    /// What its folder is built from.
    pub(super) submission: Option<Submission>,
}

impl Entry {
    pub(super) fn of_program(name: Name, engine: EngineSpec) -> Entry {
        Entry {
            name,
            engine,
            may_ponder: true,
            house: None,
            student: Student::default(),
            submission: None,
        }
    }

    pub(super) fn spec_of_copy(&self, copy: usize) -> EngineSpec {
        let mut spec = self.engine.clone();
        if self.house.is_some() {
            spec.command.push(format!("--copy={copy}"));
        }
        spec
    }

    /// Its command, less the path of a house bot, which changes nothing; or its submission's digest.
    pub(super) fn describe(&self) -> String {
        match &self.submission {
            Some(submission) => format!("submission {}", submission.digest),
            None => shell_words::join(&self.engine.command[usize::from(self.house.is_some())..]),
        }
    }
}
