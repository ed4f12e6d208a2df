//! `noughts load`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio_util::sync::CancellationToken;

use crate::cli::args::{GameArgs, values};
use crate::cli::{output, signals};
use crate::lists::text_file;
use crate::load::{
    self, Baseline, ChildDaemon, Figure, Gate, Pace, Plan, Progress, Report, Requirement, Script,
    Target, parse_latency,
};
use crate::model::notation::{parse_seconds, parse_time_limit};
use crate::model::{Level, Name, PlayOptions, TextError};
use crate::protocol::Command;
use crate::server::{raise_descriptor_limit, runtime};

const MAX_THREADS: i64 = 256;
const MAX_RUNS: i64 = 100;

#[derive(clap::Args)]
#[command(mut_arg("warmup", |arg| arg.help("A rule of the game: more time for each player's first move. To leave the start out of the figures, use --settle")))]
#[command(after_help = "Examples:
  noughts load                                 ten seconds, flat out, on a daemon of its own
  noughts load --rate 5000 --settle 1 --require 'rate>=4900' --require 'p99<10ms'
  noughts load --repeat 5 --json > before.json
  noughts load --repeat 5 --baseline before.json
  noughts load --connect 3333 --connections 5000 --think 1 --ramp 5 --duration 30
  noughts load --script examples/scenario.txt --json")]
pub struct Args {
    /// Test the daemon at this address or at ws://HOST:PORT/ws, in place of starting one
    #[arg(long, value_name = "ADDR|URL", value_parser = target)]
    connect: Option<Target>,
    /// How many connections play
    #[arg(long, short, value_name = "N", default_value = "100", value_parser = values::count)]
    connections: usize,
    /// How long to measure
    #[arg(long, short, value_name = "SECONDS", default_value = "10", value_parser = parse_time_limit)]
    duration: Duration,
    /// Play for this long first, and leave that out of the figures
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    settle: Duration,
    /// How many threads generate the load
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: u16,
    /// Moves a second over all connections, timed from when each was due [default: flat out]
    #[arg(long, value_name = "N", value_parser = rate, conflicts_with = "think")]
    rate: Option<f64>,
    /// Pause about this long before each move
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    think: Option<Duration>,
    /// Add the connections, and raise the rate, evenly over this first part of the run
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    ramp: Duration,
    /// Hold this many more connections that do not play
    #[arg(long, value_name = "N", default_value = "0")]
    idle: u32,
    /// Use a new connection for every game, or every pass of the script
    #[arg(long)]
    reconnect: bool,
    /// Each connection follows this file of lines to send and to expect
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bot", "solo", "room", "public", "BoardArgs", "limits"])]
    script: Option<PathBuf>,
    /// Each connection plays a house bot
    #[arg(long, value_name = "LEVEL", value_parser = values::level, conflicts_with = "solo")]
    bot: Option<Level>,
    /// Each connection plays both sides
    #[arg(long)]
    solo: bool,
    /// Play in this room [default: with --connect, one of its own, so as to take nobody's opponent]
    #[arg(long, value_name = "NAME", conflicts_with = "public")]
    room: Option<Name>,
    /// Play in the public queue, even with --connect
    #[arg(long)]
    public: bool,
    /// Seeds every connection's moves and pauses
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// An answer that takes longer is a fault
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = parse_time_limit)]
    timeout: Duration,
    /// Fail unless, as in 'rate>=5000' or 'p50<2ms'; also p99, p999, max and connect-p99. May be repeated
    #[arg(long, value_name = "LIMIT", help_heading = "Verdict")]
    require: Vec<Requirement>,
    /// The same as --require 'p99<=TIME'
    #[arg(long, value_name = "TIME", value_parser = parse_latency, help_heading = "Verdict")]
    max_p99: Option<Duration>,
    /// Run this many times, and judge the medians
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=MAX_RUNS), help_heading = "Verdict")]
    repeat: u16,
    /// Compare with the --json of an earlier run, and fail if any figure is slower by more than noise
    #[arg(long, value_name = "FILE", help_heading = "Verdict")]
    baseline: Option<PathBuf>,
    /// How far the rate and p50 may be from the baseline's and count as noise [default: 40 and 50]
    #[arg(long, value_name = "PERCENT", value_parser = share, requires = "baseline", help_heading = "Verdict")]
    tolerance: Option<f64>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    game: GameArgs,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.01..=1e7).contains(rate))
        .ok_or("give moves a second, from 0.01 to 10000000")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let percent = text
        .trim()
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (1.0..=1000.0).contains(percent));
    percent.map(|percent: f64| percent / 100.0).ok_or("give a percentage, from 1 to 1000")
}

