//! Games on a hub in our own process, whose clocks and lines are those of any daemon.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;

use super::notes::Notes;
use super::process::Process;
use super::relay::{Link, Relay};
use crate::client::ClientError;
use crate::failure::{Failure, FailureKind};
use crate::model::{Ending, Reason};
use crate::protocol::{Command, Event, Mode};
use crate::rules::Cell;
use crate::server::{Config, Handle, InProcessClient, Server, StartError};

/// The settings of a hub on which only our own programs play.
pub fn hub_config() -> Config {
    let (grace, idle_time) = (Duration::ZERO, Duration::MAX);
    Config { pair_delay: None, grace, idle_time, ..Config::on_free_port() }
}

/// Starts such a hub on the current runtime.
pub fn start_hub() -> Result<Handle, StartError> {
    let server = Server::bind(hub_config())?;
    let hub = server.handle();
    tokio::spawn(server.run());
    Ok(hub)
}

/// A program on a hub in our own process.
pub type HubRelay = Relay<HubLink>;

/// A connection to the hub, which keeps what passes of each game.
pub struct HubLink {
    pub client: InProcessClient,
    pub(super) hub: Handle,
    moves: Vec<(Cell, Option<Duration>)>,
    ending: Option<Ending>,
    /// When the program was asked for its move, by the hub's clock, which leaves out our pauses.
    asked_at: Option<Duration>,
}

/// A program's part in one game.
pub struct Part {
    /// The moves after the opening. The program's own moves have the time that they took.
    pub moves: Vec<(Cell, Option<Duration>)>,
    /// `None` if the program failed before the game was over.
    pub ending: Option<Ending>,
    pub failure: Option<Failure>,
    pub notes: Notes,
}

impl HubLink {
    pub(super) async fn open(hub: &Handle) -> HubLink {
        let mut client = hub.connect_in_process();
        client.send(Command::Mode(Mode::Bot));
        while !matches!(client.next_event().await, Some(Event::Ok(..)) | None) {}
        HubLink { client, hub: hub.clone(), moves: Vec::new(), ending: None, asked_at: None }
    }

    pub(super) async fn next_event(&mut self) -> Result<Event, ClientError> {
        let event = self.client.next_event().await.ok_or(ClientError::Closed)?;
        match &event {
            Event::Start(_) => (self.moves, self.ending, self.asked_at) = Default::default(),
            Event::Turn(_) => self.asked_at = Some(self.client.now()),
            Event::Moved(_, cell) if self.ending.is_none() => {
                let time = self.asked_at.take().map(|asked| self.client.now() - asked);
                self.moves.push((*cell, time));
            }
            Event::Result(result) => _ = self.ending.get_or_insert(result.ending),
            _ => {}
        }
        Ok(event)
    }
}

impl Link for HubLink {
    async fn next_line(&mut self) -> Result<String, ClientError> {
        Ok(self.next_event().await?.to_string())
    }

    async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        self.client.send(line);
        Ok(())
    }
}

impl HubRelay {
    /// Connects a program that has not been started.
    pub async fn on_hub(hub: &Handle, process: Process) -> HubRelay {
        Relay::new(HubLink::open(hub).await, process)
    }

    /// Plays the game that has just begun, or resigns it if getting ready has failed.
    #[inline(never)]
    pub fn play_part(
        &mut self,
        readiness: Result<(), Failure>,
    ) -> LocalBoxFuture<'_, Result<Part, ClientError>> {
        Box::pin(self.play_or_resign(readiness))
    }

    async fn play_or_resign(
        &mut self,
        readiness: Result<(), Failure>,
    ) -> Result<Part, ClientError> {
        let outcome = match readiness {
            Ok(()) => self.play().await.map(drop).map_err(Failure::from),
            failed => failed,
        };
        if let Err(failure) = &outcome {
            self.link.client.send(Command::Resign(Some(reason_for(failure.kind))));
            while self.link.ending.is_none() {
                self.link.next_event().await?;
            }
        }
        Ok(self.conclude(outcome).await)
    }

    /// Sums up a game that had this `outcome`. A program that has failed is started again for the next game.
    pub async fn conclude(&mut self, mut outcome: Result<(), Failure>) -> Part {
        if outcome.is_ok() {
            outcome = self.settle().await.map_err(Failure::from);
        }
        let (moves, ending) = (std::mem::take(&mut self.link.moves), self.link.ending.take());
        let mut part = Part { moves, ending, failure: None, notes: self.process.take_notes() };
        if let Err(failure) = outcome {
            self.start_afresh(HubLink::open(&self.link.hub).await);
            // A program may exit after each game, since it is simply started again.
            if failure.kind != FailureKind::HungUp {
                part.failure = Some(Failure { line: part.notes.last_line.clone(), ..failure });
            }
        }
        part
    }
}

/// The protocol's reason for a game that is lost by such a failure.
fn reason_for(kind: FailureKind) -> Reason {
    use FailureKind::{Flooded, Garbage, Hung, Illegal, Late, OutOfTurn, Unflushed};

    match kind {
        Garbage | Illegal | Flooded | OutOfTurn => Reason::Illegal,
        Hung | Late | Unflushed => Reason::Timeout,
        _ => Reason::Disconnect,
    }
}
