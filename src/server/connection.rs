//! One connection's task, over any transport: requests to its session, and outputs to the client in
//! one write for each wake-up.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::time::{Sleep, sleep};

use super::admission::Permit;
use super::session::Session;
use super::transport::{Outgoing, Transport};
use crate::hub::Moment;
use crate::protocol::Farewell;

/// With this much unsent, no more is read: a client cannot ask for more than it takes.
const LOW_MARK_BYTES: usize = 16 * 1024;
/// With this much unsent, which only others' doings can cause, the client is dropped.
const HIGH_MARK_BYTES: usize = 1024 * 1024;
/// A larger write buffer is freed once it is empty.
const KEPT_BUFFER_BYTES: usize = 512;
/// After this many, other connections get their turn.
const READS_PER_TURN: usize = 32;

pub struct Connection<T> {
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
    Yield,
    Close,
}

#[derive(PartialEq)]
enum ReadEnd {
    NothingToTake,
    /// It has had its share, or reached the low mark.
    MoreMayWait,
}

impl<T: Transport> Connection<T> {
    pub fn new(transport: T, permit: Permit, session: Session) -> Connection<T> {
        Connection { session, permit, transport, outgoing: Outgoing::default(), stall: None }
    }

    /// Takes a box because an `async fn` would hold room for its argument twice.
    pub async fn serve(mut self: Box<Self>) {
        tracing::debug!("connected");
        loop {
            match poll_fn(|context| self.poll_turn(context)).await {
                Ok(TurnEnd::Yield) => tokio::task::yield_now().await,
                Ok(TurnEnd::Close) => return Box::pin(self.close()).await,
                Err(error) => return tracing::debug!(%error, "link lost"),
            }
        }
    }

    async fn close(mut self) {
        self.session.note_delivery();
        tracing::debug!("closing");
        let _descriptor = self.permit.exchange_for_parting();
        self.transport.close(self.outgoing.unsent).await;
    }

    fn poll_turn(&mut self, context: &mut Context) -> Poll<io::Result<TurnEnd>> {
        self.session.poll_outputs(context.waker(), self.outgoing.appender());
        let had_nothing_to_send = self.outgoing.unsent.is_empty();
        let read_end = self.read(context)?;
        if self.session.is_closed() {
            return Poll::Ready(Ok(TurnEnd::Close));
        }

        if had_nothing_to_send && !self.outgoing.unsent.is_empty() {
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

        if read_end == ReadEnd::MoreMayWait && self.outgoing.unsent.len() < LOW_MARK_BYTES {
            return Poll::Ready(Ok(TurnEnd::Yield));
        }
        Poll::Pending
    }

    fn read(&mut self, context: &mut Context) -> io::Result<ReadEnd> {
        for _ in 0..READS_PER_TURN {
            if !self.session.is_ready() {
                return Ok(ReadEnd::NothingToTake);
            }
            if self.outgoing.unsent.len() >= LOW_MARK_BYTES && !self.transport.holds_output() {
                break;
            }
            match self.transport.poll_request(context, &mut self.outgoing)? {
                Poll::Pending => return Ok(ReadEnd::NothingToTake),
                Poll::Ready(None) => {}
                Poll::Ready(Some(request)) => {
                    self.session.submit(request, context.waker(), self.outgoing.appender());
                }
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
