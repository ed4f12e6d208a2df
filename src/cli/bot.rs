//! `noughts bot`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;

use super::engine_args::EngineArgs;
use super::game_args::GameArgs;
use super::{signals, values};
use crate::arena::runner::{self, Errand, Played};
use crate::arena::{Stderr, Trouble};
use crate::client::ClientError;
use crate::model::notation::parse_time_limit;
use crate::model::{Level, Name, PlayOptions};
use crate::protocol::Command;
use crate::rules::Mark;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  noughts bot -- python3 mybot.py                        play whoever comes, until Ctrl-C
  noughts bot --against perfect --games 10 -- ./mybot
  noughts bot --dialect gomocup --room den -- ./pbrain-mine")]
pub struct Args {
    /// The daemon
    #[arg(long, value_name = "ADDR", default_value = "localhost:3333", value_parser = values::address)]
    connect: SocketAddr,
    /// The name to play under
    #[arg(long)]
    name: Option<Name>,
    /// Stop after this many games [default: go on until Ctrl-C]
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// Play a house bot, in place of whoever comes
    #[arg(long, visible_alias = "bot", value_name = "LEVEL", value_parser = values::level)]
    against: Option<Level>,
    /// How long the house bot `hard` thinks
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    think: Option<Duration>,
    /// Makes a house bot's choices repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Meet only those who name this room
    #[arg(long, value_name = "NAME")]
    room: Option<Name>,
    /// Always play this side
    #[arg(long, value_name = "X|O")]
    side: Option<Mark>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let dialect = args.engine.dialect;
    let game = args.game.with_default_size(dialect.usual_size()).named_options()?;
    game.iter().try_for_each(|game| dialect.check(game))?;
    let setup = game.as_ref().map(|game| game.setup);
    let options = Box::new(PlayOptions {
        game,
        side: args.side,
        room: args.room,
        seed: args.seed,
        think: args.think,
    });
    let errand = Errand {
        address: args.connect,
        engine: args.engine.spec(Duration::from_secs(1), Stderr::Shown),
        name: args.name,
        choice: match args.against {
            Some(level) => Command::Bot(level, options),
            None => Command::Play(options),
        },
        setup,
        games: args.games,
    };
    let show = |Played { start, result, .. }: &Played| {
        let side = start.side.mark().map_or("both", Mark::as_str);
        let (game, you, reason) = (result.game, result.you, result.ending.reason);
        let _ =
            writeln!(io::stdout(), "{game}: {you} as {side} against {} ({reason})", start.opponent);
    };
    let warn = |warning: &str| drop(writeln!(io::stderr(), "noughts: {warning}"));
    super::runtime()?.block_on(async {
        match signals::stop_token()?.run_until_cancelled(runner::run(errand, show, warn)).await {
            Some(Err(Trouble::Link(ClientError::Io(error)))) => {
                Err(anyhow!("cannot reach {}: {error}. Is the daemon running?", args.connect))
            }
            Some(Err(trouble)) => Err(anyhow!("{trouble}")),
            _ => Ok(ExitCode::SUCCESS),
        }
    })
}
