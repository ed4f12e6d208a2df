//! `noughts local`

use std::process::ExitCode;

use crate::ai::HouseBot;
use crate::cli::args::{BoardArgs, values};
use crate::console::{self, Dialogue, LocalGame};
use crate::model::Level;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts local
  noughts local --style numbers --bot perfect
  noughts local --size 6x7 --k 4")]
pub struct Args {
    /// How cells are shown and asked for
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    style: Dialogue,
    /// Let a house bot play O: random, easy, medium, hard or perfect
    #[arg(long, value_name = "LEVEL", value_parser = values::level)]
    bot: Option<Level>,
    /// A seed that makes the bot's moves repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    board: BoardArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let start = args.board.options()?.start()?;
    args.bot.map_or(Ok(()), |level| level.check(start.setup()))?;
    let seed = args.seed.unwrap_or_else(rand::random);
    let local_game = LocalGame { start, bot: args.bot.map(|level| HouseBot::new(level, seed)) };
    console::play(args.style, local_game)?;
    Ok(ExitCode::SUCCESS)
}
