//! The page that shows games, in a real browser.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::http::get;
use crate::support::keys::{END, ENTER, HOME, LEFT, RIGHT};
use crate::support::runs::{command_of, report_of, tournament};
use crate::support::{Browser, Daemon, Running, Wire, eventually, field, new_database, noughts};

#[test]
fn the_page_follows_games_and_steps_through_one_by_keyboard() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    browser.open(site, "/");
    browser.await_text(&format!("nc localhost {}", daemon.port()));
    let mut players =
        Wire::meet([daemon.account("ann").0, daemon.account("ben").0], "rated clock=600");
    browser.await_count("#running .card", 1);
    browser.tab_to("#running .to-game");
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
    browser.await_true("location.hash == '#4'");
    let address = browser.evaluate("location.pathname + location.hash");
    browser.open(site, "/ratings");
    browser.await_true("document.querySelector('tbody .who')?.textContent == '1 ann 1662'");
    browser.open(site, address.as_str().unwrap());
    browser.await_text("Move 4 of 5");
    browser.evaluate("location.hash = '#2'");
    browser.await_text("Move 2 of 5");
    browser.go("back");
    browser.await_text("Move 4 of 5");
    browser.press(HOME);
    browser.press(" ");
    browser.await_count(".board .line", 1);

    browser.open(site, "/game/%ff/");
    browser.await_text("There is no such game");
    browser.open(site, "/play");
    browser.await_text("This page only shows games");
    browser.open(site, "/game/<img src=x>");
    browser.await_text("There is no such game");
}

#[test]
fn every_view_fits_a_phone_in_light_and_dark() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let mut wires = [(); 4].map(|()| daemon.client());
    wires[0].ask(&format!("NAME {}", "W".repeat(32)));
    let ultimate = wires[0].start("SOLO rules=ultimate opening=0,1;0,3;0,2;0,6;0,0");
    let wide = wires[1].start("SOLO size=4x26 rules=misere");
    wires[2].exchange("HOST cup players=2\nENTER cup", &["OK HOST", "OK ENTER"]);
    wires[3].ask("ENTER cup");
    browser.resize(360, 700);
    for (path, selector, count) in [
        ("/".into(), "#running .card", 3),
        (format!("/game/{ultimate}"), ".claim.X, .in-play", 9),
        (format!("/game/{wide}"), "svg[viewBox='0 0 26 4']", 1),
        ("/tournaments".into(), "a.card", 1),
        ("/ratings".into(), ".empty", 1),
        ("/tournament/cup".into(), "#standings tbody tr", 2),
        ("/tournament/cup?figures".into(), "#standings tbody tr", 2),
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
    browser.await_text("resigned (1)");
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
    let site = daemon.site();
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

#[test]
fn a_game_keeps_its_place_for_its_last_move_and_its_loser_is_named() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let [mut x, _o] = daemon.pair("strict");
    browser.open(site, "/");
    browser.await_count("#running .running", 1);
    x.ask("9 9");
    browser.await_count("#running .finished", 1);
    browser.tap("#finished .card");
    browser.await_text("guest-1 made an illegal move");
}

#[test]
fn long_names_are_whole_and_beside_their_scores_wherever_a_table_is_scrolled() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let mut host = daemon.client();
    host.ask("HOST cup players=30 games=1 rated");
    std::thread::scope(|scope| {
        for number in 0..30 {
            let (mut wire, _) = daemon.account(&format!("{}{number:02}", "W".repeat(30)));
            scope.spawn(move || {
                wire.send("ENTER cup");
                for _ in 0..29 {
                    wire.until("START");
                    wire.send("RESIGN");
                    wire.until("RESULT");
                    wire.send("AGAIN");
                }
            });
        }
    });

    let is_whole = "name => { const range = new Range(); range.selectNodeContents(name);
        const [text, room] = [range, name.closest('.card, .seat')].map(it => it.getBoundingClientRect());
        return text.left >= room.left && text.right <= room.right && text.right <= innerWidth }";
    for (width, height) in [(390, 844), (1280, 720)] {
        browser.resize(width, height);
        for (path, count) in [("/", 24), ("/ratings", 61), ("/tournament/cup?figures", 122)] {
            browser.open(site, path);
            let parts = ".game .name, .who .name, .who strong";
            browser.await_count(parts, count);
            browser.evaluate("document.querySelectorAll('.scroller').forEach(table => table.scrollTo(9999, 9999))");
            let all_whole = format!("[...document.querySelectorAll('{parts}')].every({is_whole})");
            assert_eq!(browser.evaluate(&all_whole), true, "{path} at {width}");
        }
        let top_of = |part| {
            format!("document.querySelector('#crosstable {part}').getBoundingClientRect().top")
        };
        browser.await_true(&format!(
            "Math.abs({} - {}) < 3",
            top_of("thead .cross"),
            top_of(".scroller")
        ));

        browser.await_count("#crosstable .overflows", 1);
        browser.tap("#crosstable tr:last-child .cross:nth-last-child(2) a");
        browser.await_count("#games .card", 1);
        browser.go("back");
        browser.await_true(
            "scrollY > 0 && document.querySelector('#crosstable .scroller').scrollTop > 0",
        );
    }
}

