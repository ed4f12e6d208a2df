//! Gathers what the JSON routes show, from the hub and from the store. `docs/web.md` describes it.

use std::net::SocketAddr;

use serde_json::{Value, json};

use super::cache::Cache;
use super::metrics::Metrics;
use super::shapes;
use crate::model::{GameId, Name, Pool};
use crate::server::Handle;
use crate::store::Database;
use crate::tournament::TournamentRecord;

const RUNNING_SHOWN: usize = 24;
const FINISHED_SHOWN: usize = 12;
const PAST_TOURNAMENTS_SHOWN: u32 = 20;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("The store cannot be read just now.")]
    Store(#[from] rusqlite::Error),
}

pub struct Api {
    server: Handle,
    metrics: Metrics,
    game_address: SocketAddr,

    /// Those that ended before this start, of which the hub knows nothing.
    past_tournaments: Vec<Value>,
    pub cache: Cache,
}

impl Api {
    pub fn new(
        server: Handle,
        metrics: Metrics,
        game_address: SocketAddr,
    ) -> rusqlite::Result<Api> {
        let past_tournaments = server
            .read_store(|database| database.finished_tournaments(PAST_TOURNAMENTS_SHOWN))?
            .iter()
            .filter(|record| record.plan.room.is_none())
            .map(shapes::tournament_summary)
            .collect();
        Ok(Api { server, metrics, game_address, past_tournaments, cache: Cache::default() })
    }

    pub fn metrics(&self) -> String {
        self.metrics.render(&self.server.counts())
    }

    pub fn overview(&self) -> Result<Value, ApiError> {
        let counts = self.server.counts();
        let (public, running, finished, mut tournaments) = self.server.look(|view| {
            let running: Vec<_> = view.running().take(RUNNING_SHOWN).collect();
            let finished: Vec<_> = view.finished().take(FINISHED_SHOWN).cloned().collect();
            (
                view.running().len(),
                running,
                finished,
                view.tournaments().map(shapes::tournament_summary).collect::<Vec<_>>(),
            )
        });
        tournaments.extend(self.past_tournaments.iter().cloned());
        // A name leads only to the latest tournament that had it.
        let mut names = std::collections::HashSet::new();
        tournaments
            .retain(|summary| names.insert(summary["name"].to_string().to_ascii_lowercase()));
        Ok(json!({
            "join": { "port": self.game_address.port(), "local_only": self.game_address.ip().is_loopback() },
            "connections": counts.connections,
            "waiting": counts.waiting,
            "playing": counts.playing,
            "public_games": public,
            "games_finished": counts.totals.games(),
            "running": running.iter().map(shapes::live_game).collect::<Vec<_>>(),
            "finished": finished.iter().map(|game| shapes::finished_game(&game.record)).collect::<Vec<_>>(),
            "tournaments": tournaments,
        }))
    }

    pub fn game(&self, id: &str) -> Result<Value, ApiError> {
        let missing = || ApiError::NotFound("game");
        let id: GameId = id.parse().map_err(|_| missing())?;
        let (live, recent) = self.server.look(|view| {
            (
                view.running_game(id),
                view.finished().find(|game| game.record.heading.id == id).cloned(),
            )
        });
        match (live, recent) {
            (Some(live), _) => Ok(shapes::live_game(&live)),
            (_, Some(recent)) => Ok(shapes::finished_game(&recent.record)),
            _ => {
                let stored = self
                    .server
                    .read_store(|database| database.game(id))?
                    .filter(|stored| stored.game.room.is_none());
                Ok(shapes::finished_game(&stored.ok_or_else(missing)?.game.record))
            }
        }
    }

    pub fn tournament(&self, name: &str) -> Result<Value, ApiError> {
        let missing = || ApiError::NotFound("tournament");
        let name: Name = name.parse().map_err(|_| missing())?;
        let record = match self.server.look(|view| {
            view.tournaments().find(|record| record.name == name).map(TournamentRecord::summary)
        }) {
            Some(record) => Some(record),
            None => self
                .server
                .read_store(|database| database.tournament(&name))?
                .filter(|record| record.plan.room.is_none()),
        };
        Ok(shapes::tournament(&record.ok_or_else(missing)?))
    }

    pub fn ratings(&self, pool: Option<&str>) -> Result<Value, ApiError> {
        let pools = self.server.read_store(Database::pools)?;
        let usual = pools
            .first()
            .copied()
            .filter(|_| !pools.contains(&Pool::default()))
            .unwrap_or_default();
        let pool = pool.map_or(Ok(usual), str::parse).map_err(|_| ApiError::NotFound("pool"))?;
        Ok(json!({
            "has_store": self.server.has_store(),
            "pool": shapes::pool(pool),
            "pools": pools.into_iter().map(shapes::pool).collect::<Vec<_>>(),
            "ratings": self.server.read_store(|database| database.top(pool))?.iter().map(shapes::rating).collect::<Vec<_>>(),
        }))
    }
}
