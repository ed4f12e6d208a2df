//! A client that follows a [`Script`].

use std::collections::VecDeque;
use std::time::Duration;

use rand::Rng;
use tokio::time::{Instant, sleep, timeout_at};

use super::fault::Fault;
use super::player;
use super::refereed_client::RefereedClient;
use super::script::{self, Script, Step};
use crate::protocol::Event;

/// The most lines that are kept during a `sleep` for the `expect`s after it.
const MAX_KEPT_LINES: usize = 10_000;

struct Follower<'a, 'run> {
    client: &'a mut RefereedClient<'run>,
    /// Lines that have come and that no step has looked at.
    kept: VecDeque<(String, Event)>,
}

pub async fn follow(
    script: &Script,
    client: &mut RefereedClient<'_>,
    index: usize,
    rng: &mut impl Rng,
) -> Result<(), Fault> {
    let run = client.run;
    let greeting = Event::Hello(client.name.clone());
    let mut follower = Follower { client, kept: [(greeting.to_string(), greeting)].into() };
    let repeated = script.0.iter().skip_while(|(_, step)| *step != Step::Repeat);
    let steps = script.0.iter().chain(repeated.cycle());
    let is_endless = run.plan.reconnects || script.0.iter().any(|(_, step)| *step == Step::Repeat);
    for (line, step) in steps {
        let at_line = |fault| match fault {
            Fault::Theirs { kind, detail, .. } => {
                Fault::new(kind, format!("script line {line}: {detail}"))
            }
            ours => ours,
        };
        match run.is_over.run_until_cancelled(follower.take(step, index, rng)).await {
            Some(ending) if !run.is_over.is_cancelled() => ending.map_err(at_line)?,
            _ if is_endless => break,
            _ => {
                return Err(at_line(Fault::new(
                    "unfinished-script",
                    "the run ended first; raise --duration",
                )));
            }
        }
    }
    Ok(())
}

impl Follower<'_, '_> {
    async fn take(&mut self, step: &Step, index: usize, rng: &mut impl Rng) -> Result<(), Fault> {
        match step {
            Step::Send(line) => self.client.send_line(&script::fill(line, index)).await,
            Step::Expect(pattern) => self.expect(&script::fill(pattern, index)).await,
            Step::Sleep(time) => self.sleep(*time).await,
            Step::Play => self.play(rng).await,
            Step::Repeat => Ok(()),
        }
    }

    /// Passes over other lines, but not over an `ERR` or a `BYE`.
    async fn expect(&mut self, pattern: &str) -> Result<(), Fault> {
        let deadline = Instant::now() + self.client.run.plan.patience;
        let mut last = String::new();
        loop {
            let missed = |last: &str| {
                Fault::new("unexpected", format!("wanted {pattern:?}, last got {last:?}"))
            };
            let (line, event) = match self.kept.pop_front() {
                Some(kept) => kept,
                None => {
                    timeout_at(deadline, self.client.hear()).await.map_err(|_| missed(&last))??
                }
            };
            if script::matches(pattern, &line) {
                return Ok(());
            }
            player::expected(event).map_err(|_| missed(&line))?;
            last = line;
        }
    }

    /// Goes on reading, so that an answer is timed when it comes.
    async fn sleep(&mut self, time: Duration) -> Result<(), Fault> {
        let mut alarm = std::pin::pin!(sleep(time));
        loop {
            let may_read = self.kept.len() < MAX_KEPT_LINES
                && !matches!(self.kept.back(), Some((_, Event::Bye(_))));
            tokio::select! {
                () = &mut alarm => return Ok(()),
                heard = self.client.hear(), if may_read => self.kept.push_back(heard?),
            }
        }
    }

    /// Leaves the `RESULT` for an `expect` to look at.
    async fn play(&mut self, rng: &mut impl Rng) -> Result<(), Fault> {
        for (_, event) in self.kept.drain(..) {
            player::expected(event)?;
        }
        while self.client.referee.unanswered() > 0 {
            player::expected(self.client.hear().await?.1)?;
        }
        if let Some(line) = player::play_one_game(self.client, rng).await?
            && let Ok(event) = line.parse()
        {
            self.kept.push_back((line, event));
        }
        Ok(())
    }
}
