//! How far a run has come, and how long it will take.

use std::time::Duration;

use super::tally::Tally;
use crate::model::{FormatPlan, ScheduledPlan};

/// A run that will take longer than this says so.
const LONG_RUN: Duration = Duration::from_secs(3600);
/// Before this, programs that are still warming up would make a short run look long.
const TIME_TO_TELL: Duration = Duration::from_secs(5);

/// How far a run has come.
pub struct Progress<'a> {
    pub tally: &'a Tally,
    /// The games that have been played since the command started, and the time that they took.
    pub new_games: usize,
    pub elapsed: Duration,
}

/// A run that will take over an hour.
pub struct LongRun {
    /// How long it will take, at the rate so far.
    pub time: Duration,
    pub format: FormatPlan,
    /// The formats that need fewer games, each with its number of games and its time.
    pub cheaper: Vec<(FormatPlan, usize, Duration)>,
    pub is_shard: bool,
    pub is_match: bool,
}

impl Progress<'_> {
    fn time_for(&self, games: usize) -> Option<Duration> {
        Some(self.elapsed.checked_div(self.new_games as u32)? * games as u32)
    }

    /// `None` before the first game, and for a sequential test, which may end at any time.
    pub fn time_left(&self) -> Option<Duration> {
        if self.tally.pairs.as_ref().is_some_and(|pairs| pairs.test().is_some()) {
            return None;
        }
        self.time_for(self.tally.games_planned().saturating_sub(self.tally.games_decided()))
    }

    /// The estimate, once it is clear that a run with this many games `at_once` is long.
    pub(super) fn long_run(&self, at_once: usize) -> Option<LongRun> {
        let time = self.elapsed + self.time_left()?;
        if self.elapsed < TIME_TO_TELL || self.new_games < at_once || time <= LONG_RUN {
            return None;
        }

        let (plan, entrants) = (self.tally.plan, self.tally.results.entrants().len());
        let mut cheaper = Vec::new();
        for format in
            [FormatPlan::Swiss { rounds: None }, FormatPlan::Knockout, FormatPlan::Gauntlet]
        {
            let games = ScheduledPlan { format, ..plan }.expected_games(entrants);
            if games < plan.expected_games(entrants) {
                cheaper.push((format, games, self.time_for(games)?));
            }
        }
        let (is_shard, is_match) = (self.tally.is_shard(), self.tally.pairs.is_some());
        Some(LongRun { time, format: plan.format, cheaper, is_shard, is_match })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_called_long_only_once_its_games_show_that() {
        let names = (0..40).map(|number| format!("b{number}").parse().unwrap());
        let tally = Tally::new(names, ScheduledPlan::new(FormatPlan::RoundRobin, 10), None, None);
        let after = |new_games, seconds| {
            Progress { tally: &tally, new_games, elapsed: Duration::from_secs(seconds) }.long_run(2)
        };
        for (new_games, seconds) in [(0, 100), (1, 100), (2, 4), (100, 45)] {
            assert!(after(new_games, seconds).is_none(), "{new_games} games in {seconds} s");
        }
        let long = after(100, 50).unwrap();
        assert_eq!(long.time.as_secs(), 50 + 3900);
        let cheaper = long
            .cheaper
            .iter()
            .map(|(format, games, time)| (format.name(), *games, time.as_secs()));
        assert_eq!(
            Vec::from_iter(cheaper),
            [("swiss", 1600, 800), ("knockout", 390, 195), ("gauntlet", 390, 195)]
        );
    }
}
