//! A typed async connection to a daemon.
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

/// Why a client cannot go on, or a request failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The connection failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The server closed the connection.
    #[error("the server closed the connection")]
    Closed,
    /// The server said `BYE` in place of a greeting or an answer.
    #[error("the server said BYE {0}")]
    Dismissed(Farewell),
    /// The server answered `ERR`. The connection is still good.
    #[error("the server refused: {0}")]
    Refused(Refusal),
    /// The server broke the protocol.
    #[error("not the noughts protocol: {0}")]
    Protocol(#[from] TextError),
}

/// One connection. It sends nothing unasked, so send [`Mode::Bot`] and
/// a choice of game first.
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
        other => Err(TextError::new(format!("greeted with {:?}", other.to_string())).into()),
    }
}

impl Client {
    /// Connects to `address` and reads the greeting.
    ///
    /// # Errors
    /// [`ClientError::Dismissed`] if the server is full, besides the errors of any read.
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

    /// The name in the greeting.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Sends a command. Its answer comes as an event.
    ///
    /// # Errors
    /// [`ClientError::Io`] if the connection has failed.
    pub async fn send(&mut self, command: &Command) -> Result<(), ClientError> {
        self.send_line(&command.to_string()).await
    }

    /// Sends any text, and a line end in the same write.
    ///
    /// # Errors
    /// [`ClientError::Io`] if the connection has failed.
    pub async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        Ok(self.lines.get_mut().write_all([line, "\n"].concat().as_bytes()).await?)
    }

    /// Sends a command and waits for the next answer, returning what follows `OK` and the verb.
    /// Events that come first are kept for [`Client::next_event`]. Read the answer to any
    /// earlier [`Client::send`] before this.
    ///
    /// # Errors
    /// [`ClientError::Refused`] for an `ERR`, besides the errors of any read.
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
        Err(TextError::new("too many unread events came before an answer").into())
    }

    /// The next event. Nothing is lost if this is cancelled, as in `select!`.
    ///
    /// # Errors
    /// [`ClientError::Closed`] at the end, and [`ClientError::Protocol`] for a garbled line.
    pub async fn next_event(&mut self) -> Result<Event, ClientError> {
        Ok(self.next_line().await?.parse()?)
    }

    /// As [`Client::next_event`], but as text, with any fields that [`Event`] does not know.
    ///
    /// # Errors
    /// [`ClientError::Closed`] at the end, and [`ClientError::Protocol`] for an endless line.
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
