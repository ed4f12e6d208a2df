//! Sets a program at one position, and sees what it does there.

use std::fmt;

use serde::Serialize;

use super::entry::Entry;
use super::link::HubLink;
use super::seat::Seat;
use super::{RunError, server_config};
use crate::arena::program::{EngineSpec, Stderr};
use crate::client::ClientError;
use crate::model::{GameOptions, Name};
use crate::protocol::{Command, Event};
use crate::rules::{Cell, Mark};
use crate::server::Server;

const MAX_STDERR_BYTES: usize = 1024 * 1024;

#[derive(Serialize)]
pub struct Probe {
    /// The number of the move that it was asked for.
    pub at: usize,
    /// As `r c`, if it made one.
    #[serde(rename = "move", serialize_with = "as_text")]
    pub cell: Option<Cell>,
    pub ms: Option<f64>,
    pub remark: Option<String>,
    pub stderr: String,
    /// What went wrong, if anything did.
    pub trouble: Option<String>,
}

fn as_text<S: serde::Serializer>(cell: &Option<Cell>, serializer: S) -> Result<S::Ok, S::Error> {
    cell.map(|cell| cell.to_string()).serialize(serializer)
}

/// Asks for the move after the opening of `options`, in a game like any other on a hub of its own.
pub async fn probe(engine: EngineSpec, mut options: GameOptions) -> anyhow::Result<Probe> {
    let server = Server::bind(server_config())?;
    let hub = server.handle();
    tokio::spawn(server.run());
    options.strict = true;

    let (stderr, written) = Stderr::captured(MAX_STDERR_BYTES, engine.is_traced);
    let names: [Name; 2] = ["program".parse()?, "opponent".parse()?];
    let entry = Entry::of_program(names[0].clone(), EngineSpec { stderr, ..engine });
    let (mut seat, mut opponent) = (Seat::new(&hub, &entry, 0).await, HubLink::open(&hub).await);

    let (at, mark) = (options.opening.len() + 1, Mark::BOTH[options.opening.len() % 2]);
    let readiness = seat.get_ready(&options, mark).await;
    let (mut clients, mut names) = ([seat.client(), &opponent.client], names);
    clients.rotate_left(mark.index());
    names.rotate_left(mark.index());
    hub.start_game(clients, names, options, None).ok_or(RunError::Client(ClientError::Closed))?;
    let (part, ()) = tokio::try_join!(seat.play(readiness), resign_in_turn(&mut opponent))?;
    seat.retire().await;
    // The entry holds the last copy of `stderr`, and `written` waits for that to go.
    drop(entry);

    let made = part.transcript.moves.first();
    Ok(Probe {
        at,
        cell: made.map(|&(cell, _)| cell),
        ms: made.and_then(|&(_, time)| time).map(|time| time.as_micros() as f64 / 1000.0),
        remark: part.remarks.into_iter().next_back().map(|(_, remark)| remark),
        stderr: written.await,
        trouble: part.trouble.map(|trouble| trouble.cause),
    })
}

async fn resign_in_turn(opponent: &mut HubLink) -> Result<(), ClientError> {
    loop {
        match opponent.next_event().await? {
            Event::Turn(_) => opponent.client.send(Command::Resign(None)),
            Event::Result(_) => return Ok(()),
            _ => {}
        }
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.cell, self.ms) {
            (Some(cell), Some(ms)) => {
                writeln!(f, "At move {}, the program plays {cell} after {ms:.1} ms.", self.at)?
            }
            _ => writeln!(f, "At move {}, the program makes no move.", self.at)?,
        }
        if let Some(remark) = &self.remark {
            writeln!(f, "It remarks: {remark}")?;
        }
        if let Some(trouble) = &self.trouble {
            writeln!(f, "Its trouble: {trouble}")?;
        }
        match self.stderr.trim_end() {
            "" => writeln!(f, "It wrote nothing to standard error."),
            text => writeln!(f, "Its standard error:\n{text}"),
        }
    }
}
