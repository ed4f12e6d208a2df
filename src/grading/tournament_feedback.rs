//! Each student's feedback on a tournament. The feedback reveals only the names of other entries.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::failure::FailureKind;
use crate::model::{GameHeading, GameId, GameRecord, Name, Score, Verdict};
use crate::project::read_log;
use crate::report::{EntryRow, TournamentReport, forfeits_in_words, quoted, quoted_end};
use crate::review::{self, Effort, Subject};
use crate::rules::Mark;
use crate::runner::{FEEDBACK, Run, SetAside, StoredGames, feedback_path};
use crate::store::GameDetails;

const REVIEWED_LOSSES: usize = 3;
const SHOWN_STDERR_LINES: usize = 12;
const MAX_TIME_PER_REVIEW: Duration = Duration::from_millis(250);
const MAX_TIME_FOR_ALL_REVIEWS: Duration = Duration::from_secs(20);

/// Writes a file for each student under `folder`.
pub fn write_feedback(
    folder: &Path,
    Run { config, tally, .. }: &Run,
    report: &TournamentReport,
    games: &StoredGames,
) -> anyhow::Result<()> {
    let mut feedback: Vec<_> = report.standings.iter().map(|_| Feedback::default()).collect();
    report.for_each_game(games, |[x, o], game, details| {
        feedback[x].add(game, details, Mark::X);
        feedback[o].add(game, details, Mark::O);
        Ok(())
    })?;

    let reviews = (REVIEWED_LOSSES * config.entries.len()) as u32;
    let review_time = MAX_TIME_PER_REVIEW.min(MAX_TIME_FOR_ALL_REVIEWS / reviews);
    // Somebody who has pressed Ctrl-C does not want to wait for reviews.
    let review_time = if tally.is_finished() { Some(review_time) } else { None };
    fs::create_dir_all(folder.join(FEEDBACK))?;
    for (row, feedback) in report.standings.iter().zip(feedback) {
        let name = &row.standing.name;
        let Some(entry) = config.entries.iter().find(|entry| entry.name == *name) else { continue };
        // There is nothing to tell a student whose work has not been tried.
        if entry.house().is_some()
            || row.set_aside.as_ref().is_some_and(SetAside::is_machines_fault)
        {
            continue;
        }
        let log = entry.project().and(entry.program.workplace.folder()).map(read_log);
        let text = feedback.text(row, report, log.as_deref(), review_time)?;
        fs::write(folder.join(feedback_path(name)), text)?;
    }
    Ok(())
}

/// What is picked out of one entry's games.
#[derive(Default)]
struct Feedback {
    /// For each kind of failure, the first game that had it.
    failed_games: BTreeMap<FailureKind, (GameHeading, GameDetails)>,
    /// The time, the game and the number of the slowest move.
    slowest: Option<(f64, GameId, usize)>,
    /// The first loss on the board to each opponent, with the length of its opening.
    losses: Vec<(GameRecord, usize)>,
}

