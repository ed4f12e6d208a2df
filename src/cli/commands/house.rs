//! `noughts house`: a house bot on standard input and output, which is how it plays in a tournament.

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use crate::cli::args::values;
use crate::model::Level;
use crate::model::notation::parse_time_limit;
use crate::program::play_as_house;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts match \"noughts house hard --think 0.04\" \"noughts house hard --think 0.01\" --rules ultimate")]
pub struct Args {
    /// The level: random, easy, medium, hard or perfect
    #[arg(value_parser = values::level)]
    level: Level,
    /// The random seed for the bot's moves
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// How long hard thinks about each move
    ///
    /// hard never thinks for more than four fifths of the time limit for a move.
    /// By default it thinks for a tenth of that limit, and for half a second at most.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    play_as_house(args.level, args.seed, args.think, io::stdin().lock(), io::stdout().lock())
        .map_err(|error| anyhow::anyhow!("the house bot stopped: {error}. It expects protocol lines on standard input, as noughts match sends them"))?;
    Ok(ExitCode::SUCCESS)
}
