//! How many names each address has registered lately.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use crate::hub::context::{Handled, refuse};
use crate::hub::ids::Moment;
use crate::protocol::ErrorCode;

const MAX_PER_PERIOD: u32 = 1000;
const PERIOD: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub struct Registrations {
    counts: HashMap<IpAddr, u32>,
    period_began: Moment,
}

impl Registrations {
    /// Counts one more, unless that would be too many.
    pub fn count(&mut self, rate_limit_key: IpAddr, now: Moment) -> Handled {
        if now >= self.period_began + PERIOD {
            *self = Registrations { counts: HashMap::new(), period_began: now };
        }
        let count = self.counts.entry(rate_limit_key).or_default();
        if *count >= MAX_PER_PERIOD {
            let text = format!(
                "One address may register {MAX_PER_PERIOD} names an hour. Try again later."
            );
            return refuse(ErrorCode::Limit, text);
        }
        *count += 1;
        Ok(())
    }

    /// Takes back one that came to nothing.
    pub fn uncount(&mut self, rate_limit_key: IpAddr) {
        if let Some(count) = self.counts.get_mut(&rate_limit_key) {
            *count = count.saturating_sub(1);
        }
    }
}
