//! Gathers what the JSON routes show, from the hub and from the store. `docs/reference/web.md` describes it.

use std::net::SocketAddr;
use std::sync::Arc;

use serde_json::{Value, json};

use super::audience::Audience;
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
    pub metrics: Metrics,
    pub game_address: SocketAddr,
    pub cache: Cache,
    pub workers: Workers,
    /// Told of each request for JSON.
    pub audience: Audience,
}

fn parse_id(text: &str) -> Result<GameId, ApiError> {
    text.parse().map_err(|_| ApiError::NotFound("game"))
}

impl Api {
    pub fn overview(&self) -> Result<Value, ApiError> {
        let counts = self.source.server.counts();
        let (public, running): (_, Vec<_>) = self.source.server.look(|view| {
            let oldest = view.running_after(GameId::default()).take(PAGE_LENGTH);
            (view.running_count(), oldest.collect())
        });
        Ok(json!({
            "join": { "port": self.game_address.port(), "local_only": self.game_address.ip().is_loopback() },
            "connections": counts.connections,
            "waiting": counts.waiting,
            "playing": counts.playing,
            "public_games": public,
            "games_finished": counts.totals.games_not_called_off(),
            "running": running.iter().map(shapes::live_game).collect::<Vec<_>>(),
            "finished": game_lists::described(&self.source, &self.just_finished()),
            "is_run": self.source.is_run(),
            "tournaments": tournaments::latest(&self.source),
        }))
    }

    /// In the order in which they ended, and then the games from before this start.
    fn just_finished(&self) -> Vec<GameRecord> {
        let all = GameFilter::default();
        let mut games = game_lists::remembered(&self.source, &all, FINISHED_SHOWN);
        if games.len() < FINISHED_SHOWN {
            // The front page does without them while the store cannot be read.
            let mut stored = game_lists::by_end(&self.source, &all).unwrap_or_default();
            stored.retain(|game| games.iter().all(|known| known.heading.id != game.heading.id));
            games.extend(stored);
        }
        games.truncate(FINISHED_SHOWN);
        games
    }

    pub fn game(&self, id: &str, room: Option<&Name>) -> Result<Value, ApiError> {
        let id = parse_id(id)?;
        if let Some(live) = self.source.server.look(|view| view.running_game(id)) {
            return Ok(shapes::live_game(&live));
        }
        let game = self.finished_game(id, room)?;
        let mut shown =
            game_lists::described(&self.source, std::slice::from_ref(&game.record)).remove(0);
        shown["given"] = game.given.into();
        Ok(shown)
    }

    /// A finished game, for its review.
    pub fn subject(&self, id: &str, room: Option<&Name>) -> Result<(GameId, Subject), ApiError> {
        let id = parse_id(id)?;
        if self.source.server.look(|view| view.running_game(id)).is_some() {
            return Err(ApiError::Running);
        }
        let game = self.finished_game(id, room)?;
        let subject = Subject::of_record(&game.record, game.given);
        Ok((id, subject.map_err(|_| ApiError::NotFound("game"))?))
    }

    /// A game in a room is found only with that room.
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
        let server = &self.source.server;
        let pools = server.read_store(Database::pools)?;
        let usual = match pools.first() {
            Some(&first) if !pools.contains(&Pool::default()) => first,
            _ => Pool::default(),
        };
        let pool = pool.map_or(Ok(usual), str::parse).map_err(|_| ApiError::NotFound("pool"))?;
        Ok(json!({
            "has_store": server.has_store(),
            "pool": shapes::pool(pool),
            "pools": pools.into_iter().map(shapes::pool).collect::<Vec<_>>(),
            "rated_players": server.read_store(|database| database.count_rated(pool))?,
            "ratings": shapes::ranking(&server.read_store(|database| database.top(pool))?),
        }))
    }
}
