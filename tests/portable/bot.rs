//! A bot that takes the first free cell, and has one habit besides.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::{self, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// The first argument that makes this executable a bot.
pub const FLAG: &str = "--be-a-bot";
/// How long a slow bot thinks.
const SLOW_MOVE: Duration = Duration::from_millis(700);
/// How long a process lives that nobody has killed.
const LIFE: Duration = Duration::from_secs(100);

pub fn run(words: &[String]) {
    let habit = words.first().map_or("", String::as_str);
    match habit {
        "parent" => start_child(&words[1..]),
        "caller" => return call(&words[1]),
        "hog" => return hog(),
        "spinner" => drop(thread::spawn(spin)),
        _ => {}
    }
    let mut cells = String::new();
    for line in io::stdin().lines().map_while(Result::ok) {
        if let Some(board) = line.strip_prefix("BOARD ") {
            cells = board.replace('/', "");
        } else if line.starts_with("TURN") {
            match habit {
                "crash" => process::exit(3),
                "slow" | "parent" => thread::sleep(SLOW_MOVE),
                _ => {}
            }
            println!("MOVE {}", cells.find('-').unwrap() + 1);
        }
    }
}

/// Starts this executable with another habit, and waits until that has taken effect.
#[allow(clippy::zombie_processes)] // The runner must end it.
fn start_child(habit: &[String]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let child = command.arg(FLAG).args(habit).stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let _ = child.unwrap().stdout.unwrap().read(&mut [0]);
}

/// Holds a connection for as long as it lives.
fn call(address: &str) {
    let _connection = TcpStream::connect(address).unwrap();
    println!();
    thread::sleep(LIFE);
}

fn hog() {
    let hoard = vec![1_u8; 150 << 20];
    println!();
    thread::sleep(LIFE);
    std::hint::black_box(hoard);
}

/// Computes without a pause, and says when it has been kept from that.
fn spin() {
    let mut last = Instant::now();
    loop {
        let now = Instant::now();
        if now - last > SLOW_MOVE / 2 {
            let _ = writeln!(io::stderr(), "I was held");
        }
        last = now;
    }
}
