//! What a game's players notice of thinking bots, watchers and open pages.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::crowd::Crowd;
use crate::process::{Server, noughts};
use crate::speed::measure;
use crate::{quantile, with_interval};

fn load(server: &Server, flags: &str) -> Value {
    serde_json::from_slice(
        &noughts(&format!("load --json --connect {} {flags}", server.address))
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap()
}

pub fn beside_200_thinking_bots() {
    let server = Server::start(&mut Server::command(""));
    let p99 =
        || load(&server, "--connections 2 --rate 500 --duration 5")["latency_ms"]["p99"].clone();
    println!("p99 of a game between two connections: {} ms alone", p99());
    std::thread::scope(|scope| {
        let crowd = scope.spawn(|| {
            load(&server, "--connections 200 --bot hard --rules ultimate --turn 1 --duration 7")
        });
        std::thread::sleep(Duration::from_secs(1));
        println!("{} ms beside 200 games against hard", p99());
        let crowd = crowd.join().unwrap();
        println!(
            "hard's slowest reply to anybody, with 1 s a move: {:.0} ms",
            slowest_reply(&server)
        );
        println!("those games had {} moves and {} faults", crowd["moves"], crowd["fault_count"]);
    });
}

/// Asks for 200 first moves at once.
fn slowest_reply(server: &Server) -> f64 {
    let mut askers: Vec<_> = (0..200).map(|_| server.connect()).collect();
    let began = Instant::now();
    for asker in askers.iter_mut() {
        asker.ask("BOT hard rules=ultimate turn=1 side=O", "OK BOT");
    }
    for asker in askers.iter_mut() {
        asker.ask("", "TURN");
    }
    began.elapsed().as_secs_f64() * 1e3
}

pub fn under_1000_watchers() {
    for watchers in [0, 1000] {
        let server = Server::daemon("");
        let mut player = server.connect();
        let start = player.ask("SOLO size=26 k=26", "START");
        let mut crowd = Crowd::gather(server.address, watchers, |_| {
            format!("WATCH {}", start.split(' ').nth(1).unwrap())
        });
        crowd.play_for(0.5);
        let mut times = Vec::new();
        for cell in 1..=400 {
            times.push(player.time(&cell.to_string(), "OK MOVE", 1) / 1e3);
            crowd.play_for(0.005);
        }
        println!(
            "{watchers:>4} watchers: a move takes {:.2} ms, p99 {:.2} ms",
            quantile(times.clone(), 0.5),
            quantile(times, 0.99)
        );
    }
}

/// Pages that ask twice a second, as the real one does. Those that are not `reading` never read.
fn open_pages(site: SocketAddr, count: usize, is_reading: bool, is_over: &AtomicBool) {
    let mut pages: Vec<TcpStream> = (0..count).map(|_| TcpStream::connect(site).unwrap()).collect();
    for page in pages.iter() {
        page.set_nonblocking(true).unwrap();
    }
    while !is_over.load(Ordering::Relaxed) {
        for batch in pages.chunks_mut(count.max(10) / 10) {
            for page in batch {
                while is_reading && page.read(&mut [0; 65_536]).is_ok_and(|length| length > 0) {}
                let _ = page.write(b"GET /api/overview HTTP/1.1\r\nHost: localhost\r\n\r\n");
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn with_200_pages_open() {
    let cpu_with = |count: usize, is_reading: bool| {
        let mut server = Server::daemon("--http 0");
        let (site, is_over) = (server.site(), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| (count > 0).then(|| open_pages(site, count, is_reading, &is_over)));
            let mut crowd = Crowd::gather(server.address, 1000, |_| "PLAY".into());
            crowd.play_for(0.5);
            let figures = measure(&server, &mut crowd, 1.0);
            is_over.store(true, Ordering::Relaxed);
            figures.cpu_micros
        })
    };
    let rounds: Vec<[f64; 3]> =
        (0..15).map(|_| [cpu_with(0, true), cpu_with(200, true), cpu_with(200, false)]).collect();
    for (index, kind) in [(1, "open"), (2, "stalled")] {
        println!(
            "200 {kind} pages: {} times the CPU per move",
            with_interval(rounds.iter().map(|round| round[index] / round[0]))
        );
    }
}
