//! Takes keys and tokens out of a client's text, wherever in a line they were typed.

use crate::model::Name;
use crate::protocol::Verb;

const MASK: &str = "[secret]";
/// A key has 32 hexadecimal digits. A slip in the middle of one leaves two runs of about half that.
/// A game's id is shorter.
const MIN_SECRET_DIGITS: usize = 12;

/// Hides what follows the name in a `LOGIN`, all of a `RESUME`, and any long run of hexadecimal digits.
pub fn redact(line: &str) -> String {
    let words: Vec<_> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
    let open_words = match words.first().and_then(|word| Verb::named(word)) {
        Some(Verb::Login) => 2,
        Some(Verb::Resume) => 1,
        _ => words.len(),
    };
    if words.len() > open_words {
        format!("{} {MASK}", without_digit_runs(&words[..open_words].join(" ")))
    } else {
        without_digit_runs(line)
    }
}

/// A name, unless it has the form of a key. This is quick enough for every move.
pub fn unless_secret(name: &Name) -> &str {
    let name = name.as_str();
    let is_key =
        name.len() == Name::MAX_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_key { MASK } else { name }
}

fn without_digit_runs(text: &str) -> String {
    let mut shown = String::new();
    for piece in text.split_inclusive(|letter: char| !letter.is_ascii_hexdigit()) {
        let run = piece.trim_end_matches(|letter: char| !letter.is_ascii_hexdigit());
        shown += if run.len() < MIN_SECRET_DIGITS { run } else { MASK };
        shown += &piece[run.len()..];
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_hidden_wherever_it_is_typed() {
        for (line, shown) in [
            ("login  ann,wrong", "login ann [secret]"),
            ("RESUME short", "RESUME [secret]"),
            ("LOGIN KEY ann", "LOGIN [secret] [secret]"),
            ("LOGNI ann key=KEY!", "LOGNI ann key=[secret]!"),
            ("OK TOKEN KEY", "OK TOKEN [secret]"),
            ("é KEYé", "é [secret]é"),
            ("START 8k2f0q7xa X  decade", "START 8k2f0q7xa X  decade"),
        ] {
            assert_eq!(redact(&line.replace("KEY", "5d1C0e7a9b3f4c68a2e1d07b6f9c8a34")), shown);
        }
    }
}
