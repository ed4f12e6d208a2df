//! One connection's story in the log. Every line of it has the connection's number as `conn`.

use std::fmt::Display;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use tracing::{Level, debug, enabled, info, trace};

use super::rate_limit::RateLimit;
use super::redact::redact;
use crate::model::Name;
use crate::output::{Output, Reply};
use crate::protocol::{Command, ErrorCode, Event, Farewell, Refusal, Request, Verb};

const TARGET: &str = "noughts::connection";

const LINES_PER_PERIOD: u32 = 20;
static FAILED_LOGINS: RateLimit = RateLimit::new(LINES_PER_PERIOD);
static DROPS: RateLimit = RateLimit::new(LINES_PER_PERIOD);

/// Counts a process's connections from 1.
#[derive(Clone, Copy, Default)]
pub struct ConnectionNumber(u64);

impl ConnectionNumber {
    pub fn next() -> ConnectionNumber {
        static LAST: AtomicU64 = AtomicU64::new(0);
        ConnectionNumber(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// Traces a line from the client.
    #[inline]
    pub fn received(self, line: &[u8]) {
        if !line.is_empty() {
            trace!(target: TARGET, conn = self.0, line = redact(&String::from_utf8_lossy(line)), "received");
        }
    }

    /// Traces whole lines for the client.
    #[inline]
    pub fn sent(self, lines: &[u8]) {
        if enabled!(target: TARGET, Level::TRACE) {
            for line in String::from_utf8_lossy(lines).lines() {
                trace!(target: TARGET, conn = self.0, line = redact(line), "sent");
            }
        }
    }
}

/// What the log keeps of a request, to name it if it is refused.
#[derive(Default)]
pub struct Asked {
    verb: Option<Verb>,
    /// The account that a `LOGIN` names.
    account: Option<Name>,
}

impl Asked {
    #[inline]
    pub fn of(request: &Request) -> Asked {
        let account = match request {
            Request::Command(Command::Login(name, _)) => Some(name.clone()),
            _ => None,
        };
        Asked { verb: request.verb(), account }
    }
}

/// Follows what a connection asks and is told.
pub struct ConnectionLog {
    /// The last request that the hub has taken. It takes no other before it has answered.
    pub asked: Asked,
    /// Boxed, as a move needs none of it.
    client: Box<LoggedPeer>,
}

struct LoggedPeer {
    number: ConnectionNumber,
    address: SocketAddr,
    /// From the greeting on.
    name: Option<Name>,
    is_closed: bool,
}

impl ConnectionLog {
    pub fn open(number: ConnectionNumber, address: SocketAddr) -> ConnectionLog {
        let client = LoggedPeer { number, address, name: None, is_closed: false };
        ConnectionLog { asked: Asked::default(), client: Box::new(client) }
    }

    pub fn address(&self) -> SocketAddr {
        self.client.address
    }

    #[inline]
    pub fn told(&mut self, output: &Output) {
        match output {
            Output::Reply(Reply::Done(_))
            | Output::Event(Event::Moved(..) | Event::Board(_) | Event::Turn(_))
            | Output::Note(_) => {}
            Output::Reply(reply) => self.client.accepted(reply),
            Output::Event(Event::Err(refusal)) => self.client.refused(&self.asked, refusal),
            // The wire has one goodbye for both.
            Output::Event(Event::Bye(Farewell::Quit)) if self.asked.verb != Some(Verb::Quit) => {
                self.client.closed(&"end-of-input", None, false)
            }
            Output::Event(event) => self.client.told(event),
        }
    }

    /// The connection has ended with no goodbye.
    pub fn lost(&mut self, error: &io::Error) {
        // A transport gives this kind for what a client should not have sent.
        let is_dropped = error.kind() == io::ErrorKind::InvalidData;
        let reason = if is_dropped { "protocol-error" } else { "link-lost" };
        self.client.closed(&reason, Some(error), is_dropped);
    }

    /// There was no room for it.
    pub fn turned_away(mut self) {
        self.client.closed(&Farewell::Full, None, true);
    }
}

impl LoggedPeer {
    /// People type keys where names belong.
    fn name(&self) -> Option<String> {
        self.name.as_ref().map(|name| redact(name.as_str()))
    }

    fn accepted(&mut self, reply: &Reply) {
        let (name, what) = match reply {
            Reply::Named(Verb::Login, name) => (name, "logged in"),
            Reply::Named(Verb::Resume, name) => (name, "resumed"),
            Reply::Named(_, name) => (name, "named"),
            Reply::Registered(account) => (&account.0, "registered"),
            _ => return,
        };
        self.name = Some(name.clone());
        let (conn, address) = (self.number.0, self.address);
        debug!(target: TARGET, conn, name = self.name(), %address, "{what}");
    }

    fn refused(&self, Asked { verb, account }: &Asked, Refusal { code, text }: &Refusal) {
        let (conn, address, command) = (self.number.0, self.address, verb.map(<&str>::from));
        debug!(target: TARGET, conn, name = self.name(), command, %code, text = redact(text), "refused");

        if !matches!(
            (verb, code),
            (Some(Verb::Login), ErrorCode::Denied | ErrorCode::Limit)
                | (Some(Verb::Resume), ErrorCode::NotFound)
        ) {
            return;
        }
        let account = || account.as_ref().map(|name| redact(name.as_str()));
        match FAILED_LOGINS.admit(Instant::now()) {
            Some(skipped) => {
                info!(target: TARGET, conn, %address, command, account = account(), skipped, "login failed")
            }
            None => {
                debug!(target: TARGET, conn, %address, command, account = account(), "login failed")
            }
        }
    }

    fn told(&mut self, event: &Event) {
        let (conn, address) = (self.number.0, self.address);
        match event {
            Event::Hello(name) => {
                self.name = Some(name.clone());
                debug!(target: TARGET, conn, name = self.name(), %address, "connected");
            }
            Event::Waiting => debug!(target: TARGET, conn, name = self.name(), "waiting"),
            Event::Start(start) => debug!(
                target: TARGET, conn, name = self.name(), game = %start.game,
                side = start.side.mark().map_or("BOTH", |mark| mark.as_str()),
                opponent = redact(start.opponent.as_str()), resumed = start.resumed.then_some(true),
                "game started"
            ),
            Event::Result(result) => debug!(
                target: TARGET, conn, name = self.name(), game = %result.game, you = %result.you,
                reason = %result.ending.reason, rating = result.rating, unrated = result.unsaved,
                missed = result.missed.then_some(true), "game ended"
            ),
            Event::Finished { name: tournament, place, .. } => {
                debug!(target: TARGET, conn, name = self.name(), %tournament, place, "tournament ended");
            }
            Event::Bye(farewell) => self.closed(
                farewell,
                None,
                !matches!(farewell, Farewell::Quit | Farewell::Shutdown),
            ),
            _ => {}
        }
    }

    fn closed(&mut self, reason: &dyn Display, error: Option<&io::Error>, is_dropped: bool) {
        if std::mem::replace(&mut self.is_closed, true) {
            return;
        }
        let (conn, address, error) = (self.number.0, self.address, error.map(ToString::to_string));
        match is_dropped.then(|| DROPS.admit(Instant::now())).flatten() {
            Some(skipped) => {
                info!(target: TARGET, conn, name = self.name(), %address, %reason, error, skipped, "closed")
            }
            None => {
                debug!(target: TARGET, conn, name = self.name(), %address, %reason, error, "closed")
            }
        }
    }
}
