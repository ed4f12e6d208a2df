//! `noughts train`: makes one of the networks that are built into `hard`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

use crate::cli::args::values;
use crate::cli::output;
use crate::training::{NetworkKind, TrainingPlan, train};

#[derive(clap::Args)]
pub struct Args {
    /// The network to train
    #[arg(value_enum)]
    network: NetworkKind,
    /// The file to write the weights to
    file: PathBuf,
    /// The random seed for the first weights and the games
    #[arg(long, default_value = "1")]
    seed: u64,
    /// Multiply the usual number of training games by this factor
    #[arg(long, default_value = "1")]
    effort: f64,
    /// The number of threads [default: one for each core]
    #[arg(long, value_parser = values::count)]
    threads: Option<usize>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(args.effort > 0.0 && args.effort <= 100.0, "--effort must be above 0 and at most 100");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let plan = TrainingPlan {
        seed: args.seed,
        effort: args.effort,
        threads: args.threads.unwrap_or(cores),
    };
    let report = |round, loss| output::warn(&format!("round {round}: squared error {loss:.5}"));
    std::fs::write(&args.file, train(args.network, &plan, &report)).map_err(|error| {
        anyhow!(
            "cannot write {}: {error}. Name a file in a directory that you can write to",
            args.file.display()
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
