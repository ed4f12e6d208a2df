//! A scenario as a text file. `docs/reference/load-scripts.md` gives the format.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use super::pattern::matches;
use crate::model::notation::{excerpt, parse_seconds};
use crate::protocol::{Command, Event, MAX_LINE_BYTES, Mode};

/// The variables of every script, and those that `--accounts` adds.
const VARIABLES: [&str; 3] = ["n", "pair", "run"];
const ACCOUNT_VARIABLES: [&str; 2] = ["name", "key"];

/// One line of a script.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Send(String),
    Expect(String),
    /// Sets a variable to a field of the line that was last expected.
    Keep {
        variable: String,
        field: String,
    },
    Sleep(Duration),
    /// Plays to the end of the game, or for this many moves.
    Play(Option<usize>),
    Disconnect,
    Connect,
    Repeat,
}

/// Steps, each with its line number.
#[derive(Clone, Debug, PartialEq)]
pub struct Script(pub(super) Vec<(usize, Step)>);

/// Replaces each `{variable}`, whatever its case. The error is the first that has no value.
pub fn fill<'a>(text: &str, value_of: impl Fn(&str) -> Option<&'a str>) -> Result<String, String> {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (variable, rest) = piece.split_once('}').ok_or(piece)?;
        filled.extend([value_of(&variable.trim().to_lowercase()).ok_or(variable)?, rest]);
    }
    Ok(filled)
}

impl Step {
    fn read(line: &str) -> anyhow::Result<Step> {
        let (word, rest) = match line.strip_prefix(['>', '<']) {
            Some(rest) => (&line[..1], rest),
            None => line.split_once(char::is_whitespace).unwrap_or((line, "")),
        };
        let rest = rest.trim();
        if rest.len() > MAX_LINE_BYTES
            || rest.contains(|letter: char| letter.is_control() && letter != '\t')
        {
            bail!("a line must have at most {MAX_LINE_BYTES} bytes, and no control characters");
        }
        match (word.to_ascii_lowercase().as_str(), rest) {
            ("send" | ">" | "expect" | "<", "") => bail!(
                "{word} needs a line of the protocol after it, as in \"send PING\" or \"expect OK\""
            ),
            ("send" | ">", _) if rest.parse() == Ok(Command::Mode(Mode::Human)) => {
                bail!("a load test cannot check the output of MODE human. Use MODE bot")
            }
            ("send" | ">", _) => Ok(Step::Send(rest.into())),
            ("expect" | "<", _) => Step::read_expect(rest),
            ("keep", _) => Step::read_keep(rest),
            ("sleep", _) => Ok(Step::Sleep(parse_seconds(rest)?)),
            ("play", "") => Ok(Step::Play(None)),
            ("play", _) => match rest.parse() {
                Ok(moves @ 1..) => Ok(Step::Play(Some(moves))),
                _ => bail!(
                    "{word} takes only a number of moves, 1 or more. To send a command, start the line with send"
                ),
            },
            ("disconnect", "") => Ok(Step::Disconnect),
            ("connect", "") => Ok(Step::Connect),
            ("repeat", "") => Ok(Step::Repeat),
            ("disconnect" | "connect" | "repeat", _) => bail!("{word} takes no arguments"),
            _ => bail!(
                "\"{}\" is not a step. Start the line with send, expect, keep, sleep, play, disconnect, \
                 connect or repeat",
                excerpt(word)
            ),
        }
    }

    fn read_expect(pattern: &str) -> anyhow::Result<Step> {
        let first = pattern.split_whitespace().next().unwrap_or_default();
        if !Event::KEYWORDS.iter().any(|keyword| matches(first, keyword)) {
            let first = excerpt(first);
            bail!(
                "the server never sends a line that starts with \"{first}\". Try OK, START or RESULT"
            );
        }
        Ok(Step::Expect(pattern.into()))
    }

