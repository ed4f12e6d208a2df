//! The arguments that name one game: by its id and where it is kept, or by its moves.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail};

use super::values;
use crate::client::{Client, ClientError};
use crate::model::notation::parse_moves;
use crate::model::{GameId, GameOptions, GameRecord, Name};
use crate::protocol::{Command, ErrorCode, Event};
use crate::review::Subject;
use crate::rules::Game;
use crate::runner::DATABASE_NAME;
use crate::server::block_on;
use crate::store::{Database, OpenMode};

const CONNECT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct StoredGameArgs {
    /// The id of a finished game
    ///
    /// The id is in the game's START and RESULT lines, in games.jsonl and on the web page.
    #[arg(value_name = "GAME", required_unless_present = "moves", conflicts_with = "BoardArgs")]
    id: Option<GameId>,
    /// Use these moves instead of a stored game, such as '1,1;0,0;0,2'
    #[arg(long, value_name = "MOVES", conflicts_with_all = ["id", "connect"])]
    moves: Option<String>,
    /// The daemon's database, or a results directory
    #[arg(
        long,
        visible_alias = "out",
        env = "NOUGHTS_DB",
        value_name = "PATH",
        default_value = "noughts.db"
    )]
    db: PathBuf,
    /// Fetch the game from the daemon at this address
    #[arg(long, value_name = "ADDR", value_parser = values::address)]
    connect: Option<SocketAddr>,
    /// The room that the game was played in, for --connect
    #[arg(long, value_name = "NAME", requires = "connect", conflicts_with = "moves")]
    room: Option<Name>,
}

impl StoredGameArgs {
    /// The game of `--moves`, on the board of `options`. The moves may begin with the opening, as a
    /// record's do, or follow it.
    pub fn of_moves(&self, options: &GameOptions) -> anyhow::Result<Subject> {
        let text = self.moves.as_deref().unwrap_or_default().trim_start_matches("moves=");
        let moves = parse_moves(text, options.setup.size()).context("--moves")?;
        let chosen = moves.strip_prefix(options.opening.as_slice()).unwrap_or(&moves);
        let mut game = Game::new(options.setup);
        for (&cell, number) in options.opening.iter().chain(chosen).zip(1..) {
            game.play(cell).map_err(|error| {
                anyhow!("move {number}, {cell}, is not legal with {}: {error}. Check --size, --k and --rules", options.setup)
            })?;
        }
        Ok(Subject::of_game(game, options.opening.len()))
    }

    /// The game with the id, and the terms of its run if it was part of a run. `None` with `--moves`.
    pub fn stored(&self) -> anyhow::Result<Option<(Subject, Option<GameOptions>)>> {
        let Some(id) = self.id else { return Ok(None) };
        let (record, given, terms) = match self.connect {
            Some(address) => (ask_daemon(address, id, self.room.clone())?, 0, None),
            None => read(&self.db, id)?,
        };
        let subject = Subject::of_record(&record, given)
            .with_context(|| format!("game {id} is damaged, and its moves cannot be replayed"))?;
        Ok(Some((subject, terms)))
    }
}

/// The game, the length of its opening and the terms of its run.
fn read(path: &Path, id: GameId) -> anyhow::Result<(GameRecord, usize, Option<GameOptions>)> {
    let mut within = [DATABASE_NAME, "noughts.db"].into_iter().map(|name| path.join(name));
    let path = within.find(|file| file.exists()).unwrap_or(path.into());
    anyhow::ensure!(
        !path.is_dir(),
        "{} holds no games. Give --db the directory that --out named, or a daemon's database",
        path.display()
    );
    let database = Database::open(&path, OpenMode::Read)
        .and_then(Database::upgraded)
        .map_err(|error| error.with_advice(super::DbArg::ADVICE))?;
    let stored = database.game(id)?.with_context(|| {
        format!(
            "{} has no finished game {id}. Check the id, or name the game's database with --db or its daemon with --connect",
            path.display()
        )
    })?;
    let terms = database.terms_of(&stored.game)?;
    Ok((stored.game.record, stored.game.given, terms))
}

fn ask_daemon(address: SocketAddr, id: GameId, room: Option<Name>) -> anyhow::Result<GameRecord> {
    let asking = async {
        let mut client = Client::connect_as_bot(address).await?;
        client.request(&Command::Record(id, room)).await?;
        client.next_event().await
    };
    let answer = block_on(async { tokio::time::timeout(CONNECT_TIME, asking).await })?;
    let advice = "Check the address in --connect, and that the daemon is running";
    match answer
        .map_err(|_| anyhow!("{address} did not answer within {CONNECT_TIME:?}. {advice}"))?
    {
        Ok(Event::Record(record)) => Ok(*record),
        Ok(_) => bail!("that game has rules that this version does not know. Upgrade noughts"),
        Err(ClientError::Refused(refusal)) if refusal.code == ErrorCode::NotFound => {
            bail!(
                "{address} has no finished game {id}. If the game is still running, wait until it ends. For a game in a room, add --room NAME"
            )
        }
        Err(error) => bail!("cannot get the game from {address}: {error}. {advice}"),
    }
}
