//! The frames that a client has yet to be sent.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::AsyncWrite;
use tokio::net::TcpStream;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};

/// Longer output goes in several messages, so that a slow reader's progress shows.
const MAX_MESSAGE_BYTES: usize = 16 * 1024;
/// A larger buffer is freed once it is empty.
const KEPT_BUFFER_BYTES: usize = 512;

/// Whole frames, less what has been written of the first.
#[derive(Default)]
pub struct Encoder {
    bytes: Vec<u8>,
}

impl Encoder {
    /// Takes as many whole lines as fit in a message from the start of `lines`.
    pub fn add_message(&mut self, lines: &mut Vec<u8>) {
        let most = &lines[..lines.len().min(MAX_MESSAGE_BYTES)];
        let length = most.iter().rposition(|&byte| byte == b'\n').map_or(most.len(), |end| end + 1);
        self.add(OpCode::Data(Data::Text), String::from_utf8_lossy(&lines[..length]).as_bytes());
        lines.drain(..length);
    }

    /// Adds a ping or a pong.
    pub fn add_control(&mut self, kind: Control, payload: &[u8]) {
        self.add(OpCode::Control(kind), payload);
    }

    /// Whether pongs have piled up, since messages are added only one at a time.
    pub fn is_full(&self) -> bool {
        self.bytes.len() > 2 * MAX_MESSAGE_BYTES
    }

    /// All that is left to send: what waits here, the last lines, and the close frame.
    pub fn finish(mut self, mut last_lines: Vec<u8>, code: CloseCode) -> Vec<u8> {
        while !last_lines.is_empty() {
            self.add_message(&mut last_lines);
        }
        self.add(OpCode::Control(Control::Close), &u16::from(code).to_be_bytes());
        self.bytes
    }

    /// Is ready once every frame has been written.
    pub fn poll_flush(
        &mut self,
        context: &mut Context,
        stream: &mut TcpStream,
    ) -> Poll<io::Result<()>> {
        while !self.bytes.is_empty() {
            let written = ready!(Pin::new(&mut *stream).poll_write(context, &self.bytes))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            self.bytes.drain(..written);
        }
        if self.bytes.capacity() > KEPT_BUFFER_BYTES {
            self.bytes = Vec::new();
        }
        Poll::Ready(Ok(()))
    }

    fn add(&mut self, opcode: OpCode, payload: &[u8]) {
        let (header, length) = (FrameHeader { opcode, ..Default::default() }, payload.len() as u64);
        self.bytes.reserve(header.len(length) + payload.len());
        header.format(length, &mut self.bytes).expect("a Vec takes every write");
        self.bytes.extend_from_slice(payload);
    }
}
