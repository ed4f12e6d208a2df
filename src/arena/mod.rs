//! Programs as players: the bridge that seats one, and the checker.

mod bridge;
pub mod check;
mod dialect;
mod engine;
mod program;
pub mod runner;
mod trouble;

pub use dialect::Dialect;
pub use engine::EngineSpec;
pub use program::Stderr;
pub use trouble::Trouble;

use std::net::SocketAddr;

use crate::server::{Config, Handle, Server, StartError};

/// Starts a daemon in this process, for programs alone, which ends with the runtime.
fn private_daemon(config: Config) -> Result<(SocketAddr, Handle), StartError> {
    let server = Server::bind(Config { pair_delay: None, ..config })?;
    let reach = (server.addresses()[0], server.handle());
    tokio::spawn(server.run());
    Ok(reach)
}
