//! The threads on which a run's connections live, each with a runtime of its own.

use std::io;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::server::runtime;

pub struct Threads {
    runtimes: Vec<Handle>,
    _stop: DropGuard,
}

impl Threads {
    /// Provides `count` threads, of which the first is the calling thread.
    pub fn start(count: usize) -> io::Result<Threads> {
        let stop = CancellationToken::new();
        let mut threads =
            Threads { runtimes: vec![Handle::current()], _stop: stop.clone().drop_guard() };
        for _ in 1..count {
            let (sender, started) = std::sync::mpsc::channel();
            let stopped = stop.clone().cancelled_owned();
            std::thread::Builder::new().name("load".into()).spawn(move || match runtime() {
                Ok(runtime) => {
                    let _ = sender.send(Ok(runtime.handle().clone()));
                    runtime.block_on(stopped);
                }
                Err(error) => drop(sender.send(Err(error))),
            })?;
            threads.runtimes.push(started.recv().map_err(io::Error::other)??);
        }
        Ok(threads)
    }

    /// The runtime on which the connection with this number runs.
    pub fn of(&self, number: usize) -> &Handle {
        &self.runtimes[number % self.runtimes.len()]
    }

    /// The CPU time that each thread has used so far.
    pub async fn cpu_times(&self) -> Vec<Duration> {
        let mut times = Vec::new();
        for runtime in &self.runtimes {
            let time = runtime.spawn(async { crate::sys::thread_cpu_time() });
            times.push(time.await.unwrap_or_default());
        }
        times
    }
}
