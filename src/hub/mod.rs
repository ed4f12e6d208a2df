//! All live state, with no socket, clock, thread or await.
//!
//! Each input comes with the time and leaves [`Effect`]s for the shell to carry out. The hub only
//! routes: a request goes to the desk that owns its subject ([`Matchmaker`], [`Games`],
//! [`Registry`], [`Tournaments`], [`Presence`], [`watching`], [`personal`]), and the desks share a
//! [`Stage`] of players, deadlines and effects.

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

use self::account::Registry;
use self::context::{Phase, Stage};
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
use crate::store::api::{Query, Receipt, Recovery};

pub use self::account::party_of;
pub use self::counts::Counts;
pub use self::effect::{Effect, Fact, Puzzle, Question};
pub use self::ids::ConnectionId;
pub use self::settings::Settings;
pub use self::view::{LiveGame, View};

/// A point in the hub's time, measured from its start.
pub type Moment = Duration;

/// A command's fate. Whoever carries it out sends its `OK`, and the hub sends its `ERR`.
type Handled = Result<(), Refusal>;

pub struct Hub {
    stage: Stage,
    matchmaker: Matchmaker,
    games: Games,
    registry: Registry,
    tournaments: Tournaments,
}

impl Hub {
    pub fn new(settings: Settings, recovery: Recovery) -> Hub {
        let mut hub = Hub {
            matchmaker: Matchmaker::new(settings.seed),
            games: Games::default(),
            registry: Registry::new(settings.token_seed),
            tournaments: Tournaments::default(),
            stage: Stage::new(settings, recovery.first_game),
        };
        for (record, results) in recovery.tournaments {
            hub.tournaments.restore(&mut hub.stage, record, &results, &recovery.games);
        }
        recovery.games.into_iter().for_each(|game| hub.games.restore(&mut hub.stage, game));
        hub.settle();
        hub
    }

