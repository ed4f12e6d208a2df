//! The `--db` flag.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::store::{Database, OpenMode};

#[derive(clap::Args)]
pub struct DbArg {
    /// The SQLite file of accounts and games; with `none`, the daemon keeps nothing on disk
    #[arg(long, env = "NOUGHTS_DB", value_name = "PATH|none", default_value = "noughts.db")]
    db: PathBuf,
}

impl DbArg {
    pub fn path(&self) -> Option<&Path> {
        (!self.db.as_os_str().eq_ignore_ascii_case("none")).then_some(&self.db)
    }

    /// Opens it to write. A wrong `--db` leaves no new file behind.
    pub fn open_existing(&self) -> anyhow::Result<Database> {
        self.open(OpenMode::Read)?;
        self.open(OpenMode::Edit)
    }

    /// Says so if a command that reads `database` has missed changes that are in its journal.
    pub fn warn_of_unsaved(database: &Database) {
        if let count @ 1.. = database.journaled_changes() {
            crate::cli::output::warn(&format!(
                "results and changes to tournaments from while the store was failing are left out: {count}. \
                 The daemon saves them as soon as it can write"
            ));
        }
    }

    pub fn open(&self, access: OpenMode) -> anyhow::Result<Database> {
        Ok(Database::open(
            self.path().context("this command needs a database; name one with --db")?,
            access,
        )?)
    }
}
