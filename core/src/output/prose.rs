//! What people are told, in words.

use std::time::Duration;

use super::help;
use super::reply::Reply;
use super::{Intent, Note, Outlook, Output};
use crate::ai::{BestMove, Worth};
use crate::model::notation::CellList;
use crate::model::{
    Ending, GameHeading, Pool, Rating, Reason, Score, Standing, TournamentListing, Verdict,
};
use crate::picture::{self, Style};
use crate::protocol::{Event, Farewell, GameResult, Mode, Side, Standpoint, Start, Verb};
use crate::rules::{Game, Size};
use crate::tournament::{EndCause, TournamentSummary};

/// A prompt names the time left once there is less than this.
const HURRY: Duration = Duration::from_secs(60);

/// The words of a note, or the words that accompany a machine line that tells a person too little.
pub fn beside(output: &Output, style: Option<Style>) -> Option<String> {
    match output {
        Output::Event(event) => beside_event(event),
        Output::Reply(reply) => beside_reply(reply),
        Output::Note(note) => of_note(note, style),
    }
}

/// The words of a note, or the words that replace a machine line in the modes for people.
pub fn instead_of(output: &Output, style: Option<Style>) -> Option<String> {
    match output {
        Output::Event(event) => instead_of_event(event),
        Output::Reply(reply) => instead_of_reply(reply),
        Output::Note(note) => of_note(note, style),
    }
}

fn of_note(note: &Note, style: Option<Style>) -> Option<String> {
    Some(match note {
        Note::Welcome { pairs_by_itself } => format!(
            "{} You can also type BOT, HELP or MODE human.",
            if *pairs_by_itself { "Finding you an opponent." } else { "PLAY finds an opponent." }
        ),
        Note::Waiting { room: None } => {
            "Nobody else is here. Type BOT to play the computer, or use a second terminal.".into()
        }
        Note::Waiting { room: Some(room) } => format!(
            "Waiting for a friend, or a second terminal, to type PLAY room={room}\n\
             BOT plays the computer instead."
        ),
        Note::NotQueued => "You are not waiting for a game. PLAY finds an opponent.".into(),
        Note::WaitingForRematch(name) => format!("Waiting for {name} to play again."),
        Note::Picture(game) => {
            format!("\n{}\n", picture::draw_with_last_move(game, style_of(game, style)))
        }
        Note::YourMove { game, time } => prompt(game, *time, style_of(game, style)),
        Note::TheirMove { name, mark } => format!("Waiting for {name} ({mark}) to move."),
        // A player who sees the numbers on the board meant to type a number.
        Note::NumberedMove { .. } if style.is_some_and(|style| style != Style::Grid) => {
            return None;
        }
        Note::NumberedMove { number, cell, can_undo } => format!(
            "{number} alone is a cell's number, so you took {cell}.{}",
            if *can_undo { " UNDO takes it back." } else { " Put a space between row and column." }
        ),
        Note::Status(_) => return None,
        Note::Score { opponent, score: Score { wins, draws, losses } } => {
            let drawn = if *draws > 0 { format!(", drawn {draws}") } else { String::new() };
            format!("Score: you {wins}, {opponent} {losses}{drawn}.")
        }
        Note::PlayAgain => "Play again? (y or n)".into(),
        Note::Opponent(name, Intent::Again) => {
            format!("{name} wants another game. Type y to play.")
        }
        Note::Opponent(name, Intent::Left) => format!("{name} has left. PLAY or BOT finds a game."),
        Note::Opponent(name, Intent::Undecided) => format!("{name} is back."),
        Note::Renamed(name) => {
            format!("An account owns the name that you had. You are now {name}.")
        }
        Note::Entered { tournament, outlook } => {
            let news = match outlook {
                Outlook::Begin | Outlook::Game => "Waiting for your next game in",
                Outlook::Bye => "You have a bye, which counts as drawn games, in this round of",
                Outlook::NextRound => "Waiting for the next round of",
                Outlook::End => "You have no more games. Waiting for the end of",
            };
            format!("{news} {tournament}. STANDINGS {tournament} shows the table.")
        }
        Note::NextTournamentGame => {
            "Type y for your next game. If you keep the others waiting, you forfeit.".into()
        }
        Note::Forfeited { tournament, may_return: true } => format!(
            "You were away, and have forfeited this round of {tournament}. Type AGAIN to play in the next round."
        ),
        Note::Forfeited { tournament, may_return: false } => {
            format!("You were away, and have forfeited your remaining games in {tournament}.")
        }
        Note::HostWithoutToken => {
            "Type TOKEN, so that you are still the host if this connection closes.".into()
        }
        Note::Help(topic) => help::text(*topic),
        Note::ShuttingDown { grace } => {
            format!(
                "The server is shutting down. Running games have {} s to finish.",
                grace.as_secs_f64()
            )
        }
    })
}

