//! One connection's task, over any transport: requests to its session, and outputs to the client in
//! one write for each wake-up.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::task::coop::has_budget_remaining;
use tokio::time::{Sleep, sleep};

use super::admission::Permit;
use super::log::ConnectionNumber;
use super::session::Session;
use super::tcp::socket;
use super::time_share::TURN_TIME;
use super::transport::{Outgoing, Transport};
use crate::hub::Moment;
use crate::protocol::Farewell;

/// With this much unsent, no more is read: a client cannot ask for more than it takes.
const LOW_MARK_BYTES: usize = 16 * 1024;
/// With this much unsent, the client is dropped. Only events caused by other clients can add so much.
const HIGH_MARK_BYTES: usize = 1024 * 1024;
/// A larger write buffer is freed once it is empty.
const KEPT_BUFFER_BYTES: usize = 512;

pub struct ConnectionTask<T> {
    session: Session,
    permit: Permit,
    transport: T,
    outgoing: Outgoing,
    /// Runs while the client takes nothing.
    stall: Option<Box<Stall>>,
}

struct Stall {
    /// In the hub's time, so that a pause of the process is not held against the client.
    deadline: Moment,
    timer: Pin<Box<Sleep>>,
}

/// How a turn of work ends, if not by waiting for the client or the hub.
enum TurnEnd {
    /// It took this long, and others come first now.
    Yield(Duration),
    Close,
}

#[derive(PartialEq)]
enum ReadEnd {
    NothingToTake,
    /// It has had its share, or reached the low mark.
    MoreMayWait,
}

impl<T: Transport> ConnectionTask<T> {
    pub fn new(
        transport: T,
        permit: Permit,
        session: Session,
        number: ConnectionNumber,
    ) -> ConnectionTask<T> {
        ConnectionTask { session, permit, transport, outgoing: Outgoing::new(number), stall: None }
    }

    /// The connection lies in its task, which saves a cache miss at each wake-up.
    #[expect(clippy::manual_async_fn, reason = "an async fn holds room for its argument twice")]
    pub fn serve(mut self) -> impl Future<Output = ()> {
        async move {
            loop {
                match poll_fn(|context| self.poll_turn(context)).await {
                    // Boxed, as few connections ever need room for this.
                    Ok(TurnEnd::Yield(time)) => {
                        Box::pin(self.session.driver().time_share.wait_after(time)).await
                    }
                    Ok(TurnEnd::Close) => return Box::pin(self.close()).await,
                    Err(error) => return self.session.note_failure(&error),
                }
            }
        }
    }

    async fn close(mut self) {
        self.session.note_delivery();
        let _descriptor = self.permit.exchange_for_parting();
        let (stream, goodbye) = self.transport.into_goodbye(self.outgoing.unsent);
        socket::close_gently(stream, &goodbye, &self.session.driver().time_share).await;
    }

    fn poll_turn(&mut self, context: &mut Context) -> Poll<io::Result<TurnEnd>> {
        // Most turns only pass a few lines on, and are not worth reading the clock for.
        let mut began = (!self.session.is_ready()).then(Instant::now);
        self.session.poll_outputs(context.waker(), self.outgoing.appender());
        let had_nothing_to_send = self.outgoing.unsent.is_empty();
        let read_end = self.read(context, &mut began)?;
        if self.session.is_closed() {
            return Poll::Ready(Ok(TurnEnd::Close));
        }

        if read_end == ReadEnd::NothingToTake
            && had_nothing_to_send
            && !self.outgoing.unsent.is_empty()
        {
            // Writes after the other connections that are ready have read. A run of reads and
            // then a run of writes keeps caches warm, and wakes a busy client far less often.
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        if !self.transport.holds_output()
            && self.poll_write(context)?.is_pending()
            && self.is_too_slow(context)
        {
            self.session.dismiss(Farewell::Slow, self.outgoing.appender());
            return Poll::Ready(Ok(TurnEnd::Close));
        }

        if read_end == ReadEnd::MoreMayWait && self.may_read() {
            return Poll::Ready(Ok(TurnEnd::Yield(
                began.map_or(TURN_TIME, |began| began.elapsed()),
            )));
        }
        Poll::Pending
    }

    fn may_read(&self) -> bool {
        self.outgoing.unsent.len() < LOW_MARK_BYTES || self.transport.holds_output()
    }

    fn read(&mut self, context: &mut Context, began: &mut Option<Instant>) -> io::Result<ReadEnd> {
        while self.may_read() && began.is_none_or(|began| began.elapsed() < TURN_TIME) {
            if !self.session.is_ready() {
                return Ok(ReadEnd::NothingToTake);
            }
            let Poll::Ready(request) = self.transport.poll_request(context, &mut self.outgoing)?
            else {
                // Tokio stops a task that has made many reads, as for one large message.
                return Ok(if has_budget_remaining() {
                    ReadEnd::NothingToTake
                } else {
                    ReadEnd::MoreMayWait
                });
            };
            began.get_or_insert_with(Instant::now);
            if let Some(request) = request {
                self.session.submit(request, context.waker(), self.outgoing.appender());
            }
        }
        Ok(ReadEnd::MoreMayWait)
    }

    fn poll_write(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        let unsent = &mut self.outgoing.unsent;
        let length_before = unsent.len();
        let progress = self.transport.poll_write(context, unsent)?;
        if progress.is_ready() || unsent.len() < length_before {
            self.stall = None;
        }
        if progress.is_ready() {
            self.session.note_delivery();
            if unsent.capacity() > KEPT_BUFFER_BYTES {
                *unsent = Vec::new();
            }
        }
        progress.map(Ok)
    }

    /// For a client that takes no more.
    fn is_too_slow(&mut self, context: &mut Context) -> bool {
        let (now, limit) = (self.session.driver().now(), self.session.driver().stall_time);
        let stall = self.stall.get_or_insert_with(|| {
            Box::new(Stall { deadline: now + limit, timer: Box::pin(sleep(limit)) })
        });
        if stall.timer.as_mut().poll(context).is_ready() && now < stall.deadline {
            stall.timer.set(sleep(stall.deadline - now));
            context.waker().wake_by_ref();
        }
        now >= stall.deadline || self.outgoing.unsent.len() > HIGH_MARK_BYTES
    }
}
