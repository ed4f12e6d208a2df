//! Kills a program that holds too much memory or has too many processes, and enforces its
//! [`Restraint`].
//!
//! The system could enforce a limit on address space, but Java and Node reserve far more address
//! space than they use. So one thread measures the programs, many times a second.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use tokio::process::Command;

use super::restraint::{GRACE, Restraint};
use crate::failure::{Failure, FailureKind};
use crate::sys::{self, Families, ProcessId, ProcessTree};

const MAX_PROCESSES: usize = 64;
const INTERVAL: Duration = Duration::from_millis(40);

/// Keeps a program under watch until this is dropped.
pub struct Watch {
    leader: ProcessId,
}

struct Watched {
    max_memory_mb: Option<u64>,
    /// Directories in memory within the program's sandbox, each with the bytes that it may hold.
    scratch: Vec<(PathBuf, usize)>,
    restraint: Option<Arc<Restraint>>,
    /// Why the program has been killed.
    failure: Option<Failure>,
}

struct Watchdog {
    /// The programs, by their first processes.
    programs: BTreeMap<ProcessId, Watched>,
    families: Families,
}

fn watchdog() -> MutexGuard<'static, Watchdog> {
    static WATCHDOG: Mutex<Watchdog> =
        Mutex::new(Watchdog { programs: BTreeMap::new(), families: Families::NONE });
    WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    /// Starts a command, and watches it if it has a limit or a restraint.
    pub fn spawn(
        command: &mut Command,
        max_memory_mb: Option<u64>,
        scratch: Vec<(PathBuf, usize)>,
        restraint: Option<Arc<Restraint>>,
    ) -> io::Result<(ProcessTree, Option<Watch>)> {
        static THREAD: OnceLock<()> = OnceLock::new();
        if max_memory_mb.is_none() && scratch.is_empty() && restraint.is_none() {
            return Ok((ProcessTree::spawn(command)?, None));
        }
        // The lock is held during the start, so that no child of the program is taken for a stranger.
        let mut watchdog = watchdog();
        if THREAD.get().is_none() {
            std::thread::Builder::new().name("watchdog".into()).spawn(keep_watch)?;
            let _ = THREAD.set(());
        }
        let tree = ProcessTree::spawn(command)?;
        let leader = tree.leader;
        watchdog
            .programs
            .insert(leader, Watched { max_memory_mb, scratch, restraint, failure: None });
        watchdog.families.add(leader);
        Ok((tree, Some(Watch { leader })))
    }

    /// Why the program has been killed, if it has.
    pub fn failure(&self) -> Option<Failure> {
        watchdog().programs.get(&self.leader)?.failure.clone()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let program = watchdog().programs.remove(&self.leader);
        if let Some(restraint) = program.and_then(|program| program.restraint) {
            restraint.forget_processes();
        }
    }
}

fn keep_watch() {
    let (mut looked_at, mut is_any_greedy) = (Instant::now(), false);
    loop {
        std::thread::sleep(if is_any_greedy { GRACE / 2 } else { INTERVAL });
        let mut watchdog = watchdog();
        if looked_at.elapsed() >= INTERVAL {
            looked_at = Instant::now();
            watchdog.look();
        }
        is_any_greedy = false;
        for restraint in watchdog.programs.values().filter_map(|it| it.restraint.as_ref()) {
            is_any_greedy |= restraint.enforce();
        }
    }
}

impl Watchdog {
    fn look(&mut self) {
        for (leader, family) in self.families.list(&|leader| self.programs.contains_key(&leader)) {
            // Without a program, these are processes that left its group and have outlived it.
            if let Some(program) = self.programs.get_mut(&leader) {
                if let Some(restraint) = &program.restraint {
                    restraint.look_at(&family);
                }
                if let (None, Some(limit)) = (&program.failure, program.max_memory_mb) {
                    program.failure = excess_of(&family, limit);
                }
                if program.failure.is_none() {
                    program.failure = overfilled(&family, &program.scratch);
                }
                if program.failure.is_none() {
                    continue;
                }
                sys::kill_group(leader);
            }
            for process in family {
                sys::kill(process);
            }
        }
    }
}

fn excess_of(family: &[ProcessId], max_memory_mb: u64) -> Option<Failure> {
    if family.len() > MAX_PROCESSES {
        return Some(FailureKind::Processes.with(MAX_PROCESSES));
    }
    let is_over = |bytes_of: &dyn Fn(ProcessId) -> Option<u64>| {
        let bytes: u64 = family.iter().copied().filter_map(bytes_of).sum();
        bytes > max_memory_mb.saturating_mul(1 << 20)
    };
    let resident = |process| Some(sys::memory_bytes(process)?.1);
    // Forked processes share pages. Counting each page once is slow, so it is done only in doubt.
    let shared_once = |process| sys::proportional_bytes(process).or_else(|| resident(process));
    let is_surely_over = is_over(&resident) && (family.len() == 1 || is_over(&shared_once));
    is_surely_over.then(|| FailureKind::Memory.with(max_memory_mb))
}

fn overfilled(family: &[ProcessId], scratch: &[(PathBuf, usize)]) -> Option<Failure> {
    let (path, limit) = scratch.iter().find(|(path, limit)| {
        let used = family.iter().find_map(|&process| sys::bytes_used_within(process, path));
        used > Some(*limit as u64)
    })?;
    let (megabytes, path) = (limit >> 20, path.display());
    let cause = format!("the program wrote more than {megabytes} MiB in {path}, and was stopped");
    Some(Failure { cause, ..FailureKind::Memory.into() })
}
