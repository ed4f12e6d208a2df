//! The addresses that the page tells others to use. Nothing is sent to find them out.

use std::net::{IpAddr, SocketAddr};

use qrcode::QrCode;
use qrcode::render::svg;
use serde_json::{Value, json};

use super::origin::WebOrigin;

/// How the names of bridges and tunnels start, which the next desk cannot reach.
#[rustfmt::skip]
const VIRTUAL_INTERFACES: &[&str] = &[
    "docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "lxc", "lxd", "cni", "podman", "bridge",
    "tun", "tap", "utun", "wg", "tailscale", "zt",
];

#[derive(Clone)]
pub struct Addresses {
    pub site: SocketAddr,
    /// The widest of the game's listeners.
    pub game: SocketAddr,
    pub public: Option<WebOrigin>,
}

impl Addresses {
    /// The JSON for somebody who has reached the site as `asked`.
    pub fn describe(&self, asked: Option<WebOrigin>) -> Value {
        let mut origins = self.origins(asked).into_iter();
        let (origin, others) = (origins.next(), origins.map(|other| other.to_string()));
        let game_host = match (self.game.ip(), &origin) {
            (address, _) if address.is_loopback() => None,
            (address, _) if !address.is_unspecified() => Some(address.to_string()),
            (_, Some(origin)) => Some(origin.host().into()),
            (address, None) => machine_addresses(address).first().map(IpAddr::to_string),
        };
        json!({
            "url": origin.map(|origin| origin.to_string()),
            "other_urls": others.collect::<Vec<_>>(),
            "host": game_host,
            "port": self.game.port(),
        })
    }

    /// The best address by which other machines reach `path`, as an SVG picture of a QR code.
    pub fn qr_code(&self, asked: Option<WebOrigin>, path: &str) -> Option<String> {
        let url = format!("{}{path}", self.origins(asked).first()?);
        Some(QrCode::new(url).ok()?.render::<svg::Color>().build())
    }

    /// The origins by which other machines may reach the site, the likeliest first.
    fn origins(&self, asked: Option<WebOrigin>) -> Vec<WebOrigin> {
        if let Some(known) = self.public.clone().or(asked.filter(|asked| !asked.is_local())) {
            return vec![known];
        }
        let addresses = match self.site.ip() {
            address if address.is_loopback() => Vec::new(),
            address if address.is_unspecified() => machine_addresses(address),
            address => vec![address],
        };
        addresses.into_iter().map(|address| WebOrigin::plain(address, self.site.port())).collect()
    }
}

/// Read each time, since a laptop changes networks.
fn machine_addresses(wildcard: IpAddr) -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let usable = interfaces.into_iter().filter(|interface| {
        interface.is_oper_up() && !interface.is_loopback() && !interface.is_link_local()
    });
    likeliest_first(usable.map(|interface| (interface.ip(), interface.name)).collect(), wildcard)
}

fn likeliest_first(mut interfaces: Vec<(IpAddr, String)>, wildcard: IpAddr) -> Vec<IpAddr> {
    let is_virtual = |name: &str| VIRTUAL_INTERFACES.iter().any(|start| name.starts_with(start));
    interfaces.retain(|(address, _)| address.is_ipv4() || wildcard.is_ipv6());
    interfaces.sort_by_key(|(address, name)| (is_virtual(name), address.is_ipv6()));
    interfaces.into_iter().map(|(address, _)| address).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_network_comes_before_a_bridge_or_a_tunnel() {
        let interfaces =
            [("172.17.0.1", "docker0"), ("fd00::7", "wlan0"), ("192.168.1.7", "wlan0")]
                .map(|(address, name)| (address.parse().unwrap(), name.to_string()));
        let ranked = |wildcard: &str| {
            format!("{:?}", likeliest_first(interfaces.to_vec(), wildcard.parse().unwrap()))
        };
        assert_eq!(ranked("0.0.0.0"), "[192.168.1.7, 172.17.0.1]");
        assert_eq!(ranked("::"), "[192.168.1.7, fd00::7, 172.17.0.1]");
    }

    #[test]
    fn others_are_never_told_to_use_localhost() {
        let told = |site: &str, game: &str, public: &str, asked: &str| {
            let (site, game) = (site.parse().unwrap(), game.parse().unwrap());
            let addresses = Addresses { site, game, public: public.parse().ok() };
            let json = addresses.describe(asked.parse().ok());
            format!("{} {}", json["url"], json["host"]).replace('"', "")
        };
        let local = "http://localhost:80";
        assert_eq!(told("10.0.0.5:81", "0.0.0.0:3", "", local), "http://10.0.0.5:81 10.0.0.5");
        assert_eq!(told("0.0.0.0:81", "0.0.0.0:3", "", "http://pc:81"), "http://pc:81 pc");
        assert_eq!(
            told("127.0.0.1:81", "0.0.0.0:3", "https://a.example", local),
            "https://a.example a.example"
        );
        assert_eq!(told("127.0.0.1:81", "10.0.0.6:3", "", local), "null 10.0.0.6");
        assert_eq!(told("127.0.0.1:81", "127.0.0.1:3", "", local), "null null");
    }
}
