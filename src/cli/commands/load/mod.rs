//! `noughts load`

mod args;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use tokio_util::sync::CancellationToken;

pub use self::args::Args;
use crate::cli::output;
use crate::load::{
    self, ChildDaemon, Figure, LoadPlan, LoadProgress, LoadReport, Logins, Pace, Script, Venue,
};
use crate::load_verdict::{Gate, LoadVerdict, page};
use crate::server::block_on;
use crate::sys::{raise_descriptor_limit, stop_token};

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.ramp <= args.settle + args.duration,
        "--ramp is longer than the whole run. Shorten --ramp, or raise --duration or --settle"
    );
    raise_descriptor_limit();
    let test =
        Test { gate: args.gate()?, script: args.script()?, accounts: args.accounts()?, args };
    let args = &test.args;
    // The page is created before the test runs. A wrong path then fails at once, and the page of an
    // earlier test cannot be mistaken for the result of this test.
    let html = args.html.as_deref().map(create_page).transpose()?;

    let verdict = block_on(test.run()).context("cannot start the load generator")?;
    let written = html.map_or(Ok(()), |(mut file, path)| {
        let page = verdict.as_ref().map_or_else(page::of_error, page::of_verdict);
        file.write_all(page.as_bytes()).map_err(|error| {
            anyhow!("cannot write {}: {error}. Check that the disk has free space", path.display())
        })
    });
    let verdict = verdict?;
    output::report(&verdict, args.json)?;
    if args.json && !verdict.has_passed() {
        // The JSON often goes to a file, so standard error also says why the test failed.
        let _ = writeln!(io::stderr(), "{}", verdict.summary());
    }
    written?;
    Ok(if verdict.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn create_page(path: &Path) -> anyhow::Result<(File, &Path)> {
    let file = File::create(path).map_err(|error| {
        anyhow!(
            "cannot write {}: {error}. Give --html a file name in a directory that exists and is writable",
            path.display()
        )
    })?;
    Ok((file, path))
}

/// The flags, and the files that they name.
struct Test {
    args: Args,
    gate: Gate,
    script: Option<Script>,
    accounts: Option<Arc<Logins>>,
}

impl Test {
    async fn run(&self) -> anyhow::Result<LoadVerdict<'_>> {
        let (stop, mut runs) = (stop_token().context("cannot handle Ctrl-C")?, Vec::new());
        while runs.is_empty() || (runs.len() < self.args.repeat.into() && !stop.is_cancelled()) {
            let report = self.run_once(runs.len() + 1, &stop).await?;
            // A run that Ctrl-C cut short would skew the medians.
            if runs.is_empty() || !stop.is_cancelled() {
                runs.push(report);
            }
        }
        Ok(self.gate.judge(runs, stop.is_cancelled()))
    }

    /// Without `--connect`, each run starts a new daemon, because speed varies between processes.
    async fn run_once(
        &self,
        number: usize,
        stop: &CancellationToken,
    ) -> anyhow::Result<LoadReport> {
        let Test { args, gate, script, accounts } = self;
        let choice = args.choice()?;
        let (_daemon, target) = match &args.connect {
            Some(target) => (None, target.clone()),
            None => ChildDaemon::start()
                .map(|(daemon, address)| (Some(daemon), Venue { address, url: None }))?,
        };
        let mut figures = gate.requirements.iter().map(|requirement| requirement.figure);
        let tests_connecting = script.as_ref().is_some_and(|script| {
            args.reconnect || script.reconnects() || figures.any(Figure::is_of_connecting)
        });
        let plan = LoadPlan {
            id: format!("{:08x}", rand::random::<u32>()),
            target,
            has_own_daemon: args.connect.is_none(),
            threads: usize::from(args.threads).min(args.connections + args.idle as usize),
            settle: args.settle,
            connections: args.connections.min(u32::MAX as usize),
            idle: args.idle as usize,
            duration: args.duration,
            ramp: args.ramp,
            pace: args
                .rate
                .map(Pace::Rate)
                .or(args.think.map(Pace::Think))
                .unwrap_or(Pace::FlatOut),
            reconnects: args.reconnect,
            choice,
            script: script.clone(),
            accounts: accounts.clone().or_else(|| args.new_accounts()),
            tests_connecting,
            seed: args.seed,
            patience: args.timeout,
            max_p99: args.max_p99,
            max_shortfall: args.max_shortfall,
        };
        let bar = output::progress_bar(args.duration.as_millis() as u64);
        let run = if args.repeat > 1 {
            format!("run {number} of {}: ", args.repeat)
        } else {
            String::new()
        };
        let show = move |LoadProgress { elapsed, connected, moves, faults }| {
            bar.set_position(elapsed.as_millis() as u64);
            bar.set_message(format!("{run}{connected} connected, {moves} moves, {faults} faults"));
        };
        Ok(load::run(plan, stop, &show).await?)
    }
}
