//! What a program must achieve, beyond keeping to the protocol.

use std::str::FromStr;

use serde::Serialize;

use crate::model::{Level, Score, TextError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Requirement {
    NeverLoses,
    /// At least this many per cent against a house level.
    Score(Level, f64),
}

/// How a required score came out.
#[derive(Serialize)]
pub struct RequiredScore {
    pub level: String,
    pub required_percent: f64,
    /// `None` if it did not get to play that level.
    pub percent: Option<f64>,
    pub met: bool,
}

impl Requirement {
    pub fn judge(self, score_against: impl Fn(Level) -> Option<Score>) -> Option<RequiredScore> {
        let Requirement::Score(level, required_percent) = self else { return None };
        let score = score_against(level);
        let percent = score.map(|score| 100.0 * score.points() / f64::from(score.games().max(1)));
        let met = percent.is_some_and(|percent| percent >= required_percent);
        Some(RequiredScore { level: level.to_string(), required_percent, percent, met })
    }
}

impl FromStr for Requirement {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Requirement, TextError> {
        let text = text.to_ascii_lowercase().replace(char::is_whitespace, "").replace('≥', ">=");
        if text == "never-loses" {
            return Ok(Requirement::NeverLoses);
        }
        let read = || {
            let (level, score) = text.split_once(">=")?;
            let number: f64 = score.trim_end_matches('%').parse().ok()?;
            // A bare 0.7 may be a share or a percentage.
            let is_clear = score.ends_with('%') || number == 0.0 || number > 1.0;
            let is_valid = is_clear && (0.0..=100.0).contains(&number);
            Some(Requirement::Score(level.parse().ok()?, number)).filter(|_| is_valid)
        };
        read().ok_or_else(|| {
            TextError::new(
                "write never-loses, or a house level and a percentage in quotes, as in 'easy>=70%'",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_read_as_people_type_it_unless_it_is_ambiguous() {
        for text in ["easy>=70%", " Easy >= 70 % ", "easy≥70", "EASY>=70.0%"] {
            assert_eq!(text.parse(), Ok(Requirement::Score(Level::Easy, 70.0)));
        }
        for text in ["easy", "easy>70%", "easy>=0.7", "easy>=101%", "easy>=nan", "nobody>=1%"] {
            assert!(text.parse::<Requirement>().is_err(), "{text}");
        }
    }
}
