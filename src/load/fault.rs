//! What can go wrong in a run, and whose doing it is.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use rustix::io::Errno;

use super::recent_lines::RecentLines;
use crate::client::ClientError;
use crate::server::descriptor_limit;

/// What stops the generator itself. The run then says nothing about the server.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(
        "out of file descriptors: the limit is {}, and each connection needs one. \
         Use fewer connections, or raise the hard limit (ulimit -Hn)",
        descriptor_limit()
    )]
    Descriptors,
    #[error(
        "out of local ports. Use fewer connections or reconnect less, widen \
         net.ipv4.ip_local_port_range, or set net.ipv4.tcp_tw_reuse=1"
    )]
    Ports,
    #[error("cannot connect to {0}: {1}. Is a daemon listening there?")]
    Unreachable(SocketAddr, io::Error),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

/// Why a connection gave up.
#[derive(Debug)]
pub enum Fault {
    Ours(LoadError),
    Theirs { kind: &'static str, detail: String, last_lines: Vec<String> },
}

impl Fault {
    pub fn new(kind: &'static str, detail: impl ToString) -> Fault {
        Fault::Theirs { kind, detail: detail.to_string(), last_lines: Vec::new() }
    }

    pub fn after(mut self, lines: &RecentLines) -> Fault {
        if let Fault::Theirs { last_lines, .. } = &mut self {
            *last_lines = lines.shown();
        }
        self
    }

    /// A failure to connect. Before any connection has been made, it means a wrong address.
    pub fn of_connecting(error: ClientError, address: SocketAddr, is_first: bool) -> Fault {
        let ClientError::Io(error) = error else { return error.into() };
        match Errno::from_io_error(&error) {
            Some(Errno::MFILE | Errno::NFILE) => Fault::Ours(LoadError::Descriptors),
            _ if is_first && error.kind() != ErrorKind::ConnectionReset => {
                Fault::Ours(LoadError::Unreachable(address, error))
            }
            Some(Errno::ADDRNOTAVAIL | Errno::ADDRINUSE) => Fault::Ours(LoadError::Ports),
            _ => Fault::new("connect", error),
        }
    }
}

impl From<ClientError> for Fault {
    fn from(error: ClientError) -> Fault {
        let kind = match error {
            ClientError::Io(_) | ClientError::Closed => "disconnected",
            ClientError::Dismissed(_) => "dismissed",
            ClientError::Refused(_) => "refused",
            ClientError::Protocol(_) => "garbled",
        };
        Fault::new(kind, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_something_names_the_remedy() {
        for (errno, remedy) in
            [(Errno::MFILE, "ulimit"), (Errno::ADDRNOTAVAIL, "ip_local_port_range")]
        {
            let fault = Fault::of_connecting(
                io::Error::from(errno).into(),
                ([127, 0, 0, 1], 0).into(),
                false,
            );
            assert!(matches!(fault, Fault::Ours(error) if error.to_string().contains(remedy)));
        }
    }
}
