//! A program and its dialect: when it is started, what it is told, and what its lines mean.

mod process;
mod stderr;

use std::time::Duration;

use tokio::time::timeout;

use self::process::{EXIT_TIME, Process};
use super::dialect::gomocup::{self, Reply};
use super::dialect::{self, Dialect, ProgramOutput, codingame};
use super::error::ProgramError;
use crate::model::Name;
use crate::protocol::{Command, Event, Target};
use crate::rules::{Game, Setup};

pub use self::stderr::Stderr;

/// How long a program has to start up, which is charged to no move.
const START_TIME: Duration = Duration::from_secs(10);
/// How long after its time a move is still taken for slow, and not for held back in a buffer.
const LATE_TIME: Duration = Duration::from_millis(1000);
/// More lines than this between two turns are a flood.
const MAX_LINES_PER_TURN: usize = 10_000;

#[derive(Clone)]
pub struct EngineSpec {
    pub command: Vec<String>,
    pub dialect: Dialect,
    /// The most that a Gomocup engine is told it may think, however much time it has.
    pub think: Duration,
    pub stderr: Stderr,
    pub is_traced: bool,
}

pub struct Engine {
    spec: EngineSpec,
    name: Name,
    process: Option<Process>,
    /// Whether the program has been asked for a move since it was last made ready.
    has_played: bool,
    /// The game for which a Gomocup engine is set up.
    set_up_for: Option<Setup>,
    /// How many of this game's moves a Gomocup engine knows.
    known_moves: usize,
    /// A Gomocup engine's suggestion, which it must be told to play.
    suggestion: Option<Target>,
    lines_this_turn: usize,
}

