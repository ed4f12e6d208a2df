//! What the hub is told once, at its start.

use std::sync::Arc;
use std::time::Duration;

use super::ids::Moment;
use crate::gauges::Gauges;

pub struct Settings {
    /// How long a connection may take to choose before it is queued. `None` leaves it alone.
    pub pair_delay: Option<Duration>,
    pub turn_time: Duration,
    pub idle_time: Duration,
    /// How long running games have to finish at shutdown.
    pub grace: Duration,
    /// How long the players of a game from before a restart have to come back.
    pub return_time: Duration,
    pub has_store: bool,
    pub allows_registration: bool,
    /// The milliseconds since 1970 at the hub's present moment.
    pub date_at: Box<dyn Fn(Moment) -> i64 + Send>,
    /// Every random choice follows from this, so that a history can be replayed.
    pub seed: u64,
    /// As `seed`, but secret, since tokens follow from it.
    pub token_seed: [u8; 32],
    pub gauges: Arc<Gauges>,
}
