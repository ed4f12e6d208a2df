//! All live state, with no socket, clock, thread or await.
//!
//! Each input comes with the time and leaves `Effect`s for the shell to carry out. Each subject has
//! one owner: `Games`, `Matchmaker`, `Tournaments` and `Accounts`, which share a `Context`
//! of players, deadlines and effects. What spans subjects is the hub's own: routing `commands`,
//! `choosing` what to do next, and a player's `presence`.

mod account;
mod choosing;
mod commands;
mod context;
mod counts;
mod deadlines;
mod effect;
mod game;
mod ids;
mod matchmaking;
mod player;
mod presence;
mod runner;
mod settings;
mod tournament;
mod view;

use std::net::IpAddr;
use std::time::Duration;

use self::account::Accounts;
use self::context::{Context, Phase, SearchPurpose};
pub use self::counts::Counts;
use self::deadlines::Timer;
pub(crate) use self::effect::{Effect, LogEvent, SearchJob, StageJob};
use self::game::Games;
use self::ids::PlayerId;
pub(crate) use self::ids::{ConnectionId, JobId, Moment};
use self::matchmaking::{Matchmaker, rematch};
use self::player::Pending;
pub use self::player::rate_limit_key;
pub(crate) use self::settings::Settings;
use self::tournament::Tournaments;
pub use self::view::{GameView, HubView};
use crate::ai::BestMove;
use crate::output::{Note, Reply};
use crate::protocol::{Command, Farewell, Request};
use crate::store::api::{OperatorAction, Recovery, StoreRequest, StoreResponse};
use crate::tournament::{Stage, TournamentId};

/// How long a shutdown waits, after its grace time, for results that the store holds back.
const LAST_WRITES_TIME: Duration = Duration::from_secs(5);

pub(crate) struct Hub {
    context: Context,
    games: Games,
    matchmaker: Matchmaker,
    tournaments: Tournaments,
    accounts: Accounts,
}

impl Hub {
    pub fn new(settings: Settings, recovery: Recovery) -> Hub {
        let mut hub = Hub {
            games: Games::default(),
            matchmaker: Matchmaker::default(),
            tournaments: Tournaments::default(),
            accounts: Accounts::new(settings.token_seed),
            context: Context::new(settings, recovery.first_game),
        };
        for game in &recovery.games {
            let id = game.fixture.map(|fixture| fixture.tournament);
            let mut records = recovery.tournaments.iter().map(|(record, _)| record);
            let tournament = records.find(|record| Some(record.id) == id);
            hub.games.restore(&mut hub.context, game.clone(), tournament);
        }
        for (record, endings) in recovery.tournaments {
            hub.tournaments.restore(&mut hub.context, record, endings, &recovery.games);
        }
        hub.settle();
        hub
    }

