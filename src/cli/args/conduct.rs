//! The flags that say how far programs are trusted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, ensure};

use super::values;
use crate::arena::{Access, Conduct, Launch, Sandbox};
use crate::cli::output;

const USUAL_MEMORY_MB: u64 = 512;

#[derive(clap::Args)]
pub struct ConductArgs {
    /// Run programs through bubblewrap, with no network and no files but their own
    #[arg(long)]
    sandbox: bool,
    /// Let every program in the sandbox read this file or directory too; may be repeated
    #[arg(long, value_name = "PATH")]
    sandbox_show: Vec<PathBuf>,
    /// The most resident memory of a program with all its children [default: 512 in a sandbox and for submissions]
    #[arg(long, value_name = "MB", value_parser = values::megabytes)]
    memory: Option<u64>,
    /// Pass over printed lines that are no command
    #[arg(long)]
    lenient: bool,
}

/// What programs get that no flag has asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Precaution {
    None,
    Limits,
    Sandbox,
}

impl ConductArgs {
    /// No program in a sandbox sees the `private` paths, or the files of the other `launches`.
    pub fn conduct(
        &self,
        precaution: Precaution,
        private: &[&Path],
        launches: &[Launch],
    ) -> anyhow::Result<Conduct> {
        let is_linux = cfg!(target_os = "linux");
        ensure!(is_linux || self.memory.is_none(), "--memory works only on Linux");
        let mut conduct =
            Conduct { sandbox: None, max_memory_mb: self.memory, is_lenient: self.lenient };
        if self.sandbox || precaution == Precaution::Sandbox {
            let choice = if self.sandbox { "leave out --sandbox" } else { "add --no-sandbox" };
            let refusal =
                |error| anyhow!("{error}; or {choice} to let the programs run with your rights");
            for path in &self.sandbox_show {
                ensure!(path.exists(), "--sandbox-show: {} does not exist", path.display());
            }
            let is_class = precaution == Precaution::Sandbox;
            let access = Access { launches, private, shown: &self.sandbox_show, is_class };
            let sandbox = Sandbox::new(&access).map_err(refusal)?;
            sandbox.notes().for_each(output::warn);
            conduct.sandbox = Some(Arc::new(sandbox));
        } else {
            ensure!(
                self.sandbox_show.is_empty(),
                "--sandbox-show does nothing without the sandbox; leave it out, or use --sandbox"
            );
        }
        if is_linux && (self.sandbox || precaution != Precaution::None) {
            conduct.max_memory_mb.get_or_insert(USUAL_MEMORY_MB);
        }
        Ok(conduct)
    }
}
