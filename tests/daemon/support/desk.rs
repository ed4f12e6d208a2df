//! A user's folder, in which commands are run.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{Finished, noughts, run};

/// Takes the first free cell of a 3x3 board.
pub const SHELL_BOT: &str = r#"#!/bin/sh
while read -r word rest; do
  case $word in
    BOARD) taken=$(echo "${rest%%-*}" | tr -d /) ;;
    TURN) echo "MOVE $((${#taken} + 1))" ;;
  esac
done
"#;

pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A script may be run.
    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
        }
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = noughts("");
        command.args(shell_words::split(arguments).unwrap());
        command.current_dir(&self.0).env("SECRET", "a key");
        command
    }

    /// Runs a command, which must exit with this `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, arguments: &str) -> Finished {
        let finished = run(&mut self.command(arguments), "");
        assert_eq!(finished.code, Some(status), "{arguments}: {finished:?}");
        finished
    }
}
