//! The flags that a tournament and a match share, and the run that they come to.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

use super::sandbox::SandboxArgs;
use super::terms::{ChosenTerms, OpeningArgs, TermsArgs, TermsRequest};
use super::values;
use crate::cli::output;
use crate::model::Level;
use crate::model::notation::parse_time_limit;
use crate::runner::{self, Contest, Origin, Roster, RunConfig, RunDirectory, Warning};
use crate::terms::Purpose;

#[derive(clap::Args)]
pub struct RunArgs {
    /// What one bot speaks, or with no name all: noughts, gomocup or codingame; may be repeated
    #[arg(long, value_name = "[NAME=]DIALECT")]
    dialect: Vec<String>,
    /// The folder in which one bot runs; may be repeated
    #[arg(long, value_name = "NAME=DIR")]
    dir: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxArgs,
    /// The most games at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = values::count)]
    concurrency: Option<usize>,
    /// Let programs compute out of turn, which takes time from the others
    #[arg(long)]
    ponder: bool,
    /// The most processes of one entry [default: 1, or in a match one for each game at once]
    #[arg(long, value_name = "N", value_parser = values::count)]
    copies: Option<usize>,
    /// How long house level hard thinks, within the limit for a move [default: a tenth of that]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// Seeds the openings and the house bots [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    openings: OpeningArgs,
    /// Keep the standings, every game and each bot's standard error here
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Play only what --out is missing: the rest of a run, more games or a new entry
    #[arg(long, requires = "out")]
    resume: bool,
    /// Discard this entry's games and play them again; may be repeated
    #[arg(long, value_name = "NAME", requires = "resume")]
    redo: Vec<String>,
    /// Count this entry's games though it has changed since; may be repeated
    #[arg(long, value_name = "NAME", requires = "resume")]
    keep: Vec<String>,
    /// Show the games and the standings live in a browser
    #[arg(long, value_name = "ADDR", value_parser = values::address)]
    pub http: Option<SocketAddr>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    terms: TermsArgs,
}

/// What a command adds for programs that are strangers'.
pub struct ClassOptions<'a> {
    pub needs_sandbox: bool,
    /// What no program in a sandbox may see, besides the results.
    pub private: Vec<&'a Path>,
    pub build_time: Duration,
}

impl RunArgs {
    /// The terms that the flags and the terms file ask for.
    pub fn chosen_terms(&self) -> anyhow::Result<ChosenTerms> {
        let for_all = self.dialect.iter().rfind(|text| !text.contains('='));
        let request = TermsRequest {
            dialect: for_all.map(|text| runner::read_dialect(text)).transpose()?,
            seed: self.seed,
            openings: self.openings.clone(),
            terms: self.terms.clone(),
        };
        request.with_file(&[])
    }

    /// Adds a house bot with the seed of the terms, and the time that the flags give.
    pub fn add_house(
        &self,
        chosen: &ChosenTerms,
        roster: &mut Roster,
        level: Level,
        name: Option<&str>,
    ) -> anyhow::Result<()> {
        roster.add_house(level, name, chosen.seed(), self.think)
    }

    /// The run that the flags ask for.
    pub fn config<'a>(
        &'a self,
        chosen: &ChosenTerms,
        mut roster: Roster,
        contest: Contest,
        games_per_pair: usize,
        ClassOptions { needs_sandbox, mut private, build_time }: ClassOptions<'a>,
    ) -> anyhow::Result<RunConfig> {
        roster.set_dialects(&self.dialect, chosen.dialect())?;
        roster.set_folders(&self.dir)?;
        roster.find_projects();
        let redo: Vec<_> =
            self.redo.iter().map(|name| roster.find(name, "--redo")).collect::<Result<_, _>>()?;
        let keep: Vec<_> =
            self.keep.iter().map(|name| roster.find(name, "--keep")).collect::<Result<_, _>>()?;
        if let Some(name) = keep.iter().find(|name| redo.contains(name)) {
            bail!("{name} is named by both --redo and --keep; leave one out");
        }

        let dialects: Vec<_> = roster.entries.iter().map(|entry| entry.program.dialect).collect();
        let has_builds = roster.entries.iter().any(|entry| entry.project().is_some());
        let are_confined = self.sandbox.sandbox || needs_sandbox || has_builds;
        let game = chosen.game_for(&dialects)?.unwrap_or_default();
        let terms = chosen.terms(Purpose::Contest, game, &dialects, are_confined)?;
        let copies = self.copies.or(matches!(contest, Contest::Tournament).then_some(1));
        let (plan, copies) =
            runner::plan(&roster.entries, &terms.game, games_per_pair, self.concurrency, copies)?;

        private.extend(self.out.as_deref());
        let sandbox = self.sandbox.open(needs_sandbox, &private, &roster.launches())?;
        for entry in &mut roster.entries {
            entry.program.start_time = terms.start_time;
            // The house's bots are our own binary, which needs no limits.
            if entry.house().is_none() {
                terms.impose_on(&mut entry.program);
                entry.program.sandbox = sandbox.clone().map(|it| it as _);
            }
            if let (Origin::Source(project), Some(sandbox)) = (&mut entry.origin, &sandbox) {
                project.confine_to(sandbox);
            }
        }

        let (is_watched, warn) = (self.http.is_some(), |it: Warning| output::warn(&it.to_string()));
        let directory = match &self.out {
            Some(path) => RunDirectory::open(path.clone(), self.resume, &roster, contest, warn)?,
            None if is_watched || has_builds => RunDirectory::temporary()?,
            None => RunDirectory::default(),
        };
        directory
            .assign_paths(&mut roster.entries)
            .context("cannot write in the folder of --out")?;
        chosen.announce(&terms.game.to_string(), &terms, true);
        Ok(RunConfig {
            entries: roster.entries,
            contest,
            terms,
            plan,
            copies,
            may_ponder: self.ponder,
            directory,
            rebuild: redo.clone(),
            redo,
            keep,
            build_time,
            is_class: roster.is_class,
            is_watched,
            warn,
        })
    }
}
