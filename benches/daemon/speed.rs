//! What a move and a connection cost.

use crate::crowd::Crowd;
use crate::process::Server;
use crate::{median, quantile};

const QUIET: &str = "--log warn --db none";
const ROUNDS: usize = 5;

pub struct Figures {
    pub cpu_micros: f64,
    pub p99_millis: f64,
    pub moves_a_second: f64,
}

pub fn saturate(server: &Server, connections: usize) -> Figures {
    let mut crowd = Crowd::gather(server.address, connections, |_| "PLAY".into());
    crowd.play_for(1.0);
    let (before, seconds) = (server.cpu_seconds(), 2.0);
    let latencies = crowd.play_for(seconds).latencies;
    let moves = latencies.len() as f64;
    let cpu_micros = (server.cpu_seconds() - before) * 1e6 / moves;
    Figures {
        cpu_micros,
        p99_millis: quantile(latencies, 0.99) * 1e3,
        moves_a_second: moves / seconds,
    }
}

/// Servers take turns, so that each ratio compares runs a few seconds apart.
pub fn cpu_beside_the_baseline() {
    for connections in [1000, 10_000] {
        let servers: [fn() -> Server; 3] =
            [Server::baseline, || Server::daemon(QUIET), || Server::daemon("")];
        let rounds: Vec<[Figures; 3]> =
            (0..ROUNDS).map(|_| servers.map(|start| saturate(&start(), connections))).collect();
        for (index, name) in
            ["baseline", "no logs or records", "every default"].into_iter().enumerate()
        {
            let of = |figure: fn(&Figures) -> f64| {
                median(rounds.iter().map(|round| figure(&round[index])))
            };
            let ratio = |figure: fn(&Figures) -> f64| {
                median(rounds.iter().map(|round| figure(&round[index]) / figure(&round[0])))
            };
            println!(
                "{connections:>6} connections, {name:18} {:5.1} µs a move ({:.2}x), p99 {:5.1} ms ({:.2}x), {:.0} moves a second",
                of(|figures| figures.cpu_micros),
                ratio(|figures| figures.cpu_micros),
                of(|figures| figures.p99_millis),
                ratio(|figures| figures.p99_millis),
                of(|figures| figures.moves_a_second),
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
