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
pub use self::listener::max_connections;
pub use self::metrics::Metrics;
use crate::server::Handle;

#[derive(Debug, thiserror::Error)]
pub enum WebError {
    #[error("cannot serve HTTP: {0}")]
    Io(#[from] io::Error),

    #[error("cannot read the store: {0}")]
    Store(#[from] rusqlite::Error),
}

/// Serves on `listener` until the process ends. `game_address` is where players connect.
pub fn start(
    listener: TcpListener,
    server: Handle,
    metrics: Metrics,
    game_address: SocketAddr,
) -> Result<(), WebError> {
    let router = routes::router(Arc::new(Api::new(server, metrics, game_address)?));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let listener = {
        let _context = runtime.enter();
        tokio::net::TcpListener::from_std(listener)?
    };
    std::thread::Builder::new()
        .name("web".into())
        .spawn(move || runtime.block_on(listener::serve(listener, router)))?;
    Ok(())
}
