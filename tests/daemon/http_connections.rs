//! Which HTTP connections stay open, and what one that never reads can hold.

use std::io::Write;
use std::net::SocketAddr;
use std::time::Duration;

use crate::support::http::{Client, get};
use crate::support::{Daemon, PATIENCE};

const OTHER_HOST: [u8; 4] = [127, 0, 0, 2];

/// Connections that send nothing.
fn silent(site: SocketAddr, count: usize) -> Vec<Client> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let raised = rustix::process::Rlimit { current: limit.maximum, ..limit };
    let _ = rustix::process::setrlimit(rustix::process::Resource::Nofile, raised);
    (0..count).map(|_| Client::connect(site)).collect()
}

fn greeting_over_websocket(site: SocketAddr) -> String {
    let stream = std::net::TcpStream::connect(site).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let (mut socket, _) = tungstenite::client(format!("ws://{site}/ws"), stream).unwrap();
    socket.read().unwrap().to_string()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a second loopback address")]
fn silent_sockets_keep_nobody_out_and_cost_only_their_own_address() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let mut bystander = Client::connect_from(OTHER_HOST, site);
    let mut crowd = silent(site, 1030);
    assert_eq!(get(site, "/healthz").status, 200);
    assert!(greeting_over_websocket(site).starts_with("HELLO"));
    assert_eq!(bystander.get("/healthz").status, 200);
    assert_eq!(crowd[0].response().status, 503);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs a second loopback address")]
fn the_limit_for_one_address_holds_and_its_newest_connections_work() {
    let (_daemon, site) = Daemon::with_site("--web 0 --max-per-address 20");
    let mut bystander = Client::connect_from(OTHER_HOST, site);
    let mut crowd = silent(site, 100);
    for evicted in &mut crowd[..80] {
        assert_eq!(evicted.response().status, 503);
    }
    for kept in crowd[80..].iter_mut().chain([&mut bystander]) {
        assert_eq!(kept.get("/healthz").status, 200);
    }
    assert!(greeting_over_websocket(site).starts_with("HELLO"));
}

#[test]
fn one_browser_fits_under_any_limit_and_a_proxy_is_not_one_client() {
    for (flags, count) in [("", 6), ("--public-url http://games.example", 50)] {
        let (_daemon, site) = Daemon::with_site(&format!("--web 0 --max-per-address 1 {flags}"));
        let mut connections = silent(site, count);
        assert!(greeting_over_websocket(site).starts_with("HELLO"));
        for connection in &mut connections {
            assert_eq!(connection.get("/api/overview").status, 200);
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc/net/tcp")]
fn a_client_that_never_reads_is_sent_little() {
    let (_daemon, site) = Daemon::with_site("--http 0");
    let deaf = Client::connect(site);
    let requests = "GET /assets/app.js HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(1000);
    deaf.stream().set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    assert!((0..10_000).any(|_| deaf.stream().write_all(requests.as_bytes()).is_err()));

    let ends = format!(
        ":{:04X} 0100007F:{:04X} ",
        site.port(),
        deaf.stream().local_addr().unwrap().port()
    );
    let sockets = std::fs::read_to_string("/proc/net/tcp").unwrap();
    // The state comes next, and then the lengths of the two queues.
    let queues = sockets.split_once(&ends).unwrap().1.split(' ').nth(1).unwrap();
    for queue in queues.split(':') {
        assert!(u32::from_str_radix(queue, 16).unwrap() <= 256 * 1024, "{queues}");
    }
}
