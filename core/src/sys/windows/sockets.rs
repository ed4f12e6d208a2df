//! The socket options that differ from Unix's.

use std::io;
use std::os::windows::io::AsRawSocket;
use std::time::Duration;

use socket2::{SockRef, Socket};
use windows_sys::Win32::Networking::WinSock::{SO_EXCLUSIVEADDRUSE, SOL_SOCKET, setsockopt};

/// Keeps other processes off the address that `socket` will listen on. Here `SO_REUSEADDR` would let them in.
pub fn prepare_to_listen(socket: &Socket) -> io::Result<()> {
    let (raw, yes) = (socket.as_raw_socket() as usize, 1i32.to_ne_bytes());
    // SAFETY: the socket is open, and the option's value is four bytes long.
    match unsafe { setsockopt(raw, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, yes.as_ptr(), 4) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Does nothing. Windows gives up after five retransmissions.
pub fn limit_unacknowledged_time(_: &SockRef, _: Duration) -> io::Result<()> {
    Ok(())
}

/// Does nothing.
pub fn acknowledge_now(_: &SockRef) {}
