//! The bounded pools of threads on which house bots search.
//!
//! A timed search can stop at any moment, so when others wait it stops at its share of the time that
//! the most urgent has left. A proof must run to its end, and nobody knows beforehand how long that
//! is. So it is tried on one pool after another, each of which allows more: none waits for a far longer one.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use super::lock;
use crate::ai::{self, BestMove, Searcher};
use crate::hub::{JobId, SearchJob};
use crate::model::Level;

const MAX_THREADS_PER_POOL: usize = 8;
/// How long a thread with nothing to do keeps its last search, for the next move of that game.
const MEMORY_TIME: Duration = Duration::from_secs(30);

/// How much work each pool allows a proof, counted in checks of its budget. A proof checks about
/// every thousand positions. The second allowance is enough for any board of 16 cells.
const PROOF_ALLOWANCES: [f64; 3] = [16.0, 512.0, f64::INFINITY];

pub struct SearchPool {
    /// The first pool that tries a proof. It links to the pools with larger allowances.
    proofs: Arc<SearchCrew>,
    timed: Arc<SearchCrew>,
}

struct SearchCrew {
    allowance: f64,
    /// The pool that takes over a proof that needs more than the allowance.
    next: Option<Arc<SearchCrew>>,
    threads: usize,
    queue: Mutex<JobQueue>,
    has_changed: Condvar,
}

/// A game has one job at most, so the limits on games bound this too.
#[derive(Default)]
struct JobQueue {
    by_urgency: BTreeMap<(Instant, JobId), SearchJob>,
    /// When each answer that is still wanted is due, whether it waits or is being worked on.
    wanted: HashMap<JobId, Instant>,
    is_closed: bool,
}

impl SearchPool {
    /// Its threads give their answers to `deliver`.
    pub fn start(
        deliver: impl Fn(JobId, BestMove) + Clone + Send + 'static,
    ) -> io::Result<SearchPool> {
        let [first, later @ ..] = PROOF_ALLOWANCES;
        let mut next = None;
        for allowance in later.into_iter().rev() {
            next = Some(SearchCrew::start(allowance, next, deliver.clone())?);
        }
        Ok(SearchPool {
            proofs: SearchCrew::start(first, next, deliver.clone())?,
            timed: SearchCrew::start(f64::INFINITY, None, deliver)?,
        })
    }

    /// In the order in which a job passes through them.
    fn all(&self) -> impl Iterator<Item = &Arc<SearchCrew>> {
        std::iter::successors(Some(&self.proofs), |workers| workers.next.as_ref())
            .chain([&self.timed])
    }

    /// Answers at once if that is cheaper than handing the job to a thread.
    pub fn search(&self, id: JobId, job: SearchJob) -> Option<BestMove> {
        if ai::is_instant(job.level, &job.position) {
            return ai::advise(job.level, &job.position, job.seed, &|| 0.0);
        }
        let workers = if job.level == Level::Perfect { &self.proofs } else { &self.timed };
        workers.add(id, job);
        None
    }

    pub fn cancel(&self, id: JobId) {
        for workers in self.all() {
            let mut queue = lock(&workers.queue);
            if let Some(due) = queue.wanted.remove(&id) {
                queue.by_urgency.remove(&(due, id));
            }
        }
    }
}

impl Drop for SearchPool {
    fn drop(&mut self) {
        for workers in self.all() {
            *lock(&workers.queue) = JobQueue { is_closed: true, ..JobQueue::default() };
            workers.has_changed.notify_all();
        }
    }
}

impl SearchCrew {
    fn start(
        allowance: f64,
        next: Option<Arc<SearchCrew>>,
        deliver: impl Fn(JobId, BestMove) + Clone + Send + 'static,
    ) -> io::Result<Arc<SearchCrew>> {
        // One core is left to the games.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (cores - 1).clamp(1, MAX_THREADS_PER_POOL);
        let workers = Arc::new(SearchCrew {
            allowance,
            next,
            threads,
            queue: Mutex::default(),
            has_changed: Condvar::new(),
        });
        for _ in 0..threads {
            let (workers, deliver) = (workers.clone(), deliver.clone());
            std::thread::Builder::new()
                .name("search".into())
                .spawn(move || workers.work(deliver))?;
        }
        Ok(workers)
    }

