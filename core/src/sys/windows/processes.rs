//! Measuring, suspending and pinning processes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::path::Path;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SET_INFORMATION,
    PROCESS_SUSPEND_RESUME, PROCESS_VM_READ, SetProcessAffinityMask,
};

use super::checked;

/// Whether this system lets us list and measure other processes.
pub const CAN_MEASURE_PROCESSES: bool = true;
/// Whether this system has the namespaces that the sandbox is made of.
pub const HAS_NAMESPACES: bool = false;

/// The system's number for a process.
pub type ProcessId = u32;

// The documented calls take one thread at a time, and would miss a thread that starts meanwhile.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: RawHandle) -> i32;
    fn NtResumeProcess(process: RawHandle) -> i32;
}

fn open(id: ProcessId, rights: u32) -> Option<OwnedHandle> {
    // SAFETY: a handle that is not null is open, and is ours alone.
    unsafe {
        let raw = OpenProcess(rights, 0, id);
        (!raw.is_null()).then(|| OwnedHandle::from_raw_handle(raw))
    }
}

/// The committed memory and the working set of a process, in bytes.
pub fn memory_bytes(id: ProcessId) -> Option<(u64, u64)> {
    let process = open(id, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ)?;
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the handle is open, and the call only fills in `counters`.
    checked(unsafe { K32GetProcessMemoryInfo(process.as_raw_handle(), &mut counters, size) })
        .ok()?;
    Some((counters.PagefileUsage as u64, counters.WorkingSetSize as u64))
}

/// Finds nothing, since no process is in a sandbox.
pub fn bytes_used_within(_: ProcessId, _: &Path) -> Option<u64> {
    None
}

/// Finds nothing. Without `fork`, processes share little but their libraries.
pub fn proportional_bytes(_: ProcessId) -> Option<u64> {
    None
}

/// The processor time of all the threads of a process.
pub fn cpu_time(id: ProcessId) -> Option<Duration> {
    time_by(GetProcessTimes, open(id, PROCESS_QUERY_INFORMATION)?.as_raw_handle())
}

/// A call that gives the start, the end, the kernel's time and the user's time of a process or a thread.
type GetTimes = unsafe extern "system" fn(
    RawHandle,
    *mut FILETIME,
    *mut FILETIME,
    *mut FILETIME,
    *mut FILETIME,
) -> i32;

/// The processor time that `call` gives for an open handle.
pub(super) fn time_by(call: GetTimes, handle: RawHandle) -> Option<Duration> {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call only fills in the four times.
    checked(unsafe { call(handle, &mut start, &mut end, &mut kernel, &mut user) }).ok()?;
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Some(Duration::from_nanos((ticks(kernel) + ticks(user)) * 100))
}

/// Keeps every thread of a process to these cores.
pub fn pin_to_cores(id: ProcessId, cores: &[usize]) {
    let mask = cores.iter().filter_map(|&core| 1usize.checked_shl(core as u32)).sum();
    if let Some(process) = open(id, PROCESS_SET_INFORMATION) {
        // SAFETY: the handle is open.
        unsafe { SetProcessAffinityMask(process.as_raw_handle(), mask) };
    }
}

/// Undoes one suspension of a process.
pub(super) fn resume(process: &OwnedHandle) {
    // SAFETY: the handle is open.
    unsafe { NtResumeProcess(process.as_raw_handle()) };
}

/// Processes that have been suspended. They go on when this is dropped.
#[derive(Default)]
pub struct Suspension(HashMap<ProcessId, OwnedHandle>);

impl Suspension {
    /// Suspends those of these processes that are not yet suspended, since the system counts suspensions.
    pub fn add(&mut self, ids: impl Iterator<Item = ProcessId>) {
        for id in ids {
            if let Entry::Vacant(entry) = self.0.entry(id)
                && let Some(process) = open(id, PROCESS_SUSPEND_RESUME)
            {
                // SAFETY: the handle is open.
                unsafe { NtSuspendProcess(entry.insert(process).as_raw_handle()) };
            }
        }
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        self.0.values().for_each(resume);
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_process_that_is_suspended_twice_goes_on_when_the_suspension_is_dropped() {
        let mut reader = Command::new("cmd");
        reader.args(["/d", "/c", "set", "/p", "line="]).stdin(Stdio::piped());
        let mut reader = reader.spawn().unwrap();
        let mut suspension = Suspension::default();
        suspension.add([reader.id(); 2].into_iter());
        drop(reader.stdin.take());
        std::thread::sleep(Duration::from_secs(2));
        assert_eq!(reader.try_wait().unwrap(), None);
        drop(suspension);
        reader.wait().unwrap();
    }
}
