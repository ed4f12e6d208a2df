//! What people are told, in words.

use std::time::Duration;

use super::event::{Event, Farewell, GameResult, Side, Standpoint, Start};
use super::help;
use super::output::Note;
use super::verb::Verb;
use crate::model::notation::CellList;
use crate::model::{Ending, GameHeading, Pool, Rating, Reason, Standing, Verdict};
use crate::picture::{self, Style};
use crate::rules::{Game, Ruleset, Setup};

/// A prompt names the time left once there is less than this.
const HURRY: Duration = Duration::from_secs(60);

/// The words for a note, in one line or several.
pub fn of_note(note: &Note, style: Option<Style>) -> String {
    match note {
        Note::Welcome { pairs_by_itself: true } => {
            "Finding you an opponent. BOT plays the computer, HELP lists the commands.".into()
        }
        Note::Welcome { pairs_by_itself: false } => {
            "PLAY finds an opponent, BOT plays the computer, HELP lists the commands.".into()
        }
        Note::Waiting { room: None } => {
            "Nobody else is waiting. Type BOT, or connect from a second terminal.".into()
        }
        Note::Waiting { room: Some(room) } => format!(
            "Waiting for a friend, or a second terminal, to type PLAY room={room}\n\
             BOT plays the computer instead."
        ),
        Note::Picture(game) => format!("\n{}\n", picture::draw(game, style_of(game, style))),
        Note::YourMove { game, time } => prompt(game, *time, style_of(game, style)),
        Note::TheirMove { name, mark } => format!("Waiting for {name} ({mark}) to move."),
        Note::PlayAgain => "Play again? (y or n)".into(),
        Note::Renamed(name) => {
            format!("An account owns the name that you had. You are now {name}.")
        }
        Note::Entered { tournament } => format!(
            "Waiting for your next game in {tournament}. STANDINGS {tournament} shows the table."
        ),
        Note::NextTournamentGame => {
            "Type AGAIN, or y, when you are ready for your next game.".into()
        }
        Note::Help(topic) => help::text(*topic),
        Note::ShuttingDown { grace } => {
            format!(
                "The server is shutting down. Running games have {} s to finish.",
                grace.as_secs_f64()
            )
        }
    }
}

/// The words that go with a machine line, where it says too little to a person.
pub fn beside_event(event: &Event) -> Option<String> {
    match event {
        Event::Start(start) => Some(opening_words(start)),
        Event::Result(result) => Some(closing_words(result)),
        Event::Away(mark) => {
            Some(format!("{mark} has lost the connection, and loses if not back in time to move."))
        }
        Event::Back(mark) => Some(format!("{mark} is back.")),
        Event::Finished(name, 0) => Some(format!("{name} is called off.")),
        Event::Finished(name, place) => Some(format!("{name} is over. You are in place {place}.")),
        Event::Ok(Verb::Register, detail) => {
            let (name, key) = detail.split_once(" key=")?;
            Some(format!(
                "Keep this, as it is shown only once. Next time, type:\nLOGIN {name} {key}"
            ))
        }
        Event::Ok(Verb::Token, token) => {
            Some(format!("If your link drops, connect again and type:\nRESUME {token}"))
        }
        _ => None,
    }
}

/// The words that stand for a machine line, where a person would miss it.
pub fn instead_of_event(event: &Event) -> Option<String> {
    match event {
        Event::Hello(name) => Some(format!("Hello, {name}.")),
        Event::Ok(verb, detail) => acceptance(*verb, detail).or_else(|| beside_event(event)),
        Event::Game(game) => Some(format!(
            "{}: {} against {}, {}",
            game.id,
            game.names[0],
            game.names[1],
            Pool(game.setup)
        )),
        Event::Record(record) => {
            let (GameHeading { id, names: [x, o], .. }, Ending { verdict, reason }) =
                (&record.heading, record.ending);
            Some(format!(
                "{id}: {x} against {o}, {verdict} ({reason}) after {}",
                CellList(&record.moves)
            ))
        }
        Event::Rating(rating) => {
            let Rating { name, points, deviation, games, pool } = &**rating;
            Some(format!(
                "{name}: {points}, give or take {}, after {games} games of {pool}",
                2 * deviation
            ))
        }
        Event::Standing(standing) => {
            let Standing { place, name, score, .. } = &**standing;
            Some(format!("{place:>3}. {name}: {} of {}", score.points(), score.games()))
        }
        Event::Err(refusal) => Some(refusal.text.clone()),
        Event::Moved(mark, cell) => Some(format!("{mark} takes {cell}.")),
        Event::Bye(farewell) => Some(goodbye(*farewell).into()),
        _ => beside_event(event),
    }
}

