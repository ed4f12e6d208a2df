//! `noughts train`: makes one of the networks that are built into `hard`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::cli::args::values;
use crate::cli::output;
use crate::training::{NetworkKind, TrainingPlan, train};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    network: NetworkKind,
    /// Where its weights go
    file: PathBuf,
    #[arg(long, default_value = "1")]
    seed: u64,
    /// The share of the usual number of games
    #[arg(long, default_value = "1")]
    effort: f64,
    /// [default: one for each core]
    #[arg(long, value_parser = values::count)]
    threads: Option<usize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(args.effort > 0.0 && args.effort <= 100.0, "--effort is above 0, and 100 at most");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let plan = TrainingPlan {
        seed: args.seed,
        effort: args.effort,
        threads: args.threads.unwrap_or(cores),
    };
    let report = |round, loss| output::warn(&format!("round {round}: squared error {loss:.5}"));
    std::fs::write(&args.file, train(args.network, &plan, &report))
        .with_context(|| format!("cannot write {}", args.file.display()))?;
    Ok(ExitCode::SUCCESS)
}
