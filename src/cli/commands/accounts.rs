//! `noughts accounts`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};

use crate::cli::args::DbArg;
use crate::lists::class_list::ClassList;
use crate::lists::{NameMapper, table_file};
use crate::model::{Name, Secret};
use crate::store::{Database, IfRegistered, OpenError, OpenMode};

#[derive(clap::Args)]
#[command(after_help = "All work while the daemon runs. A key is shown only once.

Examples:
  noughts accounts create class.csv --dry-run
  noughts accounts create class.csv > keys.txt
  noughts accounts create class.csv --skip-existing >> keys.txt
  noughts accounts rekey Jose_Ruiz
  noughts accounts remove Jose_Ruiz")]
#[command(mut_arg("db", |db| db.global(true)))]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    db: DbArg,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make an account for each person in a list, or none if any line is wrong
    Create(CreateArgs),
    /// Replace an account's lost key, and end any login with the old one
    Rekey {
        /// The account, as it is named or as it was written in the list
        name: String,
    },
    /// Remove an account and its ratings. Its games stay, and only `create` gives the name out again
    Remove {
        /// The account, as it is named or as it was written in the list
        name: String,
    },
}

#[derive(clap::Args)]
struct CreateArgs {
    /// One name a line, or a CSV export of Canvas, Moodle or GitHub Classroom; - reads standard input
    file: PathBuf,
    /// The column with the names, by its heading or its number from 1. Repeat it to join several
    #[arg(long, value_name = "HEADING|N")]
    column: Vec<String>,
    /// Leave out those who have an account already, and make the rest
    #[arg(long)]
    skip_existing: bool,
    /// Print the names that would be made, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match &args.action {
        Action::Create(list) => create(list, &args.db)?,
        Action::Rekey { name } => {
            let (name, mut database) = open_account(name, &args.db)?;
            let key = database.replace_key(&name).map_err(|error| database.refuse(error))?;
            print_keys(&[key.with_context(|| no_account(&name))?])?;
        }
        Action::Remove { name } => {
            let (name, mut database) = open_account(name, &args.db)?;
            let removed = database.remove_account(&name).map_err(|error| database.refuse(error))?;
            let name = removed.with_context(|| no_account(&name))?;
            writeln!(io::stdout(), "removed {name}")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn open_account(written: &str, db: &DbArg) -> anyhow::Result<(Name, Database)> {
    let name = NameMapper::default().map(written, "the name".into())?;
    Ok((name, db.open_existing()?))
}

fn no_account(name: &Name) -> String {
    format!("no account is named {name}")
}

fn create(args: &CreateArgs, db: &DbArg) -> anyhow::Result<()> {
    let file = args.file.display().to_string();
    let list = ClassList::from_table(table_file::read(&args.file)?, &args.column);
    let ClassList { people, notes } = list.with_context(|| file.clone())?;
    for note in notes {
        crate::cli::output::warn(&format!("{file}: {note}"));
    }
    let mut mapper = NameMapper::default();
    let mut names = Vec::new();
    for person in &people {
        let name = mapper.map(&person.written, format!("line {}", person.line));
        names.push(name.map_err(|error| anyhow!("{file}: {error}, or choose another --column"))?);
    }
    for note in &mapper.notes {
        crate::cli::output::warn(&format!("{file}: {note}"));
    }

    let on_registered =
        if args.skip_existing { IfRegistered::Skip } else { IfRegistered::MakeNone };
    let (keys, exists) = if args.dry_run {
        (Vec::new(), which_exist(&names, db)?)
    } else {
        let mut database = open_or_make(db)?;
        let keys = database
            .create_accounts(&names, on_registered)
            .map_err(|error| database.refuse(error))?;
        let exists = keys.iter().map(Option::is_none).collect();
        (keys, exists)
    };
    for ((person, name), _) in people.iter().zip(&names).zip(&exists).filter(|&(_, &exists)| exists)
    {
        let finding = format!("{file}: line {}: {name} is already registered", person.line);
        if !args.skip_existing {
            bail!("{finding}; no account was made. --skip-existing makes only the new ones");
        }
        let _ = writeln!(io::stderr(), "noughts: {finding}, and is skipped");
    }

    if args.dry_run {
        for (name, _) in names.iter().zip(&exists).filter(|&(_, &exists)| !exists) {
            writeln!(io::stdout(), "{name}")?;
        }
        return Ok(());
    }
    let made: Vec<_> =
        names.into_iter().zip(keys).filter_map(|(name, key)| Some((name, key?))).collect();
    print_keys(&made)
}

/// A new database is named, since keys that are made in the wrong one open nothing.
fn open_or_make(db: &DbArg) -> anyhow::Result<Database> {
    let is_new = db.path().is_some_and(|path| !path.exists());
    let database = db.open(OpenMode::Edit)?;
    if is_new {
        crate::cli::output::warn(&format!(
            "made a new database, {}. The keys work only with a daemon on that file; --db names another",
            database.path().display()
        ));
    }
    Ok(database)
}

fn which_exist(names: &[Name], db: &DbArg) -> anyhow::Result<Vec<bool>> {
    match db.open(OpenMode::Read) {
        Ok(database) => names.iter().map(|name| Ok(database.has_account(name)?)).collect(),
        Err(error) if error.downcast_ref().is_some_and(OpenError::is_missing) => {
            Ok(vec![false; names.len()])
        }
        Err(error) => Err(error),
    }
}

fn print_keys(accounts: &[(Name, Secret)]) -> anyhow::Result<()> {
    let lines: String =
        accounts.iter().map(|(name, key)| format!("{name} {}\n", key.reveal())).collect();
    io::stdout().write_all(lines.as_bytes()).map_err(|error| {
        anyhow!("the keys were made but cannot be printed ({error}); replace each with rekey")
    })
}
