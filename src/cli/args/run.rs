//! The flags that a tournament and a match share, and the run that they come to.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

use super::conduct::{ConductArgs, Precaution};
use super::program::StartTimeArg;
use super::{GameArgs, values};
use crate::arena::Dialect;
use crate::arena::run::{
    Format, OpeningChoice, OpeningSource, Roster, RunConfig, RunFolder, Terms,
};
use crate::cli::output;
use crate::model::Level;
use crate::model::notation::parse_time_limit;

#[derive(clap::Args)]
pub struct RunArgs {
    /// What one bot speaks, or with no name all: noughts, gomocup or codingame; may be repeated
    #[arg(long, value_name = "[NAME=]DIALECT")]
    dialect: Vec<String>,
    /// The folder in which one bot runs; may be repeated
    #[arg(long, value_name = "NAME=DIR")]
    dir: Vec<String>,
    #[command(flatten)]
    conduct: ConductArgs,
    /// The most games at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = values::count)]
    concurrency: Option<usize>,
    /// Let programs compute out of turn, which takes time from the others
    #[arg(long)]
    ponder: bool,
    /// The most processes of one entry [default: 1, or in a match one for each game at once]
    #[arg(long, value_name = "N", value_parser = values::count)]
    copies: Option<usize>,
    #[command(flatten)]
    start: StartTimeArg,
    /// How long house level hard thinks, within the limit for a move [default: a tenth of that]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// Seeds the openings and the house bots
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Take the openings from here: one on each line, as in 1,1;0,2 or by cell numbers as in 5;3
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Give CodinGame bots the seeded openings too, as turns with one legal move
    #[arg(long)]
    force_openings: bool,
    /// Keep to seeded openings in which hard sees no favourite, which strong bots need
    #[arg(long, conflicts_with_all = ["openings", "opening"])]
    even_openings: bool,
    /// Start every game from the empty board
    #[arg(long, conflicts_with_all = ["openings", "force_openings", "even_openings"])]
    no_openings: bool,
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
    game: GameArgs,
}

/// What a command adds for programs that are strangers'.
pub struct Precautions<'a> {
    pub precaution: Precaution,
    /// What no program in a sandbox may see, besides the results.
    pub private: Vec<&'a Path>,
    pub build_time: Duration,
}

impl Default for Precautions<'_> {
    fn default() -> Self {
        Precautions {
            precaution: Precaution::None,
            private: Vec::new(),
            build_time: Duration::ZERO,
        }
    }
}

impl RunArgs {
    pub fn add_house(
        &self,
        roster: &mut Roster,
        level: Level,
        name: Option<&str>,
    ) -> anyhow::Result<()> {
        roster.add_house(level, name, self.seed, self.think)
    }

    pub fn config(
        &self,
        mut roster: Roster,
        format: Format,
        games_per_pair: usize,
        Precautions { precaution, private, build_time }: Precautions<'_>,
    ) -> anyhow::Result<RunConfig> {
        roster.set_dialects(&self.dialect)?;
        roster.set_folders(&self.dir)?;
        let redo: Vec<_> =
            self.redo.iter().map(|name| roster.find(name, "--redo")).collect::<Result<_, _>>()?;
        let keep: Vec<_> =
            self.keep.iter().map(|name| roster.find(name, "--keep")).collect::<Result<_, _>>()?;
        if let Some(name) = keep.iter().find(|name| redo.contains(name)) {
            bail!("{name} is named by both --redo and --keep; leave one out");
        }
        let usual_size = roster.dialects().find_map(Dialect::usual_size);
        let terms = Terms {
            game: self.game.clone().with_default_size(usual_size).options()?,
            games_per_pair,
            concurrency: self.concurrency,
            copies: self.copies.or(matches!(format, Format::RoundRobin).then_some(1)),
            seed: self.seed,
            openings: match &self.openings {
                Some(path) => OpeningChoice::File(path.clone()),
                None if self.no_openings => OpeningChoice::None,
                None if self.even_openings => OpeningChoice::Even,

                None => OpeningChoice::Seeded,
            },
        };
        let (plan, openings, copies) = terms.plan(&roster)?;
        let private: Vec<&Path> = private.into_iter().chain(self.out.as_deref()).collect();
        let conduct = self.conduct.conduct(precaution, &private, &roster.launches())?;
        let (is_watched, is_class) = (self.http.is_some(), roster.is_class);
        let folder = match &self.out {
            Some(path) => {
                RunFolder::open(path.clone(), self.resume, &roster.files(), format, output::warn)?
            }
            None if is_watched || roster.has_submissions() => RunFolder::temporary()?,
            None => RunFolder::default(),
        };
        let mut entries = roster
            .into_entries(&folder, self.start.start_time, &conduct)
            .context("cannot write in the folder of --out")?;
        for entry in &mut entries {
            entry.may_ponder = self.ponder;
        }
        let forces_openings = self.force_openings || matches!(openings, OpeningSource::Listed(_));
        Ok(RunConfig {
            entries,
            format,
            plan,
            openings,
            forces_openings,
            copies,
            folder,
            rebuild: redo.clone(),
            redo,
            keep,
            build_time,
            is_class,
            is_watched,
            warn: output::warn,
        })
    }
}
