//! What an onlooker may see of the hub. Nothing in a room is in it.

use std::collections::HashMap;
use std::sync::Arc;

use super::game::{Games, LiveGame};
use super::ids::Moment;
use super::player::Players;
use super::tournament::Tournaments;
use crate::model::{EntrantStatus, GameHeading, GameId, Name};
use crate::output::GameStatus;
use crate::rules::{Game, Mark};
use crate::store::api::FinishedGame;
use crate::tournament::{TournamentId, TournamentRecord};

pub struct HubView<'a> {
    pub(super) players: &'a Players,
    pub(super) games: &'a Games,
    pub(super) tournaments: &'a Tournaments,
    pub(super) now: Moment,
}

/// A running game at one moment.
pub struct GameView {
    pub heading: GameHeading,
    pub position: Arc<Game>,
    pub status: GameStatus,
    /// How many of the first moves were a given opening.
    pub given: usize,
}

impl HubView<'_> {
    pub fn running_count(&self) -> usize {
        self.games.public().len()
    }

    /// The running games that began after a game, oldest first, so that a page of them stays put.
    pub fn running_after(&self, id: GameId) -> impl Iterator<Item = GameView> {
        self.games.public_after(id).map(|game| self.live(game))
    }

    pub fn has_player(&self, name: &Name) -> bool {
        self.players.named(name).is_some()
    }

    /// The running games of a player. A house bot, or an entry of a run, may have many.
    pub fn running_of(&self, name: &Name) -> impl Iterator<Item = GameView> {
        let is_theirs =
            move |game: &&LiveGame| Mark::BOTH.into_iter().any(|mark| game.name(mark) == name);
        self.games.public().filter(is_theirs).map(|game| self.live(game))
    }

    /// The running games of a tournament.
    pub fn running_in(&self, id: TournamentId) -> impl Iterator<Item = GameView> {
        let is_in = move |game: &&LiveGame| game.fixture().is_some_and(|of| of.tournament == id);
        self.games.public_after(id).filter(is_in).map(|game| self.live(game))
    }

    /// What each entrant of an unfinished tournament is doing.
    pub fn statuses(&self, id: TournamentId) -> HashMap<Name, EntrantStatus> {
        self.tournaments.statuses(self.players, id)
    }

    pub fn running_game(&self, id: GameId) -> Option<GameView> {
        self.games.get(id).filter(|game| game.room().is_none()).map(|game| self.live(game))
    }

    /// The latest finished games, newest first.
    pub fn finished(&self) -> impl Iterator<Item = &Arc<FinishedGame>> {
        self.games.recent()
    }

    pub fn tournaments(&self) -> impl Iterator<Item = &TournamentRecord> {
        self.tournaments.records().filter(|record| record.plan.room.is_none())
    }

    fn live(&self, game: &LiveGame) -> GameView {
        GameView {
            heading: game.heading(),
            position: game.position().clone(),
            status: game.status_for_display(self.players, self.now),
            given: game.given(),
        }
    }
}
