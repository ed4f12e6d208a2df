//! Text forms of the small values that options, events and flags share.

use std::num::IntErrorKind;
use std::{fmt, time::Duration};

use super::TextError;
use crate::rules::{Cell, Size};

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

/// Reads a list of cells: `1,1;0,2`, `1 1;0 2`, `(1,1) (0,2)` or the cell numbers `5;3`.
///
/// A number that is alone between semicolons or line breaks is a cell number on a board of this
/// `size`, and an error if there is no size. Other numbers are rows and columns in turn.
pub fn parse_moves(text: &str, size: impl Into<Option<Size>>) -> Result<Vec<Cell>, TextError> {
    let size = size.into();
    let mut moves = Vec::new();
    for part in text.split([';', '\n']) {
        let number = moves.len() + 1;
        if push_cells(&move_words(part), size, &mut moves).is_none() {
            let shown = excerpt(part.trim());
            let mut message = format!("move {number} is {shown:?}; write cells as 1,1;0,2");
            if let Some(size) = size {
                message += &format!(", or by their numbers from 1 to {} as 5;3", size.area());
            }
            return Err(TextError::new(message));
        }
    }
    Ok(moves)
}

/// Appends the cells that `words` name, and returns `None` at a word that names no cell.
fn push_cells(words: &[&str], size: Option<Size>, moves: &mut Vec<Cell>) -> Option<()> {
    if let [number] = words {
        moves.push(size?.cell_numbered(number.parse().ok()?)?);
        return Some(());
    }
    for pair in words.chunks(2) {
        moves.push(Cell::new(pair[0].parse().ok()?, pair.get(1)?.parse().ok()?));
    }
    Some(())
}

/// The words between two semicolons in a list of moves, without commas, brackets and quotes.
pub fn move_words(part: &str) -> Vec<&str> {
    let is_gap = |letter: char| letter.is_whitespace() || ",()[]\"'".contains(letter);
    part.split(is_gap).filter(|word| !word.is_empty()).collect()
}

/// Reads a whole number of any size. A number that overflows becomes the nearest `i64`.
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
        return Err(TextError::new("a time limit must be from 0.001 seconds to 30 days"));
    }
    Ok(())
}

/// Reads seconds, which may be a fraction or 0.
pub fn parse_seconds(text: &str) -> Result<Duration, TextError> {
    let seconds =
        text.trim().parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.filter(|&time| time <= MAX_TIME).ok_or_else(|| {
        TextError::new("give a number of seconds, such as 30 or 0.5. The most is 30 days")
    })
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
        // Otherwise `opening=4 4` would be cell number 4 on a board of size 4.
        if parse_whole(word).is_some()
            && let Some((previous, moves)) = options.last()
            && previous.starts_with("opening")
            && moves.rsplit([';', '/']).next().is_some_and(|last| !last.contains(','))
        {
            return Err(TextError::new("write an opening without spaces, as in opening=1,1;0,2"));
        }
        if options
            .iter()
            .any(|(other, earlier)| *other == key && !earlier.eq_ignore_ascii_case(value))
        {
            return Err(TextError::new(format!("give {} only once", excerpt(&key))));
        }
        options.push((key, value.into()));
    }
    Ok(options)
}

/// A user's word, made safe to show in a message. A word as long as a key is cut short.
pub fn excerpt(word: &str) -> String {
    let plain = word.replace(char::is_control, "?");
    if plain.chars().count() < 32 {
        return plain;
    }
    plain.chars().take(6).chain("...".chars()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GameOptions, TournamentPlan};

    #[test]
    fn every_way_to_write_moves_gives_the_same_cells() {
        for text in
            ["1,1;0,2", "1 1; 0 2;", "(1,1) (0,2)", "1\t1\t0\t2", "5;3", "\"5\";\"3\"", "5\n3"]
        {
            let moves = parse_moves(text, Size::CLASSIC).unwrap();
            assert_eq!(CellList(&moves).to_string(), "1,1;0,2", "{text}");
        }
        for text in ["5;0", "5;10", "5;1,1,0", "5;x", "5;-1,0"] {
            let error = parse_moves(text, Size::CLASSIC).unwrap_err().to_string();
            assert!(error.starts_with("move 2 is"), "{text}: {error}");
        }
        assert!(parse_moves("5", None).is_err());
    }

    #[test]
    fn options_number_the_cells_of_the_board_that_they_name() {
        let game: GameOptions = "opening=5;3 size=4".parse().unwrap();
        assert_eq!(CellList(&game.opening).to_string(), "1,0;0,2");
        let plan: TournamentPlan = "openings=5;3/16 size=4".parse().unwrap();
        assert!(plan.to_string().contains("openings=1,0;0,2/3,3"), "{plan}");

        let error = "opening=4 4".parse::<GameOptions>().unwrap_err().to_string();
        assert!(error.contains("without spaces"), "{error}");
        assert!("opening=1,1 4".parse::<GameOptions>().is_ok());
    }
}
