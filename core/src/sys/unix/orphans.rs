//! Processes that have left their program's group. Linux hands them to us, and they end with us.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustix::process::{self, Pid, WaitId, WaitIdOptions, WaitOptions};

use super::processes::{ProcessId, all_processes, kill, parent_and_group};

const REAPING_INTERVAL: Duration = Duration::from_secs(1);
/// Each pass ends one generation. A child that cannot be killed must not hold us for ever.
const MAX_PASSES: usize = 200;

/// The children whose exit status somebody still wants.
pub(super) fn owned() -> MutexGuard<'static, HashSet<ProcessId>> {
    static OWNED: LazyLock<Mutex<HashSet<ProcessId>>> = LazyLock::new(Mutex::default);
    OWNED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, orphaned descendants become our children. Dropping it kills every child.
pub struct Subreaper {
    /// A shell that has become this process with `exec` may leave children that we did not start.
    inherited: HashSet<ProcessId>,
}

impl Subreaper {
    /// Needs a runtime. From now on, every child must be started as a `ProcessTree`.
    pub fn start() -> Subreaper {
        let inherited = children();
        owned().extend(&inherited);
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
        tokio::spawn(async {
            loop {
                tokio::time::sleep(REAPING_INTERVAL).await;
                reap_orphans();
            }
        });
        Subreaper { inherited }
    }
}

impl Drop for Subreaper {
    fn drop(&mut self) {
        for _ in 0..MAX_PASSES {
            let left = &children() - &self.inherited;
            if left.is_empty() {
                return;
            }
            for child in left {
                kill(child);
                reap(child);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Collects the orphans that have ended, which would otherwise use up process ids.
fn reap_orphans() {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    if let Ok(Some(_)) = process::waitid(WaitId::All, peek) {
        for child in &children() - &owned() {
            reap(child);
        }
    }
}

fn reap(child: ProcessId) {
    if let Some(child) = Pid::from_raw(child) {
        let _ = process::waitpid(Some(child), WaitOptions::NOHANG);
    }
}

fn children() -> HashSet<ProcessId> {
    let us = std::process::id() as ProcessId;
    let is_child = |&id: &ProcessId| parent_and_group(id).is_some_and(|(parent, _)| parent == us);
    all_processes().into_iter().filter(is_child).collect()
}
