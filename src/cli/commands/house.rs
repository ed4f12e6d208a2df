//! `noughts house`: a house bot on standard input and output, which is how a tournament enters one.

use std::io;
use std::process::ExitCode;

use crate::arena::play_as_house;
use crate::cli::args::values;
use crate::model::Level;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = values::level)]
    level: Level,
    #[arg(long, default_value = "1")]
    seed: u64,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    play_as_house(args.level, args.seed, io::stdin().lock(), io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
