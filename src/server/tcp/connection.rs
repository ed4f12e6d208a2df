//! One connection's task: requests to the hub, and its outbox to the socket in one write a wake-up.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::io::AsyncWrite;
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};
use tokio_stream::Stream;
use tokio_util::codec::FramedRead;

use super::codec::{Frame, READ_BYTES, RequestDecoder};
use super::input::Input;
use super::socket;
use crate::hub::{ConnectionId, Moment};
use crate::model::notation::MAX_TIME;
use crate::protocol::render::Renderer;
use crate::protocol::{Command, Farewell, Request};
use crate::server::admission::Permit;
use crate::server::driver::Driver;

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
    id: ConnectionId,
    driver: Arc<Driver>,
    permit: Permit,
    frames: FramedRead<Input, RequestDecoder>,
    renderer: Renderer,
    unsent: Vec<u8>,
    /// A request that the hub cannot take yet. Nothing is read past it.
    held: Option<Request>,
    /// Runs while the socket takes nothing.
    stall: Option<Box<Stall>>,
    /// Runs from telnet's Ctrl-C to its timing mark.
    interrupt: Option<Pin<Box<Sleep>>>,
    /// When the first of the moves whose answers are unsent was read, and how many there are.
    timed_moves: Option<(Instant, u32)>,
    is_dismissed: bool,
}

struct Stall {
    /// In the hub's time, so that a pause of the process is not held against the client.
    deadline: Moment,
    timer: Pin<Box<Sleep>>,
}

/// Why a turn of work stopped short of waiting for the socket or the hub.
enum Pause {
    OthersTurn,
    Dismissed,
}

impl TcpConnection {
    pub fn open(stream: TcpStream, permit: Permit, driver: Arc<Driver>) -> TcpConnection {
        TcpConnection {
            id: driver.connect(permit.address),
            driver,
            permit,
            frames: FramedRead::with_capacity(
                Input::new(stream),
                RequestDecoder::default(),
                READ_BYTES,
            ),
            renderer: Renderer::default(),
            unsent: Vec::new(),
            held: None,
            stall: None,
            interrupt: None,
            timed_moves: None,
            is_dismissed: false,
        }
    }

    /// Takes a box because an `async fn` would hold room for its argument twice.
    pub async fn serve(mut self: Box<Self>) {
        tracing::debug!("connected");
        loop {
            match poll_fn(|context| self.poll_turn(context)).await {
                Ok(Pause::OthersTurn) => tokio::task::yield_now().await,
                Ok(Pause::Dismissed) => return Box::pin(self.close()).await,
                Err(error) => return tracing::debug!(%error, "link lost"),
            }
        }
    }

    async fn close(mut self) {
        self.report_timed_moves();
        tracing::debug!("closing");
        let _cover = self.permit.give_up();
        socket::close_gently(self.frames.into_inner().stream, &self.unsent).await;
    }

    fn poll_turn(&mut self, context: &mut Context) -> Poll<io::Result<Pause>> {
        let turn = self.take_turn(context);
        if turn.is_err() {
            self.dismiss(Farewell::Quit, context);
        }
        turn.transpose().map_or(Poll::Pending, Poll::Ready)
    }

    fn take_turn(&mut self, context: &mut Context) -> io::Result<Option<Pause>> {
        match self.held.take() {
            Some(request) => self.submit(request, context),
            None => self.collect(context),
        }
        let had_nothing_to_send = self.unsent.is_empty();
        let has_more_to_read = self.read(context)?;
        if self.is_dismissed {
            return Ok(Some(Pause::Dismissed));
        }
        if had_nothing_to_send && !self.unsent.is_empty() {
            // Writes after the other connections that are ready have read. A run of reads and
            // then a run of writes keeps caches warm, and wakes a busy client far less often.
            context.waker().wake_by_ref();
            return Ok(None);
        }
        if self.interrupt.is_none() && self.write(context)? {
            self.dismiss(Farewell::Slow, context);
            return Ok(Some(Pause::Dismissed));
        }
        Ok((has_more_to_read && self.unsent.len() < LOW_MARK_BYTES).then_some(Pause::OthersTurn))
    }

