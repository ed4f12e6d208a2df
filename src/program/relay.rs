//! Carries one game at a time between a server and a [`Process`].

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

use super::dialect::{Dialect, Said, Translator, explain_silence};
use super::process::Process;
use crate::client::{Client, ClientError};
use crate::failure::{Failure, FailureKind};
use crate::model::{GameOptions, Name, Reason, Score};
use crate::protocol::{
    Command, Event, Farewell, GameResult, Refusal, Standpoint, Start, Tracker, Verb,
};
use crate::rules::{Game, Mark, Setup};

/// More unanswered commands than this are a flood.
const MAX_UNANSWERED: usize = 50;
/// How long a program has after a game to ask for the next game, or to exit.
const ASKING_TIME: Duration = Duration::from_millis(400);
/// After this long with no move, the user is told what may be wrong.
const SUSPICIOUS_TIME: Duration = Duration::from_secs(5);
const NO_MOVE: &str = "no move came in time";

/// A relay's connection to its server.
pub trait Link {
    /// The server's next line. This may be cancelled.
    async fn next_line(&mut self) -> Result<String, ClientError>;

    /// Sends a line to the server.
    async fn send_line(&mut self, line: &str) -> Result<(), ClientError>;
}

impl Link for Client {
    async fn next_line(&mut self) -> Result<String, ClientError> {
        Client::next_line(self).await
    }

    async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        Client::send_line(self, line).await
    }
}