impl Engine {
    pub fn new(spec: EngineSpec, name: Name) -> Engine {
        Engine {
            spec,
            name,
            process: None,
            has_played: false,
            set_up_for: None,
            known_moves: 0,
            suggestion: None,
            lines_this_turn: 0,
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.spec.dialect
    }

    pub fn exchange(&self) -> Vec<String> {
        self.process.as_ref().map(Process::exchange).unwrap_or_default()
    }

    /// Kills the program. The next game starts it again.
    pub fn kill(&mut self) {
        *self = Engine::new(self.spec.clone(), self.name.clone());
    }

    /// Lets the program end in its own way, for a moment.
    pub async fn retire(&mut self) {
        if let Some(program) = &mut self.process {
            match self.spec.dialect {
                Dialect::Gomocup => drop(program.write(gomocup::END).await),
                _ => program.close_input(),
            }
            program.wait_for_exit().await;
        }
        self.kill();
    }

    /// Gets the program ready for a new game, of this `setup` if that is known yet.
    pub async fn get_ready(&mut self, setup: Option<Setup>) -> Result<(), ProgramError> {
        match timeout(START_TIME, self.start_up(setup)).await {
            Ok(ready) => ready,
            Err(_) if self.spec.dialect == Dialect::Gomocup => {
                Err(self.explain_silence("it did not answer START").await)
            }
            Err(_) => {
                Err(ProgramError::Hung("it did not start to read its input within 10 seconds"))
            }
        }
    }

    async fn start_up(&mut self, setup: Option<Setup>) -> Result<(), ProgramError> {
        let setup = setup.or(self.set_up_for);
        let is_used = std::mem::take(&mut self.has_played);
        match self.spec.dialect {
            Dialect::Codingame if is_used => self.kill(),
            Dialect::Gomocup
                if is_used || self.set_up_for.is_some_and(|old| Some(old) != setup) =>
            {
                self.known_moves = 0;
                if self.set_up_for != setup
                    || !self.handshake(gomocup::RESTART).await.unwrap_or(false)
                {
                    self.retire().await;
                }
            }
            _ => {}
        }
        if self.process.is_none() {
            let program = self.process.insert(Process::start(
                &self.spec.command,
                &self.spec.stderr,
                self.spec.is_traced,
            )?);
            if self.spec.dialect == Dialect::Noughts {
                program.write(&format!("{}\n", Event::Hello(self.name.clone()))).await?;
                program.has_read_its_input().await;
            }
        }
        if let (Dialect::Gomocup, None, Some(setup)) = (self.spec.dialect, self.set_up_for, setup) {
            if !self.handshake(&gomocup::start(setup.size())).await? {
                return Err(ProgramError::Declined(format!(
                    "UNKNOWN, to a board of {}",
                    setup.size()
                )));
            }
            self.set_up_for = Some(setup);
        }
        Ok(())
    }

    /// Tells whether a Gomocup engine knows this command.
    async fn handshake(&mut self, command: &str) -> Result<bool, ProgramError> {
        self.write(command).await?;
        loop {
            match gomocup::read(&self.read().await?)? {
                Reply::Ok => return Ok(true),
                Reply::Unknown => return Ok(false),
                _ => {}
            }
        }
    }

    /// Passes on the server's `line`, which means `event` and leaves the game at `game`.
    pub async fn tell(
        &mut self,
        line: &str,
        event: &Event,
        game: Option<&Game>,
    ) -> Result<(), ProgramError> {
        if let Event::Turn(_) = event {
            self.has_played = true;
            self.lines_this_turn = 0;
        }
        let text = match (self.spec.dialect, event, game) {
            (Dialect::Noughts, ..) => format!("{line}\n"),
            (Dialect::Codingame, Event::Turn(_), Some(game)) => codingame::ask(game),
            (Dialect::Gomocup, Event::Turn(turn), Some(game)) => {
                let known = std::mem::replace(&mut self.known_moves, game.moves().len() + 1);
                self.suggestion.take().map(gomocup::play).unwrap_or_default()
                    + &gomocup::ask(game, turn, known, self.spec.think)
            }
            (Dialect::Gomocup, Event::Moved(..), _) => {
                self.suggestion.take().map(gomocup::play).unwrap_or_default()
            }
            _ => return Ok(()),
        };
        self.write(&text).await
    }

    /// The meaning of the program's next line. This may be cancelled.
    pub async fn hear(&mut self) -> Result<ProgramOutput, ProgramError> {
        let line = self.read().await?;
        let target = match self.spec.dialect {
            Dialect::Noughts => return dialect::read_native(&line),
            Dialect::Codingame => codingame::read(&line)?,
            Dialect::Gomocup => match gomocup::read(&line)? {
                Reply::Move(target) => target,
                Reply::Suggestion(target) => *self.suggestion.insert(target),
                Reply::Remark | Reply::Ok | Reply::Unknown => return Ok(ProgramOutput::Nothing),
            },
        };
        Ok(Command::Move(target).into())
    }

    /// Finds out why an answer has not come. Closing its input makes a program flush as it exits.
    pub async fn explain_silence(&mut self, symptom: &'static str) -> ProgramError {
        match timeout(LATE_TIME, self.next_command()).await {
            Ok(Ok(())) => return ProgramError::Late,
            Ok(Err(error)) => return error,
            Err(_) => {}
        }
        if let Some(program) = &mut self.process {
            program.close_input();
        }
        // One that was only slow writes its line and then exits, but not this soon.
        match timeout(EXIT_TIME / 4, self.read()).await {
            Ok(Ok(_)) => ProgramError::Unflushed,
            _ => ProgramError::Hung(symptom),
        }
    }

    async fn next_command(&mut self) -> Result<(), ProgramError> {
        while !matches!(self.hear().await?, ProgramOutput::Command(..)) {}
        Ok(())
    }

    async fn write(&mut self, text: &str) -> Result<(), ProgramError> {
        self.process.as_mut().ok_or(ProgramError::Exited)?.write(text).await
    }

    async fn read(&mut self) -> Result<String, ProgramError> {
        let line = self.process.as_mut().ok_or(ProgramError::Exited)?.read().await?;
        self.lines_this_turn += 1;
        if self.lines_this_turn > MAX_LINES_PER_TURN {
            return Err(ProgramError::Flooded("over 10,000 lines came in one turn"));
        }
        Ok(line)
    }
}
