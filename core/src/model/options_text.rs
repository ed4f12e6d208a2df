//! Options as `key=value` words, in both directions.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::TextError;
use super::level::Level;
use super::notation::{
    CellList, MIN_TIME_LIMIT, check_time_limit, excerpt, option_words, parse_moves, parse_seconds,
    parse_time_limit,
};
use super::options::{GameOptions, PlayOptions, TimeControl};
use crate::rules::{Game, Ruleset, Setup, Size};

/// The sides that a served board may have. A row of the largest fits on an 80-column screen.
const SIDES: RangeInclusive<u8> = 3..=26;

/// The options read so far. The options of the setup depend on each other, so they are joined last.
#[derive(Default)]
struct Draft {
    options: PlayOptions,
    size: Option<Size>,
    k: Option<u8>,
    ruleset: Ruleset,
    counts_boards: bool,
    /// Kept as text, since its cell numbers depend on the size.
    opening: Option<String>,
}

const K_ADVICE: &str =
    "k must be from 3 to the length of the board's longer side, as in size=5 k=4";

impl Draft {
    fn set(&mut self, key: &str, value: &str) -> Result<(), TextError> {
        let advise = |advice: &str| TextError::new(advice);
        match key {
            "side" => {
                self.options.side = Some(value.parse().map_err(|_| advise("use side=X or side=O"))?)
            }
            "room" if value.is_empty() => {
                return Err(advise("write the name after =, as in room=den"));
            }
            "room" => self.options.room = Some(value.parse()?),
            "seed" => {
                self.options.seed =
                    Some(value.parse().map_err(|_| advise("use a whole number, as in seed=7"))?)
            }
            "think" => {
                let time = parse_time_limit(value).ok().filter(|&time| time <= Level::MAX_THINK);
                self.options.think = Some(time.ok_or_else(|| advise("give 0.001 to 10 seconds"))?);
            }
            _ => self.set_game_option(key, value)?,
        }
        Ok(())
    }

    fn set_game_option(&mut self, key: &str, value: &str) -> Result<(), TextError> {
        let advise = |advice: &str| TextError::new(advice);
        let game = self.options.game.get_or_insert_default();
        match key {
            "size" => {
                let fits =
                    |size: &Size| SIDES.contains(&size.rows()) && SIDES.contains(&size.cols());
                let size = value.parse().ok().filter(fits);
                self.size = Some(size.ok_or_else(|| {
                    advise("a board has 3 to 26 rows and columns, as in size=4 or size=4x5")
                })?);
            }
            "k" => {
                self.k =
                    Some(value.parse().ok().filter(|&k| k >= 3).ok_or_else(|| advise(K_ADVICE))?)
            }
            "rules" => {
                self.ruleset =
                    value.parse().map_err(|_| advise("use standard, exact, misere or ultimate"))?
            }
            "tiebreak" if value.eq_ignore_ascii_case("boards") => self.counts_boards = true,
            "tiebreak" => return Err(advise("use tiebreak=boards")),
            "turn" => game.turn = Some(parse_time_limit(value)?),
            "warmup" => game.warmup = Some(parse_time_limit(value)?),
            "clock" => game.clock = Some(value.parse()?),
            "opening" => self.opening = Some(value.into()),
            "rated" => game.rated = parse_switch(value)?,
            "strict" => game.strict = parse_switch(value)?,
            _ => {
                return Err(advise(
                    "no such option. Options look like size=4, rules=ultimate or room=den. HELP PLAY and HELP HOST list them",
                ));
            }
        }
        Ok(())
    }

    fn setup(&self) -> Result<Setup, TextError> {
        let for_size = Setup::for_size(self.size.unwrap_or(Size::CLASSIC));
        let usual = self.ruleset.only_setup().unwrap_or(for_size);
        let setup = Setup::new(self.size.unwrap_or(usual.size()), self.k.unwrap_or(usual.k()))
            .map_err(|_| TextError::new(K_ADVICE))?
            .with_ruleset(self.ruleset)
            .map_err(TextError::new)?;
        if self.counts_boards {
            setup.with_boards_tiebreak().map_err(TextError::new)
        } else {
            Ok(setup)
        }
    }

