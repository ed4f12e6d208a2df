//! The hub behind its lock, with an outbox for each session, and the carrying out of its effects.

use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::StartError;
use super::clock::HubClock;
use super::config::{Config, MoveTimer};
use super::log::events;
use super::pairing_thread;
use super::search_pool::SearchPool;
use super::time_share::TimeShare;
use crate::ai::BestMove;
use crate::hub::{ConnectionId, Effect, Hub, JobId, LogEvent, Moment, SearchJob, StageJob};
use crate::model::GameId;
use crate::model::notation::MAX_TIME;
use crate::output::Output;
use crate::store::api::{Recovery, StoreRequest, StoreResponse};
use crate::store::{Database, OpenError, OpenMode, StoreHandle, StoreSettings};
use crate::tournament::{Stage, TournamentId};

/// How many emptied lists of outputs are kept for reuse, and up to what size.
const MAX_SPARE_LISTS: usize = 256;
const MAX_SPARE_CAPACITY: usize = 16;

pub struct Driver {
    state: Mutex<Guarded>,
    needs_attention: Notify,
    stopped: CancellationToken,
    search_pool: SearchPool,
    stage_jobs: std::sync::mpsc::Sender<Box<StageJob>>,
    pub store: Option<StoreHandle>,
    pub time_share: TimeShare,
    pub stall_time: Duration,
    pub move_timer: Option<MoveTimer>,
}

/// What comes back from the threads that search, pair and store.
pub enum Completion {
    Searched(JobId, BestMove),
    Paired(TournamentId, Stage),
    Stored(StoreResponse),
}

/// Where those threads leave it. They never take the lock themselves, as a thread of low priority
/// could be put aside while it holds it.
pub struct Inbox {
    urgent: mpsc::UnboundedReceiver<Completion>,
    /// Answers about records, which anybody can ask for in any number.
    records: mpsc::UnboundedReceiver<Completion>,
}

struct Guarded {
    hub: Hub,
    clock: HubClock,
    /// An outbox outlives the hub's knowledge of its connection, until the goodbye is collected.
    outboxes: FxHashMap<ConnectionId, Outbox>,
    /// Saves an allocation for each write, with no memory held by each connection.
    spare_lists: Vec<Vec<Output>>,
    /// Logged in a batch once the connections that are ready have had their turn.
    log_events: Vec<LogEvent>,
    /// The requests of the input at hand, which the store takes together.
    store_requests: Vec<StoreRequest>,
    /// When the timer will next tick the hub.
    alarm: Moment,
}

/// Its session empties it at every wake-up, whether or not the client takes anything.
#[derive(Default)]
struct Outbox {
    outputs: Vec<Output>,
    waker: Option<Waker>,
    is_closed: bool,
}

/// What waits until the lock is released.
enum Deferred {
    Search(JobId, Box<SearchJob>),
    CancelSearch(JobId),
    Pair(Box<StageJob>),
    Stop,
}

/// A panic under the lock ends the process: tokio would keep a daemon that accepts and cannot play.
struct AbortOnPanic {
    /// A `Drop` may use the hub while a panic that is none of ours unwinds.
    was_panicking: bool,
}

impl Drop for AbortOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.was_panicking {
            std::process::abort();
        }
    }
}

