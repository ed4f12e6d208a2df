//! The flags that a tournament and a match share, and the run that those flags describe.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;

use super::sandbox::SandboxArgs;
use super::terms::{ChosenTerms, OpeningArgs, TermsArgs, TermsRequest};
use super::values;
use crate::cli::output;
use crate::model::notation::parse_time_limit;
use crate::model::{Level, Name, ScheduledPlan};
use crate::runner::{
    self, Contest, EarlierRun, Entry, Origin, Roster, RunConfig, RunDirectory, Shard, Warning,
};
use crate::terms::Purpose;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("resuming").multiple(true)))]
pub struct RunArgs {
    /// The protocol that bots speak: noughts, gomocup or codingame
    ///
    /// With NAME=, the dialect applies to that bot only. May be repeated.
    #[arg(long, value_name = "[NAME=]DIALECT")]
    dialect: Vec<String>,
    /// The directory in which one bot runs; may be repeated
    #[arg(long, value_name = "NAME=DIR")]
    dir: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxArgs,
    /// How many games to play at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = values::count)]
    concurrency: Option<usize>,
    /// Let bots compute during their opponent's turn
    ///
    /// A bot that does so takes processor time from the other bots.
    #[arg(long)]
    ponder: bool,
    /// How many processes of one entry may play at once
    ///
    /// The default is 1. For both sides of a match, and for the challenger of a gauntlet, the default is the value of --concurrency. Use 1 for a bot that writes files.
    #[arg(long, value_name = "N", value_parser = values::count)]
    copies: Option<usize>,
    /// How long the house bot `hard` thinks about each move
    ///
    /// The default is a tenth of the time limit for a move. The bot never uses more than four fifths of that limit.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// The random seed for openings and house bots [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    openings: OpeningArgs,
    /// Save the results in this directory
    ///
    /// The directory gets the standings, every game and each bot's standard error.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Play only the games that are missing from the results directory
    ///
    /// Use this to finish a run that was stopped, to play more games, or to add an entry.
    #[arg(long, requires = "out", group = "resuming")]
    resume: bool,
    /// Discard this entry's games and play them again; may be repeated
    #[arg(long, value_name = "NAME", requires = "resuming")]
    redo: Vec<String>,
    /// Keep this entry's games although it has changed; may be repeated
    #[arg(long, value_name = "NAME", requires = "resuming")]
    keep: Vec<String>,
    /// Show the games and the standings live in a browser
    #[arg(long, value_name = "ADDR", value_parser = values::address)]
    pub http: Option<SocketAddr>,
    /// Pause after each move, so that an audience can follow
    ///
    /// The pause does not count against either clock. The page of --http stays up after the last game, until you press Ctrl-C.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    pub pace: Option<Duration>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    terms: TermsArgs,
}

/// The settings that a command adds when it runs other people's programs.
pub struct ClassOptions<'a> {
    pub needs_sandbox: bool,
    /// What no program in a sandbox may see, besides the results.
    pub private: Vec<&'a Path>,
    pub build_time: Duration,
}

/// Who plays whom.
pub struct Lineup<'a> {
    pub contest: Contest,
    pub schedule: ScheduledPlan,
    pub shard: Option<Shard>,
    /// The first entry of a gauntlet.
    pub challenger: Option<Name>,
    /// The run whose places seed the entries, and how many of its entries play.
    pub seeding: Option<(&'a EarlierRun, usize)>,
}

impl Lineup<'_> {
    /// Leaves only the entries that play, in the order of their seeds.
    fn arrange(&self, entries: &mut Vec<Entry>) -> anyhow::Result<()> {
        let is_challenger = |entry: &mut Entry| Some(&entry.name) == self.challenger.as_ref();
        let mut arranged: Vec<_> = entries.extract_if(.., is_challenger).collect();
        match self.seeding {
            Some((earlier, count)) => arranged.extend(earlier.take_best(
                count,
                self.challenger.as_ref(),
                entries,
                warn,
            )?),
            None => arranged.append(entries),
        }
        *entries = arranged;
        Ok(())
    }
}

fn warn(warning: Warning) {
    output::warn(&warning.to_string());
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
        lineup: Lineup,
        ClassOptions { needs_sandbox, mut private, build_time }: ClassOptions<'a>,
    ) -> anyhow::Result<RunConfig> {
        roster.set_dialects(&self.dialect, chosen.dialect())?;
        roster.set_folders(&self.dir)?;
        roster.find_projects();
        // The sandbox also hides the files of the entries that are left out.
        let launches = roster.launches();
        lineup.arrange(&mut roster.entries)?;
        let Lineup { contest, schedule, shard, .. } = lineup;
        let redo: Vec<_> =
            self.redo.iter().map(|name| roster.find(name, "--redo")).collect::<Result<_, _>>()?;
        let keep: Vec<_> =
            self.keep.iter().map(|name| roster.find(name, "--keep")).collect::<Result<_, _>>()?;
        if let Some(name) = keep.iter().find(|name| redo.contains(name)) {
            bail!("{name} is named by both --redo and --keep. Remove one of the two flags");
        }

        let dialects: Vec<_> = roster.entries.iter().map(|entry| entry.program.dialect).collect();
        let has_builds = roster.entries.iter().any(|entry| entry.project().is_some());
        let are_confined = self.sandbox.sandbox || needs_sandbox || has_builds;
        let game = chosen.game_for(&dialects)?.unwrap_or_default();
        let terms = chosen.terms(Purpose::Contest, game, &dialects, are_confined)?;
        let (plan, copies) = runner::plan(
            &roster.entries,
            &terms.game,
            schedule,
            self.concurrency,
            self.copies,
            contest,
        )?;

        private.extend(self.out.as_deref());
        let sandbox = self.sandbox.open(needs_sandbox, &private, &launches)?;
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

        let is_watched = self.http.is_some();
        let directory = match (self.out.clone(), shard) {
            (Some(out), Some(shard)) => RunDirectory::open_shard(out, shard)?,
            (Some(out), None) => RunDirectory::open(out, self.resume, &roster, contest, warn)?,
            (None, _) if is_watched || has_builds => RunDirectory::temporary()?,
            (None, _) => RunDirectory::default(),
        };
        directory.assign_paths(&mut roster.entries)?;
        chosen.announce(&terms.game.to_string(), &terms, true);
        if self.pace.is_some() && !is_watched {
            output::warn(
                "--pace slows the moves, but no page shows them. To watch, add --http 8080",
            );
        }
        Ok(RunConfig {
            shard,
            pace: self.pace,
            flags: Vec::new(),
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
