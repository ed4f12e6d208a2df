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
use super::clock::Clock;
use super::config::{Config, MoveTimer};
use super::log::events;
use super::search_pool::Thinkers;
use super::slow_work::{Answer, open_store};
use crate::hub::{ConnectionId, Effect, Fact, Hub, Moment};
use crate::protocol::output::Output;
use crate::store::Clerk;

/// Room for the outputs of one move, so that an outbox seldom grows.
const OUTBOX_CAPACITY: usize = 6;

pub struct Switchboard {
    state: Mutex<State>,
    needs_driver: Notify,
    stopped: CancellationToken,
    thinkers: Thinkers,
    pub clerk: Option<Clerk>,
    pub stall_time: Duration,
    pub move_timer: Option<MoveTimer>,
}

/// Where other threads leave the answers to slow work. They never take the lock themselves, as a
/// thread of low priority could be put aside while it holds it. A connection has one at most.
pub type Inbox = mpsc::UnboundedReceiver<Answer>;

struct State {
    hub: Hub,
    clock: Clock,
    /// An outbox outlives the hub's knowledge of its connection, until the goodbye is collected.
    outboxes: FxHashMap<ConnectionId, Outbox>,
    /// Logged in a batch once the connections that are ready have had their turn.
    facts: Vec<Fact>,
    /// When the timer will next tick the hub.
    alarm: Moment,
}

/// Its connection empties it at every wake-up, whether or not the socket takes anything.
#[derive(Default)]
struct Outbox {
    mail: Mail,
    waker: Option<Waker>,
}

/// What a connection has been sent since it last looked.
#[derive(Default)]
pub struct Mail {
    pub outputs: Vec<Output>,
    pub is_last: bool,
}

/// What waits until the lock is released.
enum Errand {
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

impl Switchboard {
    pub fn new(config: &Config) -> Result<(Switchboard, Inbox), StartError> {
        let (answers, inbox) = mpsc::unbounded_channel();
        let (clerk, recovery) = open_store(config, answers.clone())?;
        let hub = Hub::new(config.hub_settings(), recovery);
        let state = State {
            hub,
            clock: Clock::new(Instant::now()),
            outboxes: FxHashMap::default(),
            facts: Vec::new(),
            alarm: Moment::MAX,
        };
        let switchboard = Switchboard {
            state: Mutex::new(state),

            needs_driver: Notify::new(),
            stopped: CancellationToken::new(),
            thinkers: Thinkers::start(&answers).map_err(StartError::Thread)?,
            clerk,
            stall_time: config.stall_time,
            move_timer: config.move_timer.clone(),
        };
        Ok((switchboard, inbox))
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
        self.clerk.iter().for_each(Clerk::close);
    }

    /// Gives the hub one input and carries out the effects. The `caller` is not woken, since it
    /// is about to look in its outbox.
    pub fn with_hub<T>(
        &self,
        caller: Option<ConnectionId>,
        input: impl FnOnce(&mut Hub, Moment) -> T,
    ) -> T {
        let mut errands = Vec::new();
        let result = {
            let mut state = self.lock();
            let _abort = AbortOnPanic { was_panicking: std::thread::panicking() };
            let now = state.clock.read(Instant::now());
            let result = input(&mut state.hub, now);
            let had_no_facts = state.facts.is_empty();
            state.sort_effects(caller, self.clerk.as_ref(), &mut errands);
            if had_no_facts && !state.facts.is_empty() {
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
        errands.into_iter().for_each(|errand| self.run_errand(errand, caller));
        result
    }

    /// Empties a connection's outbox, and has `waker` woken when there is more.
    pub fn collect(&self, id: ConnectionId, waker: &Waker) -> Mail {
        let mut state = self.lock();
        let Some(outbox) = state.outboxes.get_mut(&id) else {
            return Mail { outputs: Vec::new(), is_last: true };
        };
        outbox.waker.get_or_insert_with(|| waker.clone()).clone_from(waker);
        let mail = std::mem::take(&mut outbox.mail);
        if mail.is_last {
            state.outboxes.remove(&id);
        }
        mail
    }

    /// Feeds the hub the time and the answers to slow work, and logs its facts, until it has stopped.
    pub async fn drive(&self, mut inbox: Inbox) {
        // Carries out what the hub had to say when it was made.
        self.with_hub(None, Hub::tick);
        let mut facts = Vec::new();
        let mut timer = pin!(sleep_until(Instant::now()));
        loop {
            let alarm = {
                let mut state = self.lock();
                std::mem::swap(&mut facts, &mut state.facts);
                let deadline = state.hub.next_deadline();
                let (alarm, real_alarm) = state.clock.next_reading(deadline);
                state.alarm = alarm;
                real_alarm
            };
            facts.drain(..).for_each(|fact| events::log(&fact));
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

    fn deliver(&self, answer: Answer, caller: Option<ConnectionId>) {
        self.with_hub(caller, |hub, now| match answer {
            Answer::Thought(question, advice) => hub.thought(question, advice, now),
            Answer::Stored(receipt) => hub.stored(receipt, now),
        });
    }

    fn run_errand(&self, errand: Errand, caller: Option<ConnectionId>) {
        match errand {
            Errand::Wake(waker) => waker.wake(),
            Errand::Effect(Effect::Think(puzzle)) => {
                if let Some(answer) = self.thinkers.ask(*puzzle) {
                    self.deliver(answer, caller);
                }
            }
            Errand::Effect(Effect::StopThinking(question)) => self.thinkers.cancel(question),
            Errand::Effect(Effect::Stopped) => self.stopped.cancel(),
            Errand::Effect(
                Effect::Send(..) | Effect::Close(_) | Effect::Log(_) | Effect::Store(_),
            ) => {}
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|_| std::process::abort())
    }
}

impl State {
    /// Fills the outboxes and the store's tray, which must happen under the lock to keep their order.
    fn sort_effects(
        &mut self,
        caller: Option<ConnectionId>,
        clerk: Option<&Clerk>,
        errands: &mut Vec<Errand>,
    ) {
        for effect in self.hub.take_effects() {
            let (id, output) = match effect {
                Effect::Send(id, output) => (id, Some(output)),
                Effect::Close(id) => (id, None),
                Effect::Log(fact) => {
                    self.facts.push(fact);
                    continue;
                }
                Effect::Store(order) => {
                    if let Some(clerk) = clerk {
                        clerk.order(order);
                    }
                    continue;
                }
                other => {
                    errands.push(Errand::Effect(other));
                    continue;
                }
            };
            let Outbox { mail, waker } = self.outboxes.entry(id).or_default();
            if mail.outputs.is_empty() {
                mail.outputs.reserve(OUTBOX_CAPACITY);
                errands.extend(
                    waker.as_ref().filter(|_| caller != Some(id)).cloned().map(Errand::Wake),
                );
            }
            mail.is_last |= output.is_none();
            mail.outputs.extend(output);
        }
    }
}
