//! One TCP connection's task: frames to its session, and outputs to the socket in one write for
//! each wake-up.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::Stream;
use tokio::io::AsyncWrite;
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};
use tokio_util::codec::FramedRead;

use super::codec::{Frame, READ_BYTES, RequestDecoder};
use super::input::Input;
use super::socket;
use crate::hub::Moment;
use crate::protocol::render::Renderer;
use crate::protocol::{Command, Farewell, Request};
use crate::server::admission::Permit;
use crate::server::session::Session;

/// With this much unsent, no more is read: a client cannot ask for more than it takes.
const LOW_MARK_BYTES: usize = 16 * 1024;
/// With this much unsent, which only others' doings can cause, the client is dropped.
const HIGH_MARK_BYTES: usize = 1024 * 1024;
/// A larger write buffer is freed once it is empty.
const KEPT_BUFFER_BYTES: usize = 512;
/// After this many, other connections get their turn.
const FRAMES_PER_TURN: usize = 32;
/// Telnet hides what it is sent between its Ctrl-C and the answer to the timing mark that follows.
const TIMING_MARK_WAIT: Duration = Duration::from_millis(250);

pub struct TcpConnection {
    session: Session,
    permit: Permit,
    frames: FramedRead<Input, RequestDecoder>,
    renderer: Renderer,
    unsent: Vec<u8>,
    /// Runs while the socket takes nothing.
    stall: Option<Box<Stall>>,
    /// Runs from telnet's Ctrl-C to its timing mark.
    interrupt: Option<Pin<Box<Sleep>>>,
}

struct Stall {
    /// In the hub's time, so that a pause of the process is not held against the client.
    deadline: Moment,
    timer: Pin<Box<Sleep>>,
}

/// How a turn of work ends, if not by waiting for the socket or the hub.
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

impl TcpConnection {
    pub fn new(stream: TcpStream, permit: Permit, session: Session) -> TcpConnection {
        TcpConnection {
            session,
            permit,
            frames: FramedRead::with_capacity(
                Input::new(stream),
                RequestDecoder::default(),
                READ_BYTES,
            ),
            renderer: Renderer::default(),
            unsent: Vec::new(),
            stall: None,
            interrupt: None,
        }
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
        socket::close_gently(self.frames.into_inner().stream, &self.unsent).await;
    }

    fn poll_turn(&mut self, context: &mut Context) -> Poll<io::Result<TurnEnd>> {
        self.session.poll_outputs(context.waker(), self.renderer.writing_to(&mut self.unsent));
        let had_nothing_to_send = self.unsent.is_empty();
        let read_end = self.read(context)?;
        if self.session.is_closed() {
            return Poll::Ready(Ok(TurnEnd::Close));
        }
        if had_nothing_to_send && !self.unsent.is_empty() {
            // Writes after the other connections that are ready have read. A run of reads and
            // then a run of writes keeps caches warm, and wakes a busy client far less often.
            context.waker().wake_by_ref();
            return Poll::Pending;
        }

        if self.interrupt.is_none()
            && self.poll_write(context)?.is_pending()
            && self.is_too_slow(context)
        {
            self.session.dismiss(Farewell::Slow, self.renderer.writing_to(&mut self.unsent));
            return Poll::Ready(Ok(TurnEnd::Close));
        }
        if read_end == ReadEnd::MoreMayWait && self.unsent.len() < LOW_MARK_BYTES {
            return Poll::Ready(Ok(TurnEnd::Yield));
        }
        Poll::Pending
    }

    fn read(&mut self, context: &mut Context) -> io::Result<ReadEnd> {
        let mut owes_acknowledgement = false;
        for _ in 0..FRAMES_PER_TURN {
            if !self.session.is_ready() {
                return Ok(ReadEnd::NothingToTake);
            }
            if self.unsent.len() >= LOW_MARK_BYTES && self.interrupt.is_none() {
                break;
            }
            let Poll::Ready(frame) = Pin::new(&mut self.frames).poll_next(context)? else {
                if owes_acknowledgement {
                    socket::acknowledge_now(&self.frames.get_ref().stream);
                }
                if self
                    .interrupt
                    .as_mut()
                    .is_some_and(|wait| wait.as_mut().poll(context).is_ready())
                {
                    self.quit_on_interrupt(context);
                }
                return Ok(ReadEnd::NothingToTake);
            };
            owes_acknowledgement = matches!(frame, Some(Frame::Unanswered));
            self.handle(frame.unwrap_or(Frame::Request(Request::EndOfInput)), context);
        }
        Ok(ReadEnd::MoreMayWait)
    }

    fn handle(&mut self, frame: Frame, context: &mut Context) {
        let is_interrupted = self.interrupt.is_some();
        match frame {
            Frame::WantsCrlf => self.renderer.use_crlf(),
            Frame::Unanswered => {}
            Frame::TelnetReply(reply) => {
                self.unsent.extend(reply);
                if is_interrupted {
                    self.quit_on_interrupt(context);
                }
            }
            _ if is_interrupted => self.quit_on_interrupt(context),
            Frame::Interrupt => self.interrupt = Some(Box::pin(sleep(TIMING_MARK_WAIT))),
            Frame::Request(request) => self.submit(request, context),
        }
    }

    fn quit_on_interrupt(&mut self, context: &mut Context) {
        self.interrupt = None;
        self.submit(Request::Command(Command::Quit), context);
    }

    fn submit(&mut self, request: Request, context: &mut Context) {
        self.session.submit(request, context.waker(), self.renderer.writing_to(&mut self.unsent));
    }

    fn poll_write(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while !self.unsent.is_empty() {
            let stream = Pin::new(&mut self.frames.get_mut().stream);
            let written = std::task::ready!(stream.poll_write(context, &self.unsent))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.unsent.drain(..written);
            self.stall = None;
        }
        self.session.note_delivery();
        if self.unsent.capacity() > KEPT_BUFFER_BYTES {
            self.unsent = Vec::new();
        }
        Poll::Ready(Ok(()))
    }

    /// For a client whose socket takes no more.
    fn is_too_slow(&mut self, context: &mut Context) -> bool {
        let (now, limit) = (self.session.driver().now(), self.session.driver().stall_time);
        let stall = self.stall.get_or_insert_with(|| {
            Box::new(Stall { deadline: now + limit, timer: Box::pin(sleep(limit)) })
        });
        if stall.timer.as_mut().poll(context).is_ready() && now < stall.deadline {
            stall.timer.set(sleep(stall.deadline - now));
            context.waker().wake_by_ref();
        }
        now >= stall.deadline || self.unsent.len() > HIGH_MARK_BYTES
    }
}
