//! The options of `HOST`.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use strum::VariantArray;

use super::TextError;
use super::level::Level;
use super::name::Name;
use super::notation::{CellList, check_time_limit, option_words, parse_moves, parse_time_limit};
use super::options::{GameOptions, PlayOptions};
use crate::rules::Cell;

/// What a round robin or a ladder is to be. The text form is what follows the name in `HOST`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TournamentPlan {
    /// What every game is.
    pub game: GameOptions,
    /// How many games each pair plays.
    pub games: usize,
    /// With this many entrants it begins by itself.
    pub players: Option<usize>,
    /// Each pair plays each in turn, from both sides.
    pub openings: Vec<Vec<Cell>>,
    /// The most games at once.
    pub concurrency: Option<usize>,
    /// How long an entrant may stay away before its games are forfeited.
    pub wait: Option<Duration>,
    /// Keeps it and its games off every list.
    pub room: Option<Name>,
    /// If it is a ladder, its house bots, the weakest first.
    pub(crate) ladder: Option<Vec<Level>>,
    /// How long a ladder's house bot `hard` thinks.
    pub think: Option<Duration>,
    /// Makes the choices of a ladder's house bots repeatable.
    pub seed: Option<u64>,
}

impl TournamentPlan {
    pub(crate) const MAX_ENTRANTS: usize = 200;
    pub(crate) const MAX_GAMES: usize = 100_000;

    /// Whether it has no end, and entrants come and go.
    pub fn is_ladder(&self) -> bool {
        self.ladder.is_some()
    }

    pub(crate) fn house(&self) -> &[Level] {
        self.ladder.as_deref().unwrap_or_default()
    }

    /// How many games this many entrants play in a round robin.
    pub(crate) fn total_games(&self, entrants: usize) -> usize {
        entrants * entrants.saturating_sub(1) / 2 * self.games
    }

    pub(crate) fn has_room_for(&self, entrants: usize) -> bool {
        entrants <= Self::MAX_ENTRANTS && self.total_games(entrants) <= Self::MAX_GAMES
    }

    /// Refuses a plan that no text can name, however it was built.
    pub(crate) fn check(&self) -> Result<(), TextError> {
        self.game.check()?;
        check_time_limit(self.wait)?;
        if !self.openings.is_empty() && (self.game.rated || !self.game.opening.is_empty()) {
            return Err(TextError::new("openings goes with neither opening nor rated"));
        }
        for opening in &self.openings {
            self.game_from(opening).start()?;
        }
        for level in self.house() {
            level.check(self.game.setup)?;
        }
        if self.is_ladder() && (self.game.rated || self.players.is_some() || self.wait.is_some()) {
            return Err(TextError::new(NOT_FOR_LADDERS));
        }
        PlayOptions { think: self.think, ..PlayOptions::default() }.check()?;
        if self.think.is_some() && !self.house().contains(&Level::Hard) {
            return Err(TextError::new(
                "think is for a ladder with house=hard. For the time of a move, use turn",
            ));
        }
        if self.seed.is_some() && self.house().is_empty() {
            return Err(TextError::new("seed is for a ladder's house bots. Leave it out"));
        }
        let players = self.players.unwrap_or(2);
        if self.games == 0 || players < 2 || self.concurrency == Some(0) {
            return Err(TextError::new("a tournament needs two players and a game"));
        }
        if self.games > Self::MAX_GAMES || !self.has_room_for(players) {
            return Err(TextError::new(
                "a tournament has up to 100000 games. Name fewer games or players",
            ));
        }
        Ok(())
    }

    /// Refuses a round robin that has too few games to reach its last opening. A stored plan may.
    pub(crate) fn check_openings_are_played(&self) -> Result<(), TextError> {
        let count = self.openings.len();
        if !self.is_ladder() && self.games.div_ceil(2) < count {
            let games = 2 * count;
            return Err(TextError::new(format!(
                "{count} openings take games={games}, as each is played from both sides. \
                 Leave out games, or name fewer openings"
            )));
        }
        Ok(())
    }

    /// The options of a game that starts from one of the openings.
    pub(crate) fn game_from(&self, opening: &[Cell]) -> GameOptions {
        GameOptions { opening: opening.to_vec(), ..self.game.clone() }
    }
}

