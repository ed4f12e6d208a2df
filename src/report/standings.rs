//! A tournament's standings, crosstable and ratings.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::failure::FailureKind;
use crate::model::{FormatPlan, GameRecord, Level, Name, Score, Standing};
use crate::project::Layout;
use crate::runner::{EntryTally, FailureCount, Run, SetAside, StoredGames};
use crate::store::GameDetails;
use crate::tournament::{Elo, HeadToHead, Round, format_of};

/// An entry's standing, with what else a run knows of the entry.
#[derive(Serialize)]
pub struct EntryRow {
    #[serde(flatten)]
    pub standing: Standing,
    pub points: f64,
    pub games: u32,
    /// The format's tie-break by its name, if the format has one.
    #[serde(flatten)]
    pub(super) tie_break: BTreeMap<&'static str, f64>,
    /// An entry that is set aside has no rating and no tier.
    pub elo: Option<i64>,
    pub elo_margin: Option<i64>,
    /// The entry's tier, counted from 1. A new tier starts when an entry is clearly weaker than the
    /// top of the current tier.
    pub tier: Option<usize>,
    pub median_move_ms: Option<f64>,
    pub slowest_move_ms: Option<f64>,
    /// The points against each entry, in the order of the standings.
    pub(super) against: Vec<Option<HeadToHead>>,
    #[serde(rename = "troubles")]
    pub failures: BTreeMap<FailureKind, FailureCount>,
    pub set_aside: Option<SetAside>,
    /// The file that starts an entry which was built from source, and the source files that it does not use.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Layout>,
    /// The forfeits by what happened. The standing knows only the protocol's reasons.
    #[serde(skip)]
    pub forfeits: BTreeMap<&'static str, u32>,
}

impl EntryRow {
    fn unrated(standing: Standing, entry: &EntryTally, entries: usize) -> EntryRow {
        let (median_move_ms, slowest_move_ms) = entry.move_times().unzip();
        EntryRow {
            points: standing.score.points(),
            games: standing.score.games(),
            standing,
            tie_break: BTreeMap::new(),
            elo: None,
            elo_margin: None,
            tier: None,
            median_move_ms,
            slowest_move_ms,
            against: vec![None; entries],
            failures: entry.failures.clone(),
            set_aside: entry.set_aside.clone(),
            source: entry.built.as_ref().map(|built| built.layout.clone()),
            forfeits: BTreeMap::new(),
        }
    }
}

/// The result of `noughts tournament`.
#[derive(Serialize)]
pub struct TournamentReport {
    pub finished: bool,
    pub game: String,
    #[serde(rename = "format", serialize_with = "format_name")]
    pub(super) format: FormatPlan,
    /// The first entry of a gauntlet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) challenger: Option<Name>,
    pub(super) games_planned: usize,
    pub(super) games_decided: usize,
    pub(super) distinct_games: usize,
    pub(super) tie_break: &'static str,
    pub standings: Vec<EntryRow>,
    /// Empty unless the format has rounds.
    pub(super) rounds: Vec<Round>,
    /// Neighbours in the standings whose difference is within its margin.
    cannot_be_told_apart: Vec<[Name; 2]>,
    #[serde(skip)]
    pub house: Vec<(Level, Name)>,
}

fn format_name<S: serde::Serializer>(format: &FormatPlan, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(format.name())
}

impl TournamentReport {
    /// Ranks and rates the entries of a run.
    pub fn new(Run { config, tally, .. }: &Run) -> TournamentReport {
        let (results, players, mut forfeits) = (&tally.results, tally.players(), tally.forfeits());
        let (distinct_games, encounters) = tally.distinct();
        let elo = Elo::fit(players.len(), &encounters);
        let format = format_of(tally.plan);
        let (standings, tie_breaks) = (format.standings(results), format.tie_break(results));

        // Only a round robin's places follow strength closely enough to cut tiers from them.
        let tiers = match tally.plan.format {
            FormatPlan::RoundRobin => elo.tiers(&Vec::from_iter(standings.iter().map(|row| row.0))),
            _ => elo.tiers(&elo.order()),
        };

        let mut rows = Vec::new();
        for (player, standing) in standings.iter().cloned() {
            let (entry, (rating, margin)) = (players[player], elo.rating(player));
            let mut row = EntryRow {
                elo: Some(rating.round() as i64),
                elo_margin: Some(margin.round() as i64),
                tier: Some(tiers[player]),
                forfeits: std::mem::take(&mut forfeits[player]),
                tie_break: tie_breaks.iter().map(|(key, values)| (*key, values[player])).collect(),
                ..EntryRow::unrated(standing, &tally.entries[entry], tally.entries.len())
            };
            row.against.splice(..players.len(), results.row(player, &standings));
            rows.push(row);
        }
        for entry in tally.entries.iter().filter(|entry| entry.set_aside.is_some()) {
            let (place, name, score) = (players.len() + 1, entry.name.clone(), Score::default());
            let standing = Standing {
                place,
                name,
                score,
                forfeits: BTreeMap::new(),
                rating: None,
                swiss: None,
                status: None,
            };
            rows.push(EntryRow::unrated(standing, entry, tally.entries.len()));
        }

        let close_pairs =
            standings.windows(2).filter(|pair| !elo.can_tell_apart(pair[0].0, pair[1].0));
        let house = config.entries.iter().filter_map(|it| Some((it.house()?, it.name.clone())));
        TournamentReport {
            finished: tally.is_complete(),
            format: tally.plan.format,
            challenger: (tally.plan.format == FormatPlan::Gauntlet)
                .then(|| tally.entries[0].name.clone()),
            rounds: format.rounds(results),
            game: config.plan.game.to_string(),
            games_planned: tally.games_planned(),
            games_decided: tally.games_decided(),
            distinct_games,
            tie_break: format.order_in_words(),
            house: house.collect(),
            standings: rows,
            cannot_be_told_apart: close_pairs
                .map(|pair| [0, 1].map(|side| pair[side].1.name.clone()))
                .collect(),
        }
    }

    /// The share of the points that `row` has taken from `opponent`, if they have met.
    pub fn score_against(&self, row: &EntryRow, opponent: &Name) -> Option<f64> {
        let column = self.standings.iter().position(|other| other.standing.name == *opponent)?;
        row.against[column].map(|score| score.points / f64::from(score.games))
    }

    /// The rows of the entries that are not set aside.
    pub fn players(&self) -> impl Iterator<Item = &EntryRow> {
        self.standings.iter().filter(|row| row.set_aside.is_none())
    }

    /// Shows `visit` each game among the players, with the numbers of the rows of X and O.
    pub fn for_each_game(
        &self,
        games: &StoredGames,
        mut visit: impl FnMut([usize; 2], &GameRecord, &GameDetails) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let rows: HashMap<&Name, usize> =
            self.players().map(|row| &row.standing.name).zip(0..).collect();
        games.for_each_counted(|stored, details| {
            let game = &stored.game.record;
            match game.heading.names.each_ref().map(|name| rows.get(name)) {
                [Some(&x), Some(&o)] => visit([x, o], game, &details),
                _ => Ok(()),
            }
        })
    }
}
