//! What each student is told of their own entry, and of nobody else's but its name.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::time::Duration;

use super::report::{Report, StandingRow, quoted};
use crate::arena::error::PRINTED;
use crate::model::{GameHeading, GameId, GameRecord, Name, Score, Verdict};
use crate::review::{self, Effort, Subject};
use crate::rules::Mark;
use crate::store::{GameDetails, Trouble};

pub const REVIEWED_LOSSES: usize = 3;
const SHOWN_STDERR_LINES: usize = 12;

/// What is picked out of one entry's games.
#[derive(Default)]
pub struct Feedback {
    /// The first of each kind.
    troubles: BTreeMap<String, Incident>,
    slowest: Option<(f64, GameId, usize)>,
    /// The first that it lost on the board to each opponent, with the length of its opening.
    losses: Vec<(GameRecord, usize)>,
}

struct Incident {
    trouble: Trouble,
    game: GameHeading,
    stderr: String,
}

impl Feedback {
    /// Takes one of the games that the entry played as `mark`.
    pub fn add(&mut self, game: &GameRecord, details: &GameDetails, mark: Mark) {
        let (id, names) = (game.heading.id, &game.heading.names);
        for trouble in details.troubles.iter().filter(|trouble| trouble.name == names[mark.index()])
        {
            let stderr = if mark == Mark::X { &details.x_stderr } else { &details.o_stderr };
            let incident = || Incident {
                trouble: trouble.clone(),
                game: game.heading.clone(),
                stderr: stderr.clone(),
            };
            self.troubles.entry(trouble.kind.clone()).or_insert_with(incident);
        }
        for (index, &millis) in (details.opening_length..).zip(&details.move_ms) {
            if index % 2 == mark.index()
                && self.slowest.is_none_or(|(slowest, ..)| millis > slowest)
            {
                self.slowest = Some((millis, id, index + 1));
            }
        }

        let opponent = &names[mark.opponent().index()];
        if game.ending.verdict == Verdict::Won(mark.opponent())
            && game.ending.reason.is_on_the_board()
            && !self.losses.iter().any(|(earlier, _)| earlier.heading.names.contains(opponent))
        {
            self.losses.push((game.clone(), details.opening_length));
        }
    }

    /// Each lost game is reviewed for `review_time`, if any is given.
    pub fn text(
        &self,
        row: &StandingRow,
        report: &Report,
        build_log: Option<&str>,
        review_time: Option<Duration>,
    ) -> Result<String, fmt::Error> {
        let mut text = format!("{}, on {}\n", row.standing.name, report.game);
        if !report.finished {
            text += "The tournament is not over, and this is how it stands.\n";
        }
        match &row.set_aside {
            Some(why) => {
                writeln!(
                    text,
                    "\nYour entry was set aside, and played no game: {}",
                    why.trouble.cause
                )?;
                write_evidence(
                    &mut text,
                    why.trouble.line.as_deref(),
                    if why.was_tried { &why.stderr } else { "" },
                )?;
            }
            None => {
                write_results(&mut text, row, report)?;
                self.write_troubles(&mut text, row)?;
                self.write_losses(&mut text, &row.standing.name, report, review_time)?;
            }
        }
        if let Some(log) = build_log {
            writeln!(
                text,
                "\nBuild\n{}",
                if log.is_empty() { "  No compiler was run.".into() } else { quoted(log.lines()) }
            )?;
        }
        Ok(text)
    }

    fn write_troubles(&self, text: &mut String, row: &StandingRow) -> fmt::Result {
        if let (Some((millis, game, number)), Some(median)) = (self.slowest, row.median_move_ms) {
            writeln!(
                text,
                "\nYour slowest move took {millis:.1} ms: move {number} of game {game}. The median was {median:.1} ms."
            )?;
        }
        writeln!(text, "\nForfeits: {}", row.standing.forfeits_in_words())?;
        for Incident { trouble, game, stderr } in self.troubles.values() {
            let count = row.troubles.get(&trouble.kind).map_or(1, |trouble| trouble.count);
            if trouble.kind == PRINTED {
                writeln!(text, "\nA note, which cost you no game: {}", trouble.cause)?;
            } else {
                writeln!(
                    text,
                    "\nIn {count} game{}, first in {}: {}",
                    if count == 1 { "" } else { "s" },
                    game.id,
                    trouble.cause
                )?;
                write_address(text, game)?;
                write_evidence(text, trouble.line.as_deref(), stderr)?;
            }
        }
        Ok(())
    }

    /// Losses to the weakest opponents have the most to teach.
    fn write_losses(
        &self,
        text: &mut String,
        name: &Name,
        report: &Report,
        review_time: Option<Duration>,
    ) -> fmt::Result {
        let opponents = report
            .standings
            .iter()
            .rev()
            .map(|row| &row.standing.name)
            .filter(|opponent| *opponent != name);
        let loss_to = |opponent| {
            Some((
                opponent,
                self.losses.iter().find(|(game, _)| game.heading.names.contains(opponent))?,
            ))
        };
        for (opponent, (game, given)) in opponents.filter_map(loss_to).take(REVIEWED_LOSSES) {
            let side = if game.heading.names[0] == *name { Mark::X } else { Mark::O };
            writeln!(text, "\nGame {}, which you lost as {side} to {opponent}", game.heading.id)?;
            write_address(text, &game.heading)?;
            let Ok(subject) = Subject::of_record(game, *given) else { continue };
            writeln!(text, "For a longer look: {}", review::command_for(&subject.game))?;
            let Some(time) = review_time else { continue };
            match review::review(&subject, &Effort::lasting(time)).turning_point() {
                Some(point) => write!(text, "{point}")?,
                None => writeln!(text, "It has no turning point: no move of yours cost much.")?,
            }
        }
        Ok(())
    }
}

fn write_results(text: &mut String, row: &StandingRow, report: &Report) -> fmt::Result {
    let (Score { wins, draws, losses }, place) = (row.standing.score, row.standing.place);
    writeln!(
        text,
        "\nPlace {place} of {}, with {} of {} points.",
        report.players().count(),
        row.points,
        row.games
    )?;
    writeln!(text, "You won {wins}, drew {draws} and lost {losses}.")?;
    if let (Some(elo), Some(margin)) = (row.elo, row.elo_margin) {
        writeln!(text, "Your Elo is {elo:+} ± {margin}, against an average of 0.")?;
    }
    for (level, name) in &report.house {
        if let Some(score) = report.score_against(row, name) {
            writeln!(text, "Against the house's {level}, you scored {:.0}%.", 100.0 * score)?;
        }
    }
    Ok(())
}

fn write_address(
    text: &mut String,
    GameHeading { id, names: [x, o], .. }: &GameHeading,
) -> fmt::Result {
    writeln!(text, "In the report: index.html?player={x}&opponent={o}&game={id}")
}

fn write_evidence(text: &mut String, line: Option<&str>, stderr: &str) -> fmt::Result {
    if let Some(line) = line {
        writeln!(text, "The last line that it printed in that turn:\n{}", quoted([line]))?;
    }
    let lines: Vec<_> = stderr.trim_end().lines().collect();
    if !lines.is_empty() {
        let last = lines[lines.len().saturating_sub(SHOWN_STDERR_LINES)..].iter().copied();
        writeln!(text, "The end of its standard error:\n{}", quoted(last))?;
    }
    Ok(())
}
