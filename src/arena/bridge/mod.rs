//! Carries one game at a time between a daemon and an [`Engine`].

mod entry;
mod link;

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use self::entry::TournamentEntry;
use super::dialect::{Dialect, ProgramOutput};
use super::error::ProgramError;
use super::program::Engine;
use crate::client::{Client, ClientError};
use crate::model::{GameOptions, Name, Reason};
use crate::protocol::{
    Command, ErrorCode, Event, Farewell, GameResult, Refusal, Standpoint, Start, Tracker, Verb,
};
use crate::rules::{Game, Setup};

pub use self::link::Link;

/// More unanswered commands than this are a flood.
const MAX_UNANSWERED: usize = 50;
/// How long a program that may ask for the next game itself, or hang up, is given to do so.
/// One that lets this time pass is not waited for again.
const ASKING_TIME: Duration = Duration::from_millis(400);
/// After this long with no move, the user is told what may be wrong.
const SUSPICIOUS_TIME: Duration = Duration::from_secs(5);

/// The symptom of a program that has lost on time.
pub const NO_MOVE: &str = "no move came in time";

/// What the bridge adds to the server's lines, to see whether a program bears it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Noise {
    #[default]
    None,
    UnknownLinesAndFields,
    RepeatedBoards,
}

/// Whom an answer is for, in the order in which they asked.
enum Sender {
    Bridge,
    Program(Verb),
    /// The program, for a command that the server was not sent.
    Nobody(Verb),
}

pub struct Played {
    pub start: Start,
    /// `None` if this version does not know its rules.
    pub game: Option<Game>,
    pub result: GameResult,
    /// The server's word for the reason, which this version may not know.
    pub reason: String,
}

pub enum Ended {
    Game(Box<Played>),
    /// With the program's place in it.
    Tournament(Name, usize),
}

pub struct Bridge<L = Client> {
    pub client: L,
    pub engine: Engine,
    pub noise: Noise,
    /// Whether the first refused or unasked move is a [`ProgramError`].
    pub is_exacting: bool,
    pub warn: fn(&str),

    /// Whether the server has taken a choice of ours on this connection, for `AGAIN` to repeat.
    pub has_chosen: bool,
    senders: VecDeque<Sender>,
    tracker: Tracker,
    entry: Option<TournamentEntry>,
    /// When the move that the program owes was asked for, and is due.
    owed: Option<(Instant, Instant)>,
    refusal: Option<Refusal>,
    has_moved_unasked: bool,
    has_been_warned: bool,
    /// Until it lets a chance go by, a program may be one that says `AGAIN` itself.
    may_ask_itself: bool,
    has_asked: bool,
}

impl<L: Link> Bridge<L> {
    pub fn new(client: L, engine: Engine) -> Bridge<L> {
        Bridge {
            may_ask_itself: engine.dialect() == Dialect::Noughts,
            client,
            engine,
            noise: Noise::None,
            is_exacting: false,
            warn: |_| {},

            has_chosen: false,
            senders: VecDeque::new(),
            tracker: Tracker::default(),
            entry: None,
            owed: None,
            refusal: None,
            has_moved_unasked: false,
            has_been_warned: false,
            has_asked: false,
        }
    }

    /// Readies the program, and only then asks for a game, so that its start-up costs it no time.
    pub async fn ask_for_game(
        &mut self,
        choice: &Command,
        setup: Option<Setup>,
    ) -> Result<(), ProgramError> {
        if self.tracker.running().is_none() {
            self.engine.get_ready(setup).await?;
        }
        if let (Command::Enter(name), None) = (choice, &self.entry) {
            self.entry = Some(TournamentEntry::new(name.clone()));
        }
        self.senders.push_back(Sender::Bridge);
        Ok(self.client.send_line(&choice.to_string()).await?)
    }

    /// Relays until a game has ended.
    pub async fn play(&mut self) -> Result<Played, ProgramError> {
        loop {
            if let Ended::Game(played) = self.play_on().await? {
                return Ok(*played);
            }
        }
    }

    /// Relays until a game or the tournament has ended, and judges the program's part in a game.
    pub async fn play_on(&mut self) -> Result<Ended, ProgramError> {
        let ended = self.relay().await?;
        if let Ended::Game(played) = &ended {
            self.judge(played).await?;
        }
        Ok(ended)
    }

    /// Relays until a game or the tournament has ended.
    pub async fn relay(&mut self) -> Result<Ended, ProgramError> {
        loop {
            let alarm = self
                .owed
                .filter(|_| !self.has_been_warned)
                .map(|(asked, _)| asked + SUSPICIOUS_TIME);
            tokio::select! {
                biased;
                line = self.client.next_line() => {
                    if let Some(ended) = self.relay_from_server(&line?).await? {
                        return Ok(ended);
                    }
                }
                output = self.engine.hear() => self.relay_from_program(output?).await?,
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {
                    self.has_been_warned = true;
                    (self.warn)("no move yet. If the program is not thinking, it hangs or forgets to flush its output");
                }
            }
        }
    }

