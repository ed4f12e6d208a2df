//! Keeps a program from taking other programs' time.
//!
//! A program is on duty while we wait for something from it. It may then use its game's share of the
//! cores, and otherwise none. Once it is seen to use more, it is suspended off duty and pinned to
//! that share. Until then it is left alone, so that the usual bot costs no system call.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::sys::{self, ProcessId, Suspension};

/// How long a program runs on after a duty, so that it can read its input and tidy up.
/// A program is not pinned for a duty that is shorter than this.
pub const GRACE: Duration = Duration::from_millis(2);
/// A program is greedy once it has used this much more processor time than its duties allow.
const MAX_EXCESS: Duration = Duration::from_millis(20);
/// A program may spend this share of its time off duty on reading its input.
const FORGIVEN_SHARE: f64 = 0.01;

/// What is known of one copy of a program. It holds for that copy's next process too.
pub struct Restraint(Mutex<State>);

/// Lets a program run until this is dropped.
pub struct Duty(Arc<Restraint>);

struct State {
    /// The cores of the program's game. Before its first game this is empty, and it may use any core.
    cores: Vec<usize>,
    meter: Meter,
    is_greedy: bool,
    /// The program's processes, each with its processor time at the last look.
    family: HashMap<ProcessId, Duration>,
    suspension: Option<Suspension>,
    /// Whether the program has used too much time since it was last suspended.
    has_slipped: bool,
    is_pinned: bool,
}

/// Compares a program's processor time with its time on duty.
struct Meter {
    duties: usize,
    /// When the program last came on duty or went off duty.
    changed_at: Instant,
    read_at: Instant,
    /// The time on duty since the last reading, not counting a duty that is under way.
    time_on_duty: Duration,
    excess: Duration,
}

impl Meter {
    fn new(now: Instant) -> Meter {
        let zero = Duration::ZERO;
        Meter { duties: 0, changed_at: now, read_at: now, time_on_duty: zero, excess: zero }
    }

    fn set_duties(&mut self, duties: usize, now: Instant) {
        if self.duties > 0 && duties == 0 {
            self.time_on_duty += now - self.changed_at.max(self.read_at);
        }
        if self.duties == 0 || duties == 0 {
            self.changed_at = now;
        }
        self.duties = duties;
    }

    /// Takes the processor time `used` since the last reading, and tells whether that is too much.
    fn read(&mut self, used: Duration, cores: u32, now: Instant) -> bool {
        let mut on_duty = std::mem::take(&mut self.time_on_duty);
        if self.duties > 0 {
            on_duty += now - self.changed_at.max(self.read_at);
        }
        let forgiven = (now - self.read_at).mul_f64(FORGIVEN_SHARE);
        self.read_at = now;
        self.excess = (self.excess + used).saturating_sub(on_duty * cores + forgiven);
        let is_too_much = self.excess > MAX_EXCESS;
        if is_too_much {
            self.excess = Duration::ZERO;
        }
        is_too_much
    }
}

impl Restraint {
    /// A program that `may_ponder` is always on duty, and is only kept to its cores.
    pub fn new(may_ponder: bool) -> Arc<Restraint> {
        let mut meter = Meter::new(Instant::now());
        meter.duties = may_ponder.into();
        Arc::new(Restraint(Mutex::new(State {
            cores: Vec::new(),
            meter,
            is_greedy: false,
            family: HashMap::new(),
            suspension: None,
            has_slipped: false,
            is_pinned: false,
        })))
    }

    /// Whether the program has ever used more than its share.
    pub fn is_greedy(&self) -> bool {
        self.state().is_greedy
    }

    /// Gives the program the cores of its next game.
    pub fn assign(&self, cores: &[usize]) {
        let mut state = self.state();
        if state.cores != cores {
            (state.cores, state.is_pinned) = (cores.into(), false);
        }
    }

    /// Lets the program run until the result is dropped.
    pub fn begin_duty(self: &Arc<Self>) -> Duty {
        let mut state = self.state();
        let duties = state.meter.duties + 1;
        state.meter.set_duties(duties, Instant::now());
        state.suspension = None;
        Duty(self.clone())
    }

    /// Forgets the processes of a program that has been killed.
    pub fn forget_processes(&self) {
        let mut state = self.state();
        (state.suspension, state.is_pinned) = (None, false);
        state.family.clear();
    }

    /// Takes the program's processes as they are now, and judges what they have used.
    pub fn look_at(&self, family: &[ProcessId]) {
        let times = family.iter().filter_map(|&pid| Some((pid, sys::cpu_time(pid)?)));
        let times: HashMap<ProcessId, Duration> = times.collect();

        let mut state = self.state();
        let before = |pid| state.family.get(pid).copied().unwrap_or_default();
        let used = times.iter().map(|(pid, time)| time.saturating_sub(before(pid))).sum();
        state.family = times;
        let cores = if state.cores.is_empty() { u16::MAX.into() } else { state.cores.len() as u32 };
        if state.meter.read(used, cores, Instant::now()) {
            (state.is_greedy, state.has_slipped, state.is_pinned) = (true, true, false);
        }
    }

    /// Suspends or pins a greedy program, if its grace is over. Tells whether it is greedy.
    pub fn enforce(&self) -> bool {
        let state = &mut *self.state();
        if !state.is_greedy || state.family.is_empty() || state.meter.changed_at.elapsed() < GRACE {
            return state.is_greedy;
        }
        let family = state.family.keys().copied();
        if state.meter.duties > 0 {
            if !std::mem::replace(&mut state.is_pinned, true) && !state.cores.is_empty() {
                for process in family {
                    sys::pin_to_cores(process, &state.cores);
                }
            }
        } else if std::mem::take(&mut state.has_slipped) || state.suspension.is_none() {
            state.suspension.get_or_insert_default().add(family);
        }
        true
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Duty {
    fn drop(&mut self) {
        let meter = &mut self.0.state().meter;
        meter.set_duties(meter.duties - 1, Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After how many readings, 40 ms apart, a program is found greedy that uses this many
    /// milliseconds in each, and is on duty for that many.
    fn readings_until_greedy(used: f64, on_duty: u64, cores: u32) -> Option<u64> {
        let began = Instant::now();
        let at = |millis| began + Duration::from_millis(millis);
        let mut meter = Meter::new(began);
        (1..1000).find(|reading| {
            meter.set_duties(1, at(40 * reading - on_duty));
            meter.set_duties(0, at(40 * reading));
            meter.read(Duration::from_secs_f64(used / 1000.0), cores, at(40 * reading))
        })
    }

    #[test]
    fn only_a_program_that_uses_more_than_its_duties_and_its_cores_allow_is_greedy() {
        assert_eq!(readings_until_greedy(40.0, 40, 1), None);
        assert_eq!(readings_until_greedy(80.0, 40, 2), None);
        assert_eq!(readings_until_greedy(0.3, 0, 1), None);
        assert_eq!(readings_until_greedy(40.0, 0, 8), Some(1));
        assert_eq!(readings_until_greedy(40.0, 30, 1), Some(3));
        assert_eq!(readings_until_greedy(70.0, 40, 1), Some(1));
        // This program is one of forty that spin on one core.
        assert_eq!(readings_until_greedy(1.0, 0, 1), Some(34));
    }
}
