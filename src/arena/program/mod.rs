//! A program and its dialect: when it is started, what it is told, and what its lines mean.

mod gomocup;
mod lenience;
mod notes;
mod orphans;
mod process;
mod processes;
mod restraint;
mod sandbox;
pub mod sources;
mod stderr;
mod time_limit;
mod watchdog;

use std::sync::Arc;
use std::time::Duration;

use self::gomocup::{Conversation, Habits};
use self::lenience::Lenience;
use self::process::{EXIT_TIME, Process};
use self::stderr::Tail;
use self::time_limit::within;
use super::dialect::{self, Dialect, ProgramOutput, codingame};
use super::error::ProgramError;
use crate::model::Name;
use crate::protocol::{Command, Event, Target, Verb};
use crate::rules::{Cell, Game, Mark, Setup};

use self::notes::Notes;
pub use self::orphans::Subreaper;
pub use self::process::DESCRIPTORS_PER_PROCESS;
pub use self::processes::usable_cores;
pub use self::restraint::{Duty, Restraint};
pub use self::sandbox::{Access, Launch, Sandbox, Workplace, is_toolchain};
pub use self::stderr::Stderr;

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
    /// How long it has to start up, which is charged to no move.
    pub start_time: Duration,
    pub stderr: Stderr,
    pub is_traced: bool,
    pub workplace: Workplace,
    pub conduct: Conduct,
}

/// How far a program is trusted. By default it has our own rights, and must print nothing but commands.
#[derive(Clone, Default)]
pub struct Conduct {
    pub sandbox: Option<Arc<Sandbox>>,
    /// With this, the number of its processes is bounded too.
    pub max_memory_mb: Option<u64>,
    pub is_lenient: bool,
}

/// Runs a command that plays no game, such as a compiler. One that takes longer than `time` is late.
/// An error comes with the end of its standard error.
pub async fn run_to_end(spec: &EngineSpec, time: Duration) -> Result<(), (ProgramError, String)> {
    let tail = Tail::default();
    let running = async {
        let mut process = Process::start(spec, &tail, None)?;
        process.close_input();
        within(time, process.wait()).await.unwrap_or(Err(ProgramError::Late))
    };
    running.await.map_err(|error| (error, tail.take()))
}

pub struct Engine {
    spec: EngineSpec,
    name: Name,
    process: Option<Process>,
    /// Whether the program has been asked for a move since it was last made ready.
    has_played: bool,
    /// The opening through which a CodinGame bot has been led.
    dictated: Vec<Cell>,
    lines_this_turn: usize,
    /// The last line of no meaning that came while a Gomocup engine's `OK` was awaited.
    banner: Option<String>,
    gomocup: Conversation,
    habits: Habits,
    lenience: Lenience,
    notes: Notes,
    stderr_tail: Tail,
    restraint: Option<Arc<Restraint>>,
    /// Lasts while it owes a move.
    turn: Option<Duty>,
}

impl Engine {
    pub fn new(spec: EngineSpec, name: Name) -> Engine {
        Engine {
            spec,
            name,
            process: None,
            has_played: false,
            dictated: Vec::new(),
            lines_this_turn: 0,
            banner: None,
            gomocup: Conversation::default(),
            habits: Habits::default(),
            lenience: Lenience::default(),
            notes: Notes::default(),
            stderr_tail: Tail::default(),
            restraint: None,
            turn: None,
        }
    }

    /// This engine, kept from taking other programs' time.
    pub fn under(self, restraint: Arc<Restraint>) -> Engine {
        Engine { restraint: Some(restraint), ..self }
    }

    /// Lets it run, even out of turn, until the result is dropped.
    pub fn begin_duty(&self) -> Option<Duty> {
        self.restraint.as_ref().map(Restraint::begin_duty)
    }

    pub fn dialect(&self) -> Dialect {
        self.spec.dialect
    }

    pub fn exchange(&self) -> Vec<String> {
        self.process.as_ref().map(Process::exchange).unwrap_or_default()
    }

