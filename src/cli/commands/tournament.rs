//! `noughts tournament`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use crate::arena::Dialect;
use crate::arena::run::{Roster, RunConfig, RunFolder, Terms, run_tournament};
use crate::cli::args::{GameArgs, values};
use crate::cli::{output, signals};
use crate::model::Level;
use crate::server::{raise_descriptor_limit, runtime};

const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(
    after_help = "Games are strict, and a move has 1 second unless --turn or --clock says otherwise.
The programs run with your rights, unsandboxed.

Examples:
  noughts tournament --bot \"ann=python3 ann.py\" --bot ben=./ben --house perfect
  noughts tournament --roster class.csv --rules ultimate --out results
  noughts tournament --roster class.csv --rules ultimate --out results --resume"
)]
pub struct Args {
    /// A program; may be repeated. The command is split as a shell would, and run without one
    #[arg(long, value_name = "NAME=COMMAND")]
    bot: Vec<String>,
    /// A file with a name, a command and perhaps a dialect on each line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// A house bot; may be repeated
    #[arg(long, value_name = "LEVEL", value_parser = values::level)]
    house: Vec<Level>,
    /// What one bot speaks, or with no name all: noughts, gomocup or codingame; may be repeated
    #[arg(long, value_name = "[NAME=]DIALECT")]
    dialect: Vec<String>,
    /// Games that each pair plays
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::count)]
    games: usize,
    /// The most games at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = values::count)]
    concurrency: Option<usize>,
    /// Seeds the openings and the house bots
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Start every game from the empty board
    #[arg(long)]
    no_openings: bool,
    /// Keep the standings, every game and each bot's standard error here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Finish the run that was stopped in --out
    #[arg(long, requires = "out")]
    resume: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    raise_descriptor_limit();
    let roster = args.roster()?;
    let usual_size = roster.dialects().find_map(Dialect::usual_size);
    let terms = Terms {
        game: args.game.with_default_size(usual_size).options()?,
        games_per_pair: args.games,
        concurrency: args.concurrency,
        seed: args.seed,
        wants_openings: !args.no_openings,
    };
    let plan = terms.plan(&roster)?;
    let folder = match args.out.clone() {
        Some(out) if args.resume => RunFolder::resume(out)?,
        out => RunFolder::create(out)?,
    };
    let entries = roster.entries(&folder).context("cannot write in the folder of --out")?;

    let total = plan.total_games(entries.len());
    let bar = output::progress_bar(total as u64);
    let show = move |decided| {
        bar.set_position(decided as u64);
        bar.set_message(format!("{decided} of {total} games"));
    };
    let config = RunConfig { entries, plan, db: folder.database() };
    let playing = async { anyhow::Ok(run_tournament(config, signals::stop_token()?, show).await?) };
    let (report, games) = runtime()?.block_on(playing)?;
    folder.write(&report, &games)?;
    output::report(&report, args.json)?;
    if !report.finished {
        let advice = if args.out.is_some() {
            "add --resume to the same command to finish"
        } else {
            "a run with --out can be resumed"
        };
        let _ = writeln!(io::stderr(), "noughts: stopped early; {advice}");
    }
    Ok(ExitCode::from(if report.finished { 0 } else { INTERRUPTED }))
}

impl Args {
    fn roster(&self) -> anyhow::Result<Roster> {
        let mut roster = Roster::default();
        if let Some(path) = &self.roster {
            roster.add_file(path)?;
        }
        for (number, text) in (1..).zip(&self.bot) {
            roster.add_pair(text, format!("--bot number {number}"))?;
        }
        roster.set_dialects(&self.dialect)?;
        for &level in &self.house {
            roster.add_house(level, self.seed)?;
        }
        Ok(roster)
    }
}
