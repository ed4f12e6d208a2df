//! A connection's lines, over TCP or a WebSocket.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::{fmt, io};

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message};

use crate::client::{Client, ClientError, greeted_name};
use crate::model::{Name, TextError};

/// The read buffer is small, because tungstenite clears all of it before each read.
const READ_BYTES: usize = 512;
const MAX_MESSAGE_BYTES: usize = 1024 * 1024;

/// Where a server is.
#[derive(Clone)]
pub struct Venue {
    pub address: SocketAddr,
    /// The `ws://` address of its WebSocket, if that is the way in.
    pub url: Option<String>,
}

impl fmt::Display for Venue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.url {
            Some(url) => url.fmt(f),
            None => self.address.fmt(f),
        }
    }
}

pub enum LoadLink {
    Tcp(Client),
    /// A WebSocket, and the lines of its last message that have not been read yet.
    WebSocket(Box<WebSocketStream<TcpStream>>, VecDeque<String>),
}

impl LoadLink {
    /// Connects, and reads the name in the greeting.
    pub async fn open(target: &Venue) -> Result<(LoadLink, Name), ClientError> {
        let Some(url) = &target.url else {
            let client = Client::connect(target.address).await?;
            let name = client.name().clone();
            return Ok((LoadLink::Tcp(client), name));
        };
        let stream = TcpStream::connect(target.address).await?;
        stream.set_nodelay(true)?;
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let (socket, _) = tokio_tungstenite::client_async_with_config(url, stream, Some(config))
            .await
            .map_err(client_error)?;
        let mut link = LoadLink::WebSocket(Box::new(socket), VecDeque::new());
        let name = greeted_name(link.next_line().await?.parse()?)?;
        Ok((link, name))
    }

    pub async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        match self {
            LoadLink::Tcp(client) => client.send_line(line).await,
            LoadLink::WebSocket(socket, _) => {
                socket.send(Message::text(line)).await.map_err(client_error)
            }
        }
    }

    /// The next line that is not empty or a `#` comment. This may be cancelled.
    pub async fn next_line(&mut self) -> Result<String, ClientError> {
        let (socket, lines) = match self {
            LoadLink::Tcp(client) => return client.next_line().await,
            LoadLink::WebSocket(socket, lines) => (socket, lines),
        };
        loop {
            if let Some(line) = lines.pop_front() {
                return Ok(line);
            }
            if let Message::Text(text) =
                socket.next().await.ok_or(ClientError::Closed)?.map_err(client_error)?
            {
                lines.extend(
                    text.lines()
                        .filter(|line| !line.is_empty() && !line.starts_with('#'))
                        .map(String::from),
                );
            }
        }
    }
}

fn client_error(error: Error) -> ClientError {
    match error {
        Error::Io(error) => error.into(),
        Error::Http(response) => io::Error::other(format!(
            "the server answered HTTP {}. Check that the path is /ws. The daemon needs --web to serve a WebSocket",
            response.status()
        ))
        .into(),
        Error::Protocol(ProtocolError::HttparseError(_)) => {
            io::Error::other("the server does not speak HTTP. If this is the daemon's --listen port, leave out ws://")
                .into()
        }
        Error::ConnectionClosed | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
            ClientError::Closed
        }
        other => TextError::new(other).into(),
    }
}
