//! Kills a program that holds too much memory, or has too many processes, with all that it has started,
//! and enforces its [`Restraint`].
//!
//! A limit on address space would be the system's to keep, but Java and Node reserve far more of that
//! than they use. So one thread reads `/proc`, many times a second.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::process::{Child, Command};

use super::restraint::{GRACE, Restraint};
use crate::arena::error::ProgramError;

pub const MAX_PROCESSES: usize = 64;
const INTERVAL: Duration = Duration::from_millis(40);
const KIB_PER_MB: u64 = 1024;

/// A program under watch, until this is dropped.
pub struct Watch {
    leader: i32,
}

struct Program {
    /// With this, the number of its processes is bounded too.
    max_memory_mb: Option<u64>,
    restraint: Option<Arc<Restraint>>,
    excess: Option<Excess>,
}

#[derive(Clone, Copy)]
enum Excess {
    Memory,
    Processes,
}

struct State {
    /// By their first processes.
    programs: BTreeMap<i32, Program>,
    /// Every process of the machine, with the first process of the program that it is part of.
    leaders: BTreeMap<i32, Option<i32>>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> =
        Mutex::new(State { programs: BTreeMap::new(), leaders: BTreeMap::new() });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    /// Starts a command, which must lead a process group of its own.
    pub fn spawn(
        command: &mut Command,
        max_memory_mb: Option<u64>,
        restraint: Option<Arc<Restraint>>,
    ) -> io::Result<(Child, Watch)> {
        static THREAD: OnceLock<()> = OnceLock::new();
        // Held meanwhile, so that no child of the program is taken for a stranger.
        let mut state = state();
        if THREAD.get().is_none() {
            std::thread::Builder::new().name("watchdog".into()).spawn(keep_watch)?;
            let _ = THREAD.set(());
        }
        let child = command.spawn()?;
        let leader = child.id().unwrap_or_default() as i32;
        state.programs.insert(leader, Program { max_memory_mb, restraint, excess: None });
        state.leaders.insert(leader, Some(leader));
        Ok((child, Watch { leader }))
    }

    /// Why it has been killed, if it has.
    pub fn verdict(&self) -> Option<ProgramError> {
        let state = state();
        let program = state.programs.get(&self.leader)?;
        Some(match program.excess? {
            Excess::Memory => ProgramError::Memory(program.max_memory_mb?),
            Excess::Processes => ProgramError::Processes(MAX_PROCESSES),
        })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let program = state().programs.remove(&self.leader);
        if let Some(restraint) = program.and_then(|program| program.restraint) {
            restraint.forget_processes();
        }
    }
}

fn keep_watch() {
    let (mut looked_at, mut is_any_greedy) = (Instant::now(), false);
    loop {
        std::thread::sleep(if is_any_greedy { GRACE / 2 } else { INTERVAL });
        let mut state = state();
        if looked_at.elapsed() >= INTERVAL {
            looked_at = Instant::now();
            state.look();
        }
        is_any_greedy = false;
        for restraint in state.programs.values().filter_map(|program| program.restraint.as_ref()) {
            is_any_greedy |= restraint.enforce();
        }
    }
}

impl State {
    fn look(&mut self) {
        for (leader, family) in self.families() {
            let Some(program) = self.programs.get_mut(&leader) else {
                // Its program has ended, and these have left its group.
                kill(&family);
                continue;
            };
            if let Some(restraint) = &program.restraint {
                restraint.look_at(&family);
            }
            program.excess = program.excess.or_else(|| excess_of(&family, program.max_memory_mb?));
            if program.excess.is_some() {
                // The group goes at once, however fast it forks.
                if let Some(group) = Pid::from_raw(leader) {
                    let _ = kill_process_group(group, Signal::KILL);
                }
                kill(&family);
            }
        }
    }

    /// The processes of each program. Only those that are new since the last look are read.
    fn families(&mut self) -> HashMap<i32, Vec<i32>> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let mut pids: Vec<i32> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        pids.sort_unstable();
        self.leaders.retain(|known, _| pids.binary_search(known).is_ok());

        let mut families: HashMap<i32, Vec<i32>> = HashMap::new();
        for pid in pids {
            if let Some(leader) = self.leader_of(pid) {
                families.entry(leader).or_default().push(pid);
            }
        }
        families
    }

    fn leader_of(&mut self, pid: i32) -> Option<i32> {
        if let Some(&known) = self.leaders.get(&pid) {
            return known;
        }
        let (parent, group) = parent_and_group(pid)?;
        let leader =
            if self.programs.contains_key(&group) { Some(group) } else { self.leader_of(parent) };
        self.leaders.insert(pid, leader);
        leader
    }
}

pub(super) fn parent_and_group(pid: i32) -> Option<(i32, i32)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The program's name comes in brackets, and then its state, its parent and its group.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(1);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}

fn excess_of(family: &[i32], max_memory_mb: u64) -> Option<Excess> {
    if family.len() > MAX_PROCESSES {
        return Some(Excess::Processes);
    }
    let is_over = |kib_of: fn(i32) -> Option<u64>| {
        family.iter().filter_map(|&pid| kib_of(pid)).sum::<u64>()
            > max_memory_mb.saturating_mul(KIB_PER_MB)
    };
    // Forked processes share pages. Counting each once is dear, so it is done only in doubt.
    let is_surely_over = is_over(resident_kib) && (family.len() == 1 || is_over(proportional_kib));
    is_surely_over.then_some(Excess::Memory)
}

fn resident_kib(pid: i32) -> Option<u64> {
    let pages: u64 =
        fs::read_to_string(format!("/proc/{pid}/statm")).ok()?.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64 / 1024)
}

fn proportional_kib(pid: i32) -> Option<u64> {
    let Ok(rollup) = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")) else {
        return resident_kib(pid);
    };
    rollup.split_once("\nPss:")?.1.split_whitespace().next()?.parse().ok()
}

fn kill(family: &[i32]) {
    for pid in family.iter().filter_map(|&pid| Pid::from_raw(pid)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}
