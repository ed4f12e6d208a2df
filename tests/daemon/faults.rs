//! Clients and surroundings that misbehave, while an innocent game goes on.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::Signal;
use socket2::SockRef;

use crate::support::{Daemon, PATIENCE, Wire, eventually, field};

/// Far less than the floods below would take if they were kept.
const MAX_GROWTH_KIB: u64 = 16 * 1024;

/// Plays a game through whatever `misbehave` has set going, and returns that.
pub fn innocents_play_on<T>(daemon: &Daemon, misbehave: impl FnOnce() -> T) -> T {
    let (mut players, before) = (daemon.pair("room=innocent"), daemon.memory_kib());
    let culprit = misbehave();
    assert!(Wire::play_to_a_win(&mut players).contains("you=win"));
    let after = daemon.memory_kib();
    assert!(after < before + MAX_GROWTH_KIB, "grew from {before} to {after} KiB");
    culprit
}

/// Writes until the daemon takes no more, which it must do well before the end.
fn write_until_blocked(mut stream: &TcpStream, line: &str) {
    stream.set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    let block = line.repeat(10_000);
    assert!((0..10_000).any(|_| stream.write_all(block.as_bytes()).is_err()));
}

#[test]
fn floods_of_commands_and_of_bytes() {
    let daemon = Daemon::start("");
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        innocents_play_on(&daemon, || {
            for block in [
                "HELP\n".repeat(1000),
                "A".repeat(5000),
                "\n".repeat(5000),
                "nonsense\n".repeat(500),
            ] {
                let wire = daemon.client();
                let (mut reader, is_over) = (wire.stream().try_clone().unwrap(), &is_over);
                scope.spawn(move || std::io::copy(&mut reader, &mut std::io::sink()));
                scope.spawn(move || {
                    let mut blocks = (0..100_000).take_while(|_| !is_over.load(Ordering::Relaxed));
                    blocks.try_for_each(|_| wire.stream().write_all(block.as_bytes())).unwrap();
                    wire.stream().shutdown(std::net::Shutdown::Both)
                });
            }
            eventually("the flood is under way", || daemon.count("errors") > 20_000);
        });
        is_over.store(true, Ordering::Relaxed);
    });
}

#[test]
fn a_client_that_never_reads_is_dropped_and_loses_its_game() {
    let daemon = Daemon::start("--stall-time 0.5");
    let [_deaf, mut opponent] = innocents_play_on(&daemon, || {
        let players = daemon.pair("");
        write_until_blocked(players[0].stream(), "HELP\n");
        players
    });
    opponent.expect(&["RESULT O disconnect"]);
}

#[test]
fn a_client_that_wakes_too_late_is_told_why() {
    let daemon = Daemon::start("--stall-time 0.2");
    let mut sleeper = daemon.client();
    sleeper.write("HELP\n".repeat(10_000));
    eventually("it is dropped", || daemon.count("connections") == 1);
    assert!(sleeper.rest().ends_with(b"\nBYE slow\n"));
}

#[test]
fn a_client_that_dribbles_is_understood_and_one_that_never_ends_a_line_is_idle() {
    let daemon = Daemon::start("");
    let mut dribbler = daemon.client();
    for byte in "PING a".bytes() {
        innocents_play_on(&daemon, || dribbler.write([byte]));
    }
    dribbler.exchange("", &["OK PING a"]);

    let daemon = Daemon::start("--idle-time 0.2");
    let mut mumbler = daemon.client();
    mumbler.write("PI");
    mumbler.expect(&["BYE idle"]);
}

#[test]
fn a_player_who_vanishes_without_a_word_loses_on_time_and_is_then_dropped() {
    let daemon = Daemon::start("--idle-time 2");
    let [_vanished, mut opponent] = innocents_play_on(&daemon, || daemon.pair("turn=0.2"));
    opponent.expect(&["RESULT O timeout"]);
    eventually("all are gone", || daemon.count("connections") == 1);
}

#[test]
fn a_reset_in_the_middle_of_a_line_runs_none_of_it() {
    let daemon = Daemon::start("");
    for _ in 0..20 {
        let mut opponent = innocents_play_on(&daemon, || {
            let [mut x, o] = daemon.pair("");
            x.write("MOVE 1");
            SockRef::from(x.stream()).set_linger(Some(Duration::ZERO)).unwrap();
            o
        });
        opponent.expect(&["RESULT O disconnect"]);
    }
    assert_eq!(daemon.count("playing"), 0);
}

