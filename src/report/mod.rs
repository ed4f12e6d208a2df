//! A run's results as text, JSON, CSV and pages.

mod match_report;
mod page;
mod progress;
mod rounds;
mod shard;
mod standings;
mod tables;
mod text;
mod warnings;

use std::path::Path;

pub use self::match_report::MatchReport;
pub use self::shard::ShardReport;
pub use self::standings::{EntryRow, TournamentReport};
pub use self::text::{forfeits_in_words, quoted, quoted_end};
use crate::runner::{self, Contest, Run, StoredGames};

/// Writes the reports of a run in the empty directory `folder`.
pub fn write_files(
    folder: &Path,
    run: &Run,
    report: &TournamentReport,
    games: &StoredGames,
) -> anyhow::Result<()> {
    tables::write_json(&folder.join(runner::STANDINGS_JSON), report)?;
    tables::write_standings_csv(&folder.join(runner::STANDINGS_CSV), report, &run.config.entries)?;
    tables::write_games(&folder.join(runner::GAMES_JSONL), games)?;
    match (run.config.contest, MatchReport::new(run, report)) {
        (Contest::Tournament, _) => page::write(&folder.join(runner::PUBLIC), run, report, games),
        (Contest::Match(_), Some(verdict)) => {
            Ok(tables::write_json(&folder.join(runner::MATCH_JSON), &verdict)?)
        }
        (Contest::Match(_), None) => Ok(()),
    }
}
