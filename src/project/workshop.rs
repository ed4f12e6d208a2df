//! The directory in which a build runs its commands, within one limit of time.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::language::Language;
use crate::failure::Failure;
use crate::program::{Program, Workplace, run_to_end};
use crate::sys;

/// Compilers need more memory than bots do.
const MIN_MEMORY_MB: u64 = 2048;

/// A copy of a project, and the commands that have been run in it.
pub struct Workshop<'a> {
    pub folder: &'a Path,
    /// The language whose tools ran last, if the project has no commands of its own.
    pub language: Option<Language>,
    /// The command that compiled the bot, and what it printed.
    pub log: String,
    /// Commands run in the bot's sandbox.
    bot: &'a Program,
    time_left: Duration,
}

/// Why a build has failed.
pub enum BuildError {
    Command {
        command: Vec<String>,
        output: String,
        failure: Failure,
    },
    /// The project is at fault, and no command has failed.
    Project(Failure),
    /// Our own reading or writing has failed.
    Files(io::Error),
}

impl From<Failure> for BuildError {
    fn from(failure: Failure) -> BuildError {
        BuildError::Project(failure)
    }
}

impl From<io::Error> for BuildError {
    fn from(error: io::Error) -> BuildError {
        BuildError::Files(error)
    }
}

/// A command and its output, as a build's log shows them.
pub fn log_entry(command: &[String], output: &str) -> String {
    // A script that is passed as an argument would bury the output.
    let words = command.iter().map(|word| if word.contains('\n') { "..." } else { word });
    format!("$ {}\n{output}", shell_words::join(words))
}

impl<'a> Workshop<'a> {
    /// A workshop in `folder`, whose commands have `time` in all.
    pub fn new(folder: &'a Path, bot: &'a Program, time: Duration) -> Workshop<'a> {
        Workshop { folder, language: None, log: String::new(), bot, time_left: time }
    }

    /// Runs a command, and returns what it printed.
    pub async fn run(&mut self, command: Vec<String>) -> Result<String, BuildError> {
        let program = Program {
            command: sys::with_stdout_on_stderr(&command),
            workplace: Workplace::Build(self.folder.into()),
            max_memory_mb: self.bot.max_memory_mb.map(|limit| limit.max(MIN_MEMORY_MB)),
            ..self.bot.clone()
        };
        match run_to_end(program, &mut self.time_left).await {
            (Ok(()), output) => Ok(output),
            (Err(failure), output) => Err(BuildError::Command { command, output, failure }),
        }
    }

    /// Runs these commands in turn until one succeeds, and returns that command. If all fail, the
    /// error is the first command's.
    pub async fn compile(
        &mut self,
        commands: impl IntoIterator<Item = Vec<String>>,
    ) -> Result<Vec<String>, BuildError> {
        let (mut tried, mut first_error) = (Vec::new(), None);
        for command in commands {
            if tried.contains(&command) {
                continue;
            }
            match self.run(command.clone()).await {
                Ok(output) => {
                    self.log = log_entry(&command, &output);
                    return Ok(command);
                }
                Err(error) => first_error.get_or_insert(error),
            };
            tried.push(command);
        }
        first_error.map_or(Ok(Vec::new()), Err)
    }
}
