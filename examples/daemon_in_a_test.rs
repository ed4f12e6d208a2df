//! Tests a bot against a daemon that runs inside the test. Usage: `cargo test --example daemon_in_a_test`
//!
//! Copy this file to the `tests` directory of your own crate.

use std::error::Error;

use noughts::client::Client;
use noughts::protocol::{Command, Event, Mode, Standpoint};
use noughts::rules::{Cell, Game};
use noughts::server::{Config, Server};

/// Your bot goes here.
fn choose(game: &Game) -> Cell {
    game.legal_moves().next().expect("a TURN has a legal move")
}

/// Starts a daemon, plays the one game that `choice` asks for, and stops the daemon.
async fn play_one_game(choice: &str) -> Result<Standpoint, Box<dyn Error>> {
    // The daemon takes a free port and writes no file, so tests can run in parallel.
    let server = Server::bind(Config::on_free_port())?;
    let (address, handle) = (server.addresses()[0], server.handle());
    let running = tokio::spawn(server.run());

    let mut client = Client::connect(address).await?;
    client.request(&Command::Mode(Mode::Bot)).await?;
    client.request(&choice.parse()?).await?;
    let mut game = Game::default();
    let result = loop {
        match client.next_event().await? {
            Event::Start(start) => game = Game::replay(start.setup, &start.moves)?,
            Event::Moved(mark, cell) => game.place(mark, cell)?,
            Event::Turn(_) => client.send(&Command::move_to(choose(&game))).await?,
            Event::Err(refusal) => return Err(refusal.into()),
            Event::Result(result) => break result,
            _ => {}
        }
    };

    drop(client);
    handle.shut_down();
    running.await??;
    Ok(result.you)
}

#[tokio::test]
async fn the_first_free_cell_loses_to_perfect_play() -> Result<(), Box<dyn Error>> {
    assert_eq!(play_one_game("BOT perfect side=O").await?, Standpoint::Loss);
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", play_one_game("BOT perfect side=O").await?);
    Ok(())
}
