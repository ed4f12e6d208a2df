//! What a typed command means: its words, its program and its shell.

use std::ffi::OsStr;
use std::process::Command;

/// Whether the system has `sh`.
pub const HAS_SH: bool = true;
/// The shell's line that copies the current directory to `old` beside it.
pub const COPY_TO_OLD: &str = "cp -r . ../old";
/// What a user types to run Python.
pub const PYTHON: &str = "python3";
/// The variables without which programs cannot start, or find no temporary directory.
pub const SYSTEM_VARIABLES: &[&str] = &["PATH", "TMPDIR"];

/// The words of a command, as the shell would take them.
pub fn split_command(line: &str) -> Result<Vec<String>, String> {
    shell_words::split(line).map_err(|error| error.to_string())
}

/// A word as the user would type it in a command.
pub fn quote_word(word: &str) -> String {
    shell_words::quote(word).into()
}

/// The command that runs `program` with these arguments.
pub fn command(program: &OsStr, arguments: &[String]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

/// The words that run `line` in the system's shell.
pub fn shell_command(line: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), line.into()]
}

/// The words that run `command` with its standard output sent to its standard error, which keeps their order.
pub fn with_stdout_on_stderr(command: &[String]) -> Vec<String> {
    [&shell_command("exec \"$@\" >&2"), &["sh".into()][..], command].concat()
}
