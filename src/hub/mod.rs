//! All live state, with no socket, clock, thread or await.
//!
//! Each input comes with the time and leaves [`Effect`]s for the shell to carry out. The hub only
//! routes: a request goes to the desk that owns its subject ([`Matchmaker`], [`Games`],
//! [`personal`]), and the desks share a [`Stage`] of players, deadlines and effects.

mod announce;
mod choice;
mod clock;
mod counts;
mod deadlines;
mod effect;
mod games;
mod lobby;
mod matchmaker;
mod personal;
mod players;
mod settings;
mod stage;
mod table;

use std::time::Duration;

use self::choice::{Choice, Opponent};
pub use self::counts::{Counts, Gauges};
use self::deadlines::Timer;
pub use self::effect::{Effect, Fact, Puzzle, Question};
use self::games::Games;
use self::matchmaker::Matchmaker;
pub use self::players::ConnectionId;
use self::players::{Activity, PlayerId};
pub use self::settings::Settings;
use self::stage::{Phase, Stage};
use crate::model::{Advice, Ending, Reason};
use crate::protocol::output::Note;
use crate::protocol::{Command, ErrorCode, Event, Farewell, Refusal, Request, Verb};

/// A point in the hub's time, measured from its start.
pub type Moment = Duration;

/// A command's fate. Whoever carries it out sends its `OK`, and the hub sends its `ERR`.
type Handled = Result<(), Refusal>;

pub struct Hub {
    stage: Stage,
    matchmaker: Matchmaker,
    games: Games,
}

impl Hub {
    pub fn new(settings: Settings) -> Hub {
        Hub {
            matchmaker: Matchmaker::new(settings.seed),
            games: Games::new(settings.first_game),
            stage: Stage::new(settings),
        }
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
            dropped_log_lines: self.stage.settings.gauges.dropped_log_lines(),
        }
    }

    /// Lets time pass. Every other input does this first, so a late move is always late.
    pub fn tick(&mut self, now: Moment) {
        self.stage.now = self.stage.now.max(now);
        while let Some(timer) = self.stage.deadlines.pop_due(self.stage.now) {
            match timer {
                Timer::Pairing(player) => {
                    self.matchmaker.pair_unasked(&mut self.stage, &mut self.games, player)
                }
                Timer::Idle(player) => self.check_idleness(player),
                Timer::Turn(game) => self.games.check_clock(&mut self.stage, game),
                Timer::Grace => self.games.end_all(&mut self.stage, Ending::void(Reason::Shutdown)),
            }
            self.settle();
        }
    }

    pub fn connect(&mut self, now: Moment) -> ConnectionId {
        self.tick(now);
        let connection = personal::greet(&mut self.stage);
        if self.stage.phase == Phase::Stopped {
            self.dismiss(connection, Farewell::Shutdown, now);
        }
        connection
    }

    /// Carries out a request, or hands it back if the connection is waiting for slow work. The end
    /// of that work always sends the connection something, which is the time to try again.
    pub fn request(
        &mut self,
        connection: ConnectionId,
        request: Request,
        now: Moment,
    ) -> Option<Request> {
        self.tick(now);
        let player = self.stage.players.behind(connection)?;
        if self.games.holds_back(&self.stage, player, &request) {
            return Some(request);
        }
        self.stage.players[player].last_active = self.stage.now;
        if let Err(refusal) = self.route(player, request) {
            self.stage.refuse(player, refusal);
        }
        self.settle();
        None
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

    /// Starts no more games and gives the running ones their grace time. A second call ends them.
    pub fn shut_down(&mut self, now: Moment) {
        self.tick(now);
        if self.stage.phase == Phase::Open {
            self.stage.phase = Phase::Draining;
            let grace = self.stage.settings.grace;
            self.stage.log(Fact::ShuttingDown { running: self.games.running_count(), grace });
            self.stage.deadlines.set(Timer::Grace, self.stage.now + grace);
            for player in self.stage.players.ids() {
                self.matchmaker.stop_waiting(&mut self.stage, player);
                if self.games.running_count() > 0 {
                    self.stage.tell(player, Note::ShuttingDown { grace });
                }
            }
        } else {
            self.games.end_all(&mut self.stage, Ending::void(Reason::Shutdown));
        }
        self.settle();
    }

    fn route(&mut self, player: PlayerId, request: Request) -> Handled {
        match request {
            Request::Command(command) => return self.obey(player, command),
            Request::Reply(is_yes) => {
                if self.stage.players[player].finished_game().is_none() {
                    let text =
                        "There is nothing to say yes or no to. Type a move, such as 1 1, or HELP.";
                    return Err(Refusal::new(ErrorCode::UnknownCommand, text));
                }
                return self.obey(player, if is_yes { Command::Again } else { Command::Quit });
            }
            Request::Malformed(Some(Verb::Move), refusal) => {
                self.games.refuse_move(&mut self.stage, player, refusal);
            }
            Request::Malformed(_, refusal) => return Err(refusal),
            Request::Http => self.part_with(player, Farewell::WrongProtocol),
            Request::EndOfInput => self.part_with(player, Farewell::Quit),
        }
        Ok(())
    }

    fn obey(&mut self, player: PlayerId, command: Command) -> Handled {
        let verb = command.verb();
        let Hub { stage, matchmaker, games } = self;
        let mut choose =
            |stage: &mut Stage, choice| matchmaker.choose(stage, games, player, verb, choice);
        match command {
            Command::Play(options) => choose(stage, Choice::new(Opponent::Anyone, *options))?,
            Command::Bot(level, options) => {
                choose(stage, Choice::new(Opponent::House(level), *options))?
            }
            Command::Solo(options) => choose(stage, Choice::new(Opponent::Yourself, *options))?,
            Command::Again => {
                let choice = stage.players[player].last_choice.clone().unwrap_or_default();
                choose(stage, choice)?;
            }
            Command::Leave => matchmaker.leave(stage, games, player),
            Command::Move(target) => games.play(stage, player, target),
            Command::Hint => games.ask_for_hint(stage, player)?,
            Command::Resign => games.resign(stage, player)?,
            Command::Board => {
                personal::show_board(stage, player, games.position_of(stage, player))?
            }
            Command::Result => personal::show_result(stage, player)?,
            Command::Name(name) => personal::rename(stage, player, name)?,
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
                self.part_with(player, Farewell::Quit);
            }
        }
        Ok(())
    }

    fn check_idleness(&mut self, player: PlayerId) {
        let Stage { now, players, settings, deadlines, .. } = &mut self.stage;
        let idle_since = match players[player].activity {
            Activity::Idle => players[player].last_active,
            _ => *now,
        };
        if idle_since + settings.idle_time <= *now {
            self.part_with(player, Farewell::Idle);
        } else {
            deadlines.set(Timer::Idle(player), idle_since + settings.idle_time);
        }
    }

    /// The one way in which a connection ends.
    fn part_with(&mut self, player: PlayerId, farewell: Farewell) {
        self.matchmaker.stop_waiting(&mut self.stage, player);
        self.games.forfeit(&mut self.stage, player, Reason::Disconnect);
        self.stage.tell(player, Event::Bye(farewell));
        self.stage.remove(player);
    }

    /// Follows up on what an input has changed.
    fn settle(&mut self) {
        if self.stage.phase == Phase::Draining && self.games.running_count() == 0 {
            self.stage.phase = Phase::Stopped;
            self.stage.deadlines.cancel(Timer::Grace);
            for player in self.stage.players.ids() {
                self.part_with(player, Farewell::Shutdown);
            }
            self.stage.emit(Effect::Stopped);
        }
    }
}

#[cfg(test)]
mod tests;
