//! Bytes to requests. A decoder's error would end the stream, so every bad line is an item.

use std::io;

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

use super::editor::LineEditor;
use super::telnet::{Telnet, TelnetFilter};
use crate::protocol::{Command, Request};
use crate::server::log::ConnectionNumber;

/// The read buffer of a connection. Commands are short and connections many.
pub const READ_BYTES: usize = 128;

const CONTROL_C: u8 = 0x03;
const CONTROL_D: u8 = 0x04;

/// One thing that a client sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    Request(Request),
    /// From here on, machine lines end in CRLF.
    WantsCrlf,
    TelnetReply([u8; 3]),
    /// Telnet's Ctrl-C: a `QUIT`, which a timing mark is likely to follow.
    Interrupt,
    /// The bytes so far call for no answer. This alone depends on how they were cut into packets.
    Unanswered,
}

#[derive(Default)]
pub struct RequestDecoder {
    number: ConnectionNumber,
    telnet: TelnetFilter,
    editor: LineEditor,
    is_after_cr: bool,
    is_dropping_line: bool,
    has_seen_cr: bool,
    has_told_crlf: bool,
    has_seen_line: bool,
    /// One byte can mean three things: CRLF, a last line, and `QUIT`.
    ready: Vec<Frame>,
}

impl RequestDecoder {
    pub fn new(number: ConnectionNumber) -> RequestDecoder {
        RequestDecoder { number, ..RequestDecoder::default() }
    }

    fn feed(&mut self, byte: u8) -> Option<Frame> {
        match self.telnet.feed(byte) {
            Telnet::Data(byte) => self.feed_text(byte),
            Telnet::Stray(byte) => {
                // At most one of the two can end the line or overflow it.
                let first = self.feed_text(0xff);
                first.or(self.feed_text(byte))
            }
            Telnet::Ignored => None,
            Telnet::Reply(reply) => Some(Frame::TelnetReply(reply)),
            Telnet::Interrupt => {
                self.editor.clear();
                Some(Frame::Interrupt)
            }
            Telnet::EndOfFile => {
                self.ready.push(Frame::Request(Request::Command(Command::Quit)));
                self.end_line()
            }
        }
    }

    fn feed_text(&mut self, byte: u8) -> Option<Frame> {
        let was_after_cr = std::mem::replace(&mut self.is_after_cr, byte == b'\r');
        self.has_seen_cr |= self.is_after_cr;
        match byte {
            b'\n' | 0 if was_after_cr => None,
            b'\n' | b'\r' => self.end_line(),
            CONTROL_C | CONTROL_D => {
                self.editor.clear();
                Some(Frame::Request(Request::Command(Command::Quit)))
            }
            _ if self.is_dropping_line => None,
            _ => {
                self.editor.press(byte);
                self.is_dropping_line = self.editor.has_overflowed();
                if self.is_dropping_line { self.take_line() } else { None }
            }
        }
    }

    fn end_line(&mut self) -> Option<Frame> {
        self.is_dropping_line = false;
        self.take_line()
    }

    /// The length of the line at the start of `source`, if it is whole and needs no editing.
    fn plain_line(&self, source: &[u8]) -> Option<usize> {
        let is_between_lines = self.has_seen_line
            && !self.is_after_cr
            && !self.is_dropping_line
            && self.telnet.is_idle()
            && self.editor.is_idle();
        let length = source.iter().position(|byte| !(b' '..=b'~').contains(byte))?;
        if is_between_lines && source[length] == b'\n' { Some(length) } else { None }
    }

    fn take_line(&mut self) -> Option<Frame> {
        let line = self.editor.line();
        self.number.received(line);
        let request = if !self.has_seen_line && is_http(line) {
            Some(Request::Http)
        } else {
            Request::from_bytes(line)
        };
        self.has_seen_line |= request.is_some();
        self.editor.clear();
        request.map(Frame::Request)
    }
}

/// Any web page can make a browser post to localhost, with commands in the body.
fn is_http(line: &[u8]) -> bool {
    const METHODS: [&[u8]; 10] = [
        b"GET", b"POST", b"PUT", b"HEAD", b"OPTIONS", b"DELETE", b"PATCH", b"CONNECT", b"TRACE",
        b"PRI",
    ];
    let mut words = line.split(|&byte| byte == b' ');
    let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    // A long address can push the version past the limit of a line.
    (METHODS.contains(&method) && target.starts_with(b"/"))
        || words
            .next()
            .is_some_and(|version| version.starts_with(b"HTTP/") && !method.starts_with(b"#"))
}

impl Decoder for RequestDecoder {
    type Item = Frame;
    type Error = io::Error;

    fn decode(&mut self, source: &mut BytesMut) -> io::Result<Option<Frame>> {
        if let Some(frame) = self.ready.pop() {
            return Ok(Some(frame));
        }
        if source.is_empty() {
            // Reclaims the buffer, so that a command never takes two reads.
            source.reserve(READ_BYTES);
            return Ok(None);
        }
        // Nearly all that programs send goes this way.
        if let Some(length) = self.plain_line(source) {
            self.number.received(&source[..length]);
            let request = Request::from_bytes(&source[..length]);
            source.advance(length + 1);
            return Ok(Some(request.map_or(Frame::Unanswered, Frame::Request)));
        }
        while source.has_remaining() {
            let byte = source.get_u8();
            let frame = self.feed(byte);
            // Taken with its CR, the LF of a CRLF is not left over as bytes that have no answer.
            if byte == b'\r' && source.first() == Some(&b'\n') {
                let after = self.feed(source.get_u8());
                self.ready.extend(after);
            }
            if !self.has_told_crlf && (self.has_seen_cr || self.telnet.is_in_use()) {
                self.has_told_crlf = true;
                self.ready.extend(frame);
                return Ok(Some(Frame::WantsCrlf));
            }
            if let Some(frame) = frame.or_else(|| self.ready.pop()) {
                return Ok(Some(frame));
            }
        }
        Ok(Some(Frame::Unanswered))
    }

    fn decode_eof(&mut self, source: &mut BytesMut) -> io::Result<Option<Frame>> {
        if let Some(frame) = self.decode(source)? {
            return Ok(Some(frame));
        }
        let overflow = if self.telnet.finish() { self.feed_text(0xff) } else { None };
        Ok(overflow.or_else(|| self.end_line()))
    }
}

#[cfg(test)]
mod tests;
