//! A tournament's report as text.

use std::fmt;

use super::rounds::{write_bracket, write_rounds};
use super::standings::{EntryRow, TournamentReport};
use crate::model::{FormatPlan, Score, Standing};
use crate::program::telling_lines;
use crate::runner::{Hint, SetAside, TRIES};
use crate::tournament::HeadToHead;

const SHOWN_STDERR_LINES: usize = 8;

impl TournamentReport {
    fn name_width(&self) -> usize {
        self.standings.iter().map(|row| row.standing.name.as_str().len()).fold(4, usize::max)
    }

    fn write_standings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.name_width();
        let has_tie_break = !matches!(self.format, FormatPlan::Knockout | FormatPlan::Gauntlet);
        let tie_break = if has_tie_break { "  tie-break" } else { "" };
        writeln!(
            f,
            "  # {:width$}  points  games    won  drawn   lost{tie_break}    Elo         tier",
            "name"
        )?;
        for row in &self.standings {
            let EntryRow { standing: Standing { place, name, score, .. }, points, games, .. } = row;
            let Score { wins, draws, losses } = score;
            write!(
                f,
                "{place:>3} {name:width$}{points:>8.1}{games:>7}{wins:>7}{draws:>7}{losses:>7}"
            )?;
            let value: String = row.tie_break.values().map(|it| format!("{it:.2}")).collect();
            write!(f, "{value:>0$}", tie_break.len())?;
            match (row.elo, row.elo_margin, row.tier) {
                (Some(elo), Some(margin), Some(tier)) => {
                    writeln!(f, "{elo:>+7} ± {margin:<5}{tier:>5}")?
                }
                _ => writeln!(f, "    set aside")?,
            }
        }
        writeln!(f, "\n{}", self.format.ranking_in_words())?;
        if let Some(name) = &self.challenger {
            writeln!(f, "The challenger is {name}.")?;
        }
        if self.standings.iter().any(|row| row.standing.swiss.is_some_and(|it| it.byes > 0)) {
            writeln!(f, "The games of a bye count as drawn.")?;
        }
        writeln!(f, "An Elo of 0 is the average entry, and ± gives the 95% margin of error.")?;
        if self.distinct_games < self.games_decided {
            writeln!(f, "A game that repeats an earlier game does not make the margin smaller.")?;
        }
        writeln!(f, "Entries in the same tier are too close to rank.")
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
            "\nCrosstable: the points that each row's entry won against each column's entry\n    {:width$}{numbers}",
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
        let (width, mut heading) = (self.name_width(), "\nTime per move\n");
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
        for row in self.players().filter(|row| !row.forfeits.is_empty() || !row.failures.is_empty())
        {
            if row.forfeits.is_empty() {
                writeln!(f, "  {} forfeited no game, but had this problem:", row.standing.name)?;
            } else {
                writeln!(f, "  {}: {}", row.standing.name, forfeits_in_words(row))?;
            }
            for failure in row.failures.values() {
                writeln!(f, "    {}", failure.first)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SetAside { name, failure, stderr, .. } = self;
        if self.was_tried {
            write!(f, "{name} made no legal move in {TRIES} tries: {failure}")?;
        } else {
            write!(f, "{name}: {failure}")?;
        }
        if let Some(lines) = quoted_end(stderr, SHOWN_STDERR_LINES) {
            write!(f, "\n{lines}")?;
        }
        f.write_str(match self.hint {
            Some(Hint::NoOpenings) => {
                "\n    If the bot does not support the BOARD command, add --no-openings."
            }
            Some(Hint::Dialect) => {
                "\n    If the bot was written for CodinGame or Gomocup, set its --dialect."
            }
            None => "",
        })
    }
}

impl fmt::Display for TournamentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TournamentReport { game, games_planned, games_decided, distinct_games, .. } = self;
        let so_far = if self.finished { "" } else { "Standings so far: " };
        writeln!(
            f,
            "{so_far}{games_decided} of {games_planned} games, {distinct_games} distinct, on {game}\n"
        )?;
        self.write_standings(f)?;
        match self.format {
            FormatPlan::Knockout => write_bracket(f, &self.rounds)?,
            FormatPlan::Swiss { .. } => write_rounds(f, &self.rounds, self.name_width())?,
            FormatPlan::RoundRobin if self.games_decided > 0 => self.write_crosstable(f)?,
            // A gauntlet's standings already have each score against the challenger.
            _ => {}
        }
        self.write_move_times(f)?;
        self.write_forfeits(f)?;
        write_set_aside(f, self.standings.iter().filter_map(|row| row.set_aside.as_ref()))
    }
}

/// Lists the entries that are set aside, if there are any.
pub(super) fn write_set_aside<'a>(
    f: &mut fmt::Formatter<'_>,
    entries: impl IntoIterator<Item = &'a SetAside>,
) -> fmt::Result {
    let mut heading = "\nSet aside\n";
    for why in entries {
        writeln!(f, "{}  {why}", std::mem::take(&mut heading))?;
    }
    Ok(())
}

/// An entry's forfeits by what happened, as in `2 crashed, 1 late`.
pub fn forfeits_in_words(row: &EntryRow) -> String {
    let counts: Vec<_> =
        row.forfeits.iter().map(|(cause, count)| format!("{count} {cause}")).collect();
    if counts.is_empty() { "none".into() } else { counts.join(", ") }
}

/// The `count` lines of a program's standard error that best say why it failed, [quoted].
pub fn quoted_end(stderr: &str, count: usize) -> Option<String> {
    Some(quoted(telling_lines(stderr, count))).filter(|text| !text.is_empty())
}

/// A program's lines, indented, and with no character in them that a terminal would obey.
pub fn quoted<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let quote =
        |line: &str| format!("    | {}", line.replace('\t', "    ").replace(char::is_control, "?"));
    lines.into_iter().map(quote).collect::<Vec<_>>().join("\n")
}
