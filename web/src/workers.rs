//! Slow work, which runs off HTTP's thread with a fair share for each client.
//!
//! A request passes three lines, each first come, first served: its client's for that route, its
//! client's, and everybody's. So a flood of one route leaves room for the client's other routes,
//! which matters to a class behind one address, and a flood of all routes leaves room for others.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, Weak};

use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::StatusCode;
use axum::http::request::Parts;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinHandle;

use super::lock;
use super::peer::Peer;
use super::source::ApiError;

pub const MAX_RUNNING: usize = 16;
const MAX_RUNNING_PER_ADDRESS: usize = 4;
const MAX_RUNNING_PER_ROUTE: usize = 2;
/// One address's requests for one route, running or waiting. Its other lines hold only what this lets by.
const MAX_REQUESTS_PER_ROUTE: usize = 128;

/// Whose share a request's work comes out of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Share {
    /// As [`Peer::address`] gives it.
    pub address: IpAddr,
    /// The route's pattern, such as `/api/games/{id}`.
    pub route: String,
}

/// The threads for slow work, and the lines for them.
pub struct Workers {
    by_route: Lines<Share>,
    by_address: Lines<IpAddr>,
    all: Arc<Semaphore>,
}

/// The right to run one piece of work.
pub struct WorkerTurn {
    _permits: [OwnedSemaphorePermit; 3],
}

/// A line for each key. A line lasts while a request waits in it or holds one of its permits.
struct Lines<K> {
    permits: usize,
    lines: Mutex<HashMap<K, Weak<Semaphore>>>,
}

impl<S: Sync> FromRequestParts<S> for Share {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Share, StatusCode> {
        let known = parts.extensions.get::<Peer>().zip(parts.extensions.get::<MatchedPath>());
        let (peer, route) = known.ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok(Share { address: peer.address(), route: route.as_str().into() })
    }
}

impl Default for Workers {
    fn default() -> Workers {
        Workers {
            by_route: Lines::new(MAX_RUNNING_PER_ROUTE),
            by_address: Lines::new(MAX_RUNNING_PER_ADDRESS),
            all: Arc::new(Semaphore::new(MAX_RUNNING)),
        }
    }
}

impl Workers {
    /// Waits for a turn, or is refused at once if the client has too many requests waiting.
    pub async fn turn(&self, share: Share) -> Result<WorkerTurn, ApiError> {
        let address = share.address;
        let route = self.by_route.line(share);
        if Arc::strong_count(&route) > MAX_REQUESTS_PER_ROUTE {
            return Err(ApiError::TooManyRequests);
        }
        let pass = async |line: Arc<Semaphore>| {
            line.acquire_owned().await.map_err(|_| ApiError::TooManyRequests)
        };
        let permits = [
            pass(route).await?,
            pass(self.by_address.line(address)).await?,
            pass(self.all.clone()).await?,
        ];
        Ok(WorkerTurn { _permits: permits })
    }

    /// Does `work` on another thread when its turn comes.
    pub async fn run<T: Send + 'static>(
        &self,
        share: Share,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        self.turn(share).await?.start(work).await.map_err(|_| ApiError::Failed)
    }
}

impl WorkerTurn {
    /// The turn lasts until `work` ends, even if its client has gone by then.
    pub fn start<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        tokio::task::spawn_blocking(move || {
            let _turn = self;
            work()
        })
    }
}

impl<K: Eq + Hash> Lines<K> {
    fn new(permits: usize) -> Lines<K> {
        Lines { permits, lines: Mutex::default() }
    }

    fn line(&self, key: K) -> Arc<Semaphore> {
        let mut lines = lock(&self.lines);
        if let Some(line) = lines.get(&key).and_then(Weak::upgrade) {
            return line;
        }
        lines.retain(|_, line| line.strong_count() > 0);
        let line = Arc::new(Semaphore::new(self.permits));
        lines.insert(key, Arc::downgrade(&line));
        line
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn share(host: u8, route: usize) -> Share {
        Share { address: [192, 0, 2, host].into(), route: route.to_string() }
    }

    #[test]
    fn neither_a_route_nor_a_client_takes_every_turn() {
        let workers = Workers::default();
        let take_all = |host, routes: std::ops::Range<usize>| -> Vec<WorkerTurn> {
            let shares = routes.flat_map(|route| vec![share(host, route); 20]);
            shares.filter_map(|share| workers.turn(share).now_or_never()?.ok()).collect()
        };
        let turns = [take_all(1, 0..1), take_all(1, 1..9), take_all(2, 0..9)];
        assert_eq!(turns.each_ref().map(Vec::len), [2, 2, 4]);
        let rest: Vec<WorkerTurn> = (3..20).flat_map(|host| take_all(host, 0..9)).collect();
        assert_eq!(rest.len(), MAX_RUNNING - 8);
    }

    #[test]
    fn a_full_line_refuses_at_once_until_somebody_leaves_it() {
        let workers = Workers::default();
        let mut line: Vec<_> =
            (0..MAX_REQUESTS_PER_ROUTE).map(|_| Box::pin(workers.turn(share(1, 0)))).collect();
        let _running: Vec<_> = line.iter_mut().map(|turn| turn.now_or_never()).collect();
        assert!(matches!(workers.turn(share(1, 0)).now_or_never(), Some(Err(_))));
        line.pop();
        assert!(workers.turn(share(1, 0)).now_or_never().is_none());
    }
}
