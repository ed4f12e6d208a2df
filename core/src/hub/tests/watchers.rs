//! `GAMES` and `WATCH`.

use super::harness::game;

#[test]
fn watchers_are_told_everything_in_order_after_the_players() {
    let (mut harness, [x, o]) = game("");
    harness.pair("room=den");
    harness.play([x, o], "14");
    let watchers: [_; 100] = harness.greeted();
    let listed = ["GAME 0 guest-1 guest-2 size=3x3", "OK GAMES running=1"];
    harness.exchange(watchers[0], "GAMES", &listed);
    harness.exchange(watchers[0], "WATCH 1", &["ERR not-found"]);
    harness.exchange(watchers[0], "WATCH 1 room=den", &["OK WATCH", "GAME 1", "BOARD"]);
    for id in watchers {
        harness.exchange(id, "WATCH 0", &["OK WATCH", "GAME 0", "BOARD X--/O--/---"])
    }
    harness.play([x, o], "25");
    harness.expect(watchers[0], &[]);
    let missed = ["MOVED X 0 1", "BOARD", "MOVED O", "BOARD"];
    harness.exchange(watchers[0], "BOARD", &[&missed[..], &["BOARD XX-/OO-/---", "OK"]].concat());
    harness.exchange(watchers[0], "3\nLEAVE", &["ERR no-game", "OK LEAVE"]);
    harness.send(x, "3");
    for _ in 0..30 {
        harness.wait(0.001);
    }
    harness.expect(watchers[0], &[]);
    for id in &watchers[1..] {
        let last = ["MOVED X", "BOARD", "RESULT X line you=none game=0"];
        harness.expect(*id, &[&missed[..], &last].concat());
        harness.exchange(*id, "RESULT", &["OK RESULT X line"]);
    }
}
