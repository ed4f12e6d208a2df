//! Runs a program on one position, and sees what it does there.

use std::fmt;

use serde::Serialize;

use crate::model::{GameOptions, Name};
use crate::program::{HubRelay, Opponent, Process, Program, Stderr, start_hub};
use crate::rules::{Cell, Mark};

const MAX_STDERR_BYTES: usize = 1024 * 1024;

/// What a program did on one position.
#[derive(Serialize)]
pub struct Probe {
    /// The number of the move that the program was asked for.
    pub at: usize,
    /// The program's move, if it made a move.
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

/// Asks for the move after the opening of `options`, in a game like any other.
pub async fn probe(program: Program, mut options: GameOptions) -> anyhow::Result<Probe> {
    options.strict = true;
    let (stderr, written) = Stderr::captured(MAX_STDERR_BYTES, program.is_traced);
    let process = Process::new(Program { stderr, ..program }, Name::guest(1));
    let mut relay = HubRelay::on_hub(&start_hub()?, process).await;

    let side = Mark::BOTH[options.opening.len() % 2];
    let outcome = relay.spar(&options, side, Opponent::scripted(&mut |_| None)).await;
    let part = relay.conclude(outcome.map(drop).map_err(Into::into)).await;
    relay.retire().await;
    // The relay holds the last copy of `stderr`, and `written` waits until that is dropped.
    drop(relay);

    let made = part.moves.first();
    Ok(Probe {
        at: options.opening.len() + 1,
        cell: made.map(|&(cell, _)| cell),
        ms: made.and_then(|&(_, time)| time).map(|time| time.as_micros() as f64 / 1000.0),
        remark: part.notes.remarks.into_iter().next_back().map(|(_, remark)| remark),
        stderr: written.await,
        trouble: part.failure.map(|failure| failure.cause),
    })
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
            writeln!(f, "Its remark: {remark}")?;
        }
        if let Some(trouble) = &self.trouble {
            writeln!(f, "Error: {trouble}")?;
        }
        match self.stderr.trim_end() {
            "" => writeln!(f, "It wrote nothing to standard error."),
            text => writeln!(f, "Its standard error:\n{text}"),
        }
    }
}
