//! Whether an entry can play at all: it must build, and make one legal move.

use std::rc::Rc;

use serde::Serialize;
use tokio::sync::{Barrier, Semaphore};

use super::entry::Entry;
use super::game::unless_exhausted;
use super::slots::Slots;
use super::{RunConfig, RunError};
use crate::failure::{Failure, FailureKind};
use crate::model::{GameOptions, Name};
use crate::program::{Dialect, HubRelay, Opponent};
use crate::project::{Builder, Built, first_error, read_log, toolchain};
use crate::rules::{Game, Mark};

/// How many games an entry has in which to make a legal move.
pub const TRIES: usize = 3;
/// How many programs start at once, so that each starts in good time.
const MAX_STARTING: usize = 8;
const SHOWN_LOG_LINES: usize = 8;

/// Why an entry takes no part.
#[derive(Clone, Serialize)]
pub struct SetAside {
    pub name: Name,
    #[serde(flatten)]
    pub failure: Failure,
    /// The end of the entry's standard error, or the first error in the log of its build.
    pub stderr: String,
    /// Whether the entry got as far as its trial, on a machine that could run it.
    #[serde(skip)]
    pub was_tried: bool,
    #[serde(skip)]
    pub hint: Option<Hint>,
}

/// A flag that the user may have forgotten.
#[derive(Clone, Copy)]
pub enum Hint {
    NoOpenings,
    Dialect,
}

impl SetAside {
    /// Whether the entry is set aside through no fault of its own.
    pub fn is_machines_fault(&self) -> bool {
        self.failure.is_machines_fault()
    }

    /// Puts the blame on this machine, if the entry's toolchain is missing or broken.
    pub(super) async fn check_toolchain(self, entry: &Entry, built: Option<&Built>) -> SetAside {
        let fault = match entry.project().zip(built) {
            Some((project, built)) => {
                toolchain::fault_in_running(project, built, &entry.program, &self.stderr).await
            }
            None => toolchain::missing_toolchain(&entry.program, &self.failure, &self.stderr),
        };
        match fault {
            Some(failure) => SetAside { failure, was_tried: false, hint: None, ..self },
            None => self,
        }
    }
}

/// Builds an entry from its source. `None` for an entry that needs no build.
pub async fn build(entry: &Entry, config: &RunConfig) -> Option<Result<Built, SetAside>> {
    let builder =
        Builder { time: config.build_time, is_forced: config.rebuild.contains(&entry.name) };
    Some(builder.build(entry.project()?, &entry.program).await.map_err(|failure| {
        let log = entry.program.workplace.folder().map(read_log).unwrap_or_default();
        let stderr = first_error(&log, SHOWN_LOG_LINES);
        SetAside { name: entry.name.clone(), failure, stderr, was_tried: false, hint: None }
    }))
}

/// The trials of a run's entries, which are held side by side.
pub struct Trials {
    starting: Semaphore,
    /// No program is timed while other programs start.
    all_started: Barrier,
    /// As many programs think at once as will in the games.
    slots: Rc<Slots>,
}

impl Trials {
    /// Each of this many `entries` must have its trial [held](Trials::hold) at the same time.
    pub fn new(entries: usize, slots: Rc<Slots>) -> Trials {
        Trials { starting: Semaphore::new(MAX_STARTING), all_started: Barrier::new(entries), slots }
    }

    /// Tries a program in each of these games until it moves. It moves second in every other game.
    pub async fn hold(
        &self,
        relay: &mut HubRelay,
        games: &[GameOptions],
    ) -> Result<Option<SetAside>, RunError> {
        // A program that runs freely until its first move starts only once it has a slot.
        let mut readiness = Ok(());
        if !relay.process.program.dialect.starts_for_each_game() {
            let _permit = self.starting.acquire().await;
            readiness = relay.get_ready(games.first().map(|options| options.setup)).await;
        }
        self.all_started.wait().await;

        let mut set_aside = None;
        for (number, options) in games.iter().enumerate() {
            let readiness = std::mem::replace(&mut readiness, Ok(()));
            set_aside = self.try_once(relay, readiness, options, number % 2 == 1).await?;
            if set_aside.is_none() {
                break;
            }
        }
        Ok(set_aside)
    }

    async fn try_once(
        &self,
        relay: &mut HubRelay,
        mut outcome: Result<(), Failure>,
        options: &GameOptions,
        moves_second: bool,
    ) -> Result<Option<SetAside>, RunError> {
        let mut position = options.start()?;
        let mut first_move = position.legal_moves().last().filter(|_| moves_second);
        if first_move.is_some_and(|cell| position.play(cell).is_err() || position.is_over()) {
            first_move = None;
        }
        let side = Mark::BOTH[(options.opening.len() + usize::from(first_move.is_some())) % 2];

        if outcome.is_ok() {
            let _slot = self.slots.take_for(&[&relay.process]).await;
            let choose = &mut |_: &Game| first_move.take();
            let played = relay.spar(options, side, Opponent::scripted(choose)).await;
            outcome = played.map(drop).map_err(Failure::from);
        }
        let part = relay.conclude(unless_exhausted(outcome)?).await;
        if part.moves.iter().any(|(_, own_time)| own_time.is_some()) {
            return Ok(None);
        }

        let failure = part.failure.unwrap_or_else(|| FailureKind::Resigned.into());
        let hint = match (failure.kind, relay.process.program.dialect) {
            (
                FailureKind::Missing
                | FailureKind::Memory
                | FailureKind::Processes
                | FailureKind::Resigned,
                _,
            ) => None,
            (_, Dialect::Gomocup) if !options.opening.is_empty() => Some(Hint::NoOpenings),
            (_, Dialect::Noughts) if part.notes.stderr.is_empty() => Some(Hint::Dialect),
            _ => None,
        };
        let (name, stderr) = (relay.process.name.clone(), part.notes.stderr);
        Ok(Some(SetAside { name, failure, stderr, was_tried: true, hint }))
    }
}
