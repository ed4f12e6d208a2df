//! What this process may use and has used: descriptors, cores and processor time.

use std::io;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::time::{ClockId, clock_gettime};

/// How many threads a runtime may start for calls that block. This is tokio's default.
pub const MAX_BLOCKING_THREADS: usize = 512;

/// How many descriptors the process may have open.
pub fn descriptor_limit() -> usize {
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}

/// Raises the usual soft limit of 1,024 descriptors. Call this before any thread starts: after
/// that, Linux stops the process for some 15 ms each time its table of descriptors doubles.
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

/// Whether `error` says that the process or the system has no descriptor left.
pub fn is_out_of_descriptors(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}

/// Whether `error`, from starting a program, says that this user may have no more processes.
pub fn is_out_of_processes(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::AGAIN)
}

/// The cores that this process may use, and no more of them than its quota pays for.
pub fn usable_cores() -> Vec<usize> {
    let count = std::thread::available_parallelism().map_or(1, usize::from);
    #[cfg(target_os = "linux")]
    if let Ok(allowed) = rustix::thread::sched_getaffinity(None) {
        let cores = 0..rustix::thread::CpuSet::MAX_CPU;
        return cores.filter(|&core| allowed.is_set(core)).take(count).collect();
    }
    (0..count).collect()
}

/// Lets other threads go before the calling thread, by this many steps of `nice`.
pub fn lower_thread_priority(steps: i32) {
    // Only Linux gives each thread a priority of its own.
    if cfg!(target_os = "linux") {
        let _ = rustix::process::nice(steps);
    }
}

/// The processor time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// The processor time that this process has used.
pub fn own_cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}
