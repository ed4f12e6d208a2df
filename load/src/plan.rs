//! What a run is to do.

use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::accounts::Logins;
use super::link::Venue;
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

/// One run, as the flags describe it.
pub struct LoadPlan {
    /// A word that differs in each run, for the names that it makes.
    pub id: String,
    pub target: Venue,
    /// Whether the daemon was started for this run.
    pub has_own_daemon: bool,
    pub threads: usize,
    pub connections: usize,
    /// Further connections, which do not play.
    pub idle: usize,
    /// How long it plays before the time that is measured.
    pub settle: Duration,
    pub duration: Duration,
    /// The first part of the run, over which connections and the rate rise evenly.
    pub ramp: Duration,
    pub pace: Pace,
    /// Whether each game, or each pass of the script, has a connection of its own.
    pub reconnects: bool,
    /// The `PLAY`, `BOT` or `SOLO` with which a player gets a game.
    pub choice: Command,
    pub script: Option<Script>,
    pub accounts: Option<Arc<Logins>>,
    /// Whether connecting is itself under test, so that a script needs no command.
    pub tests_connecting: bool,
    pub seed: u64,
    /// How long the server may take over anything that it owes.
    pub patience: Duration,
    pub max_p99: Option<Duration>,
    /// The share of a fixed rate's moves that may go unsent.
    pub max_shortfall: f64,
}

impl LoadPlan {
    /// Whether all players are connected before the measured time begins.
    pub(super) fn connects_beforehand(&self) -> bool {
        self.ramp.is_zero() && self.script.is_none()
    }

    /// Whether each result must come with a rating.
    pub(super) fn is_rated(&self) -> bool {
        matches!(&self.choice, Command::Play(it) if it.game.as_ref().is_some_and(|game| game.rated))
    }

    /// What is played and how, in words that are the same for two runs that can be compared.
    pub(super) fn describe(&self) -> String {
        let game = match &self.choice {
            _ if self.script.is_some() => "a script".into(),
            Command::Bot(level, options) => {
                format!("BOT {level} {}", options.game.clone().unwrap_or_default())
            }
            Command::Play(options) | Command::Solo(options) => {
                format!("{} {}", self.choice.verb(), options.game.clone().unwrap_or_default())
            }
            other => other.to_string(),
        };
        let mut words =
            format!("{game} over {}", if self.target.url.is_some() { "WebSocket" } else { "TCP" });
        if let Pace::Think(time) = self.pace {
            words += &format!(", thinking {time:?}");
        }
        if self.accounts.is_some() && self.script.is_none() {
            words += ", logged in";
        }
        if self.reconnects { words + ", reconnecting" } else { words }
    }

    pub(super) fn rng_for(&self, connection: usize) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.seed ^ (connection as u64) << 32)
    }
}
