//! A line read as a command, or refused.

use std::str::FromStr;

use super::command::{Command, Mode, Verb};
use super::refusal::{ErrorCode, Refusal};
use super::{MAX_LINE_BYTES, arguments};
use crate::model::notation::excerpt;

impl FromStr for Command {
    type Err = Refusal;

    fn from_str(line: &str) -> Result<Command, Refusal> {
        match Request::read(line) {
            Some(Request::Command(command)) => Ok(command),
            Some(Request::Malformed(_, refusal)) => Err(refusal),
            _ => Err(unknown_command(line.trim())),
        }
    }
}

/// One input from a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// A command that was understood.
    Command(Command),
    /// `y` or `yes`, which after a result means `AGAIN`.
    Yes,
    /// `n` or `no`, which after a result means `QUIT`.
    No,
    /// A line that is not a valid command. It has a verb if its first word was valid.
    Malformed(Option<Verb>, Refusal),
    /// The first line of an HTTP request, from a browser at the wrong port.
    Http,
    /// The client will send no more.
    EndOfInput,
}

impl Request {
    /// The verb of the command that the client sent or tried to send, if that is known.
    pub fn verb(&self) -> Option<Verb> {
        match self {
            Request::Command(command) => Some(command.verb()),
            Request::Yes => Some(Verb::Again),
            Request::No => Some(Verb::Quit),
            Request::Malformed(verb, _) => *verb,
            Request::Http | Request::EndOfInput => None,
        }
    }

    /// Whether the request is answered with `OK` or `ERR`.
    pub fn is_answered(&self) -> bool {
        !matches!(self, Request::Http | Request::EndOfInput)
    }

    /// Reads the bytes of one line, without the line end.
    pub fn from_bytes(line: &[u8]) -> Option<Request> {
        let refuse = |code, text: &str| Some(Request::Malformed(None, Refusal::new(code, text)));
        if line.len() > MAX_LINE_BYTES {
            return refuse(
                ErrorCode::TooLong,
                "The line is longer than 512 bytes. Send one command on each line.",
            );
        }
        match str::from_utf8(line) {
            Ok(text) if !text.contains(|letter: char| letter.is_control() && letter != '\t') => {
                Request::read(text)
            }
            _ => refuse(
                ErrorCode::Encoding,
                "The line is not plain text. Send UTF-8, with no control characters.",
            ),
        }
    }

    /// Reads a line of text. Returns `None` for an empty line or a comment.
    pub fn read(line: &str) -> Option<Request> {
        let line = line.trim();
        let first = line.chars().next().filter(|&first| first != '#')?;
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_one_of = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(line));
        let (verb, text) = match Verb::named(word) {
            Some(verb) => (verb, rest.trim_start()),
            None if first.is_ascii_digit() || matches!(first, '+' | '-') => (Verb::Move, line),
            None if is_one_of(&["y", "yes", "o"]) => return Some(Request::Yes),
            None if is_one_of(&["n", "no"]) => return Some(Request::No),
            None => return Some(Request::Malformed(None, unknown_command(word))),
        };
        Some(match arguments::read(verb, text) {
            Ok(command) => Request::Command(command),
            Err(refusal) => Request::Malformed(Some(verb), refusal),
        })
    }
}

fn unknown_command(word: &str) -> Refusal {
    let shown = excerpt(word);
    let text = match Verb::nearest_to(word) {
        _ if word.parse::<Mode>().is_ok() => {
            format!("\"{shown}\" is not a command. Try MODE {shown}.")
        }
        Some(verb) => format!("\"{shown}\" is not a command. Did you mean {verb}?"),
        None => format!("\"{shown}\" is not a command."),
    };
    Refusal::new(ErrorCode::UnknownCommand, text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(line: &str) -> String {
        line.parse::<Command>().map_or_else(|refusal| refusal.code.to_string(), |c| c.to_string())
    }

    #[test]
    fn a_move_is_read_as_people_type_it() {
        for line in
            ["MOVE 1 2", "move\t1   2 ", "Move 1,2", "1 2", "1, 2", "+1 , 02", "MOVE (1, 2)"]
        {
            assert_eq!(read(line), "MOVE 1 2", "{line}");
        }
        assert_eq!(read("7"), "MOVE 7");
        assert_eq!(read("-1 0"), "MOVE -1 0");
        assert_eq!(read(&"9".repeat(40)), format!("MOVE {}", i64::MAX));
    }

    #[test]
    fn what_is_not_whole_numbers_is_a_bad_argument() {
        let huge_then_junk = "9".repeat(40) + "x";
        for line in ["MOVE", "MOVE a b", "2.0", "1 1 1", "-", "1x", "1,,2", "1,", &huge_then_junk] {
            assert_eq!(read(line), "bad-argument", "{line}");
        }
    }

    #[test]
    fn aliases_and_defaults() {
        assert_eq!([read("q"), read("Exit")], ["QUIT", "QUIT"]);
        assert_eq!(read("bot"), "BOT medium");
        assert_eq!(read("bot PERFECT side=o"), "BOT perfect side=O");
        assert_eq!(read("bot ultimate"), "BOT medium size=9x9 k=3 rules=ultimate");
        assert_eq!(read("bot hard 15x15"), read("bot 15x15 hard"));
        assert_eq!(read("bot room = hard"), "BOT medium room=hard");
        assert_eq!([read("mode Color"), read("mode human colour")], ["MODE colour"; 2]);
        assert_eq!(read("bot strict"), "BOT medium size=3x3 k=3 rules=standard strict");
    }

    #[test]
    fn a_slip_is_answered_with_what_was_likely_meant() {
        assert!("mvoe 1 1".parse::<Command>().unwrap_err().text.contains("mean MOVE"));
        assert!("BOT prefect".parse::<Command>().unwrap_err().text.contains("easy, medium"));
    }

    #[rustfmt::skip]
    const OPTIONS: [&str; 12] = [
        "openings=", "openings=/", "openings=;", "opening=;", "opening=1,1", "rated=", "strict=", "wait=5",
        "players=4", "concurrency=1", "room=a", "clock=1+0",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 3000, ..Default::default() })]

        #[test]
        fn options_survive_printing_in_any_order_even_with_an_empty_value(
            verb in "PLAY|BOT easy|HOST a",
            options in proptest::sample::subsequence(OPTIONS.to_vec(), 0..4).prop_shuffle(),
        ) {
            if let Ok(command) = format!("{verb} {}", options.join(" ")).parse::<Command>() {
                prop_assert_eq!(command.to_string().parse(), Ok(command));
            }
        }

        #[test]
        fn any_line_is_a_command_that_survives_printing_or_a_one_line_refusal(
            line in "(?i-u:move|play|bot|solo|name|help|ping|mode|host a|top|login|watch|resign|)( (size=|k=|room=|turn=|clock=|opening=|rules=|games=|openings=|rated|strict|easy|)([0-9x,;.+-]{0,4}|\\PC{0,3})){0,3}",
        ) {
            match line.parse::<Command>() {
                Ok(command) => prop_assert_eq!(command.to_string().parse(), Ok(command)),
                Err(refusal) => prop_assert!(!refusal.text.is_empty() && !refusal.text.contains(char::is_control)),
            }
        }
    }
}
