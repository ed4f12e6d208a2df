//! Opening, tuning and closing TCP sockets.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use crate::server::StartError;
use crate::server::config::DEFAULT_PORT;
use crate::server::time_share::{TURN_TIME, TimeShare};
use crate::sys;

/// The system lowers this to its own limit. The usual 128 drops connections in a burst.
const BACKLOG: i32 = 65_535;

/// Left alone, the system would hold megabytes for each client that does not read.
const SEND_BUFFER_BYTES: usize = 128 * 1024;

/// How long a client has to take its last lines, and then to hang up in its turn.
const LAST_WRITE_TIME: Duration = Duration::from_secs(5);
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// A link is dead after a minute's silence and six unanswered probes.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(60))
    .with_interval(Duration::from_secs(10))
    .with_retries(6);

/// Listens on all of `addresses`, or with none on the default port of each loopback there is.
pub fn listen_on(addresses: &[SocketAddr]) -> Result<Vec<TcpListener>, StartError> {
    let open = |address: SocketAddr| {
        let has_ipv4_twin =
            addresses.iter().any(|other| other.is_ipv4() && other.port() == address.port());
        listen(address, has_ipv4_twin).map_err(|cause| StartError::Listen { address, cause })
    };
    if addresses.is_empty() {
        let loopbacks = [
            (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            (Ipv6Addr::LOCALHOST, DEFAULT_PORT).into(),
        ];
        those_that_exist(loopbacks.map(open).into())
    } else {
        addresses.iter().copied().map(open).collect()
    }
}

/// Ignores an address that the machine lacks, unless it lacks them all. A port in use is still fatal.
fn those_that_exist<T>(mut attempts: Vec<Result<T, StartError>>) -> Result<Vec<T>, StartError> {
    if attempts.iter().any(Result::is_ok) {
        attempts.retain(|attempt| match attempt {
            Err(StartError::Listen { cause, .. }) => cause.kind() == ErrorKind::AddrInUse,
            _ => true,
        });
    }
    attempts.into_iter().collect()
}

fn listen(address: SocketAddr, has_ipv4_twin: bool) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(has_ipv4_twin)?;
    }
    sys::prepare_to_listen(&socket)?;
    // Telnet sends one byte of its "synch" as urgent data, which would otherwise go missing.
    // Accepted sockets inherit this, so it holds from their first byte.
    socket.set_out_of_band_inline(true)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    TcpListener::from_std(socket.into())
}

pub fn tune(stream: &TcpStream) -> io::Result<()> {
    let socket = SockRef::from(stream);
    socket.set_tcp_nodelay(true)?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    // Keepalive rests while data is unacknowledged, so that wait gets the same limit.
    sys::limit_unacknowledged_time(&socket, Duration::from_secs(120))?;
    socket.set_tcp_keepalive(&KEEPALIVE)
}

/// Acknowledges part of a line, for which a client's system would hold back the rest for 40 ms.
pub fn acknowledge_now(stream: &TcpStream) {
    sys::acknowledge_now(&SockRef::from(stream));
}

/// Sends the last bytes and closes. Closing with input unread would reset the connection, and the
/// client could lose them. This takes a bounded time, and a client that goes on sending waits its turn.
pub async fn close_gently(mut stream: TcpStream, last_bytes: &[u8], time_share: &TimeShare) {
    if let Ok(Ok(())) = timeout(LAST_WRITE_TIME, stream.write_all(last_bytes)).await
        && stream.shutdown().await.is_ok()
    {
        let _ = timeout(DRAIN_TIME, drain(&stream, time_share)).await;
    }
}

async fn drain(stream: &TcpStream, time_share: &TimeShare) {
    while stream.readable().await.is_ok() {
        let read = stream.try_read(&mut [0; 32 * 1024]);
        match read {
            Ok(1..) => time_share.wait_after(TURN_TIME).await,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => return,
        }
    }
}

/// As `close_gently`, as far as that can be done with no waiting.
pub fn close_at_once(stream: TcpStream, last_bytes: &[u8]) {
    use std::io::{Read, Write};
    if let Ok(mut stream) = stream.into_std() {
        let _ = stream.write(last_bytes);
        let _ = stream.shutdown(std::net::Shutdown::Write);
        let _ = stream.read(&mut [0; 4096]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_serves_what_there_is_but_not_half_of_a_taken_port() {
        let failure = |kind: ErrorKind| {
            Err(StartError::Listen { address: (Ipv6Addr::LOCALHOST, 0).into(), cause: kind.into() })
        };
        assert_eq!(
            those_that_exist(vec![Ok(4), failure(ErrorKind::AddrNotAvailable)]).unwrap(),
            [4]
        );
        assert!(those_that_exist(vec![Ok(4), failure(ErrorKind::AddrInUse)]).is_err());
        assert!(those_that_exist(vec![failure(ErrorKind::AddrNotAvailable)]).is_err());
    }

    #[tokio::test]
    async fn a_tuned_socket_sends_at_once_and_probes_a_silent_link() {
        let listener = listen((Ipv4Addr::LOCALHOST, 0).into(), false).unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (stream, _) = listener.accept().await.unwrap();
        tune(&stream).unwrap();
        let socket = SockRef::from(&stream);
        assert!(socket.tcp_nodelay().unwrap() && socket.keepalive().unwrap());
        assert_eq!(socket.tcp_keepalive_retries().unwrap(), 6);
    }
}
