//! `noughts review`

use std::fmt;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Serialize;

use crate::check::{Probe, probe};
use crate::cli::args::terms::{BOARD_KEYS, ChosenTerms, SERIES_KEYS, TIME_KEYS};
use crate::cli::args::{NamedBot, ProgramArgs, StoredGameArgs, values};
use crate::cli::{output, running};
use crate::model::GameOptions;
use crate::model::notation::parse_time_limit;
use crate::program::{Dialect, input_until_turn};
use crate::review::{self, Effort, MoveVerdict, ReviewReport, Subject};
use crate::rules::Game;
use crate::terms::Purpose;

const NO_TURNING_POINT: &str =
    "this game has no turning point to run the bot on. Choose a move with --at";
/// The longest that a bot's move is looked at, unless `--think` says otherwise.
const MAX_TIME_FOR_ONE_MOVE: Duration = Duration::from_secs(2);
const USUAL_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts review 8k2f0q7xa                         a game in ./noughts.db
  noughts review 8k2f0q7xa --connect host:3333
  noughts review --moves '1,1;0,1;0,0;2,2;2,0' --json
  noughts review 8k2f0q7xa --db results -- python3 mybot.py
  noughts review 8k2f0q7xa --at 12 --input > position.txt
  noughts review --moves '1,1;0,0;2,2' --at 4 --require best -- .")]
#[command(group(clap::ArgGroup::new("question").multiple(true)))]
pub struct Args {
    #[command(flatten)]
    source: StoredGameArgs,
    /// The average search time for each move, on one core
    ///
    /// By default, the whole review takes about 10 seconds.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// Print the review as one JSON object
    #[arg(long)]
    json: bool,
    /// Ask the bot for this move number [default: the turning point]
    #[arg(long, value_name = "N", value_parser = values::count, requires = "question")]
    at: Option<usize>,
    /// Print only the bot's input for that move, for use in a debugger
    #[arg(long, group = "question", conflicts_with_all = ["json", "require"])]
    input: bool,
    /// Fail if the bot's move is worse than the best move
    #[arg(long, group = "question", value_name = "best", value_parser = ["best"], ignore_case = true, hide_possible_values = true)]
    require: Option<String>,
    /// A bot to run on that position
    ///
    /// The bot is a directory, a source file or a command. With --require, the default is the current directory.
    #[arg(last = true, group = "question", value_name = "COMMAND")]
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
    /// Whether the move is as good as the best move, if that was required.
    #[serde(skip_serializing_if = "Option::is_none")]
    is_best: Option<bool>,
    #[serde(skip)]
    verdict: Option<MoveVerdict>,
    #[serde(skip)]
    dialect: Dialect,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (subject, chosen, game) = args.find_game()?;
    let last = subject.game.moves().len() + usize::from(!subject.game.is_over());
    ensure!(args.at.is_none_or(|at| at <= last), "--at must be from 1 to {last} in this game");
    ensure!(
        !subject.game.moves().is_empty() || args.at.is_some(),
        "--moves has no moves. Write them as in '1,1;0,0;0,2'"
    );
    // A mistake in the flags is reported before the long review.
    let mut bot = None;
    if args.input || args.require.is_some() || !args.command.is_empty() {
        let mut named = if args.input && args.command.is_empty() {
            NamedBot { program: args.program.program(Vec::new(), &chosen)?, project: None }
        } else {
            args.program.bot(&args.command, &chosen)?
        };
        let terms = args.program.confine(&mut named, &chosen, Purpose::Test, game)?;
        chosen.announce(&terms.game.to_string(), &terms, false);
        bot = Some((named, terms.game));
    } else if chosen.file.is_some() {
        chosen.announce_game(&game.setup.to_string());
    }

