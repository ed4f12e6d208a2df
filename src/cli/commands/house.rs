//! `noughts house`: a house bot on standard input and output, which is how a tournament enters one.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use rand::Rng;

use crate::ai;
use crate::cli::args::values;
use crate::model::Level;
use crate::protocol::{Command, Event};
use crate::rules::Game;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = values::level)]
    level: Level,
    #[arg(long, default_value = "1")]
    seed: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut game, mut seeds) = (Game::default(), ai::rng(args.seed));
    for line in io::stdin().lock().lines() {
        match line?.parse() {
            Ok(Event::Start(start)) => game = Game::replay(start.setup, &start.moves)?,
            Ok(Event::Moved(mark, cell)) => game.place(mark, cell)?,
            Ok(Event::Turn(turn)) => {
                let time = Level::USUAL_THINK
                    .min(turn.time / 10)
                    .min(turn.left.unwrap_or(turn.time * 16) / 16);
                let began = Instant::now();
                let budget = || {
                    if args.level == Level::Hard {
                        ai::share_of(time, began.elapsed())
                    } else {
                        0.0
                    }
                };
                let advice = ai::advise(args.level, &game, seeds.next_u64(), &budget)
                    .context("it has no move here")?;
                writeln!(io::stdout(), "{}", Command::move_to(advice.cell))?;
            }
            _ => {}
        }
    }
    Ok(ExitCode::SUCCESS)
}
