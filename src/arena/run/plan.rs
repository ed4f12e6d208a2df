//! The terms on which programs meet, from those that the user has asked for.

use std::time::Duration;

use anyhow::ensure;

use super::roster::Roster;
use crate::arena::dialect::Dialect;
use crate::model::{GameOptions, TournamentPlan};
use crate::tournament::openings;

const TURN_TIME: Duration = Duration::from_secs(1);
/// Long enough to find out why a program is silent, and to start it again a few times.
const WAIT: Duration = Duration::from_secs(60);

pub struct Terms {
    pub game: GameOptions,
    pub games_per_pair: usize,
    /// The number of cores unless it is given.
    pub concurrency: Option<usize>,
    pub seed: u64,
    pub wants_openings: bool,
}

impl Terms {
    /// What the daemon or a program would refuse is refused here, before any program starts.
    pub fn plan(self, roster: &Roster) -> anyhow::Result<TournamentPlan> {
        let Terms { mut game, games_per_pair, concurrency, seed, wants_openings } = self;
        let players = roster.listings().len();
        ensure!(
            players >= 2,
            "a tournament needs two entrants; name them with --bot, --roster or --house"
        );
        for listing in roster.listings() {
            listing.dialect().check(&game)?;
            if let Some(level) = listing.house {
                level.check(game.setup)?;
            }
        }

        game.strict = true;
        if game.turn.is_none() && game.clock.is_none() {
            game.turn = Some(TURN_TIME);
        }
        game.warmup = game.warmup.or(roster.dialects().find_map(Dialect::warmup));
        let mut openings = Vec::new();
        if wants_openings
            && game.opening.is_empty()
            && roster.dialects().all(Dialect::takes_openings)
        {
            openings = openings::choose(game.setup, games_per_pair.div_ceil(2), seed);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let plan = TournamentPlan {
            game,
            games: games_per_pair,
            players: Some(players),
            openings,
            concurrency: Some(concurrency.unwrap_or(cores).min(TournamentPlan::MAX_ENTRANTS)),
            wait: Some(WAIT),
            room: None,
        };
        plan.check()?;
        Ok(plan)
    }
}
