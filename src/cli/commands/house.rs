//! `noughts house`: a house bot on standard input and output, which is how a tournament enters one.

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
    /// random, easy, medium, hard or perfect
    #[arg(value_parser = values::level)]
    level: Level,
    /// Seeds its choices
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// How long hard thinks, within the limit for a move [default: a tenth of that]
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    play_as_house(args.level, args.seed, args.think, io::stdin().lock(), io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
