//! The daemon: listeners, a task per connection, timers and shutdown, around the hub.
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

/// How long a stopped server waits for its last goodbyes to be read.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// An address could not be listened on.
    #[error("cannot listen on {address}: {cause}")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The database was refused. The text says why, and what to do.
    #[error("{0}")]
    Store(String),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

/// A daemon that is listening, and serves once it is [run](Server::run).
pub struct Server {
    listeners: Vec<TcpListener>,
    acceptor: Acceptor,
    inbox: Inbox,
}

/// Reaches a server from outside while it runs.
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
    /// Opens the listeners that `config` names. Call it inside a tokio runtime.
    ///
    /// # Errors
    /// [`StartError::Listen`] if an address is in use or is not this machine's, and
    /// [`StartError::Store`] if the database cannot be used.
    pub fn bind(config: Config) -> Result<Server, StartError> {
        let listeners = socket::listen_on(&config.listen)?;
        let (driver, inbox) = Driver::new(&config)?;
        let acceptor = Acceptor::new(driver, Admission::new(&config));
        Ok(Server { listeners, acceptor, inbox })
    }

    /// Where it listens, with the real port where 0 was asked for.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.listeners.iter().filter_map(|listener| listener.local_addr().ok()).collect()
    }

    /// A handle with which to stop it.
    pub fn handle(&self) -> Handle {
        Handle(self.acceptor.driver.clone())
    }

    #[doc(hidden)]
    pub fn acceptor(&self) -> Acceptor {
        self.acceptor.clone()
    }

    /// Serves until a [shutdown](Handle::shut_down) is complete. A current-thread runtime serves
    /// connections the most evenly.
    ///
    /// # Errors
    /// If the store was failing at the end, and so games or tournaments are not in the database.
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
    /// Starts no more games, and stops the server once the running ones have finished or had their
    /// grace time. A second call ends them at once.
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

    /// This takes no lock.
    #[doc(hidden)]
    pub fn is_store_failing(&self) -> bool {
        self.0.store.as_ref().is_some_and(StoreHandle::is_failing)
    }

    /// With no store, there is nothing to find.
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

    /// No move is served meanwhile, so `look` should only copy.
    #[doc(hidden)]
    pub fn look<T>(&self, look: impl FnOnce(HubView) -> T) -> T {
        self.0.with_hub(None, |hub, now| look(hub.view(now)))
    }
}
