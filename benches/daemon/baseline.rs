//! The least that a server can do for 3x3: one thread, one read and two writes a move. It trusts
//! its clients, and has no clock, log, record or rules module, so as to measure their absence.

use std::io::{self, Read, Write};
use std::net::SocketAddr;

use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};

const LISTENER: Token = Token(usize::MAX);
const EMPTY: [u8; 11] = *b"---/---/---";
const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [4, 5, 6], [8, 9, 10], [0, 4, 8], [1, 5, 9], [2, 6, 10], [0, 5, 10], [2, 5, 8]];

struct Seat {
    stream: TcpStream,
    unsent: Vec<u8>,
    opponent: usize,
    mark: u8,
    board: [u8; 11],
}

impl Seat {
    fn say(&mut self, parts: &[&[u8]]) {
        for part in parts.iter() {
            self.unsent.extend_from_slice(part);
        }
    }

    fn flush(&mut self) {
        let _ = self.stream.write(&self.unsent);
        self.unsent.clear();
    }
}

#[derive(Default)]
struct Room {
    seats: Vec<Seat>,
    waiting: Option<usize>,
}

impl Room {
    fn hear(&mut self, me: usize) {
        let mut buffer = [0; 128];
        let Ok(length @ 1..) = self.seats[me].stream.read(&mut buffer) else { return };
        for line in buffer[..length - 1].split(|&byte| byte == b'\n') {
            match *line {
                [b'M', b'O', b'V', b'E', _, row, _, col] => self.play(me, row, col),
                [b'P' | b'A', ..] => self.join(me),
                _ => self.seats[me].say(&[b"OK MODE\n"]),
            }
        }
        self.seats[me].flush();
    }

    fn join(&mut self, me: usize) {
        self.seats[me].say(&[b"OK PLAY\n"]);
        let Some(first) = self.waiting.take() else {
            self.waiting = Some(me);
            return self.seats[me].say(&[b"WAITING\n"]);
        };
        for (index, opponent, mark) in [(first, me, b'X'), (me, first, b'O')] {
            let seat = &mut self.seats[index];
            (seat.opponent, seat.mark, seat.board) = (opponent, mark, EMPTY);
            seat.say(&[b"START 1 ", &[mark], b" guest size=3x3 k=3\nBOARD ", &EMPTY, b"\n"]);
        }
        self.seats[first].say(&[b"TURN X\n"]);
        self.seats[first].flush();
    }

    fn play(&mut self, me: usize, row: u8, col: u8) {
        let Seat { opponent, mark, mut board, .. } = self.seats[me];
        board[usize::from((row - b'0') * 4 + col - b'0')] = mark;
        let is_won = LINES.iter().any(|line| line.iter().all(|&cell| board[cell] == mark));
        self.seats[me].say(&[b"OK MOVE\n"]);
        for index in [me, opponent] {
            let seat = &mut self.seats[index];
            seat.board = board;
            seat.say(&[b"MOVED ", &[mark, b' ', row, b' ', col], b"\nBOARD ", &board, b"\n"]);
            if is_won {
                seat.say(&[b"RESULT ", &[mark], b" line\n"]);
            } else if !board.contains(&b'-') {
                seat.say(&[b"RESULT DRAW full\n"]);
            } else if index == opponent {
                seat.say(&[b"TURN ", &[seat.mark], b"\n"]);
            }
        }
        self.seats[opponent].flush();
    }
}

pub fn serve() -> io::Result<()> {
    let (mut poll, mut events, mut room) =
        (Poll::new()?, Events::with_capacity(1024), Room::default());
    let mut listener = TcpListener::bind(SocketAddr::from(([127, 0, 0, 1], 0)))?;
    socket2::SockRef::from(&listener).listen(4096)?;
    poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
    println!("listening on {}", listener.local_addr()?);
    loop {
        poll.poll(&mut events, None)?;
        for event in &events {
            if event.token() != LISTENER {
                room.hear(event.token().0);
                continue;
            }
            while let Ok((mut stream, _)) = listener.accept() {
                stream.set_nodelay(true)?;
                poll.registry().register(
                    &mut stream,
                    Token(room.seats.len()),
                    Interest::READABLE,
                )?;
                room.seats.push(Seat {
                    stream,
                    unsent: Vec::new(),
                    opponent: 0,
                    mark: b'X',
                    board: EMPTY,
                });
            }
        }
    }
}
