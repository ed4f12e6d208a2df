//! Whole games at `/play`, by touch and by keyboard.

use std::net::SocketAddr;
use std::process::Command;

use crate::support::keys::{DOWN, ENTER, HOME, RIGHT, UP};
use crate::support::{
    Browser, Daemon, Running, Wire, field, is_installed, new_database, project_file, run,
};

const LONG_NAME: &str = "Year9_Computing_WWWWWWWWWWWWWWWW";

fn at_the_menu(site: SocketAddr, (width, height): (u32, u32)) -> Option<Browser> {
    let browser = Browser::start()?;
    browser.resize(width, height);
    browser.open(site, "/play");
    browser.await_text("Playing as guest-");
    Some(browser)
}

fn phone(site: SocketAddr) -> Option<Browser> {
    at_the_menu(site, (390, 844))
}

fn laptop(site: SocketAddr) -> Option<Browser> {
    at_the_menu(site, (1280, 720))
}

fn tap_action(browser: &Browser, action: &str) {
    browser.tap(&format!("[data-action={action}]"));
}

fn press_on(browser: &Browser, selector: &str) {
    browser.tab_to(selector);
    browser.press(ENTER);
}

fn tap_cell(browser: &Browser, cell: &str) {
    browser.tap(&format!(".legal[data-cell='{cell}']"));
}

/// Steers from the board's first cell, which has the focus, and takes a cell of 3x3.
fn type_cell(browser: &Browser, row: usize, col: usize) {
    browser.await_text("Your move");
    browser.press(&[UP, UP, HOME, &DOWN.repeat(row), &RIGHT.repeat(col), ENTER].concat());
    browser.await_count(&format!(".legal[data-cell='{row},{col}']"), 0);
}

/// Types a name, and sends it with the button of this command.
fn give_name(browser: &Browser, name: &str, command: &str) {
    browser.tab_to("[data-key=name] input");
    browser.press(name);
    press_on(browser, &format!("[value={command}]"));
    browser.await_text(&format!("as {name}"));
}

fn assert_fits(browser: &Browser) {
    let fits = "document.documentElement.scrollWidth <= innerWidth
        && [...document.querySelectorAll('.seat, .head')].every(part => part.scrollWidth <= part.clientWidth)";
    assert_eq!(browser.evaluate(fits), true);
}

#[test]
fn a_phone_beats_netcat_through_a_reload_and_is_asked_for_a_rematch() {
    let (daemon, site) = Daemon::with_site("--web 0 --pair-delay 0.05");
    let Some(browser) = phone(site).filter(|_| is_installed("nc")) else { return };
    give_name(&browser, LONG_NAME, "NAME");
    tap_action(&browser, "anyone");
    browser.await_text("Waiting for whoever comes");

    let mut netcat = Running::start(Command::new("nc").args(["127.0.0.1", &daemon.port()]));
    netcat.until(&format!("against {LONG_NAME}"));
    for (own, theirs) in [("0,0", "4\n"), ("0,1", "5\n")] {
        tap_cell(&browser, own);
        netcat.until("Your move");
        browser.go("refresh");
        netcat.until("X is back");
        netcat.type_in(theirs);
    }
    tap_cell(&browser, "0,2");
    browser.await_text("You win!");
    browser.await_count(".board .line", 1);
    assert_fits(&browser);

    netcat.until("Play again?");
    netcat.type_in("y\n");
    browser.await_text("wants another game");
    tap_action(&browser, "again");
    netcat.until("You are X");
    browser.await_text("Won 1 · Drawn 0 · Lost 0");
}

#[test]
fn a_keyboard_draws_with_the_perfect_house_by_its_hints_after_taking_a_move_back() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = laptop(site) else { return };
    press_on(&browser, "[data-level=perfect]");
    type_cell(&browser, 0, 1);
    browser.await_true(
        "/You took row 0, column 1. house-perfect took .* Your move/.test(announcer.textContent)",
    );
    browser.await_count("[role=grid] [aria-label='row 0, column 1, X']", 1);
    press_on(&browser, "[data-action=undo]");

    for turn in 0..5 {
        browser.await_count(".board .mark", 2 * turn);
        press_on(&browser, "[data-action=hint]");
        browser.await_text("With best play this is a draw");
        browser.press(ENTER);
    }
    browser.await_text("A draw");
    press_on(&browser, "[data-action=again]");
    browser.await_count(".board .mark.X", 1);
    browser.await_count(".legal", 8);
}

