//! What a run is to do.

use std::net::SocketAddr;
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::script::Script;
use crate::protocol::Command;

/// When a player who has the turn moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    FlatOut,
    /// Moves a second, over all connections, on a timetable that waits for nobody.
    Rate(f64),
    /// A pause of half to one and a half times this.
    Think(Duration),
}

pub struct Plan {
    pub address: SocketAddr,
    pub connections: usize,
    /// Further connections, which do not play.
    pub idle: usize,
    pub duration: Duration,
    /// The first part of the duration, over which connections and the rate rise evenly.
    pub ramp: Duration,
    pub pace: Pace,
    /// Whether each game, or each pass of the script, has a connection of its own.
    pub reconnects: bool,
    /// The `PLAY`, `BOT` or `SOLO` with which a player gets a game.
    pub choice: Command,
    pub script: Option<Script>,
    pub seed: u64,
    /// How long the server may take over anything that it owes.
    pub patience: Duration,
    pub max_p99: Option<Duration>,
}

impl Plan {
    /// Whether all players are connected before the measured time begins.
    pub(super) fn connects_beforehand(&self) -> bool {
        self.ramp.is_zero() && self.script.is_none()
    }

    pub(super) fn rng_for(&self, connection: usize) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.seed ^ (connection as u64) << 32)
    }
}