    /// What it has said, and the end of its standard error, since this was last asked.
    pub fn take_notes(&mut self) -> (Notes, String) {
        (std::mem::take(&mut self.notes), self.stderr_tail.take())
    }

    /// The first line that has been passed over since this was last asked.
    pub fn take_passed_over(&mut self) -> Option<String> {
        self.lenience.passed_over.take()
    }

    /// Kills the program. The next game starts it again.
    pub fn kill(&mut self) {
        self.process = None;
        self.turn = None;
        self.has_played = false;
        self.dictated.clear();
        self.lines_this_turn = 0;
        self.banner = None;
        self.gomocup = Conversation::default();
    }

    /// Lets the program end in its own way, for a moment.
    pub async fn retire(&mut self) {
        let _duty = self.begin_duty();
        if let Some(program) = &mut self.process {
            match self.spec.dialect {
                Dialect::Gomocup => drop(program.write(dialect::gomocup::END).await),
                Dialect::Noughts => program.close_input(),
                // It expects to be killed, and may spin once its input ends.
                Dialect::Codingame => return self.kill(),
            }
            program.wait_for_exit().await;
        }
        self.kill();
    }

    /// Gets the program ready for a new game, of this `setup` if that is known yet.
    pub async fn get_ready(&mut self, setup: Option<Setup>) -> Result<(), ProgramError> {
        let _duty = self.begin_duty();
        let setup = setup.or(self.gomocup.set_up_for);
        let is_used = std::mem::take(&mut self.has_played);
        let is_set_up_otherwise = self.gomocup.set_up_for.is_some_and(|old| Some(old) != setup);
        match self.spec.dialect {
            Dialect::Codingame if is_used => self.kill(),
            Dialect::Gomocup if is_used || is_set_up_otherwise => self.restart_gomocup(setup).await,
            _ => {}
        }
        if let Some(ready) = within(self.spec.start_time, self.start_up(setup)).await {
            return ready;
        }
        if self.spec.dialect != Dialect::Gomocup {
            return Err(ProgramError::SlowStart("start to read its input", self.spec.start_time));
        }
        if let Some(line) = &self.banner {
            return Err(ProgramError::garbage(line, "the OK that START wants"));
        }
        Err(match self.explain_silence("").await {
            ProgramError::Hung(_) | ProgramError::Late => {
                ProgramError::SlowStart("answer START", self.spec.start_time)
            }
            other => other,
        })
    }

    async fn start_up(&mut self, setup: Option<Setup>) -> Result<(), ProgramError> {
        if self.process.is_none() {
            // Nothing shows that a CodinGame bot has started up but its first move.
            self.turn = self.begin_duty().filter(|_| self.spec.dialect == Dialect::Codingame);
            let started = Process::start(&self.spec, &self.stderr_tail, self.restraint.clone());
            let program = self.process.insert(started?);
            if self.spec.dialect == Dialect::Noughts {
                program.write(&format!("{}\n", Event::Hello(self.name.clone()))).await?;
                program.has_read_its_input().await;
            }
        }
        match (self.spec.dialect, self.gomocup.set_up_for, setup) {
            (Dialect::Gomocup, None, Some(setup)) => self.start_gomocup(setup).await,
            _ => Ok(()),
        }
    }

    /// Leads a CodinGame bot that is ready to play `mark` through an opening, off its clock, in
    /// turns that have one legal move. Other programs are told the opening as the game starts.
    pub async fn dictate(&mut self, opening: &[Cell], mark: Mark) -> Result<(), ProgramError> {
        if self.spec.dialect != Dialect::Codingame {
            return Ok(());
        }
        self.dictated = opening.to_vec();
        for (index, cell) in
            opening.iter().enumerate().skip(usize::from(mark == Mark::O)).step_by(2)
        {
            self.write(&codingame::offer(opening[..index].last(), &[*cell])).await?;
            let line = match within(self.spec.start_time, self.read()).await {
                Some(line) => line?,
                None => return Err(self.explain_silence("it made no move of the opening").await),
            };
            if codingame::read(&line)?.0 != Target::RowCol(cell.row.into(), cell.col.into()) {
                return Err(ProgramError::IgnoresLegalMoves);
            }
        }
        Ok(())
    }

