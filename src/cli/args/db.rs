//! The `--db` flag.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::store::{Database, OpenMode};

#[derive(clap::Args)]
pub struct DbArg {
    /// The SQLite file that holds accounts and games
    ///
    /// With `none`, the daemon keeps nothing on disk.
    #[arg(long, env = "NOUGHTS_DB", value_name = "PATH|none", default_value = "noughts.db")]
    db: PathBuf,
}

impl DbArg {
    /// What a command that has `--db` adds to an error about its database.
    pub const ADVICE: &str = "To use another database, name it with --db";

    pub fn path(&self) -> Option<&Path> {
        (!self.db.as_os_str().eq_ignore_ascii_case("none")).then_some(&self.db)
    }

    /// Opens the database for writing. A wrong `--db` leaves no new file behind.
    pub fn open_existing(&self) -> anyhow::Result<Database> {
        self.open(OpenMode::Read)?;
        self.open(OpenMode::Edit)
    }

    /// Warns if the journal of `database` holds changes that a reading command cannot see yet.
    pub fn warn_of_unsaved(database: &Database) {
        if let count @ 1.. = database.journaled_changes() {
            crate::cli::output::warn(&format!(
                "the daemon could not write some results and tournament changes to the database. \
                 It saves them as soon as it can write again. Changes left out: {count}"
            ));
        }
    }

    pub fn open(&self, access: OpenMode) -> anyhow::Result<Database> {
        let path = self.path().context("this command needs a database. Name its file with --db")?;
        Ok(Database::open(path, access).map_err(|error| error.with_advice(DbArg::ADVICE))?)
    }
}
