//! What this process may use and has used: handles, cores and processor time.

use std::io;
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_NO_SYSTEM_RESOURCES, ERROR_TOO_MANY_OPEN_FILES};
use windows_sys::Win32::Networking::WinSock::WSAEMFILE;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, GetProcessTimes, GetThreadTimes, SetThreadPriority,
    THREAD_PRIORITY_BELOW_NORMAL, THREAD_PRIORITY_LOWEST,
};

use super::processes::time_by;

/// How many threads a runtime may start for calls that block. Each pipe of each program takes one,
/// and a program whose pipe found none free would lose on time.
pub const MAX_BLOCKING_THREADS: usize = 1 << 16;

/// How many handles the process may have open.
pub fn descriptor_limit() -> usize {
    1 << 24
}

/// Does nothing, since that limit is fixed.
pub fn raise_descriptor_limit() {}

/// Whether `error` says that the process or the system has no handle left.
pub fn is_out_of_descriptors(error: &io::Error) -> bool {
    [WSAEMFILE, ERROR_TOO_MANY_OPEN_FILES as i32].map(Some).contains(&error.raw_os_error())
}

/// Whether `error`, from starting a program, says that the system can hold no more processes.
pub fn is_out_of_processes(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_NO_SYSTEM_RESOURCES as i32)
}

/// The cores that this process may use.
pub fn usable_cores() -> Vec<usize> {
    (0..std::thread::available_parallelism().map_or(1, usize::from)).collect()
}

/// Lets other threads go before the calling thread. `steps` are those of Unix's `nice`.
pub fn lower_thread_priority(steps: i32) {
    let priority = if steps < 10 { THREAD_PRIORITY_BELOW_NORMAL } else { THREAD_PRIORITY_LOWEST };
    // SAFETY: a thread's handle to itself is always open.
    unsafe { SetThreadPriority(GetCurrentThread(), priority) };
}

/// The processor time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    // SAFETY: the call has no conditions.
    time_by(GetThreadTimes, unsafe { GetCurrentThread() }).unwrap_or_default()
}

/// The processor time that this process has used.
pub fn own_cpu_time() -> Duration {
    // SAFETY: the call has no conditions.
    time_by(GetProcessTimes, unsafe { GetCurrentProcess() }).unwrap_or_default()
}
