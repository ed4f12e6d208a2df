//! The runtime that suits a process with many connections.

use std::io;

/// One thread serves connections more evenly than several, and needs no more for its system calls.
pub fn runtime() -> io::Result<tokio::runtime::Runtime> {
    // Each batch of ready sockets is read and answered before the next is fetched, so that it
    // stays in the cache however many more are ready.
    const SOCKETS_PER_BATCH: u32 = 128;
    tokio::runtime::Builder::new_current_thread()
        .max_io_events_per_tick(SOCKETS_PER_BATCH as usize)
        .event_interval(4 * SOCKETS_PER_BATCH)
        .enable_all()
        .build()
}
