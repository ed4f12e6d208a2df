//! `noughts house`: a house bot on standard input and output, which is how a tournament enters one.

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use crate::arena::play_as_house;
use crate::cli::args::values;
use crate::model::Level;
use crate::model::notation::parse_time_limit;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = values::level)]
    level: Level,
    #[arg(long, default_value = "1")]
    seed: u64,
    #[arg(long, value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// Which of an entry's processes it is, so that they do not all choose alike
    #[arg(long, default_value = "0")]
    copy: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let seed = args.seed ^ (args.copy << 32);
    play_as_house(args.level, seed, args.think, io::stdin().lock(), io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
