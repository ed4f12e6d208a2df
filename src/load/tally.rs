//! What the connections measure as they go.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tokio::time::Instant;

use super::Progress;
use super::fault::LoadError;
use crate::model::GameId;

/// The run is also reported in this many equal parts.
const SLICES: u32 = 10;

/// Microseconds, to three figures.
pub type Times = Histogram<u64>;

fn times() -> Times {
    Histogram::new(3).expect("three figures are allowed")
}

fn record(times: &mut Times, time: Duration) {
    // It grows to fit, so nothing short of centuries is refused.
    let _ = times.record(time.as_micros() as u64);
}

#[derive(Clone, Serialize)]
pub struct Faults {
    pub count: u64,
    pub first: String,
    /// Of the first one's connection.
    pub last_lines: Vec<String>,
    /// How many other kinds came before.
    #[serde(skip)]
    pub order: usize,
}

pub struct Slice {
    pub connections: usize,
    pub moves: u64,
    pub latency: Times,
}

pub struct Tally {
    /// When the measured time begins.
    began: Option<Instant>,
    /// The measured time, once it has ended.
    pub length: Option<Duration>,
    pub slice_length: Duration,
    pub slices: Vec<Slice>,
    pub attempts: usize,
    pub has_connected: bool,
    pub open: usize,
    /// Those that a fault took out of the run.
    pub stopped_players: usize,
    pub moves: u64,
    pub games: u64,
    /// Games of which one of two players has reported the end.
    half_counted: FxHashSet<GameId>,
    pub latency: Times,
    pub connect: Times,
    /// How long after it could have the generator sent each move.
    pub send_lag: Times,
    /// Moves of the timetable that were never sent.
    pub unsent: u64,
    pub faults: BTreeMap<&'static str, Faults>,
    pub error: Option<LoadError>,
}

impl Tally {
    pub fn new(duration: Duration) -> Tally {
        Tally {
            began: None,
            length: None,
            slice_length: duration / SLICES,
            slices: Vec::new(),
            attempts: 0,
            has_connected: false,
            open: 0,
            stopped_players: 0,
            moves: 0,
            games: 0,
            half_counted: FxHashSet::default(),
            latency: times(),
            connect: times(),
            send_lag: times(),
            unsent: 0,
            faults: BTreeMap::new(),
            error: None,
        }
    }

    /// What comes before `start` is left out, but for faults.
    pub fn measure_from(&mut self, start: Instant) {
        self.began = Some(start);
    }

    fn is_settling_at(&self, time: Instant) -> bool {
        self.began.is_some_and(|began| time < began)
    }

    /// Ends the measured time, and tells when that was.
    pub fn end(&mut self) -> Instant {
        self.length = Some(self.progress().elapsed);
        Instant::now()
    }

    /// Moves that are `overdue` count as having waited until the `end`, so a stall there shows too.
    pub fn count_unsent(&mut self, overdue: impl Iterator<Item = Instant>, end: Instant) {
        for due in overdue {
            if !self.is_settling_at(due) {
                self.unsent += 1;
                record(&mut self.latency, end - due);
            }
        }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            elapsed: self.began.map_or(Duration::ZERO, |began| began.elapsed()),
            connected: self.open,
            moves: self.moves,
            faults: self.faults.values().map(|faults| faults.count).sum(),
        }
    }

    /// Unless there are `more_to_come`, even an early one counts, as there would be no others.
    pub fn connected(&mut self, asked: Instant, more_to_come: bool) {
        (self.open, self.has_connected) = (self.open + 1, true);
        if !more_to_come || !self.is_settling_at(asked) {
            record(&mut self.connect, asked.elapsed());
        }
    }

    /// Takes a move that is being sent, and could have been when it was `ready`.
    pub fn sent_late(&mut self, ready: Instant) {
        if !self.is_settling_at(ready) {
            record(&mut self.send_lag, ready.elapsed());
        }
    }

    /// An answer that comes after the end still has its latency, but adds nothing to the rate.
    pub fn answered(&mut self, now: Instant, intended: Instant, is_move: bool) {
        if self.is_settling_at(now) {
            return;
        }
        // The backlog of a slow start is part of that start; one that is never cleared shows as unsent.
        let is_timed = !self.is_settling_at(intended);
        if is_timed {
            record(&mut self.latency, now - intended);
        }
        let Some(began) = self.began.filter(|_| self.length.is_none()) else { return };
        let index =
            ((now - began).div_duration_f64(self.slice_length) as usize).min(SLICES as usize - 1);
        while self.slices.len() <= index {
            self.slices.push(Slice { connections: self.open, moves: 0, latency: times() });
        }
        let slice = &mut self.slices[index];
        if is_timed {
            record(&mut slice.latency, now - intended);
        }
        slice.connections = slice.connections.max(self.open);
        slice.moves += u64::from(is_move);
        self.moves += u64::from(is_move);
    }

    /// Counts a game once, though it `is_shared` by two connections that may both be ours.
    pub fn finished(&mut self, game: GameId, is_shared: bool, now: Instant) {
        if self.length.is_none() && !self.half_counted.remove(&game) {
            self.games += u64::from(!self.is_settling_at(now));
            if is_shared {
                self.half_counted.insert(game);
            }
        }
    }

    pub fn fault(&mut self, kind: &'static str, detail: String, last_lines: Vec<String>) {
        let first = Faults { count: 0, first: detail, last_lines, order: self.faults.len() };
        self.faults.entry(kind).or_insert(first).count += 1;
    }
}