fn beside_event(event: &Event) -> Option<String> {
    match event {
        Event::Start(start) => Some(opening_words(start)),
        Event::Result(result) => Some(closing_words(result)),
        Event::Away(mark) => Some(format!(
            "{mark} is disconnected, and loses if they do not return before their time runs out."
        )),
        Event::Back(mark) => Some(format!("{mark} is back.")),
        Event::Finished { name, removed: true, .. } => {
            Some(format!("The host has removed you from {name}."))
        }
        Event::Finished { name, place: 0, .. } => Some(format!("{name} is called off.")),
        Event::Finished { name, place, .. } => {
            Some(format!("{name} is over. You are in place {place}."))
        }
        _ => None,
    }
}

fn beside_reply(reply: &Reply) -> Option<String> {
    match reply {
        Reply::Registered(account) => Some(format!(
            "Keep this key, because it is shown only once. To log in next time, type:\nLOGIN {} {}",
            account.0,
            account.1.reveal()
        )),
        Reply::Standings(table) if table.0.is_paused => Some(
            "The server has restarted. The tournament continues when an entrant logs in.".into(),
        ),
        Reply::Standings(table) if table.0.end_cause == Some(EndCause::Restart) => {
            Some("The server restarted, which ended this tournament because it had guests.".into())
        }
        Reply::Done(Verb::Undo) => Some("Your last move is taken back.".into()),
        Reply::Token(token) => Some(format!(
            "If you lose the connection, connect again and type:\nRESUME {}",
            token.reveal()
        )),
        _ => None,
    }
}

fn instead_of_event(event: &Event) -> Option<String> {
    match event {
        Event::Hello(name) => Some(format!("Hello, {name}.")),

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
            let Standing { place, name, score, rating, swiss, status, .. } = &**standing;
            let rating = rating.map(|rating| {
                let caveat = if rating.is_provisional { " (provisional)" } else { "" };
                format!("rated {}{caveat}, ", rating.points)
            });
            let rating = rating.unwrap_or_default();
            let swiss = swiss.map(|it| format!(", Buchholz {}, byes {}", it.buchholz(), it.byes));
            let (points, games, swiss) = (score.points(), score.games(), swiss.unwrap_or_default());
            let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
            Some(format!("{place:>3}. {name}: {rating}{points} of {games}{swiss}{status}"))
        }
        Event::Tournament(listing) => {
            let TournamentListing { name, kind, state, entrants, setup, .. } = &**listing;
            Some(format!("{name}: {kind}, {state}, {}, entrants: {entrants}", Pool(*setup)))
        }
        Event::Err(refusal) => Some(refusal.text.clone()),
        Event::Moved(mark, cell) => Some(format!("{mark} takes {cell}.")),
        Event::Bye(farewell) => Some(goodbye(*farewell).into()),
        _ => beside_event(event),
    }
}

