//! The game at one keyboard, with no network: two short dialogues over [`Game`].

mod grid;
mod numbers;
mod terminal;

use std::io::{self, ErrorKind};

use crate::ai::HouseBot;
use crate::rules::{Cell, Game, Mark};

/// The style in which the game shows the board and asks for moves.
#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Dialogue {
    /// Ask for a row and a column, and offer another game after each one.
    #[default]
    Grid,
    /// Ask for a cell number, and play one game.
    Numbers,
}

/// What is played, and by whom.
pub struct LocalGame {
    pub start: Game,
    /// The bot plays O.
    pub bot: Option<HouseBot>,
}

impl LocalGame {
    /// Makes the house bot's move, if it is the bot's turn.
    fn play_bot_move(&mut self, game: &mut Game) -> Option<Cell> {
        let bot = self.bot.as_mut().filter(|_| game.next_player() == Some(Mark::O))?;
        let cell = bot.choose_move(game)?;
        game.play(cell).expect("a house bot chooses a legal move");
        Some(cell)
    }
}

/// Runs the dialogue until the players finish or standard input ends.
pub fn play(dialogue: Dialogue, mut local_game: LocalGame) -> io::Result<()> {
    let ending = match dialogue {
        Dialogue::Grid => grid::play(&mut local_game),
        Dialogue::Numbers => numbers::play(&mut local_game),
    };
    match ending {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => terminal::say(""),
        other => other,
    }
}