    /// The effects of the inputs so far, in the order in which they must happen.
    pub fn take_effects(&mut self) -> impl Iterator<Item = Effect> + '_ {
        self.stage.take_effects()
    }

    /// When [`Hub::tick`] next has something to do.
    pub fn next_deadline(&self) -> Option<Moment> {
        self.stage.deadlines.next()
    }

    pub fn counts(&self) -> Counts {
        Counts {
            connections: self.stage.players.connection_count(),
            waiting: self.matchmaker.waiting_count(),
            playing: self.games.running_count(),
            totals: self.stage.totals.clone(),
            gauges: self.stage.settings.gauges.clone(),
        }
    }

    pub fn view(&self, now: Moment) -> View<'_> {
        View { games: &self.games, tournaments: &self.tournaments, now: now.max(self.stage.now) }
    }

    /// Lets time pass. Every other input does this first, so a late move is always late.
    pub fn tick(&mut self, now: Moment) {
        self.stage.now = self.stage.now.max(now);
        while let Some(timer) = self.stage.deadlines.pop_due(self.stage.now) {
            let Hub { stage, matchmaker, games, registry, tournaments } = self;
            match timer {
                Timer::Turn(game) => games.check_clock(stage, game),
                Timer::Pairing(player) => matchmaker.pair_unasked(stage, games, player),
                Timer::Idle(player) => Presence { stage, matchmaker, games }
                    .check_idleness(player, tournaments.awaits_host(player)),
                Timer::Gallery(game) => games.galleries.step(stage, game),
                Timer::Errand(ticket) => registry.dispatch(stage, ticket),
                Timer::Tournament(id) => tournaments.check_timer(stage, id),
                Timer::Grace => games.cut_short(stage, |_, _| true),
            }
            self.settle();
        }
    }

    pub fn connect(&mut self, address: IpAddr, now: Moment) -> ConnectionId {
        self.tick(now);
        let connection = personal::greet(&mut self.stage, address);
        if self.stage.phase == Phase::Stopped {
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
        let Hub { stage, games, .. } = self;
        let player = stage.players.behind(connection)?;
        if stage.players.link(player)?.is_awaiting || games.holds_back(stage, player, &request) {
            return Some(request);
        }
        stage.players[player].last_active = stage.now;
        // A move may have crossed the result on its way. Anything else shows that it arrived.
        if !matches!(request, Request::Command(Command::Move(_))) {
            stage.players[player].unconfirmed.clear();
        }
        games.galleries.catch_up(stage, player);
        let is_quitting = self.route(player, request).unwrap_or_else(|refusal| {
            self.stage.refuse(player, refusal);
            false
        });
        self.settle();
        // The goodbye may have to wait for the result of the game that was resigned.
        is_quitting.then(|| self.request(connection, Request::EndOfInput, now))?
    }

    /// Ends a connection for a reason that only the shell can see.
    pub fn dismiss(&mut self, connection: ConnectionId, farewell: Farewell, now: Moment) {
        self.tick(now);
        if let Some(player) = self.stage.players.behind(connection) {
            self.part_with(player, farewell);
            self.settle();
        }
    }

    /// Takes the answer to an [`Effect::Think`].
    pub fn thought(&mut self, question: Question, advice: Advice, now: Moment) {
        self.tick(now);
        self.games.take_advice(&mut self.stage, question, advice);
        self.settle();
    }

    /// Takes the answer to an [`Effect::Store`].
    pub fn stored(&mut self, receipt: Receipt, now: Moment) {
        self.tick(now);
        let Hub { stage, matchmaker, games, registry, .. } = self;
        match receipt {
            Receipt::Revoked(revocation) => {
                Presence { stage, matchmaker, games }.revoke(&revocation)
            }
            Receipt::Committed(game, commitment) => games.conclude(stage, game, commitment),
            Receipt::Answered(ticket, answer) => {
                registry.take_answer(Presence { stage, matchmaker, games }, ticket, answer)
            }
        }
        self.settle();
    }

    /// Starts no more games and gives the running ones their grace time. A second call ends them.
    pub fn shut_down(&mut self, now: Moment) {
        self.tick(now);
        let Hub { stage, matchmaker, games, .. } = self;
        if stage.phase == Phase::Open {
            let grace = stage.settings.grace;
            stage.phase = Phase::Draining;
            stage.deadlines.set(Timer::Grace, stage.now + grace);
            games.cut_short(stage, |stage, table| {
                table.players().all(|(player, _)| stage.players[player].connection().is_none())
            });
            stage.log(Fact::ShuttingDown { running: games.running_count(), grace });
            for player in stage.players.ids() {
                matchmaker.stop_waiting(stage, player);
                if games.running_count() > 0 {
                    stage.tell(player, Note::ShuttingDown { grace });
                }
            }
        } else {
            games.cut_short(stage, |_, _| true);
        }
        self.settle();
    }

    /// Tells whether the request was to quit.
    fn route(&mut self, player: PlayerId, request: Request) -> Result<bool, Refusal> {
        let command = match request {
            Request::Command(command) => command,
            Request::Reply(_) if self.stage.players[player].finished_game().is_none() => {
                let text =
                    "There is nothing to say yes or no to. Type a move, such as 1 1, or HELP.";
                return Err(Refusal::new(ErrorCode::UnknownCommand, text));
            }
            Request::Reply(true) => Command::Again,
            Request::Reply(false) => Command::Quit,
            Request::Malformed(Some(Verb::Move), refusal) => {
                self.games.refuse_move(&mut self.stage, player, refusal);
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
            self.tournaments.withdraw(&mut self.stage, player);
        }
        Ok(verb == Verb::Quit)
    }

    fn obey(&mut self, player: PlayerId, verb: Verb, command: Command) -> Handled {
        let Hub { stage, matchmaker, games, registry, tournaments } = self;
        let own_name = |stage: &Stage| stage.players[player].name().clone();
        let mut choose = |stage: &mut Stage, choice: Choice| match &choice.opponent {
            Opponent::Entrants(name) => {
                tournaments.enter(stage, matchmaker, games, player, verb, name)
            }
            _ => matchmaker.choose(stage, games, player, verb, choice),
        };
        match command {
            Command::Move(target) => games.play(stage, player, target),
            Command::Play(options) => choose(stage, Choice::new(Opponent::Anyone, *options))?,
            Command::Bot(level, options) => {
                choose(stage, Choice::new(Opponent::House(level), *options))?
            }
            Command::Solo(options) => choose(stage, Choice::new(Opponent::Yourself, *options))?,
            Command::Enter(name) => {
                choose(stage, Choice::new(Opponent::Entrants(name), Default::default()))?
            }
            Command::Again => {
                let choice = stage.players[player].last_choice.clone().unwrap_or_default();
                choose(stage, choice)?;
            }
            Command::Leave => matchmaker.leave(stage, games, player),
            Command::Hint => games.ask_for_hint(stage, player)?,
            Command::Resign(fault) => {
                games.resign(stage, player, fault.unwrap_or(Reason::Resign))?
            }

            Command::Board => {
                personal::show_board(stage, player, games.position_of(stage, player))?
            }
            Command::Result => personal::show_result(stage, player)?,
            Command::Mode(mode) => personal::set_mode(stage, player, mode),
            Command::Style(style) => {
                personal::set_style(stage, player, style, games.position_of(stage, player))
            }
            Command::Ping(word) => stage.accept_with(player, verb, word.unwrap_or_default()),
            Command::Help(topic) => personal::help(stage, player, topic),
            Command::Stats => {
                let counts = self.counts().to_string();
                self.stage.accept_with(player, verb, counts);
            }
            Command::Quit => {
                stage.accept(player, verb);
                games.forfeit(stage, player, Reason::Resign);
                if stage.players[player].account().is_none() {
                    stage.players.set_credential(player, Credential::None);
                }
            }

            Command::Name(name) => registry.rename(stage, player, name)?,
            Command::Register(name) => registry.register(stage, player, name)?,
            Command::Login(name, key) => {
                if stage.players.named(&name).is_some_and(|holder| holder != player) {
                    tournaments.ensure_not_hosting(player)?;
                }
                registry.log_in(stage, player, name, &key)?;
            }
            Command::Token => registry.give_token(stage, player)?,
            Command::Resume(token) => {
                tournaments.ensure_not_hosting(player)?;
                Presence { stage, matchmaker, games }.resume(player, &token)?;
            }
            Command::Rating(name) => registry.ask(
                stage,
                player,
                Query::Ratings(name.unwrap_or_else(|| own_name(stage))),
            )?,
            Command::History(name) => registry.ask(
                stage,
                player,
                Query::History(name.unwrap_or_else(|| own_name(stage))),
            )?,
            Command::Top(pool) => registry.ask(stage, player, Query::Top(pool))?,
            Command::Record(game, room) => registry.find_record(stage, player, game, room)?,

            Command::Games => watching::list(stage, games, player),
            Command::Watch(game, room) => {
                watching::watch(stage, matchmaker, games, player, game, room.as_ref())?
            }
            Command::Host(name, plan) => {
                games.ensure_unbound(stage, player)?;
                tournaments.host(stage, player, name, *plan)?;
                if stage.players[player].tournament.is_none() {
                    matchmaker.vacate(stage, games, player);
                }
            }
            Command::Begin(name) => tournaments.begin(stage, player, &name)?,
            Command::Standings(name) => {
                match tournaments.records().find(|record| record.name == name) {
                    Some(record) => tournament::show_standings(stage, player, record)?,
                    None if stage.settings.has_store => {
                        registry.ask(stage, player, Query::Tournament(name))?
                    }
                    None => return Err(tournament::no_such_tournament()),
                }
            }
        }
        Ok(())
    }

    fn part_with(&mut self, player: PlayerId, farewell: Farewell) {
        let Hub { stage, matchmaker, games, tournaments, .. } = self;
        Presence { stage, matchmaker, games }.part_with(
            player,
            farewell,
            tournaments.awaits_host(player),
        );
    }

    /// Follows up on what an input has changed.
    fn settle(&mut self) {
        let Hub { stage, games, registry, tournaments, .. } = self;
        games.end_excess_abandoned(stage);
        games.finished_fixtures.drain(..).for_each(|game| tournaments.count_result(stage, &game));
        while let Some(id) = stage.stirred.pop() {
            stage.stirred.retain(|&other| other != id);
            tournaments.advance(stage, games, id);
        }
        if stage.phase == Phase::Draining
            && games.running_count() == 0
            && !registry.is_registering()
        {
            stage.phase = Phase::Stopped;
            stage.deadlines.cancel(Timer::Grace);
            tournaments.suspend_all(stage);
            for player in stage.players.ids() {
                self.part_with(player, Farewell::Shutdown);
            }
            self.stage.emit(Effect::Stopped);
        }
    }
}

#[cfg(test)]
mod tests;
