//! What the hub is told once, at its start.

use std::{sync::Arc, time::Duration};

use super::Gauges;
use crate::model::GameId;

pub struct Settings {
    /// How long a connection may take to choose before it is queued. `None` leaves it alone.
    pub pair_delay: Option<Duration>,
    pub turn_time: Duration,
    pub idle_time: Duration,
    /// How long running games have to finish at shutdown.
    pub grace: Duration,
    pub first_game: GameId,
    /// Every random choice follows from this, so that a history can be replayed.
    pub seed: u64,
    pub gauges: Arc<Gauges>,
}
