//! The TCP transport: sockets, their buffers, and telnet.

mod codec;
mod editor;
mod input;
pub mod socket;
mod telnet;

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::Stream;
use tokio::io::AsyncWrite;
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};
use tokio_util::codec::FramedRead;

use self::codec::{Frame, READ_BYTES, RequestDecoder};
use self::input::Input;
use super::log::ConnectionNumber;
use super::transport::{Outgoing, Transport};
use crate::protocol::{Command, Request};

/// Telnet hides what it is sent between its Ctrl-C and the answer to the timing mark that follows.
const TIMING_MARK_WAIT: Duration = Duration::from_millis(250);

pub struct TcpTransport {
    frames: FramedRead<Input, RequestDecoder>,
    /// The last bytes read call for no answer, which would have acknowledged them.
    owes_acknowledgement: bool,
    /// Runs from telnet's Ctrl-C to its timing mark.
    interrupt: Option<Pin<Box<Sleep>>>,
}

impl TcpTransport {
    pub fn new(stream: TcpStream, number: ConnectionNumber) -> TcpTransport {
        // A socket that cannot be tuned is already dead, as its first read will show.
        let _ = socket::tune(&stream);
        let decoder = RequestDecoder::new(number);
        let frames = FramedRead::with_capacity(Input::new(stream), decoder, READ_BYTES);
        TcpTransport { frames, owes_acknowledgement: false, interrupt: None }
    }

    fn handle(&mut self, frame: Frame, outgoing: &mut Outgoing) -> Option<Request> {
        match frame {
            Frame::WantsCrlf => outgoing.renderer.use_crlf(),
            Frame::Unanswered => {}
            Frame::TelnetReply(reply) => {
                outgoing.unsent.extend(reply);
                return self.quit_if_interrupted();
            }
            _ if self.interrupt.is_some() => return self.quit_if_interrupted(),
            Frame::Interrupt => self.interrupt = Some(Box::pin(sleep(TIMING_MARK_WAIT))),
            Frame::Request(request) => return Some(request),
        }
        None
    }

    fn quit_if_interrupted(&mut self) -> Option<Request> {
        self.interrupt.take().map(|_| Request::Command(Command::Quit))
    }
}

impl Transport for TcpTransport {
    fn poll_request(
        &mut self,
        context: &mut Context,
        outgoing: &mut Outgoing,
    ) -> Poll<io::Result<Option<Request>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.frames).poll_next(context)? {
            let frame = frame.unwrap_or(Frame::Request(Request::EndOfInput));
            self.owes_acknowledgement = matches!(frame, Frame::Unanswered);
            return Poll::Ready(Ok(self.handle(frame, outgoing)));
        }

        if std::mem::take(&mut self.owes_acknowledgement) {
            socket::acknowledge_now(&self.frames.get_ref().stream);
        }
        let Some(wait) = &mut self.interrupt else { return Poll::Pending };
        ready!(wait.as_mut().poll(context));
        Poll::Ready(Ok(self.quit_if_interrupted()))
    }

    fn poll_write(&mut self, context: &mut Context, unsent: &mut Vec<u8>) -> Poll<io::Result<()>> {
        while !unsent.is_empty() {
            let stream = Pin::new(&mut self.frames.get_mut().stream);
            let written = ready!(stream.poll_write(context, unsent))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            unsent.drain(..written);
        }
        Poll::Ready(Ok(()))
    }

    fn holds_output(&self) -> bool {
        self.interrupt.is_some()
    }

    fn into_goodbye(self, last_lines: Vec<u8>) -> (TcpStream, Vec<u8>) {
        (self.frames.into_inner().stream, last_lines)
    }
}
