//! `/ws`: opens a WebSocket for the site's own pages and for programs, and hands it to the server.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Extension;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use super::join::Addresses;
use super::listener::Peer;
use super::origin;
use crate::server::{Acceptor, with_websocket_limits};

const FOREIGN: &str =
    "Only this site's own pages may play. Behind a proxy, start noughts with --public-url.\n";

pub struct Endpoint {
    pub acceptor: Acceptor,
    pub addresses: Addresses,
}

pub async fn open(
    State(endpoint): State<Arc<Endpoint>>,
    Extension(Peer(mut peer)): Extension<Peer>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let Addresses { site, public, .. } = &endpoint.addresses;
    if !origin::is_own(&headers, site.ip().is_loopback(), public.as_ref()) {
        return (StatusCode::FORBIDDEN, FOREIGN).into_response();
    }
    let upgrade = match upgrade {
        Ok(upgrade) => with_websocket_limits(upgrade),
        Err(rejection) => return rejection.into_response(),
    };

    // Limits by address would otherwise count everyone behind the proxy as one.
    if public.is_some()
        && peer.ip().to_canonical().is_loopback()
        && let Some(client) = forwarded_client(&headers)
    {
        peer = SocketAddr::new(client, 0);
    }
    upgrade.on_upgrade(async move |socket| endpoint.acceptor.accept_websocket(socket, peer))
}

/// The last address listed is the one that the proxy saw. A client may have made up the others.
fn forwarded_client(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    list.rsplit(',').next()?.trim().parse().ok()
}
