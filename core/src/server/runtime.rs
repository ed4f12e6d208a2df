//! The runtime that suits a process with many connections.

use std::io;
use std::pin::{Pin, pin};

/// One thread serves connections more evenly than several, and needs no more for its system calls.
pub fn runtime() -> io::Result<tokio::runtime::Runtime> {
    // Each batch of ready sockets is read and answered before the next is fetched, so that it
    // stays in the cache however many more are ready.
    const SOCKETS_PER_BATCH: u32 = 128;
    tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(crate::sys::MAX_BLOCKING_THREADS)
        .max_io_events_per_tick(SOCKETS_PER_BATCH as usize)
        .event_interval(4 * SOCKETS_PER_BATCH)
        .enable_all()
        .build()
}

/// Does `work` on a new runtime on this thread.
pub fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    // This function is not generic, so the scheduler's loop is optimised whoever calls it.
    #[inline(never)]
    fn drive(work: Pin<&mut dyn Future<Output = ()>>) -> io::Result<()> {
        runtime().map(|runtime| runtime.block_on(work))
    }

    let mut outcome = None;
    drive(pin!(async { outcome = Some(work.await) }))?;
    outcome.ok_or(io::ErrorKind::Interrupted.into())
}
