//! Carries one game at a time between a server and a [`Process`].

mod from_program;
mod from_server;
mod link;

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

pub use self::link::{Link, RelayError};
use super::dialect::{Dialect, Said, Translator, explain_silence};
use super::process::Process;
use crate::client::ClientError;
use crate::failure::{Failure, FailureKind};
use crate::model::{GameOptions, Name, Reason, Score};
use crate::protocol::{Command, Event, GameResult, Refusal, Standpoint, Start, Tracker, Verb};
use crate::rules::{Game, Mark, Setup};

/// How long a program has after a game to ask for the next game, or to exit.
const ASKING_TIME: Duration = Duration::from_millis(400);
/// After this long with no move, the user is told what may be wrong.
const SUSPICIOUS_TIME: Duration = Duration::from_secs(5);
const NO_MOVE: &str = "no move came in time";

/// How a relay tests its program. Under any test, a refused or unasked move is a failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Scrutiny {
    None,
    /// The program reads the server's lines as they are.
    Plain,
    /// The program also reads lines and fields that it cannot know.
    UnknownLines,
    /// The program reads each `BOARD` twice.
    RepeatedBoards,
}

/// A game that is over.
pub struct Played {
    pub start: Start,
    pub game: Game,
    pub result: GameResult,
    /// The server's word for the reason, which this version may not know.
    pub reason: String,
}

impl Played {
    /// Adds this game to the program's `score`.
    pub fn count_in(&self, score: &mut Score) {
        if let Some(mark) = self.start.side.mark() {
            score.count(mark, self.result.ending.verdict);
        }
    }
}

/// What a relay stops for, so that its owner can act.
pub enum RelayStep {
    /// The server has answered a [request](Relay::request).
    Answer(Result<(), Refusal>),
    Began,
    Ended(Box<Played>),
    /// A tournament is over. The program reads `line` only if it is [passed on](Relay::pass_on).
    Finished {
        name: Name,
        place: usize,
        line: String,
    },
}

/// Who is waiting for an answer.
enum Asker {
    Owner,
    Program(Verb),
    /// The program, for a command that the server was not sent.
    Unsent(Verb),
}

/// Whether the program asks for its next game itself, as with `AGAIN`.
#[derive(PartialEq)]
enum Asking {
    Possible,
    Done,
    /// The program has let one chance go by, and is not waited for again.
    Never,
}

/// What the program has done wrong in this game, short of losing it.
enum Misstep {
    None,
    UnaskedMove,
    Refused(Refusal),
}

/// A program at one end, and a server at the other.
pub struct Relay<L> {
    pub link: L,
    pub process: Process,
    pub scrutiny: Scrutiny,
    /// Is told of trouble that does not end the game.
    pub warn: fn(&str),
    translator: Box<dyn Translator>,
    /// In the order in which the server will answer.
    askers: VecDeque<Asker>,
    tracker: Tracker,
    /// When the move that the program owes was asked for, and when it is due.
    owed: Option<(Instant, Instant)>,
    /// How long a move may take before a warning. `None` once the user has been warned.
    patience: Option<Duration>,
    asking: Asking,
    misstep: Misstep,
}

impl<L: Link> Relay<L> {
    /// A relay whose program has not been started.
    pub fn new(link: L, process: Process) -> Relay<L> {
        Relay {
            link,
            translator: process.program.dialect.translator(),
            process,
            scrutiny: Scrutiny::None,
            warn: |_| {},
            askers: VecDeque::new(),
            tracker: Tracker::default(),
            owed: None,
            patience: Some(SUSPICIOUS_TIME),
            asking: Asking::Possible,
            misstep: Misstep::None,
        }
    }

    /// The position of the running game, or else of the last game.
    pub fn position(&self) -> Option<&Game> {
        self.tracker.position()
    }

    /// Goes on over a new connection.
    pub fn relink(&mut self, link: L) {
        self.link = link;
        self.askers.clear();
    }

    /// Kills the program, and forgets its game and its connection.
    pub fn start_afresh(&mut self, link: L) {
        self.process.kill();
        self.relink(link);
        (self.tracker, self.owed) = Default::default();
        (self.asking, self.misstep) = (Asking::Possible, Misstep::None);
    }

    /// Gets the program ready for a new game, unless it is in a game. This is charged to no clock.
    pub async fn get_ready(&mut self, setup: Option<Setup>) -> Result<(), Failure> {
        if self.tracker.running().is_some() {
            return Ok(());
        }
        let _duty = self.process.begin_duty();
        self.translator.get_ready(&mut self.process, setup).await
    }

    /// Gets the program ready to play `mark` in this game, and leads it through the opening if need be.
    pub async fn prepare(&mut self, options: &GameOptions, mark: Mark) -> Result<(), Failure> {
        self.get_ready(Some(options.setup)).await?;
        self.translator.dictate(&mut self.process, &options.opening, mark).await
    }