    fn finish(mut self) -> Result<PlayOptions, TextError> {
        let setup = self.setup()?;
        if let Some(game) = &mut self.options.game {
            game.setup = setup;
            match &self.opening {
                Some(moves) => game.set_opening(moves)?,
                None => game.check()?,
            }
        }
        Ok(self.options)
    }
}

/// Takes a ruleset or a size that stands alone, as in `BOT hard 15x15`, for that option.
fn with_bare_words_named(words: Vec<(String, String)>) -> Result<Vec<(String, String)>, TextError> {
    let mut named: Vec<(String, String)> = Vec::new();
    for (word, value) in words {
        let (key, value) = if value.is_empty() && word.parse::<Ruleset>().is_ok() {
            ("rules".into(), word)
        } else if value.is_empty() && word.parse::<Size>().is_ok() {
            ("size".into(), word)
        } else {
            (word, value)
        };
        match named.iter_mut().find(|(earlier, _)| *earlier == key) {
            None => named.push((key, value)),
            // The equals sign was left out, as in `size 4`.
            Some((_, earlier)) if earlier.is_empty() => *earlier = value,
            Some((_, earlier)) if earlier.eq_ignore_ascii_case(&value) => {}
            Some(_) => return Err(TextError::new(format!("give {key} only once"))),
        }
    }
    Ok(named)
}

fn parse_switch(value: &str) -> Result<bool, TextError> {
    match value.to_ascii_lowercase().as_str() {
        "" | "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err(TextError::new("this option takes no value")),
    }
}

impl GameOptions {
    /// Reads `moves` as the opening, and checks the options with that opening.
    #[doc(hidden)]
    pub fn set_opening(&mut self, moves: &str) -> Result<(), TextError> {
        if moves.is_empty() {
            return Err(TextError::new("opening: give its moves, as in opening=1,1;0,2"));
        }
        self.opening = parse_moves(moves, self.setup.size())
            .map_err(|error| TextError::new(format!("opening: {error}")))?;
        self.check()
    }

    /// Refuses options that no text can name, however they were built.
    pub(crate) fn check(&self) -> Result<(), TextError> {
        let size = self.setup.size();
        if !SIDES.contains(&size.rows()) || !SIDES.contains(&size.cols()) || self.setup.k() < 3 {
            return Err(TextError::new(
                "a board has 3 to 26 rows and columns, and k is at least 3",
            ));
        }
        for limit in [self.turn, self.warmup, self.clock.map(|clock| clock.initial)] {
            check_time_limit(limit)?;
        }
        check_time_limit(self.clock.map(|clock| clock.increment.max(MIN_TIME_LIMIT)))?;
        self.start()?;
        if self.rated && !self.opening.is_empty() {
            return Err(TextError::new(
                "a rated game cannot have an opening. Leave out rated or opening",
            ));
        }
        Ok(())
    }

    /// The position from which play starts: the empty board, or the one after the opening.
    ///
    /// # Errors
    /// If the opening has an illegal move or decides the game.
    pub fn start(&self) -> Result<Game, TextError> {
        let mut game = Game::new(self.setup);
        for &cell in &self.opening {
            game.play(cell).map_err(|error| {
                TextError::new(format!(
                    "the opening's move {cell} is not legal in this game, because {error}"
                ))
            })?;
        }
        if game.is_over() {
            return Err(TextError::new("the opening ends the game. Give fewer moves"));
        }
        Ok(game)
    }
}

impl FromStr for PlayOptions {
    type Err = TextError;

    fn from_str(text: &str) -> Result<PlayOptions, TextError> {
        let mut draft = Draft::default();
        for (key, value) in with_bare_words_named(option_words(text)?)? {
            let word = if value.is_empty() {
                excerpt(&key)
            } else {
                format!("{}={}", excerpt(&key), excerpt(&value))
            };
            draft.set(&key, &value).map_err(|error| TextError::new(format!("{word}: {error}")))?;
        }
        draft.finish()
    }
}

impl FromStr for GameOptions {
    type Err = TextError;

    fn from_str(text: &str) -> Result<GameOptions, TextError> {
        let mut options: PlayOptions = text.parse()?;
        let game = options.game.take().unwrap_or_default();
        if options != PlayOptions::default() {
            return Err(TextError::new(format!(
                "leave out {options}, which is not part of a game"
            )));
        }
        Ok(game)
    }
}

