//! A bot in a run.

use serde::{Deserialize, Serialize};

use crate::model::{Level, Name};
use crate::program::Program;
use crate::project::{Built, Project};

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
    /// The user has named a directory or a source file, which the run builds.
    Source(Project),
    /// A student has handed in this source. If it changes, its games are played again without asking.
    Submission(Project),
}

/// A student as the roster or the course's system names them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    pub id: Option<String>,
}

impl Student {
    /// The members of a group, as one entrant.
    pub fn of_group(members: &[Student]) -> Student {
        let names: Vec<_> = members.iter().map(|member| &*member.name).collect();
        let ids: Vec<_> = members.iter().filter_map(|member| member.id.as_deref()).collect();
        Student { name: names.join(" and "), id: (!ids.is_empty()).then(|| ids.join(" ")) }
    }
}

impl Entry {
    /// The level, if the entry is a house bot.
    pub fn house(&self) -> Option<Level> {
        if let Origin::House(level) = self.origin { Some(level) } else { None }
    }

    /// The source, if the run builds the entry. The entry's command is then only its arguments.
    pub fn project(&self) -> Option<&Project> {
        match &self.origin {
            Origin::Source(project) | Origin::Submission(project) => Some(project),
            Origin::Command | Origin::House(_) => None,
        }
    }

    /// The program of the entry's processes.
    pub(super) fn program(&self, built: Option<&Built>) -> Program {
        built.map_or(self.program.clone(), |built| built.program(&self.program))
    }

    /// What `--resume` compares first. The path of our own binary is no part of a house bot.
    pub(super) fn describe(&self) -> String {
        match &self.origin {
            Origin::Command => shell_words::join(&self.program.command),
            Origin::House(_) => shell_words::join(&self.program.command[1..]),
            Origin::Source(project) => {
                format!("source {} {}", project.digest, shell_words::join(&self.program.command))
                    .trim_end()
                    .into()
            }
            Origin::Submission(project) => format!("submission {}", project.digest),
        }
    }
}
