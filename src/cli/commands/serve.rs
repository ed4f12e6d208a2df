//! `noughts serve`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;

use crate::cli::args::DbArg;
use crate::cli::args::log::LogArgs;
use crate::cli::args::values::{self, Delay};
use crate::model::notation::{parse_seconds, parse_time_limit};
use crate::server::{Config, Server, StartError, Unsaved, block_on, explain_listen_failure, log};
use crate::sys::{on_stop, raise_descriptor_limit};
use crate::web::{Role, Site, SiteConfig, WebOrigin};

#[derive(clap::Args)]
#[group(id = "serve")]
#[command(after_help = "Examples:
  noughts serve                          then play with: nc localhost 3333
  noughts serve --web 8080               then play at http://localhost:8080/play
  noughts serve --listen 0.0.0.0:3333    accept players from other machines
  noughts serve --turn-time 5            allow 5 seconds for each move")]
pub struct Args {
    /// The address for players and bots [default: port 3333 on loopback]
    ///
    /// A port alone means loopback, and port 0 picks a free port. To listen on several addresses,
    /// repeat the flag or separate the addresses with commas.
    #[arg(long, env = "NOUGHTS_LISTEN", value_name = "ADDR", value_delimiter = ',', value_parser = values::address)]
    listen: Vec<SocketAddr>,
    /// Let people play and watch in a browser at this address
    ///
    /// This also serves everything that --http serves. [default: off]
    #[arg(long, env = "NOUGHTS_WEB", value_name = "ADDR", value_parser = values::address)]
    web: Option<SocketAddr>,
    /// The site's public URL, if the daemon is behind a proxy
    ///
    /// This has an effect only with --web or --http.
    #[arg(long, env = "NOUGHTS_PUBLIC_URL", value_name = "URL")]
    public_url: Option<WebOrigin>,
    /// Serve a read-only site at this address
    ///
    /// The site has the live page, the JSON API, /healthz and /metrics. [default: off]
    #[arg(long, env = "NOUGHTS_HTTP", value_name = "ADDR", value_parser = values::address)]
    http: Option<SocketAddr>,
    /// How long a new client has to choose a game [default: 0.5]
    ///
    /// After this time, the client is queued for the default game. With off, a client is queued only
    /// when it asks.
    #[arg(long, env = "NOUGHTS_PAIR_DELAY", value_name = "SECONDS|off", value_parser = values::delay)]
    pair_delay: Option<Delay>,
    /// The time limit for one move [default: 120]
    #[arg(long, env = "NOUGHTS_TURN_TIME", value_name = "SECONDS", value_parser = parse_time_limit)]
    turn_time: Option<Duration>,
    /// Disconnect a client that is idle for this long [default: 900]
    ///
    /// A client is idle while it is not playing, waiting for a game or sending commands.
    #[arg(long, env = "NOUGHTS_IDLE_TIME", value_name = "SECONDS", value_parser = parse_time_limit)]
    idle_time: Option<Duration>,
    /// Disconnect a client that stops reading for this long [default: 10]
    ///
    /// The time starts when the connection's buffers are full.
    #[arg(long, env = "NOUGHTS_STALL_TIME", value_name = "SECONDS", value_parser = parse_time_limit)]
    stall_time: Option<Duration>,
    /// How long running games have to finish at shutdown [default: 10]
    #[arg(long, env = "NOUGHTS_GRACE", value_name = "SECONDS", value_parser = parse_seconds)]
    grace: Option<Duration>,
    /// The maximum number of open connections
    ///
    /// Further clients get BYE full. [default: as many as the limit on open files allows]
    #[arg(long, env = "NOUGHTS_MAX_CONNECTIONS", value_name = "N", value_parser = values::count)]
    max_connections: Option<usize>,
    /// The maximum number of open connections from one IP address
    ///
    /// An IPv6 /64 network counts as one address. [default: no limit]
    #[arg(long, env = "NOUGHTS_MAX_PER_ADDRESS", value_name = "N", value_parser = values::count)]
    max_per_address: Option<usize>,
    #[command(flatten)]
    db: DbArg,
    /// How many unrated and ladder games to keep [default: 1000000]
    ///
    /// The oldest games are deleted first. The limit applies separately to games between guests and
    /// to games in which an account played.
    #[arg(long, env = "NOUGHTS_KEEP_GAMES", value_name = "N", value_parser = values::count)]
    keep_games: Option<usize>,
    /// How long players have to reconnect after a restart [default: 120]
    ///
    /// This applies to rated games and to tournaments among accounts, which continue after a restart.
    #[arg(long, env = "NOUGHTS_RETURN_TIME", value_name = "SECONDS", value_parser = parse_time_limit)]
    return_time: Option<Duration>,
    /// Whether players may create their own accounts
    ///
    /// With closed, REGISTER is refused and only `noughts accounts create` creates accounts.
    #[arg(
        long,
        env = "NOUGHTS_REGISTRATION",
        value_name = "open|closed",
        default_value = "open",
        ignore_case = true,
        hide_possible_values = true
    )]
    registration: Registration,
    /// Shut down when standard input ends, so that the daemon never outlives its parent
    #[arg(long, hide = true)]
    stop_with_stdin: bool,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Registration {
    Open,
    Closed,
}

