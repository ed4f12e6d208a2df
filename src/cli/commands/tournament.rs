//! `noughts tournament`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{bail, ensure};

use crate::cli::args::terms::ChosenTerms;
use crate::cli::args::{ClassOptions, RunArgs, values};
use crate::cli::{output, running};
use crate::model::notation::parse_time_limit;
use crate::model::{Level, Name};
use crate::project::Recipe;
use crate::report::TournamentReport;
use crate::runner::{Contest, Roster, Tally};
use crate::{grading, sys};

#[derive(clap::Args)]
#[command(
    after_help = "Games are strict, and a move has 1 second unless --turn or --clock says otherwise.
With --submissions or --roster, every program runs in a sandbox, unless you add --no-sandbox.
With --bot alone, programs have your rights, unless you add --sandbox.

Examples:
  noughts tournament --bot \"ann=python3 ann.py\" --bot ben=./ben --house perfect
  noughts tournament --submissions hand-ins --rules ultimate --house easy --out results
  noughts tournament --roster class.csv --rules ultimate --out results --resume"
)]
pub struct Args {
    /// A directory, a source file or a command; may be repeated. A command is split as a shell would, and run without one
    #[arg(long, value_name = "NAME=COMMAND")]
    bot: Vec<String>,
    /// A file with a name, a command and perhaps a dialect on each line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// A class's hand-ins, unzipped, as Moodle, Canvas or GitHub Classroom export them
    #[arg(long, value_name = "DIR")]
    submissions: Option<PathBuf>,
    /// The shell command that builds each submission [default: by its language]
    #[arg(long, value_name = "COMMAND", requires = "run_command")]
    build: Option<String>,
    /// The shell command that runs each submission [default: its run.sh, or by its language]
    #[arg(long = "run", value_name = "COMMAND", requires = "submissions")]
    run_command: Option<String>,
    /// How long each build may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_time_limit)]
    build_time: Duration,
    /// Build and run submissions and a roster's programs with your own rights
    #[arg(long, conflicts_with = "sandbox")]
    no_sandbox: bool,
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
    sys::raise_descriptor_limit();
    let chosen = args.run.chosen_terms()?;
    let config = args.run.config(
        &chosen,
        args.roster(&chosen)?,
        Contest::Tournament,
        args.games,
        args.class(),
    )?;
    let run = running::run(&args.run, config)?;
    let report = TournamentReport::new(&run);
    output::report(&report, args.run.json)?;
    if let Some(why) = why_incomplete(&run.tally) {
        let again = if args.run.out.is_some() {
            "add --resume to the same command"
        } else {
            "run it again"
        };
        bail!("{why}. Fix that, and {again}");
    }
    Ok(if report.finished { ExitCode::SUCCESS } else { running::stopped_early(&args.run, &run) })
}

/// Why a run that has played all its games is still not complete, if it is not.
fn why_incomplete(tally: &Tally) -> Option<String> {
    let untried: Vec<_> = tally.untried().map(Name::as_str).collect();
    if !tally.is_finished() {
        None
    } else if !untried.is_empty() {
        let names = untried.join(", ");
        Some(format!("this machine could not build or run {names}; \"Set aside\" says why"))
    } else {
        (tally.players().len() < 2).then(|| "fewer than two entries can play".into())
    }
}

impl Args {
    fn class(&self) -> ClassOptions<'_> {
        let private: Vec<_> =
            [&self.submissions, &self.roster].into_iter().filter_map(Option::as_deref).collect();
        let needs_sandbox = !private.is_empty() && !self.no_sandbox;
        ClassOptions { needs_sandbox, private, build_time: self.build_time }
    }

    fn roster(&self, chosen: &ChosenTerms) -> anyhow::Result<Roster> {
        let mut roster = Roster::default();
        if let Some(path) = &self.roster {
            for note in roster.add_file(path)? {
                output::warn(&format!("{}: {note}", path.display()));
            }
        }
        if let Some(folder) = &self.submissions {
            let for_all =
                self.run_command.as_ref().map(|run| Recipe::of_shell(self.build.as_deref(), run));
            roster.add_submissions(grading::find_submissions(folder, for_all.as_ref())?);
            let out = self.run.out.as_deref().map(std::path::absolute).transpose()?;
            let existing = out
                .iter()
                .flat_map(|out| out.ancestors())
                .find_map(|path| path.canonicalize().ok());
            let folder = folder.canonicalize()?;
            ensure!(
                !existing.is_some_and(|out| out.starts_with(&folder)),
                "--out is within the hand-ins, which are never written to; name a folder beside them"
            );
        }
        for (number, text) in (1..).zip(&self.bot) {
            roster.add_pair(text, format!("--bot number {number}"))?;
        }

        for &level in &self.house {
            self.run.add_house(chosen, &mut roster, level, None)?;
        }
        Ok(roster)
    }
}
