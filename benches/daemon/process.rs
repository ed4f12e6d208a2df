//! A server under measurement, and a plain connection to it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

pub fn noughts(arguments: &str) -> Command {
    let mut command = Command::new(release_binary());
    command.args(arguments.split_whitespace());
    command
}

/// Keeps this thread, and whatever it starts, to one core.
#[cfg(target_os = "linux")]
fn pin_to(core: usize) {
    let mut cores = rustix::thread::CpuSet::new();
    cores.set(core);
    rustix::thread::sched_setaffinity(None, &cores).expect("the benchmarks need two cores");
}

#[cfg(not(target_os = "linux"))]
fn pin_to(_: usize) {
    panic!("this benchmark needs Linux, to keep a server to one core");
}

pub struct Server {
    process: Child,
    pub address: SocketAddr,
    pub stdout: Lines<BufReader<ChildStdout>>,
    _folder: TempDir,
}

impl Server {
    pub fn baseline() -> Server {
        Server::pinned(Command::new(std::env::current_exe().unwrap()).arg("serve-baseline"))
    }

    pub fn daemon(flags: &str) -> Server {
        Server::pinned(&mut Server::command(flags))
    }

    pub fn command(flags: &str) -> Command {
        noughts(&format!("--listen 127.0.0.1:0 {flags}"))
    }

    fn pinned(command: &mut Command) -> Server {
        pin_to(0);
        let server = Server::start(command);
        pin_to(1);
        server
    }

    /// Starts a server in a new folder, with its log going to a file there.
    pub fn start(command: &mut Command) -> Server {
        let folder = TempDir::new().unwrap();
        let log = std::fs::File::create(folder.path().join("log")).unwrap();
        let mut process =
            command.current_dir(&folder).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap()).lines();
        let address =
            stdout.next().unwrap().unwrap().trim_start_matches("listening on ").parse().unwrap();
        Server { process, address, stdout, _folder: folder }
    }

    /// Reads the address of its page from what it has printed.
    pub fn site(&mut self) -> SocketAddr {
        self.stdout
            .find_map(|line| line.ok()?.split_once("http://")?.1.trim_end_matches('/').parse().ok())
            .unwrap()
    }

    /// The CPU time of all its threads, the kernel's work for them included.
    pub fn cpu_seconds(&self) -> f64 {
        let threads =
            std::fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap().flatten();
        let times = threads
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
        times.map(|line| line.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9).sum()
    }

    pub fn memory_kib(&self) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    /// Waits until it has dealt with all that it was sent, and so uses next to no CPU.
    pub fn await_rest(&self) {
        loop {
            let before = self.cpu_seconds();
            std::thread::sleep(Duration::from_millis(300));
            if self.cpu_seconds() - before < 0.01 {
                return;
            }
        }
    }

    /// The median time of a move, in milliseconds.
    pub fn time_of_a_move(&self) -> f64 {
        let mut player = self.connect();
        let mut times = Vec::new();
        for _ in 0..40 {
            player.ask("LEAVE\nSOLO", "TURN");
            for cell in 1..=5 {
                std::thread::sleep(Duration::from_micros(rand::random_range(0..2000)));
                times.push(player.time(&cell.to_string(), "OK MOVE", 1) / 1e3);
            }
        }
        crate::median(times)
    }

    pub fn connect(&self) -> Connection {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        let mut connection = Connection(BufReader::new(stream));
        connection.ask("MODE bot\nLEAVE", "OK LEAVE");
        connection
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    /// Sends lines, and returns the next one that has this `start`.
    pub fn ask(&mut self, lines: &str, start: &str) -> String {
        self.0.get_mut().write_all(format!("{lines}\n").as_bytes()).unwrap();
        let lines = (&mut self.0).lines().map(Result::unwrap);
        lines
            .inspect(|line| assert!(!line.starts_with("ERR"), "{line}"))
            .find(|line| line.starts_with(start))
            .unwrap()
    }

    /// The median time of that, in microseconds.
    pub fn time(&mut self, lines: &str, start: &str, tries: usize) -> f64 {
        crate::median((0..tries).map(|_| {
            let began = std::time::Instant::now();
            self.ask(lines, start);
            began.elapsed().as_secs_f64() * 1e6
        }))
    }
}

/// The binary that users get. The profile of the benchmarks optimises more of it.
fn release_binary() -> &'static str {
    static BUILT: std::sync::Once = std::sync::Once::new();
    BUILT.call_once(|| {
        let build = Command::new(env!("CARGO")).args(["build", "--release", "--quiet"]).status();
        assert!(build.unwrap().success());
    });
    env!("CARGO_BIN_EXE_noughts")
}
