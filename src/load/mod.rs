//! The load generator: many refereed clients over real sockets, and what they measured.

mod child_daemon;
mod fault;
mod pacer;
mod plan;
mod player;
mod refereed_client;
mod report;
mod script;
mod scripted;
mod tally;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use tokio::sync::Semaphore;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::fault::Fault;
use self::pacer::Pacer;
use self::refereed_client::RefereedClient;
use self::tally::Tally;
use crate::server::descriptor_limit;

pub use self::child_daemon::ChildDaemon;

pub use self::fault::LoadError;
pub use self::plan::{Pace, Plan};
pub use self::report::Report;

/// How many connections are being opened at one time, which any listener's backlog can hold.
const MAX_CONNECTING: usize = 64;

/// The descriptors that the process needs besides its connections.
const SPARE_DESCRIPTORS: usize = 48;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// What the connections of a run share. They all live on one thread.
struct Run {
    plan: Plan,
    tally: RefCell<Tally>,
    connecting: Semaphore,
    pacer: Pacer,
    has_begun: CancellationToken,
    is_over: CancellationToken,
    error: RefCell<Option<LoadError>>,
}

impl Run {
    fn note(&self, ending: Result<(), Fault>) {
        match ending {
            Ok(()) => {}
            Err(Fault::Ours(error)) => {
                self.error.replace(Some(error));
                self.is_over.cancel();
            }
            Err(Fault::Theirs { kind, detail }) => self.tally.borrow_mut().fault(kind, detail),
        }
    }

    /// Waits for `time`, and tells whether the run is still on.
    async fn lasts_for(&self, time: Duration) -> bool {
        time.is_zero() || self.is_over.run_until_cancelled(tokio::time::sleep(time)).await.is_some()
    }
}

/// How far a run has come.
pub struct Progress {
    pub elapsed: Duration,
    pub connected: usize,
    pub moves: u64,
    pub faults: u64,
}

/// Carries out `plan` until its time is up or `stop` is cancelled.
pub async fn run(
    plan: Plan,
    stop: CancellationToken,
    show: impl Fn(Progress),
) -> Result<Report, LoadError> {
    let needed = plan.connections + plan.idle + SPARE_DESCRIPTORS;
    if descriptor_limit() < needed {
        return Err(LoadError::Descriptors);
    }
    let run = Rc::new(Run {
        tally: RefCell::new(Tally::new(plan.duration)),
        connecting: Semaphore::new(MAX_CONNECTING),
        pacer: Pacer::new(&plan),
        has_begun: CancellationToken::new(),
        is_over: stop,
        error: RefCell::new(None),
        plan,
    });
    let busy_share = LocalSet::new().run_until(conduct(&run, show)).await;
    match run.error.take() {
        Some(error) => Err(error),
        None => Ok(Report::new(&run.plan, &mut run.tally.borrow_mut(), busy_share)),
    }
}

/// Returns the share of the run for which this thread was working.
async fn conduct(run: &Rc<Run>, show: impl Fn(Progress)) -> f64 {
    let (mut players, mut idlers) = (JoinSet::new(), JoinSet::new());
    for _ in 0..run.plan.idle {
        let run = run.clone();
        idlers.spawn_local(async move { run.note(player::stay_idle(&run).await) });
    }
    for number in 0..run.plan.connections {
        let run = run.clone();
        players.spawn_local(async move { run.note(take_part(&run, number).await) });
    }
    let connected_beforehand =
        run.plan.idle + if run.plan.connects_beforehand() { run.plan.connections } else { 0 };
    while run.tally.borrow().attempts < connected_beforehand && !run.is_over.is_cancelled() {
        show(run.tally.borrow().progress());
        tokio::time::sleep(Duration::from_millis(5)).await;
    }

    let (began, work_before) = (Instant::now(), thread_time());
    run.tally.borrow_mut().begin(began);
    run.note(run.pacer.begin(began).map_err(|error| Fault::Ours(LoadError::Thread(error))));
    run.has_begun.cancel();
    let mut ticks = tokio::time::interval(PROGRESS_INTERVAL);
    loop {
        tokio::select! {
            () = sleep_until(began + run.plan.duration) => break,
            () = run.is_over.cancelled() => break,
            () = async { while players.join_next().await.is_some() {} } => break,
            _ = ticks.tick() => show(run.tally.borrow().progress()),
        }
    }
    let busy_share = (thread_time() - work_before).div_duration_f64(began.elapsed());
    run.is_over.cancel();
    run.tally.borrow_mut().end(run.pacer.end());
    players.join_all().await;
    idlers.join_all().await;
    busy_share
}

async fn take_part(run: &Run, number: usize) -> Result<(), Fault> {
    if !run.plan.connects_beforehand() {
        run.has_begun.cancelled().await;
        if !run.lasts_for(run.plan.ramp.mul_f64(number as f64 / run.plan.connections as f64)).await
        {
            return Ok(());
        }
    }
    let mut rng = run.plan.rng_for(number);
    loop {
        let Some(mut client) = RefereedClient::open(run).await? else { return Ok(()) };
        match &run.plan.script {
            Some(script) => scripted::follow(script, &mut client, number, &mut rng).await?,
            None => player::play_games(&mut client, &mut rng).await?,
        }
        client.quit().await?;
        if !run.plan.reconnects || run.is_over.is_cancelled() {
            return Ok(());
        }
    }
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