    /// What is left to tell the program of this opening.
    pub fn untold<'a>(&self, opening: &'a [Cell]) -> &'a [Cell] {
        opening.strip_prefix(self.dictated.as_slice()).unwrap_or(opening)
    }

    /// Passes on the server's `line`, which means `event` and leaves the game at `game`.
    pub async fn tell(
        &mut self,
        line: &str,
        event: &Event,
        game: Option<&Game>,
    ) -> Result<(), ProgramError> {
        // Any line lets it run for a moment, in which to read it.
        let _duty = self.begin_duty();
        if let Event::Result(_) = event {
            self.turn = None;
        }
        if let Event::Turn(turn) = event {
            self.turn = self.begin_duty();
            self.lenience.begin_turn(turn.time);
            self.has_played = true;
            self.lines_this_turn = 0;
            self.notes.begin_turn(game.map_or(0, |game| game.moves().len()));
        }
        self.has_played |= !self.dictated.is_empty() && matches!(event, Event::Result(_));
        let text = match (self.spec.dialect, event, game) {
            (Dialect::Noughts, ..) => format!("{line}\n"),
            (Dialect::Codingame, Event::Turn(_), Some(game)) => codingame::ask(game),
            (Dialect::Gomocup, Event::Turn(turn), Some(game)) => self.ask_gomocup(game, turn),
            (Dialect::Gomocup, Event::Moved(..), _) => return self.confirm_gomocup_move().await,
            _ => return Ok(()),
        };
        self.write(&text).await
    }

    /// The meaning of the program's next line. This may be cancelled.
    pub async fn hear(&mut self) -> Result<ProgramOutput, ProgramError> {
        let line = match self.lenience.deadline() {
            Some(deadline) => tokio::time::timeout_at(deadline, self.read()).await.ok(),
            None => Some(self.read().await),
        };
        let output = match line.transpose()? {
            Some(line) => match self.interpret(&line) {
                Err(ProgramError::Garbage { .. }) if self.spec.conduct.is_lenient => {
                    self.lenience.pass_over(&line)
                }
                output => output?,
            },
            None => self.lenience.take_held(),
        };
        if let ProgramOutput::Command(Verb::Move, _) = output {
            self.notes.end_turn();
            self.turn = None;
        }
        Ok(output)
    }

    fn interpret(&mut self, line: &str) -> Result<ProgramOutput, ProgramError> {
        self.notes.line(line);
        Ok(match self.spec.dialect {
            Dialect::Noughts => {
                self.notes.remark(line.strip_prefix('#').unwrap_or_default());
                if self.spec.conduct.is_lenient {
                    self.lenience.read(line)
                } else {
                    dialect::read_native(line)?
                }
            }
            Dialect::Codingame => {
                let (target, remark) = codingame::read(line)?;
                self.notes.remark(&remark);
                Command::Move(target).into()
            }
            Dialect::Gomocup => match self.hear_gomocup(line)? {
                Some(target) => Command::Move(target).into(),
                None => ProgramOutput::Nothing,
            },
        })
    }

    /// Finds out why an answer has not come. Closing its input makes a program flush as it exits.
    pub async fn explain_silence(&mut self, symptom: &'static str) -> ProgramError {
        let _duty = self.begin_duty();
        match within(LATE_TIME, self.next_command()).await {
            Some(Ok(())) => return ProgramError::Late,
            Some(Err(error)) => return error,
            None => self.habits.may_drop_input = true,
        }
        if let Some(program) = &mut self.process {
            if program.has_exited() {
                return ProgramError::Exited;
            }
            program.close_input();
        }
        // One that was only slow writes its line and then exits, but not this soon.
        match within(EXIT_TIME / 4, self.read()).await {
            Some(Ok(_)) => ProgramError::Unflushed,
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
