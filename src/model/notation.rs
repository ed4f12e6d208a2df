//! Text forms of the small values that options, events and flags share.

use std::num::IntErrorKind;
use std::{fmt, time::Duration};

use super::TextError;
use crate::rules::Cell;

/// Prints cells as `r,c;r,c;...`.
pub struct CellList<'a>(pub &'a [Cell]);

impl fmt::Display for CellList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, cell) in self.0.iter().enumerate() {
            write!(f, "{}{},{}", if index == 0 { "" } else { ";" }, cell.row, cell.col)?;
        }
        Ok(())
    }
}

/// Reads `r,c;r,c;...`.
pub fn parse_cells(text: &str) -> Result<Vec<Cell>, TextError> {
    let cell = |pair: &str| {
        let (row, col) = pair.split_once(',')?;
        Some(Cell::new(row.trim().parse().ok()?, col.trim().parse().ok()?))
    };
    let cells = text.split(';').filter(|pair| !pair.trim().is_empty()).map(cell);
    cells.collect::<Option<_>>().ok_or_else(|| TextError::new("write cells as 1,1;0,2"))
}

/// Reads a whole number of any size. One too large to hold is still a number, only far off.
pub fn parse_whole(text: &str) -> Option<i64> {
    let is_digits = text.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit());
    match text.parse::<i64>() {
        Ok(number) => Some(number),
        Err(error) if is_digits && *error.kind() == IntErrorKind::PosOverflow => Some(i64::MAX),
        Err(error) if is_digits && *error.kind() == IntErrorKind::NegOverflow => Some(i64::MIN),
        Err(_) => None,
    }
}

/// The longest time that any option or flag may name.
pub const MAX_TIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub const MIN_TIME_LIMIT: Duration = Duration::from_millis(1);

/// Refuses a limit that [`parse_time_limit`] would not have given.
pub fn check_time_limit(limit: Option<Duration>) -> Result<(), TextError> {
    if limit.is_some_and(|time| !(MIN_TIME_LIMIT..=MAX_TIME).contains(&time)) {
        return Err(TextError::new("a limit of time is from 0.001 seconds to 30 days"));
    }
    Ok(())
}

/// Reads seconds, which may be a fraction or 0.
pub fn parse_seconds(text: &str) -> Result<Duration, TextError> {
    let seconds =
        text.trim().parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds
        .filter(|&time| time <= MAX_TIME)
        .ok_or_else(|| TextError::new("give seconds, such as 30 or 0.5, up to 30 days' worth"))
}

/// Reads seconds that amount to at least a millisecond.
pub fn parse_time_limit(text: &str) -> Result<Duration, TextError> {
    match parse_seconds(text)? {
        time if time < MIN_TIME_LIMIT => Err(TextError::new("give at least 0.001 seconds")),
        time => Ok(time),
    }
}

/// Splits options into keys in lower case and their values, which are empty for a bare word.
pub fn option_words(text: &str) -> Result<Vec<(String, String)>, TextError> {
    // People put spaces round the equals sign, and commas between options.
    let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let mut options: Vec<(String, String)> = Vec::new();
    for word in text
        .split_whitespace()
        .map(|word| word.trim_end_matches(','))
        .filter(|word| !word.is_empty())
    {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        let key = key.to_ascii_lowercase();
        if options
            .iter()
            .any(|(other, earlier)| *other == key && !earlier.eq_ignore_ascii_case(value))
        {
            return Err(TextError::new(format!("name {} only once", excerpt(&key))));
        }
        options.push((key, value.into()));
    }
    Ok(options)
}

/// A user's word, made safe to show in a message. Of one as long as a key, little is shown.
pub fn excerpt(word: &str) -> String {
    let plain = word.replace(char::is_control, "?");
    if plain.chars().count() < 32 {
        return plain;
    }
    plain.chars().take(6).chain("...".chars()).collect()
}
