//! The transport with no socket: a client in the server's own process.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Poll, Waker};

use super::session::Session;
use crate::output::Output;
use crate::protocol::{Event, Request};

/// Sends lines and takes events. Nothing bounds what it leaves unread, so it is for our own code.
pub struct InProcessClient {
    session: Session,
    unsent: VecDeque<Request>,
    unread: VecDeque<Event>,
}

impl InProcessClient {
    pub(super) fn new(session: Session) -> InProcessClient {
        InProcessClient { session, unsent: VecDeque::new(), unread: VecDeque::new() }
    }

    /// Sends a line at once if the hub can take it, and otherwise during [`Self::next_event`].
    pub fn send(&mut self, line: impl ToString) {
        self.unsent.extend(Request::from_bytes(line.to_string().as_bytes()));
        self.exchange(Waker::noop());
    }

    pub(super) fn id(&self) -> crate::hub::ConnectionId {
        self.session.id()
    }

    /// The hub's time, which leaves out pauses of the process.
    pub fn now(&self) -> std::time::Duration {
        self.session.driver().now()
    }

    /// `None` after the goodbye. This may be cancelled.
    pub async fn next_event(&mut self) -> Option<Event> {
        poll_fn(|context| {
            self.exchange(context.waker());
            match self.unread.pop_front() {
                None if !self.session.is_closed() => Poll::Pending,
                event => Poll::Ready(event),
            }
        })
        .await
    }

    fn exchange(&mut self, waker: &Waker) {
        let mut keep = |output: Output| self.unread.extend(output.into_event());
        self.session.poll_outputs(waker, &mut keep);
        while self.session.is_ready()
            && let Some(request) = self.unsent.pop_front()
        {
            self.session.submit(request, waker, &mut keep);
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
    use tokio::net::TcpStream;

    use crate::server::{Config, Server};

    async fn until_line(lines: &mut Lines<BufReader<TcpStream>>, start: &str) -> String {
        loop {
            let line = lines.next_line().await.unwrap().unwrap();
            if line.starts_with(start) {
                return line;
            }
        }
    }

    #[tokio::test]
    async fn it_plays_a_tcp_client_and_leaves_the_hub_when_dropped() {
        let server = Server::bind(Config { pair_delay: None, ..Config::on_free_port() }).unwrap();
        let (address, handle) = (server.addresses()[0], server.handle());
        tokio::spawn(server.run());
        let mut x = handle.connect_in_process();
        x.send("PLAY");
        let mut o = BufReader::new(TcpStream::connect(address).await.unwrap()).lines();
        o.get_mut().write_all(b"PLAY\n").await.unwrap();
        until_line(&mut o, "START").await;
        x.send("5");
        assert_eq!(until_line(&mut o, "MOVED").await, "MOVED X 1 1");
        o.get_mut().write_all(b"1\n").await.unwrap();
        while x.next_event().await.unwrap().to_string() != "MOVED O 0 0" {}

        drop(x);
        assert!(until_line(&mut o, "RESULT").await.starts_with("RESULT O disconnect you=win"));
        assert_eq!(handle.counts().connections, 1);
    }

    #[tokio::test]
    async fn its_lines_wait_in_order_while_a_house_bot_thinks() {
        let server = Server::bind(Config::on_free_port()).unwrap();
        let mut client = server.handle().connect_in_process();
        tokio::spawn(server.run());
        for line in ["BOT hard size=9 side=O think=0.01", "PING", "QUIT"] {
            client.send(line);
        }
        let mut words = Vec::new();
        while let Some(event) = client.next_event().await {
            words.extend(event.to_string().split(' ').next().map(String::from));
        }
        assert_eq!(words.join(" "), "HELLO OK START BOARD MOVED BOARD TURN OK OK RESULT BYE");
    }
}
