//! `/ws`: the same protocol, limits and goodbyes as over TCP, and who may open it.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use socket2::SockRef;
use tungstenite::client::IntoClientRequest;
use tungstenite::protocol::CloseFrame;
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

    fn write(&mut self, bytes: &[u8]) {
        self.socket.get_mut().write_all(bytes).unwrap();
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

const TEXT: u8 = 0x01;
const BINARY: u8 = 0x02;
const CONTINUATION: u8 = 0x00;
const PING: u8 = 0x09;
const FINAL: u8 = 0x80;
const MIB: usize = 1024 * 1024;

/// The header of a frame whose mask is zero.
fn header(first_byte: u8, length: usize) -> Vec<u8> {
    match length {
        ..126 => vec![first_byte, 0x80 | length as u8, 0, 0, 0, 0],
        _ => [&[first_byte, 0xff], &(length as u64).to_be_bytes()[..], &[0; 4]].concat(),
    }
}

fn frame(first_byte: u8, payload: &[u8]) -> Vec<u8> {
    [&header(first_byte, payload.len()), payload].concat()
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
    socket.write(&head);
    socket.expect(&["ERR too-long", "BYE quit"]);

    let mut socket = Socket::greeted(site);
    socket.write(&frame(TEXT, &vec![b'\n'; MIB - 5]));
    socket.write(&frame(CONTINUATION, b"PING\n"));
    socket.expect(&["OK PING"]);
    socket.write(&frame(FINAL | CONTINUATION, b"\n"));
    socket.expect(&["ERR too-long", "BYE quit"]);
}

#[test]
fn no_message_is_held_whole() {
    let (daemon, site) = Daemon::with_site("--web 0");
    innocents_play_on(&daemon, || {
        let mut crowd: Vec<Socket> = (0..40).map(|_| Socket::greeted(site)).collect();
        for socket in &mut crowd {
            socket.send(&"A".repeat(MIB));
            socket.expect(&["ERR too-long"]);
        }
        crowd
    });

    let mut unfinished = Socket::greeted(site);
    unfinished.write(&[&header(FINAL | TEXT, MIB)[..], b"PING early\n"].concat());
    unfinished.expect(&["OK PING early"]);
}

#[test]
fn a_line_may_span_fragments_with_pings_between_them() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let mut socket = Socket::greeted(site);
    socket.write(&frame(TEXT, b"PI"));
    socket.write(&frame(CONTINUATION, b"").repeat(100_000));
    socket.write(&[frame(FINAL | PING, b"one"), frame(FINAL | PING, b"two")].concat());
    let messages = std::iter::repeat_with(|| socket.socket.read().unwrap());
    let pongs: Vec<_> = messages.filter(Message::is_pong).take(2).collect();
    assert_eq!(pongs, ["one", "two"].map(|text| Message::Pong(text.into())));

    socket.write(&[frame(CONTINUATION, b"NG a"), frame(FINAL | CONTINUATION, b"")].concat());
    socket.write(&frame(FINAL | BINARY, b"\xff\nPING b"));
    socket.expect(&["OK PING a", "ERR encoding", "OK PING b"]);
    socket.write(&frame(FINAL | TEXT, b"\xff\nPING c"));
    socket.expect(&["ERR encoding", "BYE quit"]);
}

#[test]
fn a_frame_sent_with_the_handshake_is_read() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let mut stream = TcpStream::connect(site).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let request =
        b"GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    stream.write_all(&[&request[..], &frame(FINAL | TEXT, b"QUIT")].concat()).unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).unwrap();
    assert!(String::from_utf8_lossy(&answer).contains("BYE quit"));
    assert_eq!(get(site, "/ws").status, 400);
}

#[test]
fn a_close_is_answered_with_its_code_and_a_broken_frame_ends_the_link() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let mut socket = Socket::greeted(site).socket;
    socket.close(Some(CloseFrame { code: 4321.into(), reason: "".into() })).unwrap();
    let answer = std::iter::repeat_with(|| socket.read().unwrap()).find(Message::is_close);
    assert!(matches!(answer, Some(Message::Close(Some(frame))) if frame.code == 4321.into()));

    let (unmasked, reserved_bit, reserved_kind) = (vec![FINAL | TEXT, 0], 0x40, 0x03);
    for broken in [
        unmasked,
        frame(FINAL | reserved_bit | TEXT, b""),
        frame(FINAL | reserved_kind, b""),
        frame(FINAL | CONTINUATION, b""),
        frame(TEXT, b"").repeat(2),
        frame(PING, b""),
        header(FINAL | PING, usize::MAX),
    ] {
        let (mut socket, mut opponent) = Socket::meet(&daemon, site, "");
        socket.write(&broken);
        opponent.expect(&["RESULT O disconnect"]);
    }
}

#[test]
fn one_that_pings_and_never_reads_is_dropped() {
    let (daemon, site) = Daemon::with_site("--web 0 --stall-time 0.3");
    let (mut deaf, mut opponent) = Socket::meet(&daemon, site, "");
    let pings = frame(FINAL | PING, &[0; 125]).repeat(1000);
    assert!((0..10_000).any(|_| deaf.socket.get_mut().write_all(&pings).is_err()));
    opponent.expect(&["RESULT O disconnect"]);
}

#[test]
fn a_quiet_one_is_pinged_and_plays_on() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let (mut quiet, _opponent) = Socket::meet(&daemon, site, "");
    while !quiet.socket.read().unwrap().is_ping() {}
    quiet.send("5");
    quiet.expect(&["OK MOVE"]);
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
