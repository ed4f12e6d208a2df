//! HTTP connections, within limits of number, size and time.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::server::{close_at_once, descriptor_limit};

const MAX_CONNECTIONS: usize = 1024;
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// For a request's head, and so for the quiet between requests too.
const HEAD_TIME: Duration = Duration::from_secs(10);
/// After this a connection is closed, so one that reads nothing cannot keep its place.
const LIFETIME: Duration = Duration::from_secs(60);
const LAST_RESPONSE_TIME: Duration = Duration::from_secs(5);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// Where a request came from.
#[derive(Clone, Copy)]
pub struct Peer(pub SocketAddr);

/// Players keep most of the descriptors, however few there are.
pub fn max_connections() -> usize {
    (descriptor_limit() / 4).min(MAX_CONNECTIONS)
}

/// The permits for connections, which all listeners share.
pub fn places() -> Arc<Semaphore> {
    Arc::new(Semaphore::new(max_connections()))
}

pub async fn serve(listener: TcpListener, router: Router, places: Arc<Semaphore>) {
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            sleep(PAUSE_AFTER_ERROR).await;
            continue;
        };
        let (Ok(place), router) = (places.clone().try_acquire_owned(), router.clone()) else {
            close_at_once(stream, FULL);
            continue;
        };
        tokio::spawn(async move {
            converse(stream, Peer(peer), router).await;
            drop(place);
        });
    }
}

/// Ends when the connection does, or has become a WebSocket.
async fn converse(stream: TcpStream, peer: Peer, router: Router) {
    let _ = stream.set_nodelay(true);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(MAX_HEAD_BYTES)
        .half_close(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: hyper::Request<Incoming>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let stream = TokioIo::new(stream);
    let mut connection = std::pin::pin!(http.serve_connection(stream, service).with_upgrades());
    if timeout(LIFETIME, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(LAST_RESPONSE_TIME, connection).await;
    }
}
