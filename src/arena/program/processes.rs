//! Measuring, suspending and pinning other processes. Only Linux does all three.

use std::collections::BTreeSet;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process, kill_process_group};

/// Processes that have been stopped. They go on when this is dropped.
#[derive(Default)]
pub struct Suspension {
    /// A signal to a group also reaches a process that has only just been started.
    groups: BTreeSet<i32>,
    /// The processes that have joined our own group.
    others: BTreeSet<i32>,
}

impl Suspension {
    /// Stops these processes, and again any that were stopped before.
    pub fn add(&mut self, pids: impl Iterator<Item = i32>) {
        for pid in pids.filter_map(Pid::from_raw) {
            match getpgid(Some(pid)) {
                Ok(group) if group != getpgrp() => self.groups.insert(group.as_raw_pid()),
                _ => self.others.insert(pid.as_raw_pid()),
            };
        }
        self.signal(Signal::STOP);
    }

    fn signal(&self, signal: Signal) {
        for group in self.groups.iter().copied().filter_map(Pid::from_raw) {
            let _ = kill_process_group(group, signal);
        }
        for pid in self.others.iter().copied().filter_map(Pid::from_raw) {
            let _ = kill_process(pid, signal);
        }
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        self.signal(Signal::CONT);
    }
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

/// Keeps every thread of these processes to those cores, if any are named.
#[cfg(target_os = "linux")]
pub fn pin(pids: impl Iterator<Item = i32>, cores: &[usize]) {
    let mut set = rustix::thread::CpuSet::new();
    for &core in cores {
        set.set(core);
    }
    for pid in pids.filter(|_| !cores.is_empty()) {
        for thread in std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten()
        {
            let id = thread.file_name().to_str().and_then(|id| Pid::from_raw(id.parse().ok()?));
            if id.is_some() {
                let _ = rustix::thread::sched_setaffinity(id, &set);
            }
        }
    }
}

/// The processor time of all the threads of a process. `/proc` gives it only in hundredths of a second.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn processor_time(pid: i32) -> Option<Duration> {
    let (mut clock, mut time) = (0, std::mem::MaybeUninit::<libc::timespec>::uninit());
    // SAFETY: each call only fills in its second argument, and has done so when it returns 0.
    let time = unsafe {
        if libc::clock_getcpuclockid(pid, &mut clock) != 0
            || libc::clock_gettime(clock, time.as_mut_ptr()) != 0
        {
            return None;
        }
        time.assume_init()
    };
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub fn pin(_: impl Iterator<Item = i32>, _: &[usize]) {}

#[cfg(not(target_os = "linux"))]
pub fn processor_time(_: i32) -> Option<Duration> {
    None
}
