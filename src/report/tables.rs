//! A run's standings and games as files for other programs.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use super::standings::TournamentReport;
use crate::model::{FormatPlan, Name, Score, Standing};
use crate::runner::{Entry, StoredGames, Student};
use crate::store::GameDetails;
use crate::store::export::{self, GameRow};

/// A line of `games.jsonl`.
#[derive(Serialize)]
struct GameLine {
    #[serde(flatten)]
    game: GameRow,
    round: usize,
    #[serde(flatten)]
    details: GameDetails,
}

pub fn write_json(path: &Path, report: &impl Serialize) -> io::Result<()> {
    fs::write(path, serde_json::to_string_pretty(report)? + "\n")
}

pub fn write_standings_csv(
    path: &Path,
    report: &TournamentReport,
    entries: &[Entry],
) -> io::Result<()> {
    let levels: String =
        report.house.iter().map(|(level, _)| format!("score_against_{level},")).collect();
    let is_swiss = matches!(report.format, FormatPlan::Swiss { .. });
    let swiss = if is_swiss { "buchholz,byes," } else { "" };
    let columns = format!(
        "place,name,points,games,wins,draws,losses,elo,elo_margin,forfeits,\
         tier,median_move_ms,slowest_move_ms,set_aside,{swiss}{levels}source_name,source_id"
    );
    let mut csv = export::csv_writer(File::create(path)?, &columns)?;
    for row in &report.standings {
        let Standing { place, name, score: Score { wins, draws, losses }, .. } = &row.standing;
        let entry = entries.iter().find(|entry| entry.name == *name);
        let Student { name: source_name, id } =
            entry.map(|entry| entry.student.clone()).unwrap_or_default();
        let against_house = |(_, house): &(_, Name)| {
            Some((report.score_against(row, house)? * 1000.0).round() / 1000.0)
        };
        let (name, forfeits) = (export::as_text(name.as_str()), row.standing.forfeits_in_words());
        let cells = (
            place,
            name,
            row.points,
            row.games,
            wins,
            draws,
            losses,
            row.elo,
            row.elo_margin,
            forfeits,
            row.tier,
            row.median_move_ms,
            row.slowest_move_ms,
            row.set_aside.as_ref().map(|why| export::as_text(&why.failure.cause)),
        );
        let scores: Vec<_> = report.house.iter().map(against_house).collect();
        let source = [source_name, id.unwrap_or_default()].map(|text| export::as_text(&text));
        let swiss = row.standing.swiss.map(|it| (it.buchholz(), it.byes)).unzip();
        let swiss = Vec::from_iter(is_swiss.then_some(swiss));
        csv.serialize((cells, swiss, scores, source)).map_err(export::io_error)?;
    }
    csv.flush()
}

pub fn write_games(path: &Path, games: &StoredGames) -> anyhow::Result<()> {
    let mut lines = BufWriter::new(File::create(path)?);
    games.for_each(|game, round, details| {
        serde_json::to_writer(
            &mut lines,
            &GameLine { game: GameRow::from(&game), round, details },
        )?;
        Ok(lines.write_all(b"\n")?)
    })?;
    Ok(lines.flush()?)
}
