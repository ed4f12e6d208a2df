//! Accepting connections, and turning away those for which there is no room.

use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio_util::task::TaskTracker;

use super::admission::Admission;
use super::connection::ConnectionTask;
use super::driver::Driver;
use super::log::{ConnectionLog, ConnectionNumber, RateLimit};
use super::session::Session;
use super::tcp::{TcpTransport, socket};
use super::transport::Transport;
use super::websocket::{OpenedWebSocket, WebSocketTransport};

const FULL: &[u8] = b"BYE full\n";
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

/// Admits each new connection if there is room, and starts its task.
#[derive(Clone)]
pub struct Acceptor {
    pub(super) driver: Arc<Driver>,
    pub(super) connections: TaskTracker,
    admission: Arc<Admission>,
    /// The runtime on which every connection is served.
    runtime: tokio::runtime::Handle,
    warnings: Arc<RateLimit>,
}

impl Acceptor {
    pub(super) fn new(driver: Driver, admission: Admission) -> Acceptor {
        Acceptor {
            driver: Arc::new(driver),
            connections: TaskTracker::new(),
            admission: Arc::new(admission),
            runtime: tokio::runtime::Handle::current(),
            warnings: Arc::new(RateLimit::new(1)),
        }
    }

    pub(super) async fn accept_from(self, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    let number = ConnectionNumber::next();
                    self.admit(TcpTransport::new(stream, number), number, peer);
                }
                Err(error) if error.kind() == std::io::ErrorKind::ConnectionAborted => {}
                // The failure stays until something is freed, so trying again at once would spin.
                Err(error) => {
                    self.warn_rarely(&error);
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }

    /// Takes over, from any thread, a WebSocket that has just been opened.
    pub fn accept_websocket(&self, socket: OpenedWebSocket, peer: SocketAddr) {
        let acceptor = self.clone();
        self.runtime.spawn(async move {
            let number = ConnectionNumber::next();
            // A socket that cannot be set up is already dead.
            if let Ok(transport) = WebSocketTransport::new(socket, number) {
                acceptor.admit(transport, number, peer);
            }
        });
    }

    fn admit(&self, transport: impl Transport, number: ConnectionNumber, peer: SocketAddr) {
        let peer = SocketAddr::new(peer.ip().to_canonical(), peer.port());
        let log = ConnectionLog::open(number, peer);
        let Some(permit) = self.admission.admit(peer.ip()) else {
            log.turned_away();
            return self.turn_away(transport);
        };
        let session = Session::open(self.driver.clone(), log);
        self.connections.spawn(ConnectionTask::new(transport, permit, session, number).serve());
    }

    fn turn_away(&self, transport: impl Transport) {
        self.warn_rarely(
            &"the connection limit is reached; see --max-connections and --max-per-address",
        );
        let (stream, goodbye) = transport.into_goodbye(FULL.into());
        let Some(permit) = self.admission.permit_to_part() else {
            return socket::close_at_once(stream, &goodbye);
        };
        let driver = self.driver.clone();
        self.connections.spawn(async move {
            socket::close_gently(stream, &goodbye, &driver.time_share).await;
            drop(permit);
        });
    }

    fn warn_rarely(&self, cause: &dyn Display) {
        if self.warnings.admit(Instant::now()).is_some() {
            tracing::warn!(target: "noughts::server", %cause, "turning connections away");
        }
    }
}