    /// Asks the program to exit, and kills it if it has not done so after a moment.
    pub async fn retire(&mut self) {
        let _duty = self.process.begin_duty();
        let _ = self.translator.dismiss(&mut self.process).await;
        self.process.kill();
    }

    /// Sends a command of the owner's. The program does not read the answer.
    pub async fn request(&mut self, command: &Command) -> Result<(), ClientError> {
        self.askers.push_back(Asker::Owner);
        self.link.send_line(&command.to_string()).await
    }

    /// Relays until a game has ended, and [judges](Relay::judge) the program's part in it.
    pub async fn play(&mut self) -> Result<Played, RelayError> {
        loop {
            match self.step().await? {
                RelayStep::Answer(answer) => answer.map_err(ClientError::Refused)?,
                RelayStep::Ended(played) => {
                    return Ok(self.judge(&played).await.map(|()| *played)?);
                }
                RelayStep::Began | RelayStep::Finished { .. } => {}
            }
        }
    }

    /// Relays until something happens that the owner may want to act on.
    pub async fn step(&mut self) -> Result<RelayStep, RelayError> {
        loop {
            let alarm = self.owed.zip(self.patience).map(|((asked, _), time)| asked + time);
            tokio::select! {
                biased;
                line = self.link.next_line() => {
                    if let Some(step) = self.relay_from_server(&line?).await? {
                        return Ok(step);
                    }
                }
                said = self.translator.hear(&mut self.process) => self.relay_from_program(said?).await?,
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {
                    self.patience = None;
                    (self.warn)("no move yet. If the program is not still thinking, it is stuck or forgets to flush its output");
                }
            }
        }
    }

    /// Fails if the program lost this game by its own fault.
    pub async fn judge(&mut self, played: &Played) -> Result<(), Failure> {
        let misstep = std::mem::replace(&mut self.misstep, Misstep::None);
        match (played.result.you, played.result.ending.reason, misstep) {
            (Standpoint::Loss, Reason::Illegal, Misstep::Refused(refusal)) => {
                Err(Failure::illegal(&refusal))
            }
            (Standpoint::Loss, Reason::Timeout, _) if self.owed.take().is_some() => {
                Err(explain_silence(&mut *self.translator, &mut self.process, NO_MOVE).await)
            }
            (Standpoint::Loss, Reason::Timeout, _) => Err(FailureKind::Late.into()),
            (.., Misstep::UnaskedMove) if self.scrutiny != Scrutiny::None => {
                Err(FailureKind::OutOfTurn.into())
            }
            _ => Ok(()),
        }
    }

    /// Lets the program finish with its last game, so that no late move lands in the next game.
    pub async fn settle(&mut self) -> Result<(), RelayError> {
        let dialect = self.process.program.dialect;
        if self.tracker.position().is_none() || dialect.starts_for_each_game() {
            self.owed = None;
            return Ok(());
        }
        let _duty = self.process.begin_duty();
        let asking_ends = Instant::now() + ASKING_TIME;
        loop {
            let deadline = match self.owed {
                Some((_, due)) => due,
                None if dialect == Dialect::Noughts && self.asking == Asking::Possible => {
                    asking_ends
                }
                None => return Ok(()),
            };
            match timeout_at(deadline, self.translator.hear(&mut self.process)).await {
                Ok(
                    Err(Failure { kind: FailureKind::Exited, .. })
                    | Ok(Said::Command(Verb::Quit, _)),
                ) => {
                    return Err(Failure::from(FailureKind::HungUp).into());
                }
                Ok(said) => self.relay_from_program(said?).await?,
                Err(_) if self.owed.take().is_some() => {
                    let translator = &mut *self.translator;
                    return Err(explain_silence(translator, &mut self.process, NO_MOVE)
                        .await
                        .into());
                }
                Err(_) => self.asking = Asking::Never,
            }
        }
    }

    /// Waits for a move that can no longer be sent, and drops it. The server will ask for it again.
    pub async fn drop_owed_move(&mut self) -> Result<(), Failure> {
        while let Some((_, due)) = self.owed {
            let said = timeout_at(due, self.translator.hear(&mut self.process)).await;
            if let Said::Command(Verb::Move, _) =
                said.map_err(|_| FailureKind::Hung.with(NO_MOVE))??
            {
                self.owed = None;
            }
        }
        Ok(())
    }

    /// Lets the program read a line that changes nothing in its game.
    pub async fn pass_on(&mut self, line: &str) -> Result<(), Failure> {
        self.tell(line, &Event::Other(line.into())).await
    }

    async fn tell(&mut self, line: &str, event: &Event) -> Result<(), Failure> {
        // Any line lets the program run for a moment, in which to read it.
        let _duty = self.process.begin_duty();
        let game = self.tracker.position();
        match event {
            Event::Turn(_) => self.process.begin_turn(game.map(|game| game.moves().len())),
            Event::Result(_) => self.process.end_turn(),
            _ => {}
        }
        self.translator.tell(&mut self.process, line, event, game).await
    }
}
