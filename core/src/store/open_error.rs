//! Why a database was refused.
//!
//! The store does not know which command has opened the database, so its messages name no flag. A
//! command adds advice about its own flags with [`OpenError::with_advice`].

use std::path::PathBuf;
use std::{fmt, io};

use rusqlite::ErrorCode;

/// Prints what happened to which file, and then a remedy that is possible in every command.
#[derive(Debug, thiserror::Error)]
pub struct OpenError {
    path: PathBuf,
    cause: Cause,
    advice: Option<&'static str>,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("not a noughts database")]
    Foreign,
    #[error("written by a newer version of noughts (format {0})")]
    Newer(usize),
    #[error("the database is damaged ({0})")]
    Damaged(String),
    #[error("in use by another daemon")]
    InUse,
    #[error("in use by a daemon of an older version of noughts")]
    InUseByOlder,
    #[error("there is no database at this path")]
    Missing,
    #[error("the -wal file beside this database was left by another database")]
    StaleLog,
    #[error("locked by another program")]
    Locked,
    #[error("you do not have permission to read this database")]
    Private,
    #[error("cannot open the lock file {0} ({1})")]
    LockFile(PathBuf, io::Error),
    #[error("the database changed while it was being read")]
    Disturbed,
    #[error("the database cannot be used ({0})")]
    Unusable(String),
}

impl Cause {
    fn remedy(&self) -> &'static str {
        match self {
            Cause::Foreign | Cause::Missing => "Check the path",
            Cause::Newer(_) => "Upgrade noughts",
            Cause::Damaged(_) => {
                "Restore a backup, or move the file away to start with an empty database"
            }
            Cause::InUse => "Stop that daemon first",
            Cause::InUseByOlder => "Stop that daemon, and start it again with this version",
            Cause::StaleLog => {
                "Stop any daemon that uses the database, and delete the -wal and -shm files"
            }
            Cause::Locked => "Close that program or end its transaction, and try again",
            Cause::Private => {
                "Run the command as the file's owner, or let your group read the file with chmod g+r"
            }
            Cause::LockFile(..) => "If nothing is using the database, delete the lock file",
            Cause::Disturbed => "Run the command again",
            Cause::Unusable(_) => "Check the path, its permissions and the free space on the disk",
        }
    }
}

impl OpenError {
    pub(super) fn new(path: PathBuf, cause: Cause) -> OpenError {
        OpenError { path, cause, advice: None }
    }

    /// Adds a sentence of the caller's own, such as which flag names another database.
    pub fn with_advice(self, advice: &'static str) -> OpenError {
        OpenError { advice: Some(advice), ..self }
    }

    /// What happened to which file, for a caller that has a better remedy.
    pub fn without_remedy(&self) -> String {
        format!("{}: {}", self.path.display(), self.cause)
    }

    pub fn is_in_use(&self) -> bool {
        matches!(self.cause, Cause::InUse | Cause::InUseByOlder)
    }

    /// Whether there is no database yet.
    pub fn is_missing(&self) -> bool {
        matches!(self.cause, Cause::Missing)
    }
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.without_remedy(), self.cause.remedy())?;
        self.advice.map_or(Ok(()), |advice| write!(f, ". {advice}"))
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
