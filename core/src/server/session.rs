//! One client's dealings with the hub, whatever carries them.

use std::io;
use std::sync::Arc;
use std::task::Waker;
use std::time::Instant;

use super::driver::Driver;
use super::log::{Asked, ConnectionLog};
use crate::hub::ConnectionId;
use crate::output::Output;
use crate::protocol::{Command, Farewell, Request};

/// Takes requests and gives outputs. Dropping it ends the connection in the hub.
pub struct Session {
    id: ConnectionId,
    driver: Arc<Driver>,
    /// A request that the hub cannot take yet.
    held: Option<Request>,
    /// When the first of the moves whose answers are undelivered was read, and how many there are.
    timed_moves: Option<(Instant, u32)>,
    is_closed: bool,
    log: ConnectionLog,
}

impl Session {
    /// Its first output is the greeting.
    pub fn open(driver: Arc<Driver>, log: ConnectionLog) -> Session {
        let address = log.address().ip();
        let id = driver.with_hub(None, |hub, now| hub.connect(address, now));
        Session { id, driver, held: None, timed_moves: None, is_closed: false, log }
    }

    pub fn id(&self) -> ConnectionId {
        self.id
    }

    pub fn driver(&self) -> &Driver {
        &self.driver
    }

    /// Whether its last output has been taken.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Whether it can take a request. If not, it has output by the time that it can.
    pub fn is_ready(&self) -> bool {
        self.held.is_none() && !self.is_closed
    }

    /// Gives a session that [is ready](Session::is_ready) a request, and `take` its outputs so far.
    pub fn submit(&mut self, request: Request, waker: &Waker, take: impl FnMut(Output)) {
        let is_move = matches!(request, Request::Command(Command::Move(_)));
        let read_at = (is_move && self.driver.move_timer.is_some()).then(Instant::now);
        let (id, asked) = (self.id, Asked::of(&request));
        self.held = self.driver.with_hub(Some(id), |hub, now| hub.request(id, request, now));
        if self.held.is_none() {
            self.log.asked = asked;
        }
        if let (Some(read_at), None) = (read_at, &self.held) {
            let (_, count) = self.timed_moves.get_or_insert((read_at, 0));
            *count += 1;
        }
        self.collect(waker, take);
    }

    /// Offers any held request again, and gives `take` the outputs so far. `waker` is woken for more.
    pub fn poll_outputs(&mut self, waker: &Waker, mut take: impl FnMut(Output)) {
        self.collect(waker, &mut take);
        if let Some(request) = self.held.take().filter(|_| !self.is_closed) {
            self.submit(request, waker, take);
        }
    }

    /// Its transport has failed, and can take no goodbye.
    pub fn note_failure(&mut self, error: &io::Error) {
        self.log.lost(error);
    }

    /// Ends it for a reason that only its transport can see, and gives `take` its last outputs.
    pub fn dismiss(&mut self, farewell: Farewell, take: impl FnMut(Output)) {
        let id = self.id;
        self.driver.with_hub(Some(id), |hub, now| hub.dismiss(id, farewell, now));
        self.collect(Waker::noop(), take);
    }

    /// The transport has passed on every output so far.
    pub fn note_delivery(&mut self) {
        if let (Some((read_at, count)), Some(timer)) =
            (self.timed_moves.take(), &self.driver.move_timer)
        {
            let time = read_at.elapsed();
            for _ in 0..count {
                timer.0(time);
            }
        }
    }

    fn collect(&mut self, waker: &Waker, mut take: impl FnMut(Output)) {
        let log_and_take = |output| {
            self.log.told(&output);
            take(output);
        };
        self.is_closed = self.driver.collect(self.id, waker, log_and_take).is_break();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.is_closed {
            self.dismiss(Farewell::Quit, drop);
        }
    }
}
