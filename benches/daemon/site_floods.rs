//! What one client of the site can cost the others, in time and in memory.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::flooder::{Flooder, during};
use crate::median;
use crate::process::Server;
use crate::way_in::WayIn;

const ROUNDS: usize = 3;
const MIB: usize = 1024 * 1024;
/// A game whose review takes all the time that it is allowed.
const SLOW_TO_REVIEW: &str = "SOLO size=15\n1\n2\n3\nRESIGN";

/// A million games on the only ladder. Their ids count from 1.
const FILL: &str = "
    WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1000000)
    INSERT INTO games (id, x, o, pool, result, reason, moves, rated, tournament, kept, ended_ms, end_order)
    SELECT n, 'p' || (n % 1000), 'q' || (n % 31), '3x3-k3-standard', 'X', 'line', '0,0;1,0;0,1;1,1;0,2',
        1, (SELECT id FROM tournaments), 1, 0, n FROM up";

/// The median times of a move, of `/healthz` and of `/api/overview`, in milliseconds.
type Times = [f64; 3];

/// What a row is called, the daemon's flags, and how to take the times beside it.
type Row = (&'static str, &'static str, fn(&Site) -> Times);

/// The first row is the one that the others are compared with.
const ROWS: &[Row] = &[
    ("50 connections sending PING", "", |site| {
        let way = WayIn { address: site.server.address, is_websocket: false };
        site.beside((0..50).map(|_| Flooder::new(way, b"LEAVE\n".into(), b"PING\n")))
    }),
    ("8 asking a ladder for ?opponent=nobody", "", |site| site.beside(site.ladder_searches())),
    ("the same, and 1 asking for a stored game's review", "", |site| {
        site.beside(site.ladder_searches().chain([site.pipeliner(["/api/games/1/review".into()])]))
    }),
    ("20 pipelining /qr.svg", "", |site| {
        site.beside((0..20).map(|_| site.pipeliner(["/qr.svg".into()])))
    }),
    ("20 pipelining /healthz", "", |site| {
        site.beside((0..20).map(|_| site.pipeliner(["/healthz".into()])))
    }),
    ("1,024 silent sockets", "", Site::beside_silent_sockets),
    ("the same, with --max-per-address 20", "--max-per-address 20", Site::beside_silent_sockets),
    ("1 asking for 60 reviews", "", |site| site.beside([site.pipeliner(site.review_paths(60))])),
    ("200 that ask and never read", "", |site| site.beside(site.deaf_clients())),
    ("50 WebSockets sending empty fragments", "", |site| {
        let (first, next) = ([0x01, 0x80, 0, 0, 0, 0], [0x00, 0x80, 0, 0, 0, 0]);
        site.beside((0..50).map(|_| Flooder::new(site.websocket(), first.into(), &next)))
    }),
];

/// A daemon of its own for each measurement, since reviews go on after their client has left.
struct Site {
    server: Server,
    address: SocketAddr,
}

impl Site {
    fn start(db: &Path, flags: &str) -> Site {
        let mut command = Server::command(&format!("--web 0 {flags}"));
        let mut server = Server::start(command.arg("--db").arg(db));
        Site { address: server.site(), server }
    }

    fn websocket(&self) -> WayIn {
        WayIn { address: self.address, is_websocket: true }
    }

    /// Asks for these in turn, without waiting for answers. The host is one that has a QR code.
    fn pipeliner(&self, paths: impl IntoIterator<Item = String>) -> Flooder {
        let request = |path| format!("GET {path} HTTP/1.1\r\nHost: games.example\r\n\r\n");
        let requests: String = paths.into_iter().map(request).collect();
        let way = WayIn { address: self.address, is_websocket: false };
        Flooder::new(way, Vec::new(), requests.as_bytes())
    }

    /// The names all differ, so that no answer comes from the cache.
    fn ladder_searches(&self) -> impl Iterator<Item = Flooder> {
        (0..8).map(move |client| {
            let path = |n| format!("/api/tournaments/top/games?opponent=nobody{client}-{n}");
            self.pipeliner((0..2000).map(path))
        })
    }

    fn deaf_clients(&self) -> impl Iterator<Item = Flooder> {
        (0..200).map(|_| self.pipeliner(["/assets/play/main.js".into()]).deaf())
    }

    fn review_paths(&self, count: usize) -> Vec<String> {
        let mut player = self.server.connect();
        let mut play = || player.ask(SLOW_TO_REVIEW, "START").split(' ').nth(1).unwrap().to_owned();
        let paths = (0..count).map(|_| format!("/api/games/{}/review", play())).collect();
        player.ask("PING", "OK PING");
        paths
    }

