//! The site's own address, and which pages may open its WebSocket.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};

use crate::model::TextError;

/// A scheme, a host and a port, as a browser writes them.
#[derive(Clone, Debug, PartialEq)]
pub struct WebOrigin {
    is_secure: bool,
    /// In lower case, and with the brackets of an IPv6 address.
    host: String,
    port: u16,
}

impl WebOrigin {
    pub fn plain(address: IpAddr, port: u16) -> WebOrigin {
        let host = if address.is_ipv6() { format!("[{address}]") } else { address.to_string() };
        WebOrigin { is_secure: false, host, port }
    }

    /// The address by which a request has reached the site, going by its `Host`.
    pub fn of_request(headers: &HeaderMap) -> Option<WebOrigin> {
        WebOrigin::of_host(headers, false)
    }

    fn of_host(headers: &HeaderMap, is_secure: bool) -> Option<WebOrigin> {
        WebOrigin::new(is_secure, &headers.get(header::HOST)?.to_str().ok()?.parse().ok()?)
    }

    fn new(is_secure: bool, authority: &Authority) -> Option<WebOrigin> {
        let port = match authority.as_str().strip_prefix(authority.host())? {
            "" => usual_port(is_secure),
            port => port.strip_prefix(':')?.parse().ok()?,
        };
        let host = authority.host().to_ascii_lowercase();
        (!host.is_empty()).then_some(WebOrigin { is_secure, host, port })
    }

    /// As `nc` takes it.
    pub fn host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    /// Whether it means, to each machine, that machine itself.
    pub fn is_local(&self) -> bool {
        let is_local = |address: IpAddr| address.is_loopback() || address.is_unspecified();
        self.host == "localhost" || self.host().parse().is_ok_and(is_local)
    }
}

fn usual_port(is_secure: bool) -> u16 {
    if is_secure { 443 } else { 80 }
}

impl FromStr for WebOrigin {
    type Err = TextError;

    fn from_str(text: &str) -> Result<WebOrigin, TextError> {
        let advice = || {
            TextError::new("expected a URL such as https://games.example.org or http://host:8080")
        };
        let uri: Uri = text.trim().to_ascii_lowercase().parse().map_err(|_| advice())?;
        let is_secure = match uri.scheme_str() {
            Some("https") => true,
            Some("http") => false,
            _ => return Err(advice()),
        };
        if uri.path() != "/" || uri.query().is_some() {
            return Err(TextError::new(
                "the URL cannot have a path; give the site its own host name or port",
            ));
        }
        uri.authority()
            .and_then(|authority| WebOrigin::new(is_secure, authority))
            .ok_or_else(advice)
    }
}

impl fmt::Display for WebOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_secure { "https" } else { "http" }, self.host)?;
        if self.port == usual_port(self.is_secure) { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}

/// Whether a request comes from one of the site's own pages, or from no page at all.
pub fn is_own(headers: &HeaderMap, is_on_loopback: bool, public: Option<&WebOrigin>) -> bool {
    // Any site can have its own name resolve to loopback, and then passes for the same origin.
    let is_own_host =
        |host: WebOrigin| host.is_local() || public.is_some_and(|own| own.host == host.host);
    if is_on_loopback && !WebOrigin::of_request(headers).is_some_and(is_own_host) {
        return false;
    }

    headers.get_all(header::ORIGIN).iter().all(|page| {
        let page: Option<WebOrigin> = page.to_str().ok().and_then(|page| page.parse().ok());
        page.is_some_and(|page| {
            public == Some(&page) || WebOrigin::of_host(headers, page.is_secure) == Some(page)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_url_is_read_as_people_type_it() {
        let read = |text: &str| text.parse::<WebOrigin>().ok().map(|origin| origin.to_string());
        for text in ["https://a.example", " HTTPS://A.Example:443/ "] {
            assert_eq!(read(text).as_deref(), Some("https://a.example"));
        }
        assert_eq!(read("http://[::1]:81/").as_deref(), Some("http://[::1]:81"));
        for text in
            ["a.example", "ws://a", "https://a/b", "https://me@a", "http://a:x", "http://:1", ""]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn only_the_sites_own_pages_and_programs_are_let_in() {
        let public: WebOrigin = "https://games.example".parse().unwrap();
        for (host, page, is_on_loopback, is_let_in) in [
            ("localhost:80", Some("http://localhost"), true, true),
            ("[::1]:8", Some("http://[::1]:8"), true, true),
            ("127.0.0.1:8", None, true, true),
            ("games.example", Some("https://games.example"), true, true),
            ("127.0.0.1:8", Some("https://games.example"), true, true),
            ("laptop:8", Some("http://laptop:8"), false, true),
            ("laptop:8", None, false, true),
            ("other.example:8", Some("http://other.example:8"), true, false),
            ("localhost.other.example", None, true, false),
            ("localhost:8", Some("http://localhost:9"), true, false),
            ("localhost:8", Some("null"), true, false),
            ("127.0.0.1:8", Some("http://games.example"), true, false),
            ("laptop:8", Some("http://other.example:8"), false, false),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert(header::HOST, host.parse().unwrap());
            if let Some(page) = page {
                headers.insert(header::ORIGIN, page.parse().unwrap());
            }
            let is_own = is_own(&headers, is_on_loopback, Some(&public));
            assert_eq!(is_own, is_let_in, "{host} {page:?}");
        }
    }
}
