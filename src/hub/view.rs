//! What an onlooker may see of the hub. Nothing in a room is in it.

use std::sync::Arc;
use std::time::Duration;

use super::game::{Games, LiveGame};
use super::ids::Moment;
use super::tournament::Tournaments;
use crate::model::{GameHeading, GameId};
use crate::rules::Game;
use crate::store::api::FinishedGame;
use crate::tournament::TournamentRecord;

pub struct View<'a> {
    pub(super) games: &'a Games,
    pub(super) tournaments: &'a Tournaments,
    pub(super) now: Moment,
}

/// A running game at one moment.
pub struct GameView {
    pub heading: GameHeading,
    pub position: Arc<Game>,
    pub is_rated: bool,
    /// The time left for this move.
    pub time: Duration,
    /// Each player's time for the rest of the game, if that is limited.
    pub banks: Option<[Duration; 2]>,
}

impl View<'_> {
    /// The longest running games first, so that a sample of them stays put.
    pub fn running(&self) -> impl ExactSizeIterator<Item = GameView> {
        self.games.public().map(|game| self.live(game))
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
        let saved = game.snapshot(self.now);
        GameView {
            heading: game.heading(),
            position: game.position().clone(),
            is_rated: saved.options.rated,
            time: game.deadline().saturating_sub(self.now),
            banks: saved.banks,
        }
    }
}
