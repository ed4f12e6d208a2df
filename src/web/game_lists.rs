//! Lists of games, a page at a time. A page is named by a game's id, so that it stays put.

use std::cmp::Reverse;

use serde::Deserialize;
use serde_json::{Value, json};

use super::shapes;
use super::source::{ApiError, Source};
use crate::model::{GameId, GameRecord, Name};
use crate::store::GameFilter;
use crate::tournament::TournamentId;

pub const PAGE_LENGTH: usize = 24;

/// The query of an address.
#[derive(Default, Deserialize)]
pub struct Parameters {
    /// That of a finished game, as in `RECORD`.
    pub room: Option<Name>,
    /// The last game of the page before.
    from: Option<String>,
    player: Option<Name>,
    opponent: Option<Name>,
}

impl Parameters {
    fn from(&self) -> Result<Option<GameId>, ApiError> {
        self.from.as_deref().map(str::parse).transpose().map_err(|_| ApiError::NotFound("page"))
    }
}

/// The running games, oldest first.
pub fn running(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    let after = query.from()?.unwrap_or_default();
    let games: Vec<_> =
        source.server.look(|view| view.running_after(after).take(PAGE_LENGTH + 1).collect());
    Ok(page(games.iter().map(shapes::live_game).collect()))
}

/// The finished games, of one tournament or of all, newest first.
pub fn finished(
    source: &Source,
    query: &Parameters,
    tournament: Option<TournamentId>,
) -> Result<Value, ApiError> {
    // Without a tournament, no index would lead to a guest's games.
    let names = [&query.player, &query.opponent].map(|name| tournament.and(name.clone()));
    let filter = GameFilter { before: query.from()?, tournament, names };
    let mut list = page(latest(source, &filter)?.iter().map(shapes::finished_game).collect());

    if let Some(id) = tournament.filter(|_| filter.before.is_none()) {
        let running: Vec<_> = source.server.look(|view| {
            let wanted = view.running_in(id).filter(|game| filter.has_names(&game.heading));
            wanted.take(PAGE_LENGTH).collect()
        });
        list["running"] = running.iter().map(shapes::live_game).collect();
    }
    Ok(list)
}

/// One more than a page. The hub has those that are not saved yet, and all there are with no store.
pub fn latest(source: &Source, filter: &GameFilter) -> Result<Vec<GameRecord>, ApiError> {
    let recent: Vec<_> = source
        .server
        .look(|view| view.finished().filter(|game| filter.takes(game)).cloned().collect());
    let mut games = source.read_games(|database| database.public_games(filter, PAGE_LENGTH + 1))?;
    games.extend(recent.iter().map(|game| game.record.clone()));
    games.sort_by_key(|game| Reverse(game.heading.id));
    games.dedup_by_key(|game| game.heading.id);
    games.truncate(PAGE_LENGTH + 1);
    Ok(games)
}

fn page(mut games: Vec<Value>) -> Value {
    let has_more = games.len() > PAGE_LENGTH;
    games.truncate(PAGE_LENGTH);
    let next = games.last().filter(|_| has_more).map(|game| game["id"].clone());
    json!({ "games": games, "next": next })
}
