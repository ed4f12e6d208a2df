//! A stall of the daemon or of its store cannot hide from `noughts load`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use crate::load::{load, report_of, wrong_server};
use crate::support::{Daemon, Running, eventually, new_database, noughts, project_file, run};

/// The report of a test for nearly all of which the daemon was stopped.
fn stalled(flags: &str) -> Value {
    let daemon = Daemon::start("");
    let common = "load --json --connections 2 --duration 60 --timeout 60 --max-p99 100ms";
    let mut running =
        Running::start(&mut noughts(&format!("{common} --connect {} {flags}", daemon.address)));
    eventually("it plays", || daemon.count("moves") > 50);
    daemon.process.signal(Signal::STOP);
    std::thread::sleep(Duration::from_millis(1500));
    running.signal(Signal::INT);
    daemon.process.signal(Signal::CONT);
    report_of(&running.finish())
}

#[test]
fn every_shape_of_load_counts_the_moves_that_a_stall_held_back() {
    let script = format!("--script {}", project_file("examples/scenario.txt").display());
    let shapes =
        ["", "--rate 1000", "--think 0.002", "--reconnect", "--bot easy", "--rated", &script];
    let reports: Vec<_> = std::thread::scope(|scope| {
        shapes.map(|flags| scope.spawn(move || stalled(flags))).map(|it| it.join().unwrap()).into()
    });
    for (flags, report) in shapes.iter().zip(reports) {
        assert!(report["failures"].to_string().contains("misses p99<=100ms"), "{flags}: {report}");
        let moves = &report["operations"]["move"];
        assert!(moves["p95"].as_f64() > Some(100.0), "{flags}: {moves}");
        assert!(moves["held_back"].as_u64() > Some(10), "{flags}: {moves}");
    }
}

#[test]
fn an_operation_that_is_always_slow_shows_in_its_own_row_alone() {
    let daemon = Daemon::start("");
    let server = wrong_server(daemon.address, |line| {
        if line.starts_with("RESULT") {
            std::thread::sleep(Duration::from_millis(200));
        }
        line.into()
    });
    let flags = format!("load --json -c 2 -d 2 --require result:p50<200ms --connect {server}");
    let report = report_of(&run(&mut noughts(&flags), ""));
    assert!(report["failures"][0].as_str().unwrap().starts_with("result:p50 is"), "{report}");
    assert!(report["operations"]["move"]["p50"].as_f64() < Some(200.0), "{report}");
}

#[test]
fn a_result_that_could_not_be_rated_is_a_fault() {
    let (_folder, db) = new_database();
    let daemon = Daemon::on(&db, "");
    let flags = format!("load --json --rated -c 2 -d 60 --timeout 60 --connect {}", daemon.address);
    let mut running = Running::start(&mut noughts(&flags));
    eventually("it plays", || daemon.count("finished") > 0);
    let blocker = rusqlite::Connection::open(&db).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    let finished = daemon.count("finished");
    eventually("the store gives up on a result", || daemon.count("finished") > finished + 2);
    running.signal(Signal::INT);
    let report = report_of(&running.finish());
    assert!(report["faults"]["unrated"]["first"].as_str().unwrap().contains("rated=no"));
    assert_eq!(report["operations"]["result"]["failures"], report["fault_count"]);
    assert!(report["operations"]["result"]["max"].as_f64() > Some(1000.0), "{report}");
}

#[test]
fn a_rated_result_without_a_rating_is_a_fault() {
    let daemon = Daemon::start("");
    let server = wrong_server(daemon.address, |line| line.replace(" rating=", " elo="));
    assert!(load(&format!("--rated --connect {server}"))["faults"]["unrated"].is_object());
}

#[test]
fn a_stall_between_a_choice_and_its_start_holds_moves_back() {
    static STARTS: AtomicUsize = AtomicUsize::new(0);
    let daemon = Daemon::start("");
    let server = wrong_server(daemon.address, |line| {
        if line.starts_with("START") && STARTS.fetch_add(1, Ordering::Relaxed) == 10 {
            std::thread::sleep(Duration::from_millis(1500));
        }
        line.into()
    });
    let flags = format!("load --json --solo -c 1 -d 3 --timeout 60 --connect {server}");
    let report = report_of(&run(&mut noughts(&flags), ""));
    assert!(report["latency_ms"]["p99"].as_f64() > Some(100.0), "{report}");
    let points = report["timeline"].as_array().unwrap();
    assert!(points.iter().any(|point| point["longest_wait_ms"].as_f64() > Some(1000.0)));
}
