//! The socket options that only Unix has, or only Linux.
#![cfg_attr(not(target_os = "linux"), allow(unused_variables))]

use std::io;
use std::time::Duration;

use socket2::{SockRef, Socket};

/// Lets `socket` listen on an address whose last connections are still closing.
pub fn prepare_to_listen(socket: &Socket) -> io::Result<()> {
    socket.set_reuse_address(true)
}

/// Ends a connection whose data stays unacknowledged for `limit`.
pub fn limit_unacknowledged_time(socket: &SockRef, limit: Duration) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(limit))?;
    Ok(())
}

/// Acknowledges what has arrived, without the usual delay.
pub fn acknowledge_now(socket: &SockRef) {
    #[cfg(target_os = "linux")]
    let _ = socket.set_tcp_quickack(true);
}