    /// Lets the program finish with the last game, so that no move of it lands in the next.
    pub async fn settle(&mut self) -> Result<(), ProgramError> {
        // Its process ends with its game.
        if self.engine.dialect() == Dialect::Codingame {
            self.owed = None;
        }
        let _duty = self.engine.begin_duty();
        let asking_ends = Instant::now() + ASKING_TIME;
        loop {
            let deadline = match self.owed {
                Some((_, due)) => due,
                None if self.may_ask_itself && !self.has_asked => asking_ends,
                None => return Ok(()),
            };
            match tokio::time::timeout_at(deadline, self.engine.hear()).await {
                Ok(Err(ProgramError::Exited) | Ok(ProgramOutput::Command(Verb::Quit, _))) => {
                    return Err(ProgramError::HungUp);
                }
                Ok(output) => self.relay_from_program(output?).await?,
                Err(_) if self.owed.take().is_some() => {
                    return Err(self.engine.explain_silence(NO_MOVE).await);
                }
                Err(_) => self.may_ask_itself = false,
            }
        }
    }

    /// Waits for a move that can no longer be sent, as the server will ask for it again.
    pub async fn drop_owed_move(&mut self) -> Result<(), ProgramError> {
        while let Some((_, due)) = self.owed {
            let output = tokio::time::timeout_at(due, self.engine.hear())
                .await
                .map_err(|_| ProgramError::Hung(NO_MOVE))?;
            if let ProgramOutput::Command(Verb::Move, _) = output? {
                self.owed = None;
            }
        }
        Ok(())
    }

    /// Goes on over a new connection.
    pub fn relink(&mut self, client: L) {
        self.client = client;
        self.has_chosen = false;
        self.senders.clear();
    }

    /// Kills the program, and forgets its game and its connection.
    pub fn start_afresh(&mut self, client: L) {
        self.engine.kill();
        self.relink(client);
        self.may_ask_itself = self.engine.dialect() == Dialect::Noughts;
        self.tracker = Tracker::default();
        self.owed = None;
        self.refusal = None;
        self.has_moved_unasked = false;
    }

    async fn relay_from_program(&mut self, output: ProgramOutput) -> Result<(), ProgramError> {
        if self.senders.len() > MAX_UNANSWERED {
            return Err(ProgramError::Flooded("it sends commands without waiting for a TURN"));
        }
        match output {
            ProgramOutput::Nothing => Ok(()),
            ProgramOutput::Taken(verb) => {
                self.has_asked |= verb != Verb::Mode;
                self.senders.push_back(Sender::Nobody(verb));
                self.acknowledge().await
            }
            ProgramOutput::Command(Verb::Quit, _) => Err(ProgramError::Exited),
            ProgramOutput::Command(verb, line) => {
                let was_owed = verb == Verb::Move && self.owed.take().is_some();
                if matches!(verb, Verb::Resign | Verb::Leave) {
                    self.owed = None;
                }
                self.has_moved_unasked |= verb == Verb::Move && !was_owed;
                if was_owed && self.tracker.running().is_none() {
                    return Ok(());
                }
                self.senders.push_back(Sender::Program(verb));
                Ok(self.client.send_line(&line).await?)
            }
        }
    }

    /// Answers the commands that the server was not sent, once their turn has come.
    async fn acknowledge(&mut self) -> Result<(), ProgramError> {
        let is_for_program = |sender: &Sender| !matches!(sender, Sender::Bridge);
        while let Some(index) = self.senders.iter().position(is_for_program)
            && let Sender::Nobody(verb) = self.senders[index]
        {
            self.senders.remove(index);
            let answer = Event::Ok(verb, String::new());
            self.engine.tell(&answer.to_string(), &answer, None).await?;
        }
        Ok(())
    }

