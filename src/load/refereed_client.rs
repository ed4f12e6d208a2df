//! One refereed, timed connection.

use std::collections::VecDeque;

use tokio::time::{Instant, timeout, timeout_at};

use super::Run;
use super::fault::Fault;
use super::link::Link;
use super::recent_lines::RecentLines;
use crate::client::ClientError;
use crate::model::Name;
use crate::protocol::referee::Referee;
use crate::protocol::{Command, Event, Request, Side, Verb};

pub struct RefereedClient<'a> {
    pub run: &'a Run,
    link: Link,
    /// As in the greeting.
    pub name: Name,
    pub referee: Referee,
    pub recent_lines: RecentLines,
    /// For each unanswered command, when it was sent and when it was meant to be.
    sent: VecDeque<(Instant, Instant)>,
    last_heard: Instant,
    has_been_dismissed: bool,
}

impl<'a> RefereedClient<'a> {
    /// Connects, unless the run is over first.
    pub async fn open(run: &'a Run) -> Result<Option<RefereedClient<'a>>, Fault> {
        let _turn = run.connecting.acquire().await;
        if run.is_over.is_cancelled() {
            return Ok(None);
        }
        let (target, began) = (&run.plan.target, Instant::now());
        let attempt = timeout(run.plan.patience, Link::open(target)).await;
        let mut tally = run.tally();
        tally.attempts += 1;
        let may_be_a_site = target.url.is_none() && !tally.has_connected;
        let hint = if may_be_a_site { "; the port of --web needs ws://" } else { "" };
        let (link, name) = attempt
            .map_err(|_| Fault::new("connect", format!("no greeting came in time{hint}")))?
            .map_err(|error| Fault::of_connecting(error, target.address, !tally.has_connected))?;
        tally.connected(began, run.plan.reconnects);
        let (referee, sent) = (Referee::default(), VecDeque::new());
        Ok(Some(RefereedClient {
            run,
            link,
            name,
            referee,
            recent_lines: RecentLines::default(),
            sent,
            last_heard: began,
            has_been_dismissed: false,
        }))
    }

    pub async fn send(&mut self, command: Command) -> Result<(), Fault> {
        self.send_as_of(command, Instant::now()).await
    }

    /// Sends a command whose latency counts from the time `intended`.
    pub async fn send_as_of(&mut self, command: Command, intended: Instant) -> Result<(), Fault> {
        let line = command.to_string();
        self.expect_answer(&Request::Command(command), intended);
        self.recent_lines.add("> ", &line);
        Ok(self.link.send_line(&line).await?)
    }

    /// Sends any line, be it a command or not.
    pub async fn send_line(&mut self, line: &str) -> Result<(), Fault> {
        if let Some(request) = Request::read(line) {
            self.expect_answer(&request, Instant::now());
        }
        self.recent_lines.add("> ", line);
        let sending = timeout(self.run.plan.patience, self.link.send_line(line));
        Ok(sending.await.map_err(|_| Fault::new("no-answer", "the server stopped reading"))??)
    }

    fn expect_answer(&mut self, request: &Request, intended: Instant) {
        self.referee.sent(request);
        self.sent.push_back((Instant::now(), intended));
    }

    /// The next line and its meaning, once the referee has passed it. This may be cancelled.
    pub async fn hear(&mut self) -> Result<(String, Event), Fault> {
        let owed = match self.sent.front() {
            Some(&(sent, _)) => Some((sent, "answer")),
            None => self.referee.owed().map(|line| (self.last_heard, line.into())),
        };
        let line = match owed {
            Some((since, what)) => timeout_at(
                since + self.run.plan.patience,
                self.link.next_line(),
            )
            .await
            .map_err(|_| {
                Fault::new("no-answer", format!("no {what} came in {:?}", self.run.plan.patience))
            })??,
            None => self.link.next_line().await?,
        };
        self.last_heard = Instant::now();
        self.recent_lines.add("< ", &line);
        let event: Event = line.parse().map_err(ClientError::from)?;
        let is_shared = self
            .referee
            .game()
            .is_some_and(|(start, _)| start.side != Side::Both && !start.opponent.is_house());
        if let Err((kind, what)) = self.referee.received(&event) {
            return Err(Fault::new(kind.into(), format!("{line:?}, but {what}")));
        }
        self.measure(&event, is_shared);
        Ok((line, event))
    }

    fn measure(&mut self, event: &Event, is_shared: bool) {
        let tally = || self.run.tally();
        match event {
            Event::Ok(..) | Event::Err(_) => {
                let is_move = matches!(event, Event::Ok(Verb::Move, _));
                if let Some((_, intended)) =
                    self.sent.pop_front().filter(|_| is_move || self.run.plan.script.is_some())
                {
                    tally().answered(self.last_heard, intended, is_move);
                }
            }
            Event::Result(result) => tally().finished(result.game, is_shared, self.last_heard),
            Event::Bye(_) => self.has_been_dismissed = true,
            _ => {}
        }
    }

    /// Hangs up in good order, unless its `ending` was a fault. Any fault gets its last lines.
    pub async fn finish(mut self, mut ending: Result<(), Fault>) -> Result<(), Fault> {
        if ending.is_ok() {
            ending = self.quit().await;
        }
        ending.map_err(|fault| fault.after(&self.recent_lines))
    }

    /// Hangs up, once every command has had its answer.
    async fn quit(&mut self) -> Result<(), Fault> {
        if !self.has_been_dismissed {
            self.send(Command::Quit).await?;
        }
        let patience = self.run.plan.patience;
        while !self.has_been_dismissed {
            timeout(patience, self.hear())
                .await
                .map_err(|_| Fault::new("no-answer", "no BYE came"))??;
        }
        // A script's own QUIT may have been on its way when ours was sent.
        if self.referee.unanswered() > usize::from(self.run.plan.script.is_some()) {
            return Err(Fault::new("no-answer", "BYE came before a command's answer"));
        }
        // Whoever closes first holds the port for a minute, and only the client can run out.
        let _ = timeout(patience, self.link.next_line()).await;
        Ok(())
    }
}

impl Drop for RefereedClient<'_> {
    fn drop(&mut self) {
        self.run.tally().open -= 1;
    }
}
