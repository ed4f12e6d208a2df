//! `noughts solve`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::ai::{self, Analysis, BestMove, Worth};
use crate::cli::args::BoardArgs;
use crate::model::notation::parse_time_limit;
use crate::picture::{self, Style};
use crate::rules::{Board, Game};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts solve X--/-O-/--X
  noughts solve --size 4 --k 3 --rules misere
  noughts solve --rules ultimate --opening '4,4;3,3'")]
pub struct Args {
    /// The position, such as X--/-O-/--X [default: the empty board]
    ///
    /// Join the rows with /, and write - for a free cell.
    #[arg(allow_hyphen_values = true)]
    position: Option<Board>,
    /// How long to search a board that is too large to solve
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = parse_time_limit)]
    think: Duration,
    #[command(flatten)]
    board: BoardArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let game = match args.position {
        None => args.board.options()?.start()?,
        Some(board) => {
            let options = args.board.with_default_size(board.size()).options()?;
            ensure!(options.opening.is_empty(), "give a position or --opening, not both");
            Game::from_board(options.setup, board)?
        }
    };
    let text = match game.next_player() {
        None => {
            let verdict =
                game.winner().map_or("it is a draw".into(), |winner| format!("{winner} has won"));
            format!("The game is over: {verdict}.\n\n{}", picture::draw(&game, Style::Grid))
        }
        Some(mover) => {
            let began = Instant::now();
            let analysis = ai::analyse(&game, &|| ai::share_of(args.think, began.elapsed()));
            format!(
                "{mover} to move: {}",
                in_words(&game, analysis.context("the search found no move")?)
            )
        }
    };
    crate::cli::output::print(&format!("{}\n{text}", game.setup()))?;
    Ok(ExitCode::SUCCESS)
}

fn in_words(game: &Game, Analysis { best, worths }: Analysis) -> String {
    let label = |cell| match worths.iter().find(|&&(known, _)| known == cell) {
        Some((_, Worth::Proven(value))) => value.to_string()[..1].to_uppercase(),
        Some((_, worth)) => format!("{:.0}", (100.0 * worth.score()).clamp(1.0, 99.0)),
        None => String::new(),
    };
    let BestMove { cell, worth } = best;
    let verdict = match worth.proven() {
        Some(value) => format!("a {value} with best play. A best move is {cell}."),
        None => format!(
            "unknown, as the board is too large to solve.\nA search prefers {cell}, and expects a score of {:.2}.",
            worth.score()
        ),
    };
    let is_proven = worths.iter().all(|(_, worth)| worth.proven().is_some());
    let estimates = if is_proven {
        ""
    } else {
        " A number is the expected score in per cent, from a short search."
    };
    format!(
        "{verdict}\n\n{}\nW wins, D draws, L loses.{estimates}\n",
        picture::draw_labelled(game, label)
    )
}
