//! The TCP transport: sockets, their buffers, and telnet.

mod acceptor;
mod codec;
mod connection;
mod editor;
mod input;
pub mod socket;
mod telnet;

pub use self::acceptor::Acceptor;
