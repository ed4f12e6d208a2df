//! A tournament that is opened, run and played in browsers alone.

use std::net::SocketAddr;

use rustix::process::Signal;
use serde_json::json;

use crate::support::http::get;
use crate::support::{Browser, Daemon, Wire, eventually, new_database};

/// Gives a field of the host's form a value, as typing or choosing would.
fn fill(host: &Browser, name: &str, value: &str) {
    let field = format!("document.querySelector('#hosting [name={name}]')");
    host.await_true(&format!("{field} !== null"));
    host.evaluate(&format!(
        "({field}.value = {value:?}, {field}.dispatchEvent(new Event('input', {{ bubbles: true }})))"
    ));
}

fn at_the_form(site: SocketAddr) -> Option<Browser> {
    let host = Browser::start()?;
    host.resize(1280, 720);
    host.open(site, "/tournaments");
    host.follow("main a[href='/play?host']");
    host.await_text("Require accounts");
    Some(host)
}

/// Opens the link of the QR code on a phone, and types a name.
fn join(site: SocketAddr, name: &str) -> Browser {
    let phone = Browser::start().unwrap();
    phone.resize(390, 844);
    phone.open(site, "/play?enter=club");
    phone.await_true("document.querySelector('.join-card details')?.hidden === false");
    phone.tab_to("[data-key=name] input");
    phone.press(name);
    phone.tap("[data-action=accept]");
    phone
}

fn click_twice(browser: &Browser, selector: &str) {
    browser.click(selector);
    browser.click(&format!("{selector}.danger"));
}

fn resign_next_game(player: &Browser) {
    click_twice(player, "[data-action=resign]");
    player.await_text("You resigned.");
}

fn assert_needs_no_scrolling(browser: &Browser) {
    let overflowing = "[document.documentElement, ...document.querySelectorAll('.columns > *, .scroller')]
        .filter(part => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1)
        .map(part => `${part.id || part.className} by ${part.scrollHeight - part.clientHeight} at ${innerWidth}`)";
    assert_eq!(
        browser.evaluate(overflowing),
        json!([]),
        "{}",
        browser.evaluate("document.querySelector('h1').innerText")
    );
}

#[test]
fn an_evening_of_accounts_has_a_late_arrival_a_dropout_and_a_restart() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--web 0 --grace 0");
    let site = daemon.site();
    let Some(host) = at_the_form(site) else { return };
    host.await_text("16 people play about 96 games");
    fill(&host, "title", "club");
    host.click("#hosting [name=accounts]");
    fill(&host, "own", "hana");
    host.click("[data-action=host]");
    host.await_text("Nobody has joined yet");

    let [ann, ben] = ["ann", "ben"].map(|name| {
        let phone = join(site, name);
        phone.await_text("Waiting for the host to begin");
        phone
    });
    ann.await_count("[data-action=begin], [data-action=end], [data-action=remove]", 0);
    host.await_count("#arrivals li", 2);
    host.go("refresh");
    host.click(".host-controls [data-action=enter]");
    host.await_count("#arrivals li", 3);
    host.click("[data-action=begin]");

    // Round 1: ann plays ben, and the host has the bye.
    host.await_text("You have a bye in round 1 of 3");
    host.await_count("#in-play .game", 1);
    assert_needs_no_scrolling(&host);
    let cy = join(site, "cy");
    cy.await_text("Waiting for the next round");

    daemon.process.signal(Signal::KILL);
    daemon.process.finish();
    ann.await_text("Reconnecting");
    let _daemon = Daemon::on(&db, &format!("--web {site}"));
    ann.tap(".legal[data-cell='1,1']");
    ben.await_true("document.title.startsWith('Your move')");
    resign_next_game(&ben);
    resign_next_game(&ben);
    ann.await_text("You are 1st of 4, with 2 points.");

    // Round 2: ann plays the host, and ben goes home in the middle of his game with cy.
    cy.await_count(".cells", 1);
    drop(ben);
    host.await_count(".cells", 1);
    host.click("#entrants summary");
    click_twice(&host, "[data-action=remove][data-name=ben]");
    cy.await_text("You are joint 1st of 4, with 2 points.");
    cy.await_text("Waiting for the next round");
    resign_next_game(&host);
    host.await_true("!!document.querySelector('[data-action=resign]')");
    click_twice(&host, "[data-action=end]");

    cy.await_text("Ended early");
    ann.await_text("You are 1st of 4, with 3 points.");
    host.await_text("ended early");
    host.await_true(
        "document.querySelector('#winners .place-1')?.innerText.includes('ann') === true",
    );
    assert_needs_no_scrolling(&host);
    let file = host.evaluate("document.querySelector('a[download]').pathname");
    let csv = get(site, file.as_str().unwrap()).body;
    assert!(
        csv.starts_with("place,name,points,") && csv.contains("\n1,ann,3.0,3,3,0,0,0,none,"),
        "{csv}"
    );
    assert!(
        !host
            .evaluate("document.querySelector('#standings').innerText")
            .to_string()
            .contains("Buchholz")
    );
    host.follow("a[href$='?figures']");
    host.await_text("Buchholz");
    host.await_text("Tier");
}