#[test]
fn a_clock_stands_still_while_its_player_is_not_back_after_a_restart() {
    let Some(browser) = Browser::start() else { return };
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let mut daemon = Daemon::on(&db, "--grace 0");
    let mut players =
        Wire::meet([daemon.account("ann").0, daemon.account("ben").0], "rated clock=600");
    Wire::play(&mut players, "5");
    daemon.stop();

    let mut daemon = Daemon::on(&db, "--http 0 --return-time 3000");
    browser.open(daemon.site(), "/");
    browser.tap("#running .card");
    browser.await_text("ben is away");
    let read =
        |part| browser.evaluate(&format!("document.querySelector('.to-move {part}').textContent"));
    let (clock, time_to_return) = (read(".clock"), read("small"));
    eventually("time has passed", || read("small") != time_to_return);
    assert_eq!(read(".clock"), clock);
}

/// An expression for the texts of all such elements, joined by commas.
fn texts(selector: &str) -> String {
    format!("[...document.querySelectorAll({selector:?})].map(it => it.textContent).join()")
}

/// An expression for whether all such elements end above the bottom of the window.
fn all_in_sight(selector: &str) -> String {
    format!(
        "[...document.querySelectorAll({selector:?})].every(it => it.getBoundingClientRect().bottom <= innerHeight)"
    )
}

fn ids_in(games: &Value) -> Vec<String> {
    games.as_array().unwrap().iter().map(|game| game["id"].as_str().unwrap().into()).collect()
}

/// Starts a game against oneself, plays `moves` and resigns. Returns the game's id.
fn resigned_solo(wire: &mut Wire, options: &str, moves: &[String]) -> String {
    let id = wire.start(&format!("SOLO {options}"));
    for cell in moves {
        wire.ask(cell);
    }
    wire.ask("RESIGN");
    id
}

#[test]
fn the_address_names_the_move_on_show() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    let mut players = daemon.pair("clock=600");
    let id = ids_in(&get(site, "/api/running").json()["games"]).remove(0);
    browser.open(site, &format!("/game/{id}"));
    browser.await_true("location.hash == '#0'");
    Wire::play(&mut players, "14");
    browser.await_true("location.hash == '#2'");

    // A reload goes on following the game.
    browser.go("refresh");
    browser.await_text("Move 2 of 2");
    Wire::play(&mut players, "253");
    browser.await_true("location.hash == '#5'");

    browser.evaluate(
        "void (window.seen = new Set(), new MutationObserver(() => seen.add(location.hash))
            .observe(document.querySelector('#ply'), { characterData: true, subtree: true }))",
    );
    browser.press(" ");
    browser.await_true("[...seen].join('') == '#0#1#2#3#4#5'");

    browser.tap("[data-action=review]");
    browser.await_true("location.hash == '#2' && document.activeElement.matches('.frame')");
    browser.press(END);
    browser.await_true("location.search + location.hash == '?review=#5'");
    browser.go("refresh");
    browser.await_count(".graph", 1);
    browser.await_text("Move 5 of 5");
}

#[test]
fn a_held_key_stays_within_safaris_limit_on_changes_of_address() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let id = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    browser.open(site, &format!("/game/{id}"));
    browser.await_text("Move 5 of 5");
    let changes = browser.evaluate(
        "(() => {
            let count = 0;
            const replace = history.replaceState.bind(history);
            history.replaceState = (...args) => (count++, replace(...args));
            const keys = Array(150).fill(['ArrowLeft', 'ArrowRight']).flat().concat('Home', 'ArrowRight');
            for (const key of keys) dispatchEvent(new KeyboardEvent('keydown', { key }));
            return count;
        })()",
    );
    assert!((1..100).contains(&changes.as_u64().unwrap()), "{changes}");
    browser.await_true("location.hash == '#1'");
}

