//! Lines back to events, for clients.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use super::event::{Event, Farewell, GameResult, Side, Standpoint, Start, Turn};
use super::refusal::{ErrorCode, Refusal};
use crate::model::notation::parse_moves;
use crate::model::{
    Ending, GameHeading, GameRecord, LadderRating, Pool, Rating, Reason, Score, Standing,
    SwissScore, TextError, TournamentListing, Verdict,
};
use crate::rules::{Cell, Setup};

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
        parse_moves(self.raw(key).unwrap_or_default(), None).ok()
    }

    fn heading(&mut self) -> Option<GameHeading> {
        Some(GameHeading {
            id: self.next()?,
            names: [self.next()?, self.next()?],
            setup: self.setup()?,
        })
    }

    fn start(&mut self) -> Option<Start> {
        Some(Start {
            game: self.next()?,
            side: match self.words.next()? {
                "BOTH" => Side::Both,
                mark => Side::One(mark.parse().ok()?),
            },
            opponent: self.next()?,
            setup: self.setup()?,
            moves: self.cells("moves")?,
            resumed: self.raw("resumed") == Some("yes"),
        })
    }

    fn forfeits(&self) -> Option<BTreeMap<Reason, u32>> {
        let mut forfeits = BTreeMap::new();
        for pair in self.raw("forfeits").unwrap_or_default().split_terminator(',') {
            let (reason, count) = pair.split_once(':')?;
            let total: &mut u32 =
                forfeits.entry(reason.parse().unwrap_or(Reason::Unknown)).or_default();
            *total = total.saturating_add(count.parse().ok()?);
        }
        Some(forfeits)
    }

    fn ladder_rating(&self) -> Option<LadderRating> {
        Some(LadderRating {
            points: self.get("rating")?,
            deviation: self.get("rd")?,
            is_provisional: self.raw("provisional") == Some("yes"),
        })
    }

    fn swiss_score(&self) -> Option<SwissScore> {
        let buchholz_halves = (2.0 * self.get::<f64>("buchholz")?) as u32;
        Some(SwissScore { byes: self.get("byes")?, buchholz_halves })
    }

    /// `None` for a kind of game that this version does not know.
    fn setup(&self) -> Option<Setup> {
        let setup = Setup::new(self.get("size")?, self.get("k")?).ok()?;
        let setup = setup.with_ruleset(self.get("rules")?).ok()?;
        match self.raw("tiebreak") {
            None => Some(setup),
            Some("boards") => setup.with_boards_tiebreak().ok(),
            Some(_) => None,
        }
    }

    /// Whether they describe a game, and one that this version does not know.
    fn name_unknown_game(&self) -> bool {
        let is_described = ["size", "k", "rules"].iter().all(|key| self.raw(key).is_some());
        is_described && self.setup().is_none()
    }
}

fn ending(verdict: &str, reason: &str) -> Ending {
    Ending {
        verdict: verdict.parse().unwrap_or(Verdict::Void),
        reason: reason.parse().unwrap_or(Reason::Unknown),
    }
}

impl FromStr for Event {
    type Err = TextError;

