//! A whole game at `/play`, and the report from a file, in each of the three browser engines.

use crate::support::keys::{END, RIGHT};
use crate::support::{Browser, Daemon, Desk, SHELL_BOT};

/// A colour that the browser cannot read leaves the board without strokes.
fn assert_board_is_visible(browser: &Browser) {
    let is_visible = "['.grid', '.mark.X', '.mark.O'].map(part => {
        const element = document.querySelector('.frame ' + part);
        return getComputedStyle(element).stroke.startsWith('rgb(') && element.getBoundingClientRect().width > 10;
    })";
    assert_eq!(browser.evaluate(is_visible), serde_json::json!([true, true, true]));
}

fn play_the_computer(browser: &Browser) {
    let (_daemon, site) = Daemon::with_site("--web 0");
    browser.open(site, "/play");
    browser.await_text("Playing as guest-");
    browser.click("[data-level=easy]");
    browser.await_count(".cell", 9);

    let is_over = "document.querySelector('[data-action=again]') !== null";
    let is_own_turn = "document.body.innerText.includes('Your move') && document.querySelector('.legal') !== null";
    let mut moves = 0;
    loop {
        browser.await_true(&format!("{is_over} || {is_own_turn}"));
        if browser.evaluate(is_over) == true {
            break;
        }
        let cell = browser.evaluate("document.querySelector('.legal').dataset.cell");
        let free_cell = format!(".legal[data-cell='{}']", cell.as_str().unwrap());
        browser.click(&free_cell);
        browser.await_count(&free_cell, 0);
        moves += 1;
    }
    assert!((2..=5).contains(&moves), "the game ended after {moves} moves");
    assert_board_is_visible(browser);
}

fn step_through_the_report(browser: &Browser) {
    let desk = Desk::new();
    desk.write("bot", SHELL_BOT);
    desk.expect(
        0,
        "tournament --bot first=./bot --house easy --games 2 --turn 600 --no-sandbox --out results",
    );
    browser.open_file(&desk.path("results/report/index.html"));
    browser.await_count("#standings tbody tr", 2);
    browser.follow("#standings a[href='?player=first']");
    browser.follow("a[href='?player=first&opponent=house-easy']");
    browser.follow("#games a[href*='game=']");

    browser.click("[aria-label='First move']");
    browser.await_text("Move 0 of");
    browser.await_count(".frame .mark", 0);
    browser.click("[aria-label='Next move']");
    browser.await_text("Move 1 of");
    // No game of 3x3 ends before its fifth move.
    for ply in 2..=5 {
        browser.press(RIGHT);
        browser.await_text(&format!("Move {ply} of"));
        browser.await_count(".frame .mark", ply);
    }
    browser.press(END);
    browser.await_true(r"/Move (\d) of \1/.test(document.body.innerText)");
    assert_board_is_visible(browser);
}

/// One browser does both, since starting it is most of the cost.
fn play_and_read_the_report(browser: Option<Browser>) {
    let Some(browser) = browser else { return };
    play_the_computer(&browser);
    step_through_the_report(&browser);
}

#[test]
fn chromium_plays_a_game_and_steps_through_the_report() {
    play_and_read_the_report(Browser::start());
}

#[test]
fn firefox_plays_a_game_and_steps_through_the_report() {
    play_and_read_the_report(Browser::firefox());
}

#[test]
fn webkit_plays_a_game_and_steps_through_the_report() {
    play_and_read_the_report(Browser::webkit());
}
