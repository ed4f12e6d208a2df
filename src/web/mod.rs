//! HTTP, read-only: the page, the JSON behind it, health and metrics. It has a thread of its own,
//! so that no request holds up a move.

mod api;
mod cache;
mod listener;
mod metrics;
mod routes;
mod shapes;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use self::api::Api;
use self::metrics::Metrics;
use crate::server::{Config, MoveTimer, Server};

#[derive(Debug, thiserror::Error)]
pub enum WebError {
    #[error("cannot listen on {0} for --http: {1}")]
    Listen(SocketAddr, io::Error),
    #[error("cannot keep metrics: {0}")]
    Metrics(#[from] prometheus::Error),
    #[error("cannot serve HTTP: {0}")]
    Io(#[from] io::Error),

    #[error("cannot read the store: {0}")]
    Store(#[from] rusqlite::Error),
}

/// A site that is listening, and serves once it is started.
pub struct Site {
    listener: TcpListener,
    metrics: Metrics,
}

impl Site {
    /// Listens, and adds to `config` what the site needs of its server.
    pub fn bind(address: SocketAddr, config: &mut Config) -> Result<Site, WebError> {
        let listener =
            TcpListener::bind(address).map_err(|error| WebError::Listen(address, error))?;
        listener.set_nonblocking(true)?;
        let metrics = Metrics::new()?;
        config.move_timer = Some(MoveTimer(Arc::new(metrics.move_timer())));
        config.spare_descriptors = listener::max_connections();
        Ok(Site { listener, metrics })
    }

    /// Shows `server` until the process ends, and tells where.
    pub fn start(self, server: &Server) -> Result<SocketAddr, WebError> {
        let address = self.listener.local_addr()?;
        let widest =
            server.addresses().into_iter().min_by_key(|address| address.ip().is_loopback());
        let game_address = widest.ok_or(io::Error::from(io::ErrorKind::NotConnected))?;
        let router =
            routes::router(Arc::new(Api::new(server.handle(), self.metrics, game_address)?));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(self.listener)?
        };
        let serve = move || runtime.block_on(listener::serve(listener, router));
        std::thread::Builder::new().name("web".into()).spawn(serve)?;
        Ok(address)
    }
}
