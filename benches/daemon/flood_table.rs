//! The costliest known ways to send each command. A test fails if a verb has none.

use noughts::protocol::Verb;

/// The lines that each connection sends once, and those that it then repeats. `{n}` is its number,
/// and the other words in braces stand for what `floods.rs` has prepared.
pub type Flood = (&'static str, &'static str);

const LONG_GAME: &str = "SOLO size=26 k=26 opening={long}";

pub fn floods_of(verb: Verb) -> &'static [Flood] {
    match verb {
        Verb::Move => {
            &[("", "SOLO size=26\n1\n2\n3\n4\n5\n6\n7\n8\nRESIGN"), ("SOLO ultimate\n41", "41")]
        }
        Verb::Bot => &[
            ("", "BOT medium size=26 side=O\nRESIGN"),
            ("", "BOT perfect misere side=O\nRESIGN"),
            ("", "BOT hard size=26 side=O think=0.001\nRESIGN"),
        ],
        Verb::Play => &[("", "PLAY size=26 k=26 opening={long}\nLEAVE")],
        Verb::Solo => &[("MODE colour", "SOLO size=26 k=26 opening={long}\nRESIGN")],
        Verb::Again => &[(LONG_GAME, "RESIGN\nAGAIN")],
        Verb::Resign => &[("MODE bot", "SOLO\nRESIGN")],
        Verb::Name => &[("", "NAME name{n}")],
        Verb::Mode => &[("", "MODE colour")],
        Verb::Quit => &[("", "QUIT")],
        Verb::Hint => {
            &[("SOLO misere", "HINT"), ("SOLO size=4x5 misere", "HINT"), ("SOLO size=26", "HINT")]
        }
        Verb::Leave => &[("", "LEAVE")],
        Verb::Board => &[(LONG_GAME, "BOARD")],
        Verb::Result => &[("SOLO\nRESIGN", "RESULT")],
        Verb::Style => &[(LONG_GAME, "STYLE both")],
        Verb::Stats => &[("", "STATS")],
        Verb::Ping => &[("", "PING")],
        Verb::Help => &[("", "HELP")],
        Verb::Register => &[("", "REGISTER ann")],
        Verb::Login => &[("", "LOGIN ann wrong"), ("", "{login}")],
        Verb::Token => &[("", "TOKEN")],
        Verb::Resume => &[("", "RESUME wrong")],
        Verb::Rating => &[("", "RATING ann")],
        Verb::Top => &[("", "TOP")],
        Verb::History => &[("", "HISTORY ann"), ("", "HISTORY guest-1")],
        Verb::Record => &[("", "RECORD {finished}")],
        Verb::Games => &[("", "GAMES")],
        Verb::Watch => &[("", "WATCH {running}")],
        Verb::Host => &[("", "HOST t{n} size=26 k=26 opening={long}\nEND t{n}")],
        Verb::Enter => &[("", "ENTER open\nLEAVE")],
        Verb::Begin => &[("", "BEGIN open")],
        Verb::Standings => &[("", "STANDINGS running"), ("", "STANDINGS stored")],
        Verb::Undo => &[(LONG_GAME, "676\nUNDO")],
        Verb::End => &[("", "HOST t{n} players=2 games=100000\nEND t{n}")],
        Verb::Withdraw => &[("", "ENTER open\nWITHDRAW open")],
        Verb::Tournaments => &[("", "TOURNAMENTS")],
        Verb::Remove => &[("", "REMOVE running nobody")],
        _ => &[],
    }
}
