//! Trying an entry before its games: can it make one legal move?

use std::rc::Rc;

use serde::Serialize;
use tokio::sync::{Barrier, Semaphore};

use super::RunError;
use super::game::{Readiness, unless_exhausted};
use super::link::HubLink;
use super::seat::{Seat, trouble};
use super::slots::{Slot, Slots};
use crate::arena::dialect::Dialect;
use crate::arena::error::ProgramError;
use crate::client::ClientError;
use crate::model::{GameOptions, Name};
use crate::protocol::{Command, Event};
use crate::rules::Mark;
use crate::server::Handle;
use crate::store::Trouble;

pub const TRIES: usize = 3;
/// How many programs start at once, so that each does so in good time.
const MAX_STARTING: usize = 8;

/// Why an entry takes no part.
#[derive(Clone, Serialize)]
pub struct SetAside {
    #[serde(flatten)]
    pub trouble: Trouble,
    /// The end of its standard error.
    pub stderr: String,
    /// Otherwise it could not be built, and `stderr` is the end of that log.
    #[serde(skip)]
    pub was_tried: bool,
    /// Of a flag that may be missing.
    #[serde(skip)]
    pub hint: Option<&'static str>,
}

impl SetAside {
    /// Whether this is through no fault of the entry.
    pub fn is_machines_fault(&self) -> bool {
        self.trouble.kind == <&str>::from(&ProgramError::Machine(String::new()))
    }
}

pub struct Trials {
    hub: Handle,
    starting: Semaphore,
    /// Nobody is timed while others start.
    all_started: Barrier,
    /// As many think at once as will in the games.
    slots: Rc<Slots>,
}

impl Trials {
    /// For this many `entries`, each of which must be [held](Trials::hold) at the same time.
    pub fn new(hub: Handle, entries: usize, slots: Rc<Slots>) -> Trials {
        Trials {
            hub,
            starting: Semaphore::new(MAX_STARTING),
            all_started: Barrier::new(entries),
            slots,
        }
    }

    /// Tries a seat in each of these games until it moves. It is the second to move in every other.
    pub async fn hold(
        &self,
        seat: &mut Seat,
        games: &[GameOptions],
    ) -> Result<Option<SetAside>, RunError> {
        // A CodinGame bot runs freely until its first move, so it starts only in its slot.
        let mut started = None;
        if let Some(first) = games.first().filter(|_| seat.dialect() != Dialect::Codingame) {
            let _permit = self.starting.acquire().await;
            started = Some(seat.get_ready(first, Mark::X).await);
        }
        self.all_started.wait().await;

        let mut failure = None;
        for (number, options) in games.iter().enumerate() {
            let mut position = options.start()?;
            let mut first_move = None;
            if let Some(cell) = position.legal_moves().last().filter(|_| number % 2 == 1)
                && position.play(cell).is_ok()
            {
                first_move = (!position.is_over()).then(|| Command::move_to(cell));
            }
            let is_x = (options.opening.len() % 2 == 0) == first_move.is_none();
            let (mark, slot) = (if is_x { Mark::X } else { Mark::O }, self.slots.take().await);
            seat.restraint.assign(&slot.cores);
            let readiness = match started.take() {
                Some(readiness) => readiness,
                None => seat.get_ready(options, mark).await,
            };
            failure = self
                .try_once(seat, unless_exhausted(readiness)?, options, mark, first_move, slot)
                .await?;
            if failure.is_none() {
                break;
            }
        }
        Ok(failure)
    }

    async fn try_once(
        &self,
        seat: &mut Seat,
        readiness: Readiness,
        options: &GameOptions,
        mark: Mark,
        first_move: Option<Command>,
        slot: Slot<'_>,
    ) -> Result<Option<SetAside>, RunError> {
        let (mut opponent, trial): (_, Name) = (HubLink::open(&self.hub).await, "trial".parse()?);
        let (mut clients, mut names) =
            ([seat.client(), &opponent.client], [seat.name.clone(), trial.clone()]);
        if mark == Mark::O {
            clients.reverse();
            names.reverse();
        }
        // The room keeps it off the page.
        self.hub
            .start_game(clients, names, options.clone(), Some(trial))
            .ok_or(ClientError::Closed)?;
        let opposing = async move {
            if let Some(command) = first_move {
                opponent.client.send(command);
            }
            loop {
                match opponent.next_event().await? {
                    Event::Moved(mover, _) if mover == mark => break,
                    Event::Result(_) => return Ok(false),
                    _ => {}
                }
            }
            opponent.client.send(Command::Resign(None));
            Ok::<_, ClientError>(true)
        };
        // A bot that has moved is then waited for a moment, and needs no core for that.
        let opposing = async {
            let has_moved = opposing.await?;
            Ok((has_moved, Some(slot).filter(|_| !has_moved)))
        };
        let (part, (has_moved, _slot)) = tokio::try_join!(seat.play(readiness), opposing)?;
        let has_run = part.trouble.as_ref().is_some_and(|trouble| {
            !["missing", "memory", "processes"].contains(&trouble.kind.as_str())
        });
        let hint = match seat.dialect() {
            Dialect::Gomocup if !options.opening.is_empty() => {
                Some("If it does not know BOARD, add --no-openings.")
            }
            Dialect::Noughts if part.stderr.is_empty() => {
                Some("If it was written for CodinGame or Gomocup, name its --dialect.")
            }
            _ => None,
        };
        Ok((!has_moved).then(|| SetAside {
            was_tried: true,
            hint: hint.filter(|_| has_run),
            trouble: part
                .trouble
                .unwrap_or_else(|| trouble(&seat.name, &ProgramError::Resigned, None)),
            stderr: part.stderr,
        }))
    }
}
