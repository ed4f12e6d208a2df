//! A tournament with no end: its table of ratings, and its schedule.

mod schedule;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::glicko::{self, Glicko};
use super::places::places;
use crate::model::{Ending, LadderRating, Name, Reason, Score, Standing, TournamentPlan};
use crate::rules::Mark;

pub use self::schedule::{Availability, LadderCandidate, LadderSchedule};

/// A rating with a greater deviation is provisional, as on lichess.
const MAX_SETTLED_DEVIATION: i64 = 110;

/// What a ladder keeps about one entrant. People see it as a [`Standing`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LadderRow {
    pub rating: Glicko,
    /// An anchor's rating never changes.
    pub is_anchor: bool,
    pub score: Score,
    pub forfeits: BTreeMap<Reason, u32>,
}

impl LadderRow {
    /// The row that `name` begins with. The weakest house bot is the anchor, since its play depends
    /// least on how busy the machine is. It stays where everyone starts, so that a field moves away
    /// from it on the right side, however few of its games are against the house.
    pub fn first_of(name: &Name, plan: &TournamentPlan) -> LadderRow {
        if plan.house().first().is_none_or(|&weakest| Name::house(weakest) != *name) {
            return LadderRow::default();
        }
        LadderRow {
            rating: Glicko { deviation: 0.0, ..Glicko::default() },
            is_anchor: true,
            ..LadderRow::default()
        }
    }

    /// The rows of X and O after a game between them.
    pub fn after_game(mut rows: [LadderRow; 2], ending: Ending) -> [LadderRow; 2] {
        let ratings = glicko::after_game(rows.each_ref().map(|row| row.rating), ending.verdict);
        for (mark, row) in Mark::BOTH.into_iter().zip(&mut rows) {
            if !row.is_anchor {
                row.rating = ratings[mark.index()];
            }
            row.score.count(mark, ending.verdict);
            if let Some(reason) = ending.forfeit_of(mark) {
                *row.forfeits.entry(reason).or_default() += 1;
            }
        }
        rows
    }

    pub fn shown_rating(&self) -> LadderRating {
        let deviation = self.rating.deviation.round() as i64;
        LadderRating {
            points: self.rating.rating.round() as i64,
            deviation,
            is_provisional: deviation > MAX_SETTLED_DEVIATION,
        }
    }
}

/// The hub and the store each keep a table, and change it by the same games in the same order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LadderTable {
    pub rows: BTreeMap<Name, LadderRow>,
    /// This includes the games of accounts that have since been removed.
    pub games: usize,
}

impl LadderTable {
    pub fn row_of(&mut self, name: &Name, plan: &TournamentPlan) -> &mut LadderRow {
        self.rows.entry(name.clone()).or_insert_with(|| LadderRow::first_of(name, plan))
    }

    pub fn count(&mut self, names: &[Name; 2], ending: Ending, plan: &TournamentPlan) {
        let before = names.each_ref().map(|name| self.row_of(name, plan).clone());
        self.rows.extend(names.iter().cloned().zip(LadderRow::after_game(before, ending)));
        self.games += 1;
    }

    /// The highest rating first.
    pub fn standings(&self) -> Vec<Standing> {
        let rows = Vec::from_iter(&self.rows);
        let points: Vec<_> = rows.iter().map(|(_, row)| row.shown_rating().points).collect();
        let mut standings = Vec::new();
        for (index, place) in places(&points) {
            let (name, row) = rows[index];
            standings.push(Standing {
                swiss: None,
                status: None,
                place,
                name: name.clone(),
                score: row.score,
                forfeits: row.forfeits.clone(),
                rating: Some(row.shown_rating()),
            });
        }
        standings
    }
}
