//! Listing, measuring, suspending, pinning and killing processes.
#![cfg_attr(not(target_os = "linux"), allow(unused_variables))]

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process, kill_process_group};

/// Whether this system lets us list and measure other processes.
pub const CAN_MEASURE_PROCESSES: bool = cfg!(target_os = "linux");
/// Whether this system has the namespaces that the sandbox is made of.
pub const HAS_NAMESPACES: bool = cfg!(target_os = "linux");

/// The system's number for a process, a thread or a process group.
pub type ProcessId = i32;

/// Every process of the machine.
pub(super) fn all_processes() -> HashSet<ProcessId> {
    ids_in("/proc").collect()
}

fn ids_in(directory: &str) -> impl Iterator<Item = ProcessId> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The parent of a process, and the leader of its group.
pub(super) fn parent_and_group(id: ProcessId) -> Option<(ProcessId, ProcessId)> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The program's name comes in brackets, and then its state, its parent and its group.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(1);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}

/// The address space and the resident memory of a process, in bytes.
pub fn memory_bytes(id: ProcessId) -> Option<(u64, u64)> {
    let statm = fs::read_to_string(format!("/proc/{id}/statm")).ok()?;
    let page_size = rustix::param::page_size() as u64;
    let mut pages = statm.split(' ').map_while(|count| count.parse::<u64>().ok());
    Some((pages.next()? * page_size, pages.next()? * page_size))
}

/// The bytes in use on the file system at `path` in a process's sandbox. `None` if it is in no sandbox.
pub fn bytes_used_within(id: ProcessId, path: &Path) -> Option<u64> {
    let root = PathBuf::from(format!("/proc/{id}/root"));
    if root.metadata().ok()?.dev() == fs::metadata("/").ok()?.dev() {
        return None;
    }
    let disk = rustix::fs::statvfs(root.join(path.strip_prefix("/").ok()?)).ok()?;
    Some(disk.f_blocks.saturating_sub(disk.f_bfree).saturating_mul(disk.f_frsize))
}

/// The resident memory of a process, with each shared page divided among its users. This is slow.
pub fn proportional_bytes(id: ProcessId) -> Option<u64> {
    let rollup = fs::read_to_string(format!("/proc/{id}/smaps_rollup")).ok()?;
    let kib: u64 = rollup.split_once("\nPss:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib * 1024)
}

/// The processor time of all the threads of a process. `/proc` gives only hundredths of a second.
#[allow(unsafe_code)]
pub fn cpu_time(id: ProcessId) -> Option<Duration> {
    #[cfg(target_os = "linux")]
    // SAFETY: each call only fills in its second argument, and all zeroes are a valid `timespec`.
    unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed());
        if libc::clock_getcpuclockid(id, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
        {
            return Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32));
        }
    }
    None
}

/// Keeps every thread of a process to these cores.
pub fn pin_to_cores(id: ProcessId, cores: &[usize]) {
    #[cfg(target_os = "linux")]
    {
        let mut set = rustix::thread::CpuSet::new();
        for &core in cores {
            set.set(core);
        }
        for thread in ids_in(&format!("/proc/{id}/task")).filter_map(Pid::from_raw) {
            let _ = rustix::thread::sched_setaffinity(Some(thread), &set);
        }
    }
}

/// Kills one process.
pub fn kill(id: ProcessId) {
    if let Some(id) = Pid::from_raw(id) {
        let _ = kill_process(id, Signal::KILL);
    }
}

/// Kills a whole process group at once, however fast it forks.
pub fn kill_group(leader: ProcessId) {
    if let Some(leader) = Pid::from_raw(leader) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// Processes that have been stopped. They go on when this is dropped.
#[derive(Default)]
pub struct Suspension {
    /// A signal to a group also reaches a process that has only just been started.
    groups: HashSet<ProcessId>,
    /// The processes that have joined our own group.
    others: HashSet<ProcessId>,
}

impl Suspension {
    /// Stops these processes, and again the processes that were stopped before.
    pub fn add(&mut self, ids: impl Iterator<Item = ProcessId>) {
        for id in ids.filter_map(Pid::from_raw) {
            match getpgid(Some(id)) {
                Ok(group) if group != getpgrp() => self.groups.insert(group.as_raw_pid()),
                _ => self.others.insert(id.as_raw_pid()),
            };
        }
        self.signal(Signal::STOP);
    }

    fn signal(&self, signal: Signal) {
        for group in self.groups.iter().copied().filter_map(Pid::from_raw) {
            let _ = kill_process_group(group, signal);
        }
        for id in self.others.iter().copied().filter_map(Pid::from_raw) {
            let _ = kill_process(id, signal);
        }
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        self.signal(Signal::CONT);
    }
}
