//! `noughts bot`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{anyhow, ensure};

use crate::bridge::{self, BridgeConfig, Ended, find_key};
use crate::cli::args::terms::{BOARD_KEYS, SERIES_KEYS, TIME_KEYS};
use crate::cli::args::{ProgramArgs, values};
use crate::cli::output;
use crate::client::ClientError;
use crate::model::notation::{excerpt, parse_time_limit};
use crate::model::{Level, Name, PlayOptions};
use crate::program::{KEY_VARIABLE, Played, RelayError};
use crate::protocol::{Command, ErrorCode, Refusal};
use crate::rules::Mark;
use crate::server::block_on;
use crate::sys;
use crate::terms::Purpose;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts bot --against easy --games 10 .                the bot in this directory
  noughts bot -- python3 mybot.py                        play anyone, until Ctrl-C
  noughts bot --against perfect --games 10 -- ./mybot
  noughts bot --name ann --key-file ann.key --rated -- ./mybot
  noughts bot --dialect gomocup --room den -- ./pbrain-mine")]
pub struct Args {
    /// The address of the daemon
    #[arg(long, value_name = "ADDR", default_value = "localhost:3333", value_parser = values::address)]
    connect: SocketAddr,
    /// The name to play under
    #[arg(long, env = "NOUGHTS_NAME")]
    name: Option<Name>,
    /// Log in as --name with the key in this file
    ///
    /// [default: the environment variable NOUGHTS_KEY, if it is set]
    #[arg(long, value_name = "FILE", requires = "name")]
    key_file: Option<PathBuf>,
    /// Play rated games (needs --name and the account's key)
    #[arg(long, conflicts_with = "against")]
    rated: bool,
    /// Enter this tournament, and play until it ends
    #[arg(long, value_name = "NAME", conflicts_with_all = ["against", "seed", "room", "side", "rated", "BoardArgs", "limits"])]
    enter: Option<Name>,
    /// Stop after this many games [default: play until Ctrl-C]
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// Play a house bot: random, easy, medium, hard or perfect
    ///
    /// Without this flag, the bot plays any other player who asks for the same game.
    #[arg(long, visible_alias = "bot", value_name = "LEVEL", value_parser = values::level)]
    against: Option<Level>,
    /// How long the house bot `hard` thinks about each move
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit, requires = "against")]
    think: Option<Duration>,
    /// A random seed, which makes the house bot's moves repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Play only against players in this room
    #[arg(long, value_name = "NAME")]
    room: Option<Name>,
    /// Always play this side
    #[arg(long, value_name = "X|O")]
    side: Option<Mark>,
    /// The bot: a directory, a source file or a command
    ///
    /// A command is run without a shell.
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let key = find_key(args.key_file.as_deref(), args.name.as_ref())?;
    ensure!(
        key.is_some() || !args.rated,
        "--rated needs --name, and a key in {KEY_VARIABLE} or --key-file"
    );
    // A tournament chooses its own game.
    let game_keys =
        if args.enter.is_some() { [BOARD_KEYS, TIME_KEYS].concat() } else { Vec::new() };
    let chosen = args.program.request().with_file(&[SERIES_KEYS, &game_keys].concat())?;
    let dialect = chosen.dialect();
    let mut game = if args.enter.is_some() { None } else { chosen.game_for(&[dialect])? };
    let mut bot = args.program.bot(&args.command, &chosen)?;
    let terms = args.program.confine(
        &mut bot,
        &chosen,
        Purpose::Daemon,
        game.clone().unwrap_or_default(),
    )?;
    if args.rated {
        game.get_or_insert_default().rated = true;
    }
    if let Some(game) = &game {
        dialect.check(game)?;
    }
    let shown = game.as_ref().map_or("(the daemon chooses the game)".into(), ToString::to_string);
    chosen.announce(&shown, &terms, false);
    let setup = game.as_ref().map(|game| game.setup);
    let mut options = Box::<PlayOptions>::default();
    (options.game, options.side, options.room) = (game, args.side, args.room);
    (options.seed, options.think) = (args.seed, args.think);
    let tournament = args.enter.clone();
    let mut config = BridgeConfig {
        address: args.connect,
        program: bot.program.clone(),
        name: args.name,
        key,
        choice: match (args.enter, args.against) {
            (Some(tournament), _) => Command::Enter(tournament),
            (_, Some(level)) => Command::Bot(level, options),
            _ => Command::Play(options),
        },
        setup,
        games: args.games,
    };
    let show = |ended: &Ended| drop(writeln!(io::stdout(), "{}", in_words(ended)));

    block_on(async {
        let _orphans = sys::Subreaper::start();
        let stop = sys::stop_token()?;
        let Some(build) = stop.run_until_cancelled(bot.build()).await else {
            return Ok(ExitCode::SUCCESS);
        };
        let _build = build?;
        config.program = bot.program;
        match bridge::run(config, stop, show, output::warn).await {
            Err(RelayError::Link(ClientError::Io(error))) => Err(anyhow!(
                "cannot reach {}: {error}. Is the daemon running? Check the address in --connect, or start a daemon of your own with noughts",
                args.connect
            )),
            Err(RelayError::Link(ClientError::Refused(refusal))) => Err(anyhow!(
                "the server refused ({}): {}",
                refusal.code,
                advice_on(&refusal, tournament)
            )),
            Err(error) => Err(anyhow!("{error}")),
            Ok(()) => Ok(ExitCode::SUCCESS),
        }
    })?
}

/// The daemon's own advice names lines to type, so some refusals need advice that names flags.
fn advice_on(refusal: &Refusal, tournament: Option<Name>) -> String {
    match (refusal.code, tournament) {
        (ErrorCode::NotFound, Some(name)) => format!(
            "no tournament named {name} is open. Check the name after --enter, and ask the host whether the tournament is open"
        ),
        (ErrorCode::NameTaken, _) => {
            "that name is taken. Choose another with --name, or log in with --key-file".into()
        }
        (ErrorCode::Mismatch, _) => format!(
            "a player is already waiting in that room, with another game or other time limits. \
             Start the bot before that player joins, or use another room. The daemon said: {}",
            refusal.text
        ),
        _ => refusal.text.clone(),
    }
}

fn in_words(ended: &Ended) -> String {
    let Played { start, result, reason, .. } = match ended {
        Ended::Game(played) => &**played,
        Ended::Tournament(name, 0) => {
            return format!(
                "{name}: no place, because the host removed this bot or the tournament was called off"
            );
        }
        Ended::Tournament(name, place) => return format!("{name} is over: place {place}"),
    };
    let side = start.side.mark().map_or("both", Mark::as_str);
    let rating = result.rating.map(|points| format!(", rating {points}")).unwrap_or_default();
    format!(
        "{}: {} as {side} against {} ({}){rating}",
        result.game,
        result.you,
        start.opponent,
        excerpt(reason)
    )
}
