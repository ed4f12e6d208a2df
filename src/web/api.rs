//! Gathers what the JSON routes show, from the hub and from the store. `docs/web.md` describes it.

use std::net::SocketAddr;
use std::sync::Arc;

use serde_json::{Value, json};

use super::cache::Cache;
use super::game_lists::{self, PAGE_LENGTH, Parameters};
use super::metrics::Metrics;
use super::shapes;
use super::source::{ApiError, Source};
use crate::model::{GameId, GameRecord, Name, Pool};
use crate::review::Subject;
use crate::store::api::FinishedGame;
use crate::store::{Database, GameFilter};
use crate::tournament::TournamentRecord;

const FINISHED_SHOWN: usize = 12;
const PAST_TOURNAMENTS_SHOWN: u32 = 20;

pub struct Api {
    pub source: Source,
    metrics: Metrics,
    game_address: SocketAddr,

    /// Those that ended before this start, of which the hub knows nothing.
    past_tournaments: Vec<Value>,
    pub cache: Cache,
}

fn parse_id(text: &str) -> Result<GameId, ApiError> {
    text.parse().map_err(|_| ApiError::NotFound("game"))
}

impl Api {
    pub fn new(
        source: Source,
        metrics: Metrics,
        game_address: SocketAddr,
    ) -> rusqlite::Result<Api> {
        let past_tournaments = source
            .server
            .read_store(|database| database.finished_tournaments(PAST_TOURNAMENTS_SHOWN))?
            .iter()
            .filter(|record| record.plan.room.is_none())
            .map(shapes::tournament_summary)
            .collect();
        Ok(Api { source, metrics, game_address, past_tournaments, cache: Cache::default() })
    }

    pub fn metrics(&self) -> String {
        self.metrics.render(&self.source.server.counts())
    }

    pub fn overview(&self) -> Result<Value, ApiError> {
        let counts = self.source.server.counts();
        let (public, running, mut tournaments) = self.source.server.look(|view| {
            let running: Vec<_> = view.running_after(GameId::default()).take(PAGE_LENGTH).collect();
            let tournaments: Vec<_> = view.tournaments().map(shapes::tournament_summary).collect();
            (view.running_count(), running, tournaments)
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
            "finished": self.just_finished().iter().map(shapes::finished_game).collect::<Vec<_>>(),
            "tournaments": tournaments,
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

    pub fn tournament(&self, name: &str) -> Result<Value, ApiError> {
        Ok(shapes::tournament(&self.find_tournament(name)?))
    }

    pub fn tournament_games(&self, name: &str, query: &Parameters) -> Result<Value, ApiError> {
        game_lists::finished(&self.source, query, Some(self.find_tournament(name)?.id))
    }

    fn find_tournament(&self, name: &str) -> Result<TournamentRecord, ApiError> {
        let missing = || ApiError::NotFound("tournament");
        let name: Name = name.parse().map_err(|_| missing())?;
        let record = match self.source.server.look(|view| {
            view.tournaments().find(|record| record.name == name).map(TournamentRecord::summary)
        }) {
            Some(record) => Some(record),
            None => self
                .source
                .server
                .read_store(|database| database.tournament(&name))?
                .filter(|record| record.plan.room.is_none()),
        };
        record.ok_or_else(missing)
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
