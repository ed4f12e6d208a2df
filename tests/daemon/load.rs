//! `noughts load`

use std::net::SocketAddr;
use std::process::Command;
use std::sync::Arc;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Daemon, Finished, Running, eventually, noughts, project_file, relay, run};

fn report_of(finished: &Finished) -> Value {
    let report: Value =
        serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
    assert_eq!(report["passed"] == true, finished.code == Some(0));
    report
}

fn load(flags: &str) -> Value {
    report_of(&run(
        &mut noughts(&format!("load --json --duration 0.5 --connections 6 {flags}")),
        "",
    ))
}

fn load_script(script: &str) -> Finished {
    run(&mut noughts("load --json --connections 2 --timeout 2 --script -"), script)
}

#[test]
fn it_starts_its_own_daemon_and_reports_in_words() {
    let mut command = noughts("load --duration 0.5");
    let finished = run(command.env("NOUGHTS_MAX_CONNECTIONS", "1"), "");
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    for part in ["moves ", "games ", "connect ", "p99.9", "###", "faults   0", "PASSED"] {
        assert!(finished.stdout.contains(part), "{finished:?}");
    }
}

#[test]
fn every_shape_of_load_plays_without_fault() {
    for flags in [
        "--think 0.005",
        "--rate 500 --ramp 0.2",
        "--idle 50 --ramp 0.3",
        "--reconnect",
        "--solo --rules ultimate --tiebreak boards",
        "--bot easy --size 5x6 --k 4 --rules exact --clock 60+1 --strict --opening 1,1",
        &format!("--script {}", project_file("examples/scenario.txt").display()),
    ] {
        let report = load(flags);
        assert!(
            report["passed"] == true && report["moves"].as_u64() > Some(0),
            "{flags}: {report}"
        );
    }
}

#[test]
fn its_counts_are_the_daemons_own() {
    let daemon = Daemon::start("");
    let mut bystander = daemon.client();
    bystander.exchange("PLAY", &["OK PLAY", "WAITING"]);
    let report = load(&format!("--connect {}", daemon.address));
    for (ours, theirs) in [("moves", "moves"), ("games", "finished")] {
        // What was under way when the time ran out is not counted.
        let uncounted = daemon.count(theirs) - report[ours].as_u64().unwrap();
        assert!(uncounted <= 6, "{ours}: {uncounted}");
    }
    bystander.exchange("PING", &["OK PING"]);
}

/// A server that is a real daemon but for what `distort` does to its lines.
fn wrong_server(daemon: SocketAddr, distort: fn(&str) -> String) -> SocketAddr {
    relay(Arc::new(daemon.into()), distort)
}

#[test]
fn a_wrong_server_is_caught() {
    type Distortion = fn(&str) -> String;
    let wrongs: [(&str, Distortion); 9] = [
        ("wrong-board", |line| {
            if line.starts_with("BOARD") { line.replacen("X-", "-X", 1) } else { line.into() }
        }),
        ("wrong-result", |line| {
            line.replace("RESULT X", "RESULT O").replace("RESULT DRAW", "RESULT O")
        }),
        ("wrong-result", |line| line.replace(" line=", " line=1,1;")),
        ("wrong-result", |line| line.replace("you=loss", "you=win")),
        ("wrong-answer", |line| line.replace("OK MOVE", "OK MOVE\nOK MOVE")),
        ("no-answer", |line| line.replace("OK MOVE", "")),
        ("wrong-turn", |line| {
            if line.starts_with("TURN") { format!("{line}\n{line}") } else { line.into() }
        }),
        (
            "missing-line",
            |line| if line.starts_with("BOARD") { String::new() } else { line.into() },
        ),
        ("garbled", |line| line.replace("MOVED X", "MOVED Z")),
    ];
    let daemon = Daemon::start("");
    assert_eq!(
        load(&format!("--connect {}", wrong_server(daemon.address, str::to_owned)))["passed"],
        true
    );
    for (kind, distort) in wrongs {
        let report =
            load(&format!("--timeout 2 --connect {}", wrong_server(daemon.address, distort)));
        let kinds = if kind == "no-answer" { vec![kind, "wrong-answer"] } else { vec![kind] };
        assert!(
            kinds.iter().any(|kind| report["faults"][kind].is_object()),
            "{kind}: {}",
            report["faults"]
        );
        assert_eq!(report["passed"], false);
    }
}

#[test]
fn a_stall_cannot_hide_from_a_fixed_rate() {
    let daemon = Daemon::start("");
    let flags = format!(
        "load --json --connections 2 --rate 1000 --duration 60 --timeout 60 --connect {}",
        daemon.address
    );
    let mut running = Running::start(&mut noughts(&flags));
    eventually("it plays", || daemon.count("moves") > 0);
    daemon.process.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(500));
    running.signal(Signal::INT);
    daemon.process.signal(Signal::CONT);
    let report = report_of(&running.finish());
    // One move was in flight, but every move that fell due meanwhile waited too.
    let slow_buckets = report["histogram"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|bucket| bucket["up_to_ms"].as_f64() > Some(100.0));
    assert!(
        slow_buckets.map(|bucket| bucket["count"].as_u64().unwrap()).sum::<u64>() > 300,
        "{report}"
    );
}

#[test]
fn a_missed_limit_fails_and_a_rate_out_of_reach_is_owned_up_to() {
    assert_eq!(load("--max-p99 1us")["passed"], false);
    let report = load("--rate 5000000");
    assert!(
        report["rate"]["kept"] == false
            && report["warnings"][0].as_str().unwrap().contains("not kept")
    );
}

#[test]
fn a_full_server_is_a_fault() {
    let daemon = Daemon::start("--max-connections 4");
    assert_eq!(load(&format!("--connect {}", daemon.address))["faults"]["dismissed"]["count"], 2);
}

#[test]
fn a_script_is_followed_and_its_mistakes_are_named_by_line() {
    let script = "expect HELLO\nsend SOLO\n> 5\n> 5\nsleep 0.01\n< ERR occupied\n< TURN O\nplay\n< RESULT\n> QUIT\n";
    let report = report_of(&load_script(script));
    assert!(report["passed"] == true && report["games"] == 2, "{report}");

    let report = report_of(&load_script("send MOVE 1 1\n\nexpect OK MOVE\n"));
    assert!(
        report["faults"]["unexpected"]["first"].as_str().unwrap().starts_with("script line 3: ")
    );

    let finished = load_script("send PING\nexcept OK\n");
    assert!(finished.code == Some(1) && finished.stderr.contains("line 2: \"except\" is no step"));
}

#[test]
fn what_stops_the_generator_itself_names_its_remedy() {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "ulimit -n 100; exec \"$0\" load --connections 200",
        env!("CARGO_BIN_EXE_noughts"),
    ]);
    let finished = run(&mut command, "");
    assert!(
        finished.code == Some(1)
            && finished.stderr.contains("limit is 100")
            && finished.stderr.contains("ulimit")
    );

    // Bound and not listening, so that the port is ours and refuses.
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let finished = run(
        &mut noughts(&format!(
            "load --connect {}",
            socket.local_addr().unwrap().as_socket().unwrap()
        )),
        "",
    );
    assert!(finished.code == Some(1) && finished.stderr.contains("Is a daemon listening"));
}

#[test]
fn a_child_daemon_ends_when_its_parent_does() {
    let mut daemon = Daemon::start("--stop-with-stdin");
    drop(daemon.process.child.stdin.take());
    assert_eq!(daemon.process.finish().code, Some(0));
}
