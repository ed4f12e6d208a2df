//! `noughts backup`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

use crate::cli::args::DbArg;
use crate::cli::output;
use crate::store::OpenMode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts backup monday.db    copy the database, even while the daemon runs
  noughts --db monday.db      start a daemon on the copy")]
pub struct Args {
    /// The file to write the copy to, which must not exist yet
    destination: PathBuf,
    #[command(flatten)]
    db: DbArg,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let name = args.destination.display();
    ensure!(
        !args.destination.is_dir(),
        "{name} is a directory. Give the name of a new file, such as {}",
        args.destination.join("backup.db").display()
    );
    ensure!(!args.destination.exists(), "{name} already exists. Give the name of a new file");
    let database = args.db.open(OpenMode::Read)?;
    database.back_up(&args.destination).map_err(|error| {
        anyhow!(
            "cannot write the backup {name}: {error}. \
             Name a new file in an existing directory that is writable and has free space"
        )
    })?;
    DbArg::warn_of_unsaved(&database);
    output::print(&format!("backed up to {name}\n"))?;
    Ok(ExitCode::SUCCESS)
}
