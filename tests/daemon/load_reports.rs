//! The rows, baselines and page of `noughts load`.

use serde_json::{Value, json};

use crate::load::{load, report_of, wrong_server};
use crate::support::{Browser, Daemon, noughts, project_file, run};

fn beside(baseline: &Value, flags: &str) -> Value {
    let command = format!("load --json -c 6 -d 0.3 --baseline - {flags}");
    report_of(&run(&mut noughts(&command), baseline.to_string()))
}

#[test]
fn a_requirement_may_name_any_row_and_fails_on_one_with_no_samples() {
    let report =
        load("--require Pairing:p90<60s --require result:p99.5<1us --require opponent:max<60s");
    let met: Vec<_> = (0..3).map(|index| report["requirements"][index]["met"] == true).collect();
    assert_eq!(met, [true, false, false]);
    assert_eq!(
        report["failures"][1],
        "opponent:max has no samples, which misses opponent:max<60000ms"
    );
    let rows = &report["operations"];
    assert_eq!(rows["move"]["p99"], report["latency_ms"]["p99"]);
    assert!(rows["result"]["count"].as_u64() >= report["games"].as_u64().map(|games| 2 * games));
}

#[test]
fn a_baseline_compares_every_row() {
    let mut baseline = load("");
    baseline["operations"]["result"] = json!({ "count": 9, "p50": 1e9, "p99": 1e9 });
    baseline["figures"] = Value::Null;
    baseline["operations"]["login"] = json!({ "count": 9, "p50": 1, "p99": 1 });
    let report = beside(&baseline, "");
    assert_eq!(report["baseline"]["figures"]["result:p50"]["verdict"], "faster");
    assert!(report["failures"].to_string().contains("login:p50 is measured only in the baseline"));
    assert_eq!(report["baseline"]["differences"], json!([]));
    for flags in ["--rated", "--ramp 0.1", "--think 0.001", "--rate 100"] {
        assert_eq!(
            beside(&baseline, flags)["baseline"]["differences"].as_array().unwrap().len(),
            1
        );
    }
}

#[test]
fn a_baseline_of_a_release_still_loads() {
    let text = std::fs::read_to_string(project_file("tests/daemon/formats/2-load.json")).unwrap();
    let command = "load --json -c 2 -d 0.3 --baseline -";
    let compared = &report_of(&run(&mut noughts(command), text))["baseline"];
    assert_eq!(compared["differences"], json!([]));
    assert!(compared["figures"]["connect:p50"]["baseline"].is_number());
    assert_eq!(compared["figures"]["result:p50"]["verdict"], "not-in-baseline");
}

#[test]
fn the_page_shows_the_run_beside_its_baseline_and_a_servers_text_as_text() {
    let (daemon, folder) = (Daemon::start(""), tempfile::tempdir().unwrap());
    let (page, baseline) = (folder.path().join("page.html"), load(""));
    let server =
        wrong_server(daemon.address, |line| line.replace("RESULT X", "RESULT <img/src=x>"));
    let report = beside(&baseline, &format!("--connect {server} --html {}", page.display()));
    assert_eq!(
        (&report["target"], &report["version"]),
        (&json!(server), &json!(env!("CARGO_PKG_VERSION")))
    );

    let Some(browser) = Browser::start() else { return };
    browser.open_file(&page);
    let started = report["started_at"].as_str().unwrap();
    for text in ["FAILED", "<img/src=x>", "pairing", "baseline p99", started, &server.to_string()] {
        browser.await_text(text);
    }
    browser.await_count("img, script, [src]", 0);
    browser.await_true(
        "[...document.querySelectorAll('path')].every(path => path.getTotalLength() > 0)",
    );
    browser.await_count("svg", 4);
}

#[test]
fn an_older_page_does_not_outlive_a_test_that_could_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let daemon = Daemon::start("--registration closed");
    let load =
        |flags: &str| run(noughts(&format!("load -c 2 -d 0.2 {flags}")).current_dir(&folder), "");
    let page = || std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    load("--html page.html");
    assert!(page().contains("PASSED"));
    load(&format!("--html page.html --rated --connect {}", daemon.address));
    assert!(page().contains("could not run") && !page().contains("PASSED"));
    assert!(load("--html nowhere/page.html").stderr.contains("cannot write nowhere/page.html"));
}
