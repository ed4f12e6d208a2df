//! What surrounds a tournament or a match: its daemon, its page, its progress and its signals.

use std::cell::Cell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::args::RunArgs;
use super::{output, signals};
use crate::arena::run::{self, Format, Outcome, Progress, RunConfig};
use crate::server::{Server, runtime};
use crate::web::{Audience, Role, Site, SiteConfig};

const INTERRUPTED: u8 = 130;
/// How often a match prints its score where there is no terminal to draw a bar on.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub fn run(args: &RunArgs, config: RunConfig) -> anyhow::Result<Outcome> {
    let format = config.format;
    runtime()?.block_on(async {
        let stop = signals::stop_token()?;
        let mut settings = run::server_config();
        let listen = Vec::from_iter(args.http.map(|address| (address, Role::ReadOnly)));
        let (archive, audience) = (config.folder.database_path(), Audience::default());
        let site = SiteConfig { listen, public_url: None, archive, audience: audience.clone() };
        let site = Site::bind(site, &mut settings)?;
        let server = Server::bind(settings)?;
        if let Some(site) = site {
            for (address, _) in site.start(&server)? {
                output::warn(&format!("watch it at http://{address}/"));
            }
        }

        let (bar, last_line) = (output::progress_bar(1), Cell::new(Instant::now()));
        if let Format::Match(_) = format {
            bar.set_style(output::text_only());
        }
        bar.set_message("getting each entry ready");
        let show = |progress: &Progress| {
            bar.set_length(progress.planned as u64);
            bar.set_position(progress.decided as u64);
            bar.set_message(progress.to_string());
            if matches!(format, Format::Match(_))
                && bar.is_hidden()
                && last_line.get().elapsed() > LINE_INTERVAL
            {
                last_line.set(Instant::now());
                let _ = writeln!(io::stderr(), "{progress}");
            }
        };
        run::run(config, server, stop, show, &audience).await
    })
}

/// Tells how to go on with a run that was stopped.
pub fn stopped_early(args: &RunArgs, outcome: &Outcome) -> ExitCode {
    let advice = match (&args.out, !outcome.has_discarded) {
        (None, _) => "a run with --out can be resumed",
        (Some(_), true) => "add --resume to the same command to finish",
        (Some(_), false) => {
            "finish it with --resume, and without --redo, which would start those games over"
        }
    };
    output::warn(&format!("stopped early; {advice}"));
    ExitCode::from(INTERRUPTED)
}
