//! The hub behind its lock, with an outbox a connection, and the carrying out of its effects.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard};
use std::task::Waker;
use std::time::Duration;

use rustc_hash::FxHashMap;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::StartError;
use super::clock::HubClock;
use super::config::{Config, MoveTimer};
use super::log::events;
use super::search_pool::SearchPool;
use super::slow_work::{Completion, open_store};
use crate::hub::{ConnectionId, Effect, Hub, LogEvent, Moment};
use crate::protocol::output::Output;
use crate::store::StoreHandle;

/// Room for the outputs of one move, so that an outbox seldom grows.
const OUTBOX_CAPACITY: usize = 6;

pub struct Driver {
    state: Mutex<State>,
    needs_driver: Notify,
    stopped: CancellationToken,
    search_pool: SearchPool,
    pub store: Option<StoreHandle>,
    pub stall_time: Duration,
    pub move_timer: Option<MoveTimer>,
}

/// Where other threads leave the answers to slow work. They never take the lock themselves, as a
/// thread of low priority could be put aside while it holds it. A connection has one at most.
pub type Inbox = mpsc::UnboundedReceiver<Completion>;

struct State {
    hub: Hub,
    clock: HubClock,
    /// An outbox outlives the hub's knowledge of its connection, until the goodbye is collected.
    outboxes: FxHashMap<ConnectionId, Outbox>,
    /// Logged in a batch once the connections that are ready have had their turn.
    log_events: Vec<LogEvent>,
    /// When the timer will next tick the hub.
    alarm: Moment,
}

/// Its connection empties it at every wake-up, whether or not the socket takes anything.
#[derive(Default)]
struct Outbox {
    outputs: Outputs,
    waker: Option<Waker>,
}

/// What a connection has been sent since it last looked.
#[derive(Default)]
pub struct Outputs {
    pub outputs: Vec<Output>,
    pub is_last: bool,
}