    /// Reads a line without its end. Unknown fields are ignored, and an unknown reason, error code
    /// or goodbye is that type's `Unknown`. A line with an unknown first word or kind of game is
    /// [`Event::Other`]. A known line that lacks a field is an error.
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
        "ERR" if second.is_empty() => return None,
        "ERR" => Event::Err(match second.parse() {
            Ok(ErrorCode::Unknown) | Err(_) => Refusal::new(ErrorCode::Unknown, text),
            Ok(code) => Refusal::new(code, rest),
        }),
        "WAITING" => Event::Waiting,
        "START" | "GAME" | "RECORD" | "TOURNAMENT" if fields.name_unknown_game() => other(),
        "START" => Event::Start(Box::new(fields.start()?)),
        "MOVED" => Event::Moved(fields.next()?, Cell::new(fields.next()?, fields.next()?)),
        "BOARD" => Event::Board(fields.next()?),
        "TURN" => Event::Turn(Box::new(Turn {
            mark: fields.next()?,
            time: fields.millis("ms")?,
            left: fields.millis("left"),
            legal: Some(fields.cells("legal")?).filter(|legal| !legal.is_empty()),
        })),
        "RESULT" => Event::Result(Box::new(GameResult {
            ending: ending(fields.words.next()?, fields.words.next()?),
            you: fields.raw("you")?.parse().unwrap_or(Standpoint::None),
            game: fields.get("game")?,
            line: fields.cells("line")?,
            rating: fields.get("rating"),
            unsaved: fields.get("cause"),
            missed: fields.raw("missed") == Some("yes"),
        })),
        "AWAY" => Event::Away(fields.next()?),
        "BACK" => Event::Back(fields.next()?),
        "GAME" => Event::Game(Box::new(fields.heading()?)),
        "RECORD" => Event::Record(Box::new(GameRecord {
            heading: fields.heading()?,
            ending: ending(fields.raw("result")?, fields.raw("reason")?),
            moves: fields.cells("moves")?,
            rated: fields.raw("rated") == Some("yes"),
        })),
        "RATING" if fields.raw("pool")?.parse::<Pool>().is_err() => other(),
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
            rating: fields.ladder_rating(),
            swiss: fields.swiss_score(),
            status: fields.get("status"),
        })),
        "TOURNAMENT" => Event::Tournament(Box::new(TournamentListing {
            name: fields.next()?,
            id: fields.get("id")?,
            kind: fields.get("kind")?,
            state: fields.get("state")?,
            entrants: fields.get("entrants")?,
            setup: fields.setup()?,
            needs_accounts: fields.raw("accounts") == Some("yes"),
            is_host: fields.raw("host") == Some("yes"),
            is_entered: fields.raw("entered") == Some("yes"),
        })),
        "FINISHED" => Event::Finished {
            removed: fields.raw("removed") == Some("yes"),
            name: fields.next()?,
            place: fields.get("place")?,
            missed: fields.raw("missed") == Some("yes"),
        },
        "BYE" => Event::Bye(fields.words.next()?.parse().unwrap_or(Farewell::Unknown)),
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
            "STANDING 1 ann points=1 games=1 wins=1 draws=0 losses=0 rating=1662 rd=290 provisional=yes",
            "FINISHED cup place=2",
            "FINISHED cup place=2 missed=yes",
            "RESULT X resign you=win game=a rating=1662 missed=yes",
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
        for (line, understood) in [
            ("RESULT O forbidden you=loss game=a", "RESULT O unknown you=loss game=a"),
            ("RESULT BOTH full you=split game=a", "RESULT NONE full you=none game=a"),
            ("ERR too-soon Wait.", "ERR too-soon Wait."),
            ("BYE banned until=never", "BYE unknown"),
            (
                "STANDING 1 ann points=0 games=3 wins=0 draws=0 losses=3 forfeits=late:1,rude:2",
                "STANDING 1 ann points=0 games=3 wins=0 draws=0 losses=3 forfeits=unknown:3",
            ),
        ] {
            assert_eq!(line.parse::<Event>().unwrap().to_string(), understood);
        }
        for line in [
            "START a X ann size=15x15 k=5 rules=renju",
            "START a X ann size=9x9 k=3 rules=ultimate tiebreak=centre",
            "GAME a ann ben size=3x3x3 k=3 rules=standard",
            "RECORD a ann ben size=3x3 k=3 rules=wild result=X reason=line moves=",
            "RATING ann 1500 rd=50 games=9 pool=15x15-k5-renju",
        ] {
            assert_eq!(line.parse(), Ok(Event::Other(line.into())));
        }
        for line in ["TURN X", "RESULT X", "START a X ann", "ERR", "BYE"] {
            assert!(line.parse::<Event>().is_err(), "{line}");
        }
    }
}
