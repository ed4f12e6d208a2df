//! A client's frames to requests, as their bytes arrive.
//!
//! tungstenite's own reader reserves the whole length that a frame announces, never frees it, and
//! reads any number of fragments in one call. This one holds a line at most, and stops at each frame.

use std::io::{self, Cursor};

use bytes::{Buf, BytesMut};
use smallvec::SmallVec;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{CloseCode, Control, Data, OpCode};

use crate::protocol::{ErrorCode, MAX_LINE_BYTES, Refusal, Request};
use crate::server::log::ConnectionNumber;

const MAX_MESSAGE_BYTES: u64 = 1024 * 1024;
const MAX_CONTROL_BYTES: u64 = 125;
const BOM: &[u8] = "\u{feff}".as_bytes();
/// Enough of a line to show that it is too long.
const KEPT_LINE_BYTES: usize = BOM.len() + MAX_LINE_BYTES + 1;

/// One thing that a client sent.
#[derive(Debug, PartialEq)]
pub enum Piece {
    Request(Request),
    /// Bytes that call for no answer, such as an empty frame or the start of a line.
    Unanswered,
    Ping(Vec<u8>),
    /// With the code to answer it with.
    Close(CloseCode),
    /// Nothing after this can be read.
    Fatal(Refusal),
}

/// Where a connection's input stands between two reads.
#[derive(Default)]
pub struct Decoder {
    number: ConnectionNumber,
    message: Option<Message>,
    payload: Option<Payload>,
    line: SmallVec<[u8; 32]>,
}

/// A message whose last byte has not come.
struct Message {
    is_text: bool,
    /// The sum of what its frames so far have announced.
    length: u64,
}

/// What is still to come of a text, binary or continuation frame.
struct Payload {
    bytes_left: usize,
    /// Rotated, so that its first byte is for the next byte of the payload.
    mask: u32,
    ends_message: bool,
}

impl Decoder {
    pub fn new(number: ConnectionNumber) -> Decoder {
        Decoder { number, ..Decoder::default() }
    }

    /// Takes one line or one frame from `source`, whichever ends first. `None` asks for more bytes.
    pub fn decode(&mut self, source: &mut BytesMut) -> io::Result<Option<Piece>> {
        if source.is_empty() {
            return Ok(None);
        }
        if let Some(payload) = self.payload.take() {
            return Ok(Some(self.read_payload(payload, source)));
        }

        let mut cursor = Cursor::new(&source[..]);
        let Some((header, length)) = FrameHeader::parse(&mut cursor).map_err(invalid)? else {
            return Ok(None);
        };
        let header_bytes = cursor.position() as usize;
        let mask = check(&header, length).map_err(invalid)?;
        match header.opcode {
            OpCode::Control(kind) => {
                let end = header_bytes + length as usize;
                let Some(masked) = source.get(header_bytes..end) else { return Ok(None) };
                let payload = masked.iter().zip(mask.iter().cycle()).map(|(byte, key)| byte ^ key);
                let piece = control_piece(kind, payload.collect());
                source.advance(end);
                Ok(Some(piece))
            }
            OpCode::Data(kind) => {
                if self.add_to_message(kind, length).map_err(invalid)? > MAX_MESSAGE_BYTES {
                    let best = "A message may be at most 1 MiB. Split it into smaller messages.";
                    return Ok(Some(Piece::Fatal(Refusal::new(ErrorCode::TooLong, best))));
                }
                source.advance(header_bytes);
                let payload = Payload {
                    bytes_left: length as usize,
                    mask: u32::from_le_bytes(mask),
                    ends_message: header.is_final,
                };
                Ok(Some(self.read_payload(payload, source)))
            }
        }
    }

    /// Returns the length of the message with this frame.
    fn add_to_message(&mut self, kind: Data, length: u64) -> Result<u64, ProtocolError> {
        let message = match (&mut self.message, kind) {
            (Some(message), Data::Continue) => message,
            (Some(_), _) => return Err(ProtocolError::ExpectedFragment(kind)),
            (None, Data::Continue) => return Err(ProtocolError::UnexpectedContinueFrame),
            (none, _) => none.insert(Message { is_text: kind == Data::Text, length: 0 }),
        };
        message.length = message.length.saturating_add(length);
        Ok(message.length)
    }

    fn read_payload(&mut self, mut payload: Payload, source: &mut BytesMut) -> Piece {
        let (mut taken, mut has_line_end) = (0, false);
        for masked in source.iter().take(payload.bytes_left) {
            let byte = masked ^ payload.mask as u8;
            payload.mask = payload.mask.rotate_right(8);
            taken += 1;
            if matches!(byte, b'\n' | b'\r') {
                has_line_end = true;
                break;
            }
            if self.line.len() < KEPT_LINE_BYTES {
                self.line.push(byte);
            }
        }
        source.advance(taken);
        payload.bytes_left -= taken;

        let is_message_over = payload.bytes_left == 0 && payload.ends_message;
        let piece =
            if has_line_end || is_message_over { self.take_line() } else { Piece::Unanswered };
        if is_message_over {
            self.message = None;
        }
        if payload.bytes_left > 0 {
            self.payload = Some(payload);
        }
        piece
    }

