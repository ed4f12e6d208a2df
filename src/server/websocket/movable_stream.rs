//! A socket that follows its task from one thread to another.
//!
//! A WebSocket is opened on HTTP's thread and served on the games'. Were its socket still watched by
//! the first, each move would wake both, and wait for whatever page was being made.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::thread::{self, ThreadId};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use crate::server::tcp::socket;

pub struct MovableStream {
    /// `None` if a move has failed.
    stream: Option<TcpStream>,
    thread: ThreadId,
    /// Tokio knows nothing of a socket that it has just been given, and would refuse a write.
    has_just_moved: bool,
}

impl MovableStream {
    pub fn new(stream: TcpStream) -> MovableStream {
        MovableStream {
            stream: Some(stream),
            thread: thread::current().id(),
            has_just_moved: false,
        }
    }

    fn here(&mut self) -> io::Result<Pin<&mut TcpStream>> {
        let current = thread::current().id();
        if current != self.thread
            && let Some(stream) = self.stream.take()
        {
            socket::tune(&stream)?;
            self.stream = Some(TcpStream::from_std(stream.into_std()?)?);
            self.thread = current;
            self.has_just_moved = true;
        }
        self.stream.as_mut().map(Pin::new).ok_or_else(|| io::ErrorKind::NotConnected.into())
    }
}

impl AsyncRead for MovableStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.here()?.poll_read(context, buffer)
    }
}

impl AsyncWrite for MovableStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.here()?;
        if std::mem::take(&mut self.has_just_moved)
            && let Ok(written) = socket2::SockRef::from(&*self.here()?).send(bytes)
        {
            return Poll::Ready(Ok(written));
        }
        self.here()?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.here()?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.here()?.poll_shutdown(context)
    }
}
