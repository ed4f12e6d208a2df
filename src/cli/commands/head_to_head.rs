//! `noughts match`

use std::process::ExitCode;

use anyhow::bail;
use strum::VariantArray;

use crate::cli::args::terms::ChosenTerms;
use crate::cli::args::{ClassOptions, Lineup, RunArgs, values};
use crate::cli::{output, running};
use crate::failure::FailureKind;
use crate::model::{FormatPlan, Level, ScheduledPlan};
use crate::project::USUAL_BUILD_TIME;
use crate::report::{MatchReport, TournamentReport};
use crate::runner::{Contest, Roster, Run};
use crate::sys::raise_descriptor_limit;
use crate::tournament::{MatchVerdict, Sprt};

const USUAL_GAMES: usize = 200;
const MOST_GAMES_OF_A_TEST: usize = 20_000;
const NOT_STRONGER: u8 = 3;
const UNDECIDED: u8 = 4;

const EXAMPLES: &str = "Examples:
  noughts match . ../old
  noughts match \"python3 mybot.py\" medium --size 9
  noughts match ./v2 ./v1 --rules ultimate --turn 0.1 --sprt 0,20";
const DETAILS: &str = "\
Games are strict: an illegal move loses the game. Each move has 1 second, unless you set --turn or --clock.

With --sprt, the exit status is 0 for stronger, 3 for not stronger and 4 for undecided.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{DETAILS}\n\n{EXAMPLES}"))]
pub struct Args {
    /// The bot to test: a directory, source file, command or house level
    ///
    /// To name the bot in the report, put NAME= before it, as in v2=./bot.
    new: String,
    /// The bot to compare it with, in the same form
    old: String,
    /// The number of games [default: 200]
    ///
    /// An odd number is rounded up. With --sprt, this is the most games to play, and the default is 20000.
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// Stop as soon as a sequential test reaches a verdict
    ///
    /// The test decides whether NEW is stronger than OLD by ELO1 rather than by ELO0. For example, 0,20 asks whether NEW is stronger.
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let games =
        args.games.unwrap_or(if args.sprt.is_some() { MOST_GAMES_OF_A_TEST } else { USUAL_GAMES });
    raise_descriptor_limit();
    let (contest, games) = (Contest::Match(args.sprt), games.saturating_add(games % 2));
    let chosen = args.run.chosen_terms()?;
    let class =
        ClassOptions { needs_sandbox: false, private: Vec::new(), build_time: USUAL_BUILD_TIME };
    let schedule = ScheduledPlan::new(FormatPlan::RoundRobin, games);
    let lineup = Lineup { contest, schedule, shard: None, challenger: None, seeding: None };
    let config = args.run.config(&chosen, args.roster(&chosen)?, lineup, class)?;
    running::run(&args.run, config, |run| print(&args, run))
}

fn print(args: &Args, run: &Run) -> anyhow::Result<ExitCode> {
    let table = TournamentReport::new(run);
    let Some(report) = MatchReport::new(run, &table) else {
        let set_aside = table.standings.iter().filter_map(|row| row.set_aside.as_ref());
        let mut lines: Vec<_> = set_aside.clone().map(ToString::to_string).collect();
        if set_aside.into_iter().any(|why| why.failure.kind == FailureKind::Missing) {
            let levels: Vec<_> = Level::VARIANTS.iter().map(Level::to_string).collect();
            lines.push(format!("if you meant a house bot, the levels are {}", levels.join(", ")));
        }
        bail!("{}", lines.join("\nnoughts: "));
    };
    output::report(&report, args.run.json)?;
    Ok(match report.verdict {
        _ if !table.finished => running::stopped_early(&args.run, run),
        MatchVerdict::NotStronger if args.sprt.is_some() => ExitCode::from(NOT_STRONGER),
        MatchVerdict::Undecided if args.sprt.is_some() => ExitCode::from(UNDECIDED),
        _ => ExitCode::SUCCESS,
    })
}

impl Args {
    fn roster(&self, chosen: &ChosenTerms) -> anyhow::Result<Roster> {
        let mut roster = Roster::default();
        let levels = [&self.new, &self.old].map(|text| values::level(split_name(text).1).ok());
        for ((text, role), level) in
            [(&self.new, "new"), (&self.old, "old")].into_iter().zip(levels)
        {
            let (name, command) = split_name(text);
            match level {
                Some(level) => {
                    let name = name.or((levels[0] == levels[1]).then_some(role));
                    self.run.add_house(chosen, &mut roster, level, name)?
                }
                None => roster.add_pair(
                    &format!("{}={command}", name.unwrap_or(role)),
                    role.to_uppercase(),
                )?,
            }
        }
        Ok(roster)
    }
}

/// Splits off a leading `NAME=`. The `=` of a flag, as in `./bot --depth=3`, does not end a name.
fn split_name(text: &str) -> (Option<&str>, &str) {
    let is_name = |name: &str| !name.trim().contains([' ', '/']);
    match text.split_once('=') {
        Some((name, command)) if is_name(name) => (Some(name), command),
        _ => (None, text),
    }
}
