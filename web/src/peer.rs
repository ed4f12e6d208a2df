//! Who a request comes from, which a proxy may have to tell.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;

use crate::hub::rate_limit_key;

/// Where a request came from.
#[derive(Clone, Copy)]
pub struct Peer {
    /// The other end of its connection.
    pub socket: SocketAddr,
    /// Whether that end is a proxy, which speaks for many clients.
    pub is_proxy: bool,
    /// The client's own address. Behind a proxy its port is 0.
    pub client: SocketAddr,
}

impl Peer {
    /// With a public URL, whatever connects from loopback is taken for the proxy.
    pub fn new(socket: SocketAddr, has_public_url: bool) -> Peer {
        let is_proxy = has_public_url && socket.ip().to_canonical().is_loopback();
        Peer { socket, is_proxy, client: socket }
    }

    /// The peer of one request on this connection.
    pub fn of_request(self, headers: &HeaderMap) -> Peer {
        let forwarded = if self.is_proxy { forwarded_client(headers) } else { None };
        Peer { client: forwarded.map_or(self.socket, |client| (client, 0).into()), ..self }
    }

    /// What limits and shares count the client as: its address, or its IPv6 network.
    pub fn address(&self) -> IpAddr {
        rate_limit_key(self.client.ip().to_canonical())
    }
}

/// The last address listed is the one that the proxy saw. A client may have made up the others.
fn forwarded_client(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    list.rsplit(',').next()?.trim().parse().ok()
}
