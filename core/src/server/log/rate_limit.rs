//! Keeps a client from filling the log with events that it can cause at will.

use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::server::lock;

const PERIOD: Duration = Duration::from_secs(10);

pub struct RateLimit {
    lines_per_period: u32,
    period: Mutex<Period>,
}

struct Period {
    began: Option<Instant>,
    lines: u32,
    /// Events since the last one that was logged.
    skipped: u64,
}

impl RateLimit {
    pub const fn new(lines_per_period: u32) -> RateLimit {
        let period = Mutex::new(Period { began: None, lines: 0, skipped: 0 });
        RateLimit { lines_per_period, period }
    }

    /// `None` if this event is one too many. Otherwise, how many were since the last line.
    pub fn admit(&self, now: Instant) -> Option<Option<NonZero<u64>>> {
        let mut period = lock(&self.period);
        if period.began.is_none_or(|began| now - began >= PERIOD) {
            (period.began, period.lines) = (Some(now), 0);
        }
        if period.lines == self.lines_per_period {
            period.skipped += 1;
            return None;
        }
        period.lines += 1;
        Some(NonZero::new(std::mem::take(&mut period.skipped)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_skipped_is_counted_in_the_next_line() {
        let (limit, now) = (RateLimit::new(20), Instant::now());
        assert_eq!((0..100).filter_map(|_| limit.admit(now)).count(), 20);
        assert_eq!(limit.admit(now + PERIOD), Some(NonZero::new(80)));
        assert_eq!(limit.admit(now + PERIOD), Some(None));
    }
}
