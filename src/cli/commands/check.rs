//! `noughts check`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::ProgressBar;

use crate::check::{self, CheckConfig, Grading, Requirement};
use crate::cli::args::terms::{OpeningArgs, TermsRequest};
use crate::cli::args::{ProgramArgs, values};
use crate::cli::{output, running};
use crate::grading::write_gradescope;
use crate::model::notation::parse_time_limit;
use crate::program::Stderr;
use crate::project::a_few;
use crate::terms::Purpose;

/// Only this much of a bot's standard error is shown, so that its debugging does not bury the report.
const SHOWN_STDERR_BYTES: usize = 4096;
/// The time that a Gomocup engine is offered. Engines hold back up to 30 ms of it, and search with the rest.
const ENGINE_TIME: Duration = Duration::from_millis(100);

const EXAMPLES: &str = "Examples:
  noughts check
  noughts check -- python3 mybot.py
  noughts check --require never-loses --json -- ./mybot
  noughts check --rules ultimate --require 'easy>=70%' mybot.py";
const DETAILS: &str = "The bot must read standard input and print to standard output. It must not use a socket.

A directory, a source file, or any bot with a noughts.toml in the current directory is checked as a tournament would play it. \
By default it then has 1 second for each move and 512 MB of memory. Any other command has 2 seconds for each move.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{DETAILS}\n\n{EXAMPLES}"))]
pub struct Args {
    /// Fail unless the bot is this strong: never-loses or 'easy>=70%'
    ///
    /// A requirement is never-loses, or a house level and a percentage. May be repeated, and every requirement must be met.
    #[arg(long, value_name = "REQUIREMENT", value_delimiter = ',')]
    require: Vec<Requirement>,
    /// The number of games against each house level [default: 10]
    ///
    /// These games are played on boards larger than 3x3, and for a required score.
    /// Without --games, a required score is played until it is decided with 95% confidence, up to 1000 games.
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// The approximate time limit for measuring strength [default: 30]
    ///
    /// If the time runs out, never-loses fails as undecided. The limit does not apply to the games of a required score or a mark.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    time: Option<Duration>,
    /// The random seed for the opponents and the openings [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    openings: OpeningArgs,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the mark and the report as Gradescope's results.json
    #[arg(long, value_name = "FILE", requires = "terms")]
    gradescope: Option<PathBuf>,
    /// The bot: a directory, a source file or a command [default: .]
    ///
    /// A command is run without a shell.
    #[arg(trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let request =
        TermsRequest { seed: args.seed, openings: args.openings, ..args.program.request() };
    let chosen = request.with_file(&[])?;
    if args.gradescope.is_some() {
        chosen.required_grading()?;
    }
    let mut bot = args.program.bot(&args.command, &chosen)?;
    let is_graded = bot.project.is_some() || chosen.file.is_some();
    let purpose = if is_graded { Purpose::Contest } else { Purpose::Test };
    let game = chosen.game_for(&[chosen.dialect()])?.unwrap_or_default();
    let terms = args.program.confine(&mut bot, &chosen, purpose, game)?;

    let usual_think = if is_graded { Duration::MAX } else { ENGINE_TIME };
    bot.program.think = args.program.engine_time.unwrap_or(usual_think);
    bot.program.has_bare_environment = is_graded;
    if !bot.program.is_traced {
        bot.program.stderr = Stderr::bounded(None, SHOWN_STDERR_BYTES);
    }
    let bar = if bot.program.is_traced { ProgressBar::hidden() } else { output::progress_bar(0) };
    let bar = bar.with_style(output::text_only());
    let Grading { games, marks } = chosen.grading.clone().unwrap_or_default();
    let mut config = CheckConfig {
        program: bot.program.clone(),
        terms,
        is_graded,
        // Checks that run side by side seldom pick the same core.
        core: std::process::id() as usize,
        is_only_for_marks: false,
        time: args.time.unwrap_or(check::USUAL_TIME),
        games: args.games.or(games),
        requirements: args.require,
        marks,
        show_progress: Box::new(move |text| bar.set_message(text)),
    };
    config.validate()?;
    chosen.announce(&config.terms.game.to_string(), &config.terms, true);
    chosen.mention_unread(args.command.first().map_or(".", String::as_str).as_ref());

    let report = running::until_stopped(async {
        let build = bot.try_build().await?;
        config.program = bot.program.clone();
        check::run(config, build.as_ref()).await
    })?;
    output::report(&report, args.json)?;
    let chosen_file = report.source.as_ref().and_then(|layout| layout.file.as_deref());
    let others = bot.project.iter().flat_map(|project| project.other_starts(chosen_file));
    if report.has_failed_at_once()
        && let others @ [_, ..] = &others.collect::<Vec<_>>()[..]
    {
        output::warn(&format!(
            "the bot may be in {}. To check another file, name that file instead of the directory",
            a_few(others)
        ));
    }
    if let Some(path) = &args.gradescope {
        write_gradescope(path, &report)?;
    }
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
