//! A daemon in a process of its own, for one run of `noughts load`.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, anyhow};
use tempfile::TempDir;

use crate::sys::{SYSTEM_VARIABLES, shield_from_ctrl_c};

const ADVICE: &str = "Start one with `noughts serve`, and test it with --connect";
/// The environment variable that chooses where temporary directories go.
const TEMP_VARIABLE: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

pub struct ChildDaemon {
    process: Child,
    folder: TempDir,
}

impl ChildDaemon {
    /// Starts a daemon with default settings in a temporary directory, and returns its address.
    pub fn start() -> anyhow::Result<(ChildDaemon, SocketAddr)> {
        let folder = TempDir::new().map_err(|error| {
            anyhow!(
                "cannot create a temporary directory for the daemon: {error}. \
                 Set {TEMP_VARIABLE} to a writable directory, or test a running daemon with --connect"
            )
        })?;
        let cannot_start = |error| anyhow!("cannot start a daemon for the test: {error}. {ADVICE}");
        let mut command = Command::new(std::env::current_exe().map_err(cannot_start)?);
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
            .map_err(cannot_start)?;
        let mut daemon = ChildDaemon { process, folder };
        let first_line =
            daemon.process.stdout.take().and_then(|out| BufReader::new(out).lines().next()?.ok());
        let address = first_line.and_then(|line| line.strip_prefix("listening on ")?.parse().ok());
        let address = address.with_context(|| {
            let directory = daemon.folder.path().display();
            format!("the daemon for the test did not start in {directory}. {ADVICE}")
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
