//! The page's files, which are part of the binary.

const PAGE: &str = include_str!("page/index.html");

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = files![
    "icon.svg", "style.css", "board.css", "tables.css", "projector.css", "play.css",
    "api.js", "app.js", "board.js", "clock.js", "dom.js", "front.js", "games.js", "links.js", "place.js",
    "player.js", "projector.js", "ratings.js", "replay.js", "report.js", "review.js", "rounds.js", "standings.js", "table.js",
    "tournaments.js", "words.js",
    "play/events.js", "play/game.js", "play/greeting.js", "play/grid.js", "play/link.js", "play/main.js",
    "play/menu.js", "play/questions.js", "play/reminder.js", "play/seat.js", "play/shell.js", "play/storage.js",
    "play/attention.js", "play/estimate.js", "play/event.js", "play/fields.js", "play/host-form.js",
    "play/standing.js", "play/tab.js", "play/wishes.js", "play/wording.js",
];

/// The one page, which picks its view by its address.
pub fn page(can_play: bool) -> String {
    PAGE.replace("data-can-play=\"\"", &format!("data-can-play=\"{can_play}\""))
}

/// The media type and the text of a file.
pub fn file(name: &str) -> Option<(&'static str, &'static str)> {
    let (_, text) = FILES.iter().find(|(known, _)| *known == name)?;
    let media_type = match name.rsplit('.').next()? {
        "svg" => "image/svg+xml",
        "css" => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, text))
}
