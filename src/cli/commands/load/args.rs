//! The flags of `noughts load`, and the files that they name.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::cli::args::{GameArgs, values};
use crate::cli::output;
use crate::lists::key_file::{self, KeyFile};
use crate::lists::text_file;
use crate::load::{Figure, Logins, Script, Venue};
use crate::load_verdict::{Baseline, Gate, Threshold, parse_latency};
use crate::model::notation::{parse_seconds, parse_time_limit};
use crate::model::{Level, Name, PlayOptions, TextError};
use crate::protocol::Command;

const MAX_THREADS: i64 = 256;
const MAX_RUNS: i64 = 100;
/// The report of that many runs fits, even indented and in UTF-16.
const MAX_BASELINE_MIB: u64 = 16;

#[derive(clap::Args)]
#[command(mut_arg("warmup", |arg| arg.help("A rule of the game: more time for each player's first move. To leave the start out of the figures, use --settle")))]
#[command(after_help = "Examples:
  noughts load                                 ten seconds, flat out, on a daemon of its own
  noughts load --rate 5000 --settle 1 --require 'p99<10ms'
  noughts load --rated --require 'result:p95<50ms' --html report.html
  noughts load --repeat 5 --json > before.json
  noughts load --repeat 5 --baseline before.json
  noughts load --connect 3333 --connections 5000 --think 1 --ramp 5 --duration 30
  noughts load --script examples/scenario.txt --json")]
pub struct Args {
    /// Test the daemon at this address or at ws://HOST:PORT/ws, in place of starting one
    #[arg(long, value_name = "ADDR|URL", value_parser = target)]
    pub(super) connect: Option<Venue>,
    /// How many connections play
    #[arg(long, short, value_name = "N", default_value = "100", value_parser = values::count)]
    pub(super) connections: usize,
    /// How long to measure
    #[arg(long, short, value_name = "SECONDS", default_value = "10", value_parser = parse_time_limit)]
    pub(super) duration: Duration,
    /// Play for this long first, and leave that out of the figures
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    pub(super) settle: Duration,
    /// How many threads generate the load
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    pub(super) threads: u16,
    /// Moves a second over all connections, timed from when each was due [default: flat out]
    #[arg(long, value_name = "N", value_parser = rate, conflicts_with = "think")]
    pub(super) rate: Option<f64>,
    /// Pause about this long before each move
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub(super) think: Option<Duration>,
    /// Add the connections, and raise the rate, evenly over this first part of the run
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    pub(super) ramp: Duration,
    /// Hold this many more connections that do not play
    #[arg(long, value_name = "N", default_value = "0")]
    pub(super) idle: u32,
    /// Use a new connection for every game, or every pass of the script
    #[arg(long)]
    pub(super) reconnect: bool,
    /// Each connection follows this file of lines to send and to expect
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bot", "solo", "rated", "room", "public", "BoardArgs", "limits"])]
    script: Option<PathBuf>,
    /// Each connection plays a house bot
    #[arg(long, value_name = "LEVEL", value_parser = values::level, conflicts_with = "solo")]
    bot: Option<Level>,
    /// Each connection plays both sides
    #[arg(long)]
    solo: bool,
    /// Play rated games, under new accounts or those of --accounts
    #[arg(long, conflicts_with_all = ["bot", "solo", "opening"])]
    rated: bool,
    /// Log in with the names and keys that `noughts accounts create` printed, one for each connection
    #[arg(long, value_name = "FILE", requires = "connect")]
    accounts: Option<PathBuf>,
    /// Play in this room [default: with --connect, one of its own, so as to take nobody's opponent]
    #[arg(long, value_name = "NAME", conflicts_with = "public")]
    room: Option<Name>,
    /// Play in the public queue, even with --connect
    #[arg(long)]
    public: bool,
    /// Seeds every connection's moves and pauses
    #[arg(long, value_name = "N", default_value = "1")]
    pub(super) seed: u64,
    /// An answer that takes longer is a fault
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = parse_time_limit)]
    pub(super) timeout: Duration,
    /// Fail unless, as in 'rate>=5000', 'p99<2ms' or 'result:p95<50ms', with any percentile of any row. May be repeated
    #[arg(long, value_name = "LIMIT", help_heading = "Verdict")]
    require: Vec<Threshold>,
    /// The same as --require 'p99<=TIME'
    #[arg(long, value_name = "TIME", value_parser = parse_latency, help_heading = "Verdict")]
    pub(super) max_p99: Option<Duration>,
    /// Fail if more than this share of the moves that --rate asks for goes unsent
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = |text: &str| share(text, 0.0..=100.0), requires = "rate", help_heading = "Verdict")]
    pub(super) max_shortfall: f64,
    /// Run this many times, and judge the medians
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=MAX_RUNS), help_heading = "Verdict")]
    pub(super) repeat: u16,
    /// Compare with the --json of an earlier run, and fail if any figure is slower by more than noise, or if that was another test
    #[arg(long, value_name = "FILE", help_heading = "Verdict")]
    baseline: Option<PathBuf>,
    /// How far the rate and each p50 may be from the baseline's and count as noise [default: 40 and 50]
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| share(text, 1.0..=1000.0), requires = "baseline", help_heading = "Verdict")]
    tolerance: Option<f64>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub(super) json: bool,
    /// Also write the report as one web page with charts, which needs no network
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    #[command(flatten)]
    game: GameArgs,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.01..=1e7).contains(rate))
        .ok_or("give moves a second, from 0.01 to 10000000")
}

