//! `noughts tournament`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::arena::run::{Format, Roster};
use crate::cli::args::{RunArgs, values};
use crate::cli::{output, running};
use crate::model::Level;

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

    /// Games that each pair plays
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::count)]
    games: usize,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let outcome = running::run(&args.run, args.roster()?, Format::RoundRobin, args.games)?;
    output::report(&outcome.report, args.run.json)?;
    Ok(if outcome.report.finished {
        ExitCode::SUCCESS
    } else {
        running::stopped_early(&args.run, &outcome)
    })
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

        for &level in &self.house {
            self.run.add_house(&mut roster, level, None)?;
        }
        Ok(roster)
    }
}
