//! `--http`: the JSON, the metrics, the limits, and the page in a real browser.

use std::io::Read;
use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::support::http::{get, request};
use crate::support::{Browser, Daemon, Wire, eventually, field, is_installed, run};

const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";
const END: &str = "\u{e010}";
const HOME: &str = "\u{e011}";
const LEFT: &str = "\u{e012}";
const RIGHT: &str = "\u{e014}";

fn site_of(daemon: &mut Daemon) -> SocketAddr {
    daemon.process.until("http://");
    daemon.process.until("/").trim_end_matches('/').parse().unwrap()
}

fn with_site(flags: &str) -> (Daemon, SocketAddr) {
    let mut daemon = Daemon::start(&format!("--http 0 {flags}"));
    let site = site_of(&mut daemon);
    (daemon, site)
}

/// Starts a game with these lines, and tells its id.
fn start(wire: &mut Wire, lines: &str) -> String {
    wire.send(&format!("{lines}\nPING"));
    let id = wire.until("START").split(' ').nth(1).unwrap().into();
    wire.until("OK PING");
    id
}

#[test]
fn the_json_shows_public_games_and_nothing_private() {
    let (daemon, site) = with_site("");
    let ((mut ann, login), mut hidden) = (daemon.account("ann"), daemon.client());
    let token = hidden.ask("TOKEN");
    let public = start(&mut ann, "SOLO clock=60\n5");
    let private = [
        start(&mut hidden, "HOST secret room=den\nSOLO room=den\nRESIGN"),
        start(&mut hidden, "SOLO room=den"),
    ];
    hidden.ask("HISTORY");

    let overview = get(site, "/api/overview");
    let running = &overview.json()["running"];
    assert!(
        running.as_array().unwrap().len() == 1
            && running[0]["board"] == "---/-X-/---"
            && running[0]["turn"] == "O"
    );
    assert!(
        running[0]["left"]["X"].as_u64() > Some(0)
            && get(site, &format!("/api/games/{public}")).json()["x"] == "ann"
    );
    let secrets = [&login, &token].map(|line| line.rsplit(' ').next().unwrap());
    assert!(
        ["127.0.0.1", "secret", "guest-2", secrets[0], secrets[1], &private[0], &private[1]]
            .iter()
            .all(|word| !overview.body.contains(word))
    );
    for path in [
        format!("games/{}", private[0]),
        format!("games/{}", private[1]),
        "tournaments/secret".into(),
        "games/%3Cb%3E".into(),
        "ratings/x".into(),
    ] {
        let response = get(site, &format!("/api/{path}"));
        assert!(
            response.status == 404
                && response.json()["error"].is_string()
                && !response.body.contains('<'),
            "{path}"
        );
    }
    assert!(get(site, "/").head.contains("content-security-policy: default-src 'self'"));
    assert_eq!(
        [
            request(site, "POST", "/api/overview", "x").status,
            get(site, "/nowhere").status,
            get(site, "/healthz").status
        ],
        [405, 404, 200]
    );
}

#[test]
fn the_metrics_count_what_happened_and_satisfy_promtool() {
    let (daemon, site) = with_site("--db none");
    let mut players = daemon.pair("");
    players[0].ask("nonsense");
    Wire::play_to_a_win(&mut players);
    players[0].ask("PLAY");
    let text = get(site, "/metrics").body;
    for line in [
        "noughts_connections 2",
        "noughts_waiting_players 1",
        "noughts_running_games 0",
        "noughts_moves_total 5",
        "noughts_results_total{reason=\"line\"} 1",
        "noughts_errors_total{code=\"unknown-command\"} 1",
        "noughts_move_duration_seconds_count 5",
        "noughts_store_backlog_games 0",
        "noughts_dropped_log_lines_total 0",
    ] {
        assert!(text.lines().any(|found| found == line), "{line}: {text}");
    }
    if is_installed("promtool") {
        let verdict = run(Command::new("promtool").args(["check", "metrics"]), text);
        assert_eq!(verdict.code, Some(0), "{verdict:?}");
    }
}

