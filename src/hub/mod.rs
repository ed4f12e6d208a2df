//! All live state, with no socket, clock, thread or await.
//!
//! Each input comes with the time and leaves [`Effect`]s for the shell to carry out. The hub only
//! routes: a request goes to the handler that owns its subject ([`Matchmaker`], [`Games`],
//! [`Accounts`], [`Tournaments`], [`Presence`], [`watching`], [`personal`]), and the handlers share a
//! [`Context`] of players, deadlines and effects.

mod account;
mod context;
mod counts;
mod deadlines;
mod effect;
mod game;
mod ids;
mod matchmaking;
mod personal;
mod player;
mod presence;
mod settings;
mod tournament;
mod view;
mod watching;

use std::net::IpAddr;
use std::time::Duration;

use self::account::Accounts;
use self::context::{Context, Phase};
use self::deadlines::Timer;
use self::game::Games;
use self::ids::PlayerId;
use self::matchmaking::Matchmaker;
use self::player::{Choice, Credential, Opponent};
use self::presence::Presence;
use self::tournament::Tournaments;
use crate::ai::Advice;
use crate::model::Reason;
use crate::protocol::output::Note;
use crate::protocol::{Command, ErrorCode, Farewell, Refusal, Request, Verb};
use crate::store::api::{Query, Recovery, StoreResponse};

pub use self::account::rate_limit_key;
pub use self::counts::Counts;
pub use self::effect::{Effect, JobId, LogEvent, SearchJob};
pub use self::ids::ConnectionId;
pub use self::settings::Settings;
pub use self::view::{GameView, View};

/// A point in the hub's time, measured from its start.
pub type Moment = Duration;

/// A command's fate. Whoever carries it out sends its `OK`, and the hub sends its `ERR`.
type Handled = Result<(), Refusal>;

pub struct Hub {
    context: Context,
    matchmaker: Matchmaker,
    games: Games,
    accounts: Accounts,
    tournaments: Tournaments,
}

impl Hub {
    pub fn new(settings: Settings, recovery: Recovery) -> Hub {
        let mut hub = Hub {
            matchmaker: Matchmaker::new(settings.seed),
            games: Games::default(),
            accounts: Accounts::new(settings.token_seed),
            tournaments: Tournaments::default(),
            context: Context::new(settings, recovery.first_game),
        };
        for (record, results) in recovery.tournaments {
            hub.tournaments.restore(&mut hub.context, record, &results, &recovery.games);
        }
        recovery.games.into_iter().for_each(|game| hub.games.restore(&mut hub.context, game));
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

    pub fn view(&self, now: Moment) -> View<'_> {
        View { games: &self.games, tournaments: &self.tournaments, now: now.max(self.context.now) }
    }

    /// Lets time pass. Every other input does this first, so a late move is always late.
    pub fn tick(&mut self, now: Moment) {
        self.context.now = self.context.now.max(now);
        while let Some(timer) = self.context.deadlines.pop_due(self.context.now) {
            let Hub { context, matchmaker, games, accounts, tournaments } = self;
            match timer {
                Timer::Turn(game) => games.check_clock(context, game),
                Timer::Pairing(player) => matchmaker.pair_unasked(context, games, player),
                Timer::Idle(player) => Presence { context, matchmaker, games }
                    .check_idleness(player, tournaments.awaits_host(player)),
                Timer::Audience(game) => games.watchers.step(context, game),
                Timer::Login(query_id) => accounts.dispatch(context, query_id),
                Timer::Tournament(id) => tournaments.check_timer(context, id),
                Timer::Grace => games.cut_short(context, |_, _| true),
            }
            self.settle();
        }
    }

    pub fn connect(&mut self, address: IpAddr, now: Moment) -> ConnectionId {
        self.tick(now);
        let connection = personal::greet(&mut self.context, address);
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
        let Hub { context, games, .. } = self;
        let player = context.players.behind(connection)?;
        if context.players.link(player)?.is_awaiting || games.holds_back(context, player, &request)
        {
            return Some(request);
        }
        context.players[player].last_active = context.now;
        // A move may have crossed the result on its way. Anything else shows that it arrived.
        if !matches!(request, Request::Command(Command::Move(_))) {
            context.players[player].unconfirmed.clear();
        }
        games.watchers.catch_up(context, player);
        let is_quitting = self.route(player, request).unwrap_or_else(|refusal| {
            self.context.refuse(player, refusal);
            false
        });
        self.settle();
        // The goodbye may have to wait for the result of the game that was resigned.
        is_quitting.then(|| self.request(connection, Request::EndOfInput, now))?
    }

