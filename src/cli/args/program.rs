//! The flags that name a program and how it speaks.

use std::path::PathBuf;
use std::time::Duration;

use super::conduct::{ConductArgs, Precaution};
use crate::arena::run::own_folder;
use crate::arena::{Dialect, EngineSpec, Launch, Stderr, Workplace};
use crate::model::notation::parse_time_limit;

#[derive(clap::Args)]
pub struct EngineArgs {
    #[command(flatten)]
    speech: DialectArgs,
    /// The program and its arguments, which are run with no shell
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
}

#[derive(clap::Args)]
pub struct DialectArgs {
    /// What the program speaks on its standard input and output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub dialect: Dialect,
    /// The most that a gomocup engine is told it may think [default: 1, or 0.1 for check]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    engine_time: Option<Duration>,
    #[command(flatten)]
    start: StartTimeArg,
    /// The folder in which the program runs, and all that it sees of your files in a sandbox
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    conduct: ConductArgs,
    /// Show each line that the program reads (<) and writes (>)
    #[arg(long)]
    trace: bool,
}

#[derive(clap::Args)]
pub struct StartTimeArg {
    /// How long a program has to start, which is charged to no move
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_time_limit)]
    pub start_time: Duration,
}

impl EngineArgs {
    pub fn dialect(&self) -> Dialect {
        self.speech.dialect
    }

    pub fn spec(&self, usual_time: Duration, stderr: Stderr) -> anyhow::Result<EngineSpec> {
        self.speech.spec(&self.command, usual_time, stderr)
    }
}

impl DialectArgs {
    pub fn spec(
        &self,
        command: &[String],
        usual_time: Duration,
        stderr: Stderr,
    ) -> anyhow::Result<EngineSpec> {
        let folder = self.dir.as_deref().map(own_folder).transpose()?;
        let name = "the program".into();
        let launch =
            Launch { name, command: command.to_vec(), folder: folder.clone(), build: None };
        Ok(EngineSpec {
            workplace: folder.map_or(Workplace::Current, Workplace::Folder),
            conduct: self.conduct.conduct(Precaution::None, &[], &[launch])?,
            command: command.to_vec(),
            dialect: self.dialect,
            think: self.engine_time.unwrap_or(usual_time),
            start_time: self.start.start_time,
            stderr: if self.trace { Stderr::Shown } else { stderr },
            is_traced: self.trace,
        })
    }
}
