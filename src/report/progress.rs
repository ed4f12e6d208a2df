//! How far a run has come, as one line.

use std::fmt;

use indicatif::HumanDuration;

use super::match_report::RunningScore;
use crate::runner::Progress;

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
        if !has_test && let Some(per_game) = self.elapsed.checked_div(self.new_games as u32) {
            let left = per_game * planned.saturating_sub(decided) as u32;
            write!(f, ", {:#} left", HumanDuration(left))?;
        }
        Ok(())
    }
}
