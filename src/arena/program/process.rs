//! A child process that speaks in lines, and that never outlives its runner.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::restraint::Restraint;
use super::stderr::{Stderr, Tail, Tap, drain};
use super::time_limit::within;
use super::watchdog::Watch;
use super::{EngineSpec, orphans};
use crate::arena::dialect::Dialect;
use crate::arena::error::ProgramError;
use crate::arena::key::KEY_VARIABLE;

/// Its three pipes, the one by which its exit is seen, and one more while it starts.
pub const DESCRIPTORS_PER_PROCESS: usize = 5;
/// How long what a crashed program wrote last is waited for, since a child may hold its pipes open.
const LAST_WORDS_TIME: Duration = Duration::from_millis(20);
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
    watch: Option<Watch>,
    stdin: Option<pipe::Sender>,
    /// The program's end of that pipe, until it has started up. Only there does every system tell
    /// how much is unread.
    unread_input: Option<PipeReader>,
    stderr_reader: Option<JoinHandle<()>>,
    stdout: FramedRead<ChildStdout, AnyDelimiterCodec>,
    exchange: VecDeque<String>,
    is_traced: bool,
    stderr_tap: Option<Tap>,
}

impl Process {
    /// Runs `words` as they are, with no shell.
    pub fn start(
        spec: &EngineSpec,
        tail: &Tail,
        restraint: Option<Arc<Restraint>>,
    ) -> Result<Process, ProgramError> {
        let EngineSpec { command: words, stderr, is_traced, .. } = spec;
        let name = words.first().cloned().unwrap_or_default();
        let missing = |cause| ProgramError::Missing { program: name.clone(), cause };
        let (their_end, our_end) = io::pipe().map_err(missing)?;
        let stdin = pipe::Sender::from_owned_fd(our_end.into()).map_err(missing)?;
        let unread_input = (spec.dialect == Dialect::Noughts).then(|| their_end.try_clone());
        let unread_input = unread_input.transpose().map_err(missing)?;
        let mut command = command_for(spec).map_err(missing)?;
        command.stdin(their_end).stdout(Stdio::piped()).process_group(0);
        command.env_remove(KEY_VARIABLE);
        if let Stderr::Bounded(_) = stderr {
            command.stderr(Stdio::piped());
        }
        #[cfg(target_os = "linux")]
        die_with_parent(&mut command);
        let (mut child, watch) = match (spec.conduct.max_memory_mb, restraint) {
            (None, None) => command.spawn().map(|child| (child, None)),
            (memory, restraint) => Watch::spawn(&mut command, memory, restraint)
                .map(|(child, watch)| (child, Some(watch))),
        }
        .map_err(missing)?;
        let group = child.id().and_then(|id| Pid::from_raw(id as i32));
        if let Some(leader) = group {
            orphans::own(leader);
        }
        let stderr_tap = Tap::open(child.stderr.as_ref().filter(|_| *is_traced), stderr, tail);
        let stderr_reader = match (child.stderr.take(), stderr) {
            (Some(pipe), Stderr::Bounded(sink)) => {
                Some(tokio::spawn(drain(pipe, sink.clone(), tail.clone())))
            }
            _ => None,
        };
        let lines =
            AnyDelimiterCodec::new_with_max_length(b"\r\n".into(), Vec::new(), MAX_LINE_BYTES);
        let stdout =
            child.stdout.take().ok_or_else(|| missing(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Process {
            group,
            watch,
            stdin: Some(stdin),
            unread_input,
            stderr_reader,
            stdout: FramedRead::new(stdout, lines),
            child,
            exchange: VecDeque::new(),
            is_traced: *is_traced,
            stderr_tap,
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
        let writing = within(WRITE_TIME, stdin.write_all(text.as_bytes()));
        writing.await.map(drop).ok_or(ProgramError::Hung("it does not read its input"))
    }

    /// The next line that is not empty. This may be cancelled.
    pub async fn read(&mut self) -> Result<String, ProgramError> {
        let mut empty_lines = 0;
        while let Some(bytes) = self.next_frame().await {
            let bytes = bytes.map_err(|_| ProgramError::Flooded("a line has no end"))?;
            let line = String::from_utf8_lossy(bytes.as_ref())
                .trim_start_matches('\u{feff}')
                .trim()
                .to_owned();
            if !line.is_empty() {
                self.record('>', &line);
                return Ok(line);
            }
            empty_lines += 1;
            if empty_lines > MAX_LINE_BYTES {
                return Err(ProgramError::Flooded("empty lines without end"));
            }
        }
        timeout(EXIT_TIME, self.wait()).await.unwrap_or(Ok(()))?;
        Err(ProgramError::Exited)
    }

    /// Waits for its end, and tells if that was not a good one.
    pub async fn wait(&mut self) -> Result<(), ProgramError> {
        let status = self.child.wait().await;
        if let Some(reader) = self.stderr_reader.as_mut().filter(|task| !task.is_finished()) {
            let _ = timeout(LAST_WORDS_TIME, reader).await;
        }
        match (self.watch.as_ref().and_then(Watch::verdict), status) {
            (Some(verdict), _) => Err(verdict),
            (None, Ok(status)) if !status.success() => Err(ProgramError::Crashed(status)),
            _ => Ok(()),
        }
    }

    /// `None` at the end of the output or after a crash. A launcher that exits cleanly is no crash.
    async fn next_frame(&mut self) -> Option<Result<impl AsRef<[u8]> + use<>, impl Sized + use<>>> {
        tokio::select! {
            biased;
            frame = self.stdout.next() => frame,
            Ok(false) = async { self.child.wait().await.map(|status| status.success()) } => {
                timeout(LAST_WORDS_TIME, self.stdout.next()).await.ok()?
            }
        }
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits until the program has read all that it was sent, which shows that it has started up.
    pub async fn has_read_its_input(&mut self) {
        let Some(input) = self.unread_input.take() else { return };
        while rustix::io::ioctl_fionread(&input).is_ok_and(|bytes| bytes > 0) && !self.has_exited()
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
        if let Some(tap) = &mut self.stderr_tap {
            tap.catch_up();
        }
        if self.is_traced {
            let _ = writeln!(io::stderr(), "{shown}");
        }
        if self.exchange.len() == KEPT_LINES {
            self.exchange.pop_front();
        }
        self.exchange.push_back(shown.chars().take(KEPT_LINE_LENGTH).collect());
    }
}

fn command_for(
    EngineSpec { command: words, workplace, conduct, .. }: &EngineSpec,
) -> io::Result<Command> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
    if let Some(sandbox) = &conduct.sandbox {
        return Ok(sandbox.command(words, workplace)?.into());
    }
    // Systems differ in which folder a relative path is taken from.
    let own =
        workplace.folder().filter(|_| program.contains('/')).map(|folder| folder.join(program));
    let mut command = Command::new(own.unwrap_or_else(|| program.into()));
    command.args(arguments);
    if let Some(folder) = workplace.folder() {
        command.current_dir(folder);
    }
    Ok(command)
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            let _ = kill_process_group(group, Signal::KILL);
            orphans::disown(group);
        }
        // A child that has left the group may hold the pipe for ever, and with it our descriptor.
        if let Some(reader) = self.stderr_reader.take().filter(|task| !task.is_finished())
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move {
                let stop = reader.abort_handle();
                let _ = timeout(LAST_WORDS_TIME, reader).await;
                stop.abort();
            });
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
