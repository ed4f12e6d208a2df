//! Runs the noughts daemon inside your own program.
//!
//! Fill in a [`Config`], open the ports with [`Server::bind`], and serve clients with [`Server::run`].
//! A [`Handle`] stops the server from another task or thread.
//!
//! ```
//! use noughts::client::Client;
//! use noughts::server::{Config, Server};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::bind(Config::on_free_port())?;
//! let (address, handle) = (server.addresses()[0], server.handle());
//! let running = tokio::spawn(server.run());
//!
//! let client = Client::connect(address).await?;
//! assert_eq!(client.name().as_str(), "guest-1");
//! # drop(client);
//!
//! handle.shut_down();
//! running.await??;
//! # Ok(())
//! # }
//! ```

mod acceptor;
mod admission;
mod clock;
mod config;
mod connection;
mod driver;
mod in_process;
#[doc(hidden)]
pub mod log;
mod pairing_thread;
mod runtime;
mod search_pool;
mod session;
mod tcp;
mod time_share;
mod transport;
mod websocket;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use futures_util::FutureExt;
use tokio::net::TcpListener;

use self::admission::Admission;
use self::driver::{Driver, Inbox};
use self::log::{ConnectionLog, ConnectionNumber};
use self::session::Session;
use self::tcp::socket;
use crate::hub::{Counts, HubView};
use crate::model::{GameId, GameOptions, Name};
use crate::store::{Database, StoreHandle};
use crate::tournament::TournamentRecord;

#[doc(hidden)]
pub use self::acceptor::Acceptor;
#[doc(hidden)]
pub use self::config::MoveTimer;
pub use self::config::{Config, DEFAULT_PORT};
pub(crate) use self::in_process::InProcessClient;
#[doc(hidden)]
pub use self::runtime::{block_on, runtime};
#[doc(hidden)]
pub use self::tcp::socket::close_at_once;
#[doc(hidden)]
pub use self::websocket::OpenedWebSocket;
pub use crate::store::Unsaved;

/// How long a stopped server waits for clients to read their `BYE` lines.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The server could not listen on an address, for example because the port is in use.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address that the server tried to listen on.
        address: SocketAddr,
        /// The error from the operating system.
        cause: io::Error,
    },
    /// The database in [`Config::db`] cannot be used. The text says why, and what to do.
    #[error("{0}")]
    Store(String),
    /// The operating system could not start one of the server's threads.
    #[error("cannot start a thread: {0}. Free some memory, or raise the limit on processes")]
    Thread(io::Error),
}

/// The message, with advice, for a failure to listen on the `address` that `flag` asked for.
#[doc(hidden)]
pub fn explain_listen_failure(address: SocketAddr, flag: &str, cause: &io::Error) -> String {
    let (ip, port) = (address.ip(), address.port());
    match cause.kind() {
        io::ErrorKind::AddrInUse => {
            let other = SocketAddr::new(ip, port.wrapping_add(1));
            format!(
                "{address} is already in use. Stop the program that listens there, or try {flag} {other}"
            )
        }
        io::ErrorKind::AddrNotAvailable => format!(
            "cannot listen on {address}: {ip} is not an address of this machine. \
             To listen on every IPv4 address, use {flag} 0.0.0.0:{port}"
        ),
        io::ErrorKind::PermissionDenied if port < 1024 => format!(
            "cannot listen on {address}: this user may not use ports below 1024. \
             Choose a higher port with {flag}"
        ),
        _ => format!("cannot listen on {address}: {cause}. Choose another address with {flag}"),
    }
}

/// A daemon whose ports are open. Clients are served once you await [`Server::run`].
pub struct Server {
    listeners: Vec<TcpListener>,
    acceptor: Acceptor,
    inbox: Inbox,
}