    /// The effects of the inputs so far, in the order in which they must happen.
    pub fn take_effects(&mut self) -> impl Iterator<Item = Effect> + '_ {
        self.context.take_effects()
    }

    /// When [`Hub::tick`] next has something to do.
    pub fn next_deadline(&self) -> Option<Moment> {
        self.context.deadlines.next()
    }

    pub fn counts(&self) -> Counts {
        Counts {
            connections: self.context.players.connection_count(),
            waiting: self.matchmaker.waiting_count(),
            playing: self.games.running_count(),
            totals: self.context.totals.clone(),
            gauges: self.context.settings.gauges.clone(),
        }
    }

    pub fn view(&self, now: Moment) -> HubView<'_> {
        HubView {
            players: &self.context.players,
            games: &self.games,
            tournaments: &self.tournaments,
            now: now.max(self.context.now),
        }
    }

    /// Lets time pass. Every other input does this first, so a late move is always late.
    pub fn tick(&mut self, now: Moment) {
        self.context.now = self.context.now.max(now);
        while let Some(timer) = self.context.deadlines.pop_due(self.context.now) {
            let Hub { context, games, matchmaker, tournaments, accounts } = self;
            match timer {
                Timer::Turn(game) => games.check_clock(context, game),
                Timer::Pairing(player) => matchmaker.pair_unasked(context, games, player),
                Timer::Idle(player) => self.check_idleness(player),
                Timer::Audience(game) => games.watchers.serve_some(context, game),
                Timer::Login(query) => accounts.dispatch(context, query),
                Timer::Tournament(id) => tournaments.check_timer(context, id),
                Timer::Grace => self.end_grace(),
                Timer::LastWrites => {
                    games.drop_unsaved(context);
                    tournaments.suspend_all(context);
                }
            }
            self.settle();
        }
    }

    pub fn connect(&mut self, address: IpAddr, now: Moment) -> ConnectionId {
        self.tick(now);
        let connection = self.greet(address);
        if self.context.phase == Phase::Stopped {
            self.dismiss(connection, Farewell::Shutdown, now);
        }
        connection
    }

    /// Carries out a request, or hands one back if the connection is waiting for slow work. The end
    /// of that work always sends the connection something, which is the time to try again.
    pub fn request(
        &mut self,
        connection: ConnectionId,
        request: Request,
        now: Moment,
    ) -> Option<Request> {
        self.tick(now);
        let player = self.context.players.behind(connection)?;
        match self.pending(player) {
            None => {}
            // Nobody is left to see the move.
            Some(Pending::HouseMove { is_long: true }) if request == Request::EndOfInput => {}
            Some(_) => return Some(request),
        }

        self.context.players[player].last_active = self.context.now;
        // A move may have crossed the result on its way. Anything else shows that it arrived.
        if !matches!(request, Request::Command(Command::Move(_))) {
            self.context.players[player].confirm();
        }
        self.games.watchers.catch_up(&mut self.context, player);
        // A bare yes with no game before it has chosen nothing.
        let verb = request.verb().filter(|_| request != Request::Yes);
        let next = self.route(player, request).unwrap_or_else(|refusal| {
            self.context.reject(player, refusal);
            self.note_refusal(player, verb);
            None
        });
        self.settle();
        self.request(connection, next?, now)
    }

    /// Ends a connection for a reason that only the shell can see.
    pub fn dismiss(&mut self, connection: ConnectionId, farewell: Farewell, now: Moment) {
        self.tick(now);
        if let Some(player) = self.context.players.behind(connection) {
            self.disconnect(player, farewell);
            self.settle();
        }
    }

    /// Takes the answer to an [`Effect::Search`].
    pub fn searched(&mut self, job: JobId, best: BestMove, now: Moment) {
        self.tick(now);
        let Hub { context, games, .. } = self;
        match context.finish_search(job) {
            Some(SearchPurpose::HouseMove(game)) => games.play_for_house(context, game, best.cell),
            Some(SearchPurpose::Hint(player)) => {
                context.set_pending(player, None);
                context.accept(player, Reply::Hint(best));
            }
            None => {}
        }
        self.settle();
    }

    /// Takes the answer to an [`Effect::Pair`].
    pub fn paired(&mut self, tournament: TournamentId, stage: Stage, now: Moment) {
        self.tick(now);
        self.tournaments.take_stage(&mut self.context, tournament, stage);
        self.settle();
    }

    /// Takes what the store has to say.
    pub fn stored(&mut self, response: StoreResponse, now: Moment) {
        self.tick(now);
        let Hub { context, games, accounts, tournaments, .. } = self;
        match response {
            StoreResponse::Committed(game, result) => games.conclude(context, game, result),
            StoreResponse::Answered(query, answer) => {
                if let Some(proof) = accounts.take_answer(context, query, answer) {
                    self.sign_in(proof);
                }
            }
            StoreResponse::Synced(id) => tournaments.take_sync(context, id),
            StoreResponse::Operator(id, action) => {
                match action {
                    OperatorAction::Rekey(name) => self.end_login(&name),
                    OperatorAction::Remove(name) => self.remove_account(&name),
                    OperatorAction::End(id) => tournaments.end_for_operator(context, id),
                }
                // After the stop nothing is acted on, so the next start must hear of it again.
                if self.context.phase != Phase::Stopped {
                    self.context.store(|| StoreRequest::Acted(id));
                }
            }
        }
        self.settle();
    }

    /// Starts no more games and gives the running ones their grace time. A second call ends them.
    pub fn shut_down(&mut self, now: Moment) {
        self.tick(now);
        let Hub { context, matchmaker, games, .. } = self;
        if context.phase == Phase::Open {
            let grace = context.settings.grace;
            context.phase = Phase::Draining;
            context.deadlines.set(Timer::Grace, context.now + grace);
            games.cut_abandoned_short(context);
            context.log(LogEvent::ShuttingDown { running: games.running_count(), grace });
            for player in context.players.ids() {
                matchmaker.leave_queue(context, player);
                if games.running_count() > 0 {
                    context.tell(player, Note::ShuttingDown { grace });
                }
            }
        } else {
            self.end_grace();
        }
        self.settle();
    }

    fn end_grace(&mut self) {
        let Hub { context, games, .. } = self;
        games.cut_all_short(context);
        if context.phase == Phase::Draining {
            context.deadlines.set_no_later_than(Timer::LastWrites, context.now + LAST_WRITES_TIME);
        }
    }

    fn pending(&self, player: PlayerId) -> Option<Pending> {
        let own = self.context.players[player].connection()?.pending;
        own.or_else(|| self.games.game_of(&self.context, player)?.pending())
    }

    /// Follows up on what an input has changed.
    fn settle(&mut self) {
        let Hub { context, games, tournaments, accounts, .. } = self;
        games.end_excess_abandoned(context);
        loop {
            let notices = context.take_notices();
            if notices.is_empty() {
                break;
            }
            tournaments.take_notices(context, games, &notices);
            rematch::take_notices(context, &notices);
        }

        if context.phase == Phase::Draining
            && games.running_count() == 0
            && !accounts.is_registering()
            && !tournaments.is_syncing()
        {
            context.phase = Phase::Stopped;
            context.deadlines.cancel(Timer::Grace);
            context.deadlines.cancel(Timer::LastWrites);
            tournaments.suspend_all(context);
            for player in context.players.ids() {
                self.disconnect(player, Farewell::Shutdown);
            }
            self.context.emit(Effect::Stopped);
        }
    }
}

#[cfg(test)]
mod tests;