impl Args {
    fn site_config(&self) -> SiteConfig {
        let wanted = [(self.http, Role::ReadOnly), (self.web, Role::Play)].into_iter();
        let listen = wanted.filter_map(|(address, role)| Some((address?, role))).collect();
        SiteConfig { listen, public_url: self.public_url.clone(), ..SiteConfig::default() }
    }

    fn config(&self) -> Config {
        let mut config = Config::default();
        config.listen = self.listen.clone();
        config.pair_delay = self.pair_delay.map_or(config.pair_delay, |Delay(delay)| delay);
        config.turn_time = self.turn_time.unwrap_or(config.turn_time);
        config.idle_time = self.idle_time.unwrap_or(config.idle_time);
        config.stall_time = self.stall_time.unwrap_or(config.stall_time);
        config.grace = self.grace.unwrap_or(config.grace);
        config.max_connections = self.max_connections;
        config.max_per_address = self.max_per_address;
        config.db = self.db.path().map(Into::into);
        config.keep_games = self.keep_games.map_or(config.keep_games, |count| count as u64);
        config.return_time = self.return_time.unwrap_or(config.return_time);
        config.allows_registration = self.registration == Registration::Open;
        config
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    raise_descriptor_limit();
    let config = args.config();
    let _log =
        log::subscriber::start(args.log.log.clone(), args.log.log_format, config.gauges.clone())?;
    if args.public_url.is_some() && args.web.is_none() && args.http.is_none() {
        tracing::warn!(target: "noughts::server", "--public-url is unused without --web or --http");
    }
    match block_on(serve(config, &args))? {
        // The daemon has been running, so its log is where the operator looks.
        Err(error) if error.is::<Unsaved>() && tracing::enabled!(tracing::Level::ERROR) => {
            tracing::error!("{error}");
            Ok(ExitCode::FAILURE)
        }
        ending => ending.map(|()| ExitCode::SUCCESS),
    }
}

async fn serve(mut config: Config, args: &Args) -> anyhow::Result<()> {
    let site = Site::bind(args.site_config(), &mut config)?;
    let server = Server::bind(config).map_err(with_remedy)?;
    let mut greeting = welcome(&server.addresses(), args.db.path());
    if let Some(site) = site {
        for (address, role) in site.start(&server)? {
            greeting += &site_welcome(address, role, args.public_url.as_ref());
        }
    }
    let handle = server.handle();
    on_stop(move || handle.shut_down())?;
    if args.stop_with_stdin {
        let handle = server.handle();
        std::thread::Builder::new().spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            handle.shut_down();
        })?;
    }
    // The daemon runs even if nobody reads its standard output.
    let _ = io::stdout().write_all(greeting.as_bytes());
    // As a task it takes its turn among the connections, which the main future does not.
    Ok(tokio::spawn(server.run()).await??)
}

fn with_remedy(error: StartError) -> anyhow::Error {
    match &error {
        StartError::Listen { address, cause } => {
            anyhow!(explain_listen_failure(*address, "--listen", cause))
        }
        StartError::Store(text) => {
            anyhow!("{text}. {}. To run without a database, use --db none", DbArg::ADVICE)
        }
        _ => error.into(),
    }
}

fn site_welcome(address: SocketAddr, role: Role, public_url: Option<&WebOrigin>) -> String {
    let port = address.port();
    let advice = match (role, public_url) {
        (Role::ReadOnly, _) => String::new(),
        (Role::Play, Some(url)) => format!("To play in a browser, open {url}/play\n"),
        (Role::Play, None) if address.ip().is_unspecified() => {
            format!("Open http://localhost:{port}/ to see the address and QR code for players\n")
        }
        (Role::Play, None) => format!("To play in a browser, open http://{address}/play\n"),
    };
    format!("The live page is at http://{address}/\n{advice}")
}

fn welcome(addresses: &[SocketAddr], db: Option<&Path>) -> String {
    let mut text: String =
        addresses.iter().map(|address| format!("listening on {address}\n")).collect();
    let Some(first) = addresses.first() else { return text };
    let (ip, port) = (first.ip(), first.port());
    let is_local = ip.is_unspecified() || ip == std::net::Ipv4Addr::LOCALHOST;
    let host = if is_local { "localhost".into() } else { ip.to_string() };
    text += &format!("To play, open two terminals and type in each: nc {host} {port}\n");
    if !crate::sys::HAS_SH {
        text += "Windows has no nc. Use telnet, or start with --web 8080 and play in a browser.\n";
    }
    if addresses.iter().all(|address| address.ip().is_loopback()) {
        text += &format!("To let other machines in, start with: --listen 0.0.0.0:{port}\n");
    }
    match db {
        Some(path) => text + &format!("Accounts and games are kept in {}\n", path.display()),
        None => text + "Nothing is kept on disk (--db none)\n",
    }
}
