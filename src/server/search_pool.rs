//! The bounded pools on which house bots think.
//!
//! A proof must run to its end, so proofs have a pool of their own. A timed search can stop at any
//! moment, so when others wait it stops at its share of the time that the most urgent has left.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::slow_work::Answer;
use crate::ai;
use crate::hub::{Puzzle, Question};
use crate::model::Level;

const MAX_THREADS_A_POOL: usize = 8;

pub struct Thinkers {
    proofs: Arc<Pool>,
    searches: Arc<Pool>,
}

struct Pool {
    threads: usize,
    work: Mutex<Work>,
    has_changed: Condvar,
}

/// A game has one puzzle at most, so the limit of connections bounds this too.
#[derive(Default)]
struct Work {
    by_urgency: BTreeMap<(Instant, Question), Puzzle>,
    /// When each answer that is still wanted is due, whether it waits or is being worked on.
    wanted: HashMap<Question, Instant>,
    is_closed: bool,
}

impl Thinkers {
    pub fn start(answers: &UnboundedSender<Answer>) -> io::Result<Thinkers> {
        Ok(Thinkers { proofs: Pool::start(answers)?, searches: Pool::start(answers)? })
    }

    /// Answers at once if that is cheaper than handing the puzzle to a thread.
    pub fn ask(&self, puzzle: Puzzle) -> Option<Answer> {
        if ai::is_instant(puzzle.level, &puzzle.position) {
            return solve(&puzzle, &|| 0.0);
        }
        let (pool, time) = match puzzle.level {
            // Not a limit: it only lets small proofs go before large ones.
            Level::Perfect => {
                (&self.proofs, Duration::from_micros(1 << puzzle.position.legal_moves().count()))
            }
            _ => (&self.searches, puzzle.time),
        };
        let (mut work, due) = (pool.work(), Instant::now() + time);
        work.wanted.insert(puzzle.question, due);
        work.by_urgency.insert((due, puzzle.question), puzzle);
        pool.has_changed.notify_one();
        None
    }

    pub fn cancel(&self, question: Question) {
        for pool in [&self.proofs, &self.searches] {
            let mut work = pool.work();
            if let Some(due) = work.wanted.remove(&question) {
                work.by_urgency.remove(&(due, question));
            }
        }
    }
}

impl Drop for Thinkers {
    fn drop(&mut self) {
        for pool in [&self.proofs, &self.searches] {
            *pool.work() = Work { is_closed: true, ..Work::default() };
            pool.has_changed.notify_all();
        }
    }
}

impl Pool {
    fn start(answers: &UnboundedSender<Answer>) -> io::Result<Arc<Pool>> {
        // One core is left to the games.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (cores - 1).clamp(1, MAX_THREADS_A_POOL);
        let pool = Arc::new(Pool { threads, work: Mutex::default(), has_changed: Condvar::new() });
        for _ in 0..threads {
            let (pool, answers) = (pool.clone(), answers.clone());
            std::thread::Builder::new()
                .name("thinker".into())
                .spawn(move || pool.think(&answers))?;
        }
        Ok(pool)
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn think(&self, answers: &UnboundedSender<Answer>) {
        // Linux gives each thread a priority of its own, so the games keep theirs.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(5);
        while let Some(puzzle) = self.next() {
            let began = Instant::now();
            let answer = solve(&puzzle, &|| self.share_spent(&puzzle, began));
            if let (Some(_), Some(answer)) = (self.work().wanted.remove(&puzzle.question), answer) {
                let _ = answers.send(answer);
            }
        }
    }

    fn next(&self) -> Option<Puzzle> {
        let is_idle = |work: &mut Work| work.by_urgency.is_empty() && !work.is_closed;
        Some(self.has_changed.wait_while(self.work(), is_idle).ok()?.by_urgency.pop_first()?.1)
    }

    fn share_spent(&self, puzzle: &Puzzle, began: Instant) -> f64 {
        let work = self.work();
        let Some(&due) = work.wanted.get(&puzzle.question) else { return 1.0 };
        if puzzle.level == Level::Perfect {
            return 0.0;
        }
        let most_urgent = work.by_urgency.keys().next().map_or(due, |&(other, _)| other.min(due));
        let share = self.threads as f64 / (self.threads + work.by_urgency.len()) as f64;
        ai::share_of(most_urgent.saturating_duration_since(began).mul_f64(share), began.elapsed())
    }
}

fn solve(puzzle: &Puzzle, budget: ai::Budget) -> Option<Answer> {
    let advice = ai::advise(puzzle.level, &puzzle.position, puzzle.seed, budget)?;
    Some(Answer::Thought(puzzle.question, advice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::GameId;
    use crate::rules::{Game, Setup};

    fn puzzle(ply: usize, time: Duration) -> Puzzle {
        let (question, position) =
            (Question { game: GameId::default(), ply }, Arc::new(Game::new(Setup::ULTIMATE)));
        Puzzle { question, position, level: Level::Hard, seed: 1, time }
    }

    #[test]
    fn long_searches_yield_to_an_urgent_one_and_end_when_cancelled() {
        let (answers, mut inbox) = tokio::sync::mpsc::unbounded_channel();
        let thinkers = Thinkers::start(&answers).unwrap();
        drop(answers);
        let endless =
            || (1..=2 * MAX_THREADS_A_POOL).map(|ply| puzzle(ply, Duration::from_secs(100_000)));
        assert!(endless().all(|puzzle| thinkers.ask(puzzle).is_none()));
        thinkers.ask(puzzle(0, Duration::from_millis(10)));
        while !matches!(inbox.blocking_recv().unwrap(), Answer::Thought(Question { ply: 0, .. }, _))
        {
        }
        endless().for_each(|puzzle| thinkers.cancel(puzzle.question));
        assert!(thinkers.searches.work().by_urgency.is_empty());
        drop(thinkers);
        // The channel closes only once every thread has left its search.
        while inbox.blocking_recv().is_some() {}
    }
}
