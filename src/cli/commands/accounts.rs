//! `noughts accounts`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};

use crate::cli::args::DbArg;
use crate::cli::output;
use crate::lists::class_list::ClassList;
use crate::lists::{NameMapper, table_file};
use crate::model::{Name, Secret};
use crate::store::{Database, IfRegistered, OpenError, OpenMode};

#[derive(clap::Args)]
#[command(
    after_help = "Every subcommand works while the daemon is running. Save the keys: each is printed only once.

Examples:
  noughts accounts create class.csv --dry-run
  noughts accounts create class.csv > keys.txt
  noughts accounts create class.csv --skip-existing >> keys.txt
  noughts accounts rekey Jose_Ruiz
  noughts accounts remove Jose_Ruiz"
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
    /// Create an account for each person in a list, and print the keys
    ///
    /// If any line of the list has an error, no account is created.
    Create(CreateArgs),
    /// Give an account a new key, and print the key
    ///
    /// A client that logged in with the old key is disconnected.
    Rekey {
        /// The account's name, or the person's name as written in the list
        name: String,
    },
    /// Remove an account and its ratings
    ///
    /// The account's games are kept. Players cannot register the name again, but
    /// `noughts accounts create` can reuse it.
    Remove {
        /// The account's name, or the person's name as written in the list
        name: String,
    },
}

#[derive(clap::Args)]
struct CreateArgs {
    /// The list of people, or - for standard input
    ///
    /// The file has one name on each line, or is a CSV file such as an export from Canvas, Moodle or
    /// GitHub Classroom.
    file: PathBuf,
    /// The column that holds the names, by heading or number
    ///
    /// Columns are numbered from 1. Repeat the flag to join several columns into one name.
    #[arg(long, value_name = "HEADING|N")]
    column: Vec<String>,
    /// Skip people who already have an account
    #[arg(long)]
    skip_existing: bool,
    /// Print the account names without creating any account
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
            output::print(&format!("removed {name}\n"))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn open_account(written: &str, db: &DbArg) -> anyhow::Result<(Name, Database)> {
    let name = NameMapper::default().map(written, "the name".into())?;
    Ok((name, db.open_existing()?))
}

fn no_account(name: &Name) -> String {
    format!(
        "there is no account named {name}. Check the spelling, and that --db names the right database"
    )
}

fn create(args: &CreateArgs, db: &DbArg) -> anyhow::Result<()> {
    let file = args.file.display().to_string();
    let list = ClassList::from_table(table_file::read(&args.file)?, &args.column);
    let ClassList { people, notes } = list.with_context(|| file.clone())?;
    for note in notes {
        output::warn(&format!("{file}: {note}"));
    }
    let mut mapper = NameMapper::default();
    let mut names = Vec::new();
    for person in &people {
        let name = mapper.map(&person.written, format!("line {}", person.line));
        names.push(name.map_err(|error| {
            anyhow!("{file}: {error}. If the names are in another column, choose it with --column")
        })?);
    }
    for note in &mapper.notes {
        output::warn(&format!("{file}: {note}"));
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
            bail!(
                "{finding}, so no account was created. \
                 Add --skip-existing to create only the new accounts. To replace a lost key, run noughts accounts rekey NAME"
            );
        }
        let _ = writeln!(io::stderr(), "noughts: {finding}, and is skipped");
    }

    if args.dry_run {
        for (name, _) in names.iter().zip(&exists).filter(|&(_, &exists)| !exists) {
            output::print(&format!("{name}\n"))?;
        }
        return Ok(());
    }
    let made: Vec<_> =
        names.into_iter().zip(keys).filter_map(|(name, key)| Some((name, key?))).collect();
    print_keys(&made)
}

/// Prints the path of a new database, since its keys are useless if the daemon uses another file.
fn open_or_make(db: &DbArg) -> anyhow::Result<Database> {
    let is_new = db.path().is_some_and(|path| !path.exists());
    let database = db.open(OpenMode::Edit)?;
    if is_new {
        output::warn(&format!(
            "created a new database, {}. The keys work only with a daemon that uses this file. \
             To add accounts to another database, use --db",
            database.path().display()
        ));
    }
    Ok(database)
}

fn which_exist(names: &[Name], db: &DbArg) -> anyhow::Result<Vec<bool>> {
    match db.open(OpenMode::Read) {
        Ok(database) => names
            .iter()
            .map(|name| Ok(database.has_account(name).map_err(|error| database.refuse(error))?))
            .collect(),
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
        anyhow!(
            "the new keys were saved but cannot be printed: {error}. \
             Run `noughts accounts rekey NAME` for each account to get another key"
        )
    })
}
