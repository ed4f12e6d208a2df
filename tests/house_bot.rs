//! The house bots, as a user of the library calls them.

use std::time::Duration;

use noughts::ai::HouseBot;
use noughts::model::Level;
use noughts::rules::{Game, Setup};

#[test]
fn a_house_bot_has_a_legal_move_unless_its_level_cannot_play_the_game() {
    let game = Game::new(Setup::ULTIMATE);
    let mut hard = HouseBot::new(Level::Hard, 1).with_think_time(Duration::ZERO);
    assert!(game.is_legal(hard.choose_move(&game).unwrap()));
    assert_eq!(hard.choose_move(&"XXX/OO-/---".parse().unwrap()), None);
    assert_eq!(HouseBot::new(Level::Perfect, 1).choose_move(&game), None);
}

#[test]
fn the_seed_decides_a_bots_moves() {
    let moves = |seed| {
        let (mut bot, mut game) = (HouseBot::new(Level::Random, seed), Game::new(Setup::ULTIMATE));
        while let Some(cell) = bot.choose_move(&game) {
            game.play(cell).unwrap();
        }
        game.moves().to_vec()
    };
    assert_eq!(moves(1), moves(1));
    assert_ne!(moves(1), moves(1000));
}