impl FromStr for TimeControl {
    type Err = TextError;

    fn from_str(text: &str) -> Result<TimeControl, TextError> {
        let (initial, increment) = text.split_once('+').unwrap_or((text, "0"));
        match (parse_time_limit(initial), parse_seconds(increment)) {
            (Ok(initial), Ok(increment)) => Ok(TimeControl { initial, increment }),
            _ => Err(TextError::new("give seconds plus an increment, as in clock=60+0.5")),
        }
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.initial.as_secs_f64(), self.increment.as_secs_f64())
    }
}

impl fmt::Display for GameOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.setup.fmt(f)?;
        if let Some(turn) = self.turn {
            write!(f, " turn={}", turn.as_secs_f64())?;
        }
        if let Some(clock) = self.clock {
            write!(f, " clock={clock}")?;
        }
        if let Some(warmup) = self.warmup {
            write!(f, " warmup={}", warmup.as_secs_f64())?;
        }
        if !self.opening.is_empty() {
            write!(f, " opening={}", CellList(&self.opening))?;
        }
        if self.rated {
            f.write_str(" rated")?;
        }
        if self.strict { f.write_str(" strict") } else { Ok(()) }
    }
}

impl fmt::Display for PlayOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.game.as_ref().map(GameOptions::to_string),
            self.side.map(|side| format!("side={side}")),
            self.room.as_ref().map(|room| format!("room={room}")),
            self.seed.map(|seed| format!("seed={seed}")),
            self.think.map(|time| format!("think={}", time.as_secs_f64())),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, String> {
        text.parse::<PlayOptions>().map(|options| options.to_string()).map_err(|e| e.to_string())
    }

    #[test]
    fn defaults_follow_the_size() {
        assert_eq!(read("size=4x7").unwrap(), "size=4x7 k=4 rules=standard");
        assert_eq!(read("size=19").unwrap(), "size=19x19 k=5 rules=standard");
        assert_eq!(read("rules=ultimate").unwrap(), "size=9x9 k=3 rules=ultimate");
        assert_eq!(read("side=o").unwrap(), "side=O");
    }

    #[test]
    fn case_spaces_and_commas_do_not_matter() {
        assert_eq!(read("SIZE = 4X5,  K=3 , Rules=MISERE"), read("size=4x5 k=3 rules=misere"));
    }

    #[test]
    fn a_ruleset_or_a_size_may_stand_alone() {
        for (bare, named) in [
            ("Ultimate", "rules=ultimate"),
            ("15X15, exact", "size=15 rules=exact"),
            ("4 misere k=3", "size=4 k=3 rules=misere"),
            ("size 4x5 rules misere", "size=4x5 rules=misere"),
            ("misere rules=MISERE", "rules=misere"),
        ] {
            assert_eq!(read(bare).unwrap(), read(named).unwrap());
        }
    }

    #[test]
    fn every_option_survives_printing() {
        let text = "size=9x9 k=3 rules=ultimate tiebreak=boards turn=0.5 clock=60+0.1 warmup=1 \
                    opening=4,4;3,3 strict side=X room=Den seed=7 think=0.02";
        assert_eq!(read(text).unwrap(), text);
    }

    #[test]
    fn a_bad_option_is_named() {
        for (text, cause) in [
            ("size=2", "size=2: a board has 3 to 26"),
            ("size=27x3", "3 to 26 rows"),
            ("k=4", "longer side"),
            ("k=2", "longer side"),
            ("size=3 size=4", "only once"),
            ("misere rules=exact", "rules only once"),
            ("4x4 5x5", "size only once"),
            ("99x99", "3 to 26 rows"),
            ("ultimat", "rules=ultimate"),
            ("colour=red", "no such option"),
            ("room den", "room=den"),
            ("room=a!", "a name has"),
            ("rules=ultimate size=3", "9x9"),
            ("tiebreak=boards", "only with rules=ultimate"),
            ("turn=0", "at least"),
            ("turn=inf", "number of seconds"),
            ("clock=1+x", "increment"),
            ("opening=1,1;1,1", "holds X"),
            ("opening=0,0;1,0;0,1;1,1;0,2", "ends the game"),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}: {:?}", read(text));
        }
    }
}
