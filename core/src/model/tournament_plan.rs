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

/// A tournament's options. The text form is what follows the name in `HOST`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TournamentPlan {
    /// The options of every game.
    pub game: GameOptions,
    /// Who plays whom, and until when.
    pub kind: TournamentKind,
    /// The openings. Each is played in turn, from both sides.
    pub openings: Vec<Vec<Cell>>,
    /// The most games at once.
    pub concurrency: Option<usize>,
    /// A private room, which keeps the tournament and its games off the public lists.
    pub room: Option<Name>,
}

/// The two kinds of tournament, each with the options that only it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TournamentKind {
    /// A field of entrants plays the games that a format asks for.
    Scheduled(ScheduledPlan),
    /// A ladder has no end, and its entrants come and go.
    Ladder(LadderPlan),
}

/// The options of a tournament that has an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScheduledPlan {
    /// Who is paired with whom.
    pub format: FormatPlan,
    /// How many games each pairing has.
    pub games: usize,
    /// With this many entrants, the tournament begins by itself.
    pub players: Option<usize>,
    /// How long an entrant may stay away before their games are forfeited.
    pub wait: Option<Duration>,
    /// Whether the host and the entrants must be accounts, so that the tournament outlasts a restart.
    pub needs_accounts: bool,
}

/// A format, with any options of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum FormatPlan {
    /// Everyone plays everyone.
    #[default]
    RoundRobin,
    /// In each round, entrants with equal scores meet.
    Swiss {
        /// The number of rounds. With `None`, it depends on the number of entrants.
        rounds: Option<usize>,
    },
    /// A seeded bracket.
    Knockout,
    /// The first entrant plays each of the others.
    Gauntlet,
}

impl FormatPlan {
    #[doc(hidden)]
    pub const MAX_ROUNDS: usize = 200;

    /// The format's word, such as `round-robin`.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How the places are decided, as the footnote of a table.
    #[doc(hidden)]
    pub fn ranking_in_words(self) -> &'static str {
        match self {
            FormatPlan::RoundRobin => {
                "Entries are ranked by points, then by the tie-break, then by wins.\n\
                 The tie-break (Sonneborn-Berger) is higher for points won against opponents who scored well."
            }
            FormatPlan::Swiss { .. } => {
                "Entries are ranked by points, then by the tie-break, then by Sonneborn-Berger score.\n\
                 The tie-break (Buchholz) is the sum of the opponents' points."
            }
            FormatPlan::Knockout => {
                "Entries are ranked by the round that they reached.\n\
                 A tied pairing is played again. If it is still tied, the better seed advances."
            }
            FormatPlan::Gauntlet => {
                "Entries are ranked by their share of the points in their games against the challenger.\n\
                 The challenger is ranked as if its own share were 50%."
            }
        }
    }

    /// Whether who plays whom depends on earlier games.
    #[doc(hidden)]
    pub fn follows_results(self) -> bool {
        match self {
            FormatPlan::RoundRobin | FormatPlan::Gauntlet => false,
            FormatPlan::Swiss { .. } | FormatPlan::Knockout => true,
        }
    }

    /// Whether entrants may join after the tournament has begun.
    pub(crate) fn takes_latecomers(self) -> bool {
        match self {
            FormatPlan::Swiss { .. } => true,
            FormatPlan::RoundRobin | FormatPlan::Knockout | FormatPlan::Gauntlet => false,
        }
    }

    /// A Swiss has two rounds more than a knockout of its field. A small field has fewer, since
    /// past half as many rounds as entrants, two entrants may have to meet again.
    #[doc(hidden)]
    pub fn usual_rounds(entrants: usize) -> usize {
        match entrants {
            0..=2 => 1,
            3..=6 => 3,
            _ => (entrants.next_power_of_two().ilog2() as usize + 2).min(entrants.div_ceil(2)),
        }
    }
}

/// The options of a ladder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LadderPlan {
    /// The ladder's house bots, the weakest first.
    pub(crate) house: Vec<Level>,
    /// How long the house bot `hard` thinks.
    pub think: Option<Duration>,
    /// Makes the choices of the house bots repeatable.
    pub seed: Option<u64>,
}

impl TournamentKind {
    /// The word that lists show, such as `round-robin`.
    #[doc(hidden)]
    pub fn name(&self) -> &'static str {
        match self {
            TournamentKind::Scheduled(scheduled) => scheduled.format.name(),
            TournamentKind::Ladder(_) => "ladder",
        }
    }
}

impl ScheduledPlan {
    /// Options for a tournament that its host begins, with the default `wait`.
    #[doc(hidden)]
    pub fn new(format: FormatPlan, games: usize) -> ScheduledPlan {
        ScheduledPlan { format, games, players: None, wait: None, needs_accounts: false }
    }

    /// How many games this many entrants are expected to play. Only the format can tell when they
    /// have finished.
    #[doc(hidden)]
    pub fn expected_games(&self, entrants: usize) -> usize {
        let pairings = match self.format {
            FormatPlan::RoundRobin => entrants * entrants.saturating_sub(1) / 2,
            FormatPlan::Swiss { rounds } => {
                rounds.unwrap_or(FormatPlan::usual_rounds(entrants)).saturating_mul(entrants / 2)
            }
            FormatPlan::Knockout | FormatPlan::Gauntlet => entrants.saturating_sub(1),
        };
        pairings.saturating_mul(self.games)
    }