#[test]
fn a_guest_is_still_the_host_in_a_new_tab_and_after_a_restart_guests_see_the_standings_and_why() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--web 0 --grace 0");
    let site = daemon.site();
    let Some(host) = at_the_form(site) else { return };
    fill(&host, "title", "club");
    fill(&host, "format", "round-robin");
    host.click("[data-action=host]");
    host.await_count("#entry-link", 1);
    host.open(site, "/tournament/club");
    let zoe = join(site, "Zoë");
    let mut rival = daemon.client();
    rival.exchange(
        "NAME rex\nENTER club\nBEGIN club",
        &["OK NAME", "OK ENTER", "WAITING", "ERR denied"],
    );
    host.await_count("#arrivals li", 2);
    host.follow("#manage");
    zoe.evaluate("void (navigator.vibrate = () => (window.hasShaken = true))");
    host.click("[data-action=begin]");

    rival.until("START");
    zoe.await_true("window.hasShaken === true");
    rival.send("RESIGN");
    zoe.await_text("Next: rex");
    zoe.await_text("rex is not here yet");
    host.await_text("Waiting for rex.");

    daemon.stop();
    let _daemon = Daemon::on(&db, &format!("--web {site}"));
    for browser in [&zoe, &host] {
        browser.await_text("The server restarted, which ends a tournament that has guests.");
    }
    zoe.await_text("You are 1st of 2, with 1 point.");
    host.await_count("#standings tbody tr", 2);
}

#[test]
fn a_projector_needs_no_scrolling_in_any_format_or_state() {
    let Some(projector) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0 --public-url http://club.example");
    for (name, entrants) in [("swiss", 16), ("knockout", 32), ("round-robin", 60)] {
        let mut host = daemon.client();
        host.ask(&format!("HOST {name} {name} turn=600 size=9"));
        let enter = |number| {
            let mut wire = daemon.client();
            wire.exchange(
                &format!("NAME {name}_player_{number}\nENTER {name}"),
                &["OK NAME", "OK ENTER"],
            );
            wire
        };
        let mut wires: Vec<Wire> = (0..entrants).map(enter).collect();
        let look = |selector: &str| {
            for (width, height) in [(1024, 768), (1280, 720), (1920, 1080)] {
                projector.resize(width, height);
                projector.open(site, &format!("/tournament/{name}"));
                projector.await_true(&format!("!!document.querySelector({selector:?})"));
                assert_needs_no_scrolling(&projector);
            }
        };
        look(".open .qr");
        host.ask(&format!("BEGIN {name}"));
        look("#in-play .game:nth-child(8)");
        wires[0].send("RESIGN");
        wires[0].until("RESULT");
        host.ask(&format!("END {name}"));
        eventually("it is over", || {
            get(site, &format!("/api/tournaments/{name}")).json()["cause"] == "ended"
        });
        look("#winners");
    }
}
