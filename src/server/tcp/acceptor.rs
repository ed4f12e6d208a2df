//! Accepting connections, and turning away those for which there is no room.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use super::connection::TcpConnection;
use super::socket;
use crate::server::admission::Admission;
use crate::server::driver::Driver;
use crate::server::session::Session;

const FULL: &[u8] = b"BYE full\n";
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);
const TIME_BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Acceptor {
    pub driver: Arc<Driver>,
    pub admission: Arc<Admission>,
    pub connections: TaskTracker,
}

impl Acceptor {
    pub async fn accept_from(self, listener: TcpListener) {
        let mut last_warning: Option<Instant> = None;
        let mut warn_rarely = |cause: &dyn std::fmt::Display| {
            if last_warning.is_none_or(|last| last.elapsed() >= TIME_BETWEEN_WARNINGS) {
                last_warning = Some(Instant::now());
                tracing::warn!(%cause, "turning connections away");
            }
        };
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    if let Err(stream) = self.admit(stream, peer) {
                        warn_rarely(&"the limit of connections is reached");
                        self.turn_away(stream);
                    }
                }
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
                // The failure stays until something is freed, so trying again at once would spin.
                Err(error) => {
                    warn_rarely(&error);
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }

    fn admit(&self, stream: TcpStream, peer: SocketAddr) -> Result<(), TcpStream> {
        let Some(permit) = self.admission.admit(peer.ip().to_canonical()) else {
            return Err(stream);
        };
        // A socket that cannot be tuned is already dead, as its first read will show.
        let _ = socket::tune(&stream);
        let session = Session::open(self.driver.clone(), permit.address);
        let connection = Box::new(TcpConnection::new(stream, permit, session));
        self.connections
            .spawn(connection.serve().instrument(tracing::debug_span!("connection", %peer)));
        Ok(())
    }

    fn turn_away(&self, stream: TcpStream) {
        let Some(permit) = self.admission.permit_to_part() else {
            return socket::close_at_once(stream, FULL);
        };
        self.connections.spawn(async move {
            socket::close_gently(stream, FULL).await;
            drop(permit);
        });
    }
}