    fn read_keep(rest: &str) -> anyhow::Result<Step> {
        let rest = rest.to_lowercase().replace(['{', '}', '='], " ");
        let (variable, field) = match rest.split_whitespace().collect::<Vec<_>>()[..] {
            [variable] => (variable, variable),
            [variable, field] => (variable, field),
            _ => bail!("write keep NAME, or keep NAME FIELD"),
        };
        if VARIABLES.contains(&variable) {
            bail!("{{{variable}}} is a built-in variable. Give keep another name");
        }
        Ok(Step::Keep { variable: variable.into(), field: field.into() })
    }

    /// Its line or pattern, in which variables are filled in.
    pub fn text(&self) -> Option<&str> {
        match self {
            Step::Send(text) | Step::Expect(text) => Some(text),
            _ => None,
        }
    }

    /// The step in a canonical form, which does not depend on letter case or spacing.
    fn plain(&self) -> String {
        let line = match self {
            Step::Send(line) => format!("send {line}"),
            Step::Expect(pattern) => format!("expect {pattern}"),
            Step::Keep { variable, field } => format!("keep {variable} {field}"),
            Step::Sleep(time) => format!("sleep {}", time.as_secs_f64()),
            Step::Play(moves) => format!("play {}", moves.unwrap_or_default()),
            Step::Disconnect => "disconnect".into(),
            Step::Connect => "connect".into(),
            Step::Repeat => "repeat".into(),
        };
        line.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Script {
    /// Reads a script, and refuses one that could not be followed on any server.
    pub fn read(text: &str, has_accounts: bool) -> anyhow::Result<Script> {
        let at = |line: usize| move |mistake| anyhow!("line {line}: {mistake}");
        let lines = (1..).zip(text.lines().map(str::trim));
        let steps = lines
            .filter(|(_, text)| !text.is_empty() && !text.starts_with('#'))
            .map(|(line, text)| Ok((line, Step::read(text).map_err(at(line))?)));
        let script = Script(steps.collect::<anyhow::Result<_>>()?);
        ensure!(
            !script.0.is_empty(),
            "line 1: the script has no steps. Add a step such as \"send PING\""
        );
        script.check_repeat()?;

        let mut state = ScriptState::new(has_accounts);
        // The repeated part must also be able to follow itself.
        for (line, step) in script.0.iter().chain(script.repeated()) {
            state.take(step).map_err(at(*line))?;
        }
        Ok(script)
    }

    /// The `repeat` and the steps after it. Empty if the script has no `repeat`.
    pub(super) fn repeated(&self) -> &[(usize, Step)] {
        let start = self.0.iter().position(|(_, step)| *step == Step::Repeat);
        &self.0[start.unwrap_or(self.0.len())..]
    }

    fn check_repeat(&self) -> anyhow::Result<()> {
        let Some(((start, _), repeated)) = self.repeated().split_first() else { return Ok(()) };
        if let Some((line, _)) = repeated.iter().find(|(_, step)| *step == Step::Repeat) {
            bail!("line {line}: a script can have only one repeat");
        }
        let waits = |step: &Step| matches!(step, Step::Expect(_) | Step::Play(_) | Step::Connect);
        if !repeated.iter().any(|(_, step)| waits(step)) {
            bail!(
                "line {start}: repeat needs an expect, play or connect step after it, so that the loop waits for the server"
            );
        }
        Ok(())
    }

    /// Whether a line has `{variable}`.
    pub fn uses(&self, variable: &str) -> bool {
        let mut texts = self.0.iter().filter_map(|(_, step)| step.text());
        texts.any(|text| fill(text, |other| (other != variable).then_some("")).is_err())
    }

    /// Whether the script has a `play`.
    pub fn plays(&self) -> bool {
        self.0.iter().any(|(_, step)| matches!(step, Step::Play(_)))
    }

    /// Whether the script has a `connect`.
    pub fn reconnects(&self) -> bool {
        self.0.iter().any(|(_, step)| *step == Step::Connect)
    }

    /// A short hash that identifies the script. Comments, letter case and spacing do not affect it.
    pub(super) fn digest(&self) -> String {
        let steps: Vec<_> = self.0.iter().map(|(_, step)| step.plain()).collect();
        Sha256::digest(steps.join("\n"))[..6].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// What is known of a connection at one line of its script, without running it.
struct ScriptState {
    variables: BTreeSet<String>,
    is_connected: bool,
    has_just_expected: bool,
}

impl ScriptState {
    fn new(has_accounts: bool) -> ScriptState {
        let of_accounts = ACCOUNT_VARIABLES.into_iter().filter(|_| has_accounts);
        let variables = VARIABLES.into_iter().chain(of_accounts).map(String::from).collect();
        ScriptState { variables, is_connected: true, has_just_expected: false }
    }

    fn take(&mut self, step: &Step) -> anyhow::Result<()> {
        if let Some(text) = step.text() {
            fill(text, |variable| self.variables.contains(variable).then_some(""))
                .map_err(|variable| self.unknown(&variable))?;
        }
        match step {
            Step::Sleep(_) | Step::Repeat => {}
            Step::Connect if self.is_connected => bail!(
                "the connection is already open, so connect needs a disconnect step before it"
            ),
            Step::Connect => self.is_connected = true,
            _ if !self.is_connected => {
                bail!("the connection is closed here, so this step needs a connect step before it")
            }
            Step::Disconnect => self.is_connected = false,
            Step::Keep { .. } if !self.has_just_expected => {
                bail!("keep must come directly after an expect step, whose line it reads");
            }
            Step::Keep { variable, .. } => drop(self.variables.insert(variable.clone())),
            Step::Send(_) | Step::Expect(_) | Step::Play(_) => {}
        }
        self.has_just_expected = matches!(step, Step::Expect(_) | Step::Keep { .. });
        Ok(())
    }

    fn unknown(&self, variable: &str) -> anyhow::Error {
        let known: Vec<_> = self.variables.iter().map(|known| format!("{{{known}}}")).collect();
        let is_of_accounts = ACCOUNT_VARIABLES.contains(&variable.to_lowercase().as_str());
        anyhow!(
            "{{{}}} has no value here. The variables so far are {}. Use keep{} to set others",
            excerpt(variable),
            known.join(", "),
            if is_of_accounts { " or --accounts" } else { "" }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> anyhow::Result<Script> {
        Script::read(text, false)
    }

    #[test]
    fn a_script_is_the_same_however_it_is_typed() {
        let clean = read("send PING {n}\nexpect OK\nkeep word ping\n").unwrap().digest();
        for text in [
            "SEND\tping  {N} \r\n  Expect OK\r\n\r\n# note\r\nKEEP {Word} PING",
            ">PING {n}\n< OK\nkeep word=ping",
        ] {
            assert_eq!(read(text).unwrap().digest(), clean);
        }
        assert_ne!(read("send PING {run}\nexpect OK\nkeep word ping").unwrap().digest(), clean);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (before, line, cause) in [
            ("", "sned PING", "not a step"),
            ("", "PLAY room=a", "start the line with send"),
            ("", "play 0", "a number of moves"),
            ("", "send", "needs a line"),
            ("", "expect RESLUT", "never sends a line"),
            ("", "sleep soon", "seconds"),
            ("", "send NAME {name}", "{n}, {pair}, {run}. Use keep or --accounts"),
            ("", "send NAME {n", "no value"),
            ("", "send mode HUMAN", "MODE bot"),
            ("", "repeat", "needs an expect"),
            ("", "connect", "needs a disconnect"),
            ("send TOKEN", "keep token", "an expect"),
            ("expect OK", "keep n", "another name"),
            ("disconnect", "send PING", "needs a connect"),
            ("repeat", "play\ndisconnect", "needs a connect"),
        ] {
            let error = read(&format!("# note\r\n{before}\r\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("line 3: ") && error.contains(cause), "{error}");
        }
    }
}
