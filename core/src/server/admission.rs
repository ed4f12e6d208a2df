//! How many connections there is room for.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::config::Config;
use super::lock;
use crate::hub::rate_limit_key;
use crate::sys::descriptor_limit;

/// Connections that may be saying goodbye without taking a player's permit.
const MAX_PARTING: usize = 16;

/// Descriptors kept for connections that are saying goodbye, and for listeners, files and the runtime.
const RESERVED_DESCRIPTORS: usize = MAX_PARTING + 24;

pub struct Admission {
    max_total: usize,
    max_per_address: Option<usize>,
    occupancy: Mutex<Occupancy>,
    parting: Arc<Semaphore>,
}

#[derive(Default)]
struct Occupancy {
    total: usize,
    by_address: HashMap<IpAddr, usize>,
}

/// One connection's place, which is free again when this is dropped.
pub struct Permit {
    admission: Arc<Admission>,
    rate_limit_key: IpAddr,
}

impl Admission {
    pub fn new(config: &Config) -> Admission {
        let possible = descriptor_limit()
            .saturating_sub(RESERVED_DESCRIPTORS + config.spare_descriptors)
            .max(2);
        if config.max_connections.is_some_and(|wanted| wanted > possible) {
            tracing::warn!(target: "noughts::server",
                possible,
                "the limit on open files allows fewer connections than were asked for; raise it with ulimit -Hn"
            );
        }
        Admission {
            max_total: config.max_connections.map_or(possible, |wanted| wanted.min(possible)),
            max_per_address: config.max_per_address,
            occupancy: Mutex::default(),
            parting: Arc::new(Semaphore::new(MAX_PARTING)),
        }
    }

    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Option<Permit> {
        let mut occupancy = lock(&self.occupancy);
        let key = rate_limit_key(address);
        let from_there = occupancy.by_address.get(&key).copied().unwrap_or(0);
        if occupancy.total >= self.max_total
            || self.max_per_address.is_some_and(|max| from_there >= max)
        {
            return None;
        }
        occupancy.total += 1;
        occupancy.by_address.insert(key, from_there + 1);
        Some(Permit { admission: self.clone(), rate_limit_key: key })
    }

    /// A permit to keep a descriptor open for a goodbye, if few others are doing so.
    pub fn permit_to_part(&self) -> Option<OwnedSemaphorePermit> {
        self.parting.clone().try_acquire_owned().ok()
    }
}

impl Permit {
    /// Makes room for the next client if few others are parting, and returns what covers the descriptor.
    pub fn exchange_for_parting(self) -> impl Send {
        self.admission.permit_to_part().ok_or(self)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut occupancy = lock(&self.admission.occupancy);
        occupancy.total -= 1;
        match occupancy.by_address.get_mut(&self.rate_limit_key) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(occupancy.by_address.remove(&self.rate_limit_key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_network_counts_as_one_address() {
        let config = Config { max_per_address: Some(1), ..Config::default() };
        let admission = Arc::new(Admission::new(&config));
        let admit = |address: &str| admission.admit(address.parse().unwrap());
        let first = admit("2001:db8::1");
        assert!(first.is_some() && admit("2001:db8::ffff:2").is_none());
        assert!(admit("2001:db8:0:1::1").is_some());
        drop(first);
        assert!(admit("2001:db8::ffff:2").is_some());
    }
}
