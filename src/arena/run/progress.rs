//! How far a run has come, as one line.

use std::fmt;
use std::time::Duration;

use indicatif::HumanDuration;

use super::match_report::Running;
use super::tally::Tally;

pub struct Progress {
    pub decided: usize,
    pub planned: usize,
    /// At the pace of this sitting.
    time_left: Option<Duration>,
    /// How it stands, if it is a match.
    score: Option<String>,
    /// Whether a test may end it sooner.
    has_test: bool,
}

impl Progress {
    pub(super) fn of(tally: &Tally, decided_before: usize, elapsed: Duration) -> Progress {
        let (decided, planned) = (tally.games_decided(), tally.games_planned());
        let per_game = elapsed.checked_div((decided - decided_before) as u32);
        let pairs = tally.pairs.as_ref();
        Progress {
            decided,
            planned,
            time_left: per_game.map(|time| time * planned.saturating_sub(decided) as u32),
            score: pairs.filter(|pairs| pairs.count() > 0).map(|pairs| Running(pairs).to_string()),
            has_test: pairs.is_some_and(|pairs| pairs.test().is_some()),
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.has_test {
            true => write!(f, "{} games", self.decided)?,
            false => write!(f, "{} of {} games", self.decided, self.planned)?,
        }
        if let Some(score) = &self.score {
            write!(f, ": {score}")?;
        }
        match self.time_left.filter(|_| !self.has_test) {
            Some(time) => write!(f, ", {:#} left", HumanDuration(time)),
            None => Ok(()),
        }
    }
}
