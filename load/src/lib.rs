//! The load generator: many refereed clients over real sockets, and what they measured.
//!
//! This crate is for the `noughts` command alone, and may change in any release.

#![doc(hidden)]

mod accounts;
mod child_daemon;
mod fault;
mod figure;
mod link;
mod operation;
mod pacer;
mod pattern;
mod plan;
mod player;
mod recent_lines;
mod refereed_client;
mod report;
mod script;
mod scripted;
mod shared_games;
mod stalls;
mod stopwatch;
mod tally;
mod text;
mod threads;
mod timeline;
mod times;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use futures_util::future::LocalBoxFuture;
use noughts_core::{client, model, protocol, referee, rules, server, sys};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::fault::Fault;
use self::pacer::Pacer;
use self::refereed_client::RefereedClient;
use self::tally::LoadTally;
use self::threads::Threads;
use crate::sys::descriptor_limit;

pub use self::accounts::Logins;
pub use self::child_daemon::ChildDaemon;
pub use self::fault::LoadError;
pub use self::figure::{Figure, show_millis};
pub use self::link::Venue;
pub use self::operation::Operation;
pub use self::plan::{LoadPlan, Pace};
pub use self::report::LoadReport;
pub use self::script::Script;
pub use self::text::OPERATION_HEADINGS;
pub use self::times::Percentile;

/// The most connections that are opened at the same time. Any listener's backlog can hold this many.
const MAX_CONNECTING: usize = 64;

/// The descriptors that the process needs besides its connections, and each further thread.
const SPARE_DESCRIPTORS: usize = 48;
const DESCRIPTORS_PER_THREAD: usize = 6;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// What the connections of a run share.
struct LoadRun {
    plan: LoadPlan,
    tally: Mutex<LoadTally>,
    connecting: Semaphore,
    pacer: Pacer,
    has_begun: CancellationToken,
    is_over: CancellationToken,
}

impl LoadRun {
    fn tally(&self) -> MutexGuard<'_, LoadTally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, ending: Result<(), Fault>) {
        match ending {
            Ok(()) => {}
            Err(Fault::Ours(error)) => {
                self.tally().error = Some(error);
                self.is_over.cancel();
            }
            Err(Fault::Theirs(fault)) => self.tally().fault(fault),
        }
    }

    /// Waits for `time`, and tells whether the run is still on.
    async fn lasts_for(&self, time: Duration) -> bool {
        time.is_zero() || self.is_over.run_until_cancelled(tokio::time::sleep(time)).await.is_some()
    }
}

/// Delays the start of a run until this guard is dropped, when its connection is ready or has failed.
struct Preparation<'a>(&'a LoadRun);

impl Drop for Preparation<'_> {
    fn drop(&mut self) {
        self.0.tally().prepared += 1;
    }
}

/// How far a run has come.
pub struct LoadProgress {
    pub elapsed: Duration,
    pub connected: usize,
    pub moves: u64,
    pub faults: u64,
}

/// Carries out `plan` until its time is up or `stop` is cancelled.
#[inline(never)]
pub fn run<'a>(
    plan: LoadPlan,
    stop: &'a CancellationToken,
    show: &'a dyn Fn(LoadProgress),
) -> LocalBoxFuture<'a, Result<LoadReport, LoadError>> {
    Box::pin(carry_out(plan, stop, show))
}

async fn carry_out(
    plan: LoadPlan,
    stop: &CancellationToken,
    show: &dyn Fn(LoadProgress),
) -> Result<LoadReport, LoadError> {
    let spare = SPARE_DESCRIPTORS + DESCRIPTORS_PER_THREAD * (plan.threads - 1);
    if descriptor_limit() < plan.connections + plan.idle + spare {
        return Err(LoadError::Descriptors);
    }
    let threads = Threads::start(plan.threads).map_err(LoadError::Thread)?;
    let run = Arc::new(LoadRun {
        tally: Mutex::new(LoadTally::new(&plan)),
        connecting: Semaphore::new(MAX_CONNECTING),
        pacer: Pacer::new(&plan),
        has_begun: CancellationToken::new(),
        is_over: stop.child_token(),
        plan,
    });
    let (started_at, busy_share) = conduct(&run, &threads, show).await;
    let mut tally = run.tally();
    match tally.error.take() {
        Some(error) => Err(error),
        None => Ok(LoadReport::new(&run.plan, &mut tally, started_at, busy_share)),
    }
}

