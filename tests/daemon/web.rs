//! `--http`: the JSON, the metrics and the limits.

use std::io::Read;
use std::net::TcpStream;
use std::process::Command;

use tempfile::TempDir;

use crate::support::http::{get, request};
use crate::support::{Daemon, Running, Wire, eventually, is_installed, noughts, run};

#[test]
fn the_json_shows_public_games_and_nothing_private() {
    let (daemon, site) = Daemon::with_site("--http 0");
    let ((mut ann, login), mut hidden) = (daemon.account("ann"), daemon.client());
    let token = hidden.ask("TOKEN");
    let public = ann.start("SOLO clock=60\n5");
    let private = [
        hidden.start("HOST secret room=den\nSOLO room=den\nRESIGN"),
        hidden.start("SOLO room=den"),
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
    let (daemon, site) = Daemon::with_site("--http 0 --db none");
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
    let value = |name| text.lines().find_map(|line| line.strip_prefix(name)?.parse::<f64>().ok());
    assert!(value("process_cpu_seconds_total ") > Some(0.0), "{text}");
    if cfg!(target_os = "linux") {
        let kib = daemon.memory_kib();
        let share = value("process_resident_memory_bytes ").unwrap() / (1024 * kib) as f64;
        assert!((0.5..2.0).contains(&share), "{text}");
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
    let site = daemon.site();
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
fn lists_reach_every_game_a_page_at_a_time_and_across_a_restart() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let mut daemon = Daemon::on(&db, "--http 0 --grace 0");
    let site = daemon.site();
    let all_ids = |site, list: &str| {
        let (mut ids, mut path) = (Vec::new(), format!("/api/{list}"));
        loop {
            let page = get(site, &path).json();
            ids.extend(page["games"].as_array().unwrap().iter().map(|game| field_of(game, "id")));
            let Some(next) = page["next"].as_str() else { return ids };
            path = format!("/api/{list}?from={next}");
        }
    };

    let mut wires: Vec<Wire> = (0..50).map(|_| daemon.client()).collect();
    wires[0].start("SOLO room=den\nRESIGN");
    let mut ids: Vec<String> = wires.iter_mut().map(|wire| wire.start("SOLO")).collect();
    assert_eq!(all_ids(site, "running"), ids);
    for wire in &mut wires {
        wire.ask("RESIGN");
    }
    ids.reverse();
    assert_eq!(all_ids(site, "games"), ids);

    daemon.stop();
    let mut daemon = Daemon::on(&db, "--http 0");
    let site = daemon.site();
    assert_eq!(all_ids(site, "games"), ids);
    assert_eq!(get(site, "/api/overview").json()["finished"][0]["id"], ids[0]);
}

#[test]
fn a_run_that_keeps_nothing_still_shows_each_pairs_games() {
    let command = "tournament --house random --house easy --house medium --games 30000 --http 0";
    let run = Running::start(&mut noughts(command));
    eventually("it says where", || run.stderr().contains("/\n"));
    let site =
        run.stderr().split("http://").nth(1).unwrap().split('/').next().unwrap().parse().unwrap();

    let path = "/api/tournaments/tournament/games?player=house-easy&opponent=house-medium";
    eventually("a page of games is there", || get(site, path).json()["next"].is_string());
    for game in get(site, path).json()["games"].as_array().unwrap() {
        let mut names = ["x", "o"].map(|side| field_of(game, side));
        names.sort();
        assert_eq!(names, ["house-easy", "house-medium"]);
    }
}

#[test]
fn a_clock_shows_what_the_wire_says_with_its_warmup() {
    let (daemon, site) = Daemon::with_site("--http 0");
    let _players = daemon.pair("clock=600+0 warmup=3000");
    let game = &get(site, "/api/overview").json()["running"][0];
    assert!(
        game["left"]["X"].as_u64() > Some(3_000_000) && game["left"]["O"] == 3_600_000,
        "{game}"
    );
}

#[test]
fn a_slip_in_an_address_is_mended_or_named() {
    let (_daemon, site) = Daemon::with_site("--http 0");
    for (path, target) in
        [("/ratings/", "/ratings"), ("/game/a/?b", "/game/a?b"), ("//a.example/", "/a.example")]
    {
        assert!(get(site, path).head.contains(&format!("location: {target}\r")), "{path}");
    }
    for path in [
        "/api/games/%ff",
        "/api/ratings/%",
        "/api/games?from=%ff",
        "/api/games?player=%20",
        "/api/x",
    ] {
        let response = get(site, path);
        assert!(response.status == 404 && response.json()["error"].is_string(), "{path}");
    }
}

fn field_of(object: &serde_json::Value, key: &str) -> String {
    object[key].as_str().unwrap().into()
}

#[test]
fn an_answer_that_a_browser_has_is_not_sent_again_however_its_address_is_spelt() {
    let (daemon, site) = Daemon::with_site("--http 0");
    daemon.client().exchange("HOST cup players=2", &["OK HOST"]);
    let head = get(site, "/api/tournaments/cup").head;
    let tag = head.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    let with_tag = |tag: &str| {
        format!("/api/tournaments/%43Up?x=1 HTTP/1.1\r\nIf-None-Match: {tag}\r\nX-Rest:")
    };
    assert_eq!(get(site, &with_tag(&format!("W/{tag}"))).status, 304);
    assert_eq!(get(site, &with_tag("\"other\"")).json()["name"], "cup");
}

#[test]
fn a_busy_port_is_refused_with_the_flag_that_chooses_another() {
    let busy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = busy.local_addr().unwrap();
    for flag in ["--http", "--web"] {
        let finished = run(&mut Daemon::command(&format!("--db none {flag} {address}")), "");
        let parts = [format!("{address} is already in use"), format!("try {flag} 127.0.0.1:")];
        assert!(
            finished.code == Some(1) && parts.iter().all(|part| finished.stderr.contains(part)),
            "{finished:?}"
        );
    }
}

#[test]
fn a_public_url_without_a_site_gets_one_warning() {
    for (flags, warnings) in [("", 1), ("--http 0", 0), ("--web 0", 0)] {
        let mut daemon = Daemon::start(&format!("--public-url https://games.example.org {flags}"));
        let finished = daemon.stop();
        assert_eq!(finished.code, Some(0));
        assert_eq!(finished.stderr.matches("WARN --public-url is unused").count(), warnings);
    }
}
