//! One copy of an entry's program, from game to game. A failure costs it the game in which it falls.

use std::sync::Arc;

use super::entry::Entry;
use super::link::{HubLink, Transcript};
use crate::arena::bridge::Bridge;
use crate::arena::dialect::Dialect;
use crate::arena::error::{PRINTED, ProgramError};
use crate::arena::program::{Engine, Restraint};
use crate::client::ClientError;
use crate::model::{GameOptions, Name, Reason};
use crate::protocol::Command;
use crate::rules::Mark;
use crate::server::{Handle, InProcessClient};
use crate::store::Trouble;

pub struct Seat {
    pub name: Name,
    bridge: Bridge<HubLink>,
    hub: Handle,
    pub restraint: Arc<Restraint>,
}

/// A seat's part in one game.
pub struct Part {
    pub transcript: Transcript,
    pub trouble: Option<Trouble>,
    /// Each with the number of moves before it.
    pub remarks: Vec<(usize, String)>,
    pub stderr: String,
}

impl Seat {
    /// Its program is started when it first gets ready.
    pub async fn new(hub: &Handle, entry: &Entry, copy: usize) -> Seat {
        let restraint = Restraint::new(entry.may_ponder);
        let engine =
            Engine::new(entry.spec_of_copy(copy), entry.name.clone()).under(restraint.clone());
        let bridge = Bridge::new(HubLink::open(hub).await, engine);
        Seat { name: entry.name.clone(), bridge, hub: hub.clone(), restraint }
    }

    pub fn client(&self) -> &InProcessClient {
        &self.bridge.client.client
    }

    pub fn dialect(&self) -> Dialect {
        self.bridge.engine.dialect()
    }

    /// Does all that is charged to no clock.
    pub async fn get_ready(
        &mut self,
        options: &GameOptions,
        mark: Mark,
    ) -> Result<(), ProgramError> {
        self.bridge.engine.get_ready(Some(options.setup)).await?;
        self.bridge.engine.dictate(&options.opening, mark).await
    }

    /// Ends a program that was made ready for a game which is not to be.
    pub fn forget_opening(&mut self, options: &GameOptions) {
        if self.bridge.engine.untold(&options.opening).is_empty() {
            self.bridge.engine.kill();
        }
    }

    /// Plays the game that has just begun, or gives it up if getting ready has failed.
    pub async fn play(&mut self, readiness: Result<(), ProgramError>) -> Result<Part, ClientError> {
        self.bridge.client.transcript = Transcript::default();
        let playing = async {
            readiness?;
            self.bridge.play().await?;
            self.bridge.settle().await
        };
        let Err(error) = playing.await else { return Ok(self.take_part(None)) };

        let link = &mut self.bridge.client;
        link.client.send(Command::Resign(Some(reason_for(&error))));
        link.ending().await?;
        // One that ends after each game is started again for the next, and that is no trouble.
        let part =
            self.take_part(Some(error).filter(|error| !matches!(error, ProgramError::HungUp)));
        self.bridge.start_afresh(HubLink::open(&self.hub).await);
        Ok(part)
    }

    /// A note that lines of the program's have been passed over, if any have since the last.
    pub fn take_passed_over(&mut self) -> Option<Trouble> {
        let line = self.bridge.engine.take_passed_over()?;
        let cause = format!(
            "the program printed lines that are no command, such as {line:?}, and they were passed over. Send debugging to standard error"
        );
        Some(Trouble { name: self.name.clone(), kind: PRINTED.into(), cause, line: Some(line) })
    }

    pub async fn retire(mut self) {
        self.bridge.engine.retire().await;
    }

    fn take_part(&mut self, error: Option<ProgramError>) -> Part {
        let (notes, stderr) = self.bridge.engine.take_notes();
        Part {
            transcript: std::mem::take(&mut self.bridge.client.transcript),
            trouble: error.map(|error| trouble(&self.name, &error, notes.last_line)),
            remarks: notes.remarks,
            stderr,
        }
    }
}

pub fn trouble(name: &Name, error: &ProgramError, line: Option<String>) -> Trouble {
    Trouble { name: name.clone(), kind: <&str>::from(error).into(), cause: error.to_string(), line }
}

fn reason_for(error: &ProgramError) -> Reason {
    match error {
        ProgramError::Garbage { .. }
        | ProgramError::Illegal(_)
        | ProgramError::Flooded(_)
        | ProgramError::OutOfTurn => Reason::Illegal,
        ProgramError::Hung(_)
        | ProgramError::SlowStart(..)
        | ProgramError::Late
        | ProgramError::Unflushed => Reason::Timeout,
        _ => Reason::Disconnect,
    }
}
