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
/// A report of [`MAX_RUNS`] runs fits in this size, even indented and in UTF-16.
const MAX_BASELINE_MIB: u64 = 16;

#[derive(clap::Args)]
#[command(mut_arg("warmup", |arg| arg
    .help("Extra time for each player's first move (see also --settle)")
    .long_help("Extra time for each player's first move\n\nThis is a rule of the game. To leave the start of the test out of the figures, use --settle.")))]
#[command(after_help = "Examples:
  noughts load
  noughts load --rate 5000 --settle 1 --require 'p99<10ms'
  noughts load --repeat 5 --json > before.json
  noughts load --repeat 5 --baseline before.json
  noughts load --connect 3333 --connections 5000 --think 1 --html report.html")]
pub struct Args {
    /// Test a running daemon instead of starting one
    ///
    /// Give a port, HOST:PORT, or ws://HOST:PORT/ws for the daemon's WebSocket.
    #[arg(long, value_name = "ADDR|URL", value_parser = target)]
    pub(super) connect: Option<Venue>,
    /// How many connections play
    #[arg(long, short, value_name = "N", default_value = "100", value_parser = values::count)]
    pub(super) connections: usize,
    /// How long to measure
    #[arg(long, short, value_name = "SECONDS", default_value = "10", value_parser = parse_time_limit)]
    pub(super) duration: Duration,
    /// Play for this long before measuring starts
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    pub(super) settle: Duration,
    /// How many threads generate the load
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    pub(super) threads: u16,
    /// Send this many moves per second, over all connections
    ///
    /// Latency is measured from the time when each move was due. Without --rate or --think, each connection moves as soon as it has the turn.
    #[arg(long, value_name = "N", value_parser = rate, conflicts_with = "think")]
    pub(super) rate: Option<f64>,
    /// Pause about this long before each move
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub(super) think: Option<Duration>,
    /// Raise the load gradually over this many seconds
    ///
    /// The number of connections and the rate rise evenly from zero. The ramp is part of the run, so it must not be longer than --settle plus --duration.
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = parse_seconds)]
    pub(super) ramp: Duration,
    /// Also hold this many connections that do not play
    #[arg(long, value_name = "N", default_value = "0")]
    pub(super) idle: u32,
    /// Use a new connection for every game
    ///
    /// With --script, use a new connection for every pass through the script.
    #[arg(long)]
    pub(super) reconnect: bool,
    /// Make each connection follow this script
    ///
    /// A script has one step on each line: send, expect, keep, play, sleep, disconnect, connect or repeat. Use - to read the script from standard input.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bot", "solo", "rated", "room", "public", "BoardArgs", "limits"])]
    script: Option<PathBuf>,
    /// Make each connection play a house bot of this level
    #[arg(long, value_name = "LEVEL", value_parser = values::level, conflicts_with = "solo")]
    bot: Option<Level>,
    /// Make each connection play both sides
    #[arg(long)]
    solo: bool,
    /// Play rated games
    ///
    /// Each connection registers a new account, unless you give --accounts.
    #[arg(long, conflicts_with_all = ["bot", "solo", "opening"])]
    rated: bool,
    /// Log in with the names and keys in this file
    ///
    /// The file holds the output of `noughts accounts create`. Each connection needs its own account.
    #[arg(long, value_name = "FILE", requires = "connect")]
    accounts: Option<PathBuf>,
    /// Play in this room
    ///
    /// With --connect, the default is a new private room, so that the test is never paired with a real player.
    #[arg(long, value_name = "NAME", conflicts_with = "public")]
    room: Option<Name>,
    /// Play in the public queue, even with --connect
    #[arg(long)]
    public: bool,
    /// The seed for the random moves and pauses
    #[arg(long, value_name = "N", default_value = "1")]
    pub(super) seed: u64,
    /// Count a fault if an answer takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = parse_time_limit)]
    pub(super) timeout: Duration,
    /// Fail unless this limit is met, such as 'p99<10ms'
    ///
    /// You can limit the moves per second ('rate>=5000'), any percentile of the latency ('p99<2ms'), or any percentile of one operation ('result:p95<50ms'). Quote the limit for the shell. May be repeated.
    #[arg(long, value_name = "LIMIT")]
    require: Vec<Threshold>,
    /// The same as --require 'p99<=TIME'
    #[arg(long, value_name = "TIME", value_parser = parse_latency)]
    pub(super) max_p99: Option<Duration>,
    /// With --rate, fail if more than this percentage of moves is not sent
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = |text: &str| share(text, 0.0..=100.0), requires = "rate")]
    pub(super) max_shortfall: f64,
    /// Run the test this many times, and judge the medians
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..=MAX_RUNS))]
    pub(super) repeat: u16,
    /// Compare with the --json report of an earlier test
    ///
    /// The test fails if any figure is slower than the baseline by more than the noise margin. It also fails if the baseline was run with different settings.
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much difference from the baseline counts as noise
    ///
    /// This margin applies to the rate and to each p50 [default: 40 for the rate, 50 for a p50]
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| share(text, 1.0..=1000.0), requires = "baseline")]
    tolerance: Option<f64>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub(super) json: bool,
    /// Also write the report as an HTML page with charts
    ///
    /// The page is a single file that opens without a network.
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    #[command(flatten)]
    game: GameArgs,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.01..=1e7).contains(rate))
        .ok_or("give a number of moves per second, from 0.01 to 10000000")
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
            "write HOST:PORT, or ws://HOST:PORT/ws for a WebSocket. TLS (wss://) is not supported",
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
            Baseline::read(&text_file::read_up_to(path, MAX_BASELINE_MIB).context("--baseline")?)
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
        let text = text_file::read(path).context("--script")?;
        let script =
            Script::read(&text, self.accounts.is_some()).with_context(|| name.to_string())?;
        ensure!(
            self.connections.is_multiple_of(2) || !script.uses("pair"),
            "{name} uses {{pair}}, so --connections must be even"
        );
        ensure!(
            self.accounts.is_none() || script.uses("key"),
            "{name} never uses the keys from --accounts. Add the step: send LOGIN {{name}} {{key}}"
        );
        ensure!(
            self.rate.is_none() || script.plays(),
            "--rate applies only to play steps, and {name} has none. \
             Leave out --rate, and use sleep steps to slow the script down"
        );
        Ok(Some(script))
    }

    /// The accounts that all runs of the test share. Runs that start their own daemons share none.
    pub(super) fn accounts(&self) -> anyhow::Result<Option<Arc<Logins>>> {
        let Some(path) = &self.accounts else {
            return Ok(self.connect.as_ref().and_then(|_| self.new_accounts()));
        };
        let name = path.display();
        let text = text_file::read(path).context("--accounts")?;
        let KeyFile { accounts, skipped } =
            key_file::accounts_in(&text).with_context(|| name.to_string())?;
        if let Some((first, others)) = skipped.split_first() {
            let others =
                if others.is_empty() { "" } else { &format!(" and {} more", others.len()) };
            output::warn(&format!("{name}: skipped line {first}{others}: no key was found"));
        }
        ensure!(
            accounts.len() >= self.connections,
            "{name} has the keys of {} accounts, but each of the {} connections needs its own. \
             Create more with `noughts accounts create`, and add their lines to the file",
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
        ensure!(
            has_opponents,
            "a single connection has no opponent. Add --solo or --bot LEVEL, or raise --connections"
        );
        Ok(if self.solo { Command::Solo(options) } else { Command::Play(options) })
    }
}
