//! The page that shows games, in a real browser.

use serde_json::json;
use tempfile::TempDir;

use crate::support::keys::{END, ENTER, HOME, LEFT, RIGHT};
use crate::support::{Browser, Daemon, Wire, eventually, field};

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
        for (path, count) in [("/", 24), ("/ratings", 61), ("/tournament/cup", 122)] {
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
