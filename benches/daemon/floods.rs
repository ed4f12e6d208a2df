//! What a flood of each command costs the others, and what one costs the queues that they share.

use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use noughts::protocol::Verb;

use crate::flood_table::{Flood, floods_of};
use crate::flooder::{Flooder, during};
use crate::median;
use crate::process::{Connection, Server};
use crate::way_in::WayIn;

const FLOODERS: usize = 50;
const ROUNDS: usize = 3;
const PING: Flood = ("", "PING");

/// A daemon that has large things to be asked about.
struct World {
    server: Server,
    site: SocketAddr,
    words: Vec<(&'static str, String)>,
    residents: Vec<Connection>,
}

impl World {
    fn new() -> World {
        let mut server = Server::start(&mut Server::command("--web 0 --turn-time 9999"));
        let (site, mut host) = (server.site(), server.connect());
        let enter = |name: &str, count: usize| -> Vec<Connection> {
            let mut entrants: Vec<_> = (0..count).map(|_| server.connect()).collect();
            for entrant in &mut entrants {
                entrant.ask(&format!("ENTER {name}"), "OK ENTER");
            }
            entrants
        };
        host.ask("HOST stored players=200 games=4", "OK");
        drop(enter("stored", 200));
        while !host.ask("STANDINGS stored", "OK").contains("finished") {}
        // The hub remembers the latest ones itself.
        host.ask(
            &("HOST past\nEND past\n".repeat(60) + "HOST running players=200\nHOST open\nPING"),
            "OK PING",
        );
        let mut residents = enter("running", 200);
        residents.extend(enter("open", 150));

        let login =
            format!("LOGIN ann {}", host.ask("REGISTER ann", "OK").split_once('=').unwrap().1);
        let long: Vec<_> = (0..100).map(|index| format!("{},{}", index / 10, index % 10)).collect();
        let long = long.join(";");
        let mut start = |before: &str| {
            let line = host.ask(&format!("{before}SOLO size=26 k=26 opening={long}"), "START");
            line.split(' ').nth(1).unwrap().to_owned()
        };
        let mut finished = start("");
        for _ in 0..20 {
            finished = start("RESIGN\n");
        }
        let running = start("RESIGN\n");
        residents.push(host);
        let words = vec![
            ("{long}", long),
            ("{login}", login),
            ("{finished}", finished),
            ("{running}", running),
        ];
        World { server, site, words, residents }
    }

    /// What `measure` gives while this many connections send `flood`.
    fn beside<T>(&self, way: WayIn, count: usize, flood: Flood, measure: impl FnOnce() -> T) -> T {
        let bytes = |lines: &str, number: usize| {
            let lines = self
                .words
                .iter()
                .fold(lines.to_owned(), |lines, (word, value)| lines.replace(word, value));
            way.framed((lines.replace("{n}", &number.to_string()) + "\n").as_bytes())
        };
        let flooder = |number| {
            let opening = bytes(&format!("LEAVE\n{}", flood.0), number);
            Flooder::new(way, opening, &bytes(flood.1, number))
        };
        let result = during((0..count).map(flooder).collect(), measure);
        // One that waits for a search is noticed to have gone only when that ends.
        let (mut asker, quiet) = (self.server.connect(), self.residents.len() + 3);
        while asker.ask("STATS", "OK").split(['=', ' ']).nth(3).unwrap().parse::<usize>().unwrap()
            > quiet
        {
            std::thread::sleep(Duration::from_millis(20));
        }
        result
    }
}

pub fn of_every_command() {
    for is_websocket in [false, true] {
        let world = World::new();
        let way = WayIn {
            address: if is_websocket { world.site } else { world.server.address },
            is_websocket,
        };
        let time_beside =
            |flood| world.beside(way, FLOODERS, flood, || world.server.time_of_a_move());
        let floods: Vec<Flood> = Verb::all().flat_map(floods_of).copied().collect();
        let (alone, mut pings) = (world.server.time_of_a_move(), Vec::new());
        let mut rounds = vec![Vec::new(); floods.len()];
        for _ in 0..ROUNDS {
            for (index, &flood) in floods.iter().enumerate() {
                if index % 8 == 0 {
                    pings.push(time_beside(PING));
                }
                rounds[index].push(time_beside(flood));
            }
        }

        let ping = median(pings);
        println!(
            "Over {}, a move takes {alone:.2} ms alone and {ping:.2} ms beside PING",
            if is_websocket { "WebSocket" } else { "TCP" }
        );
        let mut times: Vec<_> = rounds.into_iter().map(median).zip(floods).collect();
        times.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (time, (first, repeated)) in times {
            println!("  {:5.2}x  {repeated:?} after {first:?}", time / ping);
        }
    }
}

pub fn of_shared_queues() {
    let world = World::new();
    let way = WayIn { address: world.server.address, is_websocket: false };
    let compare = |what: &str, count, flood, measure: &mut dyn FnMut() -> f64| {
        let alone = median((0..15).map(|_| measure()));
        let beside = world.beside(way, count, flood, || median((0..15).map(|_| measure())));
        println!("{what}: {alone:.1} ms alone, {beside:.1} ms beside {count} of {flood:?}");
    };

    let [mut x, mut o] = ["x", "o"].map(|name| {
        let mut player = world.server.connect();
        player.ask(&format!("REGISTER {name}"), "OK");
        player
    });
    compare("a rated RESULT", 200, ("", "STANDINGS stored"), &mut || {
        x.ask("PLAY rated", "WAITING");
        o.ask("PLAY rated", "START");
        x.time("RESIGN", "RESULT", 1) / 1e3
    });
    drop(o);
    compare("BOT perfect on 4x4", FLOODERS, ("SOLO size=4x5 misere", "HINT"), &mut || {
        x.time("LEAVE\nBOT perfect size=4 side=O", "TURN", 1) / 1e3
    });

    let get = |path: &str| {
        let (mut stream, began) = (TcpStream::connect(world.site).unwrap(), Instant::now());
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        assert!(std::io::copy(&mut stream, &mut std::io::sink()).unwrap() > 0);
        began.elapsed().as_secs_f64() * 1e3
    };
    let health = || median((0..50).map(|_| get("/healthz")));
    let (alone, is_over) = (health(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    let in_any_case = |letter: char| {
                        if rand::random() { letter.to_ascii_uppercase() } else { letter }
                    };
                    get(&format!(
                        "/api/tournaments/{}",
                        "stored".chars().map(in_any_case).collect::<String>()
                    ));
                }
            });
        }
        std::thread::sleep(Duration::from_millis(500));
        println!(
            "/healthz: {alone:.1} ms alone, {:.1} ms beside 20 who ask for 200 entrants' table",
            health()
        );
        is_over.store(true, Ordering::Relaxed);
    });
}
