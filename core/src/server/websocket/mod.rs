//! The WebSocket transport. A message holds whole lines, and the last needs no line end.

mod decoder;
mod encoder;

use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::BytesMut;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};
use tungstenite::protocol::frame::coding::{CloseCode, Control};

use self::decoder::{Decoder, Piece};
use self::encoder::Encoder;
use super::log::ConnectionNumber;
use super::tcp::socket;
use super::transport::{Outgoing, Transport};
use crate::protocol::{ErrorCode, Request};

/// Commands are short and connections many.
const READ_BYTES: usize = 256;
/// Proxies cut a link that has been quiet for 30 or 60 seconds.
const TIME_BETWEEN_PINGS: Duration = Duration::from_secs(20);

/// A socket whose WebSocket handshake is over.
pub struct OpenedWebSocket {
    /// No runtime watches it, so the games' thread can, and a move wakes only that thread.
    pub stream: std::net::TcpStream,
    /// What was read past the end of the handshake.
    pub unread: BytesMut,
}

/// Carries lines in WebSocket frames.
pub struct WebSocketTransport {
    stream: TcpStream,
    unread: BytesMut,
    decoder: Decoder,
    encoder: Encoder,
    next_ping: Pin<Box<Sleep>>,
    /// Once the input has ended, the code with which to close.
    closing: Option<CloseCode>,
}

impl WebSocketTransport {
    /// Call it in the runtime that is to serve the connection.
    pub fn new(
        opened: OpenedWebSocket,
        number: ConnectionNumber,
    ) -> io::Result<WebSocketTransport> {
        let stream = TcpStream::from_std(opened.stream)?;
        socket::tune(&stream)?;
        Ok(WebSocketTransport {
            stream,
            unread: opened.unread,
            decoder: Decoder::new(number),
            encoder: Encoder::default(),
            next_ping: Box::pin(sleep(TIME_BETWEEN_PINGS)),
            closing: None,
        })
    }

    fn poll_piece(&mut self, context: &mut Context) -> Poll<io::Result<Piece>> {
        loop {
            if let Some(piece) = self.decoder.decode(&mut self.unread)? {
                return Poll::Ready(Ok(piece));
            }
            self.unread.reserve(READ_BYTES);
            if ready!(pin!(self.stream.read_buf(&mut self.unread)).poll(context))? == 0 {
                return Poll::Ready(Err(io::ErrorKind::UnexpectedEof.into()));
            }
        }
    }
}

impl Transport for WebSocketTransport {
    fn poll_request(
        &mut self,
        context: &mut Context,
        _: &mut Outgoing,
    ) -> Poll<io::Result<Option<Request>>> {
        if self.closing.is_some() {
            return Poll::Ready(Ok(Some(Request::EndOfInput)));
        }
        // A client cannot ask for more pongs than it takes.
        if self.encoder.is_full() {
            ready!(self.encoder.poll_flush(context, &mut self.stream))?;
        }

        let request = match ready!(self.poll_piece(context))? {
            Piece::Request(request) => Some(request),
            Piece::Unanswered => None,
            Piece::Ping(payload) => {
                self.encoder.add_control(Control::Pong, &payload);
                None
            }
            Piece::Close(code) => {
                self.closing = Some(code);
                Some(Request::EndOfInput)
            }
            Piece::Fatal(refusal) => {
                let is_too_long = refusal.code == ErrorCode::TooLong;
                self.closing = Some(if is_too_long { CloseCode::Size } else { CloseCode::Invalid });
                Some(Request::Malformed(None, refusal))
            }
        };
        Poll::Ready(Ok(request))
    }

    fn poll_write(&mut self, context: &mut Context, unsent: &mut Vec<u8>) -> Poll<io::Result<()>> {
        while self.next_ping.as_mut().poll(context).is_ready() {
            self.next_ping.set(sleep(TIME_BETWEEN_PINGS));
            self.encoder.add_control(Control::Ping, &[]);
        }
        loop {
            ready!(self.encoder.poll_flush(context, &mut self.stream))?;
            if unsent.is_empty() {
                return Poll::Ready(Ok(()));
            }
            self.encoder.add_message(unsent);
        }
    }

    fn into_goodbye(self, last_lines: Vec<u8>) -> (TcpStream, Vec<u8>) {
        (self.stream, self.encoder.finish(last_lines, self.closing.unwrap_or(CloseCode::Normal)))
    }
}