fn acceptance(verb: Verb, detail: &str) -> Option<String> {
    match verb {
        Verb::Name | Verb::Login | Verb::Resume => Some(format!("You are now {detail}.")),
        Verb::Mode => Some("Prose and pictures only. MODE mixed brings the rest back.".into()),
        Verb::Style => Some(format!("The board is drawn in the {detail} style.")),
        Verb::Leave => Some("You have left. PLAY or BOT starts a game.".into()),
        Verb::Hint => Some(match detail.split_once(" value=")? {
            (cell, "unknown") => format!("Try {cell}."),
            (cell, value) => format!("Try {cell}. With best play this is a {value}."),
        }),
        Verb::Ping => Some(format!("Pong {detail}")),
        Verb::Host => {
            Some(format!("Others join with ENTER {detail}, and BEGIN {detail} starts it."))
        }
        Verb::Begin => Some("It has begun.".into()),
        Verb::Rating | Verb::Top | Verb::History => Some("That is all.".into()),
        Verb::Stats | Verb::Games | Verb::Standings => {
            let in_words = |word: &str| match word.split_once('=') {
                Some((key, value)) => format!("{}: {value}", key.replace('_', " ")),
                None => word.into(),
            };
            Some(detail.split(' ').map(in_words).collect::<Vec<_>>().join(", "))
        }
        Verb::Result => beside_event(&format!("RESULT {detail}").parse().ok()?),
        _ => None,
    }
}

fn goodbye(farewell: Farewell) -> &'static str {
    match farewell {
        Farewell::Quit | Farewell::Unknown => "Goodbye.",
        Farewell::Full => "The server is full. Try again later.",
        Farewell::Idle => "You have been idle for a long time. Goodbye.",
        Farewell::Slow => "You are not reading what the server sends. Goodbye.",
        Farewell::Replaced => {
            "A newer connection has taken your seat, or your key has been withdrawn. Goodbye."
        }
        Farewell::Shutdown => "The server has shut down. Goodbye.",
        Farewell::WrongProtocol => "This is not a web server. Connect with nc or telnet.",
    }
}

fn style_of(game: &Game, chosen: Option<Style>) -> Style {
    chosen.unwrap_or(Style::for_size(game.setup().size()))
}

fn prompt(game: &Game, time: Duration, style: Style) -> String {
    let (Some(mark), Some(cell)) = (game.next_player(), game.legal_moves().next()) else {
        return String::new();
    };
    let number = game.setup().size().number_of(cell).unwrap_or_default();
    let how = match style {
        Style::Grid => format!("a row and a column ({cell})"),
        Style::Numbers => format!("a number ({number})"),
        Style::Both => format!("a row and a column ({cell}) or a number ({number})"),
    };
    let hurry = if time < HURRY { format!(" {} s left.", time.as_secs()) } else { String::new() };
    format!("Your move, {mark}. Type {how}.{hurry}")
}

fn opening_words(start: &Start) -> String {
    let who = match start.side {
        Side::One(mark) => format!("You are {mark}, against {}.", start.opponent),
        Side::Both => "You play both sides.".into(),
    };
    format!("{who} {}", aim(start.setup))
}

fn aim(setup: Setup) -> String {
    let k = setup.k();
    match setup.ruleset() {
        Ruleset::Standard => format!("{k} in a row wins."),
        Ruleset::Exact => format!("Exactly {k} in a row wins."),
        Ruleset::Misere => format!("{k} in a row loses."),
        Ruleset::Ultimate => "Win 3 small boards in a row.\n\
            The cell that you take picks the small board for the next move."
            .into(),
    }
}

fn closing_words(result: &GameResult) -> String {
    let rating = match (result.rating, &result.unsaved) {
        (Some(points), _) => format!(" Your rating is {points}."),
        (_, Some(cause)) => format!(" It could not be saved ({cause}), so it is not rated."),
        _ => String::new(),
    };
    verdict_in_words(result) + &rating
}

fn verdict_in_words(result: &GameResult) -> String {
    let winner = match result.ending.verdict {
        Verdict::Won(winner) => winner,
        Verdict::Draw => return "It is a draw.".into(),
        Verdict::Void if result.ending.reason == Reason::Shutdown => {
            return "The server is stopping, so this game does not count.".into();
        }
        Verdict::Void => return "This game is called off and does not count.".into(),
    };
    let (headline, loser) = match result.you {
        Standpoint::Win => ("You win!".into(), "Your opponent".into()),
        Standpoint::Loss => (format!("{winner} wins."), "You".into()),
        _ => (format!("{winner} wins!"), winner.opponent().to_string()),
    };
    let cause = match result.ending.reason {
        Reason::Resign => "resigned",
        Reason::Timeout => "ran out of time",
        Reason::Disconnect => "left",
        Reason::Illegal => "had too many moves refused",
        Reason::Boards => "won fewer small boards",
        _ => return headline,
    };
    format!("{headline} {loser} {cause}.")
}
