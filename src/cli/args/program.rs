//! The flags of a command that runs one program.

use std::path::PathBuf;
use std::time::Duration;

use super::sandbox::SandboxArgs;
use super::terms::{ChosenTerms, TermsArgs, TermsRequest};
use crate::cli::output;
use crate::model::GameOptions;
use crate::model::notation::parse_time_limit;
use crate::program::{Dialect, Program, Workplace};
use crate::project::{LocalBuild, Project, USUAL_BUILD_TIME, first_error, project_named_by};
use crate::report::quoted;
use crate::runner::own_folder;
use crate::sandbox::Launch;
use crate::terms::{Purpose, Terms};

const SHOWN_LOG_LINES: usize = 20;
const USUAL_ENGINE_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// The protocol that the bot speaks [default: noughts]
    #[arg(long, value_enum, ignore_case = true)]
    dialect: Option<Dialect>,
    /// The most thinking time that a Gomocup engine is offered
    ///
    /// An engine is never offered more than four fifths of the time for a move. The default is 1 second.
    /// In check, the default is 0.1 seconds for a command with no noughts.toml, and otherwise there is no extra limit.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    pub engine_time: Option<Duration>,
    /// Run the bot in this directory
    ///
    /// In a sandbox, the bot sees none of your files outside this directory.
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    sandbox: SandboxArgs,
    /// Show each line that the bot reads (<) and writes (>)
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    terms: TermsArgs,
}

/// The bot that a command line names.
pub struct NamedBot {
    pub program: Program,
    /// The source, if the bot is a directory or a source file.
    pub project: Option<Project>,
}

impl ProgramArgs {
    /// The terms that these flags ask for.
    pub fn request(&self) -> TermsRequest {
        TermsRequest { dialect: self.dialect, terms: self.terms.clone(), ..TermsRequest::default() }
    }

    /// The program that runs `command` as it is.
    pub fn program(&self, command: Vec<String>, chosen: &ChosenTerms) -> anyhow::Result<Program> {
        let folder = self.dir.as_deref().map(own_folder).transpose()?;
        Ok(Program {
            dialect: chosen.dialect(),
            workplace: folder.map_or(Workplace::Current, Workplace::Folder),
            think: self.engine_time.unwrap_or(USUAL_ENGINE_TIME),
            is_traced: self.trace,
            ..Program::new(command)
        })
    }

    /// The bot that `command` names. With no command, that is the directory in which it would run.
    pub fn bot(&self, command: &[String], chosen: &ChosenTerms) -> anyhow::Result<NamedBot> {
        let command = if command.is_empty() { vec!["./".into()] } else { command.to_vec() };
        let mut program = self.program(command, chosen)?;
        Ok(NamedBot { project: project_named_by(&mut program), program })
    }

    /// Holds `bot` to the terms on which it plays `game`, and to any sandbox. Returns those terms.
    pub fn confine(
        &self,
        bot: &mut NamedBot,
        chosen: &ChosenTerms,
        purpose: Purpose,
        game: GameOptions,
    ) -> anyhow::Result<Terms> {
        let is_confined =
            self.sandbox.sandbox || bot.project.is_some() || purpose == Purpose::Contest;
        let terms = chosen.terms(purpose, game, &[chosen.dialect()], is_confined)?;
        terms.impose_on(&mut bot.program);
        let launch = match &bot.project {
            Some(project) => project.launch("the program"),
            None => Launch::of("the program", &bot.program),
        };
        if let Some(sandbox) = self.sandbox.open(false, &[], &[launch])? {
            if let Some(project) = &mut bot.project {
                project.confine_to(&sandbox);
            }
            bot.program.sandbox = Some(sandbox);
        }
        Ok(terms)
    }
}

impl NamedBot {
    /// Builds the bot if it is source, and says which file starts it. The build lasts as long as the result.
    pub async fn try_build(&mut self) -> anyhow::Result<Option<LocalBuild>> {
        let Some(project) = &self.project else { return Ok(None) };
        let build = LocalBuild::of(project, &mut self.program, USUAL_BUILD_TIME).await?;
        if let Ok(built) = &build.outcome {
            output::warn(&format!("the bot {}", built.layout));
        }
        Ok(Some(build))
    }

    /// As [`NamedBot::try_build`], but a build that fails is an error.
    pub async fn build(&mut self) -> anyhow::Result<Option<LocalBuild>> {
        let build = self.try_build().await?;
        if let Some(LocalBuild { outcome: Err(failure), log, .. }) = &build {
            let text = format!("{failure}\n{}", quoted(first_error(log, SHOWN_LOG_LINES).lines()));
            anyhow::bail!("{}", text.trim_end());
        }
        Ok(build)
    }
}
