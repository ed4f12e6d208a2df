//! The flags of a command that runs one program.

use std::path::PathBuf;
use std::time::Duration;

use super::sandbox::SandboxArgs;
use super::terms::TermsArgs;
use crate::model::GameOptions;
use crate::model::notation::parse_time_limit;
use crate::program::{Dialect, Launch, Program, Workplace};
use crate::runner::own_folder;
use crate::terms::{Purpose, Terms};

const USUAL_ENGINE_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// What the program speaks on its standard input and output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub dialect: Dialect,
    /// The most that a gomocup engine is told it may think [default: 1, or 0.1 for check]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    pub engine_time: Option<Duration>,
    /// The folder in which the program runs, and all that it sees of your files in a sandbox
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    sandbox: SandboxArgs,
    /// Show each line that the program reads (<) and writes (>)
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    pub terms: TermsArgs,
}

impl ProgramArgs {
    /// The terms on which the program plays `game`.
    pub fn terms(&self, purpose: Purpose, game: GameOptions) -> anyhow::Result<Terms> {
        self.terms.terms(purpose, game, &[self.dialect], self.sandbox.sandbox)
    }

    /// The program that `command` starts, held to `terms`.
    pub fn program(&self, command: &[String], terms: &Terms) -> anyhow::Result<Program> {
        let folder = self.dir.as_deref().map(own_folder).transpose()?;
        let mut program = Program {
            dialect: self.dialect,
            workplace: folder.map_or(Workplace::Current, Workplace::Folder),
            think: self.engine_time.unwrap_or(USUAL_ENGINE_TIME),
            is_traced: self.trace,
            ..Program::new(command.to_vec())
        };
        terms.impose_on(&mut program);
        program.sandbox = self.sandbox.open(false, &[], &[Launch::of("the program", &program)])?;
        Ok(program)
    }
}
