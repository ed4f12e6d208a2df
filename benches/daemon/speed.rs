//! What a move and a connection cost.

use crate::crowd::Crowd;
use crate::process::Server;
use crate::way_in::WayIn;
use crate::{median, quantile, with_interval};

const QUIET: &str = "--log warn --db none";
/// No two processes are quite as fast, so each server is started this often.
const STARTS: usize = 6;
const ROUNDS_PER_START: usize = 10;

pub struct Figures {
    pub cpu_micros: f64,
    pub p99_millis: f64,
}

/// Has a crowd play flat out for this long.
pub fn measure(server: &Server, crowd: &mut Crowd, seconds: f64) -> Figures {
    let before = server.cpu_seconds();
    let mut latencies = crowd.play_for(seconds).latencies;
    // The log and the store finish with the last games a little later.
    std::thread::sleep(std::time::Duration::from_millis(270));
    let cpu_micros = (server.cpu_seconds() - before) * 1e6 / latencies.len() as f64;
    // The first answers have been waiting since the round before.
    latencies.drain(..crowd.size().min(latencies.len() / 2));
    Figures { cpu_micros, p99_millis: quantile(latencies, 0.99) * 1e3 }
}

/// Servers take short turns, so that each ratio compares runs a second or two apart.
pub fn cpu_beside_the_baseline() {
    const NAMES: [&str; 4] = ["baseline", "no logs or records", "every default", "over WebSocket"];
    for connections in [1000, 4000] {
        let mut rounds: Vec<[Figures; 4]> = Vec::new();
        for _ in 0..STARTS {
            let mut servers = [
                Server::baseline(),
                Server::daemon(QUIET),
                Server::daemon(""),
                Server::daemon("--web 0"),
            ];
            let mut crowds = [0, 1, 2, 3].map(|index| {
                let is_websocket = index == 3;
                let address =
                    if is_websocket { servers[index].site() } else { servers[index].address };
                let mut crowd =
                    Crowd::gather_by(WayIn { address, is_websocket }, connections, |_| {
                        "PLAY".into()
                    });
                measure(&servers[index], &mut crowd, 0.3);
                crowd
            });
            for _ in 0..ROUNDS_PER_START {
                rounds.push(
                    [0, 1, 2, 3].map(|index| measure(&servers[index], &mut crowds[index], 0.4)),
                );
            }
        }
        println!("{connections} connections");
        for (index, against) in [(0, 0), (1, 0), (2, 0), (2, 1), (3, 2)] {
            let ratio = |figure: fn(&Figures) -> f64| {
                with_interval(
                    rounds.iter().map(|round| figure(&round[index]) / figure(&round[against])),
                )
            };
            println!(
                "  {:18} {:5.1} µs a move; against {}, CPU {}, p99 {}",
                NAMES[index],
                median(rounds.iter().map(|round| round[index].cpu_micros)),
                NAMES[against],
                ratio(|figures| figures.cpu_micros),
                ratio(|figures| figures.p99_millis),
            );
        }
    }
}

pub fn memory_a_connection() {
    let (server, connections) = (Server::daemon(QUIET), 18_000);
    let before = server.memory_kib();
    let mut crowd = Crowd::gather(server.address, connections, |_| "PLAY".into());
    crowd.play_for(3.0);
    println!(
        "{:.2} KiB a playing connection, at {connections}",
        (server.memory_kib() - before) / connections as f64
    );
}

pub fn joining_among_many_rooms() {
    let server = Server::daemon(QUIET);
    let mut joiner = server.connect();
    let mut time_joining =
        || joiner.time(&("PLAY room=mine\n".repeat(30) + "LEAVE"), "OK LEAVE", 1000) / 30.0;
    let alone = time_joining();
    let mut waiters = Crowd::gather(server.address, 10_000, |index| format!("PLAY room=r{index}"));
    waiters.play_for(1.0);
    assert!(server.connect().ask("STATS", "OK STATS").contains("waiting=10000"));
    println!(
        "a join takes {alone:.2} µs with no room waiting, and {:.2} µs with 10,000",
        time_joining()
    );
}

pub fn memory_over_a_million_games() {
    let server = Server::daemon("");
    let mut crowd = Crowd::gather(server.address, 1000, |_| "PLAY".into());
    let mut games = 0;
    for goal in [100_000, 250_000, 500_000, 750_000, 1_000_000] {
        while games < goal {
            games += crowd.play_for(0.5).games;
        }
        println!("{:.1} MiB after {games} games", server.memory_kib() / 1024.0);
    }
    println!("{}", server.connect().ask("STATS", "OK STATS"));
}
