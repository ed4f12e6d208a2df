//! What every part of the hub works with: the time, the players, the deadlines and the effects.

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::counts::Totals;
use super::deadlines::{Deadlines, Timer};
use super::effect::{Effect, LogEvent, SearchJob};
use super::ids::{JobId, Moment, PlayerId};
use super::player::{Activity, Credential, LastGame, Pending, Players, State, Transition};
use super::settings::Settings;
use crate::model::{GameId, Name};
use crate::output::{Note, Output, Reply};
use crate::protocol::{ErrorCode, Event, Farewell, Mode, Refusal};
use crate::store::api::{FinishedGame, StoreRequest};
use crate::tournament::TournamentId;

/// What a handler returns. It sends a command's `OK` itself, and the hub sends the `ERR`.
pub type Handled = Result<(), Refusal>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Open,
    /// Running games may finish, and no other starts.
    Draining,
    Stopped,
}

/// How one subject hears of another. The hub passes each on once the input at hand is dealt with.
pub enum Notice {
    /// A game of a tournament has ended.
    FixtureEnded { game: Arc<FinishedGame>, is_rated: bool },
    /// An entrant has come, gone or changed what they are doing.
    EntrantChanged(TournamentId),
    /// This player's last opponent has come, gone or changed what they are doing.
    OpponentChanged(PlayerId),
}

/// What the answer to a search is wanted for.
#[derive(Clone, Copy)]
pub enum SearchPurpose {
    HouseMove(GameId),
    Hint(PlayerId),
}

pub struct Context {
    pub now: Moment,
    pub phase: Phase,
    pub settings: Settings,
    pub players: Players,
    pub deadlines: Deadlines,
    pub totals: Totals,
    /// The id that the next game or tournament will have.
    next_id: GameId,
    seeds: Pcg64Mcg,
    searches: FxHashMap<JobId, SearchPurpose>,
    last_job: u64,
    notices: Vec<Notice>,
    effects: Vec<Effect>,
}

impl Context {
    pub fn new(settings: Settings, first_id: GameId) -> Context {
        Context {
            now: Moment::ZERO,
            phase: Phase::Open,
            seeds: Pcg64Mcg::seed_from_u64(settings.seed),
            settings,
            players: Players::default(),
            deadlines: Deadlines::default(),
            totals: Totals::default(),
            next_id: first_id,
            searches: FxHashMap::default(),
            last_job: 0,
            notices: Vec::new(),
            effects: Vec::new(),
        }
    }

    pub fn draw_id(&mut self) -> GameId {
        let id = self.next_id;
        self.next_id = id.next();
        id
    }

    /// For a house bot's choices.
    pub fn draw_seed(&mut self) -> u64 {
        self.seeds.next_u64()
    }

    /// Since 1970.
    pub fn date_millis(&self) -> i64 {
        (self.settings.date_at)(self.now)
    }

    pub fn notify(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    pub fn ensure_store(&self) -> Handled {
        if !self.settings.has_store {
            let text =
                "This server keeps no accounts or records (--db none). PLAY or BOT as a guest.";
            return refuse(ErrorCode::Unavailable, text);
        }
        Ok(())
    }

    pub fn ensure_open(&self) -> Handled {
        if self.phase != Phase::Open {
            return refuse(ErrorCode::Unavailable, "The server is shutting down. Try again later.");
        }
        Ok(())
    }

    pub fn ensure_may_be_rated(&self, player: PlayerId) -> Handled {
        self.ensure_store()?;
        if self.players[player].account().is_none() {
            return refuse(
                ErrorCode::Denied,
                "Rated games and ladders need an account. LOGIN, or REGISTER if this server allows it.",
            );
        }
        Ok(())
    }

    /// An entrant stays who they are until their tournament ends.
    pub fn ensure_not_entrant(&self, player: PlayerId) -> Handled {
        if self.players[player].tournament().is_some() {
            return refuse(
                ErrorCode::Denied,
                "You are in a tournament. Wait until it ends, or type WITHDRAW and its name.",
            );
        }
        Ok(())
    }
}

pub fn refuse<T>(code: ErrorCode, text: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::new(code, text))
}

