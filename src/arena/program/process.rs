//! A child process that speaks in lines, and that never outlives its runner.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::process::Stdio;
use std::time::Duration;

use futures_util::StreamExt;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{sleep, timeout};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::stderr::{Stderr, drain};
use crate::arena::error::ProgramError;
use crate::arena::key::KEY_VARIABLE;

const MAX_LINE_BYTES: usize = 64 * 1024;
/// How long a program may leave its input unread once the pipe is full.
const WRITE_TIME: Duration = Duration::from_secs(5);
/// How long a program has to exit once it has been told to, or has closed its output.
pub const EXIT_TIME: Duration = Duration::from_secs(1);
/// How much of the exchange, and of each line, is kept to show beside a failure.
const KEPT_LINES: usize = 14;
const KEPT_LINE_LENGTH: usize = 200;

pub struct Process {
    child: Child,
    /// Holds the program and whatever it has started.
    group: Option<Pid>,
    stdin: Option<ChildStdin>,
    stdout: FramedRead<ChildStdout, AnyDelimiterCodec>,
    exchange: VecDeque<String>,
    is_traced: bool,
}

impl Process {
    /// Runs `words` as they are, with no shell.
    pub fn start(
        words: &[String],
        stderr: &Stderr,
        is_traced: bool,
    ) -> Result<Process, ProgramError> {
        let name = words.first().cloned().unwrap_or_default();
        let missing = |cause| ProgramError::Missing { program: name.clone(), cause };
        let mut command = Command::new(&name);
        command
            .args(words.iter().skip(1))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0);
        command.env_remove(KEY_VARIABLE);
        if let Stderr::Bounded(_) = stderr {
            command.stderr(Stdio::piped());
        }
        #[cfg(target_os = "linux")]
        die_with_parent(&mut command);
        let mut child = command.spawn().map_err(missing)?;
        if let (Some(pipe), Stderr::Bounded(sink)) = (child.stderr.take(), stderr) {
            tokio::spawn(drain(pipe, sink.clone()));
        }
        let lines =
            AnyDelimiterCodec::new_with_max_length(b"\r\n".into(), Vec::new(), MAX_LINE_BYTES);
        let stdout =
            child.stdout.take().ok_or_else(|| missing(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Process {
            group: child.id().and_then(|id| Pid::from_raw(id as i32)),
            stdin: child.stdin.take(),
            stdout: FramedRead::new(stdout, lines),
            child,
            exchange: VecDeque::new(),
            is_traced,
        })
    }

    /// The last lines in both directions, as the program saw them: `<` it read, and `>` it wrote.
    pub fn exchange(&self) -> Vec<String> {
        self.exchange.iter().cloned().collect()
    }

    pub async fn write(&mut self, text: &str) -> Result<(), ProgramError> {
        for line in text.lines() {
            self.record('<', line);
        }
        let Some(stdin) = &mut self.stdin else { return Ok(()) };
        // A broken pipe is left for a read to find, after whatever the program wrote last.
        let writing = timeout(WRITE_TIME, stdin.write_all(text.as_bytes()));
        writing.await.map(drop).map_err(|_| ProgramError::Hung("it does not read its input"))
    }

    /// The next line that is not empty. This may be cancelled.
    pub async fn read(&mut self) -> Result<String, ProgramError> {
        let mut empty_lines = 0;
        while let Some(bytes) = self.stdout.next().await {
            let bytes = bytes.map_err(|_| ProgramError::Flooded("a line has no end"))?;
            let line =
                String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned();
            if !line.is_empty() {
                self.record('>', &line);
                return Ok(line);
            }
            empty_lines += 1;
            if empty_lines > MAX_LINE_BYTES {
                return Err(ProgramError::Flooded("empty lines without end"));
            }
        }
        match timeout(EXIT_TIME, self.child.wait()).await {
            Ok(Ok(status)) if !status.success() => Err(ProgramError::Crashed(status)),
            _ => Err(ProgramError::Exited),
        }
    }

    /// Waits until the program has read all that it was sent, which shows that it has started up.
    pub async fn has_read_its_input(&mut self) {
        let has_unread =
            |stdin: &ChildStdin| rustix::io::ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0);
        while self.stdin.as_ref().is_some_and(has_unread)
            && matches!(self.child.try_wait(), Ok(None))
        {
            sleep(Duration::from_millis(2)).await;
        }
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Gives the program a moment to exit by itself.
    pub async fn wait_for_exit(&mut self) {
        let _ = timeout(EXIT_TIME, self.child.wait()).await;
    }

    fn record(&mut self, direction: char, line: &str) {
        let shown = format!("{direction} {}", line.replace(char::is_control, "?"));
        if self.is_traced {
            let _ = writeln!(io::stderr(), "{shown}");
        }
        if self.exchange.len() == KEPT_LINES {
            self.exchange.pop_front();
        }
        self.exchange.push_back(shown.chars().take(KEPT_LINE_LENGTH).collect());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

/// Covers a runner that is itself killed, and so drops nothing.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn die_with_parent(command: &mut Command) {
    let ask = || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between fork and exec this makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(ask) };
}