/// Stops a running [`Server`] from another task or thread. Get a handle from [`Server::handle`].
#[derive(Clone)]
pub struct Handle(Arc<Driver>);

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("addresses", &self.addresses()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

impl Server {
    /// Opens the ports and the database that `config` names. Call this inside a tokio runtime.
    ///
    /// # Errors
    /// - [`StartError::Listen`] if a port is in use, or an address does not belong to this machine.
    /// - [`StartError::Store`] if the database cannot be used.
    /// - [`StartError::Thread`] if the operating system cannot start a thread.
    pub fn bind(config: Config) -> Result<Server, StartError> {
        let listeners = socket::listen_on(&config.listen)?;
        let (driver, inbox) = Driver::new(&config)?;
        let acceptor = Acceptor::new(driver, Admission::new(&config));
        Ok(Server { listeners, acceptor, inbox })
    }

    /// The addresses that the server listens on.
    ///
    /// If [`Config::listen`] asked for port 0, the address has the port that the operating system chose.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.listeners.iter().filter_map(|listener| listener.local_addr().ok()).collect()
    }

    /// Returns a [`Handle`] that can stop the server. Call this before [`Server::run`], which
    /// consumes the server.
    pub fn handle(&self) -> Handle {
        Handle(self.acceptor.driver.clone())
    }

    #[doc(hidden)]
    pub fn acceptor(&self) -> Acceptor {
        self.acceptor.clone()
    }

    /// Serves clients until [`Handle::shut_down`] has been called and the shutdown is complete.
    ///
    /// Any tokio runtime works, but a current-thread runtime serves connections the most evenly.
    ///
    /// # Errors
    /// [`Unsaved`] if the database could not be written when the server stopped, so that some games
    /// or tournaments are missing from the database.
    #[inline(never)]
    pub fn run(self) -> impl Future<Output = Result<(), Unsaved>> + Send {
        // Behind a `dyn`, the daemon is compiled with this crate's settings and not the caller's.
        self.serve().boxed()
    }

    async fn serve(self) -> Result<(), Unsaved> {
        let Server { listeners, acceptor, inbox } = self;
        let mut accepting = tokio::task::JoinSet::new();
        for listener in listeners {
            accepting.spawn(acceptor.clone().accept_from(listener));
        }
        acceptor.driver.drive(inbox).await;
        accepting.shutdown().await;
        acceptor.connections.close();
        let saving = tokio::task::spawn_blocking(move || {
            acceptor.driver.store.as_ref().map_or(Ok(()), StoreHandle::close)
        });
        let (saved, _) =
            tokio::join!(saving, tokio::time::timeout(GOODBYE_TIME, acceptor.connections.wait()));
        saved.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }
}

impl Handle {
    /// Begins to shut the server down, and returns without waiting.
    ///
    /// No new game starts. The server stops when the running games have finished, or when
    /// [`Config::grace`] has passed. A second call ends the running games at once.
    pub fn shut_down(&self) {
        self.0.with_hub(None, |hub, now| hub.shut_down(now));
    }

    pub(crate) fn connect_in_process(&self) -> InProcessClient {
        let log = ConnectionLog::open(ConnectionNumber::next(), (Ipv4Addr::LOCALHOST, 0).into());
        InProcessClient::new(Session::open(self.0.clone(), log))
    }

    /// Seats two idle clients as X and O, under names that others may have too. Each move is followed by
    /// a pause of `pace`, if that is given.
    #[doc(hidden)]
    pub fn start_game(
        &self,
        clients: [&InProcessClient; 2],
        names: [Name; 2],
        options: GameOptions,
        room: Option<Name>,
        pace: Option<std::time::Duration>,
    ) -> Option<GameId> {
        let connections = clients.map(InProcessClient::id);
        self.0
            .with_hub(None, |hub, now| hub.start_game(connections, names, options, room, pace, now))
    }

    /// Shows onlookers a tournament whose schedule is kept elsewhere.
    #[doc(hidden)]
    pub fn show_tournament(&self, record: TournamentRecord) {
        self.0.with_hub(None, |hub, _| hub.show_tournament(record));
    }

    #[doc(hidden)]
    pub fn counts(&self) -> Counts {
        self.0.with_hub(None, |hub, _| hub.counts())
    }

    #[doc(hidden)]
    pub fn has_store(&self) -> bool {
        self.0.store.is_some()
    }

    /// Whether writes to the database are failing. This takes no lock.
    #[doc(hidden)]
    pub fn is_store_failing(&self) -> bool {
        self.0.store.as_ref().is_some_and(StoreHandle::is_failing)
    }

    /// Runs `query` on the database. A server without a database returns `T::default()`.
    #[doc(hidden)]
    pub fn read_store<T: Default>(
        &self,
        query: impl FnOnce(&Database) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        match &self.0.store {
            Some(store) => store.read(query),
            None => Ok(T::default()),
        }
    }

    /// Calls `look` with the hub's state. No move is served during the call, so `look` should only copy.
    #[doc(hidden)]
    pub fn look<T>(&self, look: impl FnOnce(HubView) -> T) -> T {
        self.0.with_hub(None, |hub, now| look(hub.view(now)))
    }
}
