//! When each move is due.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rand::{Rng, RngExt};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

use super::plan::{LoadPlan, Pace};

/// The shortest sleep of the thread that keeps the timetable.
const TICK: Duration = Duration::from_micros(50);
/// The longest sleep of that thread, after which it checks whether the run is over.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// The times of the moves at a fixed rate, which rises evenly from 0 during the ramp.
#[derive(Clone, Copy)]
struct Timetable {
    rate: f64,
    ramp_seconds: f64,
}

impl Timetable {
    fn time_of(self, slot: u64) -> Duration {
        let at_full_rate = slot as f64 / self.rate;
        Duration::from_secs_f64(if at_full_rate < self.ramp_seconds / 2.0 {
            (2.0 * at_full_rate * self.ramp_seconds).sqrt()
        } else {
            at_full_rate + self.ramp_seconds / 2.0
        })
    }
}

pub struct Pacer {
    pace: Pace,
    timetable: Option<Timetable>,
    began: OnceLock<Instant>,
    /// A permit for each move that is due and that no player has taken.
    due: Arc<Semaphore>,
    taken: AtomicU64,
}

impl Pacer {
    pub fn new(plan: &LoadPlan) -> Pacer {
        let timetable = match plan.pace {
            Pace::Rate(rate) => Some(Timetable { rate, ramp_seconds: plan.ramp.as_secs_f64() }),
            _ => None,
        };
        let (began, due) = (OnceLock::new(), Arc::new(Semaphore::new(0)));
        Pacer { pace: plan.pace, timetable, began, due, taken: AtomicU64::new(0) }
    }

    fn began(&self) -> Instant {
        self.began.get().copied().unwrap_or_else(Instant::now)
    }

    /// Starts the timetable, on a thread: tokio's timers would add up to a millisecond to each move.
    pub fn begin(&self, began: Instant) -> io::Result<()> {
        let _ = self.began.set(began);
        let (Some(timetable), due) = (self.timetable, self.due.clone()) else { return Ok(()) };
        let keep_time = move || {
            let mut next = 0;
            while !due.is_closed() {
                let now = began.elapsed();
                let count = (next..).take_while(|&slot| timetable.time_of(slot) <= now).count();
                due.add_permits(count);
                next += count as u64;
                std::thread::sleep((timetable.time_of(next) - now).clamp(TICK, LONGEST_SLEEP));
            }
        };
        std::thread::Builder::new().name("pacer".into()).spawn(keep_time).map(drop)
    }

    /// Waits until a player who has the turn should move, and tells when that was meant to be.
    pub async fn next_move(&self, rng: &mut impl Rng) -> Instant {
        if let Pace::Think(time) = self.pace {
            sleep(time.mul_f64(rng.random_range(0.5..1.5))).await;
        }
        let Some(timetable) = self.timetable else { return Instant::now() };
        match self.due.acquire().await {
            Ok(permit) => permit.forget(),
            Err(_) => std::future::pending().await,
        }
        self.began() + timetable.time_of(self.taken.fetch_add(1, Ordering::Relaxed))
    }

    /// Stops the timetable, and tells when each move was due that was never sent.
    pub fn end(&self) -> impl Iterator<Item = Instant> + use<> {
        self.due.close();
        let (now, began, timetable) = (Instant::now(), self.began(), self.timetable);
        let slots = self.taken.load(Ordering::Relaxed)..;
        let times = slots.map_while(move |slot| Some(began + timetable?.time_of(slot)));
        times.take_while(move |&due| due <= now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_makes_half_the_moves_of_the_full_rate() {
        let timetable = Timetable { rate: 100.0, ramp_seconds: 4.0 };
        assert_eq!(
            [0, 50, 200, 300].map(|slot| timetable.time_of(slot).as_secs_f64()),
            [0.0, 2.0, 4.0, 5.0]
        );
    }
}