fn share(text: &str, percents: RangeInclusive<f64>) -> Result<f64, String> {
    match text.trim().trim_end_matches('%').parse::<f64>() {
        Ok(percent) if percents.contains(&percent) => Ok(percent / 100.0),
        _ => Err(format!("give a percentage, from {} to {}", percents.start(), percents.end())),
    }
}

fn target(text: &str) -> Result<Venue, TextError> {
    if !text.contains('/') {
        return Ok(Venue { address: values::address(text)?, url: None });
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
    Ok(Venue { address, url: Some(format!("ws://{host}/{path}")) })
}

impl Args {
    pub(super) fn gate(&self) -> anyhow::Result<Gate> {
        let read = |path: &PathBuf| {
            Baseline::read(&text_file::read_up_to(path, MAX_BASELINE_MIB)?)
                .with_context(|| format!("--baseline {}", path.display()))
        };
        let max_p99 = self.max_p99.map(|time| Threshold::at_most(Figure::P99, time));
        let requirements: Vec<_> = self.require.iter().copied().chain(max_p99).collect();
        let baseline = self.baseline.as_ref().map(read).transpose()?;
        let needs_whole_test = !requirements.is_empty() || baseline.is_some() || self.repeat > 1;
        Ok(Gate { requirements, baseline, tolerance: self.tolerance, needs_whole_test })
    }

    pub(super) fn script(&self) -> anyhow::Result<Option<Script>> {
        let Some(path) = &self.script else { return Ok(None) };
        let name = path.display();
        let script = Script::read(&text_file::read(path)?, self.accounts.is_some())
            .with_context(|| name.to_string())?;
        ensure!(
            self.connections.is_multiple_of(2) || !script.uses("pair"),
            "{name} has {{pair}}, so --connections must be even"
        );
        ensure!(
            self.accounts.is_none() || script.uses("key"),
            "{name} does not use --accounts; add the step: send LOGIN {{name}} {{key}}"
        );
        ensure!(
            self.rate.is_none() || script.plays(),
            "--rate paces only the moves of play, which {name} lacks; pace it with sleep"
        );
        Ok(Some(script))
    }

    /// The accounts that all runs of the test share. Runs that start their own daemons share none.
    pub(super) fn accounts(&self) -> anyhow::Result<Option<Arc<Logins>>> {
        let Some(path) = &self.accounts else {
            return Ok(self.connect.as_ref().and_then(|_| self.new_accounts()));
        };
        let name = path.display();
        let KeyFile { accounts, skipped } =
            key_file::accounts_in(&text_file::read(path)?).with_context(|| name.to_string())?;
        if let Some((first, others)) = skipped.split_first() {
            let others =
                if others.is_empty() { "" } else { &format!(" and {} more", others.len()) };
            output::warn(&format!("{name}: skipped line {first}{others}, for lack of a key"));
        }
        ensure!(
            accounts.len() >= self.connections,
            "{name} has the keys of {} accounts, and each of {} connections needs its own. \
             Make more with noughts accounts create, or lower --connections",
            accounts.len(),
            self.connections
        );
        Ok(Some(Arc::new(Logins::given(accounts))))
    }

    pub(super) fn new_accounts(&self) -> Option<Arc<Logins>> {
        self.rated.then(Arc::default)
    }

    pub(super) fn choice(&self) -> anyhow::Result<Command> {
        let mut game = self.game.options()?;
        game.rated = self.rated;
        let mut options = Box::new(PlayOptions::from(game));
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
