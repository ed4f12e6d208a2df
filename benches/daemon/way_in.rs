//! TCP or a WebSocket, for clients that must cost as little as they can.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

#[derive(Clone, Copy)]
pub struct WayIn {
    pub address: SocketAddr,
    pub is_websocket: bool,
}

impl WayIn {
    /// A connection that does not block.
    pub fn open(self) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        if self.is_websocket {
            let request = "GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
                Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
            stream.write_all(request.as_bytes()).unwrap();
            let mut head = [0; 512];
            let length = stream.peek(&mut head).unwrap();
            let end = head[..length].windows(4).position(|four| four == b"\r\n\r\n").unwrap();
            stream.read_exact(&mut head[..end + 4]).unwrap();
            assert!(head.starts_with(b"HTTP/1.1 101"));
        }
        stream.set_nonblocking(true).unwrap();
        stream
    }

    /// The bytes that carry these lines: over a WebSocket, one text message whose mask is zero.
    pub fn framed(self, lines: &[u8]) -> Vec<u8> {
        let [high, low] = u16::try_from(lines.len()).unwrap().to_be_bytes();
        let head: &[u8] = match lines.len() {
            _ if !self.is_websocket => &[],
            ..126 => &[0x81, 0x80 | low, 0, 0, 0, 0],
            _ => &[0x81, 0x80 | 126, high, low, 0, 0, 0, 0],
        };
        [head, lines].concat()
    }

    /// The whole lines at the start of `bytes`, and how many bytes they take up.
    pub fn unframed(self, bytes: &[u8]) -> Option<(&[u8], usize)> {
        let (start, length) = match *bytes {
            _ if !self.is_websocket => (0, bytes.iter().rposition(|&byte| byte == b'\n')? + 1),
            [_, length @ ..126, ..] => (2, length.into()),
            [_, _, high, low, ..] => (4, u16::from_be_bytes([high, low]).into()),
            _ => return None,
        };
        Some((bytes.get(start..start + length)?, start + length))
    }
}
