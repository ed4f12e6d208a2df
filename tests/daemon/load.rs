//! `noughts load`

use std::net::SocketAddr;
use std::process::Command;
use std::sync::Arc;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Daemon, Finished, Running, eventually, noughts, project_file, relay, run};

pub fn report_of(finished: &Finished) -> Value {
    let report: Value =
        serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
    assert_eq!(report["passed"] == true, finished.code == Some(0));
    report
}

pub fn load(flags: &str) -> Value {
    report_of(&run(
        &mut noughts(&format!("load --json --duration 0.5 --connections 6 {flags}")),
        "",
    ))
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
        "--rate 500 --ramp 0.2 --max-shortfall 90",
        "--rated --reconnect",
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
    let report = load(&format!("--threads 3 --connect {}", daemon.address));
    for (ours, theirs) in [("moves", "moves"), ("games", "finished")] {
        // What was under way when the time ran out is not counted.
        let uncounted = daemon.count(theirs) - report[ours].as_u64().unwrap();
        assert!(uncounted <= 6, "{ours}: {uncounted}");
    }
    bystander.exchange("PING", &["OK PING"]);
}

/// A server that is a real daemon but for what `distort` does to its lines.
pub fn wrong_server(daemon: SocketAddr, distort: fn(&str) -> String) -> SocketAddr {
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
fn a_missed_limit_fails_and_a_rate_out_of_reach_is_owned_up_to() {
    assert_eq!(load("--max-p99 1us")["passed"], false);
    let report = load("--rate 5000000");
    assert!(
        report["rate"]["kept"] == false
            && report["warnings"][0].as_str().unwrap().contains("not kept")
    );
}

#[test]
fn the_benchmark_floods_with_every_command() {
    for verb in noughts::protocol::Verb::all() {
        let sends_it = |line: &str| {
            line.split(' ').next() == Some(&verb.to_string()) || line.parse::<u32>().is_ok()
        };
        assert!(
            crate::flood_table::floods_of(verb)
                .iter()
                .any(|(_, repeated)| repeated.lines().any(sends_it)),
            "{verb}"
        );
    }
}

#[test]
fn the_last_line_names_each_miss_and_a_rate_that_was_not_kept() {
    let last_line = |flags: &str| {
        let finished =
            run(&mut noughts(&format!("load --duration 0.3 --connections 4 {flags}")), "");
        (finished.code, finished.stdout.lines().last().unwrap().to_owned())
    };
    assert_eq!(
        last_line("--require rate>=1 --require connect-p99<60s"),
        (Some(0), "PASSED".into())
    );
    let (code, line) = last_line("--require rate>=1e9 --require max<60s --require p50<1us");
    assert!(
        code == Some(1)
            && line.starts_with("FAILED: rate is")
            && line.ends_with("misses p50<0.001ms"),
        "{line}"
    );
    let (code, line) = last_line("--rate 5000000");
    assert!(code == Some(1) && line.starts_with("FAILED: the rate was not kept"), "{line}");
    assert_eq!(last_line("--rate 5000000 --max-shortfall 100"), (Some(0), "PASSED".into()));
}

#[test]
fn repeated_runs_give_medians_that_a_later_run_is_compared_with() {
    let mut report = load("--repeat 3");
    let mut rates: Vec<_> =
        (0..3).map(|run| report["runs"][run]["moves_per_second"].as_f64().unwrap()).collect();
    rates.sort_by(f64::total_cmp);
    assert_eq!(
        ["min", "median", "max"].map(|key| report["figures"]["rate"][key].as_f64().unwrap()),
        *rates
    );
    assert_eq!(report["moves_per_second"], rates[1]);

    for (rate, verdict) in [(1e9, "slower"), (1e-3, "faster")] {
        report["moves_per_second"] = rate.into();
        let mut command = noughts("load --json --duration 0.3 --connections 2 --baseline -");
        let finished = run(&mut command, format!("\u{feff}{report}\r\n"));
        let later = report_of(&finished);
        assert_eq!(later["baseline"]["figures"]["rate"]["verdict"], verdict);
        assert_eq!(later["failures"].to_string().contains("rate is slower"), verdict == "slower");
        assert_eq!(later["baseline"]["differences"][0], "--connections was 6 and is now 2");
        assert_eq!(later["passed"], false);
        assert!(
            finished.stderr.contains("the baseline was run with different settings"),
            "{finished:?}"
        );
    }
    assert!(
        run(&mut noughts("load --baseline -"), "PASSED")
            .stderr
            .contains("the file is not a JSON report")
    );
}

#[test]
fn the_time_to_settle_is_played_and_left_out() {
    let daemon = Daemon::start("");
    let report = load(&format!("--settle 1 --rate 100 --connect {}", daemon.address));
    let timed = report["latency_ms"]["count"].as_f64().unwrap();
    assert!(timed <= 100.0 * report["seconds"].as_f64().unwrap() + 2.0, "{report}");
    assert!(daemon.count("moves") > report["moves"].as_u64().unwrap());
}

#[test]
fn it_tests_a_websocket_and_says_what_a_site_without_one_lacks() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    for flags in [
        format!("--connect ws://{site}/ws --threads 2"),
        format!("--connect WS://{site} --reconnect"),
    ] {
        let report = load(&flags);
        assert!(report["passed"] == true && report["games"].as_u64() > Some(0), "{report}");
    }
    let (_daemon, site) = Daemon::with_site("--http 0");
    assert!(
        run(&mut noughts(&format!("load --connect ws://{site}/ws")), "")
            .stderr
            .contains("needs --web")
    );
}

