//! The answer to a command that was carried out, as data. On the wire it is an `OK` line.

use super::Viewpoint;
use crate::ai::{BestMove, Worth};
use crate::model::{Name, Secret};
use crate::picture::Style;
use crate::protocol::{Event, GameResult, Mode, Verb};
use crate::tournament::TournamentSummary;

#[derive(Clone, Debug)]
pub enum Reply {
    /// The `OK` line has only the verb.
    Done(Verb),
    /// Answers `NAME`, `LOGIN` or `RESUME` with the name that the player now has.
    Named(Verb, Name),
    Registered(Box<(Name, Secret)>),
    Token(Secret),
    /// A new mode or style takes effect from this reply on.
    Mode(Mode),
    Style(Style),
    Pong(String),
    Hint(BestMove),
    Result(Box<GameResult>),
    Stats(Box<[(&'static str, u64)]>),
    Games {
        running: usize,
    },
    Hosted(Box<TournamentSummary>),
    Standings(Box<(TournamentSummary, Viewpoint)>),
}

impl From<&Reply> for Event {
    fn from(reply: &Reply) -> Event {
        let (verb, detail) = match reply {
            Reply::Done(verb) => (*verb, String::new()),
            Reply::Named(verb, name) => (*verb, name.to_string()),
            Reply::Registered(account) => {
                (Verb::Register, format!("{} key={}", account.0, account.1.reveal()))
            }
            Reply::Token(token) => (Verb::Token, token.reveal().into()),
            Reply::Mode(mode) => (Verb::Mode, mode.to_string()),
            Reply::Style(style) => (Verb::Style, style.to_string()),
            Reply::Pong(word) => (Verb::Ping, word.clone()),
            Reply::Hint(BestMove { cell, worth: Worth::Proven(value) }) => {
                (Verb::Hint, format!("{cell} value={value}"))
            }
            Reply::Hint(BestMove { cell, worth: Worth::Estimated(_) }) => {
                (Verb::Hint, format!("{cell} value=unknown"))
            }
            Reply::Result(result) => (Verb::Result, result.to_string()),
            Reply::Stats(counts) => {
                let fields: Vec<_> =
                    counts.iter().map(|(key, count)| format!("{key}={count}")).collect();
                (Verb::Stats, fields.join(" "))
            }
            Reply::Games { running } => (Verb::Games, format!("running={running}")),
            Reply::Hosted(summary) => (Verb::Host, summary.name.to_string()),
            Reply::Standings(table) => {
                (Verb::Standings, progress_fields(&table.0) + &own_fields(&table.1))
            }
        };
        Event::Ok(verb, detail)
    }
}

fn progress_fields(summary: &TournamentSummary) -> String {
    let TournamentSummary { id, name, state, played, .. } = summary;
    let mut fields =
        format!("{name} state={state} played={played} games={} id={id}", summary.games());
    if let Some(date) = summary.date() {
        fields += &format!(" date={date}");
    }
    fields += &format!(" kind={}", summary.plan.kind.name());
    if let Some(cause) = summary.end_cause {
        fields += &format!(" cause={cause}");
    }
    if let Some([round, rounds]) = summary.round {
        fields += &format!(" round={round} rounds={rounds}");
    }
    if summary.is_paused {
        fields += " paused=yes";
    }
    fields
}

fn own_fields(Viewpoint { is_host, entrant, opponents, wait }: &Viewpoint) -> String {
    let mut fields = String::new();
    if let Some(time) = wait {
        fields += &format!(" wait={}", time.as_secs_f64());
    }
    if *is_host {
        fields += " host=yes";
    }
    if let Some((name, outlook)) = entrant {
        fields += &format!(" you={name} waiting={outlook}");
    }
    if !opponents.is_empty() {
        fields +=
            &format!(" next={}", Vec::from_iter(opponents.iter().map(Name::as_str)).join(","));
    }
    fields
}
