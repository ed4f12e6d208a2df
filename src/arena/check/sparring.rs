//! The program under test, and an opponent whose moves the checker picks.

use std::net::SocketAddr;
use std::time::Duration;

use super::CheckConfig;
use crate::arena::bridge::{Bridge, Played};
use crate::arena::error::ProgramError;
use crate::arena::program::Engine;
use crate::client::{Client, ClientError};
use crate::model::{GameOptions, Level, Name, PlayOptions};
use crate::protocol::{Command, Event, Tracker};
use crate::rules::{Cell, Game, Mark};
use crate::server::{Handle, InProcessClient};

/// How long `hard` thinks against a program.
pub const HOUSE_THINK: Duration = Duration::from_millis(10);

/// The checker's own daemon.
pub struct Daemon {
    pub address: SocketAddr,
    pub handle: Handle,
}

pub struct Sparring {
    pub bridge: Bridge,
    opponent: InProcessClient,
    /// One that no other sparring uses.
    room: Name,
    options: GameOptions,
    has_played: bool,
    /// The program's side in the latest game.
    pub side: Mark,
    /// How long the opponent waits before each move.
    pub pause: Duration,
}

impl Sparring {
    pub async fn new(daemon: &Daemon, config: &CheckConfig) -> Result<Sparring, ClientError> {
        let client = Client::connect_as_bot(daemon.address).await?;
        let name = client.name().clone();
        let mut bridge = Bridge::new(client, Engine::new(config.engine.clone(), name.clone()));
        bridge.is_exacting = true;
        Ok(Sparring {
            bridge,
            opponent: daemon.handle.connect_in_process(),
            room: name,
            options: config.options.clone(),
            has_played: false,
            side: Mark::X,
            pause: Duration::ZERO,
        })
    }

    /// Plays one game with the program on `side`, against the moves that `choose` picks.
    pub async fn against(
        &mut self,
        side: Mark,
        mut choose: impl FnMut(&Game) -> Option<Cell>,
    ) -> Result<Played, ProgramError> {
        self.seat(side, Command::Play(self.options(side))).await?;
        self.opponent.send(Command::Play(self.options(side.opponent())));
        let Sparring { bridge, opponent, pause, .. } = self;
        let opposing = async {
            let mut tracker = Tracker::default();
            loop {
                let event = opponent.next_event().await.ok_or(ClientError::Closed)?;
                // A game that cannot be followed has no position, and is resigned.
                let _ = tracker.follow(&event);
                match event {
                    Event::Turn(_) => {
                        if !pause.is_zero() {
                            tokio::time::sleep(*pause).await;
                        }
                        let cell = tracker.position().and_then(&mut choose);
                        opponent.send(cell.map_or(Command::Resign(None), Command::move_to));
                    }
                    Event::Result(_) => return Ok(()),
                    _ => {}
                }
            }
        };
        let (played, ()) = tokio::try_join!(bridge.play(), opposing)?;
        Ok(played)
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

    fn options(&self, side: Mark) -> Box<PlayOptions> {
        let room = Some(self.room.clone());
        Box::new(PlayOptions { side: Some(side), room, ..self.options.clone().into() })
    }

    async fn seat(&mut self, side: Mark, choice: Command) -> Result<(), ProgramError> {
        self.side = side;
        if self.has_played {
            self.bridge.settle().await?;
        }
        self.has_played = true;
        self.bridge.ask_for_game(&choice, Some(self.options.setup)).await
    }
}
