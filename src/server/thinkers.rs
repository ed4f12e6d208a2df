//! The bounded pool on which house bots think.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc::UnboundedSender;

use crate::ai;
use crate::hub::{Puzzle, Question};
use crate::rules::Cell;

const MAX_THREADS: usize = 8;

pub struct Answer {
    pub question: Question,
    pub cell: Cell,
}

pub struct Thinkers(Arc<Pool>);

#[derive(Default)]
struct Pool {
    work: Mutex<Work>,
    has_changed: Condvar,
}

/// A game has one puzzle at most, so the limit of connections bounds this too.
#[derive(Default)]
struct Work {
    waiting: VecDeque<Puzzle>,
    running: HashMap<Question, Arc<AtomicBool>>,
    is_closed: bool,
}

impl Thinkers {
    pub fn start(answers: UnboundedSender<Answer>) -> io::Result<Thinkers> {
        let thinkers = Thinkers(Arc::default());
        // One core is left to the games.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        for _ in 0..(cores - 1).clamp(1, MAX_THREADS) {
            let (pool, answers) = (thinkers.0.clone(), answers.clone());
            std::thread::Builder::new()
                .name("thinker".into())
                .spawn(move || pool.think(&answers))?;
        }
        Ok(thinkers)
    }

    /// Answers at once if that is cheaper than handing the puzzle to a thread.
    pub fn ask(&self, puzzle: Puzzle) -> Option<Answer> {
        if ai::is_instant(puzzle.level, &puzzle.position) {
            return solve(&puzzle, &|| false);
        }
        self.0.work().waiting.push_back(puzzle);
        self.0.has_changed.notify_one();
        None
    }

    pub fn cancel(&self, question: Question) {
        let mut work = self.0.work();
        match work.running.get(&question) {
            Some(is_cancelled) => is_cancelled.store(true, Ordering::Relaxed),
            None => work.waiting.retain(|puzzle| puzzle.question != question),
        }
    }
}

impl Drop for Thinkers {
    fn drop(&mut self) {
        self.0.work().is_closed = true;
        self.0.has_changed.notify_all();
    }
}

impl Pool {
    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn think(&self, answers: &UnboundedSender<Answer>) {
        while let Some((puzzle, is_cancelled)) = self.next() {
            let answer = solve(&puzzle, &|| is_cancelled.load(Ordering::Relaxed));
            self.work().running.remove(&puzzle.question);
            if let Some(answer) = answer {
                let _ = answers.send(answer);
            }
        }
    }

    fn next(&self) -> Option<(Puzzle, Arc<AtomicBool>)> {
        let is_idle = |work: &mut Work| work.waiting.is_empty() && !work.is_closed;
        let mut work = self
            .has_changed
            .wait_while(self.work(), is_idle)
            .ok()
            .filter(|work| !work.is_closed)?;
        let puzzle = work.waiting.pop_front()?;
        let is_cancelled = work.running.entry(puzzle.question).or_default().clone();
        Some((puzzle, is_cancelled))
    }
}

fn solve(puzzle: &Puzzle, should_stop: ai::ShouldStop) -> Option<Answer> {
    let cell = ai::choose(puzzle.level, &puzzle.position, puzzle.seed, should_stop)?;
    Some(Answer { question: puzzle.question, cell })
}
