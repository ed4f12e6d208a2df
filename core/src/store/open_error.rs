//! Why a database was refused, and what to do about it.

use std::io;
use std::path::PathBuf;

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct OpenError {
    pub(super) path: PathBuf,
    pub(super) cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("not a noughts database. Name another file with --db")]
    Foreign,
    #[error("written by a newer noughts (format {0}). Upgrade, or name another file with --db")]
    Newer(usize),
    #[error("damaged ({0}). Restore a backup, or move it aside to start afresh")]
    Damaged(String),
    #[error(
        "in use by another daemon. Stop that one, or name another file with --db, or use --db none"
    )]
    InUse,
    #[error("in use by a daemon of an older noughts. Stop that one, and start this version's")]
    InUseByOlder,
    #[error("no database is there. Name one with --db")]
    Missing,
    #[error(
        "the -wal file beside it was left by another database. Stop any daemon that runs on it, \
         and delete the -wal and -shm files"
    )]
    StaleLog,
    #[error("locked by another program. Close that program or end its transaction, and try again")]
    Locked,
    #[error(
        "this user may not read it. Run the command as its owner, or let your group read it with chmod g+r"
    )]
    Private,
    #[error("cannot open the file {0} beside it ({1}). If no daemon runs on it, delete that file")]
    LockFile(PathBuf, io::Error),
    #[error("changed while it was being read. Run the command again")]
    Disturbed,
    #[error(
        "cannot be used ({0}). Check its folder, rights and free space, or name another file with --db"
    )]
    Unusable(String),
}

impl OpenError {
    pub fn is_in_use(&self) -> bool {
        matches!(self.cause, Cause::InUse | Cause::InUseByOlder)
    }

    /// Whether there is no database yet.
    pub fn is_missing(&self) -> bool {
        matches!(self.cause, Cause::Missing)
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Cause {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Cause::Foreign,
            Some(ErrorCode::DatabaseBusy) => Cause::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Cause::Damaged(error.to_string())
            }
            _ => Cause::Unusable(error.to_string()),
        }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Cause {
        Cause::Unusable(error.to_string())
    }
}
