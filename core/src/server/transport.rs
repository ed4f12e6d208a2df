//! What a connection needs of whatever carries its lines.

use std::io;
use std::task::{Context, Poll};

use tokio::net::TcpStream;

use super::log::ConnectionNumber;
use crate::output::{Output, Renderer};
use crate::protocol::Request;

pub trait Transport: Send + 'static {
    /// Takes one piece of input. `None` is one that holds no request, such as an empty line.
    fn poll_request(
        &mut self,
        context: &mut Context,
        outgoing: &mut Outgoing,
    ) -> Poll<io::Result<Option<Request>>>;

    /// Takes what it can from the start of `unsent`. It is ready once all has been passed on.
    fn poll_write(&mut self, context: &mut Context, unsent: &mut Vec<u8>) -> Poll<io::Result<()>>;

    /// Whether nothing may be written until more has been read.
    fn holds_output(&self) -> bool {
        false
    }

    /// Gives up the socket, with all the bytes that must be sent before it is closed.
    fn into_goodbye(self, last_lines: Vec<u8>) -> (TcpStream, Vec<u8>);
}

/// The lines that a client has yet to be sent.
pub struct Outgoing {
    pub renderer: Renderer,
    pub unsent: Vec<u8>,
    pub number: ConnectionNumber,
}

impl Outgoing {
    pub fn new(number: ConnectionNumber) -> Outgoing {
        Outgoing { renderer: Renderer::default(), unsent: Vec::new(), number }
    }

    /// Takes outputs, and adds the lines of each.
    pub fn appender(&mut self) -> impl FnMut(Output) {
        |output| {
            let start = self.unsent.len();
            self.renderer.render(&output, &mut self.unsent);
            self.number.sent(&self.unsent[start..]);
        }
    }
}
