//! `noughts tournament`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{anyhow, bail, ensure};
use clap::{Args as _, Command, FromArgMatches};

use crate::cli::args::terms::ChosenTerms;
use crate::cli::args::{
    ClassOptions, FormatArgs, Lineup, RunArgs, SubmissionArgs, inherited, parse, values,
};
use crate::cli::{output, running};
use crate::grading::Submission;
use crate::model::{FormatPlan, GameOptions, Level, Name};
use crate::project::a_few;
use crate::report::{ShardReport, TournamentReport};
use crate::runner::{Contest, EarlierRun, Roster, Run, RunConfig, Student, Tally};
use crate::sys;

const EXAMPLES: &str = "Examples:
  noughts tournament --bot \"ann=python3 ann.py\" --bot ben=./ben --house perfect
  noughts tournament --submissions hand-ins --rules ultimate --house easy --out results
  noughts tournament --roster class.csv --rules ultimate --out results --resume";
const MORE_EXAMPLES: &str =
    "  noughts tournament --roster class.csv --format swiss --games 4 --out results
  noughts tournament --top 8 --from results --format knockout --pace 1 --http 8080
  noughts tournament --roster class.csv --out results --shard 3/16";
const DETAILS: &str = "\
Games are strict: an illegal move loses the game. Each move has 1 second, unless you set --turn or --clock.

With --submissions or --roster, every program runs in a sandbox, unless you add --no-sandbox. \
With only --bot, programs run with your permissions, unless you add --sandbox.";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    after_long_help = format!("{DETAILS}\n\n{EXAMPLES}\n{MORE_EXAMPLES}")
)]
pub struct Args {
    /// Enter a bot: a directory, source file or command; may be repeated
    ///
    /// A command is split into arguments by shell rules, but no shell runs it.
    #[arg(long, value_name = "NAME=COMMAND")]
    bot: Vec<String>,
    /// Enter the bots that this file lists
    ///
    /// Each line has a name, a command and an optional dialect.
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Enter a class's submissions, from a zip file or a directory
    ///
    /// Use the download from your course system as it is.
    #[arg(long, value_name = "DOWNLOAD")]
    submissions: Option<PathBuf>,
    #[command(flatten)]
    class: SubmissionArgs,
    /// Enter a house bot; may be repeated
    #[arg(long, value_name = "LEVEL", value_parser = values::level)]
    house: Vec<Level>,

    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    sys::raise_descriptor_limit();
    let command = || Args::augment_args(Command::new("tournament"));
    let mut flags = inherited::given(command())?;
    let Some(path) = &args.format.from else { return play(&args, flags, None) };

    let earlier = EarlierRun::read(path)?;
    ensure!(
        args.run.out.as_ref().is_none_or(|out| !is_same_directory(out, path)),
        "--out and --from name the same directory. Give this run a directory of its own"
    );
    let mut taken = inherited::not_replaced(&earlier.flags, &flags);
    // Entries that are named in a new way still speak the dialect in which they earned their places.
    if !taken.iter().chain(&flags).any(|flag| flag.starts_with("--dialect=")) {
        let dialects = earlier.dialects(args.format.top.unwrap_or(usize::MAX));
        taken.extend(dialects.map(|(name, dialect)| format!("--dialect={name}={dialect}")));
    }
    if !taken.is_empty() {
        output::warn(&format!(
            "flags taken from the run in {}: {}",
            path.display(),
            shell_words::join(&taken)
        ));
    }
    flags.extend(taken);
    let matches = command().no_binary_name(true).try_get_matches_from(&flags);
    let matches = matches.map_err(|error| anyhow!(parse::in_one_line(&error)))?;
    let args = Args::from_arg_matches(&matches)?;
    if let Some(gone) = args.submissions.iter().chain(&args.roster).find(|it| !it.exists()) {
        bail!(
            "cannot find {}. Run this command from the same directory as the run in {}",
            gone.display(),
            path.display()
        );
    }
    play(&args, flags, Some(&earlier))
}

