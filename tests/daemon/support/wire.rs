//! A raw connection that knows only lines.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};

use super::PATIENCE;

pub struct Wire(BufReader<TcpStream>);

#[track_caller]
pub fn field(line: &str, key: &str) -> String {
    let value = line.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    value.unwrap_or_else(|| panic!("no {key} in {line}")).into()
}

impl Wire {
    pub fn connect(address: SocketAddr) -> Wire {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Wire(BufReader::new(stream))
    }

    pub fn stream(&self) -> &TcpStream {
        self.0.get_ref()
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&mut self, line: &str) {
        self.write(format!("{line}\n"));
    }

    /// The next machine line, or `None` at the end.
    pub fn line(&mut self) -> Option<String> {
        let mut lines = self.0.by_ref().lines().map(Result::unwrap);
        lines.find(|line| !line.starts_with('#'))
    }

    /// Asserts that the next machine lines start so.
    #[track_caller]
    pub fn expect(&mut self, starts: &[&str]) {
        for start in starts {
            let line = self.line();
            assert!(
                line.as_ref().is_some_and(|line| line.starts_with(start)),
                "wanted {start:?}, got {line:?}"
            );
        }
    }

    #[track_caller]
    pub fn exchange(&mut self, lines: &str, starts: &[&str]) {
        self.send(lines);
        self.expect(starts);
    }

    #[track_caller]
    pub fn until(&mut self, start: &str) -> String {
        let found = std::iter::from_fn(|| self.line()).find(|line| line.starts_with(start));
        found.unwrap_or_else(|| panic!("closed before {start}"))
    }

    /// Sends a command and returns the next answer.
    pub fn ask(&mut self, line: &str) -> String {
        self.send(line);
        std::iter::from_fn(|| self.line())
            .find(|line| line.starts_with("OK ") || line.starts_with("ERR "))
            .unwrap()
    }

    /// Starts a game with these lines, and tells its id.
    pub fn start(&mut self, lines: &str) -> String {
        self.send(&format!("{lines}\nPING"));
        let id = self.until("START").split(' ').nth(1).unwrap().into();
        self.until("OK PING");
        id
    }

    /// Every byte until the server closes.
    pub fn rest(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.0.read_to_end(&mut bytes).unwrap();
        bytes
    }

    /// Sends a whole script, half-closes, and returns all that comes back.
    pub fn pipe(&mut self, script: impl AsRef<[u8]>) -> String {
        self.write(script);
        self.stream().shutdown(Shutdown::Write).unwrap();
        String::from_utf8_lossy(&self.rest()).into()
    }

    /// X, who has then read `TURN`, and O, who has read the first board.
    pub fn meet([mut x, mut o]: [Wire; 2], options: &str) -> [Wire; 2] {
        x.exchange(&format!("PLAY {options}"), &["OK PLAY", "WAITING"]);
        o.exchange(&format!("PLAY {options}"), &["OK PLAY", "START", "BOARD"]);
        x.expect(&["START", "BOARD", "TURN X"]);
        [x, o]
    }

    /// Plays moves by number, X's first.
    #[track_caller]
    pub fn play(players: &mut [Wire; 2], moves: &str) {
        for (ply, number) in moves.chars().enumerate() {
            assert_eq!(players[ply % 2].ask(&number.to_string()), "OK MOVE");
        }
    }

    /// Has two accounts meet in a rated game, which the second resigns. Returns the first's result.
    #[track_caller]
    pub fn play_rated([winner, loser]: &mut [Wire; 2]) -> String {
        winner.send("PLAY rated");
        loser.start("PLAY rated");
        loser.send("RESIGN");
        loser.until("RESULT");
        winner.until("RESULT")
    }

    /// Plays a game from its start to a win for X.
    #[track_caller]
    pub fn play_to_a_win(players: &mut [Wire; 2]) -> String {
        Wire::play(players, "14253");
        assert!(players[1].until("RESULT").starts_with("RESULT X line you=loss"));
        players[0].until("RESULT")
    }
}
