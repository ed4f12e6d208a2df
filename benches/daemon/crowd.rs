//! Clients that play 3x3 flat out and do nothing else, so that the server is what runs out of CPU.

use std::io::{Read, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::way_in::WayIn;

struct Player {
    way: WayIn,
    stream: TcpStream,
    unread: Vec<u8>,
    board: [u8; 11],
    moved_at: Instant,
}

#[derive(Default)]
pub struct Round {
    /// Seconds from each move to its `OK`.
    pub latencies: Vec<f64>,
    pub games: usize,
}

pub struct Crowd {
    poll: Poll,
    players: Vec<Player>,
    rng: Pcg64Mcg,
}

impl Crowd {
    /// Connects `size` players, each of whom first sends its own `opening` lines.
    pub fn gather(address: SocketAddr, size: usize, opening: impl Fn(usize) -> String) -> Crowd {
        Crowd::gather_by(WayIn { address, is_websocket: false }, size, opening)
    }

    pub fn size(&self) -> usize {
        self.players.len()
    }

    pub fn gather_by(way: WayIn, size: usize, opening: impl Fn(usize) -> String) -> Crowd {
        let poll = Poll::new().unwrap();
        let connect = |index| {
            let mut stream = TcpStream::from_std(way.open());
            stream
                .write_all(&way.framed(format!("MODE bot\n{}\n", opening(index)).as_bytes()))
                .unwrap();
            poll.registry().register(&mut stream, Token(index), Interest::READABLE).unwrap();
            Player { way, stream, unread: Vec::new(), board: [0; 11], moved_at: Instant::now() }
        };
        Crowd { players: (0..size).map(connect).collect(), poll, rng: Pcg64Mcg::seed_from_u64(1) }
    }

    pub fn play_for(&mut self, seconds: f64) -> Round {
        let (began, mut round, mut events) =
            (Instant::now(), Round::default(), Events::with_capacity(1024));
        let mut buffer = vec![0; 1 << 18];
        while began.elapsed().as_secs_f64() < seconds {
            self.poll.poll(&mut events, Some(Duration::from_millis(2))).unwrap();
            for event in &events {
                let player = &mut self.players[event.token().0];
                let Ok(length) = player.stream.read(&mut buffer) else { continue };
                assert!(length > 0, "the server hung up");
                let mut unread = std::mem::take(&mut player.unread);
                unread.extend_from_slice(&buffer[..length]);
                while let Some((lines, length)) = player.way.unframed(&unread) {
                    for line in lines.split(|&byte| byte == b'\n') {
                        player.hear(line, &mut self.rng, &mut round);
                    }
                    unread.drain(..length);
                }
                player.unread = unread;
            }
        }
        round.games /= 2;
        round
    }
}

impl Player {
    fn hear(&mut self, line: &[u8], rng: &mut Pcg64Mcg, round: &mut Round) {
        if let Some(board) = line.strip_prefix(b"BOARD ") {
            self.board.copy_from_slice(&board[..11]);
        } else if line.starts_with(b"TURN") {
            let from = rng.random_range(0..11);
            let cell = (from..from + 11)
                .map(|cell| cell % 11)
                .find(|&cell| self.board[usize::from(cell)] == b'-');
            let [row, col]: [u8; 2] =
                cell.map(|cell: u8| [b'0' + cell / 4, b'0' + cell % 4]).unwrap();
            self.moved_at = Instant::now();
            self.stream
                .write_all(&self.way.framed(&[b'M', b'O', b'V', b'E', b' ', row, b' ', col, b'\n']))
                .unwrap();
        } else if line == b"OK MOVE" {
            round.latencies.push(self.moved_at.elapsed().as_secs_f64());
        } else if line.starts_with(b"RESULT") {
            round.games += 1;
            self.stream.write_all(&self.way.framed(b"AGAIN\n")).unwrap();
        } else {
            assert!(!line.starts_with(b"ERR"), "{}", String::from_utf8_lossy(line));
        }
    }
}