/// What waits until the lock is released.
enum Deferred {
    Wake(Waker),
    Effect(Effect),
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
        let (answers, inbox) = mpsc::unbounded_channel();
        let (store, recovery) = open_store(config, answers.clone())?;
        let hub = Hub::new(config.hub_settings(), recovery);
        let state = State {
            hub,
            clock: HubClock::new(Instant::now()),
            outboxes: FxHashMap::default(),
            log_events: Vec::new(),
            alarm: Moment::MAX,
        };
        let driver = Driver {
            state: Mutex::new(state),

            needs_driver: Notify::new(),
            stopped: CancellationToken::new(),
            search_pool: SearchPool::start(&answers).map_err(StartError::Thread)?,
            store,
            stall_time: config.stall_time,
            move_timer: config.move_timer.clone(),
        };
        Ok((driver, inbox))
    }

    pub fn connect(&self, address: IpAddr) -> ConnectionId {
        self.with_hub(None, |hub, now| hub.connect(address, now))
    }

    /// The hub's time, which leaves out pauses of the process.
    pub fn now(&self) -> Moment {
        self.lock().clock.read(Instant::now())
    }

    /// Blocks until everything has been saved.
    pub fn close_store(&self) {
        self.store.iter().for_each(StoreHandle::close);
    }

    /// Gives the hub one input and carries out the effects. The `caller` is not woken, since it
    /// is about to look in its outbox.
    pub fn with_hub<T>(
        &self,
        caller: Option<ConnectionId>,
        input: impl FnOnce(&mut Hub, Moment) -> T,
    ) -> T {
        let mut deferred = Vec::new();
        let result = {
            let mut state = self.lock();
            let _abort = AbortOnPanic { was_panicking: std::thread::panicking() };
            let now = state.clock.read(Instant::now());
            let result = input(&mut state.hub, now);
            let had_no_log_events = state.log_events.is_empty();
            state.sort_effects(caller, self.store.as_ref(), &mut deferred);
            if had_no_log_events && !state.log_events.is_empty() {
                self.needs_driver.notify_one();
            }
            if let Some(deadline) =
                state.hub.next_deadline().filter(|&deadline| deadline < state.alarm)
            {
                state.alarm = deadline;
                self.needs_driver.notify_one();
            }
            result
        };
        deferred.into_iter().for_each(|action| self.run_deferred(action, caller));
        result
    }

    /// Empties a connection's outbox, and has `waker` woken when there is more.
    pub fn collect(&self, id: ConnectionId, waker: &Waker) -> Outputs {
        let mut state = self.lock();
        let Some(outbox) = state.outboxes.get_mut(&id) else {
            return Outputs { outputs: Vec::new(), is_last: true };
        };
        outbox.waker.get_or_insert_with(|| waker.clone()).clone_from(waker);
        let outputs = std::mem::take(&mut outbox.outputs);
        if outputs.is_last {
            state.outboxes.remove(&id);
        }
        outputs
    }

    /// Feeds the hub the time and the answers to slow work, and logs its events, until it has stopped.
    pub async fn drive(&self, mut inbox: Inbox) {
        // Carries out what the hub had to say when it was made.
        self.with_hub(None, Hub::tick);
        let mut log_events = Vec::new();
        let mut timer = pin!(sleep_until(Instant::now()));
        loop {
            let alarm = {
                let mut state = self.lock();
                std::mem::swap(&mut log_events, &mut state.log_events);
                let deadline = state.hub.next_deadline();
                let (alarm, real_alarm) = state.clock.next_reading(deadline);
                state.alarm = alarm;
                real_alarm
            };
            log_events.drain(..).for_each(|event| events::log(&event));
            if self.stopped.is_cancelled() {
                return;
            }
            timer.as_mut().reset(alarm);
            tokio::select! {
                () = self.stopped.cancelled() => {}
                () = self.needs_driver.notified() => {}
                () = &mut timer => self.with_hub(None, Hub::tick),
                Some(answer) = inbox.recv() => self.deliver(answer, None),
            }
        }
    }

    fn deliver(&self, answer: Completion, caller: Option<ConnectionId>) {
        self.with_hub(caller, |hub, now| match answer {
            Completion::Searched(job_id, advice) => hub.thought(job_id, advice, now),
            Completion::Stored(response) => hub.stored(response, now),
        });
    }

    fn run_deferred(&self, action: Deferred, caller: Option<ConnectionId>) {
        match action {
            Deferred::Wake(waker) => waker.wake(),
            Deferred::Effect(Effect::Search(job)) => {
                if let Some(answer) = self.search_pool.ask(*job) {
                    self.deliver(answer, caller);
                }
            }
            Deferred::Effect(Effect::CancelSearch(job_id)) => self.search_pool.cancel(job_id),
            Deferred::Effect(Effect::Stopped) => self.stopped.cancel(),
            Deferred::Effect(
                Effect::Send(..) | Effect::Close(_) | Effect::Log(_) | Effect::Store(_),
            ) => {}
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|_| std::process::abort())
    }
}

impl State {
    /// Fills the outboxes and the store's batch, which must happen under the lock to keep their order.
    fn sort_effects(
        &mut self,
        caller: Option<ConnectionId>,
        store: Option<&StoreHandle>,
        deferred: &mut Vec<Deferred>,
    ) {
        for effect in self.hub.take_effects() {
            let (id, output) = match effect {
                Effect::Send(id, output) => (id, Some(output)),
                Effect::Close(id) => (id, None),
                Effect::Log(event) => {
                    self.log_events.push(event);
                    continue;
                }
                Effect::Store(order) => {
                    if let Some(store) = store {
                        store.request(order);
                    }
                    continue;
                }
                other => {
                    deferred.push(Deferred::Effect(other));
                    continue;
                }
            };
            let Outbox { outputs, waker } = self.outboxes.entry(id).or_default();
            if outputs.outputs.is_empty() {
                outputs.outputs.reserve(OUTBOX_CAPACITY);
                deferred.extend(
                    waker.as_ref().filter(|_| caller != Some(id)).cloned().map(Deferred::Wake),
                );
            }
            outputs.is_last |= output.is_none();
            outputs.outputs.extend(output);
        }
    }
}
