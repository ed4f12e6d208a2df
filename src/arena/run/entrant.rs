//! One program's way through a tournament. Whatever it does, its seat is never left empty.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde::Serialize;
use tokio::sync::Semaphore;

use crate::arena::bridge::{Bridge, Ended};
use crate::arena::error::ProgramError;
use crate::arena::program::{Engine, EngineSpec};
use crate::client::{Client, ClientError};
use crate::model::{Name, Reason, Secret};
use crate::protocol::{Command, ErrorCode, Event};
use crate::rules::Setup;

/// After this many errors with no game begun, a program is not started again.
const MAX_FALSE_STARTS: u32 = 3;

#[derive(Clone)]
pub struct Entry {
    pub name: Name,
    pub engine: EngineSpec,
}

/// How often one kind of error came up.
#[derive(Clone, Serialize)]
pub struct ErrorCount {
    pub count: u32,
    pub first: String,
}

pub struct Entrant {
    entry: Entry,
    key: Secret,
    errors: RefCell<BTreeMap<&'static str, ErrorCount>>,
}

impl Entrant {
    pub fn new(entry: Entry, key: Secret) -> Entrant {
        Entrant { entry, key, errors: RefCell::default() }
    }

    pub fn errors(&self) -> BTreeMap<&'static str, ErrorCount> {
        self.errors.borrow().clone()
    }

    /// Counts an error, and tells for which reason it loses a game.
    fn note(&self, error: &ProgramError) -> Reason {
        let mut errors = self.errors.borrow_mut();
        errors
            .entry(error.into())
            .or_insert_with(|| ErrorCount { count: 0, first: error.to_string() })
            .count += 1;
        reason_for(error)
    }

    pub async fn take_part(
        &self,
        address: SocketAddr,
        tournament: Name,
        setup: Setup,
        starting: &Semaphore,
    ) -> Result<(), ClientError> {
        let mut engine = Engine::new(self.entry.engine.clone(), self.entry.name.clone());
        let started = {
            let _turn = starting.acquire().await;
            engine.get_ready(Some(setup)).await
        };
        let mut client = Client::connect_as_bot(address).await?;
        client.request(&Command::Login(self.entry.name.clone(), self.key.clone())).await?;
        let (mut bridge, enter) = (Bridge::new(client, engine), Command::Enter(tournament));
        let (mut false_starts, mut reason) = match started {
            Ok(()) => (0, Reason::Disconnect),
            Err(error) => (MAX_FALSE_STARTS, self.note(&error)),
        };
        while false_starts < MAX_FALSE_STARTS {
            let games_before = bridge.games_begun;
            let round = async {
                bridge.ask_for_game(&enter, Some(setup)).await?;
                let ended = bridge.play_on().await?;
                bridge.settle().await.map(|()| ended)
            };
            match round.await {
                Ok(Ended::Game(_)) => {}
                Ok(Ended::Tournament(..)) => {
                    bridge.engine.retire().await;
                    return Ok(());
                }
                Err(ProgramError::Client(error)) => return unless_over(error),
                // It has ended after its game, and is started again for the next.
                Err(ProgramError::HungUp) => bridge.give_up(Reason::Disconnect).await?,
                Err(error) => {
                    reason = self.note(&error);
                    false_starts =
                        if bridge.games_begun > games_before { 0 } else { false_starts + 1 };
                    bridge.give_up(reason).await?;
                }
            }
        }
        bridge.engine.kill();
        forfeit_the_rest(&mut bridge.client, &enter, reason).await.or_else(unless_over)
    }
}

fn reason_for(error: &ProgramError) -> Reason {
    match error {
        ProgramError::Garbage { .. }
        | ProgramError::Illegal(_)
        | ProgramError::Flooded(_)
        | ProgramError::OutOfTurn => Reason::Illegal,
        ProgramError::Hung(_) | ProgramError::Late | ProgramError::Unflushed => Reason::Timeout,
        _ => Reason::Disconnect,
    }
}

/// Asking for a game of a tournament that has just finished is no failure.
fn unless_over(error: ClientError) -> Result<(), ClientError> {
    match error {
        ClientError::Refused(refusal) if refusal.code == ErrorCode::NotFound => Ok(()),
        other => Err(other),
    }
}

/// Stands in for a program that cannot run, so that nobody waits for it. It gives up on its turn,
/// so two such programs lose as often as each other.
async fn forfeit_the_rest(
    client: &mut Client,
    enter: &Command,
    reason: Reason,
) -> Result<(), ClientError> {
    client.send(enter).await?;
    loop {
        match client.next_event().await? {
            Event::Turn(_) => client.send(&Command::Resign(Some(reason))).await?,
            Event::Result(_) => client.send(enter).await?,
            Event::Finished(..) => return Ok(()),
            Event::Err(refusal) if refusal.code == ErrorCode::NotFound => return Ok(()),
            _ => {}
        }
    }
}
