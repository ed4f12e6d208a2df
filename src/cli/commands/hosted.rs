//! `noughts hosted`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::cli::args::DbArg;
use crate::model::{Name, Pool};
use crate::store::{OpenMode, Visibility};
use crate::tournament::TournamentSummary;

#[derive(clap::Args)]
#[command(after_help = "Both work while the daemon runs.

Examples:
  noughts hosted list
  noughts hosted end cup")]
#[command(mut_arg("db", |db| db.global(true)))]
pub struct HostedArgs {
    #[command(subcommand)]
    action: HostedAction,
    #[command(flatten)]
    db: DbArg,
}

#[derive(clap::Subcommand)]
enum HostedAction {
    /// List every tournament that is kept, newest first, those in rooms included
    List,
    /// End unfinished tournaments, as their hosts' END would
    End {
        /// Their names
        #[arg(required = true)]
        names: Vec<Name>,
    },
}

pub fn run(args: HostedArgs) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    match args.action {
        HostedAction::List => {
            let database = args.db.open(OpenMode::Read)?.upgraded()?;
            DbArg::warn_of_unsaved(&database);
            for summary in database.tournaments(None, Visibility::All, usize::MAX)? {
                writeln!(out, "{}", line(&summary))?;
            }
        }
        HostedAction::End { names } => {
            let mut database = args.db.open_existing()?;
            DbArg::warn_of_unsaved(&database);
            let mut found = Vec::new();
            for name in names {
                let record = database.tournament(&name, None, Visibility::All)?;
                let record = record.with_context(|| {
                    format!("no tournament is named {name}. `noughts hosted list` shows them")
                })?;
                let state = record.state;
                ensure!(!state.is_over(), "{name} is {state} already, and nothing was ended");
                found.push((record.id, record.name));
            }
            for (id, name) in found {
                database.ask_to_end(id).map_err(|error| database.refuse(error))?;
                writeln!(out, "{name} ends within a second, or when the daemon next starts")?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn line(summary: &TournamentSummary) -> String {
    let TournamentSummary { id, name, plan, state, .. } = summary;
    let kind = plan.kind.name();
    let room = plan.room.as_ref().map(|room| format!("  room={room}")).unwrap_or_default();
    let date = summary.date().unwrap_or("-".into());
    format!("{id}  {date:20}  {state:9}  {kind:11}  {name}  {}{room}", Pool(plan.game.setup))
}
