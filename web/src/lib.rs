//! HTTP: the page, the JSON behind it, health and metrics, and the way in for WebSockets. It has a
//! thread of its own, so that no request holds up a move.
//!
//! This crate is for the `noughts` command alone, and may change in any release.

#![doc(hidden)]

mod api;
mod assets;
mod audience;
mod bundle;
mod cache;
mod game_lists;
mod join;
mod listener;
mod metrics;
mod origin;
mod peer;
mod places;
mod play;
mod players;
mod reviews;
mod routes;
mod shapes;
mod source;
mod static_report;
mod tournaments;
mod workers;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use noughts_core::{hub, model, output, review, rules, server, store, sys, tournament};

use self::api::Api;
pub use self::audience::Audience;
use self::join::Addresses;
use self::metrics::Metrics;
pub use self::origin::WebOrigin;
use self::places::Places;
use self::reviews::Reviews;
use self::routes::Services;
use self::source::Source;
pub use self::static_report::StaticReport;
use crate::server::{Config, MoveTimer, Server};
use crate::sys::descriptor_limit;

/// Locks `mutex`, even if a thread has panicked while it held the lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, thiserror::Error)]
pub enum WebError {
    #[error("{}", server::explain_listen_failure(*address, &role.to_string(), cause))]
    Listen { address: SocketAddr, role: Role, cause: io::Error },
    #[error("cannot set up the metrics")]
    Metrics(#[from] prometheus::Error),
    #[error("cannot start the web server: {0}. Check the limits on open files and processes")]
    Io(io::Error),
}

// With `#[from]`, the cause would be printed a second time, after the advice.
impl From<io::Error> for WebError {
    fn from(cause: io::Error) -> WebError {
        WebError::Io(cause)
    }
}

/// What visitors to one address may do. It prints as the flag that asks for it.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum Role {
    #[strum(to_string = "--http")]
    ReadOnly,
    #[strum(to_string = "--web")]
    Play,
}

#[derive(Default)]
pub struct SiteConfig {
    pub listen: Vec<(SocketAddr, Role)>,
    /// The address behind a proxy.
    pub public_url: Option<WebOrigin>,
    /// The database of a run, whose server has no store of its own.
    pub archive: Option<PathBuf>,
    /// Told of each request for JSON.
    pub audience: Audience,
}

/// A site that is listening, and serves once it is started.
pub struct Site {
    listeners: Vec<(TcpListener, Role)>,
    config: SiteConfig,
    metrics: Metrics,
    places: Places,
    allows_registration: bool,
}

impl Site {
    /// Listens, if there is an address to listen on, and adds to `server` what the site needs of it.
    pub fn bind(config: SiteConfig, server: &mut Config) -> Result<Option<Site>, WebError> {
        if config.listen.is_empty() {
            return Ok(None);
        }
        let mut listeners = Vec::new();
        for &(address, role) in &config.listen {
            let listener = listener::bind(address).map_err(|cause| WebError::Listen {
                address,
                role,
                cause,
            })?;
            listeners.push((listener, role));
        }

        let metrics = Metrics::new()?;
        server.move_timer = Some(MoveTimer(Arc::new(metrics.move_timer())));
        // Each reader of the store has two descriptors.
        server.store_readers = (descriptor_limit() / 64).clamp(1, workers::MAX_RUNNING);
        server.spare_descriptors = places::max_connections() + 2 * server.store_readers;
        let places = Places::new(server.max_per_address);
        let allows_registration = server.allows_registration;
        Ok(Some(Site { listeners, config, metrics, places, allows_registration }))
    }

    /// Serves the site for `server` until the process ends. Returns the site's addresses.
    pub fn start(self, server: &Server) -> Result<Vec<(SocketAddr, Role)>, WebError> {
        let SiteConfig { public_url, archive, audience, .. } = self.config;
        let widest =
            server.addresses().into_iter().min_by_key(|address| address.ip().is_loopback());
        let game = widest.ok_or(io::Error::from(io::ErrorKind::NotConnected))?;
        let api = Arc::new(Api {
            source: Source { server: server.handle(), archive },
            metrics: self.metrics,
            game_address: game,
            cache: Default::default(),
            workers: Default::default(),
            audience,
        });

        let runtime = tokio::runtime::Builder::new_current_thread()
            // The only threads that this runtime starts are those for slow work.
            .on_thread_start(|| sys::lower_thread_priority(5))
            .enable_all()
            .build()?;
        let shared = Arc::new(listener::Shared::new(self.places, public_url.is_some()));
        let mut started = Vec::new();
        for (listener, role) in self.listeners {
            let site = listener.local_addr()?;
            let addresses = Addresses { site, game, public: public_url.clone() };
            let services = match role {
                Role::ReadOnly => None,
                Role::Play => Some(Services {
                    acceptor: server.acceptor(),
                    reviews: Reviews::start()?,
                    allows_registration: self.allows_registration,
                }),
            };
            let router = routes::router(api.clone(), addresses, services);

            let _context = runtime.enter();
            let listener = tokio::net::TcpListener::from_std(listener)?;
            runtime.spawn(listener::serve(listener, router, shared.clone()));
            started.push((site, role));
        }
        let serve = move || runtime.block_on(std::future::pending::<()>());
        std::thread::Builder::new().name("web".into()).spawn(serve)?;
        Ok(started)
    }
}
