//! `/ws`: the same protocol, limits and goodbyes as over TCP, and who may open it.

use std::collections::VecDeque;
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use socket2::SockRef;
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message};

use crate::faults::innocents_play_on;
use crate::support::http::get;
use crate::support::{Daemon, PATIENCE, eventually};

struct Socket {
    socket: tungstenite::WebSocket<TcpStream>,
    unread: VecDeque<String>,
}

impl Socket {
    /// The error is the status of a refusal.
    fn with_headers(site: SocketAddr, headers: &[(&'static str, &str)]) -> Result<Socket, u16> {
        let mut request = format!("ws://{site}/ws").into_client_request().unwrap();
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(site).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Socket { socket, unread: VecDeque::new() }),
            Err(HandshakeError::Failure(tungstenite::Error::Http(refusal))) => {
                Err(refusal.status().into())
            }
            Err(error) => panic!("{error}"),
        }
    }

    fn dial(site: SocketAddr) -> Socket {
        Socket::with_headers(site, &[]).unwrap()
    }

    fn greeted(site: SocketAddr) -> Socket {
        let mut socket = Socket::dial(site);
        socket.expect(&["HELLO noughts 1 "]);
        socket
    }

    fn send(&mut self, text: &str) {
        self.socket.send(Message::text(text)).unwrap();
    }

    /// The next machine line, or `None` after a proper close.
    fn line(&mut self) -> Option<String> {
        while self.unread.is_empty() {
            match self.socket.read().unwrap() {
                Message::Text(text) => {
                    assert!(text.ends_with('\n'), "a line is cut: {text}");
                    self.unread.extend(
                        text.lines().filter(|line| !line.starts_with('#')).map(String::from),
                    );
                }
                Message::Close(_) => return None,
                _ => {}
            }
        }
        self.unread.pop_front()
    }

    #[track_caller]
    fn expect(&mut self, starts: &[&str]) {
        for start in starts {
            let line = self.line();
            assert!(
                line.as_ref().is_some_and(|line| line.starts_with(start)),
                "wanted {start}, got {line:?}"
            );
        }
    }

    fn last_line(&mut self) -> String {
        std::iter::from_fn(|| self.line()).last().unwrap()
    }

    /// It is X, against a TCP client that has read the first board.
    fn meet(daemon: &Daemon, site: SocketAddr, options: &str) -> (Socket, crate::support::Wire) {
        let (mut x, mut o) = (Socket::greeted(site), daemon.client());
        x.send(&format!("PLAY {options}"));
        x.expect(&["OK PLAY", "WAITING"]);
        o.exchange(&format!("PLAY {options}"), &["OK PLAY", "START", "BOARD"]);
        x.expect(&["START", "BOARD", "TURN X"]);
        (x, o)
    }
}

#[test]
fn it_plays_a_tcp_client_and_a_message_holds_any_number_of_lines() {
    let (mut daemon, site) = Daemon::with_site("--web 0");
    let (mut x, mut o) = Socket::meet(&daemon, site, "");
    x.send("\u{feff}PING a\r\n\n# note\nPING b\r5");
    x.expect(&["OK PING a", "OK PING b", "OK MOVE", "MOVED X 1 1", "BOARD"]);
    o.expect(&["MOVED X 1 1", "BOARD", "TURN O"]);

    x.send(&format!("{}\nPI\0NG\n\nPING\n", "A".repeat(1_000_000)));
    x.expect(&["ERR too-long", "ERR encoding", "OK PING"]);
    x.socket.close(None).unwrap();
    o.expect(&["RESULT O disconnect"]);

    let mut last = Socket::greeted(site);
    daemon.stop();
    assert_eq!(last.last_line(), "BYE shutdown");
}

#[test]
fn a_message_past_the_limit_is_refused_and_ends_the_input() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let mut socket = Socket::greeted(site);
    // A head alone, which says that 16 MiB follow.
    let head = [0x81, 0xff, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0];
    std::io::Write::write_all(socket.socket.get_mut(), &head).unwrap();
    socket.expect(&["ERR too-long", "BYE quit"]);
}

