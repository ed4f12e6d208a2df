//! Ladders, and the history of a daemon's tournaments, over a real store.

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::http::get;
use crate::support::{Browser, Daemon, Wire, eventually, field, noughts, run};

/// Has two accounts play one game on the ladder `top`, which the first resigns.
fn play_on_ladder(wires: &mut [Wire; 2]) -> String {
    for wire in wires.iter_mut() {
        wire.send("ENTER top");
    }
    wires[0].until("START");
    wires[0].send("RESIGN");
    wires[1].until("RESULT");
    wires[0].until("RESULT")
}

fn names(list: &Value) -> Vec<String> {
    list["tournaments"]
        .as_array()
        .unwrap()
        .iter()
        .map(|summary| summary["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_ladder_outlives_a_kill_and_the_pruning_of_its_games_and_stays_out_of_the_pools() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("ladder.db");
    let mut daemon = Daemon::on(&db, "--keep-games 1");
    let [(mut ann, login), (ben, _)] = ["ann", "ben"].map(|name| daemon.account(name));
    ann.exchange("HOST top ladder", &["OK HOST top"]);
    let mut wires = [ann, ben];
    assert_eq!(field(&play_on_ladder(&mut wires), "rating"), "1338");
    let rating = field(&play_on_ladder(&mut wires), "rating");
    daemon.process.signal(Signal::KILL);
    daemon.process.finish();

    let mut daemon = Daemon::on(&db, "--registration closed --http 0");
    let (site, mut ann) = (daemon.site(), daemon.client());
    ann.exchange(
        &format!("REGISTER cy\n{login}\nRATING\nTOP"),
        &["ERR denied", "OK LOGIN", "OK RATING", "OK TOP"],
    );
    ann.send("STANDINGS top");
    assert!(
        ann.until("STANDING 2 ann").contains(&format!("forfeits=resign:2 rating={rating} rd="))
    );
    ann.expect(&["OK STANDINGS top state=running played=2 games=2"]);

    let on_ladder = &get(site, "/api/players/ANN").json()["ladders"][0];
    assert_eq!(
        ["rank", "of", "provisional"].map(|key| on_ladder[key].clone()),
        [json!(2), json!(2), json!(true)]
    );
    assert_eq!(on_ladder["history"][0]["rating"], 1338);
    for path in [
        "players/ann/games",
        "tournaments/top/games",
        "tournaments/top/games?player=ben&opponent=ann",
    ] {
        assert_eq!(
            get(site, &format!("/api/{path}")).json()["games"].as_array().unwrap().len(),
            1,
            "{path}"
        );
    }
    assert_eq!(get(site, "/api/players/nobody").status, 404);

    ann.exchange("AGAIN", &["OK AGAIN", "WAITING"]);
    assert_eq!(run(noughts("hosted end top --db").arg(&db), "").code, Some(0));
    ann.expect(&["FINISHED top place=2"]);
    eventually("the end is saved", || {
        run(noughts("hosted list --db").arg(&db), "").stdout.contains("finished   ladder")
    });
    assert!(run(noughts("hosted end top --db").arg(&db), "").stderr.contains("already finished"));
    let unknown = run(noughts("hosted end other --db").arg(&db), "");
    assert!(unknown.stderr.contains("no tournament named other. No tournament was ended"));
}

#[test]
fn every_tournament_is_listed_page_by_page_and_keeps_its_address_across_a_restart() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("history.db");
    let mut daemon = Daemon::on(&db, "");
    let (mut ann, _) = daemon.account("ann");
    ann.exchange("HOST lasting ladder\nHOST cup\nEND cup", &["OK HOST", "OK HOST", "OK END"]);
    let first = field(&ann.ask("STANDINGS cup"), "id");
    for options in [""; 60].into_iter().chain(["room=den"]) {
        ann.exchange(&format!("HOST cup {options}\nEND cup"), &["OK HOST", "OK END"]);
    }
    daemon.stop();

    let mut daemon = Daemon::on(&db, "--http 0");
    let (site, mut listed, mut query) = (daemon.site(), Vec::new(), String::new());
    loop {
        let page = get(site, &format!("/api/tournaments{query}")).json();
        listed.extend(names(&page));
        let Some(next) = page["next"].as_str() else { break };
        query = format!("?from={next}");
    }
    assert_eq!((listed[0].as_str(), listed.len()), ("lasting", 62));
    assert_eq!(get(site, &format!("/api/tournaments/cup/{first}")).json()["id"], first);
    assert_eq!(get(site, &format!("/api/tournaments/lasting/{first}")).status, 404);
    let newest = get(site, "/api/tournaments/cup").json();
    assert!(newest["id"].is_string() && newest["id"] != first && newest["date"].is_string());
    assert_eq!(field(&daemon.client().ask(&format!("STANDINGS cup id={first}")), "id"), first);
}

#[test]
fn a_name_on_the_page_leads_to_its_ratings_and_its_games() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    let mut wires = ["ann", "ben"].map(|name| daemon.account(name).0);
    wires[0].exchange("HOST top ladder", &["OK HOST"]);
    play_on_ladder(&mut wires);

    browser.open(site, "/tournaments");
    browser.tap("a.card");
    browser.await_text("1662?");
    browser.tap("#standings .to-player");
    browser.await_text("place 1 of 2");
    browser.await_count(".history polyline", 1);
    browser.tap("#games .to-player[href$='ann']");
    browser.await_text("place 2 of 2");
}