/// Fills a daemon with a crowd that never hangs up, then sees it recover.
fn turns_a_crowd_away(daemon: &mut Daemon, room_for: std::ops::RangeInclusive<usize>) {
    let crowd = innocents_play_on(daemon, || {
        let mut crowd: Vec<Wire> = (0..150).map(|_| daemon.dial()).collect();
        let greetings: Vec<String> = crowd.iter_mut().map(|wire| wire.line().unwrap()).collect();
        let refused = greetings.iter().filter(|line| *line == "BYE full").count();
        assert!(room_for.contains(&(crowd.len() - refused + 2)), "{refused} were refused");
        crowd
    });
    drop(crowd);
    eventually("there is room again", || daemon.dial().line().unwrap().starts_with("HELLO"));
    assert_eq!(daemon.stop().stderr.matches("turning connections away").count(), 1);
}

#[test]
fn more_clients_than_the_limit() {
    turns_a_crowd_away(&mut Daemon::start("--max-connections 5"), 5..=5);
}

#[test]
fn more_clients_than_one_address_may_have() {
    turns_a_crowd_away(&mut Daemon::start("--max-per-address 7"), 7..=7);
}

#[test]
fn more_clients_than_descriptors_after_the_soft_limit_is_raised() {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -Sn 30; ulimit -Hn 100; exec \"$0\" --listen 0 --pair-delay off --max-connections 500"]);
    turns_a_crowd_away(
        &mut Daemon::from_command(command.arg(env!("CARGO_BIN_EXE_noughts")), None),
        31..=99,
    );
}

#[cfg(target_os = "linux")]
#[test]
fn accept_errors_are_borne_until_descriptors_return() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let mut daemon = Daemon::start("");
    let (pid, usual) = (Pid::from_child(&daemon.process.child), getrlimit(Resource::Nofile));
    let limit =
        |current| prlimit(Some(pid), Resource::Nofile, Rlimit { current, ..usual }).unwrap();
    let mut latecomer = innocents_play_on(&daemon, || {
        limit(Some(1));
        let latecomer = daemon.dial();
        eventually("it has failed", || daemon.process.stderr().contains("Too many open files"));
        latecomer
    });
    limit(usual.current);
    latecomer.expect(&["HELLO"]);
    assert_eq!(daemon.stop().stderr.matches("Too many open files").count(), 1);
}

/// Makes about a third of a megabyte of log.
fn play_many_games(wire: &mut Wire) {
    wire.write("SOLO\n1\n4\n2\n5\n3\n".repeat(300) + "PING\n");
    wire.until("OK PING");
}

#[test]
fn a_log_pipe_that_stalls_or_closes() {
    for is_closed in [false, true] {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut daemon =
            Daemon::from_command(&mut Daemon::command("--log-format json"), Some(writer.into()));
        let _unread = (!is_closed).then_some(reader);
        let mut busy = daemon.client();
        busy.send("MODE bot");
        eventually("lines are dropped", || {
            play_many_games(&mut busy);
            daemon.count("log_dropped") > 0
        });
        innocents_play_on(&daemon, || play_many_games(&mut busy));
        drop(busy);
        assert_eq!(daemon.stop().code, Some(0));
    }
}

#[test]
fn ordinary_load_drops_no_log_line() {
    let mut daemon = Daemon::start("");
    let mut busy = daemon.client();
    busy.send("MODE bot");
    for _ in 0..10 {
        play_many_games(&mut busy);
    }
    assert_eq!(field(&busy.ask("STATS"), "log_dropped"), "0");
    drop(busy);
    assert_eq!(daemon.stop().stderr.matches(" game=").count(), 10 * 300 * 7);
}

#[test]
fn a_signal_under_load_starts_no_game_and_a_second_ends_the_rest() {
    let mut daemon = Daemon::start(&format!("--grace {}", 10 * PATIENCE.as_secs()));
    let mut games: Vec<[Wire; 2]> = (0..50).map(|_| daemon.pair("")).collect();
    let mut busy = daemon.client();
    daemon.process.signal(Signal::TERM);
    eventually("games are refused", || {
        busy.write("SOLO\n1\n4\n2\n5\n3\n".repeat(20) + "PING\n");
        busy.until("OK PING");
        busy.ask("LEAVE");
        busy.ask("PLAY room=r").starts_with("ERR unavailable")
    });
    Wire::play_to_a_win(&mut games.pop().unwrap());
    daemon.process.signal(Signal::TERM);
    for wire in games.iter_mut().flatten() {
        wire.expect(&["RESULT NONE shutdown", "BYE shutdown"]);
    }
    assert_eq!(daemon.process.finish().code, Some(0));
}
