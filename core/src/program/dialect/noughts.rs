//! Our own protocol. The program reads the server's lines as they are.

use super::lenience::Lenience;
use super::{Exchange, Said, Translator};
use crate::failure::Failure;
use crate::program::Program;
use crate::program::process::Process;
use crate::program::time_limit::within;
use crate::protocol::{Command, Event, Request, Verb};
use crate::rules::{Game, Setup};

#[derive(Default)]
pub struct Noughts {
    lenience: Lenience,
}

impl Translator for Noughts {
    fn get_ready<'a>(&'a mut self, process: &'a mut Process, _: Option<Setup>) -> Exchange<'a> {
        Box::pin(async {
            if process.is_started() {
                return Ok(());
            }
            let (hello, limit) = (Event::Hello(process.name.clone()), process.program.start_time);
            let child = process.start()?;
            child.write(&format!("{hello}\n")).await?;
            let started = within(limit, child.wait_until_read()).await;
            started.ok_or_else(|| Failure::slow_start("start to read its input", limit))
        })
    }

    fn tell<'a>(
        &'a mut self,
        process: &'a mut Process,
        line: &'a str,
        event: &'a Event,
        _: Option<&'a Game>,
    ) -> Exchange<'a> {
        if let Event::Turn(turn) = event {
            self.lenience.begin_turn(turn.time, &mut process.notes);
        }
        Box::pin(async move { process.write(&format!("{line}\n")).await })
    }

    fn hear<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a, Said> {
        Box::pin(async {
            let line = match self.lenience.deadline() {
                None => process.read().await?,
                Some(deadline) => match tokio::time::timeout_at(deadline, process.read()).await {
                    Ok(line) => line?,
                    Err(_) => return Ok(self.lenience.take_held()),
                },
            };
            process.notes.remark(line.strip_prefix('#').unwrap_or_default());
            if process.program.is_lenient {
                return Ok(self.lenience.sift(&line, meaning_of(&line), &mut process.notes));
            }
            meaning_of(&line).ok_or_else(|| Failure {
                code: line.parse::<Command>().err().map(|refusal| refusal.code),
                ..Failure::garbage(&line, "a command such as MOVE 1 1")
            })
        })
    }

    fn input(&self, _: &Program, events: &[Event], _: &Game) -> String {
        events.iter().map(|event| format!("{event}\n")).collect()
    }

    fn dismiss<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a> {
        Box::pin(async {
            let child = process.child()?;
            child.close_input();
            child.wait_for_exit().await;
            Ok(())
        })
    }
}

/// `None` if the line is not a command.
pub(super) fn meaning_of(line: &str) -> Option<Said> {
    let verb = match Request::read(line) {
        None => return Some(Said::Nothing),
        Some(Request::Command(command)) => command.verb(),
        Some(Request::Yes) => Verb::Again,
        // A malformed move is passed on, because the server gives the best error for it.
        Some(Request::Malformed(Some(Verb::Move), _)) if line.starts_with(['M', 'm']) => Verb::Move,
        Some(_) => return None,
    };
    match verb {
        Verb::Again | Verb::Play | Verb::Bot | Verb::Solo | Verb::Enter | Verb::Mode => {
            Some(Said::Choice(verb))
        }
        _ if line.contains(|letter: char| letter.is_control() && letter != '\t') => None,
        _ => Some(Said::Command(verb, line.into())),
    }
}
