//! Watchers. They are served after the players, a few at a time, so a move costs the same however
//! many follow it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::announce;
use super::live_game::Table;
use crate::hub::context::Stage;
use crate::hub::deadlines::Timer;
use crate::hub::ids::PlayerId;
use crate::hub::player::{Activity, LastGame};
use crate::model::GameId;
use crate::protocol::Event;
use crate::protocol::output::Note;
use crate::rules::{Board, Cell, Game, Mark};

const WATCHERS_A_STEP: usize = 16;
const TIME_BETWEEN_STEPS: Duration = Duration::from_millis(1);
/// How long moves gather before a round of the watchers begins.
const TIME_BEFORE_A_ROUND: Duration = Duration::from_millis(10);

struct Gallery {
    /// The moves since the first watcher came, each with the board after it.
    moves: Vec<(Mark, Cell, Board)>,
    position: Arc<Game>,
    result: Option<LastGame>,
    /// How many of those moves each has been told.
    watchers: BTreeMap<PlayerId, usize>,
    /// The last watcher served in the round under way.
    served: Option<PlayerId>,
    /// Something has happened since that round began.
    has_news: bool,
}

#[derive(Default)]
pub struct Galleries(FxHashMap<GameId, Gallery>);

impl Galleries {
    pub fn admit(&mut self, stage: &mut Stage, table: &Table, player: PlayerId) {
        let position = table.position();
        let gallery = self.0.entry(table.id()).or_insert_with(|| Gallery {
            moves: Vec::new(),
            position: position.clone(),
            result: None,
            watchers: BTreeMap::new(),
            served: None,
            has_news: false,
        });
        gallery.watchers.insert(player, gallery.moves.len());
        stage.occupy(player, Activity::Watching(table.id()));
        stage.tell(player, Event::Game(Box::new(table.heading())));
        stage.tell(player, Event::Board(position.board().clone()));
        stage.note(player, || Note::Picture(position.clone()));
    }

    pub fn note_move(&mut self, stage: &mut Stage, table: &Table, mark: Mark, cell: Cell) {
        if let Some(gallery) = self.with_news(stage, table.id()) {
            gallery.position = table.position().clone();
            gallery.moves.push((mark, cell, gallery.position.board().clone()));
        }
    }

    pub fn note_result(
        &mut self,
        stage: &mut Stage,
        id: GameId,
        result: impl FnOnce() -> LastGame,
    ) {
        if let Some(gallery) = self.with_news(stage, id) {
            gallery.result = Some(result());
        }
    }

    fn with_news(&mut self, stage: &mut Stage, id: GameId) -> Option<&mut Gallery> {
        let gallery = self.0.get_mut(&id)?;
        gallery.has_news = true;
        stage.deadlines.set_no_later_than(Timer::Gallery(id), stage.now + TIME_BEFORE_A_ROUND);
        Some(gallery)
    }

    /// Serves the next few watchers of a game.
    pub fn step(&mut self, stage: &mut Stage, id: GameId) {
        let Some(gallery) = self.0.get_mut(&id) else { return };
        gallery.has_news &= gallery.served.is_some();
        let rest = gallery
            .watchers
            .range((gallery.served.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded));
        let few: Vec<PlayerId> = rest.map(|(&player, _)| player).take(WATCHERS_A_STEP).collect();
        gallery.served = few.get(WATCHERS_A_STEP - 1).copied();
        if gallery.served.is_some() {
            stage.deadlines.set(Timer::Gallery(id), stage.now + TIME_BETWEEN_STEPS);
        } else if gallery.has_news {
            stage.deadlines.set(Timer::Gallery(id), stage.now + TIME_BEFORE_A_ROUND);
        }
        few.into_iter().for_each(|player| self.catch_up(stage, player));
    }

    /// Tells a player, if they are watching, all that they have yet to hear.
    pub fn catch_up(&mut self, stage: &mut Stage, player: PlayerId) {
        let Activity::Watching(id) = stage.players[player].activity else { return };
        let Some(gallery) = self.0.get_mut(&id) else { return };
        let told = gallery.watchers.insert(player, gallery.moves.len()).unwrap_or_default();
        for (mark, cell, board) in &gallery.moves[told..] {
            stage.tell(player, Event::Moved(*mark, *cell));
            stage.tell(player, Event::Board(board.clone()));
        }
        if let Some(result) = &gallery.result {
            announce::result(stage, player, result);
            stage.players[player].last_game = Some(result.clone());
            self.see_out(stage, player);
        } else if told < gallery.moves.len() {
            stage.note(player, || Note::Picture(gallery.position.clone()));
        }
    }

    /// Ends a player's watching, if they are watching.
    pub fn see_out(&mut self, stage: &mut Stage, player: PlayerId) {
        let Activity::Watching(id) = stage.players[player].activity else { return };
        stage.release(player);
        if self.0.get_mut(&id).is_some_and(|gallery| {
            gallery.watchers.remove(&player).is_some() && gallery.watchers.is_empty()
        }) {
            self.0.remove(&id);
            stage.deadlines.cancel(Timer::Gallery(id));
        }
    }
}
