//! `noughts review`

use std::fmt;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use serde::Serialize;

use crate::check::{Probe, probe};
use crate::cli::args::{ProgramArgs, StoredGameArgs, values};
use crate::cli::{output, running};
use crate::model::GameOptions;
use crate::model::notation::parse_time_limit;
use crate::program::Dialect;
use crate::review::{self, Effort, ReviewReport};
use crate::terms::Purpose;

const USUAL_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts review 8k2f0q7xa                         a game of the daemon in this folder
  noughts review 8k2f0q7xa --connect host:3333
  noughts review --moves '1,1;0,1;0,0;2,2;2,0' --json
  noughts review 8k2f0q7xa --db results -- python3 mybot.py")]
pub struct Args {
    #[command(flatten)]
    source: StoredGameArgs,
    /// How long one core looks at each move, on average [default: what makes 10 seconds in all]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// Print the review as one JSON object
    #[arg(long)]
    json: bool,
    /// The number of the move that the program is asked for [default: the turning point]
    #[arg(long, value_name = "N", value_parser = values::count, requires = "command")]
    at: Option<usize>,
    /// A bot to run on that position, and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    #[command(flatten)]
    program: ProgramArgs,
}

#[derive(Serialize)]
struct ReviewOutput {
    #[serde(flatten)]
    review: ReviewReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<Trial>,
}

#[derive(Serialize)]
struct Trial {
    #[serde(flatten)]
    probe: Probe,
    /// The score of the program's move.
    score: Option<f64>,
    #[serde(skip)]
    dialect: Dialect,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let named = args.program.terms.game_for(&[])?;
    let (subject, terms_of_run) = args.source.find(&named.clone().unwrap_or_default())?;
    let options = named.or(terms_of_run).unwrap_or_default();
    let options =
        GameOptions { setup: subject.game.setup(), opening: Vec::new(), rated: false, ..options };
    // A mistake in the flags is reported before the long review.
    let terms = args.program.terms(Purpose::Test, options)?;
    let last = subject.game.moves().len() + usize::from(!subject.game.is_over());
    ensure!(args.at.is_none_or(|at| at <= last), "--at is from 1 to {last} in this game");

    let mut effort = Effort::lasting(USUAL_TIME);
    if let Some(think) = args.think {
        effort.time = think * last as u32;
    }
    if io::stderr().is_terminal() {
        eprintln!(
            "Looking at every move, for up to {:.0?}...",
            effort.time / effort.threads as u32
        );
    }
    let review = review::review(&subject, &effort);

    let at = args.at.or(review.turning_point).and_then(|number| review.position_before(number));
    let program = match at {
        Some(position) if !args.command.is_empty() => {
            let program = args.program.program(&args.command, &terms)?;
            let options = GameOptions { opening: position.moves().to_vec(), ..terms.game };
            let probe = running::until_stopped(probe(program, options))?;
            let score = probe
                .cell
                .and_then(|cell| review.score_of(&position, cell, effort.time / last as u32));
            Some(Trial { probe, score, dialect: args.program.dialect })
        }
        _ => None,
    };
    let has_failed =
        program.as_ref().map_or(!args.command.is_empty(), |trial| trial.probe.cell.is_none());
    let is_unasked = has_failed && program.is_none();
    output::report(&ReviewOutput { review, program }, args.json)?;
    ensure!(!is_unasked, "there is no turning point to set the program at; name a move with --at");
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl fmt::Display for ReviewOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.review.fmt(f)?;
        let Some(Trial { probe, score, dialect }) = &self.program else { return Ok(()) };
        write!(f, "\n{probe}")?;
        match score {
            Some(score) => writeln!(f, "Its move scores {score:.2}.")?,
            None if *dialect == Dialect::Noughts => {
                writeln!(f, "If it is a Gomocup or CodinGame bot, add --dialect.")?
            }
            None => {}
        }
        let Some(row) = self.review.moves.get(probe.at - 1) else { return Ok(()) };
        writeln!(
            f,
            "In the game {} was played, for {:.2}; the best is {}, for {:.2}.",
            row.cell, row.score, row.best, row.best_score
        )
    }
}