impl Feedback {
    /// Takes one of the games that the entry played as `mark`.
    fn add(&mut self, game: &GameRecord, details: &GameDetails, mark: Mark) {
        let (id, names) = (game.heading.id, &game.heading.names);
        for failure in details.failures_of(&names[mark.index()]) {
            self.failed_games
                .entry(failure.kind)
                .or_insert_with(|| (game.heading.clone(), details.clone()));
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
    fn text(
        &self,
        row: &EntryRow,
        report: &TournamentReport,
        build_log: Option<&str>,
        review_time: Option<Duration>,
    ) -> Result<String, fmt::Error> {
        let mut text = format!("{}, on {}\n", row.standing.name, report.game);
        if !report.finished {
            text += "The tournament is not finished. These are the results so far.\n";
        }
        match &row.set_aside {
            Some(why) => {
                writeln!(
                    text,
                    "\nYour entry was set aside and played no games.\nReason: {}",
                    why.failure
                )?;
                let stderr = if why.was_tried { &why.stderr } else { "" };
                write_evidence(&mut text, why.failure.line.as_deref(), stderr)?;
            }
            None => {
                write_results(&mut text, row, report)?;
                self.write_failures(&mut text, row)?;
                self.write_losses(&mut text, &row.standing.name, report, review_time)?;
            }
        }
        if let Some(log) = build_log.filter(|log| !log.is_empty()) {
            writeln!(text, "\nBuild log\n{}", quoted(log.lines()))?;
        }
        Ok(text)
    }

    fn write_failures(&self, text: &mut String, row: &EntryRow) -> fmt::Result {
        if let (Some((millis, game, number)), Some(median)) = (self.slowest, row.median_move_ms) {
            writeln!(
                text,
                "\nYour slowest move took {millis:.1} ms: move {number} of game {game}. The median was {median:.1} ms."
            )?;
        }
        writeln!(text, "\nForfeits: {}", forfeits_in_words(row))?;
        let name = &row.standing.name;
        for (kind, (game, details)) in &self.failed_games {
            let Some(failure) = details.failures_of(name).find(|it| it.kind == *kind) else {
                continue;
            };
            if *kind == FailureKind::Printed {
                writeln!(text, "\nNote (this did not cost you a game): {failure}")?;
                continue;
            }
            let count = row.failures.get(kind).map_or(1, |failures| failures.count);
            let games = if count == 1 { "game" } else { "games" };
            writeln!(text, "\nIn {count} {games}, first in {}: {failure}", game.id)?;
            write_address(text, game)?;
            let stderr = if game.names[0] == *name { &details.x_stderr } else { &details.o_stderr };
            write_evidence(text, failure.line.as_deref(), stderr)?;
        }
        Ok(())
    }

    /// Losses to the weakest opponents have the most to teach.
    fn write_losses(
        &self,
        text: &mut String,
        name: &Name,
        report: &TournamentReport,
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
            writeln!(text, "For a full review, run: {}", review::command_for(&subject.game))?;
            let Some(time) = review_time else { continue };
            match review::review(&subject, &Effort::lasting(time)).turning_point() {
                Some(point) => write!(text, "{point}")?,
                None => writeln!(
                    text,
                    "This game has no turning point: none of your moves was a big mistake."
                )?,
            }
        }
        Ok(())
    }
}

fn write_results(text: &mut String, row: &EntryRow, report: &TournamentReport) -> fmt::Result {
    let (Score { wins, draws, losses }, place) = (row.standing.score, row.standing.place);
    writeln!(
        text,
        "\nPlace {place} of {}, with {} of {} points.",
        report.players().count(),
        row.points,
        row.games
    )?;
    writeln!(text, "You won {wins}, drew {draws} and lost {losses}.")?;
    if let Some(byes @ 1..) = row.standing.swiss.map(|swiss| swiss.byes) {
        writeln!(text, "You had no opponent in {byes} of the rounds. Those games count as drawn.")?;
    }
    if let (Some(elo), Some(margin)) = (row.elo, row.elo_margin) {
        writeln!(text, "Your Elo rating is {elo:+} ± {margin}. The average rating is 0.")?;
    }
    for (level, name) in &report.house {
        if let Some(score) = report.score_against(row, name) {
            writeln!(text, "Against the {level} house bot, you scored {:.0}%.", 100.0 * score)?;
        }
    }
    Ok(())
}

fn write_address(
    text: &mut String,
    GameHeading { id, names: [x, o], .. }: &GameHeading,
) -> fmt::Result {
    writeln!(text, "Replay in the report: index.html?player={x}&opponent={o}&game={id}")
}

fn write_evidence(text: &mut String, line: Option<&str>, stderr: &str) -> fmt::Result {
    if let Some(line) = line {
        writeln!(text, "The last line that your bot printed in that turn:\n{}", quoted([line]))?;
    }
    if let Some(lines) = quoted_end(stderr, SHOWN_STDERR_LINES) {
        writeln!(text, "The end of your bot's standard error:\n{lines}")?;
    }
    Ok(())
}