#[test]
fn a_reload_during_a_held_key_lands_on_the_move_on_show() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let id = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    browser.open(site, &format!("/game/{id}"));
    browser.await_text("Move 5 of 5");
    // With the page's clock stopped, the address never catches up.
    let hash = browser.evaluate(
        "(() => {
            performance.now = () => 0;
            const keys = Array(30).fill(['ArrowLeft', 'ArrowRight']).flat().concat('Home', 'ArrowRight');
            for (const key of keys) dispatchEvent(new KeyboardEvent('keydown', { key }));
            return location.hash;
        })()",
    );
    assert_ne!(hash, "#1");
    browser.go("refresh");
    browser.await_text("Move 1 of 5");

    // A link leads to its own move, whatever was on show before.
    browser.open(site, "/ratings");
    browser.open(site, &format!("/game/{id}#3"));
    browser.await_text("Move 3 of 5");
}

#[test]
fn a_late_review_leaves_the_reader_in_place_and_takes_back_its_error() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    let id = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    browser.open(site, &format!("/game/{id}"));
    browser.evaluate(
        "void (window.realFetch = fetch.bind(window), window.fetch = (url, options) =>
            url.includes('/review') ? Promise.reject(new TypeError()) : realFetch(url, options))",
    );
    browser.tap("[data-action=review]");
    browser.await_text("cannot be reached");
    browser.press(LEFT);
    browser.evaluate("void (window.fetch = realFetch)");
    browser.await_true("location.search == '?review='");
    assert_eq!(browser.evaluate("location.hash"), "#4");
    assert_eq!(browser.evaluate("document.body.innerText.includes('cannot be reached')"), false);
}

#[test]
fn take_backs_push_no_game_out_of_a_list_and_are_not_counted() {
    for flags in ["--http 0", "--http 0 --db none"] {
        let (daemon, site) = Daemon::with_site(flags);
        let mut wire = daemon.client();
        wire.ask("NAME ann");
        let finished = resigned_solo(&mut wire, "", &[]);
        wire.start("SOLO");
        for _ in 0..210 {
            wire.ask("5");
            wire.ask("UNDO");
        }
        for (path, key) in
            [("overview", "finished"), ("games", "games"), ("players/ann/games", "games")]
        {
            let list = get(site, &format!("/api/{path}")).json();
            assert_eq!(ids_in(&list[key]), [finished.as_str()], "{path} with {flags}");
        }
        assert_eq!(get(site, "/api/overview").json()["games_finished"], 1);
    }
}

/// The ids on all pages of a list. `path` ends where a parameter may follow.
fn listed_at(site: SocketAddr, path: &str) -> Vec<String> {
    let mut page = get(site, path).json();
    let mut ids = ids_in(&page["games"]);
    while let Some(next) = page["next"].as_str() {
        page = get(site, &format!("{path}from={next}")).json();
        ids.extend(ids_in(&page["games"]));
    }
    ids
}

#[test]
fn finished_games_are_listed_by_their_end_across_pages_and_a_restart() {
    let (_folder, db) = new_database();
    for has_store in [true, false] {
        let mut daemon = match has_store {
            true => Daemon::on(&db, "--http 0 --grace 0"),
            false => Daemon::start("--http 0 --grace 0 --db none"),
        };
        let mut wires: Vec<Wire> = (0..30).map(|_| daemon.client()).collect();
        let mut ids = Vec::new();
        for (wire, side) in wires.iter_mut().zip(["X", "O"].iter().cycle()) {
            ids.push(wire.start(&format!("BOT random side={side}")));
        }
        for wire in wires.iter_mut().rev() {
            wire.send("RESIGN");
            wire.until("RESULT");
        }
        let check = |site| {
            for path in ["/api/games?", "/api/players/house-random/games?"] {
                assert_eq!(listed_at(site, path), ids, "{path}");
            }
        };
        check(daemon.site());
        if has_store {
            daemon.stop();
            let mut daemon = Daemon::on(&db, "--http 0");
            check(daemon.site());
        }
    }
}

