//! The WebSocket transport. A message holds whole lines, and the last needs no line end.

mod movable_stream;

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use axum::body::Bytes;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use futures_util::{Sink, Stream};
use tokio::time::timeout;

pub use self::movable_stream::MovableStream;
use super::time_share::{TURN_TIME, TimeShare};
use super::transport::{DRAIN_TIME, LAST_WRITE_TIME, Outgoing, Transport};
use crate::protocol::{ErrorCode, Refusal, Request};

const MAX_INCOMING_BYTES: usize = 1024 * 1024;
/// Longer output goes in several messages, so that a slow reader's progress shows.
const MAX_OUTGOING_BYTES: usize = 16 * 1024;
/// Commands are short and connections many, and the library clears this much for each read.
const READ_BYTES: usize = 256;
const BOM: &[u8] = "\u{feff}".as_bytes();

/// Sets the limits of a WebSocket that is about to be opened.
pub fn with_websocket_limits(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(4 * MAX_OUTGOING_BYTES)
        .max_frame_size(MAX_INCOMING_BYTES)
        .max_message_size(MAX_INCOMING_BYTES)
}

pub struct WebSocketTransport {
    socket: WebSocket,
    /// What is left of the last message.
    unread: Bytes,
    is_flushed: bool,
}

impl WebSocketTransport {
    pub fn new(socket: WebSocket) -> WebSocketTransport {
        WebSocketTransport { socket, unread: Bytes::new(), is_flushed: true }
    }

    fn take_line(&mut self) -> Option<Request> {
        let end = self.unread.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
        let line = &self.unread[..end.unwrap_or(self.unread.len())];
        let request = Request::from_bytes(line.strip_prefix(BOM).unwrap_or(line));
        self.unread = end.map(|end| self.unread.slice(end + 1..)).unwrap_or_default();
        request
    }

    fn poll_send(
        &mut self,
        context: &mut Context,
        message: impl FnOnce() -> Message,
    ) -> Poll<io::Result<()>> {
        ready!(self.poll_flush(context))?;
        ready!(Pin::new(&mut self.socket).poll_ready(context)).map_err(io::Error::other)?;
        self.is_flushed = false;
        Poll::Ready(Pin::new(&mut self.socket).start_send(message()).map_err(io::Error::other))
    }

    fn poll_flush(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        if !self.is_flushed {
            ready!(Pin::new(&mut self.socket).poll_flush(context)).map_err(io::Error::other)?;
            self.is_flushed = true;
        }
        Poll::Ready(Ok(()))
    }

    async fn say_goodbye(&mut self, mut last_lines: Vec<u8>) -> io::Result<()> {
        poll_fn(|context| self.poll_write(context, &mut last_lines)).await?;
        poll_fn(|context| self.poll_send(context, closing_message)).await?;
        poll_fn(|context| self.poll_flush(context)).await
    }
}

impl Transport for WebSocketTransport {
    fn poll_request(
        &mut self,
        context: &mut Context,
        _: &mut Outgoing,
    ) -> Poll<io::Result<Option<Request>>> {
        if self.unread.is_empty() {
            match ready!(Pin::new(&mut self.socket).poll_next(context)) {
                Some(Ok(Message::Text(text))) => self.unread = text.into(),
                Some(Ok(Message::Binary(bytes))) => self.unread = bytes,
                // The library answers a ping.
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(Message::Close(_))) | None => {
                    return Poll::Ready(Ok(Some(Request::EndOfInput)));
                }
                Some(Err(error)) => return Poll::Ready(last_request(error).map(Some)),
            }
        }
        Poll::Ready(Ok(self.take_line()))
    }

    fn poll_write(&mut self, context: &mut Context, unsent: &mut Vec<u8>) -> Poll<io::Result<()>> {
        while !unsent.is_empty() {
            ready!(self.poll_send(context, || take_message(unsent)))?;
        }
        self.poll_flush(context)
    }

    async fn close(mut self, last_lines: Vec<u8>, time_share: &TimeShare) {
        let _ = timeout(LAST_WRITE_TIME, self.say_goodbye(last_lines)).await;
        // Reading on also sends the answer to a client that closed first.
        let drain = async {
            while let Some(Ok(_)) = self.socket.recv().await {
                time_share.wait_after(TURN_TIME).await;
            }
        };
        let _ = timeout(DRAIN_TIME, drain).await;
    }

    fn close_at_once(mut self, last_line: &[u8]) {
        let goodbye = std::pin::pin!(self.say_goodbye(last_line.into()));
        let _ = goodbye.poll(&mut Context::from_waker(Waker::noop()));
    }
}

/// Takes as many whole lines as fit in a message.
fn take_message(unsent: &mut Vec<u8>) -> Message {
    let most = &unsent[..unsent.len().min(MAX_OUTGOING_BYTES)];
    let length = most.iter().rposition(|&byte| byte == b'\n').map_or(most.len(), |end| end + 1);
    let text = String::from_utf8_lossy(&unsent[..length]).into_owned();
    unsent.drain(..length);
    Message::text(text)
}

fn closing_message() -> Message {
    Message::Close(Some(CloseFrame { code: close_code::NORMAL, reason: "".into() }))
}

/// The library reads nothing after an error, so the input ends. If that is for what a message held,
/// the client is first told why.
fn last_request(error: axum::Error) -> io::Result<Request> {
    let error = error.into_inner();
    let refusal = match error.downcast_ref() {
        Some(tungstenite::Error::Capacity(_)) => {
            Refusal::new(ErrorCode::TooLong, "A message holds up to 1 MiB. Send it in parts.")
        }
        Some(tungstenite::Error::Utf8(_)) => {
            Refusal::new(ErrorCode::Encoding, "Send plain text as UTF-8.")
        }
        _ => return Err(io::Error::other(error)),
    };
    Ok(Request::Malformed(None, refusal))
}