#[test]
fn requests_are_limited_in_size_number_and_time_and_players_keep_their_room() {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "ulimit -n 120; exec \"$0\" --listen 0 --http 0 --pair-delay off",
        env!("CARGO_BIN_EXE_noughts"),
    ]);
    let mut daemon = Daemon::from_command(&mut command, None);
    let site = site_of(&mut daemon);
    assert_eq!(get(site, &format!("/?{}", "a".repeat(17_000))).status, 431);

    let silent: Vec<TcpStream> = (0..60).map(|_| TcpStream::connect(site).unwrap()).collect();
    Wire::play_to_a_win(&mut daemon.pair(""));
    let read_to_end = |mut stream: TcpStream| {
        let mut text = String::new();
        stream
            .set_read_timeout(Some(crate::support::PATIENCE))
            .and_then(|()| stream.read_to_string(&mut text))
            .unwrap();
        text
    };
    assert!((30..=31).contains(
        &silent.into_iter().map(read_to_end).filter(|text| text.contains("503")).count()
    ));
    assert_eq!(get(site, "/healthz").status, 200);
}

#[test]
fn the_page_follows_games_and_steps_through_one_by_keyboard() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = with_site("");
    browser.open(site, "/");
    browser.await_text(&format!("nc localhost {}", daemon.port()));
    let mut players =
        Wire::meet([daemon.account("ann").0, daemon.account("ben").0], "rated clock=600");
    browser.await_count("#running .card", 1);
    while browser.evaluate("document.activeElement.matches('#running .card')") != true {
        browser.press(TAB);
    }
    Wire::play(&mut players, "14");
    browser.await_count("#running .board .mark", 2);
    browser.press(ENTER);
    browser.await_text("ann to move");
    browser.await_count(".clock", 2);
    Wire::play(&mut players, "253");
    browser.await_text("ann wins");
    browser.await_count(".board .line", 1);
    for (keys, marks, lines) in [(HOME, 0, 0), (RIGHT, 1, 0), (END, 5, 1), (LEFT, 4, 0)] {
        browser.press(keys);
        browser.await_count(".board .mark", marks);
        browser.await_count(".board .line", lines);
    }
    let address = browser.evaluate("location.pathname + location.hash");
    browser.open(site, "/ratings");
    browser.await_text("ann\t1662");
    browser.open(site, address.as_str().unwrap());
    browser.await_text("Move 4 of 5");
    browser.open(site, "/game/<img src=x>");
    browser.await_text("There is no such game");
}

#[test]
fn every_view_fits_a_phone_in_light_and_dark() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = with_site("");
    let mut wires = [(); 4].map(|()| daemon.client());
    wires[0].ask(&format!("NAME {}", "W".repeat(32)));
    let ultimate = start(&mut wires[0], "SOLO rules=ultimate opening=0,1;0,3;0,2;0,6;0,0");
    let wide = start(&mut wires[1], "SOLO size=4x26 rules=misere");
    wires[2].exchange("HOST cup players=2\nENTER cup", &["OK HOST", "OK ENTER"]);
    wires[3].ask("ENTER cup");
    browser.emulate(
        "setDeviceMetricsOverride",
        json!({ "width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false }),
    );
    for (path, selector, count) in [
        ("/".into(), "#running .card", 3),
        (format!("/game/{ultimate}"), ".claim.X, .in-play", 9),
        (format!("/game/{wide}"), "svg[viewBox='0 0 26 4']", 1),
        ("/tournaments".into(), "a.card", 1),
        ("/ratings".into(), ".empty", 1),
        ("/tournament/cup".into(), "#standings tbody tr", 2),
    ] {
        browser.open(site, &path);
        browser.await_count(selector, count);
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{path}"
        );
    }
    wires[3].ask("RESIGN");
    browser.await_text("1 resign");
    browser.await_count("#crosstable .ahead", 1);
    let backgrounds = ["light", "dark"].map(|scheme| {
        browser.emulate(
            "setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);
}

#[test]
fn the_page_says_when_the_daemon_is_gone_and_finds_it_again() {
    let Some(browser) = Browser::start() else { return };
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let mut daemon = Daemon::on(&db, "--http 0");
    let site = site_of(&mut daemon);
    let game = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    browser.open(site, &format!("/game/{game}"));
    browser.await_text("guest-1 wins");
    daemon.stop();
    browser.await_text("Reconnecting");
    let _daemon = Daemon::on(&db, &format!("--http {site}"));
    eventually("it has reconnected", || {
        browser.evaluate("document.querySelector('#offline').textContent") == ""
    });
    browser.await_text("guest-1 wins");
}
