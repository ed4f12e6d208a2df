//! A program's standard error, passed on within a limit.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::ChildStderr;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::sys;

/// How much of the end of standard error is kept for a game or a failure.
const TAIL_BYTES: usize = 2048;
/// The most that a pipe usually holds.
const PIPE_BYTES: usize = 64 * 1024;

/// Where a program's standard error goes.
#[derive(Clone)]
pub enum Stderr {
    /// To our own standard error, with no limit.
    Shown,
    /// To a sink, whose limit all starts of the program share.
    Bounded(Arc<Mutex<Sink>>),
}

pub struct Sink {
    destination: Destination,
    bytes_left: usize,
    /// Whether everything is also copied to our own standard error, with no limit.
    is_echoed: bool,
}

enum Destination {
    OurStderr,
    File(File),
    Capture(UnboundedSender<Vec<u8>>),
}

/// The end of what one program's processes have written.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<TailText>>);

#[derive(Default)]
struct TailText {
    /// The error that heads a stack trace, if the start of that trace has been dropped.
    headline: Option<String>,
    bytes: Vec<u8>,
}

impl Tail {
    fn push(&self, bytes: &[u8]) {
        let text = &mut *self.text();
        text.bytes.extend(bytes);
        let Some(excess @ 1..) = text.bytes.len().checked_sub(TAIL_BYTES) else { return };
        let line_end =
            text.bytes[excess - 1..].iter().take(TAIL_BYTES / 2).position(|&it| it == b'\n');
        let dropped: Vec<u8> = text.bytes.drain(..excess + line_end.unwrap_or(0)).collect();
        let dropped = String::from_utf8_lossy(&dropped);
        if let Some(line) =
            dropped.lines().rfind(|line| line.starts_with(|it: char| !it.is_whitespace()))
        {
            text.headline = is_headline(line).then(|| line.chars().take(TAIL_BYTES / 4).collect());
        }
    }

    /// Whether nothing has been written since the text was last taken.
    pub fn is_empty(&self) -> bool {
        self.text().bytes.is_empty()
    }

    /// The text since it was last taken.
    pub fn take(&self) -> String {
        let TailText { headline, bytes } = std::mem::take(&mut *self.text());
        let text = String::from_utf8_lossy(&bytes);
        headline.map_or(text.to_string(), |headline| format!("{headline}\n    ...\n{text}"))
    }

    fn text(&self) -> MutexGuard<'_, TailText> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The `count` lines of standard error that best say why a program failed. They are the last lines,
/// unless those would cut off the error that heads a stack trace.
pub fn telling_lines(stderr: &str, count: usize) -> Vec<&str> {
    let lines: Vec<_> = stderr.trim_end().lines().collect();
    let end = lines.len().saturating_sub(count);
    let start =
        lines.iter().rposition(|line| is_headline(line)).map_or(end, |index| index.min(end));
    lines[start..].iter().copied().take(count).collect()
}

/// Whether a line names an uncaught error, as Node, Java, Python, Rust, C++ and Go print it.
fn is_headline(line: &str) -> bool {
    let word = line.split([':', ' ', '[']).next().unwrap_or_default();
    word.ends_with("Error")
        || word.ends_with("Exception")
        || ["Caused by: ", "FATAL ERROR", "terminate called", "panic: "]
            .iter()
            .any(|start| line.starts_with(start))
        || line.contains("panicked at")
}

impl Stderr {
    /// Writes the first `max_bytes` to `file`, or with no file to our own standard error.
    pub fn bounded(file: Option<File>, max_bytes: usize) -> Stderr {
        let destination = file.map_or(Destination::OurStderr, Destination::File);
        Stderr::of(Sink { destination, bytes_left: max_bytes, is_echoed: false })
    }

    /// Keeps the first `max_bytes` in memory. The future gives that text once every copy of this
    /// `Stderr` is dropped and every pipe is drained, so a program's last words are never missed.
    pub fn captured(max_bytes: usize, is_echoed: bool) -> (Stderr, impl Future<Output = String>) {
        let (sender, mut chunks) = unbounded_channel::<Vec<u8>>();
        let text = async move {
            let mut bytes = Vec::new();
            while let Some(chunk) = chunks.recv().await {
                bytes.extend(chunk);
            }
            String::from_utf8_lossy(&bytes).into_owned()
        };
        let destination = Destination::Capture(sender);
        (Stderr::of(Sink { destination, bytes_left: max_bytes, is_echoed }), text)
    }

    fn of(sink: Sink) -> Stderr {
        Stderr::Bounded(Arc::new(Mutex::new(sink)))
    }
}

impl Sink {
    fn take(&mut self, bytes: &[u8]) {
        if self.is_echoed {
            let _ = io::stderr().write_all(bytes);
        }
        if self.bytes_left == 0 {
            return;
        }
        let kept = &bytes[..bytes.len().min(self.bytes_left)];
        self.bytes_left -= kept.len();
        let end: &[u8] = if self.bytes_left == 0 { b"\n[the rest is left out]\n" } else { b"" };
        let text = [kept, end].concat();
        match &mut self.destination {
            Destination::OurStderr => drop(io::stderr().write_all(&text)),
            Destination::File(file) => drop(file.write_all(&text)),
            Destination::Capture(sender) => drop(sender.send(text)),
        }
    }
}

/// A second reader of a program's standard error, with which a trace keeps its lines in order.
pub struct Tap {
    pipe: File,
    sink: Arc<Mutex<Sink>>,
    tail: Tail,
}

impl Tap {
    /// `None` if no descriptor is free, or the system cannot read a pipe without waiting.
    pub fn open(pipe: &ChildStderr, sink: &Arc<Mutex<Sink>>, tail: &Tail) -> Option<Tap> {
        Some(Tap { pipe: sys::duplicate_pipe(pipe).ok()?, sink: sink.clone(), tail: tail.clone() })
    }

    /// Passes on what the program has written so far, without waiting for [`drain`] to get to it.
    pub fn catch_up(&mut self) {
        let mut buffer = vec![0; PIPE_BYTES];
        if let Ok(length @ 1..) = self.pipe.read(&mut buffer) {
            pass_on(&buffer[..length], &self.sink, &self.tail);
        }
    }
}

fn pass_on(bytes: &[u8], sink: &Mutex<Sink>, tail: &Tail) {
    sink.lock().unwrap_or_else(PoisonError::into_inner).take(bytes);
    tail.push(bytes);
}

/// Passes on all that comes through `pipe`.
pub async fn drain(mut pipe: impl AsyncRead + Unpin, sink: Arc<Mutex<Sink>>, tail: Tail) {
    let mut buffer = vec![0; 4096];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        pass_on(&buffer[..length], &sink, &tail);
        // A flood of standard error must not hold up the moves of other programs.
        tokio::task::yield_now().await;
    }
}
