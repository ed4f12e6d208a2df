//! A client that follows a [`Script`].

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use rand::Rng;
use tokio::time::{Instant, sleep, timeout_at};

use super::fault::Fault;
use super::recent_lines::RecentLines;
use super::refereed_client::RefereedClient;
use super::script::{self, Script, Step};
use super::{LoadRun, pattern, player};
use crate::model::Reason;
use crate::protocol::Event;

/// The most lines that are kept during a `sleep` for the `expect`s after it.
const MAX_UNSEEN_LINES: usize = 10_000;

/// A script's place on one connection.
struct Follower<'run> {
    client: RefereedClient<'run>,
    /// Lines that have come and that no step has looked at.
    unseen: VecDeque<(String, Event)>,
    /// The line that the last `expect` took.
    matched: String,
    /// While an `expect` waits: the last line with its first word that did not match.
    near_miss: Option<String>,
    /// The `RESULT` at which the last `play` ended, and which must not end the next.
    played: Option<String>,
}

/// A script's place across its connections.
struct Scenario<'run> {
    run: &'run LoadRun,
    /// There is none between a `disconnect` and a `connect`.
    follower: Option<Follower<'run>>,
    /// The lines of the connection that was dropped, which may explain a fault of the next.
    dropped_lines: RecentLines,
    variables: HashMap<String, String>,
}

/// Follows `script` as connection `index`, and hangs up.
pub async fn follow(
    script: &Script,
    client: RefereedClient<'_>,
    index: usize,
    rng: &mut impl Rng,
) -> Result<(), Fault> {
    let mut scenario = Scenario::new(client, index);
    let ending = scenario.take_steps(script, rng).await;
    match scenario.follower {
        Some(follower) => follower.client.finish(ending).await,
        None => ending,
    }
}