#[test]
fn only_its_own_pages_and_programs_may_open_it_and_http_has_none() {
    let (mut daemon, read_only) =
        Daemon::with_site("--http 0 --web 0 --public-url https://games.example");
    let site = daemon.site();
    let status = |headers: &[(&'static str, &str)]| Socket::with_headers(site, headers).err();
    assert_eq!(status(&[("origin", &format!("http://{site}"))]), None);
    assert_eq!(status(&[("origin", "https://games.example"), ("host", "games.example")]), None);
    assert_eq!(status(&[("origin", "https://other.example")]), Some(403));
    assert_eq!(status(&[("host", "other.example")]), Some(403));

    assert_eq!(Socket::with_headers(read_only, &[]).err(), Some(404));
    assert_eq!([read_only, site].map(|site| get(site, "/play").status), [404, 200]);
    assert_eq!(get(site, "/api/join").json()["url"], "https://games.example");
    assert!(get(site, "/qr.svg").body.contains("<svg"));
}

#[test]
fn floods_of_commands_of_empty_messages_and_of_pings() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        innocents_play_on(&daemon, || {
            let texts = ["HELP\n".repeat(1000), String::new(), "nonsense\n".repeat(500)];
            for message in texts.map(Message::text).into_iter().chain([Message::Ping("a".into())]) {
                let (mut socket, is_over) = (Socket::greeted(site).socket, &is_over);
                let mut reader = socket.get_ref().try_clone().unwrap();
                scope.spawn(move || std::io::copy(&mut reader, &mut std::io::sink()));
                scope.spawn(move || {
                    let mut rounds =
                        (0..10_000_000).take_while(|_| !is_over.load(Ordering::Relaxed));
                    rounds.try_for_each(|_| socket.send(message.clone())).unwrap();
                    socket.get_ref().shutdown(std::net::Shutdown::Both)
                });
            }
            eventually("the flood is under way", || daemon.count("errors") > 20_000);
        });
        is_over.store(true, Ordering::Relaxed);
    });
}

#[test]
fn one_that_never_reads_is_dropped_and_one_that_wakes_too_late_is_told_why() {
    let (daemon, site) = Daemon::with_site("--web 0 --stall-time 0.3");
    let (mut deaf, mut opponent) = innocents_play_on(&daemon, || {
        let (mut deaf, opponent) = Socket::meet(&daemon, site, "");
        deaf.send(&"HELP\n".repeat(10_000));
        (deaf, opponent)
    });
    opponent.expect(&["RESULT O disconnect"]);
    assert_eq!(deaf.last_line(), "BYE slow");
}

#[test]
fn one_that_vanishes_loses_on_time_or_at_once_and_one_that_is_idle_is_dropped() {
    let (daemon, site) = Daemon::with_site("--web 0 --idle-time 2");
    let (mut silent, mut opponent) =
        innocents_play_on(&daemon, || Socket::meet(&daemon, site, "turn=0.2"));
    opponent.expect(&["RESULT O timeout"]);
    assert_eq!(silent.last_line(), "BYE idle");

    let (reset, mut opponent) = Socket::meet(&daemon, site, "");
    SockRef::from(reset.socket.get_ref()).set_linger(Some(Duration::ZERO)).unwrap();
    drop(reset);
    opponent.expect(&["RESULT O disconnect"]);
}

#[test]
fn too_many_are_counted_with_tcp_clients_and_turned_away() {
    for limit in ["--max-connections 5", "--max-per-address 5"] {
        let (daemon, site) = Daemon::with_site(&format!("--web 0 {limit}"));
        let crowd = innocents_play_on(&daemon, || {
            let mut crowd: Vec<Socket> = (0..100).map(|_| Socket::dial(site)).collect();
            let greetings = crowd.iter_mut().map(|socket| socket.line().unwrap());
            assert_eq!(greetings.filter(|line| line == "BYE full").count(), 97);
            crowd
        });
        drop(crowd);
        eventually("there is room again", || {
            Socket::dial(site).line().unwrap().starts_with("HELLO")
        });
    }
}

#[test]
fn a_proxy_is_believed_about_addresses_only_with_a_public_url() {
    for (flags, second) in [("--public-url http://games.example", "HELLO"), ("", "BYE full")] {
        let (_daemon, site) = Daemon::with_site(&format!("--web 0 --max-per-address 1 {flags}"));
        let mut sockets = Vec::new();
        for (client, greeting) in
            [("192.0.2.1", "HELLO"), ("192.0.2.2", second), ("192.0.2.3, 192.0.2.1", "BYE full")]
        {
            let mut socket = Socket::with_headers(site, &[("x-forwarded-for", client)]).unwrap();
            socket.expect(&[greeting]);
            sockets.push(socket);
        }
    }
}
