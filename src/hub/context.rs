//! What every handler of the hub works with: the time, the players, the deadlines and the effects.

use super::counts::Totals;
use super::deadlines::{Deadlines, Timer};
use super::effect::{Effect, LogEvent};
use super::ids::PlayerId;
use super::player::{Activity, Credential, Players};
use super::settings::Settings;
use super::{Handled, Moment};
use crate::model::{GameId, Name};
use crate::protocol::output::{Note, Output};
use crate::protocol::{ErrorCode, Event, Farewell, Refusal, Verb};
use crate::store::api::StoreRequest;
use crate::tournament::TournamentId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Open,
    /// Running games may finish, and no other starts.
    Draining,
    Stopped,
}

pub struct Context {
    pub now: Moment,
    pub phase: Phase,
    pub settings: Settings,
    pub players: Players,
    pub deadlines: Deadlines,
    pub totals: Totals,
    /// The id that the next game or tournament will have.
    pub next_id: GameId,
    /// Tournaments in which an entrant has come, gone or changed what they are doing.
    pub changed: Vec<TournamentId>,
    effects: Vec<Effect>,
}

impl Context {
    pub fn new(settings: Settings, first_id: GameId) -> Context {
        Context {
            now: Moment::ZERO,
            phase: Phase::Open,
            settings,
            players: Players::default(),
            deadlines: Deadlines::default(),
            totals: Totals::default(),
            next_id: first_id,
            changed: Vec::new(),
            effects: Vec::new(),
        }
    }

    pub fn draw_id(&mut self) -> GameId {
        let next = self.next_id.next();
        std::mem::replace(&mut self.next_id, next)
    }

    pub fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn take_effects(&mut self) -> impl Iterator<Item = Effect> + '_ {
        self.effects.drain(..)
    }

    pub fn log(&mut self, fact: LogEvent) {
        self.emit(Effect::Log(fact));
    }

    /// Gives the store an order, if there is a store.
    pub fn store(&mut self, order: impl FnOnce() -> StoreRequest) {
        if self.settings.has_store {
            self.emit(Effect::Store(order()));
        }
    }

    pub fn ensure_store(&self) -> Handled {
        let text = "This server keeps no accounts or records (--db none). PLAY or BOT as a guest.";
        if self.settings.has_store {
            Ok(())
        } else {
            Err(Refusal::new(ErrorCode::Unavailable, text))
        }
    }

    pub fn ensure_open(&self) -> Handled {
        let text = "The server is shutting down. Try again later.";
        if self.phase == Phase::Open {
            Ok(())
        } else {
            Err(Refusal::new(ErrorCode::Unavailable, text))
        }
    }

    pub fn ensure_may_be_rated(&self, player: PlayerId) -> Handled {
        self.ensure_store()?;
        let text = "Rated games are for accounts. Type REGISTER and a name, or LOGIN.";
        self.players[player]
            .account()
            .map(drop)
            .ok_or_else(|| Refusal::new(ErrorCode::Denied, text))
    }

    /// Somebody who is away is told nothing.
    pub fn tell(&mut self, player: PlayerId, output: impl Into<Output>) {
        if let Some(connection) = self.players[player].connection() {
            self.emit(Effect::Send(connection, output.into()));
        }
    }

    /// Tells a player something that they must not miss by being away.
    pub fn tell_for_sure(&mut self, player: PlayerId, event: Event) {
        if self.players[player].can_come_back() {
            self.players[player].unconfirmed.push(event.clone());
        }
        self.tell(player, event);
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
        *self.totals.refusals.entry(refusal.code).or_default() += 1;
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

    pub fn occupy(&mut self, player: PlayerId, activity: Activity) {
        self.players[player].activity = activity;
        self.changed.extend(self.players[player].tournament);
    }

    /// Leaves a player with nothing to do. Idleness counts from now.
    pub fn release(&mut self, player: PlayerId) {
        self.occupy(player, Activity::Idle);
        self.players[player].last_active = self.now;
        if !self.players.is_worth_keeping(player) {
            self.deadlines.set(Timer::Idle(player), self.now);
        }
    }

    /// The player of an account that had a seat before a restart.
    pub fn await_account(&mut self, name: &Name) -> PlayerId {
        self.players.named(name).unwrap_or_else(|| {
            let player =
                self.players.add(name.clone(), Credential::Account, self.next_id, self.now);
            self.players[player].has_chosen = true;
            self.deadlines.set(Timer::Idle(player), self.now + self.settings.idle_time);
            player
        })
    }

    /// Says goodbye to a player's connection and closes it.
    pub fn hang_up(&mut self, player: PlayerId, farewell: Farewell) {
        self.tell(player, Event::Bye(farewell));
        if let Some(connection) = self.players.disconnect(player) {
            self.emit(Effect::Close(connection));
        }
    }

    /// Forgets a player who is idle and has no connection.
    pub fn forget(&mut self, player: PlayerId) {
        self.deadlines.cancel(Timer::Pairing(player));
        self.deadlines.cancel(Timer::Idle(player));
        self.changed.extend(self.players[player].tournament);
        self.players.remove(player);
    }
}
