//! The flags of the sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, ensure};

use crate::cli::output;
use crate::sandbox::{Launch, Sandbox, SandboxPlan};

#[derive(clap::Args)]
pub struct SandboxArgs {
    /// Run programs through bubblewrap, with no network and no files but their own
    #[arg(long)]
    pub sandbox: bool,
    /// Let every program in the sandbox read this file or directory too; may be repeated
    #[arg(long, value_name = "PATH")]
    sandbox_show: Vec<PathBuf>,
}

impl SandboxArgs {
    /// The sandbox, if the flag asks for it or the programs are a class's. No program in it sees the
    /// `private` paths, or the files of the other `launches`.
    pub fn open(
        &self,
        is_class: bool,
        private: &[&Path],
        launches: &[Launch],
    ) -> anyhow::Result<Option<Arc<Sandbox>>> {
        if !self.sandbox && !is_class {
            ensure!(
                self.sandbox_show.is_empty(),
                "--sandbox-show does nothing without the sandbox; leave it out, or use --sandbox"
            );
            return Ok(None);
        }
        for path in &self.sandbox_show {
            ensure!(path.exists(), "--sandbox-show: {} does not exist", path.display());
        }
        let choice = if self.sandbox { "leave out --sandbox" } else { "add --no-sandbox" };
        let sandbox =
            Sandbox::new(&SandboxPlan { launches, private, shown: &self.sandbox_show, is_class })
                .map_err(|error| {
                anyhow!("{error}; or {choice} to let the programs run with your rights")
            })?;
        sandbox.notes().for_each(output::warn);
        Ok(Some(Arc::new(sandbox)))
    }
}
