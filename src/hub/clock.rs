//! The time of one game.

use std::time::Duration;

use super::Moment;
use crate::model::TimeControl;
use crate::rules::Mark;

pub struct Clock {
    turn_limit: Duration,
    increment: Duration,
    /// Each player's time for the rest of the game as this turn began, if that is limited.
    banks: Option<[Duration; 2]>,
    turn_began: Moment,
}

impl Clock {
    pub fn new(turn_limit: Duration, control: Option<TimeControl>, now: Moment) -> Clock {
        Clock {
            turn_limit,
            increment: control.map_or(Duration::ZERO, |control| control.increment),
            banks: control.map(|control| [control.initial; 2]),
            turn_began: now,
        }
    }

    /// When `mover` loses on time.
    pub fn deadline(&self, mover: Mark) -> Moment {
        let bank = self.banks.map_or(Duration::MAX, |banks| banks[mover.index()]);
        self.turn_began + self.turn_limit.min(bank)
    }

    /// The time that `mover` has for the rest of the game, if that is limited.
    pub fn bank(&self, mover: Mark, now: Moment) -> Option<Duration> {
        Some(self.banks?[mover.index()].saturating_sub(now - self.turn_began))
    }

    /// Charges `mover` for the turn, and starts the next.
    pub fn press(&mut self, mover: Mark, now: Moment) {
        if let Some(banks) = &mut self.banks {
            let bank = &mut banks[mover.index()];
            *bank = bank.saturating_sub(now - self.turn_began) + self.increment;
        }
        self.turn_began = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lesser_limit_sets_the_deadline() {
        let s = Duration::from_secs;
        let mut clock =
            Clock::new(s(8), Some(TimeControl { initial: s(10), increment: s(1) }), s(0));
        assert_eq!(clock.deadline(Mark::X), s(8));
        clock.press(Mark::X, s(7));
        clock.press(Mark::O, s(9));
        assert_eq!(clock.deadline(Mark::X), s(13));
        assert_eq!(clock.bank(Mark::X, s(10)), Some(s(3)));
    }
}
