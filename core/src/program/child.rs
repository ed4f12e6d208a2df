//! A child process that speaks in lines, and that never outlives us.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{PathBuf, is_separator};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::Program;
use super::restraint::Restraint;
use super::stderr::{Stderr, Tail, Tap, drain};
use super::time_limit::{within, within_budget};
use super::watchdog::Watch;
use super::workplace::bare_environment;
use crate::failure::{Failure, FailureKind};
use crate::sys::{self, InputPipe, ProcessTree, UnreadInput};

/// The variable that holds the key of the user's account. No program is shown it.
pub const KEY_VARIABLE: &str = "NOUGHTS_KEY";
/// A child has three pipes, a descriptor by which its exit is seen, and one more while it starts.
pub const DESCRIPTORS_PER_PROCESS: usize = 5;
/// How long a program has to exit once it has been told to, or has closed its output.
pub const EXIT_TIME: Duration = Duration::from_secs(1);
/// How long we wait for a crashed program's last lines, since its children may hold its pipes open.
const LAST_WORDS_TIME: Duration = Duration::from_millis(20);
const MAX_BUILD_OUTPUT_BYTES: usize = 16 << 20;
const MAX_LINE_BYTES: usize = 64 * 1024;
/// How long a program may leave its input unread once the pipe is full.
const WRITE_TIME: Duration = Duration::from_secs(5);
/// How much of the exchange, and of each line, is kept to show beside a failure.
const KEPT_LINES: usize = 14;
const KEPT_LINE_BYTES: usize = 200;

/// One start of a program. Dropping this kills the program and all that it has started.
pub struct Child {
    tree: ProcessTree,
    watch: Option<Watch>,
    stdin: Option<InputPipe>,
    /// Kept until the program has read from that pipe or is asked for a line.
    unread_input: Option<UnreadInput>,
    stdout: FramedRead<ChildStdout, AnyDelimiterCodec>,
    stderr_reader: Option<JoinHandle<()>>,
    stderr_tap: Option<Tap>,
    /// `None` if standard error goes straight to ours.
    stderr_tail: Option<Tail>,
    exchange: VecDeque<String>,
    is_traced: bool,
}

/// Runs a step of a build, such as a compiler, and takes the time that it needs from `time_left`.
/// Returns how the step ended, and all that it printed.
pub async fn run_to_end(
    program: Program,
    time_left: &mut Duration,
) -> (Result<(), Failure>, String) {
    let (stderr, output) = Stderr::captured(MAX_BUILD_OUTPUT_BYTES, false);
    let running = async move {
        let program = Program { stderr, is_traced: false, ..program };
        let mut child = Child::start(&program, &Tail::default(), None)?;
        child.close_input();
        let finishing = async {
            child.pass_on_stdout(&program.stderr).await;
            child.wait().await
        };
        match within_budget(time_left, finishing).await.ok_or(FailureKind::Late)?? {
            Some(status) => Err(FailureKind::Build
                .with(format!("a build command ended with {}", sys::describe_exit(status)))),
            None => Ok(()),
        }
    };
    (running.await, output.await)
}

impl Child {
    /// Runs the program's command as it is, with no shell.
    pub fn start(
        program: &Program,
        tail: &Tail,
        restraint: Option<Arc<Restraint>>,
    ) -> Result<Child, Failure> {
        let name = program.command.first().map_or("", String::as_str);
        Child::spawn(program, tail, restraint).map_err(|error| Failure::not_started(name, &error))
    }

    fn spawn(
        program: &Program,
        tail: &Tail,
        restraint: Option<Arc<Restraint>>,
    ) -> io::Result<Child> {
        let (their_end, stdin, unread_input) = sys::input_pipe()?;
        let (mut command, scratch) = command_for(program)?;
        command.stdin(their_end).stdout(Stdio::piped()).env_remove(KEY_VARIABLE);
        if let Stderr::Bounded(_) = program.stderr {
            command.stderr(Stdio::piped());
        }
        let (mut tree, watch) =
            Watch::spawn(&mut command, program.max_memory_mb, scratch, restraint)?;

        let (mut stderr_reader, mut stderr_tap) = (None, None);
        if let (Some(pipe), Stderr::Bounded(sink)) = (tree.child.stderr.take(), &program.stderr) {
            if program.is_traced {
                stderr_tap = Tap::open(&pipe, sink, tail);
            }
            stderr_reader = Some(tokio::spawn(drain(pipe, sink.clone(), tail.clone())));
        }
        let stdout = tree.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let lines =
            AnyDelimiterCodec::new_with_max_length(b"\r\n".into(), Vec::new(), MAX_LINE_BYTES);
        Ok(Child {
            tree,
            watch,
            stdin: Some(stdin),
            unread_input: Some(unread_input),
            stdout: FramedRead::new(stdout, lines),
            stderr_tail: stderr_reader.as_ref().map(|_| tail.clone()),
            stderr_reader,
            stderr_tap,
            exchange: VecDeque::new(),
            is_traced: program.is_traced,
        })
    }

    /// The last lines that the program read (`<`) and wrote (`>`).
    pub fn exchange(&self) -> Vec<String> {
        self.exchange.iter().cloned().collect()
    }

    /// Sends whole lines. A broken pipe is left for a read to find, after the program's last lines.
    pub async fn write(&mut self, text: &str) -> Result<(), Failure> {
        for line in text.lines() {
            self.record('<', line);
        }
        let Some(stdin) = &mut self.stdin else { return Ok(()) };
        let sending = async {
            stdin.write_all(text.as_bytes()).await?;
            stdin.flush().await
        };
        match within(WRITE_TIME, sending).await {
            Some(_) => Ok(()),
            None => Err(FailureKind::Hung.with("it does not read its input")),
        }
    }

