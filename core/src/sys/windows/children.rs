//! Starting a child process that never outlives us, and the pipes to it.

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::CommandExt;
use std::process::ExitStatus;
use std::thread::JoinHandle;

use tokio::process::{Child, ChildStderr, Command};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

use super::jobs;
use super::processes::{ProcessId, resume};

/// Our end of a child's standard input.
pub type InputPipe = tokio::process::ChildStdin;

/// A child and whatever it starts. Dropping this kills them all.
pub struct ProcessTree {
    pub child: Child,
    /// The child's id, by which its job is known.
    pub leader: ProcessId,
    /// While this is open, the system gives that id to no other process.
    _process: OwnedHandle,
}

impl ProcessTree {
    /// Starts `command` in a job of its own.
    pub fn spawn(command: &mut Command) -> io::Result<ProcessTree> {
        jobs::enclose_self();
        // It must not run, and start others, before it is in the job.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).kill_on_drop(true);
        let child = command.spawn()?;
        let (leader, raw) = child.id().zip(child.raw_handle()).ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: the child has not been waited for, so its handle is open.
        let process = unsafe { std::os::windows::io::BorrowedHandle::borrow_raw(raw) }
            .try_clone_to_owned()?;
        jobs::open(leader, raw)?;
        resume(&process);
        Ok(ProcessTree { child, leader, _process: process })
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        jobs::close(self.leader);
    }
}

/// How a process has ended, as in `an access violation` or `exit status 1`.
pub fn describe_exit(status: ExitStatus) -> String {
    match status.code().unwrap_or_default() as u32 {
        0xC000_0005 => "an access violation".into(),
        0xC000_001D => "an illegal instruction".into(),
        0xC000_0094 => "a division by zero".into(),
        0xC000_00FD => "a stack overflow".into(),
        0xC000_0135 => "a missing DLL".into(),
        0xC000_0409 => "an abort".into(),
        code @ 0x8000_0000.. => format!("exit status {code:#X}"),
        code => format!("exit status {code}"),
    }
}

/// Keeps the console's Ctrl-C from reaching a child.
pub fn shield_from_ctrl_c(command: &mut std::process::Command) -> &mut std::process::Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// The child's end and our end of a pipe for its standard input, and a watch on what the pipe holds.
pub fn input_pipe() -> io::Result<(PipeReader, InputPipe, UnreadInput)> {
    let (reader, writer) = io::pipe()?;
    let writer = OwnedHandle::from(writer);
    let unread = UnreadInput { pipe: Some(writer.try_clone()?.into()), flushing: None };
    Ok((reader, InputPipe::from_std(writer.into())?, unread))
}

/// Tells whether a child has read its input. It holds the pipe open.
pub struct UnreadInput {
    pipe: Option<File>,
    flushing: Option<JoinHandle<io::Result<()>>>,
}

impl UnreadInput {
    /// Whether the pipe holds bytes that nobody has read.
    pub fn has_bytes(&mut self) -> bool {
        // Flushing a pipe waits until it is read. Peeking would wait behind the child's own read.
        if let Some(pipe) = self.pipe.take() {
            self.flushing = std::thread::Builder::new().spawn(move || pipe.sync_all()).ok();
        }
        self.flushing.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

/// Always fails, since these pipes cannot be read without waiting.
pub fn duplicate_pipe(_: &ChildStderr) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