    async fn relay_from_server(&mut self, line: &str) -> Result<Option<Ended>, ProgramError> {
        let event: Event = line.parse().map_err(ClientError::from)?;
        if let Event::Err(Refusal { code: ErrorCode::NotFound, .. }) = event
            && let Some((name, place)) =
                self.entry.as_ref().and_then(TournamentEntry::end_before_entry)
        {
            return Ok(Some(Ended::Tournament(name, place)));
        }
        let before = self.tracker.running().cloned();
        self.track(&event, before.as_ref()).await?;
        let ended_game = before.filter(|_| self.tracker.running().is_none());
        let is_for_program = match event {
            // A login brings the news of what ended while an earlier run was stopped.
            Event::Result(_) => ended_game.is_some(),
            _ => self.follow(&event)?,
        };
        if is_for_program {
            let text = match (self.noise, &event) {
                (Noise::UnknownLinesAndFields, _) => {
                    format!("WEATHER fine 1 1 wind=3\n{line} future=yes")
                }
                (Noise::RepeatedBoards, Event::Board(_)) => format!("{line}\n{line}"),
                _ => line.into(),
            };
            self.engine.tell(&text, &event, self.tracker.position()).await?;
            self.acknowledge().await?;
        }
        // Only the wire's own dialect can be told of a refusal, and so try another move.
        let is_fatal = self.is_exacting || self.engine.dialect() != Dialect::Noughts;
        match event {
            Event::Err(refusal) if is_fatal && self.refusal.is_some() => {
                Err(ProgramError::Illegal(refusal))
            }
            Event::Bye(farewell) => {
                if farewell == Farewell::Unknown {
                    (self.warn)(&format!("the server's last line was {line:?}"));
                }
                Err(ClientError::Dismissed(farewell).into())
            }
            Event::Result(result) => Ok(ended_game.map(|start| {
                let game = self.tracker.position().cloned();
                let reason = line.split(' ').nth(2).unwrap_or_default().into();
                Ended::Game(Box::new(Played { start, game, result: *result, reason }))
            })),
            Event::Finished { name, place, .. } if is_for_program => {
                Ok(Some(Ended::Tournament(name, place)))
            }
            _ => Ok(None),
        }
    }

    /// Keeps up with all but the game, and tells whether the program should hear of `event`.
    fn follow(&mut self, event: &Event) -> Result<bool, ProgramError> {
        match event {
            Event::Ok(..) | Event::Err(_) => match (self.senders.pop_front(), event) {
                // A seat that has been taken back is as good as the game that was asked for.
                (Some(Sender::Bridge), Event::Err(refusal))
                    if refusal.code != ErrorCode::InGame =>
                {
                    return Err(ClientError::Refused(refusal.clone()).into());
                }
                (Some(Sender::Bridge), answer) => {
                    if let Event::Ok(..) = answer {
                        self.has_chosen = true;
                        self.accept_entry();
                    }
                    return Ok(false);
                }
                (Some(Sender::Program(Verb::Move)), Event::Err(refusal)) => {
                    self.note_refusal(refusal)
                }
                _ => {}
            },
            Event::Finished { name, place, .. } => {
                return Ok(self
                    .entry
                    .as_mut()
                    .is_some_and(|entry| entry.is_ended_by(name, *place)));
            }
            Event::Turn(turn) => self.owed = Some((Instant::now(), Instant::now() + turn.time)),
            _ => {}
        }
        Ok(true)
    }

    /// Keeps up with the game, which `before` this event was that one, and readies the program for a new one.
    async fn track(&mut self, event: &Event, before: Option<&Start>) -> Result<(), ProgramError> {
        // A move that our rules refuse leaves no position, like rules that we do not know.
        let _ = self.tracker.follow(event);
        let Some(start) = self.tracker.running() else { return Ok(()) };
        if self.tracker.position().is_none() {
            self.engine.dialect().check_unknown_rules()?;
        }
        if before.is_none_or(|before| before.game != start.game) {
            self.has_asked = false;
            let options = GameOptions {
                opening: self.engine.untold(&start.moves).to_vec(),
                ..start.setup.into()
            };
            self.engine.dialect().check(&options)?;
            self.engine.get_ready(Some(start.setup)).await?;
            self.accept_entry();
        }
        Ok(())
    }

    fn accept_entry(&mut self) {
        if let Some(entry) = &mut self.entry {
            entry.accept();
        }
    }

    fn note_refusal(&mut self, refusal: &Refusal) {
        // A move can cross the opponent's resignation on the way, through no fault of the program.
        if self.tracker.running().is_some() || self.has_moved_unasked {
            if self.refusal.is_none() && !self.is_exacting {
                (self.warn)(&ProgramError::Illegal(refusal.clone()).to_string());
            }
            self.refusal = Some(refusal.clone());
        }
    }

    /// A game that the program lost by its own fault is an error.
    pub async fn judge(&mut self, played: &Played) -> Result<(), ProgramError> {
        let refusal = self.refusal.take();
        let has_moved_unasked = std::mem::take(&mut self.has_moved_unasked);
        match (played.result.you, played.result.ending.reason, refusal) {
            (Standpoint::Loss, Reason::Illegal, Some(refusal)) => {
                Err(ProgramError::Illegal(refusal))
            }
            (Standpoint::Loss, Reason::Timeout, _) if self.owed.take().is_some() => {
                Err(self.engine.explain_silence(NO_MOVE).await)
            }
            (Standpoint::Loss, Reason::Timeout, _) => Err(ProgramError::Late),
            _ if has_moved_unasked && self.is_exacting => Err(ProgramError::OutOfTurn),
            _ => Ok(()),
        }
    }
}
