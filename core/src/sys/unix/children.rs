//! Starting a child process that never outlives us, and the pipes to it.

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::ExitStatus;

use tokio::process::{Child, ChildStderr, Command};

use super::orphans;
use super::processes::{ProcessId, kill_group};

/// Our end of a child's standard input.
pub type InputPipe = tokio::net::unix::pipe::Sender;

/// A child and whatever it starts. Dropping this kills them all.
pub struct ProcessTree {
    pub child: Child,
    /// The child's id, which is also the id of its process group.
    pub leader: ProcessId,
}

impl ProcessTree {
    /// Starts `command` in a process group of its own.
    pub fn spawn(command: &mut Command) -> io::Result<ProcessTree> {
        #[cfg(target_os = "linux")]
        die_with_parent(command);
        // The lock is held during the start, so that no other thread takes the child for an orphan.
        let mut owned = orphans::owned();
        let child = command.process_group(0).spawn()?;
        let leader = child.id().unwrap_or_default() as ProcessId;
        owned.insert(leader);
        Ok(ProcessTree { child, leader })
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        kill_group(self.leader);
        orphans::owned().remove(&self.leader);
    }
}

/// Ends the child even if we are killed, and so drop nothing.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn die_with_parent(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};

    let ask = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between fork and exec this makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(ask) };
}

/// How a process has ended, as in `SIGSEGV` or `exit status 1`.
pub fn describe_exit(status: ExitStatus) -> String {
    #[rustfmt::skip]
    const SIGNALS: [(i32, &str); 10] = [
        (libc::SIGABRT, "SIGABRT"), (libc::SIGBUS, "SIGBUS"), (libc::SIGFPE, "SIGFPE"), (libc::SIGILL, "SIGILL"),
        (libc::SIGKILL, "SIGKILL"), (libc::SIGPIPE, "SIGPIPE"), (libc::SIGSEGV, "SIGSEGV"),
        (libc::SIGTERM, "SIGTERM"), (libc::SIGTRAP, "SIGTRAP"), (libc::SIGXFSZ, "SIGXFSZ"),
    ];
    // A shell or a sandbox reports its child's signal as a status of 128 plus the signal's number.
    let signal = status.signal().or(status.code().map(|code| code - 128));
    match (SIGNALS.iter().find(|(number, _)| Some(*number) == signal), status.code()) {
        (Some((_, name)), _) => name.to_string(),
        (None, Some(code)) => format!("exit status {code}"),
        (None, None) => status.to_string(),
    }
}

/// Keeps the terminal's Ctrl-C from reaching a child.
pub fn shield_from_ctrl_c(command: &mut std::process::Command) -> &mut std::process::Command {
    command.process_group(0)
}

/// The child's end and our end of a pipe for its standard input, and a watch on what the pipe holds.
pub fn input_pipe() -> io::Result<(PipeReader, InputPipe, UnreadInput)> {
    let (reader, writer) = io::pipe()?;
    let unread = UnreadInput(reader.try_clone()?);
    Ok((reader, InputPipe::from_owned_fd(writer.into())?, unread))
}

/// Tells whether a child has read its input. It holds the pipe open.
pub struct UnreadInput(PipeReader);

impl UnreadInput {
    /// Whether the pipe holds bytes that nobody has read. Only its reading end tells that on every Unix.
    pub fn has_bytes(&mut self) -> bool {
        rustix::io::ioctl_fionread(&self.0).is_ok_and(|bytes| bytes > 0)
    }
}

/// A second handle to a child's standard error. Reading it never blocks.
pub fn duplicate_pipe(pipe: &ChildStderr) -> io::Result<File> {
    Ok(pipe.as_fd().try_clone_to_owned()?.into())
}
