//! What the connections measure as they go.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tokio::time::Instant;

use super::Progress;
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
}

pub struct Slice {
    pub connections: usize,
    pub moves: u64,
    pub latency: Times,
}

pub struct Tally {
    began: Option<Instant>,
    /// The measured time, once it has ended.
    pub length: Option<Duration>,
    pub slice_length: Duration,
    pub slices: Vec<Slice>,
    pub attempts: usize,
    pub open: usize,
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
}

impl Tally {
    pub fn new(duration: Duration) -> Tally {
        Tally {
            began: None,
            length: None,
            slice_length: duration / SLICES,
            slices: Vec::new(),
            attempts: 0,
            open: 0,
            moves: 0,
            games: 0,
            half_counted: FxHashSet::default(),
            latency: times(),
            connect: times(),
            send_lag: times(),
            unsent: 0,
            faults: BTreeMap::new(),
        }
    }

    pub fn begin(&mut self, now: Instant) {
        self.began = Some(now);
    }

    /// Moves that are `overdue` count as having waited that long, so a stall at the end shows too.
    pub fn end(&mut self, overdue: impl Iterator<Item = Duration>) {
        self.length = Some(self.progress().elapsed);
        for wait in overdue {
            self.unsent += 1;
            record(&mut self.latency, wait);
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

    pub fn connected(&mut self, time: Duration) {
        self.open += 1;
        record(&mut self.connect, time);
    }

    pub fn sent_late_by(&mut self, lag: Duration) {
        record(&mut self.send_lag, lag);
    }

    /// An answer that comes after the end still has its latency, but adds nothing to the rate.
    pub fn answered(&mut self, now: Instant, intended: Instant, is_move: bool) {
        record(&mut self.latency, now - intended);
        let Some(began) = self.began.filter(|_| self.length.is_none()) else { return };
        let index =
            ((now - began).div_duration_f64(self.slice_length) as usize).min(SLICES as usize - 1);
        while self.slices.len() <= index {
            self.slices.push(Slice { connections: self.open, moves: 0, latency: times() });
        }
        let slice = &mut self.slices[index];
        record(&mut slice.latency, now - intended);
        slice.connections = slice.connections.max(self.open);
        slice.moves += u64::from(is_move);
        self.moves += u64::from(is_move);
    }

    /// Counts a game once, though it `is_shared` by two connections that may both be ours.
    pub fn finished(&mut self, game: GameId, is_shared: bool) {
        if self.length.is_none() && !self.half_counted.remove(&game) {
            self.games += 1;
            if is_shared {
                self.half_counted.insert(game);
            }
        }
    }

    pub fn fault(&mut self, kind: &'static str, detail: String) {
        self.faults.entry(kind).or_insert(Faults { count: 0, first: detail }).count += 1;
    }
}
