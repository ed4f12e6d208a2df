//! A review in words, with its graph. What matters most comes last, and so stays on the screen.

use std::fmt;

use super::report::{MoveRow, ReviewReport, TurningPoint};
use crate::ai::Slip;
use crate::model::{Ending, Verdict};
use crate::picture;
use crate::rules::Mark;

const GRAPH_ROWS: usize = 4;
const GRAPH_COLUMNS: usize = 72;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

impl fmt::Display for ReviewReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([x, o]) = &self.names {
            writeln!(f, "{x} (X) against {o} (O)")?;
        }
        writeln!(f, "{}: {}", self.game, ending_in_words(self.ending))?;
        if self.moves.is_empty() {
            return writeln!(f, "No move was made.");
        }

        writeln!(f, "\nMove  Played   Score  Best   Score")?;
        for row in &self.moves {
            writeln!(f, "{}", row.to_string().trim_end())?;
        }
        writeln!(
            f,
            "A score is the expected result for the player who moved: 1 is a win, 0.5 a draw and 0 a loss.\nA score with = is proven."
        )?;
        self.write_graph(f)?;

        for MoveRow { number, mark, cell, best, .. } in
            self.missed_wins.iter().map(|number| &self.moves[number - 1])
        {
            writeln!(
                f,
                "{mark} missed a win at move {number}: {best} wins, and {cell} was played."
            )?;
        }
        if let Some(point) = self.turning_point() {
            return point.fmt(f);
        }
        let why = match self.ending.and_then(Ending::loser) {
            Some(loser) if self.was_always_lost_for(loser) => {
                format!("with best play, {loser} had lost before choosing any move")
            }
            Some(loser) => format!("no move by {loser} was a clear mistake"),
            None => "no move was a clear mistake".into(),
        };
        writeln!(f, "There is no turning point: {why}.")
    }
}

impl ReviewReport {
    fn was_always_lost_for(&self, mark: Mark) -> bool {
        let first = self.moves.iter().find(|row| row.mark == mark && !row.given);
        first.is_some_and(|row| row.best_proven && row.best_score == 0.0)
    }

    fn write_graph(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.moves.len();
        let columns =
            if count > GRAPH_COLUMNS { GRAPH_COLUMNS } else { GRAPH_COLUMNS / count * count }
                .min(4 * count);
        let shown: Vec<&MoveRow> = (1..=columns)
            .map(|column| &self.moves[(column * count).div_ceil(columns) - 1])
            .collect();

        writeln!(f, "\nX's expected score, move by move")?;
        for (line, label) in ["1", "", "", "0"].into_iter().enumerate() {
            let floor = 8 * (GRAPH_ROWS - 1 - line);
            let bar = |row: &&MoveRow| {
                let score = if row.mark == Mark::X { row.score } else { 1.0 - row.score };
                let height = (score * (8 * GRAPH_ROWS) as f64).round() as usize;
                EIGHTHS[height.saturating_sub(floor).min(8)]
            };
            writeln!(
                f,
                "{}",
                format!("{label:>2} |{}", shown.iter().map(bar).collect::<String>()).trim_end()
            )?;
        }
        let turn =
            self.turning_point.and_then(|number| shown.iter().position(|row| row.number >= number));
        let axis: String =
            (0..columns).map(|column| if Some(column) == turn { '^' } else { '-' }).collect();
        writeln!(f, "   +{axis} {count}\n")
    }
}

impl fmt::Display for MoveRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let score = |score: f64, is_proven: bool| {
            format!("{}{score:.2}", if is_proven { '=' } else { ' ' })
        };
        let (played, best) = (self.cell.to_string(), self.best.to_string());
        write!(
            f,
            "{:>4}  {} {played:7}{}  ",
            self.number,
            self.mark,
            score(self.score, self.score_proven)
        )?;
        if self.given {
            f.write_str("(given)")
        } else if self.best == self.cell {
            f.write_str("same")
        } else {
            write!(
                f,
                "{best:7}{}  {}",
                score(self.best_score, self.best_proven),
                self.slip.unwrap_or_default()
            )
        }
    }
}

impl fmt::Display for TurningPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MoveRow { number, mark, cell, best, .. } = self.row;
        let (played, better) = (
            in_words(self.row.score, self.row.score_proven),
            in_words(self.row.best_score, self.row.best_proven),
        );
        writeln!(f, "The turning point is move {number}. {mark} played {cell} (?), {played}.")?;
        writeln!(f, "A better move was {best} (!), {better}.")?;
        if !self.row.proven && self.row.slip != Some(Slip::Blunder.into()) {
            writeln!(
                f,
                "The difference is small and only estimated, so a longer search may pick another move."
            )?;
        }
        writeln!(f)?;
        let label = |free| match free {
            _ if free == cell => "?".into(),
            _ if free == best => "!".into(),
            _ => "-".into(),
        };
        f.write_str(&picture::draw_labelled(&self.position, label))
    }
}

fn in_words(score: f64, is_proven: bool) -> String {
    match score {
        _ if !is_proven => format!("for an expected score of {score:.2}"),
        1.0 => "which wins".into(),
        0.0 => "which loses".into(),
        _ => "which draws".into(),
    }
}

fn ending_in_words(ending: Option<Ending>) -> String {
    match ending {
        None => "unfinished".into(),
        Some(Ending { verdict: Verdict::Won(winner), reason }) => {
            format!("{winner} won ({reason})")
        }
        Some(Ending { verdict: Verdict::Draw, .. }) => "a draw".into(),
        Some(Ending { verdict: Verdict::Void, reason }) => format!("called off ({reason})"),
    }
}
