//! `noughts load`

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::cli::args::{GameArgs, values};
use crate::cli::{output, signals};
use crate::lists::text_file;
use crate::load::{self, ChildDaemon, Pace, Plan, Progress};
use crate::model::notation::{parse_seconds, parse_time_limit};
use crate::model::{Level, Name, PlayOptions};
use crate::protocol::Command;
use crate::server::{raise_descriptor_limit, runtime};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts load                                 ten seconds, flat out, on a daemon of its own
  noughts load --rate 5000 --max-p99 10ms      a fixed rate, with a limit for CI
  noughts load --connect 3333 --connections 5000 --think 1 --ramp 5 --duration 30
  noughts load --script examples/scenario.txt --json")]
pub struct Args {
    /// Test the daemon at this address, in place of starting one
    #[arg(long, value_name = "ADDR", value_parser = values::address)]
    connect: Option<SocketAddr>,
    /// How many connections play
    #[arg(long, short, value_name = "N", default_value = "100", value_parser = values::count)]
    connections: usize,
    /// How long to measure
    #[arg(long, short, value_name = "SECONDS", default_value = "10", value_parser = parse_time_limit)]
    duration: Duration,
    /// Moves a second over all connections, timed from when each was due [default: flat out]
    #[arg(long, value_name = "N", value_parser = rate, conflicts_with = "think")]
    rate: Option<f64>,
    /// Pause about this long before each move
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    think: Option<Duration>,
    /// Add the connections, and raise the rate, evenly over this first part of the duration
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
    /// Fail if p99 latency is above this, as in 20ms or 0.5s
    #[arg(long, value_name = "TIME", value_parser = latency)]
    max_p99: Option<Duration>,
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

/// Latencies are shown in milliseconds and other flags take seconds, so a bare number is unclear.
fn latency(text: &str) -> Result<Duration, &'static str> {
    let text = text.to_lowercase();
    let units = [("us", 1_000_000), ("µs", 1_000_000), ("ms", 1000), ("s", 1)];
    let read = |(unit, in_a_second): (&str, u32)| {
        Some(parse_seconds(text.strip_suffix(unit)?).ok()? / in_a_second)
    };
    units.into_iter().find_map(read).ok_or("give a time with its unit, as in 20ms or 0.5s")
}

impl Args {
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
        args.ramp <= args.duration,
        "the ramp is part of the run, so --duration must be at least as long"
    );
    raise_descriptor_limit();
    let choice = args.choice()?;
    let read_script =
        |path: &PathBuf| text_file::read(path)?.parse().with_context(|| path.display().to_string());
    let script = args.script.as_ref().map(read_script).transpose()?;
    let (_daemon, address) = match args.connect {
        Some(address) => (None, address),
        None => ChildDaemon::start().map(|(daemon, address)| (Some(daemon), address))?,
    };
    let plan = Plan {
        address,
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
    let show = move |Progress { elapsed, connected, moves, faults }| {
        bar.set_position(elapsed.as_millis() as u64);
        bar.set_message(format!("{connected} connected, {moves} moves, {faults} faults"));
    };
    let report = runtime()?
        .block_on(async { anyhow::Ok(load::run(plan, signals::stop_token()?, show).await?) })?;
    output::report(&report, args.json)?;
    Ok(if report.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
