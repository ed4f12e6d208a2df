//! Running games, from their start through their [`moves`] to their one ending.

mod abandoned;
pub mod announce;
mod clock;
mod endings;
mod live_game;
mod moves;
mod pairing;
mod series;
mod watchers;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Bound;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::abandoned::Abandoned;
use self::moves::begin_turn;
use self::watchers::Watchers;
use super::context::{Context, Handled, refuse};
use super::deadlines::Timer;
use super::effect::LogEvent;
use super::ids::PlayerId;
use super::player::{Activity, Against, Choice, Transition};
use crate::model::{GameId, Name, PlayOptions};
use crate::output::Reply;
use crate::protocol::{ErrorCode, Event, Refusal, Start};
use crate::rules::{Game, Mark};
use crate::store::api::{FinishedGame, RunningGame};
use crate::tournament::TournamentRecord;

pub use self::live_game::LiveGame;
pub use self::pairing::{House, Occupant, Pairing};

/// How many running games `GAMES` lists.
const MAX_LISTED: usize = 50;

#[derive(Default)]
pub struct Games {
    running: FxHashMap<GameId, Box<LiveGame>>,
    /// The running games outside rooms.
    public: BTreeSet<GameId>,
    abandoned: Abandoned,
    /// The latest finished games outside rooms, newest first.
    recent: VecDeque<Arc<FinishedGame>>,
    pub watchers: Watchers,
}

pub fn no_game() -> Refusal {
    Refusal::new(ErrorCode::NoGame, "You are not in a game. Type PLAY or BOT to start one.")
}

impl Games {
    pub fn running_count(&self) -> usize {
        self.running.len()
    }

    pub fn get(&self, id: GameId) -> Option<&LiveGame> {
        self.running.get(&id).map(Box::as_ref)
    }

    pub fn game_of(&self, context: &Context, player: PlayerId) -> Option<&LiveGame> {
        self.get(context.players[player].running_game()?)
    }

    /// The running games outside rooms, oldest first.
    pub fn public(&self) -> impl DoubleEndedIterator<Item = &LiveGame> + ExactSizeIterator {
        self.public.iter().map(|id| &*self.running[id])
    }

    /// The running games outside rooms that began after `id` was given out.
    pub fn public_after(&self, id: GameId) -> impl Iterator<Item = &LiveGame> {
        self.public.range((Bound::Excluded(id), Bound::Unbounded)).map(|id| &*self.running[id])
    }

    pub fn recent(&self) -> impl Iterator<Item = &Arc<FinishedGame>> {
        self.recent.iter()
    }

    /// The position of the game that a player is in or watches.
    pub fn position_of(&self, context: &Context, player: PlayerId) -> Option<Arc<Game>> {
        match context.players[player].activity() {
            Activity::Playing(id) | Activity::Watching(id) => {
                Some(self.get(id)?.position().clone())
            }
            Activity::Idle | Activity::Queued => None,
        }
    }

    /// Refuses a player who is in a game that they cannot walk away from.
    pub fn ensure_may_leave(&self, context: &Context, player: PlayerId) -> Handled {
        if self.game_of(context, player).is_some_and(|game| !game.is_tentative()) {
            return refuse(ErrorCode::InGame, "Finish this game first, or RESIGN.");
        }
        Ok(())
    }

    pub fn start(&mut self, context: &mut Context, pairing: Pairing) -> GameId {
        let id = context.draw_id();
        self.begin(context, LiveGame::new(id, pairing, context));
        id
    }

    fn begin(&mut self, context: &mut Context, mut game: LiveGame) {
        context.log(LogEvent::Started(game.heading()));
        for (player, side) in game.players() {
            context.players[player].confirm();
            context.tell(player, Event::Start(Box::new(game.start_as(side))));
            announce::board(context, &game, player);
        }
        begin_turn(context, &mut game);
        self.insert(context, game);
    }