/// Returns when the measured time began, and the share of the run for which the busiest thread was
/// working.
async fn conduct(
    run: &Arc<LoadRun>,
    threads: &Threads,
    show: impl Fn(LoadProgress),
) -> (SystemTime, f64) {
    let (mut players, mut idlers) = (JoinSet::new(), JoinSet::new());
    for number in 0..run.plan.idle {
        let run = run.clone();
        idlers.spawn_on(async move { run.note(player::stay_idle(&run).await) }, threads.of(number));
    }
    for number in 0..run.plan.connections {
        let run = run.clone();
        let playing = async move {
            let ending = take_part(&run, number).await;
            run.tally().stopped_players +=
                usize::from(ending.is_err() && !run.is_over.is_cancelled());
            run.note(ending);
        };
        players.spawn_on(playing, threads.of(number));
    }
    let show = || {
        let progress = run.tally().progress();
        show(progress);
    };
    let connected_beforehand =
        run.plan.idle + if run.plan.connects_beforehand() { run.plan.connections } else { 0 };
    while run.tally().prepared < connected_beforehand && !run.is_over.is_cancelled() {
        show();
        tokio::time::sleep(Duration::from_millis(5)).await;
    }

    let (work_before, began) = (threads.cpu_times().await, Instant::now());
    let started_at = SystemTime::now() + run.plan.settle;
    run.tally().began = Some(began + run.plan.settle);
    run.note(run.pacer.begin(began).map_err(|error| Fault::Ours(LoadError::Thread(error))));
    run.has_begun.cancel();
    let mut ticks = tokio::time::interval(PROGRESS_INTERVAL);
    loop {
        tokio::select! {
            () = sleep_until(began + run.plan.settle + run.plan.duration) => break,
            () = run.is_over.cancelled() => break,
            () = async { while players.join_next().await.is_some() {} } => break,
            _ = ticks.tick() => show(),
        }
    }
    let (overdue, end) = (run.pacer.end(), run.tally().end());
    run.is_over.cancel();
    let work =
        threads.cpu_times().await.into_iter().zip(work_before).map(|(now, before)| now - before);
    let busy_share = work.max().unwrap_or_default().div_duration_f64(began.elapsed());
    players.join_all().await;
    idlers.join_all().await;
    // This comes last, because counting millions of unsent moves would delay the final answers.
    run.tally().close(&run.plan, overdue, end);
    (started_at, busy_share)
}

async fn take_part(run: &LoadRun, index: usize) -> Result<(), Fault> {
    if !run.plan.connects_beforehand() {
        run.has_begun.cancelled().await;
        if !run.lasts_for(run.plan.ramp.mul_f64(index as f64 / run.plan.connections as f64)).await {
            return Ok(());
        }
    }
    let joined = Instant::now();
    let ending = connect_and_play(run, index).await;
    run.tally().stopped_playing(joined);
    ending
}

async fn connect_and_play(run: &LoadRun, index: usize) -> Result<(), Fault> {
    let mut preparation = run.plan.connects_beforehand().then(|| Preparation(run));
    let mut rng = run.plan.rng_for(index);
    loop {
        let Some(mut client) = RefereedClient::open(run, true).await? else { return Ok(()) };
        if let Some(script) = &run.plan.script {
            scripted::follow(script, client, index, &mut rng).await?;
        } else {
            let mut ending = player::prepare(&mut client, index).await;
            drop(preparation.take());
            if ending.is_ok() {
                ending = player::play_games(&mut client, &mut rng).await;
            }
            client.finish(ending).await?;
        }
        if !run.plan.reconnects || run.is_over.is_cancelled() {
            return Ok(());
        }
    }
}
