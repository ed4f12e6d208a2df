//! Lines back to events, for clients.

use std::collections::BTreeMap;
use std::{str::FromStr, time::Duration};

use super::{Event, GameResult, Refusal, Side, Start, Turn};
use crate::model::notation::parse_cells;
use crate::model::{Ending, GameHeading, GameRecord, Rating, Reason, Score, Standing, TextError};
use crate::rules::{Cell, Ruleset, Setup};

/// What follows a line's first word: positional words, then `key=value` fields.
struct Fields<'a> {
    text: &'a str,
    words: std::str::SplitAsciiWhitespace<'a>,
}

impl<'a> Fields<'a> {
    fn next<T: FromStr>(&mut self) -> Option<T> {
        self.words.next()?.parse().ok()
    }

    fn raw(&self, key: &str) -> Option<&'a str> {
        self.text.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn get<T: FromStr>(&self, key: &str) -> Option<T> {
        self.raw(key)?.parse().ok()
    }

    fn millis(&self, key: &str) -> Option<Duration> {
        self.get(key).map(Duration::from_millis)
    }

    fn cells(&self, key: &str) -> Option<Vec<Cell>> {
        parse_cells(self.raw(key).unwrap_or_default()).ok()
    }

    fn heading(&mut self) -> Option<GameHeading> {
        Some(GameHeading {
            id: self.next()?,
            names: [self.next()?, self.next()?],
            setup: self.setup()?,
        })
    }

    fn forfeits(&self) -> Option<BTreeMap<Reason, u32>> {
        let pairs = self
            .raw("forfeits")
            .into_iter()
            .flat_map(|list| list.split(','))
            .map(|pair| pair.split_once(':'));
        pairs.map(|pair| Some((pair?.0.parse().ok()?, pair?.1.parse().ok()?))).collect()
    }

    fn setup(&self) -> Option<Setup> {
        let ruleset: Ruleset = self.get("rules")?;
        let setup =
            Setup::new(self.get("size")?, self.get("k")?).ok()?.with_ruleset(ruleset).ok()?;
        if self.raw("tiebreak") == Some("boards") {
            setup.with_boards_tiebreak().ok()
        } else {
            Some(setup)
        }
    }
}

impl FromStr for Event {
    type Err = TextError;

    /// Reads a line without its end. Unknown fields are ignored, and a line with an unknown first
    /// word is [`Event::Other`]; a known line that lacks a field is an error.
    fn from_str(line: &str) -> Result<Event, TextError> {
        read(line).ok_or_else(|| TextError::new(format!("cannot read {line:?}")))
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn read(line: &str) -> Option<Event> {
    let (keyword, text) = split_word(line);
    let mut fields = Fields { text, words: text.split_ascii_whitespace() };
    let (second, rest) = split_word(text);
    let other = || Event::Other(line.into());
    Some(match keyword {
        "HELLO" => Event::Hello(fields.words.nth(2)?.parse().ok()?),
        "OK" => second.parse().map_or_else(|_| other(), |verb| Event::Ok(verb, rest.into())),
        "ERR" => Event::Err(Refusal::new(second.parse().ok()?, rest)),
        "WAITING" => Event::Waiting,
        "START" => Event::Start(Box::new(Start {
            game: fields.next()?,
            side: match fields.words.next()? {
                "BOTH" => Side::Both,
                mark => Side::One(mark.parse().ok()?),
            },
            opponent: fields.next()?,
            setup: fields.setup()?,
            moves: fields.cells("moves")?,
            resumed: fields.raw("resumed") == Some("yes"),
        })),
        "MOVED" => Event::Moved(fields.next()?, Cell::new(fields.next()?, fields.next()?)),
        "BOARD" => Event::Board(fields.next()?),
        "TURN" => Event::Turn(Box::new(Turn {
            mark: fields.next()?,
            time: fields.millis("ms")?,
            left: fields.millis("left"),
            legal: Some(fields.cells("legal")?).filter(|legal| !legal.is_empty()),
        })),
        "RESULT" => Event::Result(Box::new(GameResult {
            ending: Ending { verdict: fields.next()?, reason: fields.next()? },
            you: fields.get("you")?,
            game: fields.get("game")?,
            line: fields.cells("line")?,
            rating: fields.get("rating"),
            unsaved: fields.get("cause"),
        })),
        "AWAY" => Event::Away(fields.next()?),
        "BACK" => Event::Back(fields.next()?),
        "GAME" => Event::Game(Box::new(fields.heading()?)),
        "RECORD" => Event::Record(Box::new(GameRecord {
            heading: fields.heading()?,
            ending: Ending { verdict: fields.get("result")?, reason: fields.get("reason")? },
            moves: fields.cells("moves")?,
            rated: fields.raw("rated") == Some("yes"),
        })),
        "RATING" => Event::Rating(Box::new(Rating {
            name: fields.next()?,
            points: fields.next()?,
            deviation: fields.get("rd")?,
            games: fields.get("games")?,
            pool: fields.get("pool")?,
        })),
        "STANDING" => Event::Standing(Box::new(Standing {
            place: fields.next()?,
            name: fields.next()?,
            score: Score {
                wins: fields.get("wins")?,
                draws: fields.get("draws")?,
                losses: fields.get("losses")?,
            },
            forfeits: fields.forfeits()?,
        })),
        "FINISHED" => Event::Finished(fields.next()?, fields.get("place")?),
        "BYE" => Event::Bye(fields.next()?),
        _ => other(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_survives_reading_and_printing() {
        for line in [
            "HELLO noughts 1 guest-17",
            "OK MOVE",
            "OK PING word",
            "ERR occupied 0 0 holds O",
            "WAITING",
            "START 4z BOTH ann size=9x9 k=3 rules=ultimate tiebreak=boards moves=4,4;3,3",
            "MOVED O 0 12",
            "BOARD O--/-X-/---",
            "TURN X ms=1200 left=60000 legal=0,0;0,1",
            "RESULT X line you=win game=42 line=1,0;1,1;1,2",
            "RESULT NONE aborted you=none game=42",
            "RESULT DRAW full you=draw game=42 rated=no cause=disk-full",
            "RECORD 42 ann ben size=3x3 k=3 rules=standard result=O reason=resign moves=1,1 rated=yes",
            "RATING ann 1662 rd=290 games=1 pool=9x9-k3-ultimate-boards",
            "STANDING 2 ann points=1.5 games=5 wins=1 draws=1 losses=3 forfeits=timeout:2,illegal:1",
            "FINISHED cup place=2",
            "BYE wrong-protocol",
        ] {
            let event: Event = line.parse().unwrap();
            assert!(!matches!(event, Event::Other(_)), "{line}");
            assert_eq!(event.to_string(), line);
        }
    }

    #[test]
    fn the_protocol_may_grow() {
        assert_eq!("TURN X ms=5 mood=calm".parse::<Event>(), "TURN X ms=5".parse());
        assert_eq!("WEATHER fine".parse(), Ok(Event::Other("WEATHER fine".into())));
        assert!("TURN X".parse::<Event>().is_err());
    }
}