#[test]
fn a_thumb_aims_before_it_moves_on_a_large_board_and_the_server_says_what_is_legal() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = phone(site) else { return };
    browser.tap("label:has([value=five])");
    browser.tap("[data-level=random]");
    tap_cell(&browser, "7,7");
    browser.await_text("Take 7 7");
    browser.await_count(".board .mark", 0);
    browser.tap("[data-arrow=ArrowRight]");
    tap_action(&browser, "confirm");
    browser.await_count("[aria-label='row 7, column 8, X']", 1);
    assert_fits(&browser);

    tap_action(&browser, "resign");
    tap_action(&browser, "leave");
    browser.tap("label:has([value=ultimate])");
    browser.await_count("[data-level=perfect]", 0);
    browser.tap("[data-level=random]");
    browser.await_count(".legal", 81);
    tap_cell(&browser, "0,4");
    browser.await_count(".board .mark", 2);
    browser.await_true("[8, 9].includes(document.querySelectorAll('.legal').length)");
    browser.await_count(".in-play", 1);
    browser.await_text("Win three small boards in a row");
    browser.tap("[data-cell='0,4']");
    browser.await_text("That cell is taken.");
}

#[test]
fn two_browsers_meet_by_a_link_and_their_rated_game_outlasts_a_restart() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--web 0 --grace 0");
    let site = daemon.site();
    let (Some(ann), Some(ben)) = (phone(site), laptop(site)) else { return };
    give_name(&ann, "ann", "REGISTER");
    give_name(&ben, LONG_NAME, "REGISTER");

    ann.tap("[name=rated]");
    tap_action(&ann, "friend");
    ann.await_count("#invitation", 1);
    ann.open(site, "/");
    ann.tap("#reminder a");
    ann.await_count("#invitation", 1);
    let link = ann.evaluate("invitation.value");
    ben.open(site, link.as_str().unwrap().strip_prefix(&format!("http://{site}")).unwrap());
    ben.await_text("Logged in as");
    press_on(&ben, "[data-action=accept]");

    tap_cell(&ann, "0,0");
    type_cell(&ben, 1, 0);
    ann.await_text("Your move");
    daemon.stop();
    ann.await_count("#offline:not(:empty)", 1);
    let _daemon = Daemon::on(&db, &format!("--web {site}"));
    for browser in [&ann, &ben] {
        browser.await_count("#offline:empty", 1);
        assert_fits(browser);
    }
    tap_cell(&ann, "0,1");
    type_cell(&ben, 1, 1);
    tap_cell(&ann, "0,2");
    ann.await_text("Your rating is 1662");
    ben.await_text("ann wins");
    tap_action(&ann, "leave");
    ben.await_text("ann has left");
}

#[test]
fn a_browser_enters_a_tournament_from_its_page_and_plays_it_to_the_end() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = phone(site) else { return };
    let mut rival = daemon.client();
    rival.exchange("HOST cup players=2\nENTER cup", &["OK HOST", "OK ENTER"]);
    browser.open(site, "/tournament/cup");
    browser.tap("main a[href^='/play']");
    browser.tab_to("[data-key=name] input");
    browser.press("zoe");
    tap_action(&browser, "accept");
    assert!(rival.until("START").contains(" zoe "));
    browser.await_count(".cells", 1);

    browser.open(site, "/");
    rival.until("AWAY");
    browser.await_text("is running.");
    browser.tap("#reminder a");
    rival.until("BACK");
    rival.send("RESIGN\nAGAIN");
    rival.until("START");
    rival.send("RESIGN");
    browser.await_text("cup is over.");
    browser.await_text("You are 1st of 2, with 2 points.");
}

