//! What every desk of the hub works with: the time, the players, the deadlines and the effects.

use super::counts::Totals;
use super::deadlines::{Deadlines, Timer};
use super::players::{Activity, PlayerId, Players};
use super::{Effect, Fact, Moment, Settings};
use crate::protocol::output::{Note, Output};
use crate::protocol::{Event, Refusal, Verb};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Open,
    /// Running games may finish, and no other starts.
    Draining,
    Stopped,
}

pub struct Stage {
    pub now: Moment,
    pub phase: Phase,
    pub settings: Settings,
    pub players: Players,
    pub deadlines: Deadlines,
    pub totals: Totals,
    effects: Vec<Effect>,
}

impl Stage {
    pub fn new(settings: Settings) -> Stage {
        Stage {
            now: Moment::ZERO,
            phase: Phase::Open,
            settings,
            players: Players::default(),
            deadlines: Deadlines::default(),
            totals: Totals::default(),
            effects: Vec::new(),
        }
    }

    pub fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn take_effects(&mut self) -> impl Iterator<Item = Effect> + '_ {
        self.effects.drain(..)
    }

    pub fn log(&mut self, fact: Fact) {
        self.emit(Effect::Log(fact));
    }

    pub fn tell(&mut self, player: PlayerId, output: impl Into<Output>) {
        self.emit(Effect::Send(self.players[player].connection(), output.into()));
    }

    /// Tells a player something that is for people alone, if they read such things.
    pub fn note(&mut self, player: PlayerId, note: impl FnOnce() -> Note) {
        if self.players[player].reads_notes {
            self.tell(player, note());
        }
    }

    /// Answers a command with a bare `OK`.
    pub fn accept(&mut self, player: PlayerId, verb: Verb) {
        self.accept_with(player, verb, String::new());
    }

    pub fn accept_with(&mut self, player: PlayerId, verb: Verb, detail: String) {
        self.tell(player, Event::Ok(verb, detail));
        self.postpone_pairing(player);
    }

    pub fn refuse(&mut self, player: PlayerId, refusal: Refusal) {
        self.totals.refusals += 1;
        self.tell(player, Event::Err(refusal));
    }

    /// Gives a player who has not chosen a game the whole delay in which to do so.
    pub fn postpone_pairing(&mut self, player: PlayerId) {
        let state = &self.players[player];
        if let Some(delay) = self.settings.pair_delay
            && !state.has_chosen
            && state.activity == Activity::Idle
        {
            self.deadlines.set(Timer::Pairing(player), self.now + delay);
        }
    }

    /// Ends automatic pairing for a player, for good.
    pub fn stop_pairing(&mut self, player: PlayerId) {
        if !std::mem::replace(&mut self.players[player].has_chosen, true) {
            self.deadlines.cancel(Timer::Pairing(player));
        }
    }

    /// Leaves a player with nothing to do. Idleness counts from now.
    pub fn release(&mut self, player: PlayerId) {
        self.players[player].activity = Activity::Idle;
        self.players[player].last_active = self.now;
    }

    /// Closes the connection of an idle player, and forgets them.
    pub fn remove(&mut self, player: PlayerId) {
        self.emit(Effect::Close(self.players[player].connection()));
        self.deadlines.cancel(Timer::Pairing(player));
        self.deadlines.cancel(Timer::Idle(player));
        self.players.remove(player);
    }
}