    let mut effort = Effort::lasting(USUAL_TIME);
    if let Some(think) = args.think {
        effort.time = think * last as u32;
    }
    let position_before = |number: Option<usize>| {
        let moves = &subject.game.moves()[..number.context(NO_TURNING_POINT)? - 1];
        anyhow::Ok(Game::replay(subject.game.setup(), moves)?)
    };
    if let Some((bot, game)) = bot.as_ref().filter(|_| args.input) {
        let position =
            position_before(args.at.or_else(|| look_at(&subject, &effort).turning_point))?;
        let options = game.with_opening(position.moves());
        let input = running::until_stopped(input_until_turn(&bot.program, &options))?;
        output::print(&input)?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut output = ReviewOutput { review: look_at(&subject, &effort), program: None };
    let mut status = Ok(ExitCode::SUCCESS);
    if let Some((bot, game)) = bot {
        let time = args.think.unwrap_or(MAX_TIME_FOR_ONE_MOVE.min(effort.time / last as u32));
        status = position_before(args.at.or(output.review.turning_point)).and_then(|position| {
            let trial =
                output.program.insert(args.try_bot(bot, game, &position, &output.review, time)?);
            let has_failed = trial.probe.cell.is_none() || trial.is_best == Some(false);
            Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
        });
    }
    output::report(&output, args.json)?;
    status
}

fn look_at(subject: &Subject, effort: &Effort) -> ReviewReport {
    if io::stderr().is_terminal() {
        eprintln!("Analysing every move, for up to {:.0?}...", effort.time / effort.threads as u32);
    }
    review::review(subject, effort)
}

impl Args {
    /// The game to review, the terms, and the options under which a bot plays that game again.
    fn find_game(&self) -> anyhow::Result<(Subject, ChosenTerms, GameOptions)> {
        let stored = self.source.stored()?;
        // A stored game keeps its own rules, and a run's game also keeps its times.
        let ignored = match &stored {
            None => SERIES_KEYS.to_vec(),
            Some((_, None)) => [SERIES_KEYS, BOARD_KEYS].concat(),
            Some((_, Some(_))) => [SERIES_KEYS, BOARD_KEYS, TIME_KEYS].concat(),
        };
        let mut chosen = self.program.request().with_file(&ignored)?;
        let named = chosen.game_for(&[])?;
        let (subject, terms_of_run) = match stored {
            Some(stored) => {
                chosen.note_stored_game();
                stored
            }
            None => (self.source.of_moves(&named.clone().unwrap_or_default())?, None),
        };
        let mut game = named.or(terms_of_run).unwrap_or_default().with_opening(&[]);
        (game.setup, game.rated) = (subject.game.setup(), false);
        Ok((subject, chosen, game))
    }

    /// Runs `bot` on `position`, and looks at its move for `time`.
    fn try_bot(
        &self,
        mut bot: NamedBot,
        game: GameOptions,
        position: &Game,
        review: &ReviewReport,
        time: Duration,
    ) -> anyhow::Result<Trial> {
        let dialect = bot.program.dialect;
        let probe = running::until_stopped(async {
            let _build = bot.build().await?;
            probe(bot.program, game.with_opening(position.moves())).await
        })?;
        let verdict = probe.cell.and_then(|cell| review.judge(position, cell, time));
        let is_best = self.require.as_ref().map(|_| verdict.is_some_and(|it| !it.is_worse));
        Ok(Trial { probe, score: verdict.map(|it| it.score), is_best, verdict, dialect })
    }
}

impl fmt::Display for ReviewOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.review.fmt(f)?;
        let Some(Trial { probe, score, is_best, verdict, dialect }) = &self.program else {
            return Ok(());
        };
        write!(f, "\n{probe}")?;
        match score {
            Some(score) => writeln!(f, "The program's move scores {score:.2}.")?,
            None if *dialect == Dialect::Noughts => {
                writeln!(f, "If the bot was written for Gomocup or CodinGame, add --dialect.")?
            }
            None => {}
        }
        if let Some(row) = self.review.moves.get(probe.at - 1) {
            writeln!(
                f,
                "The move in the game was {}, which scores {:.2}. The best move is {}, which scores {:.2}.",
                row.cell, row.score, row.best, row.best_score
            )?;
        }
        match (is_best, verdict) {
            (None, _) => Ok(()),
            (Some(true), Some(verdict)) if verdict.score < verdict.best_score => {
                writeln!(f, "\nPASSED: no move is clearly better")
            }
            (Some(true), _) => writeln!(f, "\nPASSED: no move is better"),
            (Some(false), None) => writeln!(f, "\nFAILED: the bot made no legal move"),
            (Some(false), Some(MoveVerdict { best, best_score, .. })) => {
                writeln!(f, "\nFAILED: {best} is better, and scores {best_score:.2}")
            }
        }
    }
}
