//! The bounded pools on which house bots think.
//!
//! A proof must run to its end, so proofs have a pool of their own. A timed search can stop at any
//! moment, so when others wait it stops at its share of the time that the most urgent has left.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::slow_work::Completion;
use crate::ai;
use crate::hub::{JobId, SearchJob};
use crate::model::Level;

const MAX_THREADS_PER_POOL: usize = 8;

pub struct SearchPool {
    proofs: Arc<Workers>,
    searches: Arc<Workers>,
}

struct Workers {
    threads: usize,
    queue: Mutex<Queue>,
    has_changed: Condvar,
}

/// A game has one job at most, so the limit of connections bounds this too.
#[derive(Default)]
struct Queue {
    by_urgency: BTreeMap<(Instant, JobId), SearchJob>,
    /// When each answer that is still wanted is due, whether it waits or is being worked on.
    wanted: HashMap<JobId, Instant>,
    is_closed: bool,
}

impl SearchPool {
    pub fn start(answers: &UnboundedSender<Completion>) -> io::Result<SearchPool> {
        Ok(SearchPool { proofs: Workers::start(answers)?, searches: Workers::start(answers)? })
    }

    /// Answers at once if that is cheaper than handing the job to a thread.
    pub fn ask(&self, job: SearchJob) -> Option<Completion> {
        if ai::is_instant(job.level, &job.position) {
            return search(&job, &|| 0.0);
        }
        let (pool, time) = match job.level {
            // Not a limit: it only lets small proofs go before large ones.
            Level::Perfect => {
                (&self.proofs, Duration::from_micros(1 << job.position.legal_moves().count()))
            }
            _ => (&self.searches, job.time),
        };
        let (mut queue, due) = (pool.queue(), Instant::now() + time);
        queue.wanted.insert(job.job_id, due);
        queue.by_urgency.insert((due, job.job_id), job);
        pool.has_changed.notify_one();
        None
    }

    pub fn cancel(&self, job_id: JobId) {
        for pool in [&self.proofs, &self.searches] {
            let mut queue = pool.queue();
            if let Some(due) = queue.wanted.remove(&job_id) {
                queue.by_urgency.remove(&(due, job_id));
            }
        }
    }
}

impl Drop for SearchPool {
    fn drop(&mut self) {
        for pool in [&self.proofs, &self.searches] {
            *pool.queue() = Queue { is_closed: true, ..Queue::default() };
            pool.has_changed.notify_all();
        }
    }
}

impl Workers {
    fn start(answers: &UnboundedSender<Completion>) -> io::Result<Arc<Workers>> {
        // One core is left to the games.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (cores - 1).clamp(1, MAX_THREADS_PER_POOL);
        let pool =
            Arc::new(Workers { threads, queue: Mutex::default(), has_changed: Condvar::new() });
        for _ in 0..threads {
            let (pool, answers) = (pool.clone(), answers.clone());
            std::thread::Builder::new()
                .name("search".into())
                .spawn(move || pool.think(&answers))?;
        }
        Ok(pool)
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn think(&self, answers: &UnboundedSender<Completion>) {
        // Linux gives each thread a priority of its own, so the games keep theirs.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(5);
        while let Some(job) = self.next() {
            let began = Instant::now();
            let answer = search(&job, &|| self.share_spent(&job, began));
            if let (Some(_), Some(answer)) = (self.queue().wanted.remove(&job.job_id), answer) {
                let _ = answers.send(answer);
            }
        }
    }

    fn next(&self) -> Option<SearchJob> {
        let is_idle = |queue: &mut Queue| queue.by_urgency.is_empty() && !queue.is_closed;
        Some(self.has_changed.wait_while(self.queue(), is_idle).ok()?.by_urgency.pop_first()?.1)
    }

    fn share_spent(&self, job: &SearchJob, began: Instant) -> f64 {
        let queue = self.queue();
        let Some(&due) = queue.wanted.get(&job.job_id) else { return 1.0 };
        if job.level == Level::Perfect {
            return 0.0;
        }
        let most_urgent = queue.by_urgency.keys().next().map_or(due, |&(other, _)| other.min(due));
        let share = self.threads as f64 / (self.threads + queue.by_urgency.len()) as f64;
        ai::share_of(most_urgent.saturating_duration_since(began).mul_f64(share), began.elapsed())
    }
}

fn search(job: &SearchJob, budget: ai::Budget) -> Option<Completion> {
    let advice = ai::advise(job.level, &job.position, job.seed, budget)?;
    Some(Completion::Searched(job.job_id, advice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::GameId;
    use crate::rules::{Game, Setup};

    fn job(ply: usize, time: Duration) -> SearchJob {
        let (job_id, position) =
            (JobId { game: GameId::default(), ply }, Arc::new(Game::new(Setup::ULTIMATE)));
        SearchJob { job_id, position, level: Level::Hard, seed: 1, time }
    }

    #[test]
    fn long_searches_yield_to_an_urgent_one_and_end_when_cancelled() {
        let (answers, mut inbox) = tokio::sync::mpsc::unbounded_channel();
        let search_pool = SearchPool::start(&answers).unwrap();
        drop(answers);
        let endless =
            || (1..=2 * MAX_THREADS_PER_POOL).map(|ply| job(ply, Duration::from_secs(100_000)));
        assert!(endless().all(|job| search_pool.ask(job).is_none()));
        search_pool.ask(job(0, Duration::from_millis(10)));
        while !matches!(
            inbox.blocking_recv().unwrap(),
            Completion::Searched(JobId { ply: 0, .. }, _)
        ) {}
        endless().for_each(|job| search_pool.cancel(job.job_id));
        assert!(search_pool.searches.queue().by_urgency.is_empty());
        drop(search_pool);
        // The channel closes only once every thread has left its search.
        while inbox.blocking_recv().is_some() {}
    }
}
