//! `noughts tournament`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use crate::cli::args::terms::ChosenTerms;
use crate::cli::args::{ClassOptions, RunArgs, SubmissionArgs, values};
use crate::cli::{output, running};
use crate::grading::Submission;
use crate::model::{Level, Name};
use crate::project::a_few;
use crate::report::TournamentReport;
use crate::runner::{Contest, Roster, Student, Tally};
use crate::sys;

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
    /// A class's submissions: the zip file or the directory from your course system
    #[arg(long, value_name = "DOWNLOAD")]
    submissions: Option<PathBuf>,
    #[command(flatten)]
    class: SubmissionArgs,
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
    let download =
        args.submissions.as_deref().map(|path| args.class.download(path, args.run.out.as_deref()));
    let (download, recipe) = (download.transpose()?, args.class.recipe());
    let hand_ins = download.iter().flat_map(|download| &download.hand_ins);
    let submissions: Vec<_> =
        hand_ins.map(|it| (Student::of_group(&it.students), it.open(recipe.as_ref()))).collect();
    let config = args.run.config(
        &chosen,
        args.roster(&chosen, &submissions)?,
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
        let needs_sandbox = !private.is_empty() && !self.class.no_sandbox;
        ClassOptions { needs_sandbox, private, build_time: self.class.build_time }
    }

    fn roster(
        &self,
        chosen: &ChosenTerms,
        submissions: &[(Student, Submission)],
    ) -> anyhow::Result<Roster> {
        let mut roster = Roster::default();
        if let Some(path) = &self.roster {
            for note in roster.add_file(path)? {
                output::warn(&format!("{}: {note}", path.display()));
            }
        }
        for (student, Submission { notes, packed, .. }) in submissions {
            for note in notes {
                output::warn(&format!("{}: {note}", student.name));
            }
            if !packed.is_empty() {
                output::warn(&format!(
                    "{}: not unpacked, as there is code beside it: {}",
                    student.name,
                    a_few(packed)
                ));
            }
        }
        roster.add_submissions(
            submissions.iter().map(|(student, it)| (student.clone(), it.project.clone())).collect(),
        );
        for (number, text) in (1..).zip(&self.bot) {
            roster.add_pair(text, format!("--bot number {number}"))?;
        }

        for &level in &self.house {
            self.run.add_house(chosen, &mut roster, level, None)?;
        }
        Ok(roster)
    }
}
