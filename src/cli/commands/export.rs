//! `noughts export`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::cli::args::DbArg;
use crate::cli::output;
use crate::model::GameId;
use crate::store::export::{GameRow, csv_writer};
use crate::store::{Database, OpenMode};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts export > games.jsonl
  noughts export --format csv --db class.db > games.csv")]
pub struct Args {
    /// The output format: JSON Lines or CSV
    #[arg(long, value_enum, default_value = "jsonl", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    db: DbArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "json")]
    Jsonl,
    Csv,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let database = args.db.open(OpenMode::Read)?;
    let left_out = write_games(&database, args.format).map_err(|fault| match fault {
        Fault::Read(error) => anyhow::Error::from(database.refuse(error)),
        Fault::Write(error) => output::cannot_print(error).into(),
    })?;
    database.ensure_undisturbed()?;
    for game in &left_out {
        output::warn(&format!("game {game} cannot be read from the database, and is left out"));
    }
    DbArg::warn_of_unsaved(&database);
    Ok(if left_out.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Read(#[from] rusqlite::Error),
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// Prints every game that can be read, and returns the ids of the other games.
fn write_games(database: &Database, format: Format) -> Result<Vec<GameId>, Fault> {
    let mut out = BufWriter::new(io::stdout().lock());
    let left_out = match format {
        Format::Jsonl => database.for_each_game(|game| {
            GameRow::from(&game).write_json(&mut out).map_err(Fault::Write)
        })?,
        Format::Csv => {
            let mut csv = csv_writer(&mut out as &mut dyn Write, GameRow::COLUMNS)?;
            let left_out = database.for_each_game(|game| {
                GameRow::from(&game).write_csv(&mut csv).map_err(Fault::Write)
            })?;
            csv.flush()?;
            left_out
        }
    };
    out.flush()?;
    Ok(left_out)
}