    fn beside(&self, flooders: impl IntoIterator<Item = Flooder>) -> Times {
        during(flooders.into_iter().collect(), || self.times())
    }

    fn beside_silent_sockets(&self) -> Times {
        let _silent: Vec<_> =
            (0..1024).map(|_| TcpStream::connect(self.address).unwrap()).collect();
        drop(self.websocket().open());
        self.times()
    }

    fn times(&self) -> Times {
        [self.server.time_of_a_move(), self.time_of("/healthz"), self.time_of("/api/overview")]
    }

    /// The median over 0.4 seconds, with a new connection for each request.
    fn time_of(&self, path: &str) -> f64 {
        let (first, mut times) = (Instant::now(), Vec::new());
        while first.elapsed() < Duration::from_millis(400) {
            std::thread::sleep(Duration::from_micros(rand::random_range(0..2000)));
            let began = Instant::now();
            let response = self.get(path);
            times.push(began.elapsed().as_secs_f64() * 1e3);
            assert!(response.starts_with("HTTP/1.0 200"), "{response}");
        }
        median(times)
    }

    fn get(&self, path: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(self.address).unwrap(), String::new());
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// How much the daemon has grown, in MiB, since it had this much.
    fn growth_since(&self, kib: f64) -> f64 {
        (self.server.memory_kib() - kib) / 1024.0
    }

    /// The longest send queue that the kernel holds for any of the site's connections.
    fn longest_send_queue_mib(&self) -> f64 {
        let (sockets, port) =
            (std::fs::read_to_string("/proc/net/tcp").unwrap(), self.address.port());
        let rows = sockets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let own = rows.filter(|row| row[1].ends_with(&format!(":{port:04X}")));
        let longest = own.map(|row| u32::from_str_radix(&row[4][..8], 16).unwrap()).max();
        f64::from(longest.unwrap()) / MIB as f64
    }
}

pub fn of_one_client() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("bench.db");
    fill_a_ladder(&db);
    print_times(&db);
    print_memory(&db);
}

fn fill_a_ladder(db: &Path) {
    let site = Site::start(db, "");
    site.server.connect().ask("REGISTER host\nHOST top ladder", "OK HOST");
    let sql = rusqlite::Connection::open(db).unwrap();
    while sql.query_row("SELECT 1 FROM tournaments", [], |_| Ok(())).is_err() {
        std::thread::sleep(Duration::from_millis(20));
    }
    drop(site);
    sql.execute_batch(FILL).unwrap();
}

fn print_times(db: &Path) {
    let mut rounds = vec![Vec::new(); ROWS.len()];
    for _ in 0..ROUNDS {
        for ((_, flags, measure), times) in ROWS.iter().zip(&mut rounds) {
            times.push(measure(&Site::start(db, flags)));
        }
    }

    let medians =
        |times: &Vec<Times>| [0, 1, 2].map(|i| median(times.iter().map(|round| round[i])));
    let ping = medians(&rounds[0]);
    println!("{:>18}{:>18}{:>18}  beside", "a move", "/healthz", "/api/overview");
    for ((name, ..), times) in ROWS.iter().zip(&rounds) {
        for (time, beside_ping) in medians(times).into_iter().zip(ping) {
            print!("{time:8.2} ms {:5.2}x", time / beside_ping);
        }
        println!("  {name}");
    }
}

fn print_memory(db: &Path) {
    let header = [&[0x81, 0xff][..], &(MIB as u64).to_be_bytes(), &[0; 4]].concat();
    let whole = [header.clone(), vec![b'A'; MIB]].concat();
    for (what, bytes) in [("a message of 1 MiB", whole), ("only its header", header)] {
        let site = Site::start(db, "--pair-delay off");
        let before = site.server.memory_kib();
        let mut sockets: Vec<TcpStream> = (0..300).map(|_| site.websocket().open()).collect();
        for socket in &mut sockets {
            socket.set_nonblocking(false).unwrap();
            socket.write_all(&bytes).unwrap();
        }
        site.server.await_rest();
        println!("300 WebSockets that each sent {what}: {:.1} MiB", site.growth_since(before));
    }

    let site = Site::start(db, "");
    let before = site.server.memory_kib();
    during(site.deaf_clients().collect(), || {
        site.server.await_rest();
        println!(
            "200 that ask and never read: {:.1} MiB, and a send queue of up to {:.2} MiB each",
            site.growth_since(before),
            site.longest_send_queue_mib()
        );
    });
}