    /// The next line that is not empty. This may be cancelled.
    pub async fn read(&mut self) -> Result<String, Failure> {
        self.unread_input = None;
        let mut empty_lines = 0;
        while let Some(bytes) = self.next_frame().await {
            let bytes =
                bytes.map_err(|_| FailureKind::Flooded.with("a line is longer than 64 KiB"))?;
            let text = String::from_utf8_lossy(bytes.as_ref());
            let line = text.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                self.record('>', line);
                return Ok(line.into());
            }
            empty_lines += 1;
            if empty_lines > MAX_LINE_BYTES {
                return Err(FailureKind::Flooded.with("it prints endless empty lines"));
            }
        }
        match timeout(EXIT_TIME, self.wait()).await.unwrap_or(Ok(None))? {
            Some(status) => {
                let is_silent = self.stderr_tail.as_ref().is_some_and(Tail::is_empty);
                let silence = if is_silent { " and printed no error" } else { "" };
                Err(FailureKind::Crashed.with(sys::describe_exit(status) + silence))
            }
            None => Err(FailureKind::Exited.into()),
        }
    }

    /// Waits for the program's end, and gives its status unless that is success. A program that was
    /// killed for a limit is a failure.
    async fn wait(&mut self) -> Result<Option<ExitStatus>, Failure> {
        let status = self.tree.child.wait().await;
        if let Some(reader) = self.stderr_reader.as_mut().filter(|task| !task.is_finished()) {
            let _ = timeout(LAST_WORDS_TIME, reader).await;
        }
        match self.watch.as_ref().and_then(Watch::failure) {
            Some(failure) => Err(failure),
            None => Ok(status.ok().filter(|status| !status.success())),
        }
    }

    /// Treats standard output as standard error. A process that the program leaves behind is not waited for.
    async fn pass_on_stdout(&mut self, stderr: &Stderr) {
        let Stderr::Bounded(sink) = stderr else { return };
        tokio::select! {
            () = drain(self.stdout.get_mut(), sink.clone(), Tail::default()) => {}
            () = async {
                let _ = self.tree.child.wait().await;
                sleep(EXIT_TIME).await;
            } => {}
        }
    }

    /// `None` at the end of the output or after a crash. A launcher that exits cleanly is no crash.
    async fn next_frame(&mut self) -> Option<Result<impl AsRef<[u8]> + use<>, impl Sized + use<>>> {
        tokio::select! {
            biased;
            frame = self.stdout.next() => frame,
            Ok(false) = async { self.tree.child.wait().await.map(|status| status.success()) } => {
                timeout(LAST_WORDS_TIME, self.stdout.next()).await.ok()?
            }
        }
    }

    /// Whether the program's first process has ended.
    pub fn has_exited(&mut self) -> bool {
        !matches!(self.tree.child.try_wait(), Ok(None))
    }

    /// Waits until the program has read all that it was sent, which shows that it has started up.
    pub async fn wait_until_read(&mut self) {
        let Some(mut input) = self.unread_input.take() else { return };
        while input.has_bytes() && !self.has_exited() {
            sleep(Duration::from_millis(2)).await;
        }
    }

    /// Lets the program see the end of its input.
    pub fn close_input(&mut self) {
        (self.stdin, self.unread_input) = (None, None);
    }

    /// Gives the program a moment to exit by itself.
    pub async fn wait_for_exit(&mut self) {
        let _ = timeout(EXIT_TIME, self.tree.child.wait()).await;
    }

    fn record(&mut self, direction: char, line: &str) {
        // This runs for every line, so the oldest line's memory is used again.
        let is_full = self.exchange.len() == KEPT_LINES;
        let mut shown = self.exchange.pop_front_if(|_| is_full).unwrap_or_default();
        shown.clear();
        shown.extend([direction, ' ']);
        if line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            shown.push_str(line);
        } else {
            shown.push_str(&line.replace(char::is_control, "?"));
        }
        if let Some(tap) = &mut self.stderr_tap {
            tap.catch_up();
        }
        if self.is_traced {
            let _ = writeln!(io::stderr(), "{shown}");
        }
        shown.truncate(shown.floor_char_boundary(KEPT_LINE_BYTES));
        self.exchange.push_back(shown);
    }
}

/// The command, and the directories in memory that the watchdog must limit.
fn command_for(
    Program { command: words, workplace, sandbox, has_bare_environment, .. }: &Program,
) -> io::Result<(Command, Vec<(PathBuf, usize)>)> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
    if let Some(sandbox) = sandbox {
        let enclosed = sandbox.command(words, workplace)?;
        return Ok((enclosed.command.into(), enclosed.unlimited));
    }
    // Systems differ in which directory a relative path is taken from.
    let own = workplace
        .folder()
        .filter(|_| program.contains(is_separator))
        .map(|folder| folder.join(program));
    let program = own.unwrap_or_else(|| program.into());
    let mut command = Command::from(sys::command(program.as_os_str(), arguments));
    if *has_bare_environment {
        let own = command.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)));
        let own = Vec::from_iter(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
        command.env_clear().envs(bare_environment()).envs(own);
    }
    if let Some(folder) = workplace.folder() {
        command.current_dir(folder);
    }
    Ok((command, Vec::new()))
}

impl Drop for Child {
    fn drop(&mut self) {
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
