//! Gathers what the JSON routes show, from the hub and from the store. `docs/web.md` describes it.

use std::net::SocketAddr;
use std::sync::Arc;

use serde_json::{Value, json};

use super::cache::Cache;
use super::game_lists::{self, PAGE_LENGTH};
use super::metrics::Metrics;
use super::source::{ApiError, Source};
use super::workers::Workers;
use super::{shapes, tournaments};
use crate::model::{GameId, GameRecord, Name, Pool};
use crate::review::Subject;
use crate::store::api::FinishedGame;
use crate::store::{Database, GameFilter};

const FINISHED_SHOWN: usize = 12;

pub struct Api {
    pub source: Source,
    metrics: Metrics,
    game_address: SocketAddr,
    pub cache: Cache,
    pub workers: Workers,
}

fn parse_id(text: &str) -> Result<GameId, ApiError> {
    text.parse().map_err(|_| ApiError::NotFound("game"))
}

impl Api {
    pub fn new(source: Source, metrics: Metrics, game_address: SocketAddr) -> Api {
        Api { source, metrics, game_address, cache: Cache::default(), workers: Workers::default() }
    }

    pub fn metrics(&self) -> String {
        self.metrics.render(&self.source.server.counts())
    }

    pub fn overview(&self) -> Result<Value, ApiError> {
        let counts = self.source.server.counts();
        let (public, running): (_, Vec<_>) = self.source.server.look(|view| {
            (
                view.running_count(),
                view.running_after(GameId::default()).take(PAGE_LENGTH).collect(),
            )
        });
        Ok(json!({
            "join": { "port": self.game_address.port(), "local_only": self.game_address.ip().is_loopback() },
            "connections": counts.connections,
            "waiting": counts.waiting,
            "playing": counts.playing,
            "public_games": public,
            "games_finished": counts.totals.games(),
            "running": running.iter().map(shapes::live_game).collect::<Vec<_>>(),
            "finished": self.just_finished().iter().map(shapes::finished_game).collect::<Vec<_>>(),
            "tournaments": tournaments::latest(&self.source),
        }))
    }

    /// In the order in which they ended, and then those from before this start.
    fn just_finished(&self) -> Vec<GameRecord> {
        let recent: Vec<_> =
            self.source.server.look(|view| view.finished().take(FINISHED_SHOWN).cloned().collect());
        let mut games: Vec<_> = recent.iter().map(|game| game.record.clone()).collect();
        if games.len() < FINISHED_SHOWN {
            // The front page does without them while the store cannot be read.
            for game in game_lists::latest(&self.source, &GameFilter::default()).unwrap_or_default()
            {
                if games.len() < FINISHED_SHOWN && !games.contains(&game) {
                    games.push(game);
                }
            }
        }
        games
    }

    pub fn game(&self, id: &str, room: Option<&Name>) -> Result<Value, ApiError> {
        let id = parse_id(id)?;
        match self.source.server.look(|view| view.running_game(id)) {
            Some(live) => Ok(shapes::live_game(&live)),
            None => Ok(shapes::finished_game(&self.finished_game(id, room)?.record)),
        }
    }

    /// A finished game, for its review.
    pub fn subject(&self, id: &str, room: Option<&Name>) -> Result<(GameId, Subject), ApiError> {
        let id = parse_id(id)?;
        if self.source.server.look(|view| view.running_game(id)).is_some() {
            return Err(ApiError::Running);
        }
        let game = self.finished_game(id, room)?;
        let (given, _) = self.source.read_games(|database| database.terms_of(&game))?;
        Ok((id, Subject::of_record(&game.record, given).map_err(|_| ApiError::NotFound("game"))?))
    }

    /// One in a room is found only with that room.
    fn finished_game(
        &self,
        id: GameId,
        room: Option<&Name>,
    ) -> Result<Arc<FinishedGame>, ApiError> {
        let is_wanted = |game: &&Arc<FinishedGame>| game.record.heading.id == id;
        if let Some(recent) =
            self.source.server.look(|view| view.finished().find(is_wanted).cloned())
        {
            return Ok(recent);
        }
        let stored =
            self.source.read_games(|database| database.game(id))?.map(|stored| stored.game);
        let shown = stored.filter(|game| game.room.is_none() || game.room.as_ref() == room);
        shown.map(Arc::new).ok_or(ApiError::NotFound("game"))
    }

    pub fn ratings(&self, pool: Option<&str>) -> Result<Value, ApiError> {
        let pools = self.source.server.read_store(Database::pools)?;
        let usual = pools
            .first()
            .copied()
            .filter(|_| !pools.contains(&Pool::default()))
            .unwrap_or_default();
        let pool = pool.map_or(Ok(usual), str::parse).map_err(|_| ApiError::NotFound("pool"))?;
        Ok(json!({
            "has_store": self.source.server.has_store(),
            "pool": shapes::pool(pool),
            "pools": pools.into_iter().map(shapes::pool).collect::<Vec<_>>(),
            "rated_players": self.source.server.read_store(|database| database.count_rated(pool))?,
            "ratings": self.source.server.read_store(|database| database.top(pool))?.iter().map(shapes::rating).collect::<Vec<_>>(),
        }))
    }
}
