//! `WATCH`, over real sockets.

use crate::support::{Daemon, Wire};

#[test]
fn a_watcher_sees_the_pictures_and_one_that_does_not_read_stops_nobody() {
    let daemon = Daemon::start("");
    let mut players = daemon.pair("");
    let [mut watcher, mut deaf] = [daemon.client(), daemon.client()];
    watcher.send("GAMES");
    let watch = format!("WATCH {}", watcher.until("GAME ").split(' ').nth(1).unwrap());
    watcher.exchange(&watch, &["OK GAMES", "OK WATCH", "GAME", "BOARD"]);
    deaf.write(format!("{watch}\n{}", "HELP\n".repeat(5000)));
    Wire::play_to_a_win(&mut players);
    let shown = watcher.pipe("");
    assert!(
        shown.matches("MOVED").count() == 5
            && shown.contains("X | X | X")
            && shown.contains("RESULT X line you=none"),
        "{shown}"
    );
}
