//! What an operator may decide.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::gauges::Gauges;
use crate::hub::Settings;
use crate::model::notation::MAX_TIME;
use crate::store::unix_millis;

/// The port that is used when none is named.
pub const DEFAULT_PORT: u16 = 3333;

/// A server's settings. Start from the default and change fields. Times count up to 30 days.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where to listen. If empty, [`DEFAULT_PORT`] on each loopback address that the machine has.
    pub listen: Vec<SocketAddr>,
    /// How long a connection may take to choose a game before it is queued. `None` never does.
    pub pair_delay: Option<Duration>,
    /// The limit for one move.
    pub turn_time: Duration,
    /// How long a connection may neither play, wait nor speak.
    pub idle_time: Duration,
    /// How long a connection may leave its output unread, once the system's buffers are full.
    pub stall_time: Duration,
    /// How long running games have to finish at shutdown.
    pub grace: Duration,
    /// The most connections at once. There are never more than descriptors allow.
    pub max_connections: Option<usize>,
    /// The most connections at once from one address.
    pub max_per_address: Option<usize>,
    /// The SQLite file of accounts and games, made if need be. With `None`, nothing is kept.
    pub db: Option<PathBuf>,
    /// How many of the newest games are kept besides those that are kept for good: this many of
    /// guests, and as many with an account among their players.
    pub keep_games: u64,
    /// How long the players of a rated game have to come back after a restart.
    pub return_time: Duration,
    /// Whether `REGISTER` makes accounts. If not, only the operator does.
    pub allows_registration: bool,
    #[doc(hidden)]
    pub gauges: Arc<Gauges>,
    #[doc(hidden)]
    pub move_timer: Option<MoveTimer>,
    /// Descriptors that the rest of the process needs.
    #[doc(hidden)]
    pub spare_descriptors: usize,
    /// How many of the page's queries the store answers at once.
    #[doc(hidden)]
    pub store_readers: usize,
}

/// Is told how long each move took to serve.
#[derive(Clone)]
pub struct MoveTimer(pub Arc<dyn Fn(Duration) + Send + Sync>);

impl std::fmt::Debug for MoveTimer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("MoveTimer")
    }
}

impl Default for Config {
    fn default() -> Config {
        Config {
            listen: Vec::new(),
            pair_delay: Some(Duration::from_millis(500)),
            turn_time: Duration::from_secs(120),
            idle_time: Duration::from_secs(900),
            stall_time: Duration::from_secs(10),
            grace: Duration::from_secs(10),
            max_connections: None,
            max_per_address: None,
            db: None,
            keep_games: 1_000_000,
            return_time: Duration::from_secs(120),
            allows_registration: true,
            gauges: Arc::default(),
            move_timer: None,
            spare_descriptors: 0,
            store_readers: 0,
        }
    }
}

impl Config {
    /// The default, but on a loopback port that the system picks.
    pub fn on_free_port() -> Config {
        Config { listen: vec![(Ipv4Addr::LOCALHOST, 0).into()], ..Config::default() }
    }

    pub(super) fn hub_settings(&self) -> Settings {
        Settings {
            pair_delay: self.pair_delay.map(|delay| delay.min(MAX_TIME)),
            turn_time: self.turn_time.min(MAX_TIME),
            idle_time: self.idle_time.clamp(Duration::from_millis(1), MAX_TIME),
            grace: self.grace.min(MAX_TIME),
            return_time: self.return_time.min(MAX_TIME),
            has_store: self.db.is_some(),
            allows_registration: self.allows_registration,
            date_at: Box::new(|_| unix_millis()),
            token_seed: rand::random(),
            seed: rand::random(),
            gauges: self.gauges.clone(),
        }
    }
}
