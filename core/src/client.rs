//! A typed async connection to a daemon.
//!
//! This example plays one game against a house bot, and always takes the first free cell:
//!
//! ```no_run
//! use noughts::client::Client;
//! use noughts::protocol::{Command, Event};
//!
//! # async fn play() -> Result<(), Box<dyn std::error::Error>> {
//! let mut client = Client::connect("localhost:3333").await?;
//! client.request(&"BOT perfect".parse()?).await?;
//! let mut free = None;
//! loop {
//!     match client.next_event().await? {
//!         Event::Board(board) => free = board.free_cells().next(),
//!         Event::Turn(_) => client.send(&Command::move_to(free.unwrap())).await?,
//!         Event::Result(result) => break println!("{}", result.you),
//!         _ => {}
//!     }
//! }
//! # Ok(())
//! # }
//! ```

use std::collections::VecDeque;
use std::io;

use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpStream, ToSocketAddrs};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};

use crate::model::{Name, TextError};
use crate::protocol::{Command, Event, Farewell, Mode, Refusal};

/// Far above the longest line of a 26x26 game.
const MAX_LINE_BYTES: usize = 64 * 1024;
const READ_BYTES: usize = 512;
/// How many events [`Client::request`] keeps while it waits for its answer.
const MAX_KEPT_EVENTS: usize = 100_000;

/// Why a connection or a request failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The connection failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The server closed the connection.
    #[error("the server closed the connection")]
    Closed,
    /// The server sent `BYE` instead of a greeting or an answer.
    #[error("the server said BYE {0}")]
    Dismissed(Farewell),
    /// The server answered `ERR`. The connection can still be used.
    #[error("the server refused ({}): {}", .0.code, .0.text)]
    Refused(Refusal),
    /// The server sent a line that does not follow the protocol.
    #[error("the server does not follow the noughts protocol: {0}")]
    Protocol(#[from] TextError),
}

/// One TCP connection to a daemon.
///
/// The client sends no commands by itself. After connecting, send [`Command::Mode`] with
/// [`Mode::Bot`], and then a command that asks for a game.
#[derive(Debug)]
pub struct Client {
    lines: FramedRead<TcpStream, LinesCodec>,
    name: Name,
    /// The lines that came while [`Client::request`] waited for its answer.
    kept: VecDeque<String>,
}

/// The name in a connection's first event.
#[doc(hidden)]
pub fn greeted_name(event: Event) -> Result<Name, ClientError> {
    match event {
        Event::Hello(name) => Ok(name),
        Event::Bye(farewell) => Err(ClientError::Dismissed(farewell)),
        other => {
            Err(TextError::new(format!("expected a greeting, got {:?}", other.to_string())).into())
        }
    }
}

impl Client {
    /// Connects to `address` and reads the greeting.
    ///
    /// # Errors
    /// Returns [`ClientError::Io`] if the connection cannot be made, and [`ClientError::Dismissed`] if
    /// the server is full. Reading the greeting can also fail as [`Client::next_event`] does.
    pub async fn connect(address: impl ToSocketAddrs) -> Result<Client, ClientError> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let codec = LinesCodec::new_with_max_length(MAX_LINE_BYTES);
        let lines = FramedRead::with_capacity(stream, codec, READ_BYTES);
        let mut client = Client { lines, name: Name::guest(0), kept: VecDeque::new() };
        let name = greeted_name(client.next_event().await?)?;
        Ok(Client { name, ..client })
    }

    /// Connects in bot mode, and out of the way of automatic pairing.
    #[doc(hidden)]
    pub async fn connect_as_bot(address: impl ToSocketAddrs) -> Result<Client, ClientError> {
        let mut client = Client::connect(address).await?;
        client.request(&Command::Mode(Mode::Bot)).await?;
        client.request(&Command::Leave).await?;
        Ok(client)
    }

    /// The name that the server gave this connection in its greeting. Later commands do not update it.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Sends a command without waiting for the answer. Read the answer with [`Client::next_event`].
    ///
    /// # Errors
    /// Returns [`ClientError::Io`] if the connection has failed.
    pub async fn send(&mut self, command: &Command) -> Result<(), ClientError> {
        self.send_line(&command.to_string()).await
    }

    /// Sends `line` followed by a newline, in one write. The text need not be a valid command.
    ///
    /// # Errors
    /// Returns [`ClientError::Io`] if the connection has failed.
    pub async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        Ok(self.lines.get_mut().write_all([line, "\n"].concat().as_bytes()).await?)
    }

    /// Sends a command and waits for the answer. Returns the text that follows `OK` and the verb.
    ///
    /// Events that arrive before the answer are kept for [`Client::next_event`]. If you have used
    /// [`Client::send`], read that command's answer first, or this method will return it instead.
    ///
    /// # Errors
    /// Returns [`ClientError::Refused`] if the server answers `ERR`, and [`ClientError::Dismissed`] if
    /// it sends `BYE`. Reading the answer can also fail as [`Client::next_event`] does.
    pub async fn request(&mut self, command: &Command) -> Result<String, ClientError> {
        self.send(command).await?;
        while self.kept.len() < MAX_KEPT_EVENTS {
            let line = self.read_line().await?;
            match line.parse()? {
                Event::Ok(_, detail) => return Ok(detail),
                Event::Err(refusal) => return Err(ClientError::Refused(refusal)),
                Event::Bye(farewell) => return Err(ClientError::Dismissed(farewell)),
                _ => self.kept.push_back(line),
            }
        }
        Err(TextError::new("too many unread events arrived before an answer").into())
    }

    /// Waits for the next event from the server.
    ///
    /// This method is cancel safe: no event is lost if another branch of `select!` finishes first.
    ///
    /// # Errors
    /// Returns [`ClientError::Closed`] if the server has closed the connection, [`ClientError::Io`] if
    /// the connection has failed, and [`ClientError::Protocol`] if a line cannot be parsed.
    pub async fn next_event(&mut self) -> Result<Event, ClientError> {
        Ok(self.next_line().await?.parse()?)
    }

    /// Waits for the next event, and returns its line as text.
    ///
    /// Use this instead of [`Client::next_event`] to see fields that [`Event`] does not know. Empty
    /// lines and lines that start with `#` are skipped. This method is cancel safe.
    ///
    /// # Errors
    /// Returns [`ClientError::Closed`] if the server has closed the connection, [`ClientError::Io`] if
    /// the connection has failed, and [`ClientError::Protocol`] if a line is longer than 64 KiB.
    pub async fn next_line(&mut self) -> Result<String, ClientError> {
        match self.kept.pop_front() {
            Some(line) => Ok(line),
            None => self.read_line().await,
        }
    }

    async fn read_line(&mut self) -> Result<String, ClientError> {
        loop {
            match self.lines.next().await.ok_or(ClientError::Closed)? {
                Ok(line) if line.is_empty() || line.starts_with('#') => {}
                Ok(line) => return Ok(line),
                Err(LinesCodecError::Io(error)) => return Err(error.into()),
                Err(too_long) => return Err(TextError::new(too_long).into()),
            }
        }
    }
}
