//! Processes that have left their program's group. Linux hands them to us, and they end with us.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::Pid;

/// The children whose exit status a [`Process`](super::process::Process) still wants.
static OWNED: Mutex<BTreeSet<i32>> = Mutex::new(BTreeSet::new());

fn owned() -> MutexGuard<'static, BTreeSet<i32>> {
    OWNED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn own(child: Pid) {
    owned().insert(child.as_raw_pid());
}

pub(super) fn disown(child: Pid) {
    owned().remove(&child.as_raw_pid());
}

/// While this lives, orphaned descendants become our children. Dropping it kills every child.
pub struct Subreaper(());

#[cfg(not(target_os = "linux"))]
impl Subreaper {
    pub fn start() -> Subreaper {
        Subreaper(())
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::time::Duration;

    use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

    use super::{Subreaper, owned};
    use crate::arena::program::watchdog::parent_and_group;

    const REAPING_INTERVAL: Duration = Duration::from_secs(1);
    /// Each pass ends one generation. A child that cannot be killed must not hold us for ever.
    const MAX_PASSES: usize = 200;

    impl Subreaper {
        /// Needs a runtime, on whose thread all programs are started.
        pub fn start() -> Subreaper {
            // A shell that has become us with `exec` may leave us children that are none of ours.
            let inherited = children();
            for &child in &inherited {
                super::own(child);
            }
            let _ = INHERITED.set(inherited);
            let _ = process::set_child_subreaper(Some(process::getpid()));
            tokio::spawn(async {
                loop {
                    tokio::time::sleep(REAPING_INTERVAL).await;
                    reap();
                }
            });
            Subreaper(())
        }
    }

    static INHERITED: std::sync::OnceLock<Vec<Pid>> = std::sync::OnceLock::new();

    impl Drop for Subreaper {
        fn drop(&mut self) {
            for _ in 0..MAX_PASSES {
                let mut left = children();
                left.retain(|child| !INHERITED.get().is_some_and(|spared| spared.contains(child)));
                if left.is_empty() {
                    return;
                }
                for child in left {
                    let _ = process::kill_process(child, Signal::KILL);
                    let _ = process::waitpid(Some(child), WaitOptions::NOHANG);
                }
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }

    /// Collects the orphans that have ended, which would otherwise use up process ids.
    fn reap() {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if let Ok(Some(_)) = process::waitid(WaitId::All, peek) {
            let owned = owned();
            for child in children().into_iter().filter(|pid| !owned.contains(&pid.as_raw_pid())) {
                let _ = process::waitpid(Some(child), WaitOptions::NOHANG);
            }
        }
    }

    fn children() -> Vec<Pid> {
        let us = std::process::id() as i32;
        let if_ours = |entry: std::fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            (parent_and_group(pid.as_raw_pid())?.0 == us).then_some(pid)
        };
        std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(if_ours).collect()
    }
}