#[test]
fn a_tournaments_games_are_listed_by_their_end_across_pages_and_a_restart() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--http 0 --grace 0");
    let mut host = daemon.client();
    host.ask("HOST cup players=52 games=1 turn=600");
    let mut wires: Vec<Wire> = (0..52).map(|_| daemon.client()).collect();
    for wire in &mut wires {
        wire.send("ENTER cup");
    }
    let mut games = BTreeMap::new();
    for wire in &mut wires {
        games.insert(wire.until("START").split(' ').nth(1).unwrap().to_string(), wire);
    }
    for wire in games.values_mut().rev() {
        wire.send("RESIGN");
        wire.until("RESULT");
    }
    let ids: Vec<String> = games.into_keys().collect();
    assert_eq!(ids.len(), 26);

    let path = "/api/tournaments/cup/games?";
    assert_eq!(listed_at(daemon.site(), path), ids);
    daemon.stop();
    let mut daemon = Daemon::on(&db, "--http 0");
    assert_eq!(listed_at(daemon.site(), path), ids);
}

#[test]
fn the_games_of_an_earlier_release_are_listed_by_their_end() {
    let (_folder, db) = new_database();
    let sql = rusqlite::Connection::open(&db).unwrap();
    sql.execute_batch(include_str!("formats/2.sql")).unwrap();
    sql.execute("UPDATE games SET ended_ms = 9000000000000000 - id % 1000000", []).unwrap();
    drop(sql);

    let mut daemon = Daemon::on(&db, "--http 0");
    let ids = ids_in(&get(daemon.site(), "/api/games").json()["games"]);
    assert!(ids.len() > 1 && ids.is_sorted(), "{ids:?}");
}

#[test]
fn the_next_page_of_live_games_begins_after_the_last_on_show() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let mut wires: Vec<Wire> = (0..25).map(|_| daemon.client()).collect();
    let ids: Vec<String> = wires.iter_mut().map(|wire| wire.start("SOLO clock=600")).collect();
    browser.open(site, "/live");
    browser.await_count("#games .running", 24);
    // With the page's clock stopped, a finished game keeps its place for good.
    browser.evaluate("void (performance.now = () => 0)");
    wires[0].ask("RESIGN");
    browser.await_count("#games .finished", 1);
    browser.tap(".pages a");
    browser.await_count(&format!("#games [data-key='{}']", ids[24]), 1);
}

#[test]
fn tied_players_share_a_place_in_every_table() {
    let Some(browser) = Browser::start() else { return };
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--http 0");
    let site = daemon.site();
    for names in [["ann", "ben"], ["cy", "di"]] {
        let mut players = Wire::meet(names.map(|name| daemon.account(name).0), "rated");
        Wire::play_to_a_win(&mut players);
    }
    // A difference too small to show breaks no tie.
    let nudge = "UPDATE ratings SET rating = rating + 0.01 WHERE name = 'cy'";
    assert_eq!(rusqlite::Connection::open(&db).unwrap().execute(nudge, []), Ok(1));
    browser.open(site, "/ratings");
    browser.await_true(&format!("{} == '1,1,3,3'", texts("tbody .place")));
    for (name, rank) in [("ann", 1), ("cy", 1), ("ben", 3), ("di", 3)] {
        assert_eq!(get(site, &format!("/api/players/{name}")).json()["ratings"][0]["rank"], rank);
    }

    let mut wires = [(); 2].map(|()| daemon.client());
    wires[0].exchange("HOST cup players=2\nENTER cup", &["OK HOST", "OK ENTER"]);
    wires[1].ask("ENTER cup");
    browser.open(site, "/tournament/cup?figures");
    browser.await_true(&format!("{} == '1,1,1,1'", texts("tbody .place")));
}

#[test]
fn games_that_were_forfeited_unplayed_are_accounted_for() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--http 0");
    let mut wires = ["ann", "ben"].map(|name| daemon.account(name).0);
    wires[0].exchange("HOST cup players=2 games=4\nENTER cup", &["OK HOST", "OK ENTER"]);
    wires[1].start("ENTER cup");
    wires[1].ask("WITHDRAW cup");
    browser.open(site, "/tournament/cup?figures");
    browser.await_text("; 3 unplayed");
    browser.tap("#crosstable .ahead a");
    browser.await_text("ben forfeited 3 games of this tournament unplayed");
}

#[test]
fn a_given_opening_is_marked_and_not_blamed_even_after_a_restart() {
    let Some(browser) = Browser::start() else { return };
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--grace 0");
    // O's move in this opening loses.
    let moves = ["0 0", "2 2", "2 0"].map(String::from);
    let id = resigned_solo(&mut daemon.client(), "opening=1,1;0,1", &moves);
    daemon.stop();

    let mut daemon = Daemon::on(&db, "--web 0");
    browser.open(daemon.site(), &format!("/game/{id}?review#2"));
    browser.await_text("O's 0 1 was part of the given opening.");
    browser.await_count(".board .given", 2);
    assert_eq!(
        browser.evaluate("document.querySelector('.slips [data-to=\"2\"], .board .slip')"),
        Value::Null
    );
}

