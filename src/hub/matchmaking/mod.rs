//! The handler that turns a choice of game into a game: who plays whom, and on which side.

mod lobby;

use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::lobby::{Lobby, Waiter};
use super::Handled;
use super::context::{Context, Phase};
use super::deadlines::Timer;
use super::game::{Games, House, Occupant, Pairing};
use super::ids::PlayerId;
use super::player::{Activity, Choice, Opponent, Players};
use crate::model::{GameOptions, Level, Reason};
use crate::protocol::output::Note;
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::rules::Mark;

pub struct Matchmaker {
    lobby: Lobby,
    house_seeds: Pcg64Mcg,
}

impl Matchmaker {
    pub fn new(seed: u64) -> Matchmaker {
        Matchmaker { lobby: Lobby::default(), house_seeds: Pcg64Mcg::seed_from_u64(seed) }
    }

    pub fn waiting_count(&self) -> usize {
        self.lobby.len()
    }

    /// Carries out `PLAY`, `BOT`, `SOLO` or `AGAIN`.
    pub fn choose(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        player: PlayerId,
        verb: Verb,
        mut choice: Choice,
    ) -> Handled {
        games.ensure_unbound(context, player)?;
        context.ensure_open()?;
        if choice.options.game.as_ref().is_some_and(|game| game.rated) {
            if choice.opponent != Opponent::Anyone {
                return Err(Refusal::new(
                    ErrorCode::BadArgument,
                    "Only games between accounts are rated. Type PLAY rated.",
                ));
            }
            context.ensure_may_be_rated(player)?;
        }
        let options = self.game_for(player, &choice)?;
        context.stop_pairing(player);
        context.accept(player, verb);
        self.vacate(context, games, player);
        choice.options.game = Some(options.clone());
        let (side, room) = (choice.options.side, choice.options.room.clone());
        let me = Occupant::Player(player);
        let pairing = match choice.opponent {
            Opponent::Anyone | Opponent::Entrants(_) => {
                self.queue(context, Waiter { player, side }, Pairing::new([me; 2], options, room))
            }
            Opponent::Yourself => Some(Pairing::new([me; 2], options, room)),
            Opponent::House(level) => {
                let seed = choice.options.seed.unwrap_or_else(|| self.house_seeds.next_u64());
                let think = choice.options.think.unwrap_or(Level::USUAL_THINK);
                let last =
                    context.players[player].last_game.as_ref().filter(|_| verb == Verb::Again);
                let mark =
                    side.or(last.and_then(|last| last.mark).map(Mark::opponent)).unwrap_or(Mark::X);
                Some(Pairing::new(
                    seated(mark, me, Occupant::House(House { level, seed, think })),
                    options,
                    room,
                ))
            }
        };
        context.players[player].last_choice = Some(choice);
        if let Some(pairing) = pairing {
            games.start(context, pairing);
        }
        Ok(())
    }

    /// Puts a player who has chosen nothing in the public queue.
    pub fn pair_unasked(&mut self, context: &mut Context, games: &mut Games, player: PlayerId) {
        let Some(link) = context.players.link(player).filter(|_| context.phase == Phase::Open)
        else {
            return;
        };
        // A command that is with the store may yet turn out to be a choice.
        if link.is_awaiting {
            let delay =
                context.settings.pair_delay.unwrap_or_default().max(Duration::from_millis(10));
            return context.deadlines.set(Timer::Pairing(player), context.now + delay);
        }
        let wanted = Pairing::new([Occupant::Player(player); 2], GameOptions::default(), None);
        if let Some(pairing) = self.queue(context, Waiter { player, side: None }, wanted) {
            games.start(context, pairing);
        }
    }

    pub fn leave(&mut self, context: &mut Context, games: &mut Games, player: PlayerId) {
        context.stop_pairing(player);
        context.accept(player, Verb::Leave);
        self.vacate(context, games, player);
        games.forfeit(context, player, Reason::Resign);
    }

    pub fn stop_waiting(&mut self, context: &mut Context, player: PlayerId) {
        if matches!(context.players[player].activity, Activity::Waiting | Activity::Ready) {
            self.lobby.leave(player);
            context.release(player);
        }
    }

    /// Ends a player's waiting or watching.
    pub fn stand_down(&mut self, context: &mut Context, games: &mut Games, player: PlayerId) {
        self.stop_waiting(context, player);
        games.watchers.see_out(context, player);
    }

    /// Drops whatever a new choice replaces.
    pub fn vacate(&mut self, context: &mut Context, games: &mut Games, player: PlayerId) {
        context.players[player].wants_next_game = false;
        self.stand_down(context, games, player);
        games.call_off_if_tentative(context, player);
    }

    /// The game that `choice` comes to, if it can be had.
    fn game_for(&self, player: PlayerId, choice: &Choice) -> Result<GameOptions, Refusal> {
        let named = choice.options.game.as_ref();
        if let (Opponent::Anyone, Some(room)) = (&choice.opponent, &choice.options.room)
            && let Some(theirs) = self.lobby.game_in(room, player)
        {
            // Nobody is put in a rated game without asking for one.
            if named.map_or(theirs.rated, |mine| mine != theirs) {
                let same = if theirs.rated { format!(" {theirs}") } else { String::new() };
                let text =
                    format!("That room plays {theirs}. Type PLAY room={room}{same} to join it.");
                return Err(Refusal::new(ErrorCode::Mismatch, text));
            }
            return Ok(theirs.clone());
        }
        let options = named.cloned().unwrap_or_default();
        if let Opponent::House(level) = choice.opponent {
            let refuse = |error| Refusal::new(ErrorCode::BadArgument, format!("{error}."));
            level.check(options.setup).map_err(refuse)?;
        }
        Ok(options)
    }

    /// Finds the newcomer an opponent for the game `wanted`, or has them wait.
    fn queue(
        &mut self,
        context: &mut Context,
        newcomer: Waiter,
        wanted: Pairing,
    ) -> Option<Pairing> {
        let Some(waiter) = self.lobby.join(newcomer, wanted.room.as_ref(), &wanted.options) else {
            context.occupy(newcomer.player, Activity::Waiting);
            context.tell(newcomer.player, Event::Waiting);
            context.tell(newcomer.player, Note::Waiting { room: wanted.room });
            return None;
        };
        let mark = side_of_waiter(&context.players, waiter, newcomer);
        let occupants =
            seated(mark, Occupant::Player(waiter.player), Occupant::Player(newcomer.player));
        Some(Pairing { occupants, ..wanted })
    }
}

fn side_of_waiter(players: &Players, waiter: Waiter, newcomer: Waiter) -> Mark {
    let last_mark = |of: Waiter, against: Waiter| {
        let last = players[of.player].last_game.as_ref();
        last.filter(|last| last.opponent == Some(against.player))?.mark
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
