//! `noughts backup`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::cli::args::DbArg;
use crate::store::OpenMode;

#[derive(clap::Args)]
#[command(
    after_help = "It is safe while the daemon runs. To restore, start the daemon with --db on the copy.

Examples:
  noughts backup monday.db"
)]
pub struct Args {
    /// A file that does not exist yet
    destination: PathBuf,
    #[command(flatten)]
    db: DbArg,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (database, name) = (args.db.open(OpenMode::Read)?, args.destination.display());
    ensure!(!args.destination.exists(), "{name} exists already; name a new file");
    database.back_up(&args.destination).with_context(|| format!("cannot write {name}"))?;
    DbArg::warn_of_unsaved(&database);
    writeln!(io::stdout(), "backed up to {name}")?;
    Ok(ExitCode::SUCCESS)
}
