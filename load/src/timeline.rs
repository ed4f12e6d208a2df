//! A run in equal slices of time. Only the current slice keeps its samples.

use std::time::Duration;

use serde::Serialize;

use super::times::Times;

/// The slices come in this many equal groups, which is how many lines the text has.
const GROUPS: usize = 10;
const MAX_SLICES_PER_GROUP: usize = 10;
/// A slice is no shorter, unless the run is too short for one in each group.
const SHORTEST_SLICE: Duration = Duration::from_millis(250);

/// The slices of one run.
#[derive(Default)]
pub struct Timeline {
    /// How many slices make one line of the text.
    pub slices_per_group: usize,
    slice_length: Duration,
    points: Vec<Point>,
    current: Slice,
}

/// What has happened in the current slice.
#[derive(Default)]
pub struct Slice {
    connections: usize,
    pub moves: u64,
    pub faults: u64,
    pub latency: Times,
    pub longest_wait: Duration,
}

/// A slice that is over.
#[derive(Clone, Serialize)]
pub struct Point {
    pub until_second: f64,
    pub connections: usize,
    pub moves_per_second: f64,
    pub faults: u64,
    /// How many answers were timed in this slice.
    pub count: u64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    /// The longest wait for any line that ended in this slice, or 0 if no wait was long enough to be a stall.
    pub longest_wait_ms: f64,
}

impl Timeline {
    /// For a run that is planned to last `duration`.
    pub fn new(duration: Duration) -> Timeline {
        let fitting = duration.div_duration_f64(SHORTEST_SLICE) as usize / GROUPS;
        let slices_per_group = fitting.clamp(1, MAX_SLICES_PER_GROUP);
        let slice_length = duration / (GROUPS * slices_per_group) as u32;
        Timeline { slices_per_group, slice_length, ..Timeline::default() }
    }

    /// The slice for what happens `elapsed` into the run, while `connections` are open.
    pub fn slice_at(&mut self, elapsed: Duration, connections: usize) -> &mut Slice {
        let last = GROUPS * self.slices_per_group - 1;
        while self.points.len() < last && elapsed > self.end_of_current() {
            self.close_current(self.end_of_current());
            self.current.connections = connections;
        }
        self.current.connections = self.current.connections.max(connections);
        &mut self.current
    }

    /// All the points of a run that lasted `length`.
    pub fn finish(&mut self, length: Duration) -> Vec<Point> {
        self.close_current(length);
        std::mem::take(&mut self.points)
    }

    fn end_of_current(&self) -> Duration {
        self.slice_length * (self.points.len() as u32 + 1)
    }

    fn close_current(&mut self, until: Duration) {
        let length = until.saturating_sub(self.slice_length * self.points.len() as u32);
        let slice = std::mem::take(&mut self.current);
        let spread = slice.latency.spread();
        self.points.push(Point {
            until_second: until.as_secs_f64(),
            connections: slice.connections,
            moves_per_second: per_second(slice.moves, length),
            faults: slice.faults,
            count: spread.count,
            p50_ms: spread.p50,
            p99_ms: spread.p99,
            max_ms: spread.max,
            longest_wait_ms: slice.longest_wait.as_millis() as f64,
        });
    }
}

/// A rate, which is 0 over no time.
pub fn per_second(count: u64, time: Duration) -> f64 {
    if time.is_zero() { 0.0 } else { count as f64 / time.as_secs_f64() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_in_which_nothing_happens_still_has_its_point() {
        let (mut timeline, millis) = (Timeline::new(Duration::from_secs(1)), Duration::from_millis);
        timeline.slice_at(millis(50), 2).moves += 5;
        timeline.slice_at(millis(350), 2).moves += 1;
        let points = timeline.finish(millis(350));
        let rates: Vec<_> = points.iter().map(|point| point.moves_per_second.round()).collect();
        assert_eq!(rates, [50.0, 0.0, 0.0, 20.0]);
    }

    #[test]
    fn a_long_run_has_no_more_than_a_hundred_points() {
        let day = Duration::from_secs(86_400);
        let mut timeline = Timeline::new(day);
        timeline.slice_at(day * 2, 1);
        assert_eq!(timeline.finish(day).len(), 100);
    }
}