#[test]
fn a_fault_shows_its_last_lines_and_takes_the_blame_for_unsent_moves() {
    let daemon = Daemon::start("");
    let server = wrong_server(daemon.address, |line| line.replace("MOVED O", "MOVED X"));
    let report = load(&format!("--rate 2000 --connect {server}"));
    let lines = report["faults"]["wrong-move"]["last_lines"].as_array().unwrap();
    assert!(lines.last().unwrap().as_str().unwrap().starts_with("< MOVED X"), "{lines:?}");
    assert!(lines.iter().any(|line| line.as_str().unwrap().starts_with("> MOVE")), "{lines:?}");
    assert!(!report["warnings"].to_string().contains("could not keep up"), "{report}");
}

#[test]
fn a_turn_that_never_comes_is_a_fault_though_the_run_ends_first() {
    let daemon = Daemon::start("");
    let server = wrong_server(daemon.address, |line| {
        if line.starts_with("TURN O") { String::new() } else { line.into() }
    });
    let report = load(&format!("--timeout 60 --connect {server}"));
    assert_eq!(report["faults"]["missing-line"]["count"], 3, "{report}");
}

#[test]
fn the_earliest_kind_of_fault_is_shown_first() {
    let daemon = Daemon::start("");
    let server = wrong_server(daemon.address, |line| line.replace("TURN O", "TURN X"));
    let text = run(&mut noughts(&format!("load -c 2 -d 0.5 --connect {server}")), "").stdout;
    let first = text.lines().find(|line| line.contains(", first: ")).unwrap();
    assert!(first.contains("wrong-turn"), "{text}");
}

#[test]
fn an_interrupted_test_says_so_and_fails_a_gate() {
    for (gate, code, verdict) in [
        ("", 0, "PASSED, but"),
        ("--require rate>=0", 1, "FAILED:"),
        ("--max-p99 60s", 1, "FAILED:"),
    ] {
        let daemon = Daemon::start("");
        let mut running = Running::start(&mut noughts(&format!(
            "load -c 2 -d 60 {gate} --connect {}",
            daemon.address
        )));
        eventually("it plays", || daemon.count("moves") > 10);
        running.signal(Signal::INT);
        let finished = running.finish();
        assert_eq!(finished.code, Some(code));
        assert!(
            finished.stdout.ends_with(&format!("{verdict} the test was interrupted\n")),
            "{finished:?}"
        );
    }
}

#[test]
fn a_wrong_way_in_is_named() {
    let (daemon, site) = Daemon::with_site("--web 0");
    for (target, advice) in [
        (site.to_string(), "needs ws://"),
        (format!("{site}/ws"), "or ws://HOST:PORT/ws"),
        (format!("ws://{site}/play"), "the path is /ws"),
        (format!("ws://{}", daemon.address), "leave out ws://"),
    ] {
        let finished = run(&mut noughts(&format!("load -c 2 --timeout 1 --connect {target}")), "");
        assert!(format!("{finished:?}").contains(advice), "{finished:?}");
        assert!(!finished.stderr.contains("Is a daemon listening"), "{finished:?}");
    }
}

#[test]
fn a_full_server_is_a_fault() {
    let daemon = Daemon::start("--max-connections 4");
    assert_eq!(load(&format!("--connect {}", daemon.address))["faults"]["dismissed"]["count"], 2);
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
fn a_path_that_cannot_be_used_is_named_with_advice() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("reports")).unwrap();
    let error_of = |command: &mut Command| {
        let finished = run(command.current_dir(&folder), "");
        assert_eq!(finished.code, Some(1), "{finished:?}");
        finished.stderr
    };
    let error = error_of(&mut noughts("load --html reports"));
    assert!(error.contains("cannot write reports") && error.contains("Give --html"), "{error}");
    for flag in ["--script", "--baseline"] {
        let error = error_of(&mut noughts(&format!("load {flag} missing.txt")));
        assert!(error.contains(&format!("{flag}: ")) && error.contains("missing.txt"), "{error}");
    }
    let error = error_of(noughts("load").env("TMPDIR", folder.path().join("missing")));
    assert!(error.contains("missing") && error.contains("Set TMPDIR"), "{error}");
}

#[test]
fn a_child_daemon_ends_when_its_parent_does() {
    let mut daemon = Daemon::start("--stop-with-stdin");
    drop(daemon.process.child.stdin.take());
    assert_eq!(daemon.process.finish().code, Some(0));
}