#[test]
fn many_mistakes_leave_the_step_buttons_beside_the_board() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    // Each side leaves a row of four unfinished, and so misses a win with every later move.
    let mut moves: Vec<String> =
        (0..4).flat_map(|col| [0, 2].map(|row| format!("{row} {col}"))).collect();
    moves.extend(
        [5, 8, 11, 14].iter().flat_map(|row| (0..14).map(move |col| format!("{row} {col}"))),
    );
    let id = resigned_solo(&mut daemon.client(), "size=15 k=5", &moves);
    browser.resize(390, 844);
    browser.open(site, &format!("/game/{id}?review"));
    browser.await_true("document.querySelectorAll('.slips button').length > 40");
    for (width, height) in [(375, 667), (667, 375), (390, 844), (1024, 768)] {
        browser.resize(width, height);
        browser.await_true(&all_in_sight(".steps, .comment"));
        browser.await_true(&all_in_sight(".frame"));
    }
}

#[test]
fn a_phone_shows_the_verdict_on_a_move_with_the_board_and_the_step_buttons() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    let mut players = [daemon.account(&"W".repeat(32)).0, daemon.account("ben").0];
    players = Wire::meet(players, "");
    let id = field(&Wire::play_to_a_win(&mut players), "game");
    browser.resize(375, 667);
    browser.open(site, &format!("/game/{id}"));
    browser.tap("[data-action=review]");
    browser.await_text("The turning point.");
    assert_eq!(browser.evaluate("scrollY"), 0);
    assert_eq!(browser.evaluate(&all_in_sight(".frame, .steps, .comment")), true);
}

pub fn site_of(run: &Running) -> SocketAddr {
    eventually("it names its page", || run.stderr().contains("/\n"));
    run.stderr().split("http://").nth(1).unwrap().split('/').next().unwrap().parse().unwrap()
}

#[test]
fn the_page_of_a_run_ends_on_its_final_table() {
    let Some(browser) = Browser::start() else { return };
    for path in ["/", "/tournament/tournament"] {
        let folder = TempDir::new().unwrap();
        let gate = folder.path().join("gate");
        let script = format!(
            "until test -e {}; do sleep 0.05; done; exec {}",
            gate.display(),
            command_of("native.py perfect")
        );
        let mut command = noughts(
            "tournament --house random --house easy --games 4 --turn 60 --start-time 60 --http 0",
        );
        let mut run = Running::start(
            command.arg(format!("--bot=gated=sh -c {}", shell_words::quote(&script))),
        );
        browser.open(site_of(&run), path);
        browser.await_count(".badge.running", 1);
        std::fs::write(gate, "").unwrap();
        assert_eq!(run.finish().code, Some(0));
        browser.await_text("The run has ended");
        browser.await_text("12 of 12 games");
        browser.await_count(".badge.finished", 1);
        browser.click("#standings a");
        browser.await_count("#standings tbody tr", 3);
    }
}

/// A run of two entries that never ends, because one of them never starts to answer.
fn stalled_run() -> Running {
    let mut command = noughts("tournament --house random --turn 600 --start-time 600 --http 0");
    Running::start(command.arg("--bot=silent=sleep 600"))
}

#[test]
fn the_page_of_a_run_says_that_it_was_interrupted() {
    let Some(browser) = Browser::start() else { return };
    // The server goes so soon after Ctrl-C that a page may or may not get the last table.
    for gets_last_table in [false, true] {
        let mut run = stalled_run();
        browser.open(site_of(&run), "/tournament/tournament");
        browser.await_count(".badge.running", 1);
        if gets_last_table {
            browser.evaluate(
                "void (window.realFetch = fetch.bind(window), window.fetch = async (...args) => {
                    const table = await (await realFetch(...args)).json();
                    return Response.json({ ...table, state: 'abandoned' });
                })",
            );
            browser.await_text("This run was stopped before all its games were played.");
        }
        run.signal(Signal::INT);
        assert_eq!(run.finish().code, Some(130));
        browser.await_true("offline.textContent.includes('stopped')");
        if gets_last_table {
            browser.await_text("The run was stopped early.");
        }
    }
}

