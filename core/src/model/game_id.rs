//! The word that names a game.

use std::time::{Duration, SystemTime};
use std::{fmt, str::FromStr};

use super::TextError;

/// Names one game. On the wire it is an opaque word; later games have greater ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameId(u64);

const RADIX: u32 = 36;

impl GameId {
    /// The first id of a daemon that starts at `time`. Ids count from the microsecond of the start,
    /// and games begin less often than that, so a restart repeats none.
    #[doc(hidden)]
    pub fn first_at(time: SystemTime) -> GameId {
        let start_of_2026 = SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600);
        GameId(time.duration_since(start_of_2026).unwrap_or_default().as_micros() as u64)
    }

    pub(crate) fn from_number(number: u64) -> GameId {
        GameId(number)
    }

    pub(crate) fn number(self) -> u64 {
        self.0
    }

    pub(crate) fn next(self) -> GameId {
        GameId(self.0 + 1)
    }
}

impl FromStr for GameId {
    type Err = TextError;

    fn from_str(text: &str) -> Result<GameId, TextError> {
        u64::from_str_radix(text, RADIX).map(GameId).map_err(|_| {
            TextError::new(
                "that is not a game's id. The id is the word after START, such as 8k2f0q7xa",
            )
        })
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 13];
        let (mut rest, mut start) = (self.0, digits.len());
        while rest > 0 || start == digits.len() {
            start -= 1;
            digits[start] =
                b"0123456789abcdefghijklmnopqrstuvwxyz"[(rest % u64::from(RADIX)) as usize];
            rest /= u64::from(RADIX);
        }
        f.pad(str::from_utf8(&digits[start..]).map_err(|_| fmt::Error)?)
    }
}
