//! A relay's connection to its server, and the failure of either end.

use crate::client::{Client, ClientError};
use crate::failure::{Failure, FailureKind};

/// A relay's connection to its server.
#[allow(async_fn_in_trait)] // No relay leaves its thread.
pub trait Link {
    /// The server's next line. This may be cancelled.
    async fn next_line(&mut self) -> Result<String, ClientError>;

    /// Sends a line to the server.
    async fn send_line(&mut self, line: &str) -> Result<(), ClientError>;
}

/// The program is started before there is a connection.
impl Link for Option<Client> {
    async fn next_line(&mut self) -> Result<String, ClientError> {
        self.as_mut().ok_or(ClientError::Closed)?.next_line().await
    }

    async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        self.as_mut().ok_or(ClientError::Closed)?.send_line(line).await
    }
}

impl Link for Client {
    async fn next_line(&mut self) -> Result<String, ClientError> {
        Client::next_line(self).await
    }

    async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        Client::send_line(self, line).await
    }
}

/// Which end of a relay has failed.
#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    #[error(transparent)]
    Program(#[from] Failure),
    #[error(transparent)]
    Link(#[from] ClientError),
}

/// On a hub of our own, a connection ends only because of what the program has sent.
impl From<RelayError> for Failure {
    fn from(error: RelayError) -> Failure {
        match error {
            RelayError::Program(failure) => failure,
            RelayError::Link(error) => FailureKind::Client.with(error),
        }
    }
}
