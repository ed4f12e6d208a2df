//! What the connections measure as they go.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::LoadProgress;
use super::fault::{LoadError, ServerFault};
use super::operation::Operation;
use super::plan::{LoadPlan, Pace};
use super::recent_lines::masked;
use super::shared_games::SharedGames;
use super::stalls::{STALL_FACTOR, Waits};
use super::timeline::{Slice, Timeline};
use super::times::{Percentile, Times};

/// With this many samples for each connection, a row shows what is usual for its operation.
const SAMPLES_TO_RECUR: u64 = 3;
/// A wait must be longer than this to be a stall if its row has too few samples to show what is usual.
/// The same limit applies to house bots, whose thinking time depends on the position.
const UNUSUAL_WAIT: Duration = Duration::from_secs(1);

/// The faults of one kind.
#[derive(Clone, Serialize)]
pub struct Faults {
    pub count: u64,
    pub first: String,
    /// The last lines of the connection that had the first fault.
    pub last_lines: Vec<String>,
    /// How many other kinds came before.
    #[serde(skip)]
    pub order: usize,
}

/// The samples of one operation.
#[derive(Default)]
pub struct Samples {
    pub times: Times,
    /// The samples from before the measured time, which stand in if it has none.
    early: Times,
    /// How many of `times` stand for operations that could not even begin.
    pub held_back: u64,
    pub failures: u64,
}

/// The counts and times of one run.
#[derive(Default)]
pub struct LoadTally {
    /// When the measured time begins. What comes before is left out, but for faults.
    pub began: Option<Instant>,
    /// The measured time, once it has ended.
    pub length: Option<Duration>,
    pub timeline: Timeline,
    /// The connections that are ready to begin, or have failed.
    pub prepared: usize,
    pub has_connected: bool,
    pub open: usize,
    /// The players that a fault took out of the run.
    pub stopped_players: usize,
    /// The measured time for which each player took part, added up.
    playing_time: Duration,
    pub moves: u64,
    pub games: u64,
    pub shared_games: SharedGames,
    pub latency: Times,
    pub rows: BTreeMap<Operation, Samples>,
    waits: Waits,
    pub longest_stall: Option<Duration>,
    /// How many samples of `latency` stand for what stalls held back.
    pub held_back: u64,
    /// For each move, the delay between when the generator could have sent it and when it did.
    pub send_lag: Times,
    /// Moves of the timetable that were never sent.
    pub unsent: u64,
    pub faults: BTreeMap<&'static str, Faults>,
    pub error: Option<LoadError>,
}

impl LoadTally {
    /// For a run that has not begun.
    pub fn new(plan: &LoadPlan) -> LoadTally {
        LoadTally {
            timeline: Timeline::new(plan.duration),
            shared_games: SharedGames::new(plan.connections),
            ..LoadTally::default()
        }
    }

    fn is_early(&self, time: Instant) -> bool {
        self.began.is_none_or(|began| time < began)
    }

    /// How much of the measured time had passed at `time`.
    fn measured_at(&self, time: Instant) -> Duration {
        let elapsed = self.began.map_or(Duration::ZERO, |began| time - began);
        self.length.map_or(elapsed, |length| elapsed.min(length))
    }

    fn slice_at(&mut self, time: Instant) -> &mut Slice {
        self.timeline.slice_at(self.measured_at(time), self.open)
    }

    /// Ends the measured time, and tells when that was.
    pub fn end(&mut self) -> Instant {
        let now = Instant::now();
        self.length = Some(self.measured_at(now));
        self.slice_at(now);
        now
    }

    /// How far the run has come.
    pub fn progress(&self) -> LoadProgress {
        LoadProgress {
            elapsed: self.measured_at(Instant::now()),
            connected: self.open,
            moves: self.moves,
            faults: self.faults.values().map(|faults| faults.count).sum(),
        }
    }

    /// Records a player who has taken part `since` then, and now stops.
    pub fn stopped_playing(&mut self, since: Instant) {
        self.playing_time += self.measured_at(Instant::now()) - self.measured_at(since);
    }

    /// Records one sample of an operation.
    pub fn timed(&mut self, operation: Operation, since: Instant, now: Instant) {
        let is_early = self.is_early(since);
        if !(is_early && operation.is_part_of_a_game()) {
            let row = self.rows.entry(operation).or_default();
            if is_early { &mut row.early } else { &mut row.times }.add(now - since, 1);
        }
    }