#[test]
fn the_live_standings_of_a_run_name_a_crash_as_its_report_does() {
    let Some(browser) = Browser::start() else { return };
    let flags = "--house perfect --games 4 --turn 30 --concurrency 1 --http 0";
    let folder = TempDir::new().unwrap();
    let gate = folder.path().join("gate");
    let script = format!(
        "until test -e {}; do sleep 0.05; done; exec {}",
        gate.display(),
        command_of("native.py tired")
    );
    let mut command = tournament(&format!("{flags} --start-time 60"), &[]);
    command.arg(format!("--bot=ann=sh -c {}", shell_words::quote(&script)));
    let mut run = Running::start(command.arg("--out").arg(folder.path().join("out")));
    browser.open(site_of(&run), "/tournament/tournament");
    browser.await_count(".badge.running", 1);
    std::fs::write(gate, "").unwrap();
    run.finish();
    browser.await_text("The run has ended");
    let forfeits = texts("#standings td.left");
    let live = browser.evaluate(&forfeits);
    assert!(live.as_str().unwrap().contains("crashed ("), "{live}");

    browser.open_file(&folder.path().join("out/report/index.html"));
    browser.await_text("Results");
    assert_eq!(browser.evaluate(&forfeits), live);
}

#[test]
fn a_report_shows_the_tie_break_and_explains_its_tiers() {
    let Some(browser) = Browser::start() else { return };
    let folder = TempDir::new().unwrap();
    let flags = format!(
        "--house random --house easy --house perfect --games 6 --out {}",
        folder.path().display()
    );
    let report = report_of(&mut tournament(&flags, &[]));
    let rows = report["standings"].as_array().unwrap();
    let mut tie_breaks = Vec::new();
    for row in rows {
        let mut sum = 0.0;
        for (score, opponent) in row["against"].as_array().unwrap().iter().zip(rows) {
            sum += score["points"].as_f64().unwrap_or(0.0) * opponent["points"].as_f64().unwrap();
        }
        tie_breaks.push(sum.to_string());
    }

    browser.open_file(&folder.path().join("report/index.html"));
    browser.await_text("Entrants in the same tier are too close to rank");
    let headings = browser.evaluate(&texts("#standings thead th:not(.who)"));
    assert!(headings.as_str().unwrap().starts_with("Tie-break,Elo,Tier,"), "{headings}");
    assert_eq!(browser.evaluate(&texts("#standings .who + td")), tie_breaks.join(","));
}

#[test]
fn a_report_says_what_happened_and_lists_each_entrys_losses() {
    let Some(browser) = Browser::start() else { return };
    let folder = TempDir::new().unwrap();
    let flags = format!(
        "--house perfect --games 4 --turn 30 --concurrency 1 --out {}",
        folder.path().display()
    );
    report_of(&mut tournament(&flags, &[("ann", "native.py tired")]));
    browser.open_file(&folder.path().join("report/index.html"));
    browser.await_text("crashed (");
    browser.tap("#standings a[href='?player=ann']");
    browser.await_text("Its losses");
    browser.await_count("#games .card", 4);
    browser.await_text("X crashed");

    // A double forfeit needs both programs to fail as they start, so one is written into the file.
    let file = folder.path().join("report/games/1.js");
    let double = "Object.assign(games[0], { result: 'NONE', reason: 'timeout', moves: [], given: 0, causes: { X: 'hung', O: 'crashed' } });";
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + double).unwrap();
    browser.go("refresh");
    browser.await_text("Both forfeit: X did not answer and O crashed, before any move was played");
}

#[test]
fn a_projector_shows_thirty_entrants_and_a_row_of_live_boards() {
    let Some(browser) = Browser::start() else { return };
    let (daemon, site) = Daemon::with_site("--web 0");
    let mut wires: Vec<Wire> = (0..30).map(|_| daemon.client()).collect();
    wires[0].ask("HOST cup players=30 turn=600");
    for wire in &mut wires {
        wire.ask("ENTER cup");
    }
    for (width, height) in [(1024, 768), (1280, 720), (1920, 1080)] {
        browser.resize(width, height);
        browser.open(site, "/tournament/cup");
        browser.await_count("#standings tbody tr", 30);
        assert_eq!(browser.evaluate(&all_in_sight("#standings tr")), true, "at {width}");
        browser.await_count("#standings .overflows", 0);
        browser.open(site, "/");
        browser.await_count("#running .card:first-child", 1);
        assert_eq!(
            browser.evaluate(&all_in_sight("#running .card:first-child")),
            true,
            "at {width}"
        );
    }
}
