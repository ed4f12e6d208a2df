//! `noughts export`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::cli::args::DbArg;
use crate::store::OpenMode;
use crate::store::export::{GameRow, csv_writer};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts export > games.jsonl
  noughts export --format csv --db class.db > games.csv")]
pub struct Args {
    /// JSON Lines or CSV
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
    let mut out = BufWriter::new(io::stdout().lock());
    let left_out = match args.format {
        Format::Jsonl => {
            database.for_each_game(|game| anyhow::Ok(GameRow::from(&game).write_json(&mut out)?))?
        }
        Format::Csv => {
            let mut csv = csv_writer(&mut out as &mut dyn Write, GameRow::COLUMNS)?;
            let left_out = database
                .for_each_game(|game| anyhow::Ok(GameRow::from(&game).write_csv(&mut csv)?))?;
            csv.flush()?;
            left_out
        }
    };
    out.flush()?;
    database.ensure_undisturbed()?;
    for game in &left_out {
        writeln!(io::stderr(), "noughts: game {game} cannot be read, and is left out")?;
    }
    DbArg::warn_of_unsaved(&database);
    Ok(if left_out.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
