//! `noughts accounts`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail, ensure};

use super::db_arg::DbArg;
use super::table_file::{self, Row, Table};
use crate::model::{Name, NameMapper, Secret};
use crate::store::Access;

const HEADINGS: &[&str] = &["name", "names", "full name", "student name", "student", "students"];

#[derive(clap::Args)]
#[command(
    after_help = "Both work while the daemon runs, and print each name and its key, which is shown only once.

Examples:
  noughts accounts create class.txt > keys.txt
  noughts accounts rekey Jose_Ruiz"
)]
#[command(mut_arg("db", |db| db.global(true)))]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    db: DbArg,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make an account for each line of a file, or none if any line is wrong
    Create {
        /// One name a line, in UTF-8; - reads standard input
        file: PathBuf,
    },
    /// Replace an account's lost key
    Rekey {
        /// The account, as it is named or as it was written in the list
        name: String,
    },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let accounts: Vec<(Name, Secret)> = match &args.action {
        Action::Create { file } => {
            let table = table_file::read(file, HEADINGS)?;
            let rows = &table.rows;
            let names = names_in(&table).with_context(|| file.display().to_string())?;
            let keys = args.db.open(Access::Edit)?.create_accounts(&names)?.map_err(|index| {
                anyhow!(
                    "{}: line {}: {} is already registered; no account was made",
                    file.display(),
                    rows[index].line,
                    names[index]
                )
            })?;
            names.into_iter().zip(keys).collect()
        }
        Action::Rekey { name } => {
            let name = NameMapper::default().map(name, "the name".into())?;
            args.db.open(Access::Read)?;
            let key = args.db.open(Access::Edit)?.replace_key(&name)?;
            vec![(name.clone(), key.with_context(|| format!("no account is named {name}"))?)]
        }
    };
    let lines: String =
        accounts.iter().map(|(name, key)| format!("{name} {}\n", key.reveal())).collect();
    let lost = |error| {
        anyhow!("the keys were made but cannot be printed ({error}); replace each with rekey")
    };
    io::stdout().write_all(lines.as_bytes()).map_err(lost)?;
    Ok(ExitCode::SUCCESS)
}

/// The names under their heading, where there are other headings too, or else alone on their lines.
fn names_in(table: &Table) -> anyhow::Result<Vec<Name>> {
    ensure!(!table.rows.is_empty(), "there are no names in it; write one a line");
    let has_others =
        table.headings.iter().flatten().filter(|heading| !heading.is_empty()).count() > 1;
    let (column, mut mapper) =
        (table.column(HEADINGS).filter(|_| has_others), NameMapper::default());
    let name_in = |Row { line, cells, .. }: &Row| {
        let name = match (
            column,
            &cells.iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>()[..],
        ) {
            (Some(column), _) => cells.get(column).map_or("", String::as_str),
            (None, [name]) => name,
            _ => bail!(
                "line {line} has several columns; write one name a line, in quotes if it has a comma"
            ),
        };
        Ok(mapper.map(name, format!("line {line}"))?)
    };
    table.rows.iter().map(name_in).collect()
}
