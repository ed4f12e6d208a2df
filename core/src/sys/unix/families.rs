//! Which processes belong to which program, by their groups and their parents.

use std::collections::{BTreeMap, HashMap};

use super::processes::{ProcessId, all_processes, parent_and_group};

/// Tells which processes belong to which program. A process is looked up only when it is new.
pub struct Families {
    /// Every process of the machine, with the first process of the program that it is part of.
    leaders: BTreeMap<ProcessId, Option<ProcessId>>,
}

impl Families {
    /// Knows no program.
    pub const NONE: Families = Families { leaders: BTreeMap::new() };

    /// Takes note of a program that has just been started.
    pub fn add(&mut self, leader: ProcessId) {
        self.leaders.insert(leader, Some(leader));
    }

    /// The processes of each program for which `is_watched` holds or once held, by its first process.
    pub fn list(
        &mut self,
        is_watched: &dyn Fn(ProcessId) -> bool,
    ) -> HashMap<ProcessId, Vec<ProcessId>> {
        let processes = all_processes();
        self.leaders.retain(|known, _| processes.contains(known));

        let mut families: HashMap<ProcessId, Vec<ProcessId>> = HashMap::new();
        for process in processes {
            if let Some(leader) = self.leader_of(process, is_watched) {
                families.entry(leader).or_default().push(process);
            }
        }
        families
    }

    fn leader_of(
        &mut self,
        process: ProcessId,
        is_watched: &dyn Fn(ProcessId) -> bool,
    ) -> Option<ProcessId> {
        if let Some(&known) = self.leaders.get(&process) {
            return known;
        }
        let (parent, group) = parent_and_group(process)?;
        let leader =
            if is_watched(group) { Some(group) } else { self.leader_of(parent, is_watched) };
        self.leaders.insert(process, leader);
        leader
    }
}