#[test]
fn a_double_tap_does_not_confirm_what_it_has_asked() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = phone(site) else { return };
    let mut other = daemon.client();
    other.exchange("PLAY", &["OK PLAY", "WAITING"]);
    tap_action(&browser, "anyone");
    browser.await_count(".cells", 1);
    browser.evaluate(
        "[1, 2].map(detail => document.querySelector('[data-action=resign]')
            .dispatchEvent(new MouseEvent('click', { bubbles: true, detail })))",
    );
    browser.await_text("Really resign?");
    other.send("5");
    tap_cell(&browser, "0,0");
    other.until("MOVED O");
}

#[test]
fn the_manuals_bot_plays_from_a_browsers_console() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = Browser::start() else { return };
    let manual = include_str!("../../protocol.md");
    let script = manual.split("```js\n").nth(1).unwrap().split("```").next().unwrap();
    browser.open(site, "/");
    browser.evaluate(&format!("(() => {{ {script} }})()"));
    crate::support::eventually("it has finished a game", || daemon.count("finished") == 1);
    assert_eq!(daemon.count("errors"), 0);
}

#[test]
fn the_pages_state_machine_keeps_its_promises() {
    if is_installed("node") {
        let tests = project_file("tests/page/play.test.js");
        let finished = run(Command::new("node").arg("--test").arg(tests), "");
        assert_eq!(finished.code, Some(0), "{}", finished.stdout);
    }
}

#[test]
fn a_result_and_its_rating_are_found_after_a_restart_of_the_daemon() {
    let (_folder, db) = new_database();
    let mut daemon = Daemon::on(&db, "--web 0 --grace 0");
    let site = daemon.site();
    let Some(browser) = laptop(site) else { return };
    give_name(&browser, "ann", "REGISTER");
    browser.tap("[name=rated]");
    tap_action(&browser, "anyone");
    let (mut ben, _) = daemon.account("ben");
    ben.send("PLAY rated");
    browser.await_count(".cells", 1);
    browser.open(site, "/ratings");
    ben.until("AWAY");
    ben.send("RESIGN");
    ben.until("RESULT");
    daemon.stop();

    let _daemon = Daemon::on(&db, &format!("--web {site}"));
    browser.await_text("Your game against ben is over.");
    browser.tap("#reminder a");
    browser.await_text("ben resigned. Your rating is 1662.");
}

#[test]
fn two_accounts_that_both_reload_after_a_game_still_have_each_other_and_their_score() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let (Some(ann), Some(ben)) = (laptop(site), laptop(site)) else { return };
    for (browser, name) in [(&ann, "ann"), (&ben, "ben")] {
        give_name(browser, name, "REGISTER");
        tap_action(browser, "anyone");
    }
    tap_action(&ben, "resign");
    tap_action(&ben, "resign");
    ann.await_text("You win!");
    for browser in [&ann, &ben] {
        browser.open(site, "/");
    }
    for browser in [&ann, &ben] {
        browser.open(site, "/play");
        browser.await_text("Won ");
    }
    tap_action(&ben, "again");
    ann.await_text("ben wants another game");
    ann.await_text("Won 1 · Drawn 0 · Lost 0");
}

#[test]
fn an_invited_friend_gives_a_name_and_is_offered_no_account_where_none_can_be_made() {
    let (daemon, site) = Daemon::with_site("--web 0 --registration closed");
    let Some(browser) = Browser::start() else { return };
    let mut host = daemon.client();
    host.exchange("PLAY room=den", &["OK PLAY", "WAITING"]);
    browser.open(site, "/play?room=den");
    browser.await_text("Log in");
    browser.await_count("[value=REGISTER]", 0);
    browser.tab_to("[data-key=name] input");
    browser.press(&format!("José{ENTER}"));
    assert!(host.until("START").contains(" Jose "));
}

#[test]
fn a_game_passes_between_tabs_and_a_link_asks_before_it_ends_one() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = Browser::start() else { return };
    let mut other = daemon.client();
    other.exchange("PLAY side=O", &["OK PLAY", "WAITING"]);
    let first = browser.new_tab();
    browser.open(site, "/play");
    browser.click("[data-action=anyone]");
    browser.await_text("Your move");

    browser.new_tab();
    browser.open(site, "/play?room=den");
    browser.await_text("You have a game running");
    browser.click("[data-action=decline]");
    browser.click(".legal[data-cell='1,1']");
    other.until("MOVED X 1 1");
    other.send("1");

    browser.open(site, "/ratings");
    browser.switch_to(&first);
    browser.click(".legal[data-cell='2,2']");
    other.until("MOVED X 2 2");
}