    /// Records a long time in which a player could only wait for the server.
    pub fn waited(&mut self, operation: Operation, since: Instant, now: Instant) {
        let measured = self.measured_at(now) - self.measured_at(since);
        if let Some(began) = self.began.filter(|_| !measured.is_zero()) {
            let length = now - since.max(began);
            self.waits.add(operation, length, measured);
            let longest = &mut self.slice_at(now).longest_wait;
            *longest = length.max(*longest);
        }
    }

    /// Records a move that is being sent at `now`, and could have been when it was `ready`.
    pub fn sent_late(&mut self, ready: Instant, now: Instant) {
        if !self.is_early(ready) {
            self.send_lag.add(now - ready, 1);
        }
    }

    /// An answer that comes after the end still has its latency, but adds nothing to the rate.
    pub fn answered(&mut self, intended: Instant, now: Instant, is_move: bool) {
        if self.is_early(now) {
            return;
        }
        let moves = u64::from(is_move && self.length.is_none());
        self.moves += moves;
        self.slice_at(now).moves += moves;
        // Moves that were due before the measured time are left out. A backlog that is never cleared
        // shows as unsent moves.
        if !self.is_early(intended) {
            self.slice_at(now).latency.add(now - intended, 1);
            self.latency.add(now - intended, 1);
        }
    }

    /// Records the end of a game, once for both its players.
    pub fn finished_game(&mut self, now: Instant) {
        self.games += u64::from(self.length.is_none() && !self.is_early(now));
    }

    /// Counts a fault under its kind, in its operation's row and in the timeline.
    pub fn fault(&mut self, ServerFault { kind, detail, operation, last_lines }: ServerFault) {
        let order = self.faults.len();
        let first = || Faults { count: 0, first: masked(&detail), last_lines, order };
        self.faults.entry(kind).or_insert_with(first).count += 1;
        if let Some(operation) = operation {
            self.rows.entry(operation).or_default().failures += 1;
        }
        self.slice_at(Instant::now()).faults += 1;
    }

    /// Adds what was never sent: what stalls held back, and the timetable's `overdue` moves. Those
    /// count as having waited until the `end`.
    pub fn close(&mut self, plan: &LoadPlan, overdue: impl Iterator<Item = Instant>, end: Instant) {
        self.hold_back(plan);
        for row in self.rows.values_mut().filter(|row| row.times.count() == 0) {
            row.times = std::mem::take(&mut row.early);
        }
        let began = self.began.unwrap_or(end);
        for due in overdue.filter(|&due| due >= began) {
            let row = self.rows.entry(Operation::Move).or_default();
            row.times.add(end - due, 1);
            row.held_back += 1;
            self.latency.add(end - due, 1);
            self.unsent += 1;
        }
    }

    fn hold_back(&mut self, plan: &LoadPlan) {
        let recurs =
            |row: &Samples| row.times.count() >= SAMPLES_TO_RECUR * plan.connections as u64;
        let limit = |(&operation, row): (&Operation, &Samples)| {
            let median = row.times.at(Percentile::P50).filter(|_| recurs(row))?;
            let floor =
                if operation == Operation::Opponent { UNUSUAL_WAIT } else { Duration::ZERO };
            Some((operation, floor.max(Duration::from_secs_f64(median / 1e3) * STALL_FACTOR)))
        };
        let limits: BTreeMap<_, _> = self.rows.iter().filter_map(limit).collect();
        let stalls = self.waits.stalls(self.playing_time, self.latency.count(), |operation| {
            limits.get(&operation).copied().unwrap_or(UNUSUAL_WAIT)
        });
        self.longest_stall = stalls.longest();

        // A timetable already has each move wait from when it was due.
        let has_timetable = matches!(plan.pace, Pace::Rate(_));
        self.held_back = stalls.hold_back(&mut self.latency, |_| !has_timetable);
        for (&operation, row) in &mut self.rows {
            let is_recurring = recurs(row);
            row.held_back = stalls.hold_back(&mut row.times, |stalled| match operation {
                Operation::Move => !has_timetable,
                _ => is_recurring && stalled == operation,
            });
        }
    }
}
