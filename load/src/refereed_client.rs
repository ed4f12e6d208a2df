//! One refereed, timed connection.

use tokio::time::{Instant, timeout, timeout_at};

use super::LoadRun;
use super::fault::Fault;
use super::link::LoadLink;
use super::operation::Operation;
use super::recent_lines::RecentLines;
use super::stalls::SHORTEST_STALL;
use super::stopwatch::{Awaited, Stopwatch, TimedSeat};
use crate::client::ClientError;
use crate::model::Name;
use crate::protocol::{Command, Event, GameResult, Request, Verb};
use crate::referee::Referee;
use crate::rules::Cell;

/// A connection, with what checks and times its lines.
pub struct RefereedClient<'a> {
    pub run: &'a LoadRun,
    link: LoadLink,
    /// The name that the server gave in its greeting.
    pub name: Name,
    pub referee: Referee,
    pub stopwatch: Stopwatch,
    pub recent_lines: RecentLines,
    pub has_been_dismissed: bool,
}

impl<'a> RefereedClient<'a> {
    /// Connects, unless the run is over first. A client that is not playing is idle.
    pub async fn open(
        run: &'a LoadRun,
        is_playing: bool,
    ) -> Result<Option<RefereedClient<'a>>, Fault> {
        let ready = Instant::now();
        let _turn = run.connecting.acquire().await;
        if run.is_over.is_cancelled() {
            return Ok(None);
        }
        let (target, began) = (&run.plan.target, Instant::now());
        let attempt = timeout(run.plan.patience, LoadLink::open(target)).await;
        let (now, mut tally) = (Instant::now(), run.tally());
        let may_be_a_site = target.url.is_none() && !tally.has_connected;
        let hint = if may_be_a_site {
            ". If this is the daemon's --web port, the address needs ws://"
        } else {
            ""
        };
        let (link, name) = match attempt {
            Ok(opened) => opened
                .map_err(|error| Fault::of_connecting(error, target.address, !tally.has_connected)),
            Err(_) => {
                Err(Fault::new("connect", format!("no greeting arrived within --timeout{hint}")))
            }
        }
        .map_err(|fault| fault.during(Operation::Connect, Vec::new()))?;

