//! Lists of games, a page at a time. A page is named by a game's id, so that it stays put.

use std::cmp::Reverse;

use serde::Deserialize;
use serde_json::{Value, json};

use super::shapes;
use super::source::{ApiError, Source};
use crate::hub::{GameView, View};
use crate::model::{GameId, GameRecord, Name};
use crate::store::GameFilter;
use crate::tournament::TournamentSummary;

pub const PAGE_LENGTH: usize = 24;

/// The query of an address.
#[derive(Debug, Default, Deserialize)]
pub struct Parameters {
    /// That of a finished game, as in `RECORD`.
    pub room: Option<Name>,
    /// The id of the last thing on the page before.
    from: Option<String>,
    player: Option<Name>,
    opponent: Option<Name>,
}

impl Parameters {
    pub fn from(&self) -> Result<Option<GameId>, ApiError> {
        self.from.as_deref().map(str::parse).transpose().map_err(|_| ApiError::NotFound("page"))
    }
}

/// The running games, oldest first.
pub fn running(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    let after = query.from()?.unwrap_or_default();
    let games: Vec<_> =
        source.server.look(|view| view.running_after(after).take(PAGE_LENGTH + 1).collect());
    Ok(page_of_games(games.iter().map(shapes::live_game).collect()))
}

/// All finished games, newest first.
pub fn finished(source: &Source, query: &Parameters) -> Result<Value, ApiError> {
    finished_among(source, &GameFilter { before: query.from()?, ..GameFilter::default() })
}

pub fn of_tournament(
    source: &Source,
    query: &Parameters,
    tournament: &TournamentSummary,
) -> Result<Value, ApiError> {
    let filter = GameFilter {
        before: query.from()?,
        tournament: Some(tournament.id),
        names: [query.player.clone(), query.opponent.clone()],
    };
    with_running(source, &filter, |view| {
        view.running_in(tournament.id)
            .filter(|game| filter.has_names(&game.heading))
            .take(PAGE_LENGTH)
            .collect()
    })
}

pub fn of_player(source: &Source, query: &Parameters, name: Name) -> Result<Value, ApiError> {
    let filter = GameFilter {
        before: query.from()?,
        names: [Some(name.clone()), None],
        ..GameFilter::default()
    };
    with_running(source, &filter, |view| view.running_of(&name).take(PAGE_LENGTH).collect())
}

/// A page of finished games, of which the first has the `running` ones too.
fn with_running(
    source: &Source,
    filter: &GameFilter,
    running: impl FnOnce(View) -> Vec<GameView>,
) -> Result<Value, ApiError> {
    let mut list = finished_among(source, filter)?;
    if filter.before.is_none() {
        list["running"] = source.server.look(running).iter().map(shapes::live_game).collect();
    }
    Ok(list)
}

fn finished_among(source: &Source, filter: &GameFilter) -> Result<Value, ApiError> {
    Ok(page_of_games(latest(source, filter)?.iter().map(shapes::finished_game).collect()))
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

/// A page of `items`, and the id from which the next goes on if there are more.
pub fn page(mut items: Vec<Value>) -> (Vec<Value>, Option<Value>) {
    let has_more = items.len() > PAGE_LENGTH;
    items.truncate(PAGE_LENGTH);
    let next = items.last().filter(|_| has_more).map(|item| item["id"].clone());
    (items, next)
}

fn page_of_games(games: Vec<Value>) -> Value {
    let (games, next) = page(games);
    json!({ "games": games, "next": next })
}