fn target(text: &str) -> Result<Target, TextError> {
    if !text.contains('/') {
        return Ok(Target { address: values::address(text)?, url: None });
    }
    let (scheme, rest) = text.trim().split_once("://").unwrap_or_default();
    if !scheme.eq_ignore_ascii_case("ws") {
        return Err(TextError::new(
            "write HOST:PORT, or ws://HOST:PORT/ws for the address of --web. There is no TLS",
        ));
    }
    let (host, path) = rest
        .split_once('/')
        .filter(|(_, path)| !path.is_empty())
        .unwrap_or((rest.trim_end_matches('/'), "ws"));
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u64>().is_ok());
    let address = values::address(&if has_port { host.into() } else { format!("{host}:80") })?;
    Ok(Target { address, url: Some(format!("ws://{host}/{path}")) })
}

impl Args {
    fn gate(&self) -> anyhow::Result<Gate> {
        let read = |path: &PathBuf| {
            Baseline::read(&text_file::read(path)?)
                .with_context(|| format!("--baseline {}", path.display()))
        };
        let max_p99 = self.max_p99.map(|time| Requirement::at_most(Figure::P99, time));
        Ok(Gate {
            requirements: self.require.iter().copied().chain(max_p99).collect(),
            baseline: self.baseline.as_ref().map(read).transpose()?,
            tolerance: self.tolerance,
            needs_whole_test: !self.require.is_empty()
                || self.baseline.is_some()
                || self.repeat > 1,
        })
    }

    fn choice(&self) -> anyhow::Result<Command> {
        let mut options = Box::new(PlayOptions::from(self.game.options()?));
        options.room = match &self.room {
            None if self.connect.is_some() && !self.public => {
                Some(format!("load-{}", rand::random::<u32>()).parse()?)
            }
            named => named.clone(),
        };
        if let Some(level) = self.bot {
            level.check(self.game.options()?.setup)?;
            return Ok(Command::Bot(level, options));
        }
        let has_opponents = self.solo || self.script.is_some() || self.connections > 1;
        ensure!(has_opponents, "one connection has nobody to play; add --solo or --bot LEVEL");
        Ok(if self.solo { Command::Solo(options) } else { Command::Play(options) })
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.ramp <= args.settle + args.duration,
        "the ramp is part of the run, so --duration must be at least as long"
    );
    raise_descriptor_limit();
    let gate = args.gate()?;
    let read_script =
        |path: &PathBuf| text_file::read(path)?.parse().with_context(|| path.display().to_string());
    let script = args.script.as_ref().map(read_script).transpose()?;
    let verdict = runtime()?.block_on(async {
        let (stop, mut runs) = (signals::stop_token()?, Vec::new());
        while runs.is_empty() || (runs.len() < args.repeat.into() && !stop.is_cancelled()) {
            let report = run_once(&args, script.clone(), runs.len() + 1, &stop).await?;
            // One that Ctrl-C cut short would skew the medians.
            if runs.is_empty() || !stop.is_cancelled() {
                runs.push(report);
            }
        }
        anyhow::Ok(gate.judge(runs, stop.is_cancelled()))
    })?;
    output::report(&verdict, args.json)?;
    if args.json && !verdict.has_passed() {
        // The JSON often goes to a file, and the log should still say why.
        let _ = writeln!(io::stderr(), "{}", verdict.summary());
    }
    Ok(if verdict.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Each run has a new daemon, if it starts one, since no two processes are quite as fast.
async fn run_once(
    args: &Args,
    script: Option<Script>,
    number: usize,
    stop: &CancellationToken,
) -> anyhow::Result<Report> {
    let choice = args.choice()?;
    let (_daemon, target) = match &args.connect {
        Some(target) => (None, target.clone()),
        None => ChildDaemon::start()
            .map(|(daemon, address)| (Some(daemon), Target { address, url: None }))?,
    };
    let plan = Plan {
        target,
        threads: usize::from(args.threads).min(args.connections + args.idle as usize),
        settle: args.settle,
        connections: args.connections.min(u32::MAX as usize),
        idle: args.idle as usize,
        duration: args.duration,
        ramp: args.ramp,
        pace: args.rate.map(Pace::Rate).or(args.think.map(Pace::Think)).unwrap_or(Pace::FlatOut),
        reconnects: args.reconnect,
        choice,
        script,
        seed: args.seed,
        patience: args.timeout,
        max_p99: args.max_p99,
    };
    let bar = output::progress_bar(args.duration.as_millis() as u64);
    let run =
        if args.repeat > 1 { format!("run {number} of {}: ", args.repeat) } else { String::new() };
    let show = move |Progress { elapsed, connected, moves, faults }| {
        bar.set_position(elapsed.as_millis() as u64);
        bar.set_message(format!("{run}{connected} connected, {moves} moves, {faults} faults"));
    };
    Ok(load::run(plan, stop, show).await?)
}
