//! Log lines leave in batches on a thread of their own, so that no reader of them can stall play.

use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use crate::gauges::Gauges;
use crate::server::lock;

/// Lines that would take the queue past this are dropped and counted.
const MAX_QUEUED_BYTES: usize = 8 * 1024 * 1024;
/// How long lines gather before one write takes them all.
const BATCH_TIME: Duration = Duration::from_millis(20);
/// How long the process waits at its end for a reader that has stalled.
const LAST_FLUSH_TIME: Duration = Duration::from_secs(1);

pub(super) struct LogWriter {
    queue: Mutex<LogQueue>,
    has_changed: Condvar,
    gauges: Arc<Gauges>,
}

#[derive(Default)]
struct LogQueue {
    bytes: Vec<u8>,
    /// The thread has a batch in hand, and will look again unasked.
    is_busy: bool,
}

/// Waits, when dropped, for the queue to be written.
pub(super) struct LastFlush(Arc<LogWriter>);

impl LogWriter {
    pub fn start(
        mut sink: impl Write + Send + 'static,
        gauges: Arc<Gauges>,
    ) -> io::Result<(Arc<LogWriter>, LastFlush)> {
        let writer =
            Arc::new(LogWriter { queue: Mutex::default(), has_changed: Condvar::new(), gauges });
        let background = writer.clone();
        std::thread::Builder::new()
            .name("log".into())
            .spawn(move || background.write_batches(&mut sink))?;
        Ok((writer.clone(), LastFlush(writer)))
    }

    fn write_batches(&self, sink: &mut impl Write) {
        let mut batch = Vec::new();
        loop {
            drop(self.has_changed.wait_while(lock(&self.queue), |queue| !queue.is_busy));
            std::thread::sleep(BATCH_TIME);
            std::mem::swap(&mut batch, &mut lock(&self.queue).bytes);
            let unwritten = write_as_much(sink, &batch);
            self.gauges
                .dropped_log_lines
                .add(unwritten.iter().filter(|&&byte| byte == b'\n').count());
            batch.clear();
            let mut queue = lock(&self.queue);
            queue.is_busy = !queue.bytes.is_empty();
            self.has_changed.notify_all();
        }
    }
}

/// Returns what could not be written.
fn write_as_much<'a>(sink: &mut impl Write, mut bytes: &'a [u8]) -> &'a [u8] {
    while !bytes.is_empty() {
        match sink.write(bytes) {
            Ok(written) if written > 0 => bytes = &bytes[written..],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                std::thread::sleep(BATCH_TIME)
            }
            _ => break,
        }
    }
    bytes
}

impl Write for &LogWriter {
    /// Takes one whole line.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut queue = lock(&self.queue);
        if queue.bytes.len() + line.len() > MAX_QUEUED_BYTES {
            self.gauges.dropped_log_lines.add(1);
        } else {
            queue.bytes.extend_from_slice(line);
            if !std::mem::replace(&mut queue.is_busy, true) {
                self.has_changed.notify_all();
            }
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for LastFlush {
    fn drop(&mut self) {
        drop(self.0.has_changed.wait_timeout_while(
            lock(&self.0.queue),
            LAST_FLUSH_TIME,
            |queue| queue.is_busy,
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_reader_costs_lines_but_never_a_wait_or_unbounded_memory() {
        let (_reader, pipe) = io::pipe().unwrap();
        let gauges = Arc::new(Gauges::default());
        let (writer, _last_flush) = LogWriter::start(pipe, gauges.clone()).unwrap();
        let line = [[b'a'; 1023].as_slice(), b"\n"].concat();
        for _ in 0..3 * MAX_QUEUED_BYTES / line.len() {
            writer.as_ref().write_all(&line).unwrap();
        }
        assert!(gauges.dropped_log_lines.get() > 0);
        assert!(lock(&writer.queue).bytes.len() <= MAX_QUEUED_BYTES);
    }
}
