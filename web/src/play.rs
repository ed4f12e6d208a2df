//! `/ws`: opens a WebSocket for the site's own pages and for programs, and hands it to the server.

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use hyper::upgrade::{OnUpgrade, Parts};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tungstenite::handshake::server::create_response_with_body;

use super::join::Addresses;
use super::origin;
use super::peer::Peer;
use crate::server::{Acceptor, OpenedWebSocket};

const FOREIGN: &str = "Only this site's own pages may open a WebSocket. If noughts is behind a proxy, start it with --public-url.\n";

pub async fn open(
    State((acceptor, addresses)): State<(Acceptor, Addresses)>,
    Extension(peer): Extension<Peer>,
    mut request: Request,
) -> Response {
    let Addresses { site, public, .. } = &addresses;
    if !origin::is_own(request.headers(), site.ip().is_loopback(), public.as_ref()) {
        return (StatusCode::FORBIDDEN, FOREIGN).into_response();
    }
    let response = match create_response_with_body(&request, Body::empty) {
        Ok(response) => response,
        Err(error) => return (StatusCode::BAD_REQUEST, format!("{error}\n")).into_response(),
    };

    let upgrade = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        if let Some(socket) = take_socket(upgrade).await {
            acceptor.accept_websocket(socket, peer.client);
        }
    });
    response
}

/// Takes the socket back from hyper once the response is sent. `None` if the client has gone.
async fn take_socket(upgrade: OnUpgrade) -> Option<OpenedWebSocket> {
    let Parts { io, read_buf, .. } = upgrade.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    // The bytes are copied so that hyper's far larger buffer is freed.
    Some(OpenedWebSocket { stream: io.into_inner().into_std().ok()?, unread: read_buf[..].into() })
}
