//! A tournament's standings, crosstable and ratings, as text and as JSON.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::Serialize;

use super::RunConfig;
use super::entrant::ErrorCount;
use crate::model::{Name, Standing, Verdict};
use crate::rules::Mark;
use crate::store::StoredGame;
use crate::tournament::{Elo, HeadToHead, Results};

const TIE_BREAK: &str =
    "points, then Sonneborn-Berger (points taken from each opponent, times theirs), then wins";

#[derive(Serialize)]
pub struct StandingRow {
    #[serde(flatten)]
    pub standing: Standing,
    pub points: f64,
    pub games: u32,
    pub elo: i64,
    pub elo_margin: i64,
    /// Points against each bot, in the order of the standings.
    against: Vec<Option<HeadToHead>>,
    troubles: BTreeMap<&'static str, ErrorCount>,
}

#[derive(Serialize)]
pub struct Report {
    pub finished: bool,
    game: String,
    games_planned: usize,
    games_decided: usize,
    distinct_games: usize,
    tie_break: &'static str,
    pub standings: Vec<StandingRow>,
    /// Neighbours in the standings whose difference is within its margin.
    cannot_be_told_apart: Vec<[Name; 2]>,
}

impl Report {
    pub(super) fn new(
        config: &RunConfig,
        results: &Results,
        games: &[StoredGame],
        errors: &[BTreeMap<&'static str, ErrorCount>],
    ) -> Report {
        let names = results.entrants();
        // The same two playing the same moves again tell nothing new.
        let (mut seen, mut evidence) = (HashSet::new(), Vec::new());
        for (result, stored) in results.list().iter().zip(games) {
            let (entrants, verdict) = (result.fixture.entrants(), result.ending.verdict);
            if seen.insert((entrants, &stored.game.record.moves, verdict)) {
                match verdict {
                    Verdict::Won(winner) => evidence.push((entrants, f64::from(winner == Mark::X))),
                    Verdict::Draw => evidence.push((entrants, 0.5)),
                    Verdict::Void => {}
                }
            }
        }
        let elo = Elo::fit(names.len(), &evidence);

        // Those who are level stand as they were listed, not as they happened to start.
        let listed_at = |name: &Name| config.entries.iter().position(|entry| entry.name == *name);
        let mut standings = results.crosstable().standings();
        standings.sort_by_key(|(_, standing)| (standing.place, listed_at(&standing.name)));
        let order: Vec<usize> = standings.iter().map(|&(index, _)| index).collect();
        let row = |&(index, ref standing): &(usize, Standing)| StandingRow {
            points: standing.score.points(),
            games: standing.score.games(),
            elo: elo.rating(index).0.round() as i64,
            elo_margin: elo.rating(index).1.round() as i64,
            against: results.crosstable().row(index, &standings),
            troubles: listed_at(&standing.name)
                .map(|entry| errors[entry].clone())
                .unwrap_or_default(),
            standing: standing.clone(),
        };
        let close_pairs = order.windows(2).filter(|pair| !elo.can_tell_apart(pair[0], pair[1]));
        let games_planned = config.plan.total_games(names.len());
        Report {
            finished: games.len() == games_planned,
            game: config.plan.game.to_string(),
            games_planned,
            games_decided: games.len(),
            distinct_games: seen.len(),
            tie_break: TIE_BREAK,
            standings: standings.iter().map(row).collect(),
            cannot_be_told_apart: close_pairs
                .map(|pair| [0, 1].map(|side| names[pair[side]].clone()))
                .collect(),
        }
    }

    fn name_width(&self) -> usize {
        self.standings.iter().map(|row| row.standing.name.as_str().len()).fold(4, usize::max)
    }

    fn write_standings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.name_width();
        writeln!(f, "  # {:width$}  points  games    won  drawn   lost    Elo", "name")?;
        for StandingRow {
            standing: Standing { place, name, score, .. },
            points,
            games,
            elo,
            elo_margin,
            ..
        } in &self.standings
        {
            let (wins, draws, losses) = (score.wins, score.draws, score.losses);
            writeln!(
                f,
                "{place:>3} {name:width$}{points:>8.1}{games:>7}{wins:>7}{draws:>7}{losses:>7}{elo:>+7} ± {elo_margin}"
            )?;
        }
        writeln!(f, "\nPlaces go by {}.", self.tie_break)?;
        writeln!(
            f,
            "Elo is against the average, with 95% margins, and counts only the distinct games."
        )?;
        for [one, other] in &self.cannot_be_told_apart {
            writeln!(f, "  {one} and {other} cannot be told apart.")?;
        }
        Ok(())
    }

    fn write_crosstable(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            |score: &Option<HeadToHead>| score.map_or(".".into(), |score| score.points.to_string());
        let longest =
            self.standings.iter().flat_map(|row| &row.against).map(|points| text(points).len());
        let (width, column) = (self.name_width(), 1 + longest.fold(3, usize::max));
        let numbers: String =
            (1..=self.standings.len()).map(|number| format!("{number:>column$}")).collect();
        writeln!(
            f,
            "\nCrosstable: the points of each row against each column\n    {:width$}{numbers}",
            ""
        )?;
        for (number, row) in (1..).zip(&self.standings) {
            let cells: String =
                row.against.iter().map(|points| format!("{:>column$}", text(points))).collect();
            writeln!(f, "{number:>3} {:width$}{cells}", row.standing.name)?;
        }
        Ok(())
    }

    fn write_forfeits(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut troubled = self
            .standings
            .iter()
            .filter(|row| !row.standing.forfeits.is_empty() || !row.troubles.is_empty())
            .peekable();
        writeln!(f, "\nForfeits{}", if troubled.peek().is_none() { ": none" } else { "" })?;
        for StandingRow { standing, troubles, .. } in troubled {
            writeln!(f, "  {}: {}", standing.name, standing.forfeits_in_words())?;
            for errors in troubles.values() {
                writeln!(f, "    {}", errors.first)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { game, games_planned, games_decided, distinct_games, .. } = self;
        let so_far = if self.finished { "" } else { "Standings so far: " };
        writeln!(
            f,
            "{so_far}{games_decided} of {games_planned} games, {distinct_games} distinct, on {game}\n"
        )?;
        self.write_standings(f)?;
        self.write_crosstable(f)?;
        self.write_forfeits(f)
    }
}
