//! Reading a TCP socket that may carry urgent data, as telnet's "synch" does.

use std::io::{self, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use socket2::SockRef;
use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::TcpStream;

/// A read stops short at an urgent byte, and tokio takes a short read to mean that nothing is left.
pub struct Input {
    pub stream: TcpStream,
    may_have_stopped_short: bool,
}

impl Input {
    pub fn new(stream: TcpStream) -> Input {
        Input { stream, may_have_stopped_short: false }
    }
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if Pin::new(&mut self.stream).poll_read(context, buffer)?.is_pending() {
            if !std::mem::take(&mut self.may_have_stopped_short) {
                return Poll::Pending;
            }
            match (&*SockRef::from(&self.stream)).read(buffer.initialize_unfilled()) {
                Ok(length) => buffer.advance(length),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Poll::Pending,
                Err(error) => return Poll::Ready(Err(error)),
            }
        }
        // Telnet never ends a line with a bare LF, so programs that do are spared a system call.
        let bytes = buffer.filled();
        self.may_have_stopped_short = !bytes.ends_with(b"\n") || bytes.ends_with(b"\r\n");
        Poll::Ready(Ok(()))
    }
}
