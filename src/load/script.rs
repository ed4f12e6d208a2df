//! A scenario as a text file. `docs/load.md` gives the format.

use std::{str::FromStr, time::Duration};

use crate::model::notation::{excerpt, parse_seconds};
use crate::protocol::{Command, Event, MAX_LINE_BYTES, Mode};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Send(String),
    Expect(String),
    Sleep(Duration),
    Play,
    Repeat,
}

/// Steps, each with its line number.
#[derive(Clone, Debug, PartialEq)]
pub struct Script(pub(super) Vec<(usize, Step)>);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {mistake}")]
pub struct ScriptError {
    line: usize,
    mistake: String,
}

/// Fills in which connection this is, counted from 1, and which pair of connections.
pub fn fill(text: &str, index: usize) -> String {
    text.replace("{n}", &(index + 1).to_string()).replace("{pair}", &(index / 2 + 1).to_string())
}

/// Whether `line` starts with the words of `pattern`, in which `*` is any word. A `key=value`
/// may stand anywhere in the line, since fields may be added.
pub fn matches(pattern: &str, line: &str) -> bool {
    let fits = |wanted: &str, word: &str| match wanted.strip_suffix('*') {
        Some(start) => word.get(..start.len()).is_some_and(|word| word.eq_ignore_ascii_case(start)),
        None => word.eq_ignore_ascii_case(wanted),
    };
    let mut words = line.split(' ');
    pattern.split_whitespace().all(|wanted| {
        if wanted.contains('=') {
            line.split(' ').any(|word| fits(wanted, word))
        } else {
            words.next().is_some_and(|word| fits(wanted, word))
        }
    })
}

fn read_step(line: &str) -> Result<Step, String> {
    let (word, rest) = match line.strip_prefix(['>', '<']) {
        Some(rest) => (&line[..1], rest),
        None => line.split_once(char::is_whitespace).unwrap_or((line, "")),
    };
    let rest = rest.trim();
    if fill(rest, 0).contains(['{', '}']) {
        return Err("only {n} and {pair} can be filled in".into());
    }
    if rest.len() > MAX_LINE_BYTES
        || rest.contains(|letter: char| letter.is_control() && letter != '\t')
    {
        return Err(format!("a line is up to {MAX_LINE_BYTES} bytes of plain UTF-8 text"));
    }
    match (word.to_ascii_lowercase().as_str(), rest) {
        ("send" | ">" | "expect" | "<", "") => Err(format!("{word} needs a line after it")),
        ("send" | ">", _) if rest.parse() == Ok(Command::Mode(Mode::Human)) => {
            Err("MODE human sends no lines that can be checked; use MODE bot".into())
        }
        ("send" | ">", _) => Ok(Step::Send(rest.into())),
        ("expect" | "<", _) => {
            let first = rest.split_whitespace().next().unwrap_or_default();
            if !Event::KEYWORDS.iter().any(|keyword| matches(first, keyword)) {
                return Err(format!(
                    "no line starts with \"{}\"; try OK, START or RESULT",
                    excerpt(first)
                ));
            }
            Ok(Step::Expect(rest.into()))
        }
        ("sleep", _) => parse_seconds(rest).map(Step::Sleep).map_err(|error| error.to_string()),
        ("play", "") => Ok(Step::Play),
        ("repeat", "") => Ok(Step::Repeat),
        ("play" | "repeat", _) => {
            Err(format!("{word} stands alone; to send a command, start the line with send"))
        }
        _ => Err(format!(
            "\"{}\" is no step; start a line with send, expect, sleep, play or repeat",
            excerpt(word)
        )),
    }
}

impl FromStr for Script {
    type Err = ScriptError;

    fn from_str(text: &str) -> Result<Script, ScriptError> {
        let lines = (1..).zip(text.lines().map(str::trim));
        let steps = lines
            .filter(|(_, text)| !text.is_empty() && !text.starts_with('#'))
            .map(|(line, text)| {
                read_step(text)
                    .map(|step| (line, step))
                    .map_err(|mistake| ScriptError { line, mistake })
            })
            .collect::<Result<Vec<_>, _>>()?;
        let blame = |line, mistake: &str| Err(ScriptError { line, mistake: mistake.into() });
        if let Some(start) = steps.iter().position(|(_, step)| *step == Step::Repeat) {
            let repeated = &steps[start + 1..];
            if let Some(&(line, _)) = repeated.iter().find(|(_, step)| *step == Step::Repeat) {
                return blame(line, "a script has only one repeat");
            }
            if !repeated.iter().any(|(_, step)| matches!(step, Step::Expect(_) | Step::Play)) {
                return blame(
                    steps[start].0,
                    "what follows repeat is repeated, and needs an expect or a play",
                );
            }
        }
        if steps.is_empty() {
            blame(1, "the script has no steps; start with: send PING")
        } else {
            Ok(Script(steps))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_reads_the_same_however_it_is_typed() {
        let clean: Script = "send PING\nexpect OK\n".parse().unwrap();
        for text in ["SEND\tPING \r\n  Expect OK\r\n\r\n# note", ">PING\n< OK"] {
            assert_eq!(text.parse().as_ref(), Ok(&clean));
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (line, cause) in [
            ("sned PING", "no step"),
            ("PLAY room=a", "start the line with send"),
            ("send", "needs a line"),
            ("expect RESLUT", "no line starts"),
            ("sleep soon", "seconds"),
            ("send NAME {name}", "{n}"),
            ("send mode HUMAN", "MODE bot"),
            ("repeat", "needs an expect"),
        ] {
            let error = format!("# note\r\n\r\n{line}").parse::<Script>().unwrap_err().to_string();
            assert!(error.starts_with("line 3: ") && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_pattern_is_a_start_with_fields_anywhere() {
        let line = "RESULT X line you=win game=4z";
        assert!(
            ["result", "RESULT * line", "RESULT you=win", "RES* game=*"]
                .iter()
                .all(|wanted| matches(wanted, line))
        );
        assert!(!["RES", "RESULT O", "RESULT you=loss"].iter().any(|wanted| matches(wanted, line)));
    }
}
