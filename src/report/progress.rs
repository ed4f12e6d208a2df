//! How far a run has come and how long it will take, in words.

use std::fmt;

use indicatif::HumanDuration;

use super::match_report::RunningScore;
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

        f.write_str(" To finish sooner, use fewer --games, or:")?;
        for (format, games, time) in &self.cheaper {
            let (name, time) = (format.name(), HumanDuration(*time));
            write!(f, "\n  --format {name}, which plays {games} games in about {time}")?;
        }
        f.write_str("\n  --shard K/N, which splits a round robin or a gauntlet among N machines")
    }
}