/// Which end of a relay has failed.
#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    #[error(transparent)]
    Program(#[from] Failure),
    #[error(transparent)]
    Link(#[from] ClientError),
}

/// On a hub of our own, a connection ends only because of what the program has sent.
impl From<RelayError> for Failure {
    fn from(error: RelayError) -> Failure {
        match error {
            RelayError::Program(failure) => failure,
            RelayError::Link(error) => FailureKind::Client.with(error),
        }
    }
}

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
                    (self.warn)("no move yet. If the program is not thinking, it hangs or forgets to flush its output");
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

    async fn relay_from_program(&mut self, said: Said) -> Result<(), RelayError> {
        if self.askers.len() > MAX_UNANSWERED {
            let flood = FailureKind::Flooded.with("it sends commands without waiting for a TURN");
            return Err(flood.into());
        }
        let (verb, line) = match said {
            Said::Nothing => return Ok(()),
            Said::Choice(verb) => {
                if verb != Verb::Mode && self.asking == Asking::Possible {
                    self.asking = Asking::Done;
                }
                self.askers.push_back(Asker::Unsent(verb));
                return Ok(self.acknowledge().await?);
            }
            Said::Command(verb, line) => (verb, line),
        };
        match verb {
            Verb::Quit => return Err(Failure::from(FailureKind::Exited).into()),
            Verb::Resign | Verb::Leave => self.owed = None,
            Verb::Move => {
                self.process.end_turn();
                match (self.owed.take(), &self.misstep) {
                    // The game ended while the program was thinking.
                    (Some(_), _) if self.tracker.running().is_none() => return Ok(()),
                    (None, Misstep::None) => self.misstep = Misstep::UnaskedMove,
                    _ => {}
                }
            }
            _ => {}
        }
        self.askers.push_back(Asker::Program(verb));
        Ok(self.link.send_line(&line).await?)
    }

    /// Answers the commands that the server was not sent, once their turn has come.
    async fn acknowledge(&mut self) -> Result<(), Failure> {
        while let Some(index) = self.askers.iter().position(|asker| !matches!(asker, Asker::Owner))
            && let Asker::Unsent(verb) = self.askers[index]
        {
            self.askers.remove(index);
            self.pass_on(&Event::Ok(verb, String::new()).to_string()).await?;
        }
        Ok(())
    }

    async fn relay_from_server(&mut self, line: &str) -> Result<Option<RelayStep>, RelayError> {
        let event: Event = line.parse().map_err(ClientError::from)?;
        let mut step = self.follow_game(&event, line).await?;
        match &event {
            // A login brings the result of a game that ended while an earlier run was stopped.
            Event::Result(_) if step.is_none() => return Ok(None),
            Event::Finished { name, place, .. } => {
                step = Some(RelayStep::Finished {
                    name: name.clone(),
                    place: *place,
                    line: line.into(),
                });
                return Ok(step);
            }
            Event::Ok(..) | Event::Err(_) => match (self.askers.pop_front(), &event) {
                (Some(Asker::Owner), Event::Err(refusal)) => {
                    return Ok(Some(RelayStep::Answer(Err(refusal.clone()))));
                }
                (Some(Asker::Owner), _) => return Ok(Some(RelayStep::Answer(Ok(())))),
                (Some(Asker::Program(Verb::Move)), Event::Err(refusal)) => {
                    self.note_refusal(refusal)
                }
                _ => {}
            },
            Event::Turn(turn) => self.owed = Some((Instant::now(), Instant::now() + turn.time)),
            _ => {}
        }

        let text = match (self.scrutiny, &event) {
            (Scrutiny::UnknownLines, _) => format!("WEATHER fine 1 1 wind=3\n{line} future=yes"),
            (Scrutiny::RepeatedBoards, Event::Board(_)) => format!("{line}\n{line}"),
            _ => line.into(),
        };
        self.tell(&text, &event).await?;
        self.acknowledge().await?;

        // Only our own dialect can be told of a refusal, and so try another move.
        let may_try_again =
            self.scrutiny == Scrutiny::None && self.process.program.dialect == Dialect::Noughts;
        match (event, &self.misstep) {
            (Event::Err(_), Misstep::Refused(refusal)) if !may_try_again => {
                Err(Failure::illegal(refusal).into())
            }
            (Event::Bye(farewell), _) => {
                if farewell == Farewell::Unknown {
                    (self.warn)(&format!("the server's last line was {line:?}"));
                }
                Err(ClientError::Dismissed(farewell).into())
            }
            _ => Ok(step),
        }
    }

    /// Keeps up with the game, and tells whether `event` has begun or ended a game.
    async fn follow_game(
        &mut self,
        event: &Event,
        line: &str,
    ) -> Result<Option<RelayStep>, Failure> {
        let before = self.tracker.running().cloned();
        let is_unknown_game = matches!(event, Event::Other(_)) && line.starts_with("START ");
        if is_unknown_game || self.tracker.follow(event).is_err() {
            let why = "the server plays by rules that this noughts does not know. Upgrade noughts";
            return Err(FailureKind::Unsuited.with(why));
        }

        match (event, before, self.tracker.running(), self.tracker.position()) {
            (Event::Start(start), before, ..)
                if before.as_ref().is_none_or(|it| it.game != start.game) =>
            {
                let untold = start.moves.strip_prefix(self.translator.dictated());
                let opening = untold.unwrap_or(&start.moves).to_vec();
                self.process
                    .program
                    .dialect
                    .check(&GameOptions { opening, ..start.setup.into() })?;
                if self.asking == Asking::Done {
                    self.asking = Asking::Possible;
                }
                let _duty = self.process.begin_duty();
                self.translator.get_ready(&mut self.process, Some(start.setup)).await?;
                Ok(Some(RelayStep::Began))
            }
            (Event::Result(result), Some(start), None, Some(game)) => {
                let (game, result) = (game.clone(), GameResult::clone(result));
                let reason = line.split(' ').nth(2).unwrap_or_default().into();
                Ok(Some(RelayStep::Ended(Box::new(Played { start, game, result, reason }))))
            }
            _ => Ok(None),
        }
    }

    fn note_refusal(&mut self, refusal: &Refusal) {
        match (&self.misstep, self.tracker.running()) {
            // A move can cross the opponent's resignation on the way, through no fault of the program.
            (Misstep::None, None) => return,
            (Misstep::Refused(_), _) => {}
            _ => (self.warn)(&Failure::illegal(refusal).cause),
        }
        self.misstep = Misstep::Refused(refusal.clone());
    }
}
