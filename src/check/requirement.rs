//! What a program must achieve, beyond keeping to the protocol.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use strum::VariantArray;

use super::levels::LevelScore;
use super::{CheckConfig, sequential};
use crate::model::{Level, TextError};

/// The value of `--require`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Requirement {
    NeverLoses,
    /// At least this many per cent against a house level.
    Score(Level, f64),
}

/// The section `[grading]` of a terms file.
#[derive(Clone, Default)]
pub struct Grading {
    /// The games against each level. With `None`, a level is played until its requirements are decided.
    pub games: Option<usize>,
    /// Each requirement, with the points that it earns.
    pub marks: Vec<(Requirement, f64)>,
}

impl Grading {
    /// The house levels that the marks name, the weakest first.
    pub fn levels(&self) -> Vec<Level> {
        let is_named = |level: &Level| self.marks.iter().any(|(it, _)| it.level() == Some(*level));
        Level::VARIANTS.iter().copied().filter(is_named).collect()
    }
}

impl Requirement {
    /// The house level against which a score is required.
    pub fn level(self) -> Option<Level> {
        match self {
            Requirement::NeverLoses => None,
            Requirement::Score(level, _) => Some(level),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Requirement::NeverLoses => f.write_str("never-loses"),
            Requirement::Score(level, percent) => write!(f, "{level}>={percent}%"),
        }
    }
}

/// How a required score came out.
#[derive(Serialize)]
pub struct RequiredScore {
    pub level: String,
    pub required_percent: f64,
    /// `None` if the program did not get to play that level.
    pub percent: Option<f64>,
    pub met: bool,
    /// Whether the limit of games came before a decision, so that the score alone decided.
    pub borderline: bool,
    pub games: u32,
    /// The number of games, with repeated games counted once.
    pub distinct_games: usize,
    /// Whether a program that plays at random might get the other verdict in a second run.
    #[serde(skip)]
    pub is_doubtful: bool,
    /// Whether the user chose the number of games.
    #[serde(skip)]
    is_fixed: bool,
    #[serde(skip)]
    pub requirement: Requirement,
}

impl RequiredScore {
    /// Judges the games that were `played` against `level`, if any were.
    pub(super) fn new(
        level: Level,
        required_percent: f64,
        played: Option<&LevelScore>,
        config: &CheckConfig,
    ) -> RequiredScore {
        let score = played.map(|played| played.score);
        let percent = score.map(|score| 100.0 * score.points() / f64::from(score.games().max(1)));
        let is_fixed = config.games.is_some();
        let is_close = score.is_some_and(|score| config.decide(score, required_percent).is_none());
        RequiredScore {
            level: level.to_string(),
            required_percent,
            percent,
            // A decision always falls on the side that the score is on.
            met: percent.is_some_and(|percent| percent >= required_percent),
            borderline: is_close && !is_fixed,
            games: score.map_or(0, |score| score.games()),
            distinct_games: played.map_or(0, |played| played.distinct_games.len()),
            is_doubtful: score.is_some_and(|score| {
                let is_one_sided = [score.wins, score.draws, score.losses].contains(&score.games());
                let is_near = sequential::is_near(score, required_percent / 100.0);
                if is_fixed { is_near } else { is_close && !is_one_sided }
            }),
            is_fixed,
            requirement: Requirement::Score(level, required_percent),
        }
    }

    /// The score to one decimal. It is rounded down, so that a miss never reads as the required score.
    pub fn shown_percent(&self) -> Option<String> {
        self.percent.map(|percent| format!("{:.1}%", (percent * 10.0 + 1e-9).floor() / 10.0))
    }
}

impl fmt::Display for RequiredScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RequiredScore { level, required_percent, games, distinct_games, .. } = self;
        let Some(percent) = self.shown_percent() else {
            return writeln!(f, "  --    {level}>={required_percent}% (not tried)");
        };
        let status = if self.met { "ok  " } else { "FAIL" };
        write!(f, "  {status}  {level}>={required_percent}%: {percent} ")?;
        if self.is_fixed {
            writeln!(f, "with --games {games}")?;
        } else if self.borderline {
            writeln!(f, "in {games} games, borderline")?;
            writeln!(
                f,
                "        The result was still too close to call after the last game, so the score alone decided."
            )?;
        } else {
            writeln!(f, "in {games} games, decided with 95% confidence")?;
        }
        if 2 * distinct_games < *games as usize {
            writeln!(f, "        Most games were repeats: {distinct_games} were distinct.")?;
        }
        Ok(())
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
                "write never-loses, or a house level and a percentage in quotes, as in 'easy>=70%'. \
                 The levels are random, easy, medium, hard and perfect",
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
