//! Shares the games' thread by time, so that no flood of commands, however costly, holds up a move.
//!
//! A task that has had a long turn waits in one line with the others that have. The line stops for
//! the sockets after each slice of their time, so together they delay anybody else by about that.

use std::time::Duration;

use tokio::sync::Mutex;

/// A turn takes no new request after this. A move takes a small part of it.
pub const TURN_TIME: Duration = Duration::from_micros(100);
/// As long as the costliest single command, so that which command it is matters little.
const SLICE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct TimeShare {
    /// Tasks wait for their next turn by queuing for this lock, which is fair.
    spent_of_slice: Mutex<Duration>,
}

impl TimeShare {
    /// Waits for the next turn, after one that took this long.
    pub async fn wait_after(&self, turn: Duration) {
        let mut spent = self.spent_of_slice.lock().await;
        *spent += turn;
        if *spent >= SLICE {
            *spent = Duration::ZERO;
            // Tokio looks at the sockets before it goes on with a task that has yielded.
            tokio::task::yield_now().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use super::*;

    #[tokio::test]
    async fn long_turns_together_get_one_slice_between_two_of_anybody_elses() {
        for (turn, most) in [(TURN_TIME, 10), (SLICE / 2, 2), (5 * SLICE, 1)] {
            let (share, turns) = (Rc::new(TimeShare::default()), Rc::new(Cell::new(0)));
            let tasks = tokio::task::LocalSet::new();
            for _ in 0..50 {
                let (share, turns) = (share.clone(), turns.clone());
                tasks.spawn_local(async move {
                    loop {
                        share.wait_after(turn).await;
                        turns.set(turns.get() + 1);
                    }
                });
            }
            let bystander = tasks.spawn_local(async move {
                let mut total = 0;
                while total < 200 {
                    tokio::task::yield_now().await;
                    // It may come before the line in one round and after it in the next.
                    assert!(turns.get() <= 2 * most, "{} turns of {turn:?}", turns.get());
                    total += turns.take();
                }
            });
            tasks.run_until(bystander).await.unwrap();
        }
    }
}
