//! The hub's time: real time, less any pause of the process.
//!
//! Input that arrives during a pause is read only after it, and must not find its deadline gone.

use std::time::Duration;

use tokio::time::Instant;

use crate::hub::Moment;
use crate::model::notation::MAX_TIME;

/// While anything has a deadline, the clock is read at least this often.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// A longer gap between two readings means that the process was paused.
const LONGEST_GAP: Duration = Duration::from_millis(150);

pub struct HubClock {
    last_read: Instant,
    now: Moment,
    has_heartbeat: bool,
}

impl HubClock {
    pub fn new(start: Instant) -> HubClock {
        HubClock { last_read: start, now: Moment::ZERO, has_heartbeat: false }
    }

    pub fn read(&mut self, real: Instant) -> Moment {
        let gap = real - self.last_read;
        if gap <= LONGEST_GAP || !self.has_heartbeat {
            self.now += gap;
        }
        self.last_read = self.last_read.max(real);
        self.now
    }

    /// When the clock must next be read, in the hub's time and in real time.
    pub fn next_reading(&mut self, deadline: Option<Moment>) -> (Moment, Instant) {
        self.has_heartbeat = deadline.is_some();
        let wait = match deadline {
            Some(deadline) => deadline.saturating_sub(self.now).min(HEARTBEAT),
            None => MAX_TIME * 2,
        };
        (self.now + wait, self.last_read + wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_does_not_count_but_a_sleep_with_nothing_due_does() {
        let (start, ms) = (Instant::now(), Duration::from_millis);
        let mut clock = HubClock::new(start);
        clock.next_reading(None);
        assert_eq!(clock.read(start + ms(5000)), ms(5000));

        assert_eq!(clock.next_reading(Some(ms(6000))), (ms(5050), start + ms(5050)));
        assert_eq!(clock.read(start + ms(5060)), ms(5060));
        assert_eq!(clock.read(start + ms(60_000)), ms(5060));
        assert_eq!(clock.next_reading(Some(ms(5070))), (ms(5070), start + ms(60_010)));
    }
}