fn instead_of_reply(reply: &Reply) -> Option<String> {
    Some(match reply {
        Reply::Done(Verb::Leave) => "You have left. PLAY or BOT starts a game.".into(),
        Reply::Done(Verb::Begin) => "The tournament has begun.".into(),
        Reply::Done(Verb::Remove) => "That entrant is removed.".into(),
        Reply::Done(Verb::End) => "The tournament has ended.".into(),
        Reply::Done(Verb::Withdraw) => "You have withdrawn. PLAY or BOT starts a game.".into(),
        Reply::Done(Verb::Rating | Verb::Top | Verb::History | Verb::Tournaments) => {
            "That is all.".into()
        }
        Reply::Done(_) | Reply::Registered(_) | Reply::Token(_) => return beside_reply(reply),
        Reply::Named(_, name) => format!("You are now {name}."),
        Reply::Mode(Mode::Human) => {
            "You now see only sentences and boards. MODE colour adds colour.".into()
        }
        Reply::Mode(_) => "Colour is on. MODE human turns it off.".into(),
        Reply::Style(style) => format!("The board is drawn in the {style} style."),
        Reply::Pong(word) => format!("Pong {word}"),
        Reply::Hint(BestMove { cell, worth: Worth::Estimated(_) }) => format!("Try {cell}."),
        Reply::Hint(BestMove { cell, worth: Worth::Proven(value) }) => {
            format!("Try {cell}. With best play this is a {value}.")
        }
        Reply::Result(result) => closing_words(result),
        Reply::Stats(counts) => {
            let in_words =
                |(key, count): &(&str, u64)| format!("{}: {count}", key.replace('_', " "));
            counts.iter().map(in_words).collect::<Vec<_>>().join(", ")
        }
        Reply::Games { running } => format!("running: {running}"),
        Reply::Hosted(summary) => {
            let name = &summary.name;
            if let crate::model::TournamentKind::Ladder(_) = summary.plan.kind {
                format!("Accounts join with ENTER {name}, and END {name} stops it.")
            } else {
                let format = summary.plan.kind.name();
                format!(
                    "The format is {format}. Others join with ENTER {name}, and BEGIN {name} starts it."
                )
            }
        }
        Reply::Standings(table) => {
            let (summary @ TournamentSummary { id, name, state, played, .. }, _) = &**table;
            let (games, pause) = (summary.games(), beside_reply(reply).unwrap_or_default());
            let round = summary.round.map(|[round, rounds]| format!("round {round} of {rounds}, "));
            let round = round.unwrap_or_default();
            let words = format!(
                "{name}, state: {state}, {round}played: {played}, games: {games}, id: {id}\n{pause}"
            );
            words.trim_end().into()
        }
    })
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

/// The tip for a person who is about to be prompted under a long line of legal moves.
pub fn tip_for(output: &Output) -> Option<&'static str> {
    matches!(output, Output::Note(Note::YourMove { game, .. }) if game.setup().restricts_moves())
        .then_some("Type MODE human to hide the long line of legal moves.\n")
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
        Style::Grid => format!("a row and a column (e.g. {cell})"),
        Style::Numbers => format!("a number (e.g. {number})"),
        Style::Both => format!("a row and a column (e.g. {cell}) or a number (e.g. {number})"),
    };
    let hurry = if time < HURRY { format!(" {} s left.", time.as_secs()) } else { String::new() };
    // A large picture pushes the line about the last move off the screen.
    let last = game.moves().last().filter(|_| game.setup().size() != Size::CLASSIC);
    let last = last
        .map(|cell| format!("{}'s last move was {cell}.\n", mark.opponent()))
        .unwrap_or_default();
    format!("{last}Your move, {mark}. Type {how}.{hurry}")
}

fn opening_words(start: &Start) -> String {
    let who = match start.side {
        Side::One(mark) => format!("You are {mark}, against {}.", start.opponent),
        Side::Both => "You play both sides.".into(),
    };
    format!("{who} {}", start.setup.aim())
}

fn closing_words(result: &GameResult) -> String {
    let rating = match (result.rating, &result.unsaved) {
        (Some(points), _) => format!(" Your rating is {points}."),
        (_, Some(cause)) => format!(" The game could not be saved ({cause}), so it is not rated."),
        _ => String::new(),
    };
    let when = if result.missed { "Your last game ended before this connection. " } else { "" };
    format!("{when}{}{rating}", verdict_in_words(result))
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
