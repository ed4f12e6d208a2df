//! `noughts check`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use indicatif::ProgressBar;

use crate::arena::check::{self, CheckConfig, Requirement};
use crate::arena::{Stderr, Subreaper};
use crate::cli::args::{EngineArgs, GameArgs, values};
use crate::cli::{output, signals};
use crate::model::notation::parse_time_limit;
use crate::server::runtime;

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
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let dialect = args.engine.dialect();
    let options =
        check::terms(args.game.with_default_size(dialect.usual_size()).options()?, dialect)?;
    for requirement in &args.require {
        if let Requirement::Score(level, _) = requirement {
            level.check(options.setup)?;
        }
    }
    let engine = args.engine.spec(ENGINE_TIME, Stderr::bounded(None, SHOWN_STDERR_BYTES))?;
    let bar = if engine.is_traced { ProgressBar::hidden() } else { output::progress_bar(0) };
    let bar = bar.with_style(output::text_only());
    let config = CheckConfig {
        engine,
        options,
        time: args.time,
        games: args.games,
        seed: args.seed,
        requirements: args.require,
        show_progress: Box::new(move |text| bar.set_message(text)),
    };
    let checking = async {
        let _orphans = Subreaper::start();
        anyhow::Ok(signals::stop_token()?.run_until_cancelled(check::run(config)).await)
    };
    let report = runtime()?.block_on(checking)?.context("interrupted")??;
    output::report(&report, args.json)?;
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
