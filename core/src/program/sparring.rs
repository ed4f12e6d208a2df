//! A program against an opponent whose moves we choose. `check`, `review` and a run's trials all play so.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;

use super::Program;
use super::hub_link::{HubLink, HubRelay, start_hub};
use super::relay::{Played, RelayError};
use crate::client::ClientError;
use crate::model::{GameOptions, Level, Name, PlayOptions};
use crate::protocol::{Command, Event, Tracker};
use crate::rules::{Cell, Game, Mark};

/// Whom a program plays in a game that does not count.
pub enum Opponent<'a> {
    /// Waits for `pause` in each turn, and then plays what `choose` picks. It resigns on `None`.
    Scripted {
        pause: Duration,
        choose: &'a mut dyn FnMut(&Game) -> Option<Cell>,
    },
    House {
        level: Level,
        seed: u64,
        think: Duration,
    },
}

impl<'a> Opponent<'a> {
    /// An opponent that plays what `choose` picks, at once.
    pub fn scripted(choose: &'a mut dyn FnMut(&Game) -> Option<Cell>) -> Opponent<'a> {
        Opponent::Scripted { pause: Duration::ZERO, choose }
    }
}

impl HubRelay {
    /// Plays one game with the program on `side`. The game has a room, which keeps it off the page.
    #[inline(never)]
    pub fn spar<'a, 'o: 'a>(
        &'a mut self,
        options: &'a GameOptions,
        side: Mark,
        opponent: Opponent<'o>,
    ) -> LocalBoxFuture<'a, Result<Played, RelayError>> {
        Box::pin(self.play_against(options, side, opponent))
    }

    async fn play_against(
        &mut self,
        options: &GameOptions,
        side: Mark,
        opponent: Opponent<'_>,
    ) -> Result<Played, RelayError> {
        self.settle().await?;
        self.prepare(options, side).await?;
        match opponent {
            Opponent::House { level, seed, think } => {
                let (side, seed, think) = (Some(side), Some(seed), Some(think));
                let options = PlayOptions { side, seed, think, ..options.clone().into() };
                self.request(&Command::Bot(level, Box::new(options))).await?;
                self.play().await
            }
            Opponent::Scripted { pause, choose } => {
                let link = self.link.start_game(&self.process.name, options, side).await?;
                Ok(tokio::try_join!(self.play(), follow_script(link, pause, choose))?.0)
            }
        }
    }
}

impl HubLink {
    /// Starts a game in which this link plays `side` as `name`, and returns the opponent's link.
    async fn start_game(
        &self,
        name: &Name,
        options: &GameOptions,
        side: Mark,
    ) -> Result<HubLink, ClientError> {
        let (link, opponent): (_, Name) = (HubLink::open(&self.hub).await, "opponent".parse()?);
        let (mut clients, mut names) =
            ([&self.client, &link.client], [name.clone(), opponent.clone()]);
        clients.rotate_left(side.index());
        names.rotate_left(side.index());
        self.hub
            .start_game(clients, names, options.clone(), Some(opponent), None)
            .ok_or(ClientError::Closed)?;
        Ok(link)
    }
}

/// The lines that `program` would read to make the move after the opening of `options`. The program is not run.
pub async fn input_until_turn(program: &Program, options: &GameOptions) -> anyhow::Result<String> {
    let (game, name) = (options.start()?, Name::guest(1));
    let mut link = HubLink::open(&start_hub()?).await;
    let _opponent = link.start_game(&name, options, Mark::BOTH[game.moves().len() % 2]).await?;
    let mut events = vec![Event::Hello(name)];
    while !matches!(events.last(), Some(Event::Turn(_) | Event::Result(_))) {
        events.push(link.next_event().await?);
    }
    Ok(program.dialect.translator().input(program, &events, &game))
}

async fn follow_script(
    mut link: HubLink,
    pause: Duration,
    choose: &mut dyn FnMut(&Game) -> Option<Cell>,
) -> Result<(), RelayError> {
    let mut tracker = Tracker::default();
    loop {
        let event = link.next_event().await?;
        // A game that cannot be followed has no position, and is resigned.
        let _ = tracker.follow(&event);
        match event {
            Event::Turn(_) => {
                if !pause.is_zero() {
                    tokio::time::sleep(pause).await;
                }
                let cell = tracker.position().and_then(&mut *choose);
                link.client.send(cell.map_or(Command::Resign(None), Command::move_to));
            }
            Event::Result(_) => return Ok(()),
            _ => {}
        }
    }
}
