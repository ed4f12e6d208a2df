//! What can go wrong in a run, in the generator or in the server.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use super::operation::Operation;
use crate::client::ClientError;
use crate::model::Name;
use crate::sys::{descriptor_limit, is_out_of_descriptors};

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
    #[error("cannot connect to {0}: {1}{advice}", advice = advice_on_connecting(.1))]
    Unreachable(SocketAddr, io::Error),
    #[error("cannot start a thread: {0}. Use fewer --threads, or raise the limit on processes")]
    Thread(io::Error),
    #[error(
        "the daemon refused to register an account for this test: {0:?}. Create the accounts with \
         `noughts accounts create`, then run the test with --connect and --accounts"
    )]
    Registration(String),
    #[error(
        "the daemon did not let {0} log in: {1:?}. Check that the keys in --accounts were created \
         in this daemon's database"
    )]
    Login(Name, String),
}

/// An error of the operating system needs advice. Other errors come from a server that did answer.
fn advice_on_connecting(error: &io::Error) -> &'static str {
    match error.raw_os_error() {
        Some(_) => ". Is a daemon listening there? Leave out --connect to start one for the test",
        None => "",
    }
}

/// Why a connection gave up.
#[derive(Debug)]
pub enum Fault {
    Ours(LoadError),
    Theirs(ServerFault),
}

/// Something that the server did wrong.
#[derive(Debug)]
pub struct ServerFault {
    pub kind: &'static str,
    pub detail: String,
    /// The operation that failed.
    pub operation: Option<Operation>,
    /// The last lines that the connection sent and received.
    pub last_lines: Vec<String>,
}

impl ServerFault {
    /// A fault that belongs to no connection yet.
    pub fn new(kind: &'static str, detail: impl ToString) -> ServerFault {
        ServerFault { kind, detail: detail.to_string(), operation: None, last_lines: Vec::new() }
    }
}

impl Fault {
    /// A fault of the server.
    pub fn new(kind: &'static str, detail: impl ToString) -> Fault {
        Fault::Theirs(ServerFault::new(kind, detail))
    }

    /// Records which operation the fault interrupted, unless that is already known.
    pub fn during(mut self, operation: Operation, last_lines: Vec<String>) -> Fault {
        if let Fault::Theirs(fault @ ServerFault { operation: None, .. }) = &mut self {
            (fault.operation, fault.last_lines) = (Some(operation), last_lines);
        }
        self
    }

    /// A failure to connect. Before any connection has been made, it means a wrong address.
    pub fn of_connecting(error: ClientError, address: SocketAddr, is_first: bool) -> Fault {
        let ClientError::Io(error) = error else { return error.into() };
        match error.kind() {
            _ if is_out_of_descriptors(&error) => Fault::Ours(LoadError::Descriptors),
            _ if is_first && error.kind() != ErrorKind::ConnectionReset => {
                Fault::Ours(LoadError::Unreachable(address, error))
            }
            ErrorKind::AddrNotAvailable | ErrorKind::AddrInUse => Fault::Ours(LoadError::Ports),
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
            _ => "garbled",
        };
        Fault::new(kind, error)
    }
}

#[cfg(test)]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn running_out_of_something_names_the_remedy() {
        for (errno, remedy) in
            [(Errno::MFILE, "ulimit"), (Errno::ADDRNOTAVAIL, "ip_local_port_range")]
        {
            let (error, address) = (io::Error::from(errno).into(), ([127, 0, 0, 1], 0).into());
            let fault = Fault::of_connecting(error, address, false);
            assert!(matches!(fault, Fault::Ours(error) if error.to_string().contains(remedy)));
        }
    }
}