    fn add(&self, id: JobId, job: SearchJob) {
        let time = match job.level {
            // Not a limit: it only lets small proofs go before large ones.
            Level::Perfect => Duration::from_micros(16 << job.position.legal_moves().count()),
            _ => job.time,
        };
        let due = Instant::now() + time;
        let mut queue = lock(&self.queue);
        queue.wanted.insert(id, due);
        queue.by_urgency.insert((due, id), job);
        self.has_changed.notify_one();
    }

    fn work(&self, deliver: impl Fn(JobId, BestMove)) {
        crate::sys::lower_thread_priority(5);
        let mut searcher = Searcher::default();
        while let Some((id, job)) = self.next_job(&mut searcher) {
            let began = Instant::now();
            let allowance_spent = ai::looks(self.allowance);
            let budget = || self.share_spent(id, job.level, began).max(allowance_spent());
            let best = ai::advise_with(&mut searcher, job.level, &job.position, job.seed, &budget);
            // It is passed on under this lock, so that a cancellation finds it in one pool or the next.
            let mut queue = lock(&self.queue);
            if queue.wanted.remove(&id).is_none() {
                continue;
            }
            match (&self.next, best) {
                // A proof that was cut short may have found a win, and not the soonest.
                (Some(next), _) if allowance_spent() > 1.0 => next.add(id, job),
                (_, Some(best)) => deliver(id, best),
                (_, None) => {}
            }
        }
    }

    /// Waits for a job, unless the pool is closed.
    fn next_job(&self, searcher: &mut Searcher) -> Option<(JobId, SearchJob)> {
        let is_idle = |queue: &mut JobQueue| queue.by_urgency.is_empty() && !queue.is_closed;
        let (queue, wait) =
            self.has_changed.wait_timeout_while(lock(&self.queue), MEMORY_TIME, is_idle).ok()?;
        drop(queue);
        if wait.timed_out() {
            *searcher = Searcher::default();
        }
        let mut queue = self.has_changed.wait_while(lock(&self.queue), is_idle).ok()?;
        let ((_, id), job) = queue.by_urgency.pop_first()?;
        Some((id, job))
    }

    fn share_spent(&self, id: JobId, level: Level, began: Instant) -> f64 {
        let queue = lock(&self.queue);
        let Some(&due) = queue.wanted.get(&id) else { return 1.0 };
        if level == Level::Perfect {
            return 0.0;
        }
        let most_urgent = queue.by_urgency.keys().next().map_or(due, |&(other, _)| other.min(due));
        let share = self.threads as f64 / (self.threads + queue.by_urgency.len()) as f64;
        ai::share_of(most_urgent.saturating_duration_since(began).mul_f64(share), began.elapsed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::GameOptions;

    fn job(level: Level, options: &str, time: Duration) -> SearchJob {
        let position = options.parse::<GameOptions>().unwrap().start().unwrap();
        SearchJob { position: Arc::new(position), level, seed: 1, time }
    }

    #[test]
    fn a_short_proof_does_not_wait_for_long_ones_which_are_answered_too() {
        let (sender, answers) = std::sync::mpsc::channel();
        let pool =
            SearchPool::start(move |id, best| sender.send((id, best)).unwrap_or_default()).unwrap();
        let proof = |options| job(Level::Perfect, options, Duration::ZERO);
        // The short one has as many free cells, so that only its cost can put it first.
        for id in 1..=100 {
            pool.search(JobId(id), proof("size=4x5 misere"));
        }
        pool.search(JobId(0), proof("size=4x5 k=3"));
        assert!(answers.iter().position(|(id, _)| id == JobId(0)).unwrap() < 50);
        assert!(answers.recv().unwrap().1.worth.proven().is_some());
    }

    #[test]
    fn long_searches_yield_to_an_urgent_one_and_end_when_cancelled() {
        let (sender, answers) = std::sync::mpsc::channel();
        let pool = SearchPool::start(move |id, _| sender.send(id).unwrap()).unwrap();
        let timed = |time| job(Level::Hard, "ultimate", time);
        let endless = (1..=2 * MAX_THREADS_PER_POOL as u64).map(JobId);
        for id in endless.clone() {
            assert!(pool.search(id, timed(Duration::from_secs(100_000))).is_none());
        }
        pool.search(JobId(0), timed(Duration::from_millis(10)));
        while answers.recv().unwrap() != JobId(0) {}
        for id in endless {
            pool.cancel(id);
        }
        assert!(lock(&pool.timed.queue).by_urgency.is_empty());
        drop(pool);
        // The channel closes only once every thread has left its search.
        while answers.recv().is_ok() {}
    }
}
