//! Reviews for the page: one at a time, on a thread of lower priority than play and the house bots.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use rustix::time::{ClockId, clock_gettime};

use super::workers::lower_priority;
use crate::model::GameId;
use crate::review::{self, Effort, Subject};

const TIME: Duration = Duration::from_secs(5);
const MAX_SLOWDOWN: u32 = 3;
/// Enough for a class that ends its games together.
const MAX_WAITING: usize = 40;
const MAX_KEPT: usize = 200;

pub struct Reviews {
    queue: SyncSender<(GameId, Subject)>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// The first is under way.
    unfinished: VecDeque<GameId>,
    /// As JSON, the latest last.
    finished: VecDeque<(GameId, Bytes)>,
}

pub enum Progress {
    Finished(Bytes),
    /// With this many before it.
    Waiting(usize),
    TooBusy,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reviews {
    pub fn start() -> io::Result<Reviews> {
        let (queue, subjects) = mpsc::sync_channel(MAX_WAITING);
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        std::thread::Builder::new()
            .name("review".into())
            .spawn(move || work(&subjects, &shared))?;
        Ok(Reviews { queue, state })
    }

    /// Starts the review of a game, unless it is kept or under way.
    pub fn ask(&self, id: GameId, subject: Subject) -> Progress {
        let mut state = lock(&self.state);
        if let Some((_, json)) = state.finished.iter().find(|(known, _)| *known == id) {
            return Progress::Finished(json.clone());
        }
        if let Some(ahead) = state.unfinished.iter().position(|known| *known == id) {
            return Progress::Waiting(ahead);
        }
        if self.queue.try_send((id, subject)).is_err() {
            return Progress::TooBusy;
        }
        state.unfinished.push_back(id);
        Progress::Waiting(state.unfinished.len() - 1)
    }
}

fn work(subjects: &mpsc::Receiver<(GameId, Subject)>, state: &Mutex<State>) {
    lower_priority(10);
    let effort = Effort { time: TIME, threads: 1, stopwatch: processor_stopwatch };
    for (id, subject) in subjects {
        let json = serde_json::to_vec(&review::review(&subject, &effort)).unwrap_or_default();
        let mut state = lock(state);
        state.unfinished.pop_front();
        if state.finished.len() == MAX_KEPT {
            state.finished.pop_front();
        }
        state.finished.push_back((id, json.into()));
    }
}

/// By the time that this thread has run, a busy machine makes a review later before it makes it worse.
fn processor_stopwatch() -> Box<dyn Fn() -> Duration> {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let (began, really_began) = (now(), Instant::now());
    Box::new(move || (now() - began).max(really_began.elapsed() / MAX_SLOWDOWN))
}
