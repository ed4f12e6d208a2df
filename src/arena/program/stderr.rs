//! A program's standard error, passed on within a limit.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;

/// How much of the end of it is kept for a game or a failure.
const TAIL_BYTES: usize = 2048;

/// Where a program's standard error goes.
#[derive(Clone)]
pub enum Stderr {
    Shown,
    /// Up to the limit of its [`Sink`], which all runs of the program share.
    Bounded(Arc<Mutex<Sink>>),
}

pub struct Sink {
    /// Our own standard error if `None`.
    file: Option<File>,
    bytes_left: usize,
}

/// The end of what one program's processes have written.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Vec<u8>>>);

impl Tail {
    fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(TAIL_BYTES);
        kept.drain(..excess);
    }

    pub fn take(&self) -> String {
        let kept = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        String::from_utf8_lossy(&kept).into_owned()
    }
}

impl Stderr {
    pub fn bounded(file: Option<File>, max_bytes: usize) -> Stderr {
        Stderr::Bounded(Arc::new(Mutex::new(Sink { file, bytes_left: max_bytes })))
    }
}

impl Sink {
    fn take(&mut self, bytes: &[u8]) {
        let kept = &bytes[..bytes.len().min(self.bytes_left)];
        self.bytes_left -= kept.len();
        let end: &[u8] = if self.bytes_left == 0 && !kept.is_empty() {
            b"\n[the rest is left out]\n"
        } else {
            b""
        };
        let _ = match &mut self.file {
            Some(file) => file.write_all(&[kept, end].concat()),
            None => io::stderr().write_all(&[kept, end].concat()),
        };
    }
}

pub async fn drain(mut pipe: ChildStderr, sink: Arc<Mutex<Sink>>, tail: Tail) {
    let mut buffer = vec![0; 4096];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        sink.lock().unwrap_or_else(PoisonError::into_inner).take(&buffer[..length]);
        tail.push(&buffer[..length]);
        // A flood of it must not hold up the moves of other programs.
        tokio::task::yield_now().await;
    }
}
