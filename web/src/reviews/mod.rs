//! Reviews for the page: one at a time, on a thread of lower priority than play and the house bots.

mod queue;

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;

use self::queue::Queue;
use super::lock;
use super::peer::Peer;
use crate::model::GameId;
use crate::review::{self, Effort, Subject};
use crate::sys;

const TIME: Duration = Duration::from_secs(5);
const MAX_SLOWDOWN: u32 = 3;
const MAX_KEPT: usize = 200;

/// The reviews that wait, the one under way, and the latest that are finished.
#[derive(Default)]
pub struct Reviews {
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Queue<Subject>,
    under_way: Option<GameId>,
    /// As JSON, the latest last.
    finished: VecDeque<(GameId, Bytes)>,
}

pub enum ReviewProgress {
    Finished(Bytes),
    /// With this many before it.
    Waiting(usize),
}

impl Reviews {
    /// Starts the thread, which lasts as long as the process.
    pub fn start() -> io::Result<Arc<Reviews>> {
        let reviews = Arc::<Reviews>::default();
        let shared = reviews.clone();
        std::thread::Builder::new().name("review".into()).spawn(move || shared.work())?;
        Ok(reviews)
    }

    /// Queues the review of a game in `peer`'s turn, unless it is kept or under way.
    /// `None` says that too many games are waiting.
    pub fn ask(&self, id: GameId, subject: Subject, peer: Peer) -> Option<ReviewProgress> {
        let mut state = lock(&self.state);
        if let Some((_, json)) = state.finished.iter().find(|(known, _)| *known == id) {
            return Some(ReviewProgress::Finished(json.clone()));
        }
        if state.under_way == Some(id) {
            return Some(ReviewProgress::Waiting(0));
        }
        let ahead = state.waiting.ask(id, subject, peer, Instant::now())?;
        self.has_work.notify_one();
        Some(ReviewProgress::Waiting(ahead + usize::from(state.under_way.is_some())))
    }

    fn work(&self) {
        sys::lower_thread_priority(10);
        let effort = Effort { time: TIME, threads: 1, stopwatch: processor_stopwatch };
        loop {
            let (id, subject) = self.take_next();
            let json = serde_json::to_vec(&review::review(&subject, &effort)).unwrap_or_default();
            let mut state = lock(&self.state);
            state.under_way = None;
            if state.finished.len() == MAX_KEPT {
                state.finished.pop_front();
            }
            state.finished.push_back((id, json.into()));
        }
    }

    /// Waits until there is a game to review.
    fn take_next(&self) -> (GameId, Subject) {
        let mut state = lock(&self.state);
        loop {
            if let Some((id, subject)) = state.waiting.pop(Instant::now()) {
                state.under_way = Some(id);
                return (id, subject);
            }
            state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

/// By the time that this thread has run, a busy machine makes a review later before it makes it worse.
fn processor_stopwatch() -> Box<dyn Fn() -> Duration> {
    let (began, really_began) = (sys::thread_cpu_time(), Instant::now());
    Box::new(move || (sys::thread_cpu_time() - began).max(really_began.elapsed() / MAX_SLOWDOWN))
}
