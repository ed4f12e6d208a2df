//! What a process with many connections needs: descriptors, and a runtime that suits them.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// How many descriptors the process may have open.
pub fn descriptor_limit() -> usize {
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}

/// Every connection is a descriptor, and the usual soft limit is 1,024. Call this before any thread
/// starts: after that, Linux stops the process for some 15 ms each time its table of them doubles.
pub fn raise_descriptor_limit() {
    const TABLE_SIZE: usize = 65_536;
    // macOS has no hard limit by default, yet refuses a soft one past its own cap.
    const FALLBACKS: [u64; 3] = [245_760, 61_440, 10_240];
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    for wanted in [maximum].into_iter().chain(FALLBACKS.map(Some)) {
        let is_higher = current.is_some_and(|current| wanted.is_none_or(|wanted| wanted > current));
        if !is_higher || setrlimit(Resource::Nofile, Rlimit { current: wanted, maximum }).is_ok() {
            break;
        }
    }
    let highest = descriptor_limit().min(TABLE_SIZE) as i32 - 1;
    let _ = rustix::io::fcntl_dupfd_cloexec(io::stderr(), highest);
}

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
