//! Which HTTP connections stay open. A newcomer always gets in: past a limit, the address that holds
//! the most loses its longest-idle connection. Refusing the newcomer would let silent sockets keep
//! everyone out, and capping each address by default would keep out a class that shares one.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::body::Bytes;
use slotmap::{DefaultKey, SlotMap};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::lock;
use super::peer::Peer;
use crate::sys::descriptor_limit;

const MAX_CONNECTIONS: usize = 1024;
/// A browser opens six connections and a WebSocket, however low `--max-per-address` is.
const MIN_PER_ADDRESS: usize = 8;
/// The bodies that all connections together may hold because their clients have not read them.
const MAX_UNSENT_BYTES: usize = 64 * 1024 * 1024;

/// Players keep most of the descriptors, however few there are.
pub fn max_connections() -> usize {
    (descriptor_limit() / 4).clamp(1, MAX_CONNECTIONS)
}

/// The open connections of all listeners.
pub struct Places {
    max_total: usize,
    max_per_address: usize,
    /// A connection that has been told to close keeps its descriptor until it has closed.
    descriptors: Arc<Semaphore>,
    table: Mutex<PlaceTable>,
}

#[derive(Default)]
struct PlaceTable {
    connections: SlotMap<DefaultKey, OpenConnection>,
    unsent_bytes: usize,
}

struct OpenConnection {
    address: IpAddr,
    /// Whether it waits for the server to make an answer.
    is_busy: bool,
    last_active: Instant,
    unsent_bytes: usize,
    eviction: CancellationToken,
}

/// One connection's place, which is free again when this is dropped.
pub struct Place {
    places: Arc<Places>,
    key: DefaultKey,
    /// Cancelled when the connection must close.
    pub eviction: CancellationToken,
    _descriptor: Option<OwnedSemaphorePermit>,
}

/// A response's body, which counts against its connection until hyper has written and dropped it.
struct Unsent {
    body: Bytes,
    places: Arc<Places>,
    key: DefaultKey,
}

impl Places {
    /// `max_per_address` is the operator's limit, if there is one.
    pub fn new(max_per_address: Option<usize>) -> Places {
        let max_total = max_connections();
        Places {
            max_total,
            max_per_address: max_per_address.map_or(max_total, |max| max.max(MIN_PER_ADDRESS)),
            descriptors: Arc::new(Semaphore::new(max_total)),
            table: Mutex::default(),
        }
    }

    /// Gives a new connection a place, and closes another connection if there is no room.
    pub async fn admit(self: &Arc<Self>, peer: Peer) -> Place {
        let eviction = CancellationToken::new();
        let (key, has_evicted) = {
            let (mut table, address) = (lock(&self.table), peer.address());
            let is_address_full = !peer.is_proxy
                && table.connections.len() >= self.max_per_address
                && table.count_from(address) >= self.max_per_address;
            let has_evicted = if is_address_full {
                table.evict(|entry| usize::from(entry.address == address))
            } else {
                table.connections.len() >= self.max_total && table.evict(|_| 1)
            };
            let entry = OpenConnection {
                address,
                is_busy: false,
                last_active: Instant::now(),
                unsent_bytes: 0,
                eviction: eviction.clone(),
            };
            (table.connections.insert(entry), has_evicted)
        };
        if has_evicted {
            // In a burst, the connections just accepted are read before they become the longest idle.
            tokio::task::yield_now().await;
        }
        let descriptor = self.descriptors.clone().acquire_owned().await.ok();
        Place { places: self.clone(), key, eviction, _descriptor: descriptor }
    }
}

impl PlaceTable {
    fn count_from(&self, address: IpAddr) -> usize {
        self.connections.values().filter(|entry| entry.address == address).count()
    }

    /// Closes a connection of the address whose connections weigh the most, and tells whether it
    /// found one. Connections that weigh nothing are spared.
    fn evict(&mut self, weight: impl Fn(&OpenConnection) -> usize) -> bool {
        let candidates = || self.connections.iter().filter(|(_, entry)| weight(entry) > 0);
        let mut totals = HashMap::<IpAddr, usize>::new();
        for (_, entry) in candidates() {
            *totals.entry(entry.address).or_default() += weight(entry);
        }
        let most = totals.values().copied().max().unwrap_or(0);
        let victim = candidates()
            .filter(|(_, entry)| totals[&entry.address] == most)
            .min_by_key(|(_, entry)| (entry.is_busy, entry.last_active))
            .map(|(key, _)| key);
        victim.inspect(|&key| self.close(key)).is_some()
    }

    fn close(&mut self, key: DefaultKey) {
        if let Some(entry) = self.connections.remove(key) {
            self.unsent_bytes -= entry.unsent_bytes;
            entry.eviction.cancel();
        }
    }
}

impl Place {
    /// Notes that the connection waits for an answer, which puts it last in line for closing.
    pub fn begin_request(&self) {
        if let Some(entry) = lock(&self.places.table).connections.get_mut(self.key) {
            entry.is_busy = true;
            entry.last_active = Instant::now();
        }
    }

    /// Notes that the answer is made. The bytes returned count as unsent until they are dropped.
    pub fn end_request(&self, body: Bytes) -> Bytes {
        let mut table = lock(&self.places.table);
        let Some(entry) = table.connections.get_mut(self.key) else { return body };
        entry.is_busy = false;
        entry.last_active = Instant::now();
        entry.unsent_bytes += body.len();
        table.unsent_bytes += body.len();
        while table.unsent_bytes > MAX_UNSENT_BYTES && table.evict(|entry| entry.unsent_bytes) {}
        drop(table);
        Bytes::from_owner(Unsent { body, places: self.places.clone(), key: self.key })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.places.table).close(self.key);
    }
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.body
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        let table = &mut *lock(&self.places.table);
        if let Some(entry) = table.connections.get_mut(self.key) {
            entry.unsent_bytes -= self.body.len();
            table.unsent_bytes -= self.body.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn admit(places: &Arc<Places>, address: &str) -> Place {
        places.admit(Peer::new((address.parse::<IpAddr>().unwrap(), 1).into(), false)).await
    }

    #[tokio::test]
    async fn a_connection_that_waits_for_an_answer_outlasts_the_idle() {
        let (places, mut open) = (Arc::new(Places::new(Some(1))), Vec::new());
        for host in 0..=MIN_PER_ADDRESS {
            open.push(admit(&places, &format!("2001:db8::{host}")).await);
            if host == 0 {
                open[0].begin_request();
            }
        }
        assert!(!open[0].eviction.is_cancelled());
        assert_eq!(open.iter().filter(|place| place.eviction.is_cancelled()).count(), 1);
    }

    #[tokio::test]
    async fn unread_answers_cost_the_address_that_holds_the_most_of_them() {
        let (places, third) = (Arc::new(Places::new(None)), vec![0; MAX_UNSENT_BYTES / 3]);
        let (third, mut open, mut unsent) = (Bytes::from(third), Vec::new(), Vec::new());
        for address in ["192.0.2.1", "192.0.2.2", "192.0.2.2", "192.0.2.2"] {
            let place = admit(&places, address).await;
            unsent.push(place.end_request(third.clone()));
            open.push(place);
        }
        assert!(!open[0].eviction.is_cancelled());
        assert_eq!(open.iter().filter(|place| place.eviction.is_cancelled()).count(), 1);
        drop(unsent);
        assert_eq!(lock(&places.table).unsent_bytes, 0);
    }
}
