//! Watchers. They are served after the players, a few at a time, so a move costs the same however
//! many follow it.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::announce;
use super::live_game::LiveGame;
use crate::hub::context::Context;
use crate::hub::deadlines::Timer;
use crate::hub::ids::PlayerId;
use crate::hub::player::{Activity, LastGame, Transition};
use crate::model::GameId;
use crate::output::Note;
use crate::protocol::Event;
use crate::rules::{Board, Cell, Game, Mark};

const WATCHERS_PER_STEP: usize = 16;
const TIME_BETWEEN_STEPS: Duration = Duration::from_millis(1);
/// How long moves gather before a round of the watchers begins.
const TIME_BEFORE_A_ROUND: Duration = Duration::from_millis(10);

struct Audience {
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
pub struct Watchers(FxHashMap<GameId, Audience>);

impl Watchers {
    pub fn admit(&mut self, context: &mut Context, game: &LiveGame, player: PlayerId) {
        let position = game.position();
        let audience = self.0.entry(game.id()).or_insert_with(|| Audience {
            moves: Vec::new(),
            position: position.clone(),
            result: None,
            watchers: BTreeMap::new(),
            served: None,
            has_news: false,
        });
        audience.watchers.insert(player, audience.moves.len());
        context.transition(player, Transition::Begin(Activity::Watching(game.id())));
        context.tell(player, Event::Game(Box::new(game.heading())));
        context.tell(player, Event::Board(position.board().clone()));
        context.note(player, || Note::Picture(position.clone()));
    }

    pub fn note_move(&mut self, context: &mut Context, game: &LiveGame, mark: Mark, cell: Cell) {
        if let Some(audience) = self.with_news(context, game.id()) {
            audience.position = game.position().clone();
            audience.moves.push((mark, cell, audience.position.board().clone()));
        }
    }

    pub fn note_result(
        &mut self,
        context: &mut Context,
        id: GameId,
        result: impl FnOnce() -> LastGame,
    ) {
        if let Some(audience) = self.with_news(context, id) {
            audience.result = Some(result());
        }
    }

    fn with_news(&mut self, context: &mut Context, id: GameId) -> Option<&mut Audience> {
        let audience = self.0.get_mut(&id)?;
        audience.has_news = true;
        context.deadlines.set_no_later_than(Timer::Audience(id), context.now + TIME_BEFORE_A_ROUND);
        Some(audience)
    }

    /// Serves the next few watchers of a game.
    pub fn serve_some(&mut self, context: &mut Context, id: GameId) {
        let Some(audience) = self.0.get_mut(&id) else { return };
        let after = match audience.served {
            Some(last) => Bound::Excluded(last),
            None => {
                audience.has_news = false;
                Bound::Unbounded
            }
        };
        let rest = audience.watchers.range((after, Bound::Unbounded));
        let few: Vec<PlayerId> = rest.map(|(&player, _)| player).take(WATCHERS_PER_STEP).collect();
        audience.served = few.get(WATCHERS_PER_STEP - 1).copied();
        if audience.served.is_some() {
            context.deadlines.set(Timer::Audience(id), context.now + TIME_BETWEEN_STEPS);
        } else if audience.has_news {
            context.deadlines.set(Timer::Audience(id), context.now + TIME_BEFORE_A_ROUND);
        }
        for player in few {
            self.catch_up(context, player);
        }
    }

    /// Tells a player, if they are watching, all that they have yet to hear.
    pub fn catch_up(&mut self, context: &mut Context, player: PlayerId) {
        let Activity::Watching(id) = context.players[player].activity() else { return };
        let Some(audience) = self.0.get_mut(&id) else { return };
        let told = audience.watchers.insert(player, audience.moves.len()).unwrap_or_default();
        for (mark, cell, board) in &audience.moves[told..] {
            context.tell(player, Event::Moved(*mark, *cell));
            context.tell(player, Event::Board(board.clone()));
        }
        if let Some(result) = &audience.result {
            announce::result(context, player, result);
            context.players[player].last_game = Some(result.clone());
            self.remove(context, player);
        } else if told < audience.moves.len() {
            context.note(player, || Note::Picture(audience.position.clone()));
        }
    }

    /// Ends a player's watching, if they are watching.
    pub fn remove(&mut self, context: &mut Context, player: PlayerId) {
        let Activity::Watching(id) = context.players[player].activity() else { return };
        context.release(player);
        let Some(audience) = self.0.get_mut(&id) else { return };
        audience.watchers.remove(&player);
        if audience.watchers.is_empty() {
            self.0.remove(&id);
            context.deadlines.cancel(Timer::Audience(id));
        }
    }
}
