//! A process that is paused, or loses its terminal.

use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Daemon, Running, Wire, eventually, field, is_installed, program_words};

#[test]
fn a_pause_of_the_daemon_is_charged_to_nobody() {
    let daemon = Daemon::start("--idle-time 2");
    let [mut x, mut o] = daemon.pair("clock=2");
    let mut idle = daemon.client();
    daemon.process.signal(Signal::STOP);
    x.send("5");
    // Only real time can show what the process makes of a real pause.
    std::thread::sleep(Duration::from_millis(2500));
    daemon.process.signal(Signal::CONT);
    x.expect(&["OK MOVE"]);
    o.send("1");
    assert!(field(&x.until("TURN"), "left").parse::<u64>().unwrap() > 0);
    idle.exchange("PING", &["OK PING"]);
}

fn under_nohup(arguments: &str) -> Command {
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_noughts")).args(arguments.split(' '));
    command
}

#[test]
fn a_hangup_shuts_the_daemon_down_once_however_often_it_comes() {
    let mut daemon = Daemon::start("--grace 600");
    let mut players = daemon.pair("");
    daemon.process.signal(Signal::HUP);
    eventually("it is shutting down", || daemon.process.stderr().contains("shutting down"));
    daemon.process.signal(Signal::HUP);
    Wire::play_to_a_win(&mut players);
    players[0].expect(&["BYE shutdown"]);
    drop(players);
    assert_eq!(daemon.process.finish().code, Some(0));
}

#[test]
fn under_nohup_a_hangup_stops_nothing() {
    if !is_installed("python3") || !is_installed("nohup") {
        return;
    }
    let mut serve = under_nohup("--listen 127.0.0.1:0 --pair-delay off");
    let daemon = Daemon::from_command(&mut serve, None);
    let mut bot = under_nohup(&format!("bot --connect {} --games 2 --", daemon.address));
    let mut bot = Running::start(bot.args(program_words("native.py first")));
    let mut person = daemon.client();
    for _ in 0..2 {
        person.send("PLAY");
        person.until("START");
        daemon.process.signal(Signal::HUP);
        bot.signal(Signal::HUP);
        person.send("RESIGN");
        assert!(person.until("RESULT").contains("you=loss"));
    }
    assert_eq!(bot.finish().stdout.matches("win as").count(), 2);
}

#[tokio::test]
async fn a_server_may_be_shut_down_while_an_unrelated_panic_unwinds() {
    struct StopOnDrop(noughts::server::Handle);
    impl Drop for StopOnDrop {
        fn drop(&mut self) {
            self.0.shut_down();
        }
    }
    let server = noughts::server::Server::bind(noughts::server::Config::on_free_port()).unwrap();
    let guard = StopOnDrop(server.handle());
    let unrelated = std::thread::spawn(move || {
        let _guard = guard;
        std::panic::resume_unwind(Box::new(()));
    });
    assert!(unrelated.join().is_err());
    server.run().await.unwrap();
}
