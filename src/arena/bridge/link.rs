//! A bridge's way to its daemon.

use crate::client::{Client, ClientError};

pub trait Link {
    /// This may be cancelled.
    async fn next_line(&mut self) -> Result<String, ClientError>;

    async fn send_line(&mut self, line: &str) -> Result<(), ClientError>;
}

impl Link for Client {
    async fn next_line(&mut self) -> Result<String, ClientError> {
        Client::next_line(self).await
    }

    async fn send_line(&mut self, line: &str) -> Result<(), ClientError> {
        Client::send_line(self, line).await
    }
}