fn is_same_directory(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn play(args: &Args, flags: Vec<String>, earlier: Option<&EarlierRun>) -> anyhow::Result<ExitCode> {
    let schedule = args.format.plan()?;
    let is_gauntlet = schedule.format == FormatPlan::Gauntlet;
    ensure!(
        !is_gauntlet || !args.bot.is_empty(),
        "a gauntlet plays the first --bot against each of the other entries. Add a --bot"
    );
    let chosen = args.run.chosen_terms()?;
    let download =
        args.submissions.as_deref().map(|path| args.class.download(path, args.run.out.as_deref()));
    let (download, recipe) = (download.transpose()?, args.class.recipe());
    let hand_ins = download.iter().flat_map(|download| &download.hand_ins);
    let submissions: Vec<_> =
        hand_ins.map(|it| (Student::of_group(&it.students), it.open(recipe.as_ref()))).collect();
    let roster = args.roster(&chosen, &submissions)?;

    // The roster ends with the entries of --bot and then those of --house.
    let first_bot = roster.entries.len() - args.house.len() - args.bot.len();
    let lineup = Lineup {
        contest: Contest::Tournament,
        schedule,
        shard: args.format.shard,
        challenger: is_gauntlet.then(|| roster.entries[first_bot].name.clone()),
        seeding: earlier.map(|earlier| (earlier, args.format.top.unwrap_or(usize::MAX))),
    };
    let config = args.run.config(&chosen, roster, lineup, args.class())?;
    if let Some(earlier) = earlier.filter(|it| it.setup != config.plan.game.setup) {
        let game = GameOptions::from(earlier.setup);
        output::warn(&format!("the run in {} played another game: {game}", earlier.path.display()));
    }
    if schedule.format == (FormatPlan::Swiss { rounds: None }) {
        let (entries, rounds) =
            (config.entries.len(), FormatPlan::usual_rounds(config.entries.len()));
        output::warn(&format!(
            "a Swiss of {entries} entries has {rounds} rounds by default. To change that, use --rounds"
        ));
    }
    if let Some(earlier) = earlier {
        earlier.warn_of_changes(&config)?;
    }
    let config = RunConfig { flags: inherited::lasting(flags), ..config };
    running::run(&args.run, config, |run| print(args, run))
}

fn print(args: &Args, run: &Run) -> anyhow::Result<ExitCode> {
    match run.config.shard {
        Some(shard) => output::report(&ShardReport::new(shard, &run.tally), args.run.json)?,
        None => output::report(&TournamentReport::new(run), args.run.json)?,
    }
    if let Some(why) = why_incomplete(&run.tally) {
        let again = if args.run.out.is_some() && run.config.shard.is_none() {
            "add --resume to the same command"
        } else {
            "run the command again"
        };
        bail!("{why}. Fix that, and {again}");
    }
    Ok(if run.tally.is_complete() {
        ExitCode::SUCCESS
    } else {
        running::stopped_early(&args.run, run)
    })
}

/// Why a run that has played all its games is still not complete, if it is not.
fn why_incomplete(tally: &Tally) -> Option<String> {
    let untried: Vec<_> = tally.untried().map(Name::as_str).collect();
    if !tally.is_finished() {
        None
    } else if !untried.is_empty() {
        let names = untried.join(", ");
        Some(format!(
            "this machine could not build or run {names}. The report gives the reason under \"Set aside\""
        ))
    } else if tally.lacks_challenger() {
        Some(format!("the challenger, {}, cannot play", tally.entries[0].name))
    } else {
        (tally.players().len() < 2).then(|| "fewer than two entries can play".into())
    }
}

impl Args {
    fn class(&self) -> ClassOptions<'_> {
        let mut private: Vec<_> =
            [&self.submissions, &self.roster].into_iter().filter_map(Option::as_deref).collect();
        let needs_sandbox = !private.is_empty() && !self.class.no_sandbox;
        private.extend(self.format.from.as_deref());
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
                    "{}: these archives were not unpacked, because the submission also has source files: {}",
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
