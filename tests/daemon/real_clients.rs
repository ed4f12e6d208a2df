//! Whole games through netcat and telnet.

use std::process::Command;

use crate::support::{Daemon, Running, is_installed, run};

fn two_strangers_play(program: &str) {
    let daemon = Daemon::start("--pair-delay 0.05");
    let connect = || Running::start(Command::new(program).args(["127.0.0.1", &daemon.port()]));
    let mut x = connect();
    x.until("WAITING");
    let mut players = [x, connect()];
    for (ply, typed) in ["0 0", "4", "0,1", "move 1 1", "3"].iter().enumerate() {
        let player = &mut players[ply % 2];
        player.until("Your move");
        player.type_in(&format!("oops\n{typed}\n"));
        player.until("ERR unknown-command");
    }
    let [x, o] = &mut players;
    assert!(x.until("You win!").contains("X | X | X"));
    o.until("RESULT X line you=loss");
    o.type_in("n\n");
    o.until("BYE quit");
}

#[test]
fn two_netcats_play_a_game() {
    if is_installed("nc") {
        two_strangers_play("nc");
    }
}

#[test]
fn two_telnets_play_a_game() {
    if is_installed("telnet") {
        two_strangers_play("telnet");
    }
}

#[test]
fn a_script_piped_through_netcat_loses_to_the_perfect_bot() {
    if is_installed("nc") {
        let daemon = Daemon::start("");
        let script = "BOT perfect\n1\n2\n3\n4\n5\n6\n7\n8\n9\nQUIT\n";
        let shown = run(Command::new("nc").args(["127.0.0.1", &daemon.port()]), script).stdout;
        assert!(
            shown.contains("RESULT O line you=loss") && shown.ends_with("BYE quit\n"),
            "{shown}"
        );
    }
}

#[test]
fn a_port_probe_takes_no_opponent_and_logs_nothing() {
    if is_installed("nc") {
        let mut daemon = Daemon::start("--pair-delay 30");
        let mut waiter = daemon.client();
        waiter.exchange("PLAY", &["OK PLAY", "WAITING"]);
        assert_eq!(
            run(Command::new("nc").args(["-z", "127.0.0.1", &daemon.port()]), "").code,
            Some(0)
        );
        let log = daemon.stop().stderr;
        waiter.expect(&["BYE shutdown"]);
        assert!(log.lines().all(|line| line.contains("shutting down")), "{log}");
    }
}
