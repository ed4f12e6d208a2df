//! One client's slow requests leave room for everybody else's. These tests look at the order of
//! answers, never at their time.

use std::net::SocketAddr;

use rustix::process::Signal;

use crate::support::http::{Client, get};
use crate::support::{Daemon, Wire, eventually};

/// Asks for each of `paths` on a connection of its own. The daemon finds all the requests at once.
fn ask_together(daemon: &Daemon, site: SocketAddr, paths: &[String]) -> Vec<Client> {
    let mut clients: Vec<Client> = paths.iter().map(|_| Client::connect(site)).collect();
    // Connections are accepted in order, so this answer shows that they all have been.
    get(site, "/healthz");
    daemon.process.signal(Signal::STOP);
    for (client, path) in clients.iter_mut().zip(paths) {
        client.send("GET", path, "");
    }
    daemon.process.signal(Signal::CONT);
    clients
}

/// Asserts that `quick` can be answered while most of `slow`, asked for before it, are not yet.
fn overtakes(daemon: &Daemon, site: SocketAddr, quick: &str, slow: impl Fn(usize) -> String) {
    // A test that is itself held up sees too many answers, so it gets a few tries.
    let has_overtaken = (0..5).any(|round| {
        let paths: Vec<String> = (0..40).map(|index| slow(100 * round + index)).collect();
        let mut clients = ask_together(daemon, site, &paths);
        // The query keeps an earlier try's answer from being reused.
        assert_eq!(get(site, &format!("{quick}?from={round}")).status, 200);
        let answered = clients.iter().filter(|client| client.has_answer()).count();
        assert!(clients.iter_mut().all(|client| client.response().status == 200));
        answered < paths.len() / 2
    });
    assert!(has_overtaken, "{quick} waited for {}", slow(0));
}

/// Opens the tournament `cup`, whose table is slow to make.
fn large_tournament(daemon: &Daemon) -> Vec<Wire> {
    let mut wires: Vec<Wire> = (0..=150).map(|_| daemon.client()).collect();
    wires[0].exchange("HOST cup players=150", &["OK HOST"]);
    for entrant in &mut wires[1..] {
        entrant.exchange("ENTER cup", &["OK ENTER"]);
    }
    wires
}

#[test]
fn slow_answers_hold_up_no_other_route_even_for_the_same_address() {
    let (daemon, site) = Daemon::with_site("--http 0");
    let _entrants = large_tournament(&daemon);
    overtakes(&daemon, site, "/api/overview", |n| format!("/api/tournaments/cup?from={n}"));
}

#[test]
fn qr_codes_do_not_hold_up_the_health_check() {
    let (daemon, site) = Daemon::with_site("--web 0 --public-url http://games.example");
    overtakes(&daemon, site, "/healthz", |n| format!("/qr.svg?room={n:0190}"));
}

#[test]
fn an_address_that_asks_for_too_much_at_once_is_refused_and_another_is_served() {
    let (daemon, site) = Daemon::with_site("--http 0 --public-url http://games.example");
    let _entrants = large_tournament(&daemon);
    let paths: Vec<String> = (0..200).map(|n| format!("/api/tournaments/cup?from={n}")).collect();
    let mut clients = ask_together(&daemon, site, &paths);

    let mut other = Client::connect(site);
    other.forwarded_for = Some("192.0.2.1");
    assert_eq!(other.get("/api/tournaments/cup").status, 200);
    let refusal =
        clients.iter_mut().rev().map(Client::response).find(|answer| answer.status != 200);
    assert!(
        refusal.is_some_and(|answer| answer.status == 429 && answer.head.contains("retry-after"))
    );
}

/// Plays games, and returns the paths of their reviews.
fn review_paths(daemon: &Daemon, game: &str, count: usize) -> Vec<String> {
    let mut player = daemon.client();
    (0..count).map(|_| format!("/api/games/{}/review", player.start(game))).collect()
}

#[test]
fn one_client_that_asks_for_many_reviews_delays_others_by_a_turn() {
    let (daemon, site) = Daemon::with_site("--web 0 --public-url http://games.example");
    let paths = review_paths(&daemon, "SOLO size=15\n1\n2\n3\nRESIGN", 82);
    let mut greedy = Client::connect(site);
    let statuses: Vec<u16> = paths[2..].iter().map(|path| greedy.get(path).status).collect();
    assert!(statuses[..60].iter().all(|&status| status == 202), "{statuses:?}");
    assert!(statuses.contains(&503), "{statuses:?}");

    for (path, address) in paths.iter().zip([None, Some("192.0.2.1")]) {
        let mut other = Client::connect(site);
        other.forwarded_for = address;
        let answer = other.get(path);
        assert_eq!(answer.status, 202);
        assert!(answer.json()["ahead"].as_u64().unwrap() <= 2, "{}", answer.body);
    }
}

#[test]
fn a_class_behind_one_address_gets_all_its_reviews() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let slow = review_paths(&daemon, "SOLO size=15\n1\n2\n3\nRESIGN", 1);
    let paths = review_paths(&daemon, "SOLO\n1\n4\n2\n5\n3", 40);
    assert_eq!(get(site, &slow[0]).status, 202);
    for mut pupil in ask_together(&daemon, site, &paths) {
        assert!([200, 202].contains(&pupil.response().status));
    }
    for path in &paths {
        eventually("it is reviewed", || get(site, path).status == 200);
    }
}
