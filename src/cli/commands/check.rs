//! `noughts check`

use std::process::ExitCode;
use std::time::Duration;

use indicatif::ProgressBar;

use crate::check::{self, CheckConfig, Requirement};
use crate::cli::args::{ProgramArgs, values};
use crate::cli::{output, running};
use crate::model::notation::parse_time_limit;
use crate::program::Stderr;
use crate::terms::Purpose;

/// A line of debugging a move would bury the report.
const SHOWN_STDERR_BYTES: usize = 4096;
/// Engines keep up to 30 ms of what they are told in hand, and search with the rest.
const ENGINE_TIME: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "A move has 2 seconds unless --turn says otherwise.

Examples:
  noughts check -- python3 mybot.py
  noughts check --require never-loses --json -- ./mybot
  noughts check --rules ultimate --require 'easy>=70%' -- python3 mybot.py
  noughts check --dialect codingame --rules ultimate -- node bot.js")]
pub struct Args {
    /// Make strength count towards the exit status: never-loses, or a score as in 'easy>=70%'; may be repeated
    #[arg(long, value_name = "REQUIREMENT", value_delimiter = ',')]
    require: Vec<Requirement>,
    /// Games against each house level, on boards larger than 3x3 or for --require [default: 10; a
    /// required score is played until it is decided with 95% confidence, up to 1000 games]
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// About how long strength is measured for, at most. If it runs out, never-loses fails as
    /// undecided. It does not limit the games of a required score
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_time_limit)]
    time: Duration,
    /// Seeds the opponents
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// The program and its arguments, which are run with no shell
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let game = args.program.terms.game_for(&[args.program.dialect])?.unwrap_or_default();
    let terms = args.program.terms(Purpose::Test, game)?;
    for requirement in &args.require {
        if let Requirement::Score(level, _) = requirement {
            level.check(terms.game.setup)?;
        }
    }
    let mut program = args.program.program(&args.command, &terms)?;
    program.think = args.program.engine_time.unwrap_or(ENGINE_TIME);
    if !program.is_traced {
        program.stderr = Stderr::bounded(None, SHOWN_STDERR_BYTES);
    }
    let bar = if program.is_traced { ProgressBar::hidden() } else { output::progress_bar(0) };
    let bar = bar.with_style(output::text_only());
    let config = CheckConfig {
        program,
        options: terms.game,
        time: args.time,
        games: args.games,
        seed: args.seed,
        requirements: args.require,
        show_progress: Box::new(move |text| bar.set_message(text)),
    };
    let report = running::until_stopped(check::run(config))?;
    output::report(&report, args.json)?;
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