        (tally.open, tally.has_connected) = (tally.open + 1, true);
        tally.timed(Operation::Connect, began, now);
        if is_playing && now - ready >= SHORTEST_STALL {
            tally.waited(Operation::Connect, ready, now);
        }
        Ok(Some(RefereedClient {
            run,
            link,
            name,
            referee: Referee::default(),
            stopwatch: Stopwatch::new(is_playing),
            recent_lines: RecentLines::default(),
            has_been_dismissed: false,
        }))
    }

    /// Sends one of the generator's own commands, which does not count in the latency.
    pub async fn send(&mut self, command: Command) -> Result<(), Fault> {
        let operation = match command.verb() {
            Verb::Mode | Verb::Leave | Verb::Ping | Verb::Quit => Operation::Connect,
            verb => Operation::begun_by(Some(verb)),
        };
        let sent = Instant::now();
        let pending = Awaited { operation, is_in_latency: false, sent, intended: sent };
        self.send_command(command, pending).await
    }

    /// Sends a move that is timed from when it was `intended`, and was `ready` to go since then.
    pub async fn send_move(
        &mut self,
        cell: Cell,
        intended: Instant,
        ready: Instant,
    ) -> Result<(), Fault> {
        let sent = Instant::now();
        self.run.tally().sent_late(ready, sent);
        let pending = Awaited { operation: Operation::Move, is_in_latency: true, sent, intended };
        self.send_command(Command::move_to(cell), pending).await
    }

    async fn send_command(&mut self, command: Command, pending: Awaited) -> Result<(), Fault> {
        let line = command.to_string();
        self.expect_answer(&Request::Command(command), pending);
        self.recent_lines.add("> ", &line);
        Ok(self.link.send_line(&line).await?)
    }

    /// Sends any line of a script, whether or not the line is a valid command.
    pub async fn send_line(&mut self, line: &str) -> Result<(), Fault> {
        if let Some(request) = Request::read(line) {
            let (operation, sent) = (Operation::begun_by(request.verb()), Instant::now());
            let pending = Awaited { operation, is_in_latency: true, sent, intended: sent };
            self.expect_answer(&request, pending);
        }
        self.recent_lines.add("> ", line);
        let sending = timeout(self.run.plan.patience, self.link.send_line(line));
        Ok(sending.await.map_err(|_| Fault::new("no-answer", "the server stopped reading"))??)
    }

    fn expect_answer(&mut self, request: &Request, pending: Awaited) {
        if pending.operation == Operation::Move
            && self.referee.position_to_move_in().is_some()
            && let Some(seat) = TimedSeat::of(&self.referee).filter(|seat| seat.is_shared())
        {
            self.run.tally().shared_games.moved(seat.game, seat.moves + 1, pending.sent);
        }
        self.referee.sent(request);
        self.stopwatch.sent(pending);
    }

    /// The next line and its meaning, once the referee has passed it. This may be cancelled.
    pub async fn hear(&mut self) -> Result<(String, Event), Fault> {
        let (run, seat) = (self.run, TimedSeat::of(&self.referee));
        let waiting_since = self.stopwatch.listen(&self.referee, seat);
        let patience = run.plan.patience;
        let line = match self.stopwatch.owed(&self.referee) {
            Some((since, what)) => {
                timeout_at(since + patience, self.link.next_line()).await.map_err(|_| {
                    Fault::new("no-answer", format!("no {what} arrived within {patience:?}"))
                })??
            }
            None => self.link.next_line().await?,
        };
        let now = Instant::now();
        self.recent_lines.add("< ", &line);
        let event: Event = line.parse().map_err(ClientError::from)?;
        if let Err((kind, what)) = self.referee.received(&event) {
            return Err(Fault::new(kind.into(), format!("got {line:?}, but {what}")));
        }
        self.stopwatch.heard(&event, seat, (waiting_since, now), || run.tally());
        match &event {
            Event::Result(result) if seat.is_some() && self.is_unrated(result) => {
                self.note(Fault::new("unrated", &line));
            }
            Event::Bye(_) => self.has_been_dismissed = true,
            _ => {}
        }
        Ok((line, event))
    }

    /// Whether a game that was to be rated was not.
    fn is_unrated(&self, result: &GameResult) -> bool {
        let needs_rating = self.run.plan.is_rated() && result.ending.reason.is_on_the_board();
        result.unsaved.is_some() || (needs_rating && result.rating.is_none())
    }

    /// Counts a fault after which this connection can go on.
    pub fn note(&self, fault: Fault) {
        self.run.note(Err(self.explain(fault)));
    }

    fn explain(&self, fault: Fault) -> Fault {
        fault.during(self.stopwatch.operation, self.recent_lines.shown())
    }

    /// Hangs up in good order, unless its `ending` was a fault. Any fault gets its last lines.
    pub async fn finish(mut self, mut ending: Result<(), Fault>) -> Result<(), Fault> {
        if ending.is_ok() {
            // If no BYE comes, the fault belongs to the operation that was under way before QUIT.
            let operation = self.stopwatch.operation;
            ending = self.quit().await;
            if self.stopwatch.operation == Operation::Connect {
                self.stopwatch.operation = operation;
            }
        }
        ending.map_err(|fault| self.explain(fault))
    }

    /// Hangs up, once every command has had its answer.
    async fn quit(&mut self) -> Result<(), Fault> {
        if !self.has_been_dismissed {
            self.send(Command::Quit).await?;
        }
        let patience = self.run.plan.patience;
        while !self.has_been_dismissed {
            timeout(patience, self.hear()).await.map_err(|_| {
                Fault::new("no-answer", "the server did not answer QUIT with BYE")
            })??;
        }
        // A script's own QUIT may have been on its way when ours was sent.
        if self.referee.unanswered() > usize::from(self.run.plan.script.is_some()) {
            return Err(Fault::new(
                "no-answer",
                "the server sent BYE before it had answered every command",
            ));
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