impl<'run> Scenario<'run> {
    fn new(client: RefereedClient<'run>, index: usize) -> Scenario<'run> {
        let plan = &client.run.plan;
        let mut variables = HashMap::from([
            ("n".into(), (index + 1).to_string()),
            ("pair".into(), (index / 2 + 1).to_string()),
            ("run".into(), plan.id.clone()),
        ]);
        if let Some((name, key)) = plan.accounts.as_ref().and_then(|accounts| accounts.of(index)) {
            variables.insert("name".into(), name.to_string());
            variables.insert("key".into(), key.reveal().into());
        }
        Scenario {
            run: client.run,
            follower: Some(Follower::new(client)),
            dropped_lines: RecentLines::default(),
            variables,
        }
    }

    async fn take_steps(&mut self, script: &Script, rng: &mut impl Rng) -> Result<(), Fault> {
        let run = self.run;
        let is_endless = run.plan.reconnects || !script.repeated().is_empty();
        for (line, step) in script.0.iter().chain(script.repeated().iter().cycle()) {
            let ending = match step {
                // Connecting has its own timeout, and the wait for a greeting counts even if the run ends first.
                Step::Connect => Some(self.connect().await),
                _ => run.is_over.run_until_cancelled(self.take(step, rng)).await,
            };
            let mut fault = match ending {
                Some(Err(fault)) => fault,
                Some(Ok(())) if !run.is_over.is_cancelled() => continue,
                _ if is_endless => return Ok(()),
                _ => self.unfinished(step),
            };
            if let Fault::Theirs(fault) = &mut fault {
                fault.detail = format!("script line {line}: {}", fault.detail);
            }
            return Err(fault);
        }
        match &mut self.follower {
            Some(follower) => follower.take_last_answers().await,
            None => Ok(()),
        }
    }

    fn unfinished(&self, step: &Step) -> Fault {
        let near_miss = self.follower.as_ref().and_then(|follower| follower.near_miss.as_ref());
        match (step, near_miss) {
            (Step::Expect(pattern), Some(line)) => mismatch(&self.fill(pattern), line),
            (Step::Expect(pattern), None) => Fault::new(
                "unfinished-script",
                format!("the run ended before {:?} arrived. Raise --duration", self.fill(pattern)),
            ),
            _ => Fault::new(
                "unfinished-script",
                "the run ended before the script finished. Raise --duration",
            ),
        }
    }

    /// Reading the script has shown that each variable has a value by now.
    fn fill(&self, text: &str) -> String {
        script::fill(text, |variable| self.variables.get(variable).map(String::as_str))
            .unwrap_or_default()
    }

    async fn connect(&mut self) -> Result<(), Fault> {
        if let Some(mut client) = RefereedClient::open(self.run, true).await? {
            client.recent_lines = std::mem::take(&mut self.dropped_lines);
            client.recent_lines.add("# ", "disconnect and connect");
            self.follower = Some(Follower::new(client));
        }
        Ok(())
    }

    async fn take(&mut self, step: &Step, rng: &mut impl Rng) -> Result<(), Fault> {
        let text = step.text().map(|text| self.fill(text)).unwrap_or_default();
        match (step, &mut self.follower) {
            (Step::Send(_), Some(follower)) => follower.client.send_line(&text).await?,
            (Step::Expect(_), Some(follower)) => follower.expect(&text).await?,
            (Step::Keep { variable, field }, Some(Follower { matched, .. })) => {
                let value = pattern::field_of(matched, field).ok_or_else(|| {
                    Fault::new("unexpected", format!("{matched:?} has no field {field} to keep"))
                })?;
                self.variables.insert(variable.clone(), value.into());
            }
            (Step::Play(moves), Some(follower)) => follower.play(*moves, rng).await?,
            (Step::Sleep(time), Some(follower)) => follower.sleep(*time).await?,
            (Step::Sleep(time), None) => sleep(*time).await,
            (Step::Disconnect, Some(follower)) => {
                follower.ensure_no_refusal()?;
                self.dropped_lines = std::mem::take(&mut follower.client.recent_lines);
                self.follower = None;
            }
            // Reading the script has shown that no other step comes without a connection.
            (Step::Connect | Step::Repeat, _) | (_, None) => {}
        }
        Ok(())
    }
}

fn mismatch(pattern: &str, line: &str) -> Fault {
    Fault::new("unexpected", format!("wanted {pattern:?}, got {line:?}"))
}

impl<'run> Follower<'run> {
    fn new(client: RefereedClient<'run>) -> Follower<'run> {
        let greeting = Event::Hello(client.name.clone());
        let unseen = [(greeting.to_string(), greeting)].into();
        Follower { client, unseen, matched: String::new(), near_miss: None, played: None }
    }

    /// The first line that no step has looked at. This may be cancelled.
    async fn next_line(&mut self) -> Result<(String, Event), Fault> {
        match self.unseen.pop_front() {
            Some(unseen) => Ok(unseen),
            None => self.client.hear().await,
        }
    }

    /// Waits for a line that matches, and skips other lines. Fails at once on an `ERR`, on a `BYE`, or
    /// on a line of the wanted kind that does not match and is the last of its kind.
    async fn expect(&mut self, pattern: &str) -> Result<(), Fault> {
        let patience = self.client.run.plan.patience;
        let (deadline, mut last) = (Instant::now() + patience, None);
        loop {
            let Ok(next) = timeout_at(deadline, self.next_line()).await else {
                let Some(line) = self.near_miss.as_ref().or(last.as_ref()) else {
                    let detail = format!("wanted {pattern:?}, got nothing within {patience:?}");
                    return Err(Fault::new("unexpected", detail));
                };
                return Err(mismatch(pattern, line));
            };
            let (line, event) = next?;
            if pattern::matches(pattern, &line) {
                (self.matched, self.near_miss) = (line, None);
                return Ok(());
            }
            let event = player::expected(event).map_err(|_| mismatch(pattern, &line))?;
            if pattern::is_near(pattern, &line) && !pattern.starts_with('*') {
                if self.is_last_of_its_kind(&event) {
                    return Err(mismatch(pattern, &line));
                }
                self.near_miss = Some(line);
            } else {
                last = Some(line);
            }
        }
    }

    /// Whether the protocol rules out another such line until the script sends something.
    fn is_last_of_its_kind(&self, event: &Event) -> bool {
        let RefereedClient { referee, stopwatch, .. } = &self.client;
        let is_same_kind =
            |other: &Event| std::mem::discriminant(other) == std::mem::discriminant(event);
        referee.unanswered() == 0
            && !self.unseen.iter().any(|(_, other)| is_same_kind(other))
            && match event {
                Event::Ok(..) => true,
                Event::Start(_) => !stopwatch.is_pairing(),
                // The game that was paired unasked may be followed by another.
                Event::Result(result) if result.ending.reason != Reason::Aborted => {
                    !stopwatch.is_pairing() && referee.game().is_none()
                }
                _ => false,
            }
    }

    /// Waits for the answers that no step has waited for.
    async fn take_last_answers(&mut self) -> Result<(), Fault> {
        self.ensure_no_refusal()?;
        while self.client.referee.unanswered() > 0 && !self.client.has_been_dismissed {
            self.unseen.push_back(self.client.hear().await?);
            self.ensure_no_refusal()?;
        }
        Ok(())
    }

    /// Discards the lines that no step will look at. Fails if one of them is an `ERR`.
    fn ensure_no_refusal(&mut self) -> Result<(), Fault> {
        match self.unseen.drain(..).find(|(_, event)| matches!(event, Event::Err(_))) {
            Some((line, _)) => {
                Err(Fault::new("refused", format!("got {line:?}, which no expect step matched")))
            }
            None => Ok(()),
        }
    }

    /// Goes on reading, so that an answer is timed when it comes.
    async fn sleep(&mut self, time: Duration) -> Result<(), Fault> {
        let mut alarm = std::pin::pin!(sleep(time));
        loop {
            let may_read = self.unseen.len() < MAX_UNSEEN_LINES
                && !matches!(self.unseen.back(), Some((_, Event::Bye(_))));
            tokio::select! {
                () = &mut alarm => return Ok(()),
                heard = self.client.hear(), if may_read => self.unseen.push_back(heard?),
            }
        }
    }

    /// Leaves the `RESULT` for an `expect` to look at.
    async fn play(&mut self, moves: Option<usize>, rng: &mut impl Rng) -> Result<(), Fault> {
        let mut result = None;
        while !self.unseen.is_empty() || self.client.referee.unanswered() > 0 {
            let (line, event) = self.next_line().await?;
            if let event @ Event::Result(_) = player::expected(event)?
                && self.played.as_ref() != Some(&line)
            {
                result = Some((line, event));
            }
        }
        // The game may have ended meanwhile, as while the script slept or was away.
        let has_game = self.client.referee.game().is_some() || self.client.stopwatch.is_pairing();
        if has_game || result.is_none() {
            result = player::play(&mut self.client, moves.unwrap_or(usize::MAX), rng).await?;
        }
        self.played = result.as_ref().map(|(line, _)| line.clone());
        self.unseen.extend(result);
        Ok(())
    }
}