    pub(crate) fn has_room_for(&self, entrants: usize) -> bool {
        entrants <= TournamentPlan::MAX_ENTRANTS
            && self.expected_games(entrants) <= TournamentPlan::MAX_GAMES
    }

    fn check(&self) -> Result<(), TextError> {
        check_time_limit(self.wait)?;
        let players = self.players.unwrap_or(2);
        if self.games == 0 || players < 2 {
            return Err(TextError::new(TOO_SMALL));
        }
        if let FormatPlan::Swiss { rounds: Some(rounds) } = self.format
            && !(1..=FormatPlan::MAX_ROUNDS).contains(&rounds)
        {
            return Err(TextError::new("a Swiss has 1 to 200 rounds"));
        }
        if !self.has_room_for(players) {
            return Err(TextError::new(
                "a tournament has up to 100000 games. Lower games= or players=",
            ));
        }
        Ok(())
    }

    /// Refuses too few games to reach the last of `count` openings. A stored plan may have too few.
    pub(crate) fn check_openings_are_played(&self, count: usize) -> Result<(), TextError> {
        if self.games.div_ceil(2) < count {
            let games = 2 * count;
            return Err(TextError::new(format!(
                "{count} openings need games={games}, because each is played from both sides. \
                 Leave out games=, or give fewer openings"
            )));
        }
        Ok(())
    }
}

impl LadderPlan {
    fn check(&self, game: &GameOptions) -> Result<(), TextError> {
        for level in &self.house {
            level.check(game.setup)?;
        }
        if self.think.is_some_and(|time| time > Level::MAX_THINK) {
            return Err(TextError::new("think= can be 10 seconds at most"));
        }
        if self.think.is_some() && !self.house.contains(&Level::Hard) {
            return Err(TextError::new(
                "think= works only on a ladder with house=hard. To limit the time for a move, use turn=",
            ));
        }
        if self.seed.is_some() && self.house.is_empty() {
            return Err(TextError::new(
                "seed= works only on a ladder with house bots. Leave it out",
            ));
        }
        Ok(())
    }
}

impl TournamentPlan {
    #[doc(hidden)]
    pub const MAX_ENTRANTS: usize = 200;
    pub(crate) const MAX_GAMES: usize = 100_000;

    /// Whether only accounts may enter.
    #[doc(hidden)]
    pub fn needs_accounts(&self) -> bool {
        match &self.kind {
            TournamentKind::Scheduled(scheduled) => scheduled.needs_accounts || self.game.rated,
            TournamentKind::Ladder(_) => true,
        }
    }

    /// The house bots that take part, the weakest first.
    pub(crate) fn house(&self) -> &[Level] {
        match &self.kind {
            TournamentKind::Scheduled(_) => &[],
            TournamentKind::Ladder(ladder) => &ladder.house,
        }
    }

    /// Refuses a plan that no text can name, however it was built.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), TextError> {
        self.game.check()?;
        if !self.openings.is_empty() && (self.game.rated || !self.game.opening.is_empty()) {
            return Err(TextError::new("openings= cannot be combined with opening= or rated"));
        }
        for opening in &self.openings {
            self.game_from(opening).start()?;
        }
        if self.concurrency == Some(0) {
            return Err(TextError::new(TOO_SMALL));
        }
        match &self.kind {
            TournamentKind::Scheduled(scheduled) => scheduled.check(),
            TournamentKind::Ladder(_) if self.game.rated => Err(TextError::new(NOT_FOR_LADDERS)),
            TournamentKind::Ladder(ladder) => ladder.check(&self.game),
        }
    }

    /// The options of a game in this round. Each opening lasts two rounds, and then the list repeats.
    pub(crate) fn game_in_round(&self, round: usize) -> GameOptions {
        match (round / 2).checked_rem(self.openings.len()) {
            Some(index) => self.game_from(&self.openings[index]),
            None => self.game.clone(),
        }
    }

    /// The options of a game that starts from one of the openings.
    #[doc(hidden)]
    pub fn game_from(&self, opening: &[Cell]) -> GameOptions {
        GameOptions { opening: opening.to_vec(), ..self.game.clone() }
    }
}

const TOO_SMALL: &str = "a tournament needs two players and a game";
const NOT_FOR_LADDERS: &str =
    "a ladder has no end and waits for nobody. Leave out games, players and wait";

fn parse_house(list: &str) -> Result<Vec<Level>, TextError> {
    let advice = |_| TextError::new("house= takes a list of levels, as in house=easy,hard");
    let named: Vec<Level> =
        list.split(',').map(str::parse).collect::<Result<_, _>>().map_err(advice)?;
    Ok(Level::VARIANTS.iter().copied().filter(|level| named.contains(level)).collect())
}

