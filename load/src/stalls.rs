//! Which long waits were stalls, and the samples that those held back.
//!
//! A client that waits for the server sends nothing meanwhile, so a stall of seconds would leave one
//! slow sample among thousands of quick ones. This is known as coordinated omission.

use std::collections::BTreeMap;
use std::time::Duration;

use super::operation::Operation;
use super::times::Times;

/// No shorter wait is a stall, since a busy machine pauses any process for some milliseconds.
pub const SHORTEST_STALL: Duration = Duration::from_millis(50);
/// A stall is this many times as long as what is usual.
pub const STALL_FACTOR: u32 = 4;
/// The samples that one stall held back are added in at most this many steps.
const MAX_STEPS: u64 = 200;

/// How often each long wait happened. Lengths are rounded, so a long run adds few entries.
#[derive(Default)]
pub struct Waits(BTreeMap<Wait, u64>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wait {
    length: Duration,
    /// The part of it that fell within the measured time.
    measured: Duration,
    operation: Operation,
}

/// The waits that were stalls, the shortest first.
pub struct Stalls {
    waits: Vec<(Wait, u64)>,
    /// The time of all players together, less their stalls.
    free_time: Duration,
}

fn total<'a>(waits: impl Iterator<Item = &'a (Wait, u64)>) -> Duration {
    waits.map(|(wait, count)| wait.measured.mul_f64(*count as f64)).sum()
}

impl Waits {
    /// Takes a wait of which the first `measured` fell within the measured time.
    pub fn add(&mut self, operation: Operation, length: Duration, measured: Duration) {
        let [length, measured] =
            [length, measured].map(|time| Duration::from_millis(time.as_millis() as u64));
        *self.0.entry(Wait { length, measured, operation }).or_default() += 1;
    }

    /// The waits that are longer than their operation's `limit`, and far longer than a player's mean time
    /// between `answers`. That mean leaves out the stalls, or a long one would hide itself.
    pub fn stalls(
        &self,
        playing_time: Duration,
        answers: u64,
        limit: impl Fn(Operation) -> Duration,
    ) -> Stalls {
        let mut waits: Vec<_> = self.0.iter().map(|(&wait, &count)| (wait, count)).collect();
        waits.retain(|(wait, _)| answers > 0 && wait.length > limit(wait.operation));
        let mut free_time = playing_time.saturating_sub(total(waits.iter()));
        let mut ordinary = 0;
        for entry in &waits {
            if entry.0.length > free_time.div_f64(answers as f64) * STALL_FACTOR {
                break;
            }
            free_time += total([entry].into_iter());
            ordinary += 1;
        }
        Stalls { waits: waits.split_off(ordinary), free_time }
    }
}

impl Stalls {
    /// The length of the longest, if there was one.
    pub fn longest(&self) -> Option<Duration> {
        self.waits.last().map(|(wait, _)| wait.length)
    }

    /// Adds the samples that would have begun, at their usual pace, during the stalls that `apply`.
    /// Each waits until its stall ends. Returns how many there were.
    pub fn hold_back(&self, times: &mut Times, apply: impl Fn(Operation) -> bool) -> u64 {
        let sent = times.count();
        if sent == 0 {
            return 0;
        }
        let interval = self.free_time.div_f64(sent as f64).max(Duration::from_micros(1));
        for (wait, count) in self.waits.iter().filter(|(wait, _)| apply(wait.operation)) {
            let missed = wait.measured.div_duration_f64(interval) as u64;
            let steps = missed.min(MAX_STEPS);
            for step in 0..steps {
                let [before, until] = [step, step + 1].map(|step| missed * step / steps);
                let began = interval.mul_f64((before + 1 + until) as f64 / 2.0);
                times.add(wait.length.saturating_sub(began), (until - before) * count);
            }
        }
        times.count() - sent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::times::Percentile;

    const fn millis(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// Ten players for five seconds, with `answers` of 1 ms and each with one wait.
    fn corrected(answers: u64, wait: Duration, measured: Duration, limit: Duration) -> Times {
        let (mut waits, mut times) = (Waits::default(), Times::default());
        times.add(millis(1), answers);
        for _ in 0..10 {
            waits.add(Operation::Move, wait, measured);
        }
        waits.stalls(millis(50_000), answers, |_| limit).hold_back(&mut times, |_| true);
        times
    }

    #[test]
    fn a_stall_of_four_fifths_of_the_run_holds_back_four_fifths_of_the_moves() {
        for answers in [50, 10_000] {
            let times = corrected(answers, millis(4000), millis(4000), Duration::ZERO);
            assert_eq!(times.count(), 5 * answers);
            assert!((3750.0..4005.0).contains(&times.at(Percentile::P99).unwrap()));
            assert!((1350.0..1550.0).contains(&times.at(Percentile::P50).unwrap()));
        }
    }

    #[test]
    fn a_wait_that_is_usual_for_the_pace_or_for_its_operation_changes_nothing() {
        assert_eq!(corrected(100, millis(900), millis(900), Duration::ZERO).count(), 100);
        assert_eq!(corrected(10_000, millis(900), millis(900), millis(1000)).count(), 10_000);
    }

    #[test]
    fn nothing_is_held_back_after_the_end_of_the_run() {
        let times = corrected(4000, millis(4000), millis(1000), Duration::ZERO);
        assert_eq!(times.count(), 5000);
        assert!(times.at("p81".parse().unwrap()) > Some(3000.0));
    }
}