#[test]
fn the_menu_says_that_a_game_against_the_computer_is_not_rated() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = phone(site) else { return };
    give_name(&browser, "ann", "REGISTER");
    assert_eq!(browser.evaluate("document.body.innerText.includes('never rated')"), false);
    browser.tap("[name=rated]");
    browser.await_text("A game against the computer is never rated.");
    tap_action(&browser, "friend");
    browser.await_text("in another browser, with another account");
}

#[test]
fn a_second_player_in_another_tab_keeps_their_own_seat_through_a_reload() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = Browser::start() else { return };
    let first = browser.new_tab();
    browser.open(site, "/play");
    give_name(&browser, "ann", "REGISTER");
    browser.click("[data-action=friend]");
    browser.await_count("#invitation", 1);
    let query = browser.evaluate("new URL(invitation.value).search");

    let second = browser.new_tab();
    browser.open(site, &format!("/play{}", query.as_str().unwrap()));
    browser.click("[data-action=beSecond]");
    browser.await_text("ann to move");
    browser.switch_to(&first);
    browser.click(".legal[data-cell='1,1']");
    browser.switch_to(&second);
    browser.go("refresh");
    browser.click(".legal[data-cell='0,0']");
    browser.switch_to(&first);
    browser.await_count("[aria-label='row 0, column 0, O, last move']", 1);
    browser.await_text("Your move");
}

#[test]
fn a_small_phone_keeps_the_buttons_for_aiming_in_sight_and_its_board_large_on_its_side() {
    let (_daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = at_the_menu(site, (375, 667)) else { return };
    browser.tap("label:has([value=five])");
    browser.tap("[data-level=random]");
    tap_cell(&browser, "14,14");
    tap_cell(&browser, "14,14");
    browser.await_count(".board .mark", 2);
    browser.tap("[data-cell='14,14']");
    browser.await_text("That cell is taken.");
    let edge = |selector: &str, side: &str| {
        let area = format!("document.querySelector({selector:?}).getBoundingClientRect()");
        browser.evaluate(&area)[side].as_f64().unwrap()
    };
    assert!(edge(".playing .notice", "bottom") < edge(".frame", "top"));
    assert!(edge(".pad", "bottom") <= 667.0);
    browser.tap("[data-arrow=ArrowUp]");
    browser.await_count(".playing .notice:empty", 1);

    browser.resize(667, 375);
    browser.await_true("document.querySelector('.cell').clientWidth >= 20");
    assert!(edge(".frame", "bottom") <= 375.0 && edge(".pad", "bottom") <= 375.0);
}

#[test]
fn the_reminder_does_not_trust_a_seat_that_a_killed_tab_left_long_ago() {
    let (daemon, site) = Daemon::with_site("--web 0");
    let Some(browser) = Browser::start() else { return };
    let finished = field(&Wire::play_to_a_win(&mut daemon.pair("")), "game");
    browser.open(site, "/ratings");
    let leave_seat = |hours: u32, fields: &str| {
        browser.evaluate(&format!(
            "Object.assign(localStorage, {{ holder: 'killed',
                seat: JSON.stringify({{ savedAt: Date.now() - {hours} * 3600000, {fields} }}) }}).length"
        ));
    };
    let game = |id: &str| format!("game: {{ id: '{id}', opponent: 'ben', result: null }}");
    leave_seat(1, &game(&finished));
    browser.await_text("Your game against ben is over.");
    leave_seat(1, "isWaiting: true, choice: { invitation: 'room=den' }");
    browser.await_text("Your game with a friend cannot start");
    leave_seat(1, &game("unknown"));
    browser.await_text("Your game against ben is running.");
    leave_seat(13, &game("unknown"));
    browser.await_count("#reminder:empty", 1);
}
