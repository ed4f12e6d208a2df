//! Where a program runs: its directory, its variables and any sandbox around it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::sys::SYSTEM_VARIABLES;

/// The variables that toolchains need besides `PATH`, by their exact names. Other variables may hold secrets.
#[rustfmt::skip]
pub const VARIABLES: &[&str] = &[
    "HOME", "TZ", "LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY",
    "LC_NUMERIC", "LC_TIME", "LD_LIBRARY_PATH", "JAVA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONUNBUFFERED",
    "PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT", "RBENV_VERSION", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "ASDF_DIR",
    "ASDF_DATA_DIR", "ASDF_JAVA_VERSION", "ASDF_NODEJS_VERSION", "ASDF_PYTHON_VERSION", "ASDF_RUBY_VERSION",
    "ASDF_RUST_VERSION",
];

/// The variables that a program can count on wherever it is graded. Whoever grades it may not have
/// set `PYTHONUNBUFFERED`, which hides a missing flush.
pub fn bare_environment() -> impl Iterator<Item = (&'static str, std::ffi::OsString)> {
    let names =
        VARIABLES.iter().chain(SYSTEM_VARIABLES).filter(|&&name| name != "PYTHONUNBUFFERED");
    names.filter_map(|&name| Some((name, env::var_os(name)?)))
}

/// Where a program runs.
#[derive(Clone, Default)]
pub enum Workplace {
    /// Our own current directory. In a sandbox, it holds only the program's own files.
    #[default]
    Current,
    Folder(PathBuf),
    Submission(PathBuf),
    /// The directory in which a submission is being built. What the build writes there lasts.
    Build(PathBuf),
}

impl Workplace {
    /// The directory, unless it is the current directory.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Workplace::Current => None,
            Workplace::Folder(path) | Workplace::Submission(path) | Workplace::Build(path) => {
                Some(path)
            }
        }
    }
}

/// A sandbox, as far as starting a program needs to know it.
pub trait Enclosure: Send + Sync {
    /// The command that runs `words` in the sandbox. An error means that the program cannot be started.
    fn command(&self, words: &[String], workplace: &Workplace) -> io::Result<Enclosed>;
}

/// A command in a sandbox.
pub struct Enclosed {
    pub command: Command,
    /// The directories in memory that bubblewrap does not limit, each with the bytes that it may hold.
    pub unlimited: Vec<(PathBuf, usize)>,
}
