//! A tournament's standings, crosstable and ratings, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::entry::Entry;
use super::tally::{EntryTally, Tally, TroubleCount};
use super::trial::{SetAside, TRIES};
use crate::model::{Level, Name, Score, Standing, TournamentPlan};
use crate::tournament::{Elo, HeadToHead, format_of};

const SHOWN_STDERR_LINES: usize = 8;

#[derive(Serialize)]
pub struct StandingRow {
    #[serde(flatten)]
    pub standing: Standing,
    pub points: f64,
    pub games: u32,
    /// An entry that is set aside has no rating and no tier.
    pub elo: Option<i64>,
    pub elo_margin: Option<i64>,
    /// From 1. A new one begins with each entry that can be told apart from the first of the last.
    pub tier: Option<usize>,
    pub median_move_ms: Option<f64>,
    pub slowest_move_ms: Option<f64>,
    /// Points against each bot, in the order of the standings.
    pub(super) against: Vec<Option<HeadToHead>>,
    pub(super) troubles: BTreeMap<String, TroubleCount>,
    pub set_aside: Option<SetAside>,
}

impl StandingRow {
    fn unrated(standing: Standing, entry: &EntryTally, entries: usize) -> StandingRow {
        let (median_move_ms, slowest_move_ms) = entry.move_times().unzip();
        StandingRow {
            points: standing.score.points(),
            games: standing.score.games(),
            standing,
            elo: None,
            elo_margin: None,
            tier: None,
            median_move_ms,
            slowest_move_ms,
            against: vec![None; entries],
            troubles: entry.troubles.clone(),
            set_aside: entry.set_aside.clone(),
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    pub finished: bool,
    pub(super) game: String,
    pub(super) games_planned: usize,
    pub(super) games_decided: usize,
    distinct_games: usize,
    tie_break: &'static str,
    pub standings: Vec<StandingRow>,
    /// Neighbours in the standings whose difference is within its margin.
    cannot_be_told_apart: Vec<[Name; 2]>,
    #[serde(skip)]
    pub(super) house: Vec<(Level, Name)>,
}

impl Report {
    pub(super) fn new(plan: &TournamentPlan, entries: &[Entry], tally: &Tally) -> Report {
        let (results, players) = (&tally.results, tally.players());
        let (distinct_games, encounters) = tally.distinct();
        let elo = Elo::fit(players.len(), &encounters);
        let format = format_of(tally.plan.format);
        let standings = format.standings(results);

        let (mut rows, mut tier, mut first_of_tier) = (Vec::new(), 0, None);
        for (player, standing) in standings.iter().cloned() {
            if first_of_tier.is_none_or(|first| elo.can_tell_apart(first, player)) {
                (tier, first_of_tier) = (tier + 1, Some(player));
            }
            let mut row = StandingRow::unrated(
                standing,
                &tally.entries[players[player]],
                tally.entries.len(),
            );
            let (rating, margin) = elo.rating(player);
            (row.elo, row.elo_margin, row.tier) =
                (Some(rating.round() as i64), Some(margin.round() as i64), Some(tier));
            row.against.splice(..players.len(), results.row(player, &standings));
            rows.push(row);
        }
        for entry in tally.entries.iter().filter(|entry| entry.set_aside.is_some()) {
            let (place, name) = (players.len() + 1, entry.name.clone());
            let standing = Standing {
                place,
                name,
                score: Score::default(),
                forfeits: BTreeMap::new(),
                rating: None,
            };
            rows.push(StandingRow::unrated(standing, entry, tally.entries.len()));
        }

        let close_pairs =
            standings.windows(2).filter(|pair| !elo.can_tell_apart(pair[0].0, pair[1].0));
        Report {
            finished: tally.is_finished() && players.len() >= 2 && tally.untried().next().is_none(),
            game: plan.game.to_string(),
            games_planned: tally.games_planned(),
            games_decided: tally.games_decided(),
            distinct_games,
            tie_break: format.order_in_words(),
            house: entries
                .iter()
                .filter_map(|entry| Some((entry.house?, entry.name.clone())))
                .collect(),
            standings: rows,
            cannot_be_told_apart: close_pairs
                .map(|pair| [0, 1].map(|side| pair[side].1.name.clone()))
                .collect(),
        }
    }

    /// The share of the points that `row` has taken from `opponent`, if they have met.
    pub(super) fn score_against(&self, row: &StandingRow, opponent: &Name) -> Option<f64> {
        let column = self.standings.iter().position(|other| other.standing.name == *opponent)?;
        row.against[column].map(|score| score.points / f64::from(score.games))
    }

    /// The rows of those who are not set aside.
    pub(super) fn players(&self) -> impl Iterator<Item = &StandingRow> {
        self.standings.iter().filter(|row| row.set_aside.is_none())
    }

    fn name_width(&self) -> usize {
        self.standings.iter().map(|row| row.standing.name.as_str().len()).fold(4, usize::max)
    }

    fn write_standings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.name_width();
        writeln!(
            f,
            "  # {:width$}  points  games    won  drawn   lost    Elo         tier",
            "name"
        )?;
        for row in &self.standings {
            let StandingRow {
                standing: Standing { place, name, score, .. }, points, games, ..
            } = row;
            let Score { wins, draws, losses } = score;
            write!(
                f,
                "{place:>3} {name:width$}{points:>8.1}{games:>7}{wins:>7}{draws:>7}{losses:>7}"
            )?;
            match (row.elo, row.elo_margin, row.tier) {
                (Some(elo), Some(margin), Some(tier)) => {
                    writeln!(f, "{elo:>+7} ± {margin:<5}{tier:>5}")?
                }
                _ => writeln!(f, "    set aside")?,
            }
        }
        writeln!(f, "\nPlaces go by {}.", self.tie_break)?;
        writeln!(
            f,
            "Elo is against the average, with 95% margins, which repeated games do not narrow."
        )?;
        writeln!(f, "The games do not separate anyone in a tier from its first.")
    }

    fn write_crosstable(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            |score: &Option<HeadToHead>| score.map_or(".".into(), |score| score.points.to_string());
        let longest = self.players().flat_map(|row| &row.against).map(|points| text(points).len());
        let (width, column) = (self.name_width(), 1 + longest.fold(3, usize::max));
        let numbers: String =
            (1..=self.players().count()).map(|number| format!("{number:>column$}")).collect();
        writeln!(
            f,
            "\nCrosstable: the points of each row against each column\n    {:width$}{numbers}",
            ""
        )?;
        for (number, row) in (1..).zip(self.players()) {
            let cells: String = row
                .against
                .iter()
                .take(self.players().count())
                .map(|points| format!("{:>column$}", text(points)))
                .collect();
            writeln!(f, "{number:>3} {:width$}{cells}", row.standing.name)?;
        }
        Ok(())
    }

    pub(super) fn write_move_times(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, mut heading) = (self.name_width(), "\nTime for a move\n");
        for row in &self.standings {
            if let (Some(median), Some(slowest)) = (row.median_move_ms, row.slowest_move_ms) {
                let (heading, name) = (std::mem::take(&mut heading), &row.standing.name);
                writeln!(
                    f,
                    "{heading}  {name:width$}  median {median:>6.1} ms, slowest {slowest:>6.1} ms"
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn write_forfeits(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_forfeits = self.players().any(|row| !row.standing.forfeits.is_empty());
        writeln!(f, "\nForfeits{}", if has_forfeits { "" } else { ": none" })?;
        for StandingRow { standing, troubles, .. } in self.players() {
            match (standing.forfeits.is_empty(), troubles.is_empty()) {
                (true, true) => {}
                (true, false) => {
                    writeln!(f, "  A note on {}, which cost it no game:", standing.name)?
                }
                (false, _) => writeln!(f, "  {}: {}", standing.name, standing.forfeits_in_words())?,
            }
            for trouble in troubles.values() {
                writeln!(f, "    {}", trouble.first)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, cause) = (&self.trouble.name, &self.trouble.cause);
        if self.was_tried {
            write!(f, "{name} made no legal move in {TRIES} tries: {cause}")?;
        } else {
            write!(f, "{name}: {cause}")?;
        }
        let lines: Vec<_> = self.stderr.trim_end().lines().collect();
        if !lines.is_empty() {
            write!(
                f,
                "\n{}",
                quoted(lines[lines.len().saturating_sub(SHOWN_STDERR_LINES)..].iter().copied())
            )?;
        }
        self.hint.map_or(Ok(()), |hint| write!(f, "\n    {hint}"))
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
        if self.games_decided > 0 {
            self.write_crosstable(f)?;
        }
        self.write_move_times(f)?;
        self.write_forfeits(f)?;
        let mut heading = "\nSet aside\n";
        for why in self.standings.iter().filter_map(|row| row.set_aside.as_ref()) {
            writeln!(f, "{}  {why}", std::mem::take(&mut heading))?;
        }
        Ok(())
    }
}

/// A program's lines, set off, and with nothing in them that a terminal would obey.
pub fn quoted<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let quote =
        |line: &str| format!("    | {}", line.replace('\t', "    ").replace(char::is_control, "?"));
    lines.into_iter().map(quote).collect::<Vec<_>>().join("\n")
}
