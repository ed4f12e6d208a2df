//! The server's settings.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::gauges::Gauges;
use crate::hub::Settings;
use crate::model::notation::MAX_TIME;
use crate::store::unix_millis;

/// The TCP port that a server listens on when [`Config::listen`] is empty.
pub const DEFAULT_PORT: u16 = 3333;

/// The settings of a [`Server`](super::Server).
///
/// Start from [`Config::default`] or [`Config::on_free_port`], and change the fields that you need.
/// A duration of more than 30 days is treated as 30 days.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The addresses to listen on. If the list is empty, as it is by default, the server listens on
    /// [`DEFAULT_PORT`] at each loopback address of the machine.
    pub listen: Vec<SocketAddr>,
    /// How long a new client has to choose a game before the server queues it for the default game.
    /// With `None`, a client is queued only when it asks. The default is half a second.
    pub pair_delay: Option<Duration>,
    /// The time limit for one move, unless a game sets its own. The default is 120 seconds.
    pub turn_time: Duration,
    /// How long a client may stay idle before it is disconnected. A client is idle while it is not
    /// playing, waiting for a game or sending commands. The default is 900 seconds.
    pub idle_time: Duration,
    /// How long a client may leave its output unread before it is disconnected. The time starts when
    /// the operating system's buffers are full. The default is 10 seconds.
    pub stall_time: Duration,
    /// How long running games have to finish after [`Handle::shut_down`](super::Handle::shut_down).
    /// The default is 10 seconds.
    pub grace: Duration,
    /// The maximum number of open connections. The process's limit on file descriptors always applies
    /// too. With `None`, the default, that is the only limit.
    pub max_connections: Option<usize>,
    /// The maximum number of open connections from one IPv4 address or one IPv6 /64 network.
    /// The default is `None`, for no limit.
    pub max_per_address: Option<usize>,
    /// The SQLite database that stores accounts, games and ratings. The file is created if it does
    /// not exist. With `None`, the default, nothing is stored and there are no accounts.
    pub db: Option<PathBuf>,
    /// How many unrated and ladder games the database keeps before it deletes the oldest. The limit
    /// applies separately to games between guests and to games in which an account played. Rated
    /// games, and other tournaments' games among accounts, are never deleted. The default is 1,000,000.
    pub keep_games: u64,
    /// How long the players of a rated game or a tournament have to reconnect after the server
    /// restarts. The default is 120 seconds.
    pub return_time: Duration,
    /// Whether clients may create accounts with `REGISTER`. If this is `false`, only
    /// `noughts accounts create` creates accounts. The default is `true`.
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

/// A callback that receives the time that each move took to serve.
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
    /// The default settings, but listening on a free port of 127.0.0.1.
    ///
    /// [`Server::addresses`](super::Server::addresses) tells which port the operating system chose.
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
