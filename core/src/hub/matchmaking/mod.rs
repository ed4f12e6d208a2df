//! Turns a choice of game into a game: who plays whom, and on which side.

mod lobby;
pub mod rematch;

use std::time::Duration;

use self::lobby::{Lobby, Waiter};
use super::context::{Context, Phase, refuse};
use super::deadlines::Timer;
use super::game::{Games, House, Occupant, Pairing};
use super::ids::PlayerId;
use super::player::{Activity, Against, Choice, Players, Transition};
use crate::model::{GameOptions, Name, PlayOptions};
use crate::output::Note;
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::rules::Mark;

/// How soon a player whose command is with the store is looked at again.
const MIN_PAIRING_DELAY: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Matchmaker {
    lobby: Lobby,
}

/// A choice that can be carried out.
pub struct CheckedChoice {
    choice: Choice,
    /// The game that it comes to, which may be a room's.
    options: GameOptions,
    is_rematch: bool,
}

impl Matchmaker {
    pub fn waiting_count(&self) -> usize {
        self.lobby.len()
    }

    pub fn check(
        &self,
        context: &Context,
        player: PlayerId,
        verb: Verb,
        choice: Choice,
    ) -> Result<CheckedChoice, Refusal> {
        let named = choice.options.game.as_ref();
        if named.is_some_and(|game| game.rated) {
            if choice.opponent != Against::Anyone {
                return refuse(
                    ErrorCode::BadArgument,
                    "Only games between accounts are rated. Type PLAY rated.",
                );
            }
            context.ensure_may_be_rated(player)?;
        }

        if choice.options.think.is_some() && !matches!(choice.opponent, Against::House(_)) {
            let text = "think= works only with BOT. To limit the time for a move, use turn=.";
            return refuse(ErrorCode::BadArgument, text);
        }

        let mut options = named.cloned().unwrap_or_default();
        if let (Against::Anyone, Some(room)) = (&choice.opponent, &choice.options.room)
            && let Some(theirs) = self.lobby.game_in(room, player)
        {
            // Nobody is put in a rated game without asking for one.
            if named.map_or(theirs.rated, |mine| mine != theirs) {
                let same = if theirs.rated { format!(" {theirs}") } else { String::new() };
                let text =
                    format!("That room plays {theirs}. Type PLAY room={room}{same} to join it.");
                return refuse(ErrorCode::Mismatch, text);
            }
            options = theirs.clone();
        }
        if let Against::House(level) = choice.opponent
            && let Err(error) = level.check(options.setup)
        {
            return refuse(ErrorCode::BadArgument, format!("{error}."));
        }
        Ok(CheckedChoice { choice, options, is_rematch: verb == Verb::Again })
    }

    /// Starts the game that an idle player has chosen, or has them wait for it.
    pub fn seek(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        player: PlayerId,
        checked: CheckedChoice,
    ) {
        let CheckedChoice { mut choice, options, is_rematch } = checked;
        let PlayOptions { side, seed, think, .. } = choice.options;
        let room = choice.options.room.clone();
        choice.options.game = Some(options.clone());
        let opponent = choice.opponent.clone();
        context.players[player].last_choice = Some(choice);

        let me = Occupant::Player(player);
        match opponent {
            Against::Anyone | Against::Entrants(_) => {
                self.queue(context, games, Waiter { player, side }, options, room);
            }
            Against::Yourself => {
                games.start(context, Pairing::new([me; 2], options, room));
            }
            Against::House(level) => {
                let seed = seed.unwrap_or_else(|| context.draw_seed());
                let house = Occupant::House(House::new(level, seed, think));
                let last_mark =
                    context.players[player].last_game.as_ref().and_then(|last| last.mark);
                let swapped = last_mark.filter(|_| is_rematch).map(Mark::opponent);
                let occupants = seated(side.or(swapped).unwrap_or(Mark::X), me, house);
                games.start(context, Pairing::new(occupants, options, room));
            }
        }
    }

    /// Puts a player who has chosen nothing in the public queue.
    pub fn pair_unasked(&mut self, context: &mut Context, games: &mut Games, player: PlayerId) {
        let Some(connection) = context.players[player].connection() else { return };
        if context.phase != Phase::Open {
            return;
        }
        // A command that is with the store may yet turn out to be a choice.
        if connection.pending.is_some() {
            let delay = context.settings.pair_delay.unwrap_or_default().max(MIN_PAIRING_DELAY);
            return context.deadlines.set(Timer::Pairing(player), context.now + delay);
        }
        self.queue(context, games, Waiter { player, side: None }, GameOptions::default(), None);
    }

    pub fn leave_queue(&mut self, context: &mut Context, player: PlayerId) {
        if context.players[player].activity() == Activity::Queued {
            self.lobby.leave(player);
            context.release(player);
        }
    }

    /// Starts a game with whoever waits for the same, or else has the newcomer wait.
    fn queue(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        newcomer: Waiter,
        options: GameOptions,
        room: Option<Name>,
    ) {
        let player = newcomer.player;
        if let Some(waiter) = self.lobby.join(newcomer, room.as_ref(), &options) {
            let mark = side_of_waiter(&context.players, waiter, newcomer);
            let occupants = seated(mark, Occupant::Player(waiter.player), Occupant::Player(player));
            games.start(context, Pairing::new(occupants, options, room));
            return;
        }
        let has_chosen = context.players[player].state().has_chosen();
        let transition =
            if has_chosen { Transition::Begin(Activity::Queued) } else { Transition::QueueUnasked };
        context.transition(player, transition);
        context.tell(player, Event::Waiting);
        let note = match rematch::awaited_opponent(&context.players, player) {
            Some(name) => Note::WaitingForRematch(name.clone()),
            None => Note::Waiting { room },
        };
        context.tell(player, note);
    }
}

/// A wish for a side comes first; then two who have just met swap; and else the waiter is X.
fn side_of_waiter(players: &Players, waiter: Waiter, newcomer: Waiter) -> Mark {
    let last_mark = |of: Waiter, against: Waiter| {
        let last = players[of.player].last_game.as_ref()?;
        last.mark.filter(|_| last.opponent() == Some(against.player))
    };
    waiter
        .side
        .or(newcomer.side.map(Mark::opponent))
        .or(last_mark(waiter, newcomer).map(Mark::opponent))
        .or(last_mark(newcomer, waiter))
        .unwrap_or(Mark::X)
}

/// X's occupant, then O's, where `one` plays `mark`.
fn seated(mark: Mark, one: Occupant, other: Occupant) -> [Occupant; 2] {
    if mark == Mark::X { [one, other] } else { [other, one] }
}
