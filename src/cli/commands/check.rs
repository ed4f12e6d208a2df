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

/// A line of debugging a move would bury the report.
const SHOWN_STDERR_BYTES: usize = 4096;
/// Engines keep up to 30 ms of what they are told in hand, and search with the rest.
const ENGINE_TIME: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "With no bot named, the current directory is built and checked.
A directory, a source file, or any bot under a noughts.toml is checked on a tournament's terms: strict,
1 second a move and 512 MB, unless the terms say otherwise. For any other command a move has 2 seconds.

Examples:
  noughts check
  noughts check -- python3 mybot.py
  noughts check --require never-loses --json -- ./mybot
  noughts check --rules ultimate --require 'easy>=70%' mybot.py
  noughts check --dialect codingame --rules ultimate bot.js")]
pub struct Args {
    /// Make strength count towards the exit status: never-loses, or a score as in 'easy>=70%'; may be repeated
    #[arg(long, value_name = "REQUIREMENT", value_delimiter = ',')]
    require: Vec<Requirement>,
    /// Games against each house level, on boards larger than 3x3 or for --require [default: 10; a
    /// required score is played until it is decided with 95% confidence, up to 1000 games]
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// About how long strength is measured for, at most. If it runs out, never-loses fails as
    /// undecided. It does not limit the games of a required score or a mark [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    time: Option<Duration>,
    /// Seeds the opponents and the openings [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    openings: OpeningArgs,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the mark and the report here, as the results.json of Gradescope's autograder
    #[arg(long, value_name = "FILE", requires = "terms")]
    gradescope: Option<PathBuf>,
    /// The bot: a directory, a source file, or a command that is run with no shell [default: .]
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
            "the bot may be in {}. To try such a file, name it in place of the directory",
            a_few(others)
        ));
    }
    if let Some(path) = &args.gradescope {
        write_gradescope(path, &report)?;
    }
    Ok(if report.passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
