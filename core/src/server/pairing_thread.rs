//! The thread that pairs the stages of tournaments, since a large Swiss round would hold up moves.

use std::io;
use std::sync::mpsc::{self, Sender};

use crate::hub::StageJob;
use crate::tournament::{Stage, TournamentId};

/// Starts the thread, which ends with the sender. A tournament has one job at most, so the limit on
/// tournaments bounds the queue.
pub fn start(
    deliver: impl Fn(TournamentId, Stage) + Send + 'static,
) -> io::Result<Sender<Box<StageJob>>> {
    let (sender, jobs) = mpsc::channel::<Box<StageJob>>();
    std::thread::Builder::new().name("pairing".into()).spawn(move || {
        crate::sys::lower_thread_priority(5);
        for job in jobs {
            deliver(job.tournament, job.pair());
        }
    })?;
    Ok(sender)
}
