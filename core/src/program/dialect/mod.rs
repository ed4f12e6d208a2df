//! The languages that programs speak. Each dialect has one file, with its [`Translator`].

mod codingame;
mod gomocup;
mod lenience;
mod noughts;

use std::time::Duration;

use futures_util::future::LocalBoxFuture;

use super::Program;
use super::child::EXIT_TIME;
use super::process::Process;
use super::time_limit::within;
use crate::failure::{Failure, FailureKind};
use crate::model::GameOptions;
use crate::protocol::{Command, Event, Target, Verb};
use crate::rules::{Cell, Game, Mark, Setup, Size};

/// How long after its time a move is still taken for slow, and not for held back in a buffer.
const LATE_TIME: Duration = Duration::from_millis(1000);

/// What a program speaks on its standard input and output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Dialect {
    /// Reads BOARD and TURN lines, prints MOVE
    #[default]
    Noughts,
    /// Piskvork's brain protocol, for five in a row
    Gomocup,
    /// CodinGame's protocol, for 3x3 and ultimate
    Codingame,
}

impl Dialect {
    pub(super) fn translator(self) -> Box<dyn Translator> {
        match self {
            Dialect::Noughts => Box::<noughts::Noughts>::default(),
            Dialect::Gomocup => Box::<gomocup::Gomocup>::default(),
            Dialect::Codingame => Box::<codingame::Codingame>::default(),
        }
    }

    /// The board that is meant when the user names none.
    pub fn usual_size(self) -> Option<Size> {
        match self {
            Dialect::Gomocup => Size::new(15, 15).ok(),
            Dialect::Noughts | Dialect::Codingame => None,
        }
    }

    /// Whether the program is started for each game, and shows that it is ready only by moving.
    pub fn starts_for_each_game(self) -> bool {
        match self {
            Dialect::Codingame => true,
            Dialect::Noughts | Dialect::Gomocup => false,
        }
    }

    /// The extra time that the program needs for its first move.
    pub fn warmup(self) -> Option<Duration> {
        self.starts_for_each_game().then_some(Duration::from_secs(2))
    }

    /// Whether the dialect can describe a game that starts from an opening.
    pub fn takes_openings(self) -> bool {
        match self {
            Dialect::Noughts | Dialect::Gomocup => true,
            Dialect::Codingame => false,
        }
    }

    /// Fails unless the dialect can describe such a game.
    pub fn check(self, options: &GameOptions) -> Result<(), Failure> {
        let objection = match self {
            Dialect::Noughts => None,
            Dialect::Gomocup => gomocup::objection(options),
            Dialect::Codingame => codingame::objection(options),
        };
        objection.map_or(Ok(()), |why| Err(FailureKind::Unsuited.with(why)))
    }
}

/// What a line from a program means.
#[derive(Debug, PartialEq)]
pub enum Said {
    Nothing,
    /// A line for the server, with its verb.
    Command(Verb, String),
    /// A command that chooses a game or a mode. We choose those, so it is only acknowledged.
    Choice(Verb),
}

impl From<Target> for Said {
    fn from(target: Target) -> Said {
        Said::Command(Verb::Move, Command::Move(target).to_string())
    }
}

/// The future of a [`Translator`]'s method. It is boxed, so that the dialect can be chosen at run time.
pub type Exchange<'a, T = ()> = LocalBoxFuture<'a, Result<T, Failure>>;

/// Speaks one dialect with one copy of a program.
pub trait Translator {
    /// Starts the program or clears its board, for a game of this `setup` if that is known yet.
    fn get_ready<'a>(&'a mut self, process: &'a mut Process, setup: Option<Setup>) -> Exchange<'a>;

    /// Leads a program that will play `mark` through an opening that it cannot be told at the start.
    fn dictate<'a>(&'a mut self, _: &'a mut Process, _: &'a [Cell], _mark: Mark) -> Exchange<'a> {
        Box::pin(async { Ok(()) })
    }

    /// The opening through which the program has been led.
    fn dictated(&self) -> &[Cell] {
        &[]
    }

    /// Passes on the server's `line`, which means `event` and leaves the game at `game`.
    fn tell<'a>(
        &'a mut self,
        process: &'a mut Process,
        line: &'a str,
        event: &'a Event,
        game: Option<&'a Game>,
    ) -> Exchange<'a>;

    /// The meaning of the program's next line. This may be cancelled.
    fn hear<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a, Said>;

    /// All that a new process reads in a `game` that starts at its turn. `events` are the server's, up to that turn.
    fn input(&self, program: &Program, events: &[Event], game: &Game) -> String;

    /// Notes that the program has left a question unanswered.
    fn note_silence(&mut self) {}

    /// Asks the program to exit, and gives it a moment to do so.
    fn dismiss<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a>;
}

/// Finds out why an answer has not come. If nothing else explains it, the failure names `symptom`.
pub async fn explain_silence(
    translator: &mut dyn Translator,
    process: &mut Process,
    symptom: &str,
) -> Failure {
    let _duty = process.begin_duty();
    let next_command = async {
        while !matches!(translator.hear(process).await?, Said::Command(..)) {}
        Ok(())
    };
    match within(LATE_TIME, next_command).await {
        Some(Ok(())) => return FailureKind::Late.into(),
        Some(Err(failure)) => return failure,
        None => translator.note_silence(),
    }

    // A program flushes its output as it exits. A program that is only slow would take longer.
    if let Ok(child) = process.child() {
        if child.has_exited() {
            return FailureKind::Exited.into();
        }
        child.close_input();
    }
    match within(EXIT_TIME / 4, process.read()).await {
        Some(Ok(_)) => FailureKind::Unflushed.into(),
        _ => FailureKind::Hung.with(symptom),
    }
}