const NOT_FOR_LADDERS: &str =
    "a ladder has no end and waits for nobody. Leave out games, players and wait";

fn parse_house(list: &str) -> Result<Vec<Level>, TextError> {
    let advice = |_| TextError::new("house names levels, as in house=easy,hard");
    let named: Vec<Level> =
        list.split(',').map(str::parse).collect::<Result<_, _>>().map_err(advice)?;
    Ok(Level::VARIANTS.iter().copied().filter(|level| named.contains(level)).collect())
}

impl FromStr for TournamentPlan {
    type Err = TextError;

    fn from_str(text: &str) -> Result<TournamentPlan, TextError> {
        let (mut games, mut players, mut concurrency, mut wait) = (None, None, None, None);
        let (mut openings, mut others) = (None, Vec::new());
        let (mut is_ladder, mut house) = (false, Vec::new());
        for (key, value) in option_words(text)? {
            let count = |least: usize, most: usize| {
                let count = value.parse().ok().filter(|count| (least..=most).contains(count));
                count.map(Some).ok_or_else(|| {
                    TextError::new(format!("{key} is a whole number from {least} to {most}"))
                })
            };
            match key.as_str() {
                "games" => games = count(1, Self::MAX_GAMES)?,
                "players" => players = count(2, Self::MAX_ENTRANTS)?,
                "concurrency" => concurrency = count(1, Self::MAX_ENTRANTS)?,
                "wait" => wait = Some(parse_time_limit(&value)?),
                "openings" => openings = Some(value),
                "ladder" if value.is_empty() => is_ladder = true,
                "house" => house = parse_house(&value)?,
                // People put a space after a comma.
                _ if !house.is_empty() && value.is_empty() && parse_house(&key).is_ok() => {
                    house = parse_house(&format!("{},{key}", level_list(&house)))?;
                }
                "side" => {
                    return Err(TextError::new("sides take turns in a tournament. Leave out side"));
                }
                _ => others.push(format!("{key}={value},")),
            }
        }
        let PlayOptions { game, room, seed, think, side: _ } = others.join(" ").parse()?;
        if !is_ladder && !house.is_empty() {
            return Err(TextError::new("house bots play on a ladder. Add the word ladder"));
        }
        if is_ladder && games.is_some() {
            return Err(TextError::new(NOT_FOR_LADDERS));
        }
        let mut game = game.unwrap_or_default();
        // Every ladder is rated, by ratings of its own.
        game.rated &= !is_ladder;
        let openings: Vec<_> = openings
            .iter()
            .flat_map(|list| list.split('/'))
            .map(|moves| parse_moves(moves, game.setup.size()))
            .collect::<Result<_, _>>()?;
        let games = games.unwrap_or(2 * openings.len().max(1));
        let mut plan = TournamentPlan {
            game,
            games,
            players,
            openings,
            concurrency,
            wait,
            room,
            ladder: is_ladder.then_some(house),
            think,
            seed,
        };
        plan.check()?;
        // The empty board alone is no choice of openings, and has no text of its own.
        if plan.openings == [[]] {
            plan.openings.clear();
        }
        Ok(plan)
    }
}

fn level_list(levels: &[Level]) -> String {
    levels.iter().map(Level::to_string).collect::<Vec<_>>().join(",")
}

impl fmt::Display for TournamentPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ladder.as_deref() {
            None => write!(f, "{} games={}", self.game, self.games)?,
            Some([]) => write!(f, "ladder {}", self.game)?,
            Some(house) => write!(f, "ladder {} house={}", self.game, level_list(house))?,
        }
        if let Some(count) = self.players {
            write!(f, " players={count}")?;
        }
        let openings: Vec<_> =
            self.openings.iter().map(|moves| CellList(moves).to_string()).collect();
        let openings = openings.join("/");
        if !openings.is_empty() {
            write!(f, " openings={openings}")?;
        }
        if let Some(count) = self.concurrency {
            write!(f, " concurrency={count}")?;
        }
        if let Some(time) = self.wait {
            write!(f, " wait={}", time.as_secs_f64())?;
        }
        let TournamentPlan { think, seed, .. } = *self;
        let rest = PlayOptions { room: self.room.clone(), think, seed, ..PlayOptions::default() };
        if rest != PlayOptions::default() {
            write!(f, " {rest}")?;
        }
        Ok(())
    }
}