    fn take_line(&mut self) -> Piece {
        let line = self.line.strip_prefix(BOM).unwrap_or(&self.line);
        self.number.received(line);
        let is_text = self.message.as_ref().is_some_and(|message| message.is_text);
        let piece = match Request::from_bytes(line) {
            // RFC 6455 ends a connection whose text message is not UTF-8.
            Some(Request::Malformed(_, refusal))
                if is_text && line.len() <= MAX_LINE_BYTES && str::from_utf8(line).is_err() =>
            {
                Piece::Fatal(refusal)
            }
            Some(request) => Piece::Request(request),
            None => Piece::Unanswered,
        };
        self.line.clear();
        piece
    }
}

fn invalid(error: impl std::error::Error + Send + Sync + 'static) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

/// Returns the mask of a frame that a client may send.
fn check(header: &FrameHeader, length: u64) -> Result<[u8; 4], ProtocolError> {
    let is_control = matches!(header.opcode, OpCode::Control(_));
    if header.rsv1 || header.rsv2 || header.rsv3 {
        Err(ProtocolError::NonZeroReservedBits)
    } else if is_control && !header.is_final {
        Err(ProtocolError::FragmentedControlFrame)
    } else if is_control && length > MAX_CONTROL_BYTES {
        Err(ProtocolError::ControlFrameTooBig)
    } else {
        header.mask.ok_or(ProtocolError::UnmaskedFrameFromClient)
    }
}

fn control_piece(kind: Control, payload: Vec<u8>) -> Piece {
    match kind {
        Control::Ping => Piece::Ping(payload),
        Control::Close => Piece::Close(closing_code(&payload)),
        Control::Pong | Control::Reserved(_) => Piece::Unanswered,
    }
}

/// A close frame is answered with its own code, if it is well formed.
fn closing_code(payload: &[u8]) -> CloseCode {
    match payload.split_first_chunk() {
        Some((code, reason)) => {
            let code = CloseCode::from(u16::from_be_bytes(*code));
            let is_valid = code.is_allowed() && str::from_utf8(reason).is_ok();
            if is_valid { code } else { CloseCode::Protocol }
        }
        None if payload.is_empty() => CloseCode::Normal,
        None => CloseCode::Protocol,
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use tungstenite::protocol::frame::Frame;

    use super::*;

    fn frame(kind: Data, payload: &[u8], is_final: bool, mask: [u8; 4]) -> Vec<u8> {
        let mut frame = Frame::message(payload.to_vec(), OpCode::Data(kind), is_final);
        frame.header_mut().mask = Some(mask);
        let mut bytes = Vec::new();
        frame.format(&mut bytes).unwrap();
        bytes
    }

    /// The pieces that call for an answer, up to any that ends the input.
    fn decode_all(bytes: &[u8], read_size: usize) -> io::Result<Vec<Piece>> {
        let (mut decoder, mut source, mut pieces) = (Decoder::default(), BytesMut::new(), vec![]);
        for read in bytes.chunks(read_size) {
            source.extend_from_slice(read);
            while let Some(piece) = decoder.decode(&mut source)? {
                match piece {
                    Piece::Unanswered => {}
                    Piece::Fatal(_) => return Ok(pieces.into_iter().chain([piece]).collect()),
                    _ => pieces.push(piece),
                }
            }
            assert!(source.len() < 14 + 125 && decoder.line.len() <= KEPT_LINE_BYTES);
        }
        Ok(pieces)
    }

    proptest! {
        #[test]
        fn a_message_gives_its_lines_however_it_is_fragmented_masked_and_read(
            lines in vec("PING é[a-z]{0,9}|5||#|x{510,515}|x{700}", 1..8),
            fragment_size in 1..900usize,
            read_size in 1..300usize,
            mask: [u8; 4],
        ) {
            let mut bytes = frame(Data::Text, b"", false, mask);
            for fragment in lines.join("\r\n").as_bytes().chunks(fragment_size) {
                bytes.extend(frame(Data::Continue, fragment, false, mask));
            }
            bytes.extend(frame(Data::Continue, b"", true, mask));

            let requests = lines.iter().filter_map(|line| Request::from_bytes(line.as_bytes()));
            let wanted: Vec<_> = requests.map(Piece::Request).collect();
            prop_assert_eq!(decode_all(&bytes, read_size).unwrap(), wanted);
        }

        #[test]
        fn any_bytes_give_the_same_however_they_are_read(
            bytes in vec(prop_oneof![Just(0x81), Just(0x89), Just(0x80), Just(0), any::<u8>()], 0..400),
            read_size in 1..40usize,
        ) {
            prop_assert_eq!(decode_all(&bytes, read_size).ok(), decode_all(&bytes, 400).ok());
        }
    }

    #[test]
    fn each_empty_fragment_is_a_piece_of_its_own() {
        let mut source = BytesMut::from(&frame(Data::Text, b"", false, [1; 4])[..]);
        source.extend(frame(Data::Continue, b"", false, [1; 4]).repeat(9));
        let mut decoder = Decoder::default();
        assert_eq!(std::iter::from_fn(|| decoder.decode(&mut source).unwrap()).count(), 10);
    }
}
