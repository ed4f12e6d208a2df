//! The time of one game.

use std::time::Duration;

use crate::hub::ids::Moment;
use crate::model::GameOptions;
use crate::rules::Mark;

#[derive(Clone)]
pub struct Clock {
    turn_limit: Duration,
    increment: Duration,
    /// Each player's time for the rest of the game as this turn began, if that is limited.
    banks: Option<[Duration; 2]>,
    /// What each player still has on top for their first move.
    warmups: [Duration; 2],
    turn_began: Moment,
}

impl Clock {
    pub fn new(options: &GameOptions, usual_turn_limit: Duration, now: Moment) -> Clock {
        Clock {
            turn_limit: options.turn.unwrap_or(usual_turn_limit),
            increment: options.clock.map_or(Duration::ZERO, |control| control.increment),
            banks: options.clock.map(|control| [control.initial; 2]),
            warmups: [options.warmup.unwrap_or_default(); 2],
            turn_began: now,
        }
    }

    /// A clock that goes on from before a restart.
    pub fn with_banks(self, banks: Option<[Duration; 2]>) -> Clock {
        Clock { banks: banks.or(self.banks), ..self }
    }

    /// Starts the turn afresh, charging nobody for the time so far.
    pub fn restart_turn(&mut self, now: Moment) {
        self.turn_began = now;
    }

    /// Both players' time for the rest of the game as this turn began, if that is limited.
    pub fn banks_as_turn_began(&self) -> Option<[Duration; 2]> {
        self.banks
    }

    /// Both players' time for the rest of the game, if that is limited.
    pub fn banks(&self, mover: Mark, now: Moment) -> Option<[Duration; 2]> {
        let mut banks = self.banks?;
        banks[mover.index()] = banks[mover.index()].min(self.bank(mover, now)?);
        Some(banks)
    }

    /// Both players' time for the rest of the game as `TURN` would give it, with any warm-up.
    pub fn time_left(&self, mover: Mark, spent: Duration) -> Option<[Duration; 2]> {
        let banks = self.banks?;
        let mut left = [0, 1].map(|index| banks[index] + self.warmups[index]);
        left[mover.index()] = left[mover.index()].saturating_sub(spent);
        Some(left)
    }

    /// How long this turn has lasted.
    pub fn spent(&self, now: Moment) -> Duration {
        now.saturating_sub(self.turn_began)
    }

    /// When `mover` loses on time.
    pub fn deadline(&self, mover: Mark) -> Moment {
        let bank = self.banks.map_or(Duration::MAX, |banks| banks[mover.index()]);
        self.turn_began + self.warmups[mover.index()] + self.turn_limit.min(bank)
    }

    /// The time that `mover` has for the rest of the game, if that is limited.
    pub fn bank(&self, mover: Mark, now: Moment) -> Option<Duration> {
        Some(self.time_left(mover, self.spent(now))?[mover.index()])
    }

    /// As much of the time `wanted` as `mover` can spend on this move, with a margin, and still
    /// have some for the rest of the game.
    pub fn affordable(&self, mover: Mark, wanted: Duration, now: Moment) -> Duration {
        let share_of_bank =
            self.bank(mover, now).map_or(Duration::MAX, |bank| bank / 16 + self.increment / 2);
        wanted.min(self.deadline(mover).saturating_sub(now) * 2 / 3).min(share_of_bank)
    }

    /// Charges `mover` for the turn, and starts the next.
    pub fn press(&mut self, mover: Mark, now: Moment) {
        let charged =
            self.spent(now).saturating_sub(std::mem::take(&mut self.warmups[mover.index()]));
        if let Some(banks) = &mut self.banks {
            let bank = &mut banks[mover.index()];
            *bank = bank.saturating_sub(charged) + self.increment;
        }
        self.turn_began = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warmup_is_free_and_only_for_the_first_move() {
        let s = Duration::from_secs;
        let mut clock = Clock::new(&"clock=10 warmup=3".parse().unwrap(), s(60), s(0));
        assert_eq!(clock.deadline(Mark::X), s(13));
        clock.press(Mark::X, s(4));
        clock.press(Mark::O, s(4));
        assert_eq!(clock.deadline(Mark::X), s(13));
        assert!(clock.affordable(Mark::X, s(10), s(4)) < s(1));
    }
}
