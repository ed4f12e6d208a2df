//! HTTP connections, within limits of size and time.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};

use super::lock;
use super::peer::Peer;
use super::places::{Place, Places};
use crate::server::close_at_once;

/// The usual 128 drops connections in a burst, and each then waits a second to try again.
const BACKLOG: i32 = 4096;
/// Left alone, the system would hold megabytes each way for a client that asks and does not read.
const SOCKET_BUFFER_BYTES: usize = 64 * 1024;
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// The timeout for a request's headers. It also limits the idle time between requests.
const HEAD_TIME: Duration = Duration::from_secs(10);
/// After this a connection is closed, so one that reads nothing cannot keep its place.
const LIFETIME: Duration = Duration::from_secs(60);
const LAST_RESPONSE_TIME: Duration = Duration::from_secs(5);
/// A request that comes this soon after its connection's last answer counts as pipelined.
const PIPELINED_WITHIN: Duration = Duration::from_millis(1);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// What all the listeners of a site share.
pub struct Shared {
    places: Arc<Places>,
    has_public_url: bool,
    /// Pipelined requests wait in line for this lock, which is fair.
    pipelined: tokio::sync::Mutex<()>,
}

struct Conversation {
    shared: Arc<Shared>,
    router: TowerToHyperService<Router>,
    peer: Peer,
    place: Place,
    last_answer: Mutex<Option<Instant>>,
}

impl Shared {
    /// With a public URL, a proxy on loopback is believed about its clients' addresses.
    pub fn new(places: Places, has_public_url: bool) -> Shared {
        Shared { places: Arc::new(places), has_public_url, pipelined: Default::default() }
    }
}

/// Listens. The sockets that are accepted inherit the sizes of their buffers from the listener.
pub fn bind(address: SocketAddr) -> io::Result<std::net::TcpListener> {
    let listener = std::net::TcpListener::bind(address)?;
    let socket = SockRef::from(&listener);
    socket.set_send_buffer_size(SOCKET_BUFFER_BYTES)?;
    socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
    socket.set_nonblocking(true)?;
    socket.listen(BACKLOG)?;
    Ok(listener)
}

/// Accepts and serves connections until the process ends.
pub async fn serve(listener: TcpListener, router: Router, shared: Arc<Shared>) {
    loop {
        let Ok((stream, address)) = listener.accept().await else {
            sleep(PAUSE_AFTER_ERROR).await;
            continue;
        };
        let peer = Peer::new(address, shared.has_public_url);
        let conversation = Conversation {
            place: shared.places.admit(peer).await,
            shared: shared.clone(),
            router: TowerToHyperService::new(router.clone()),
            peer,
            last_answer: Mutex::default(),
        };
        tokio::spawn(async move { conversation.run(stream).await });
    }
}

impl Conversation {
    /// Ends when the connection does, or has become a WebSocket.
    async fn run(&self, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIME)
            .max_buf_size(MAX_HEAD_BYTES)
            .half_close(true);
        let service = service_fn(|request| self.answer(request));
        let mut connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        let serving = async {
            if timeout(LIFETIME, &mut connection).await.is_err() {
                Pin::new(&mut connection).graceful_shutdown();
                let _ = timeout(LAST_RESPONSE_TIME, &mut connection).await;
            }
        };

        let was_evicted = self.place.eviction.run_until_cancelled(serving).await.is_none();
        // A client that has had an answer expects its connection to close some time, and opens another.
        if was_evicted
            && lock(&self.last_answer).is_none()
            && let Some(parts) = connection.into_parts()
        {
            close_at_once(parts.io.into_inner(), FULL);
        }
    }

    async fn answer(&self, mut request: hyper::Request<Incoming>) -> Result<Response, Infallible> {
        if lock(&self.last_answer).is_some_and(|time| time.elapsed() < PIPELINED_WITHIN) {
            // Tokio looks at the sockets after each, so all pipelining clients together delay
            // anybody else by one request.
            let _turn = self.shared.pipelined.lock().await;
            tokio::task::yield_now().await;
        }

        self.place.begin_request();
        let peer = self.peer.of_request(request.headers());
        request.extensions_mut().insert(peer);
        let (head, body) = self.router.call(request).await?.into_parts();
        // Every body is whole in memory already, so this neither copies nor fails.
        let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
        *lock(&self.last_answer) = Some(Instant::now());
        Ok(Response::from_parts(head, Body::from(self.place.end_request(body))))
    }
}
