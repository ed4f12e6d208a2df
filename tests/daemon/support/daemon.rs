//! A daemon on a free loopback port, in a folder of its own.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::Signal;
use tempfile::TempDir;

use super::{Finished, Running, Wire, field, noughts};

pub struct Daemon {
    pub process: Running,
    pub address: SocketAddr,
    _folder: TempDir,
}

impl Daemon {
    /// A daemon that pairs nobody unasked, so that a slow test is not raced.
    pub fn start(flags: &str) -> Daemon {
        Daemon::from_command(&mut Daemon::command(flags), None)
    }

    pub fn command(flags: &str) -> Command {
        let mut command = noughts(&format!("serve --listen 127.0.0.1:0 {flags}"));
        command.env("NOUGHTS_PAIR_DELAY", "off");
        command
    }

    pub fn from_command(command: &mut Command, stderr: Option<Stdio>) -> Daemon {
        let folder = TempDir::new().unwrap();
        let mut process = Running::with_stderr(command.current_dir(&folder), stderr);
        assert_eq!(process.until("listening on "), "listening on ");
        let address = process.until("\n").trim().parse().unwrap();
        Daemon { process, address, _folder: folder }
    }

    /// A daemon on a database that outlasts it.
    pub fn on(db: &Path, flags: &str) -> Daemon {
        Daemon::from_command(Daemon::command(flags).arg("--db").arg(db), None)
    }

    /// A connection that has registered `name`, and the line that logs in to it.
    pub fn account(&self, name: &str) -> (Wire, String) {
        let mut wire = self.client();
        let key = field(&wire.ask(&format!("REGISTER {name}")), "key");
        (wire, format!("LOGIN {name} {key}"))
    }

    /// Reads the address of its next page from what it has printed.
    pub fn site(&mut self) -> SocketAddr {
        self.process.until("page is at http://");
        self.process.until("/").trim_end_matches('/').parse().unwrap()
    }

    pub fn with_site(flags: &str) -> (Daemon, SocketAddr) {
        let mut daemon = Daemon::start(flags);
        let site = daemon.site();
        (daemon, site)
    }

    pub fn port(&self) -> String {
        self.address.port().to_string()
    }

    /// A connection whose greeting is still to be read.
    pub fn dial(&self) -> Wire {
        Wire::connect(self.address)
    }

    pub fn client(&self) -> Wire {
        let mut wire = self.dial();
        wire.expect(&["HELLO noughts 1 "]);
        wire
    }

    /// X, who has read `TURN`, and O, who has read the first board.
    pub fn pair(&self, options: &str) -> [Wire; 2] {
        Wire::meet([self.client(), self.client()], options)
    }

    /// One count of `STATS`, in which the connection that asks is counted too.
    pub fn count(&self, key: &str) -> u64 {
        let mut wire = self.client();
        let count = field(&wire.ask("STATS"), key).parse().unwrap();
        wire.exchange("QUIT", &["OK QUIT", "BYE quit"]);
        count
    }

    /// Resident memory.
    pub fn memory_kib(&self) -> u64 {
        let id = self.process.child.id().to_string();
        let figure = if cfg!(target_os = "linux") {
            let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap();
            status.split_once("VmRSS:").unwrap().1.into()
        } else {
            let ps = std::process::Command::new("ps").args(["-o", "rss=", "-p", &id]).output();
            String::from_utf8(ps.unwrap().stdout).unwrap()
        };
        figure.split_whitespace().next().unwrap().parse().unwrap()
    }

    pub fn stop(&mut self) -> Finished {
        self.process.signal(Signal::TERM);
        self.process.finish()
    }
}

/// The path of a database that does not exist yet, in a folder that goes with it.
pub fn new_database() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    (folder, db)
}