impl Driver {
    pub fn new(config: &Config) -> Result<(Driver, Inbox), StartError> {
        let ((completions, urgent), (answers, records)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (store, recovery) = open_store(config, [completions.clone(), answers])?;
        let stages = completions.clone();
        let paired = move |id, stage| drop(stages.send(Completion::Paired(id, stage)));
        let searched = move |job, best| drop(completions.send(Completion::Searched(job, best)));
        let state = Guarded {
            hub: Hub::new(config.hub_settings(), recovery),
            clock: HubClock::new(Instant::now()),
            outboxes: FxHashMap::default(),
            spare_lists: Vec::new(),
            log_events: Vec::new(),
            store_requests: Vec::new(),
            alarm: Moment::MAX,
        };
        let driver = Driver {
            state: Mutex::new(state),
            needs_attention: Notify::new(),
            stopped: CancellationToken::new(),
            search_pool: SearchPool::start(searched).map_err(StartError::Thread)?,
            stage_jobs: pairing_thread::start(paired).map_err(StartError::Thread)?,
            store,
            time_share: TimeShare::default(),
            stall_time: config.stall_time.min(MAX_TIME),
            move_timer: config.move_timer.clone(),
        };
        Ok((driver, Inbox { urgent, records }))
    }

    /// The hub's time, which leaves out pauses of the process.
    pub fn now(&self) -> Moment {
        self.lock().clock.read(Instant::now())
    }

    /// Gives the hub one input and carries out the effects. The `caller` is not woken, since it
    /// is about to look in its outbox.
    pub fn with_hub<T>(
        &self,
        caller: Option<ConnectionId>,
        input: impl FnOnce(&mut Hub, Moment) -> T,
    ) -> T {
        let (result, deferred) = {
            let mut state = self.lock();
            let _abort = AbortOnPanic { was_panicking: std::thread::panicking() };
            let now = state.clock.read(Instant::now());
            let result = input(&mut state.hub, now);
            (result, self.sort_effects(&mut state, caller))
        };
        self.carry_out(deferred, caller);
        result
    }

    /// Empties a session's outbox into `take`, and has `waker` woken when there is more. Breaks once
    /// there can be no more.
    pub fn collect(
        &self,
        id: ConnectionId,
        waker: &Waker,
        mut take: impl FnMut(Output),
    ) -> ControlFlow<()> {
        let state = &mut *self.lock();
        let Some(outbox) = state.outboxes.get_mut(&id) else { return ControlFlow::Break(()) };
        outbox.waker.get_or_insert_with(|| waker.clone()).clone_from(waker);
        if !outbox.outputs.is_empty() {
            let mut outputs = std::mem::take(&mut outbox.outputs);
            for output in outputs.drain(..) {
                take(output);
            }
            if state.spare_lists.len() < MAX_SPARE_LISTS && outputs.capacity() <= MAX_SPARE_CAPACITY
            {
                state.spare_lists.push(outputs);
            }
        }
        if outbox.is_closed {
            state.outboxes.remove(&id);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// Feeds the hub the time and the answers to slow work, and logs its events, until it has stopped.
    pub async fn drive(self: &Arc<Self>, Inbox { urgent: mut inbox, records }: Inbox) {
        let _answering = AbortOnDropHandle::new(tokio::spawn(self.clone().answer_queries(records)));
        // Carries out what the hub had to say when it was made.
        self.with_hub(None, Hub::tick);
        let mut log_events = Vec::new();
        let mut timer = pin!(sleep_until(Instant::now()));
        loop {
            {
                let mut state = self.lock();
                std::mem::swap(&mut log_events, &mut state.log_events);
                let deadline = state.hub.next_deadline();
                let (alarm, real_alarm) = state.clock.next_reading(deadline);
                state.alarm = alarm;
                timer.as_mut().reset(real_alarm);
            }
            for event in log_events.drain(..) {
                events::log(&event);
            }
            if self.stopped.is_cancelled() {
                return;
            }
            tokio::select! {
                () = self.stopped.cancelled() => {}
                () = self.needs_attention.notified() => {}
                () = &mut timer => self.with_hub(None, Hub::tick),
                Some(completion) = inbox.recv() => self.complete(completion, None),
            }
        }
    }

    async fn answer_queries(self: Arc<Self>, mut answers: mpsc::UnboundedReceiver<Completion>) {
        while let Some(answer) = answers.recv().await {
            let began = std::time::Instant::now();
            self.complete(answer, None);
            self.time_share.wait_after(began.elapsed()).await;
        }
    }

    fn complete(&self, completion: Completion, caller: Option<ConnectionId>) {
        self.with_hub(caller, |hub, now| match completion {
            Completion::Searched(job, best) => hub.searched(job, best, now),
            Completion::Paired(id, stage) => hub.paired(id, stage, now),
            Completion::Stored(response) => hub.stored(response, now),
        });
    }

    /// Fills the outboxes and the store's batch, which must happen under the lock to keep their order.
    fn sort_effects(&self, state: &mut Guarded, caller: Option<ConnectionId>) -> Vec<Deferred> {
        let mut deferred = Vec::new();
        let had_log_events = !state.log_events.is_empty();
        for effect in state.hub.take_effects() {
            match effect {
                Effect::Send(id, output) => {
                    let Outbox { outputs, waker, .. } = state.outboxes.entry(id).or_default();
                    if outputs.is_empty() {
                        *outputs = state.spare_lists.pop().unwrap_or_default();
                        if let Some(waker) = waker.as_ref().filter(|_| caller != Some(id)) {
                            waker.wake_by_ref();
                        }
                    }
                    outputs.push(output);
                }
                // Its goodbye has just woken it.
                Effect::Close(id) => state.outboxes.entry(id).or_default().is_closed = true,
                Effect::Log(event) if events::are_wanted() => state.log_events.push(event),
                Effect::Log(_) => {}
                Effect::Store(request) => state.store_requests.push(request),
                Effect::Search(id, job) => deferred.push(Deferred::Search(id, job)),
                Effect::CancelSearch(id) => deferred.push(Deferred::CancelSearch(id)),
                Effect::Pair(job) => deferred.push(Deferred::Pair(job)),
                Effect::Stopped => deferred.push(Deferred::Stop),
            }
        }
        if !state.store_requests.is_empty() {
            let requests = state.store_requests.drain(..);
            if let Some(store) = &self.store {
                store.request(requests);
            }
        }

        if let Some(deadline) = state.hub.next_deadline().filter(|&deadline| deadline < state.alarm)
        {
            state.alarm = deadline;
            self.needs_attention.notify_one();
        } else if !had_log_events && !state.log_events.is_empty() {
            self.needs_attention.notify_one();
        }
        deferred
    }

    fn carry_out(&self, deferred: Vec<Deferred>, caller: Option<ConnectionId>) {
        for action in deferred {
            match action {
                Deferred::Search(id, job) => {
                    if let Some(best) = self.search_pool.search(id, *job) {
                        self.complete(Completion::Searched(id, best), caller);
                    }
                }
                Deferred::CancelSearch(id) => self.search_pool.cancel(id),
                Deferred::Pair(job) => drop(self.stage_jobs.send(job)),
                Deferred::Stop => self.stopped.cancel(),
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Guarded> {
        self.state.lock().unwrap_or_else(|_| std::process::abort())
    }
}

/// Opens the database, if there is to be one, and tells what the hub takes over from it.
fn open_store(
    config: &Config,
    senders: [mpsc::UnboundedSender<Completion>; 2],
) -> Result<(Option<StoreHandle>, Recovery), StartError> {
    let now = SystemTime::now();
    let Some(path) = &config.db else {
        return Ok((None, Recovery { first_game: GameId::first_at(now), ..Recovery::default() }));
    };
    let refused = |error: OpenError| StartError::Store(error.to_string());
    let mut database = Database::open(path, OpenMode::Serve).map_err(refused)?;
    let recovery = database.recover(now).map_err(refused)?;
    let [written, read] =
        senders.map(|sender| move |response| drop(sender.send(Completion::Stored(response))));
    let settings = StoreSettings {
        first_game: recovery.first_game,
        keep_games: config.keep_games,
        readers: config.store_readers,
        gauges: config.gauges.clone(),
    };
    let store = StoreHandle::start(database, settings, written, read);
    Ok((Some(store.map_err(StartError::Thread)?), recovery))
}
