//! A daemon in a process of its own, for one run of `noughts load`.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use anyhow::Context;
use tempfile::TempDir;

use crate::sys::{SYSTEM_VARIABLES, shield_from_ctrl_c};

pub struct ChildDaemon {
    process: Child,
    folder: TempDir,
}

impl ChildDaemon {
    /// Starts one with every default, in a folder that goes with it, and tells where it listens.
    pub fn start() -> anyhow::Result<(ChildDaemon, SocketAddr)> {
        let folder = TempDir::new().context("cannot make a temporary folder")?;
        let mut command = Command::new(std::env::current_exe()?);
        // Ctrl-C is for the run, which still needs the daemon in order to end cleanly.
        let process = shield_from_ctrl_c(&mut command)
            .args(["serve", "--listen", "127.0.0.1:0", "--stop-with-stdin"])
            // The user's own settings could name their real listeners and files.
            .env_clear()
            .envs(SYSTEM_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start a daemon")?;
        let mut daemon = ChildDaemon { process, folder };
        let first_line =
            daemon.process.stdout.take().and_then(|out| BufReader::new(out).lines().next()?.ok());
        let address = first_line.and_then(|line| line.strip_prefix("listening on ")?.parse().ok());
        let address = address.with_context(|| {
            format!("the daemon in {} did not start", daemon.folder.path().display())
        })?;
        Ok((daemon, address))
    }
}

impl Drop for ChildDaemon {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