/// Effects.
impl Context {
    pub fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn take_effects(&mut self) -> impl Iterator<Item = Effect> + '_ {
        self.effects.drain(..)
    }

    pub fn log(&mut self, event: LogEvent) {
        self.emit(Effect::Log(event));
    }

    /// Makes a request of the store, if there is a store.
    pub fn store(&mut self, request: impl FnOnce() -> StoreRequest) {
        if self.settings.has_store {
            self.emit(Effect::Store(request()));
        }
    }

    pub fn start_search(&mut self, job: SearchJob, purpose: SearchPurpose) -> JobId {
        self.last_job += 1;
        let id = JobId(self.last_job);
        self.searches.insert(id, purpose);
        self.emit(Effect::Search(id, Box::new(job)));
        id
    }

    /// What a search was for, unless it has been cancelled.
    pub fn finish_search(&mut self, id: JobId) -> Option<SearchPurpose> {
        self.searches.remove(&id)
    }

    pub fn cancel_search(&mut self, id: JobId) {
        if self.finish_search(id).is_some() {
            self.emit(Effect::CancelSearch(id));
        }
    }

    /// Somebody who is away is told nothing.
    #[inline]
    pub fn tell(&mut self, player: PlayerId, output: impl Into<Output>) {
        if let Some(connection) = self.players[player].connection() {
            self.effects.push(Effect::Send(connection.id, output.into()));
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
        if self.players[player].mode() != Mode::Bot {
            self.tell(player, note());
        }
    }

    /// Answers a command with `OK`.
    pub fn accept(&mut self, player: PlayerId, reply: Reply) {
        self.tell(player, reply);
        self.postpone_pairing(player);
    }

    /// Answers a command with `ERR`.
    pub fn reject(&mut self, player: PlayerId, refusal: Refusal) {
        *self.totals.refusals.entry(refusal.code).or_default() += 1;
        self.tell(player, Event::Err(refusal));
    }
}

/// Players, with the timers and notices that go with their state.
impl Context {
    pub fn add_player(&mut self, name: Name, credential: Credential) -> PlayerId {
        let player = self.players.add(name, credential, self.next_id, self.now);
        self.deadlines.set(Timer::Idle(player), self.now + self.settings.idle_time);
        player
    }

    /// The player of an account that had a seat before a restart.
    pub fn await_account(&mut self, name: &Name) -> PlayerId {
        match self.players.named(name) {
            Some(player) => player,
            None => self.add_player(name.clone(), Credential::Account),
        }
    }

    pub fn rename(&mut self, player: PlayerId, name: Name) {
        self.players.rename(player, name, self.next_id);
    }

    /// The one way in which a player's state changes.
    pub fn transition(&mut self, player: PlayerId, transition: Transition) {
        let before = self.players[player].state();
        self.players.apply(player, transition);
        self.players[player].last_active = self.now;

        if before == State::New {
            self.deadlines.cancel(Timer::Pairing(player));
        }
        self.postpone_pairing(player);
        if let Some(left) = before.tournament()
            && self.players[player].tournament() != Some(left)
        {
            self.notify(Notice::EntrantChanged(left));
        }
        self.notify_others_of(player);
        if !self.players.is_worth_keeping(player) {
            self.deadlines.set(Timer::Idle(player), self.now);
        }
    }

    /// Leaves a player with nothing to do.
    pub fn release(&mut self, player: PlayerId) {
        self.transition(player, Transition::Begin(Activity::Idle));
    }

    /// Gives a player who has not chosen a game the whole delay in which to do so.
    pub fn postpone_pairing(&mut self, player: PlayerId) {
        if let Some(delay) = self.settings.pair_delay
            && self.players[player].state() == State::New
        {
            self.deadlines.set(Timer::Pairing(player), self.now + delay);
        }
    }

    pub fn set_pending(&mut self, player: PlayerId, pending: Option<Pending>) {
        if let Some(connection) = self.players[player].connection_mut() {
            connection.pending = pending;
        }
    }

    /// Says goodbye to a player's connection and closes it.
    pub fn hang_up(&mut self, player: PlayerId, farewell: Farewell) {
        self.tell(player, Event::Bye(farewell));
        let Some(connection) = self.players.disconnect(player) else { return };
        self.emit(Effect::Close(connection.id));
        if let Some(Pending::Hint(job)) = connection.pending {
            self.cancel_search(job);
        }
        self.players[player].last_active = self.now;
        self.notify_others_of(player);
    }

    /// Moves the connection of `from`, who is then forgotten, to a player who has none.
    pub fn hand_over(&mut self, from: PlayerId, to: PlayerId) {
        self.players.hand_over(from, to);
        self.forget(from);
        self.players[to].last_active = self.now;
        self.notify_others_of(to);
    }

    /// Forgets a player who has no game and no connection.
    pub fn forget(&mut self, player: PlayerId) {
        self.deadlines.cancel(Timer::Pairing(player));
        self.deadlines.cancel(Timer::Idle(player));
        self.notify_others_of(player);
        self.players.remove(player);
    }

    fn notify_others_of(&mut self, player: PlayerId) {
        if let Some(id) = self.players[player].tournament() {
            self.notify(Notice::EntrantChanged(id));
        }
        if let Some(opponent) = self.players[player].last_game.as_ref().and_then(LastGame::opponent)
            && self.players.get(opponent).is_some_and(|opponent| opponent.mode() != Mode::Bot)
        {
            self.notify(Notice::OpponentChanged(opponent));
        }
    }
}
