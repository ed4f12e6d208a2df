//! The daemon, its store and its page.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::{finish, noughts};

struct Daemon {
    process: Child,
    stdout: BufReader<ChildStdout>,
    address: String,
}

impl Daemon {
    fn start(folder: &TempDir, flags: &str) -> Daemon {
        let mut command = noughts(folder, &format!("serve --listen 0 --stop-with-stdin {flags}"));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join("log")).unwrap());
        let mut process = command.spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let address = after(&mut stdout, "listening on ");
        Daemon { process, stdout, address }
    }

    /// Connects and sends `lines`.
    fn ask(&self, lines: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(lines.as_bytes()).unwrap();
        BufReader::new(stream)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Reads up to the first line that has `text` in it, and gives the rest of that line.
fn after(reader: &mut impl BufRead, text: &str) -> String {
    let mut lines = reader.lines().map(Result::unwrap);
    let rest = lines.find_map(|line| Some(line.split_once(text)?.1.trim().to_string()));
    rest.unwrap_or_else(|| panic!("no line has {text:?}"))
}

fn first_word(text: &str) -> String {
    text.split(' ').next().unwrap().into()
}

pub fn a_game_and_an_account_outlast_a_stop_and_a_kill() {
    let folder = TempDir::new().unwrap();
    let mut daemon = Daemon::start(&folder, "");
    let mut ann = daemon.ask("NAME ann\r\nPLAY side=X\r\n");
    after(&mut ann, "WAITING");
    let mut ben = daemon.ask("NAME ben\r\nPLAY\r\n");
    let id = first_word(&after(&mut ann, "START "));
    for (turn, cell) in [1, 4, 2, 5, 3].into_iter().enumerate() {
        let player = if turn % 2 == 0 { &mut ann } else { &mut ben };
        after(player, "TURN");
        write!(player.get_mut(), "MOVE {cell}\r\n").unwrap();
    }
    assert!(after(&mut ben, "RESULT ").starts_with("X line"));
    drop((ann, ben));
    assert!(daemon.process.wait().unwrap().success(), "closing its input stops it cleanly");
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    assert!(log.contains("result") && !log.contains("WARN"), "{log}");

    let daemon = Daemon::start(&folder, "");
    let key = first_word(&after(&mut daemon.ask("REGISTER cy\n"), "key="));
    let (status, output) = finish(&mut noughts(&folder, "backup copy.db"));
    assert_eq!(status, Some(0), "{output}");
    drop(daemon);

    let (_, exported) = finish(&mut noughts(&folder, "export --db copy.db"));
    assert!(exported.contains(&id), "{exported}");
    let daemon = Daemon::start(&folder, "");
    let mut cy = daemon.ask(&format!("LOGIN cy {key}\nRECORD {id}\n"));
    assert!(after(&mut cy, "OK LOGIN").starts_with("cy"));
    assert!(after(&mut cy, "result=").starts_with('X'));
}

pub fn a_second_daemon_gets_neither_the_port_nor_the_database() {
    let folder = TempDir::new().unwrap();
    let daemon = Daemon::start(&folder, "");
    let same_port = format!("--listen {} --db none", daemon.address);
    for (flags, cause) in
        [(&*same_port, "is already in use"), ("--listen 0", "in use by another daemon")]
    {
        let (status, output) =
            finish(&mut noughts(&folder, &format!("serve --stop-with-stdin {flags}")));
        assert!(status == Some(1) && output.contains(cause), "{output}");
    }
}

pub fn the_page_is_served() {
    let folder = TempDir::new().unwrap();
    let mut daemon = Daemon::start(&folder, "--web 0");
    let site = after(&mut daemon.stdout, "http://");
    let site = site.split('/').next().unwrap();
    let mut stream = TcpStream::connect(site).unwrap();
    write!(stream, "GET /assets/app.js HTTP/1.1\r\nHost: {site}\r\nConnection: close\r\n\r\n")
        .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains("import "), "{answer}");
}

pub fn a_load_test_runs_against_a_daemon_of_its_own() {
    let folder = TempDir::new().unwrap();
    let (status, output) = finish(&mut noughts(&folder, "load --connections 4 --duration 1"));
    assert!(status == Some(0) && output.contains("PASSED"), "{output}");
}
