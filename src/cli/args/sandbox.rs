//! The flags of the sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, ensure};

use crate::cli::output;
use crate::sandbox::{Launch, Sandbox, SandboxPlan};

#[derive(clap::Args)]
pub struct SandboxArgs {
    /// Run the bots in a sandbox
    ///
    /// A bot in the sandbox has no network access, and sees none of your files except its own. The sandbox needs Linux and bubblewrap.
    #[arg(long)]
    pub sandbox: bool,
    /// Let every bot in the sandbox read this file or directory
    ///
    /// May be repeated.
    #[arg(long, value_name = "PATH")]
    sandbox_show: Vec<PathBuf>,
}

impl SandboxArgs {
    /// Creates the sandbox if `--sandbox` is given or the programs are students' submissions. No
    /// program in the sandbox sees the `private` paths, or the files of the other `launches`.
    pub fn open(
        &self,
        is_class: bool,
        private: &[&Path],
        launches: &[Launch],
    ) -> anyhow::Result<Option<Arc<Sandbox>>> {
        if !self.sandbox && !is_class {
            ensure!(
                self.sandbox_show.is_empty(),
                "--sandbox-show has no effect, because the sandbox is off. Leave out --sandbox-show, or run with --sandbox"
            );
            return Ok(None);
        }
        for path in &self.sandbox_show {
            ensure!(
                path.exists(),
                "--sandbox-show: {} does not exist. Check the path",
                path.display()
            );
        }
        let choice = match (self.sandbox, is_class) {
            (true, true) => "replace --sandbox with --no-sandbox",
            (true, false) => "leave out --sandbox",
            (false, _) => "add --no-sandbox",
        };
        let sandbox =
            Sandbox::new(&SandboxPlan { launches, private, shown: &self.sandbox_show, is_class })
                .map_err(|error| {
                anyhow!("{error}.\nIf you trust the programs, you can {choice} instead. They then have full access to your files and the network")
            })?;
        sandbox.notes().for_each(output::warn);
        Ok(Some(Arc::new(sandbox)))
    }
}
