//! A seat's connection to the runner's own hub, which keeps what passes of each game.

use std::time::Duration;

use crate::arena::bridge::Link;
use crate::client::ClientError;
use crate::model::Ending;
use crate::protocol::{Command, Event, Mode};
use crate::rules::Cell;
use crate::server::{Handle, InProcessClient};

/// A game as one of its players has seen it.
#[derive(Default)]
pub struct Transcript {
    /// Those after the opening, each with the time that it took if it is this player's.
    pub moves: Vec<(Cell, Option<Duration>)>,
    pub ending: Option<Ending>,
    /// By the hub's clock, which leaves out a pause of the runner.
    asked_at: Option<Duration>,
}

pub struct HubLink {
    pub client: InProcessClient,
    pub transcript: Transcript,
}

impl HubLink {
    pub async fn open(hub: &Handle) -> HubLink {
        let mut client = hub.connect_in_process();
        client.send(Command::Mode(Mode::Bot));
        while !matches!(client.next_event().await, Some(Event::Ok(..)) | None) {}
        HubLink { client, transcript: Transcript::default() }
    }

    pub async fn next_event(&mut self) -> Result<Event, ClientError> {
        let event = self.client.next_event().await.ok_or(ClientError::Closed)?;
        let transcript = &mut self.transcript;
        match &event {
            Event::Start(_) => *transcript = Transcript::default(),
            Event::Turn(_) => transcript.asked_at = Some(self.client.now()),
            Event::Moved(_, cell) if transcript.ending.is_none() => {
                let time = transcript.asked_at.take().map(|asked| self.client.now() - asked);
                transcript.moves.push((*cell, time));
            }
            Event::Result(result) => _ = transcript.ending.get_or_insert(result.ending),
            _ => {}
        }
        Ok(event)
    }

    /// Passes over what is left of the game.
    pub async fn ending(&mut self) -> Result<Ending, ClientError> {
        loop {
            match self.transcript.ending {
                Some(ending) => return Ok(ending),
                None => self.next_event().await?,
            };
        }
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