    /// Ends a connection for a reason that only the shell can see.
    pub fn dismiss(&mut self, connection: ConnectionId, farewell: Farewell, now: Moment) {
        self.tick(now);
        if let Some(player) = self.context.players.behind(connection) {
            self.part_with(player, farewell);
            self.settle();
        }
    }

    /// Takes the answer to an [`Effect::Search`].
    pub fn thought(&mut self, job_id: JobId, advice: Advice, now: Moment) {
        self.tick(now);
        self.games.take_advice(&mut self.context, job_id, advice);
        self.settle();
    }

    /// Takes the answer to an [`Effect::Store`].
    pub fn stored(&mut self, response: StoreResponse, now: Moment) {
        self.tick(now);
        let Hub { context, matchmaker, games, accounts, .. } = self;
        match response {
            StoreResponse::Revoked(revocation) => {
                Presence { context, matchmaker, games }.revoke(&revocation)
            }
            StoreResponse::Committed(game, commit_result) => {
                games.conclude(context, game, commit_result)
            }
            StoreResponse::Answered(query_id, answer) => {
                accounts.take_answer(Presence { context, matchmaker, games }, query_id, answer)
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
            games.cut_short(context, |context, table| {
                table.players().all(|(player, _)| context.players[player].connection().is_none())
            });
            context.log(LogEvent::ShuttingDown { running: games.running_count(), grace });
            for player in context.players.ids() {
                matchmaker.stop_waiting(context, player);
                if games.running_count() > 0 {
                    context.tell(player, Note::ShuttingDown { grace });
                }
            }
        } else {
            games.cut_short(context, |_, _| true);
        }
        self.settle();
    }

    /// Tells whether the request was to quit.
    fn route(&mut self, player: PlayerId, request: Request) -> Result<bool, Refusal> {
        let command = match request {
            Request::Command(command) => command,
            Request::Reply(_) if self.context.players[player].finished_game().is_none() => {
                let text =
                    "There is nothing to say yes or no to. Type a move, such as 1 1, or HELP.";
                return Err(Refusal::new(ErrorCode::UnknownCommand, text));
            }
            Request::Reply(true) => Command::Again,
            Request::Reply(false) => Command::Quit,
            Request::Malformed(Some(Verb::Move), refusal) => {
                self.games.refuse_move(&mut self.context, player, refusal);
                return Ok(false);
            }
            Request::Malformed(_, refusal) => return Err(refusal),
            Request::Http | Request::EndOfInput => {
                self.part_with(
                    player,
                    if request == Request::Http { Farewell::WrongProtocol } else { Farewell::Quit },
                );
                return Ok(false);
            }
        };
        let verb = command.verb();
        self.obey(player, verb, command)?;
        if matches!(
            verb,
            Verb::Play | Verb::Bot | Verb::Solo | Verb::Leave | Verb::Watch | Verb::Quit
        ) {
            self.tournaments.withdraw(&mut self.context, player);
        }
        Ok(verb == Verb::Quit)
    }

    fn obey(&mut self, player: PlayerId, verb: Verb, command: Command) -> Handled {
        let Hub { context, matchmaker, games, accounts, tournaments } = self;
        let own_name = |context: &Context| context.players[player].name().clone();
        let mut choose = |context: &mut Context, choice: Choice| match &choice.opponent {
            Opponent::Entrants(name) => {
                tournaments.enter(context, matchmaker, games, player, verb, name)
            }
            _ => matchmaker.choose(context, games, player, verb, choice),
        };
        match command {
            Command::Move(target) => games.play(context, player, target),
            Command::Play(options) => choose(context, Choice::new(Opponent::Anyone, *options))?,
            Command::Bot(level, options) => {
                choose(context, Choice::new(Opponent::House(level), *options))?
            }
            Command::Solo(options) => choose(context, Choice::new(Opponent::Yourself, *options))?,
            Command::Enter(name) => {
                choose(context, Choice::new(Opponent::Entrants(name), Default::default()))?
            }
            Command::Again => {
                let choice = context.players[player].last_choice.clone().unwrap_or_default();
                choose(context, choice)?;
            }
            Command::Leave => matchmaker.leave(context, games, player),
            Command::Hint => games.ask_for_hint(context, player)?,
            Command::Resign(fault) => {
                games.resign(context, player, fault.unwrap_or(Reason::Resign))?
            }

            Command::Board => {
                personal::show_board(context, player, games.position_of(context, player))?
            }
            Command::Result => personal::show_result(context, player)?,
            Command::Mode(mode) => personal::set_mode(context, player, mode),
            Command::Style(style) => {
                personal::set_style(context, player, style, games.position_of(context, player))
            }
            Command::Ping(word) => context.accept_with(player, verb, word.unwrap_or_default()),
            Command::Help(topic) => personal::help(context, player, topic),
            Command::Stats => {
                let counts = self.counts().to_string();
                self.context.accept_with(player, verb, counts);
            }
            Command::Quit => {
                context.accept(player, verb);
                games.forfeit(context, player, Reason::Resign);
                if context.players[player].account().is_none() {
                    context.players.set_credential(player, Credential::None);
                }
            }

            Command::Name(name) => accounts.rename(context, player, name)?,
            Command::Register(name) => accounts.register(context, player, name)?,
            Command::Login(name, key) => {
                if context.players.named(&name).is_some_and(|holder| holder != player) {
                    tournaments.ensure_not_hosting(player)?;
                }
                accounts.log_in(context, player, name, &key)?;
            }
            Command::Token => accounts.give_token(context, player)?,
            Command::Resume(token) => {
                tournaments.ensure_not_hosting(player)?;
                Presence { context, matchmaker, games }.resume(player, &token)?;
            }
            Command::Rating(name) => accounts.ask(
                context,
                player,
                Query::Ratings(name.unwrap_or_else(|| own_name(context))),
            )?,
            Command::History(name) => accounts.ask(
                context,
                player,
                Query::History(name.unwrap_or_else(|| own_name(context))),
            )?,
            Command::Top(pool) => accounts.ask(context, player, Query::Top(pool))?,
            Command::Record(game, room) => accounts.find_record(context, player, game, room)?,

            Command::Games => watching::list(context, games, player),
            Command::Watch(game, room) => {
                watching::watch(context, matchmaker, games, player, game, room.as_ref())?
            }
            Command::Host(name, plan) => {
                games.ensure_unbound(context, player)?;
                tournaments.host(context, player, name, *plan)?;
                if context.players[player].tournament.is_none() {
                    matchmaker.vacate(context, games, player);
                }
            }
            Command::Begin(name) => tournaments.begin(context, player, &name)?,
            Command::Standings(name) => {
                match tournaments.records().find(|record| record.name == name) {
                    Some(record) => tournament::show_standings(context, player, record)?,
                    None if context.settings.has_store => {
                        accounts.ask(context, player, Query::Tournament(name))?
                    }
                    None => return Err(tournament::no_such_tournament()),
                }
            }
        }
        Ok(())
    }

    fn part_with(&mut self, player: PlayerId, farewell: Farewell) {
        let Hub { context, matchmaker, games, tournaments, .. } = self;
        Presence { context, matchmaker, games }.part_with(
            player,
            farewell,
            tournaments.awaits_host(player),
        );
    }

    /// Follows up on what an input has changed.
    fn settle(&mut self) {
        let Hub { context, games, accounts, tournaments, .. } = self;
        games.end_excess_abandoned(context);
        games.finished_fixtures.drain(..).for_each(|game| tournaments.count_result(context, &game));
        while let Some(id) = context.changed.pop() {
            context.changed.retain(|&other| other != id);
            tournaments.advance(context, games, id);
        }
        if context.phase == Phase::Draining
            && games.running_count() == 0
            && !accounts.is_registering()
        {
            context.phase = Phase::Stopped;
            context.deadlines.cancel(Timer::Grace);
            tournaments.suspend_all(context);
            for player in context.players.ids() {
                self.part_with(player, Farewell::Shutdown);
            }
            self.context.emit(Effect::Stopped);
        }
    }
}

#[cfg(test)]
mod tests;