    /// Sets up a game from before a restart, to wait for its players. It may be of a `tournament`.
    pub fn restore(
        &mut self,
        context: &mut Context,
        saved: RunningGame,
        tournament: Option<&TournamentRecord>,
    ) {
        let occupants = saved.names.each_ref().map(|name| match name.house_level() {
            Some(level) => {
                let seed = context.draw_seed();
                Occupant::House(match tournament {
                    Some(record) => {
                        House::of_ladder(level, &record.plan, record.ladder.games, seed)
                    }
                    None => House::new(level, seed, None),
                })
            }
            None => Occupant::Player(context.await_account(name)),
        });
        if saved.fixture.is_none() {
            let options = PlayOptions { room: saved.room.clone(), ..saved.options.clone().into() };
            for player in occupants.into_iter().filter_map(Occupant::player) {
                context.players[player].last_choice =
                    Some(Choice::new(Against::Anyone, options.clone()));
            }
        }
        let mut game = LiveGame::restored(saved, occupants, context);
        if game.house_to_move().is_some() {
            begin_turn(context, &mut game);
        } else {
            context.deadlines.set(Timer::Turn(game.id()), game.deadline());
        }
        self.abandoned.insert(game.id(), game.is_rated());
        self.insert(context, game);
    }

    /// Tells the opponent of a player who has gone away, or else notes that nobody is left.
    pub fn note_departure(&mut self, context: &mut Context, player: PlayerId) {
        self.tell_opponent(context, player, Event::Away);
        if let Some(game) = self.game_of(context, player)
            && !game.has_ended()
            && game.players().all(|(seated, _)| !context.players[seated].is_connected())
        {
            self.abandoned.insert(game.id(), game.is_rated());
        }
    }

    /// Shows a player who has come back where their game stands.
    pub fn give_seat_back(&mut self, context: &mut Context, player: PlayerId) {
        let Some(id) = context.players[player].running_game() else { return };
        self.abandoned.remove(id);
        let Some(game) = self.running.get_mut(&id) else { return };
        game.note_return(player, context.now);
        let start = Start { resumed: true, ..game.start_as(game.side_of(player)) };
        context.tell(player, Event::Start(Box::new(start)));
        announce::board(context, game, player);
        if game.pending().is_none() {
            context.deadlines.set_no_later_than(Timer::Turn(id), game.deadline());
            announce::situation(context, game, player);
        } else if game.house_to_move().is_some() {
            announce::house_to_move(context, game, player);
        }
    }

    /// Tells a player's opponent, if they have one, some `news` of their mark.
    pub fn tell_opponent(&self, context: &mut Context, player: PlayerId, news: fn(Mark) -> Event) {
        let Some(game) = self.game_of(context, player).filter(|game| !game.has_ended()) else {
            return;
        };
        for (opponent, _) in game.players().filter(|&(seated, _)| seated != player) {
            context.tell(opponent, news(game.mark_of(player)));
            announce::status(context, game, opponent);
        }
    }

    /// Answers `GAMES`.
    pub fn list(&self, context: &mut Context, player: PlayerId) {
        for game in self.public().rev().take(MAX_LISTED) {
            context.tell(player, Event::Game(Box::new(game.heading())));
        }
        context.accept(player, Reply::Games { running: self.public.len() });
    }

    pub fn ensure_may_watch(
        &self,
        context: &Context,
        player: PlayerId,
        id: GameId,
        room: Option<&Name>,
    ) -> Handled {
        // A room's game is as good as not there, and choosing to watch one's own would call it off.
        let is_open = self.get(id).is_some_and(|game| game.room().is_none() || game.room() == room);
        if !is_open || context.players[player].running_game() == Some(id) {
            let text = "No running game has that id. GAMES lists the games. For a game in a room, add room=NAME.";
            return refuse(ErrorCode::NotFound, text);
        }
        Ok(())
    }

    pub fn admit_watcher(&mut self, context: &mut Context, id: GameId, player: PlayerId) {
        if let Some(game) = self.running.get(&id) {
            self.watchers.admit(context, game, player);
        }
    }

    fn insert(&mut self, context: &mut Context, game: LiveGame) {
        let id = game.id();
        for (player, _) in game.players() {
            context.transition(player, Transition::Begin(Activity::Playing(id)));
        }
        if game.room().is_none() {
            self.public.insert(id);
        }
        self.running.insert(id, Box::new(game));
    }

    fn remove(&mut self, context: &mut Context, id: GameId) -> Option<Box<LiveGame>> {
        context.deadlines.cancel(Timer::Turn(id));
        self.public.remove(&id);
        self.abandoned.remove(id);
        self.running.remove(&id)
    }

    fn game_of_mut(&mut self, context: &Context, player: PlayerId) -> Option<&mut LiveGame> {
        self.running.get_mut(&context.players[player].running_game()?).map(Box::as_mut)
    }
}
