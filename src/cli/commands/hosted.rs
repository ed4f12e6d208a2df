//! `noughts hosted`

use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::cli::args::DbArg;
use crate::cli::output;
use crate::model::{Name, Pool};
use crate::store::{OpenMode, Visibility};
use crate::tournament::TournamentSummary;

#[derive(clap::Args)]
#[command(after_help = "Both subcommands work while the daemon is running.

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
    /// List the stored tournaments, newest first
    ///
    /// The list includes tournaments in private rooms.
    List,
    /// End tournaments that are still open or running
    ///
    /// The effect is the same as when a tournament's host sends END.
    End {
        /// The names of the tournaments to end
        #[arg(required = true)]
        names: Vec<Name>,
    },
}

pub fn run(args: HostedArgs) -> anyhow::Result<ExitCode> {
    match args.action {
        HostedAction::List => {
            let database = args.db.open(OpenMode::Read)?.upgraded()?;
            DbArg::warn_of_unsaved(&database);
            let all = database.tournaments(None, Visibility::All, usize::MAX);
            let all = all.map_err(|error| database.refuse(error))?;
            output::print(&all.iter().map(|summary| line(summary) + "\n").collect::<String>())?;
        }
        HostedAction::End { names } => {
            let mut database = args.db.open_existing()?;
            DbArg::warn_of_unsaved(&database);
            let mut found = Vec::new();
            for name in names {
                let record = database.tournament(&name, None, Visibility::All);
                let record =
                    record.map_err(|error| database.refuse(error))?.with_context(|| {
                        format!(
                            "there is no tournament named {name}. No tournament was ended. \
                         Run `noughts hosted list` to see the names"
                        )
                    })?;
                let state = record.state;
                ensure!(
                    !state.is_over(),
                    "the tournament {name} is already {state}. No tournament was ended. \
                     Run `noughts hosted list` to see which are open or running"
                );
                found.push((record.id, record.name));
            }
            for (id, name) in found {
                database.ask_to_end(id).map_err(|error| database.refuse(error))?;
                output::print(&format!(
                    "The tournament {name} will end within a second. \
                     If the daemon is not running, the tournament will end when the daemon starts.\n"
                ))?;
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