/// The format that these words name, or `None` for a ladder.
fn read_format(words: &[String], rounds: Option<usize>) -> Result<Option<FormatPlan>, TextError> {
    let word = words.first().map_or("round-robin", String::as_str);
    let format = match word {
        _ if words.iter().any(|other| other != word) => Err("give only one format"),
        "swiss" => Ok(Some(FormatPlan::Swiss { rounds })),
        "round-robin" | "knockout" | "ladder" if rounds.is_some() => {
            Err("rounds= works only in a Swiss, as in swiss rounds=5")
        }
        "round-robin" => Ok(Some(FormatPlan::RoundRobin)),
        "knockout" => Ok(Some(FormatPlan::Knockout)),
        "ladder" => Ok(None),
        _ => Err("a daemon's formats are round-robin, swiss, knockout and ladder"),
    };
    format.map_err(TextError::new)
}

impl FromStr for TournamentPlan {
    type Err = TextError;

    fn from_str(text: &str) -> Result<TournamentPlan, TextError> {
        let (mut games, mut players, mut concurrency, mut wait) = (None, None, None, None);
        let (mut openings, mut others) = (None, Vec::new());
        let (mut kinds, mut rounds, mut house) = (Vec::new(), None, Vec::new());
        let mut needs_accounts = false;
        for (key, value) in option_words(text)? {
            let count = |least: usize, most: usize| {
                let count = value.parse().ok().filter(|count| (least..=most).contains(count));
                count.map(Some).ok_or_else(|| {
                    TextError::new(format!("{key} must be a whole number from {least} to {most}"))
                })
            };
            match key.as_str() {
                "games" => games = count(1, Self::MAX_GAMES)?,
                "players" => players = count(2, Self::MAX_ENTRANTS)?,
                "concurrency" => concurrency = count(1, Self::MAX_ENTRANTS)?,
                "wait" => wait = Some(parse_time_limit(&value)?),
                "openings" => openings = Some(value),
                "accounts" => {
                    needs_accounts = match value.to_ascii_lowercase().as_str() {
                        "" | "yes" => true,
                        "no" => false,
                        _ => return Err(TextError::new("the option accounts takes no value")),
                    }
                }
                "rounds" => rounds = count(1, FormatPlan::MAX_ROUNDS)?,
                "format" => kinds.push(value.to_ascii_lowercase()),
                "round-robin" | "swiss" | "knockout" | "gauntlet" | "ladder"
                    if value.is_empty() =>
                {
                    kinds.push(key)
                }
                "house" => house = parse_house(&value)?,
                // People put a space after a comma.
                _ if !house.is_empty() && value.is_empty() && parse_house(&key).is_ok() => {
                    house = parse_house(&format!("{},{key}", level_list(&house)))?;
                }
                "side" => {
                    return Err(TextError::new(
                        "players alternate sides in a tournament. Leave out side=",
                    ));
                }
                _ => others.push(format!("{key}={value},")),
            }
        }
        let PlayOptions { game, room, seed, think, side: _ } = others.join(" ").parse()?;
        let format = read_format(&kinds, rounds)?;
        let is_ladder = format.is_none();
        if !is_ladder && !house.is_empty() {
            return Err(TextError::new("house bots play only on a ladder. Add the word ladder"));
        }
        if is_ladder && (games.is_some() || players.is_some() || wait.is_some()) {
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
        let ladder = LadderPlan { house, think, seed };
        let kind = if let Some(format) = format {
            // There are no house bots, so this refuses think and seed.
            ladder.check(&game)?;
            let games = games.unwrap_or(2 * openings.len().max(1));
            TournamentKind::Scheduled(ScheduledPlan {
                format,
                games,
                players,
                wait,
                needs_accounts,
            })
        } else {
            TournamentKind::Ladder(ladder)
        };
        let mut plan = TournamentPlan { game, kind, openings, concurrency, room };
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
        let mut rest = PlayOptions { room: self.room.clone(), ..PlayOptions::default() };
        match &self.kind {
            TournamentKind::Scheduled(ScheduledPlan {
                format,
                games,
                players,
                needs_accounts,
                ..
            }) => {
                match format {
                    FormatPlan::RoundRobin => {}
                    FormatPlan::Swiss { rounds: Some(count) } => {
                        write!(f, "swiss rounds={count} ")?
                    }
                    _ => write!(f, "{} ", format.name())?,
                }
                write!(f, "{} games={games}", self.game)?;
                if *needs_accounts {
                    f.write_str(" accounts")?;
                }
                if let Some(count) = players {
                    write!(f, " players={count}")?;
                }
            }
            TournamentKind::Ladder(LadderPlan { house, think, seed }) => {
                write!(f, "ladder {}", self.game)?;
                if !house.is_empty() {
                    write!(f, " house={}", level_list(house))?;
                }
                (rest.think, rest.seed) = (*think, *seed);
            }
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
        if let TournamentKind::Scheduled(ScheduledPlan { wait: Some(time), .. }) = self.kind {
            write!(f, " wait={}", time.as_secs_f64())?;
        }
        if rest != PlayOptions::default() {
            write!(f, " {rest}")?;
        }
        Ok(())
    }
}
