//! What surrounds the programs that a command runs: a daemon, a page, a progress bar and signals.

use std::cell::Cell;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio_util::sync::CancellationToken;

use super::args::RunArgs;
use super::output;
use crate::program::hub_config;
use crate::report::{self, TournamentReport};
use crate::runner::{self, Contest, Progress, Run, RunConfig, StoredGames};
use crate::server::{Server, block_on};
use crate::web::{Audience, Role, Site, SiteConfig};
use crate::{grading, sys};

/// The status of a command that a signal has stopped.
pub const INTERRUPTED: u8 = 130;
/// How often a match prints its score where there is no terminal to draw a bar on.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// Plays a run until it is finished or stopped, writes its reports, and has `print` tell the result.
pub fn run(
    args: &RunArgs,
    config: RunConfig,
    print: impl FnOnce(&Run) -> anyhow::Result<ExitCode>,
) -> anyhow::Result<ExitCode> {
    let is_match = matches!(config.contest, Contest::Match(_));
    block_on(async {
        let stop = sys::stop_token()?;
        let mut settings = hub_config();
        let listen = Vec::from_iter(args.http.map(|address| (address, Role::ReadOnly)));
        let (archive, audience) = (config.directory.database_path(), Audience::default());
        let site = SiteConfig { listen, public_url: None, archive, audience: audience.clone() };
        let site = Site::bind(site, &mut settings)?;
        let server = Server::bind(settings)?;
        if let Some(site) = site {
            for (address, _) in site.start(&server)? {
                output::warn(&format!("watch the games at http://{address}/"));
            }
        }

        let (bar, last_line) = (output::progress_bar(1), Cell::new(Instant::now()));
        if is_match {
            bar.set_style(output::text_only());
        }
        bar.set_message("getting each entry ready");
        let show = |progress: &Progress| {
            bar.set_length(progress.tally.games_planned() as u64);
            bar.set_position(progress.tally.games_decided() as u64);
            bar.set_message(progress.to_string());
            if is_match && bar.is_hidden() && last_line.get().elapsed() > LINE_INTERVAL {
                last_line.set(Instant::now());
                let _ = writeln!(io::stderr(), "{progress}");
            }
        };
        let conclude = async |run: &Run| {
            bar.finish_and_clear();
            let status = print(run);
            if args.pace.is_some() && args.http.is_some() && run.tally.is_complete() {
                output::warn("the run is over. Its page stays up until you press Ctrl-C");
                stop.cancelled().await;
            }
            stop.run_until_cancelled(audience.catch_up()).await;
            status
        };
        runner::run(config, server, stop.clone(), show, write_reports, conclude).await
    })?
}

fn write_reports(folder: &Path, run: &Run, games: &StoredGames) -> anyhow::Result<()> {
    let report = TournamentReport::new(run);
    report::write_files(folder, run, &report, games)?;
    if run.config.is_class {
        grading::write_feedback(folder, run, &report, games)?;
    }
    Ok(())
}

/// Does `work` that runs programs, unless a signal stops it. No program outlives it.
pub fn until_stopped<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    block_on(async {
        let _orphans = sys::Subreaper::start();
        sys::stop_token()?.run_until_cancelled(work).await.context("interrupted")?
    })?
}

/// Does `work` that blocks, and that ends by itself once a signal has cancelled its token.
pub fn on_a_thread<T: Send + 'static>(
    work: impl FnOnce(&CancellationToken) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    block_on(async {
        let stop = sys::stop_token()?;
        tokio::task::spawn_blocking(move || work(&stop)).await?
    })?
}

/// Tells how to go on with a run that was stopped.
pub fn stopped_early(args: &RunArgs, run: &Run) -> ExitCode {
    let advice = match (&args.out, !run.has_discarded) {
        (None, _) => "only a run with --out can be resumed",
        (Some(_), true) if run.tally.is_shard() => "run the same command again to finish",
        (Some(_), true) => "add --resume to the same command to finish",
        (Some(_), false) => {
            "to finish, run the command with --resume. Leave out --redo, which would discard the new games too"
        }
    };
    output::warn(&format!("stopped early; {advice}"));
    ExitCode::from(INTERRUPTED)
}
