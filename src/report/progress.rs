//! How far a run has come and how long it will take, in words.

use std::fmt;

use indicatif::HumanDuration;

use super::match_report::RunningScore;
use crate::model::FormatPlan;
use crate::runner::{LongRun, Progress};

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (decided, planned) = (self.tally.games_decided(), self.tally.games_planned());
        let pairs = self.tally.pairs.as_ref();
        // A sequential test may end a match at any time, so such a match has no known length.
        let has_test = pairs.is_some_and(|pairs| pairs.test().is_some());
        if has_test {
            write!(f, "{decided} games")?;
        } else {
            write!(f, "{decided} of {planned} games")?;
        }
        if let Some(pairs) = pairs.filter(|pairs| pairs.count() > 0) {
            write!(f, ": {}", RunningScore(pairs))?;
        }
        if let Some(left) = self.time_left() {
            write!(f, ", {:#} left", HumanDuration(left))?;
        }
        Ok(())
    }
}

impl fmt::Display for LongRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = if self.is_shard { "shard" } else { "run" };
        let hours = self.time.as_secs_f64() / 3600.0;
        write!(f, "at this rate, this {subject} will take {hours:.1} hours.")?;
        if self.is_shard {
            return f.write_str(" To finish sooner, use more shards or fewer --games");
        }
        if self.is_match {
            return f.write_str(" To finish sooner, use --sprt or fewer --games");
        }

        let fewer = if let FormatPlan::Swiss { .. } = self.format {
            "--rounds or --games"
        } else {
            "--games"
        };
        write!(f, " To finish sooner, use fewer {fewer}")?;
        if !self.cheaper.is_empty() || !self.format.follows_results() {
            f.write_str(", or start a new run with:")?;
        }
        for (format, games, time) in &self.cheaper {
            let (name, time) = (format.name(), HumanDuration(*time));
            let aim = match format {
                FormatPlan::Knockout => "finds a winner",
                FormatPlan::Gauntlet => "rates only the first --bot",
                _ => "ranks the entries",
            };
            write!(f, "\n  --format {name}, which {aim} with {games} games, in about {time}")?;
        }
        if !self.format.follows_results() {
            f.write_str("\n  --shard K/N, which splits the games among N machines")?;
        }
        Ok(())
    }
}
