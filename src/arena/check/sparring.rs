//! The program under test, and an opponent whose moves the checker picks.

use std::net::SocketAddr;
use std::time::Duration;

use super::CheckConfig;
use crate::arena::bot::connect;
use crate::arena::bridge::{Bridge, Played};
use crate::arena::error::ProgramError;
use crate::arena::program::Engine;
use crate::client::{Client, ClientError};
use crate::model::{GameOptions, Level, PlayOptions};
use crate::protocol::{Command, Event};
use crate::rules::{Cell, Game, Mark};

/// How long `hard` thinks against a program.
pub const HOUSE_THINK: Duration = Duration::from_millis(10);

pub struct Sparring {
    pub bridge: Bridge,
    opponent: Client,
    options: GameOptions,
    has_played: bool,
    /// The program's side in the latest game.
    pub side: Mark,
    /// How long the opponent waits before each move.
    pub pause: Duration,
}

impl Sparring {
    pub async fn new(address: SocketAddr, config: &CheckConfig) -> Result<Sparring, ClientError> {
        let client = connect(address).await?;
        let engine = Engine::new(config.engine.clone(), client.name().clone());
        let mut bridge = Bridge::new(client, engine);
        bridge.is_exacting = true;
        let (opponent, options) = (connect(address).await?, config.options.clone());
        Ok(Sparring {
            bridge,
            opponent,
            options,
            has_played: false,
            side: Mark::X,
            pause: Duration::ZERO,
        })
    }

    fn options(&self, side: Mark) -> Box<PlayOptions> {
        // The opponent's name is a room that no other sparring uses.
        let room = Some(self.opponent.name().clone());
        Box::new(PlayOptions { side: Some(side), room, ..self.options.clone().into() })
    }

    async fn seat(&mut self, side: Mark, choice: Command) -> Result<(), ProgramError> {
        self.side = side;
        if std::mem::replace(&mut self.has_played, true) {
            self.bridge.settle().await?;
        }
        self.bridge.ask_for_game(&choice, Some(self.options.setup)).await
    }

    /// Plays one game with the program on `side`, against the moves that `choose` picks.
    pub async fn against(
        &mut self,
        side: Mark,
        mut choose: impl FnMut(&Game) -> Option<Cell>,
    ) -> Result<Played, ProgramError> {
        self.seat(side, Command::Play(self.options(side))).await?;
        let choice = Command::Play(self.options(side.opponent()));
        let Sparring { bridge, opponent, pause, .. } = self;
        let opposing = async {
            opponent.send(&choice).await?;
            let mut game = Game::default();
            loop {
                match opponent.next_event().await? {
                    Event::Start(start) => {
                        game = Game::replay(start.setup, &start.moves).unwrap_or_default()
                    }
                    Event::Moved(_, cell) => game.play(cell).unwrap_or_default(),
                    Event::Turn(_) => {
                        if !pause.is_zero() {
                            tokio::time::sleep(*pause).await;
                        }
                        opponent
                            .send(&choose(&game).map_or(Command::Resign(None), Command::move_to))
                            .await?;
                    }
                    Event::Result(_) => return Ok(()),
                    _ => {}
                }
            }
        };
        Ok(tokio::try_join!(bridge.play(), opposing)?.0)
    }

    pub async fn against_house(
        &mut self,
        side: Mark,
        level: Level,
        seed: u64,
    ) -> Result<Played, ProgramError> {
        let options =
            PlayOptions { seed: Some(seed), think: Some(HOUSE_THINK), ..*self.options(side) };
        self.seat(side, Command::Bot(level, Box::new(options))).await?;
        self.bridge.play().await
    }
}