    /// Handles what has come in, and tells whether it stopped for its share or for the low mark.
    fn read(&mut self, context: &mut Context) -> io::Result<bool> {
        let mut owes_acknowledgement = false;
        for _ in 0..FRAMES_PER_TURN {
            if self.held.is_some() || self.is_dismissed {
                return Ok(false);
            }
            if self.unsent.len() >= LOW_MARK_BYTES && self.interrupt.is_none() {
                break;
            }
            match Pin::new(&mut self.frames).poll_next(context)? {
                Poll::Ready(frame) => {
                    owes_acknowledgement = frame == Some(Frame::Unanswered);
                    self.handle(frame.unwrap_or(Frame::Request(Request::EndOfInput)), context);
                }
                Poll::Pending => {
                    if owes_acknowledgement {
                        socket::acknowledge_now(&self.frames.get_ref().stream);
                    }
                    if has_rung(&mut self.interrupt, context) {
                        self.quit_on_interrupt(context);
                    }
                    return Ok(false);
                }
            }
        }
        Ok(true)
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
        let id = self.id;
        let is_timed = self.driver.move_timer.is_some()
            && matches!(request, Request::Command(Command::Move(_)));
        let read_at = is_timed.then(Instant::now);
        self.held = self.driver.with_hub(Some(id), |hub, now| hub.request(id, request, now));
        if let (Some(read_at), None) = (read_at, &self.held) {
            self.timed_moves.get_or_insert((read_at, 0)).1 += 1;
        }
        self.collect(context);
    }

    fn dismiss(&mut self, farewell: Farewell, context: &mut Context) {
        let id = self.id;
        self.driver.with_hub(Some(id), |hub, now| hub.dismiss(id, farewell, now));
        self.collect(context);
    }

    fn collect(&mut self, context: &mut Context) {
        let outputs = self.driver.collect(self.id, context.waker());
        outputs.outputs.iter().for_each(|output| self.renderer.render(output, &mut self.unsent));
        self.is_dismissed = outputs.is_last;
    }

    fn report_timed_moves(&mut self) {
        if let (Some((read_at, count)), Some(timer)) =
            (self.timed_moves.take(), &self.driver.move_timer)
        {
            let time = read_at.elapsed();
            (0..count).for_each(|_| timer.0(time));
        }
    }

    fn has_stalled(&mut self, context: &mut Context) -> bool {
        let (now, limit) = (self.driver.now(), self.driver.stall_time.min(MAX_TIME));
        let stall = self.stall.get_or_insert_with(|| {
            Box::new(Stall { deadline: now + limit, timer: Box::pin(sleep(limit)) })
        });
        if stall.timer.as_mut().poll(context).is_ready() && now < stall.deadline {
            stall.timer.set(sleep(stall.deadline - now));
            context.waker().wake_by_ref();
        }
        now >= stall.deadline
    }

    /// Writes what the socket takes, and tells whether the client has proved too slow.
    fn write(&mut self, context: &mut Context) -> io::Result<bool> {
        while !self.unsent.is_empty() {
            match Pin::new(&mut self.frames.get_mut().stream).poll_write(context, &self.unsent)? {
                Poll::Ready(0) => return Err(io::ErrorKind::WriteZero.into()),
                Poll::Ready(written) => {
                    self.unsent.drain(..written);
                    self.stall = None;
                }
                Poll::Pending => {
                    return Ok(self.has_stalled(context) || self.unsent.len() > HIGH_MARK_BYTES);
                }
            }
        }
        self.report_timed_moves();
        if self.unsent.capacity() > KEPT_BUFFER_BYTES {
            self.unsent = Vec::new();
        }
        Ok(false)
    }
}

fn has_rung(timer: &mut Option<Pin<Box<Sleep>>>, context: &mut Context) -> bool {
    timer.as_mut().is_some_and(|timer| timer.as_mut().poll(context).is_ready())
}
