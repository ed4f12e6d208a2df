//! Plays ten games at random. Usage: `cargo run --example bot [HOST [PORT [CHOICE]]]`
//!
//! CHOICE is any command that gets a game, such as "PLAY room=den". The default is "BOT".

use noughts::client::Client;
use noughts::protocol::{Command, Event, Mode};
use noughts::rules::{Cell, Game};
use rand::seq::IteratorRandom;

/// Your bot goes here.
fn choose(game: &Game) -> Option<Cell> {
    game.legal_moves().choose(&mut rand::rng())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let argument = |n, default: &str| std::env::args().nth(n).unwrap_or(default.into());
    let mut client =
        Client::connect((argument(1, "localhost"), argument(2, "3333").parse()?)).await?;
    client.request(&Command::Mode(Mode::Bot)).await?;
    client.request(&argument(3, "BOT").parse()?).await?;
    let (mut game, mut games) = (Game::default(), 0);
    loop {
        match client.next_event().await? {
            Event::Start(start) => game = Game::replay(start.setup, &start.moves)?,
            Event::Moved(mark, cell) => game.place(mark, cell)?,
            Event::Turn(_) => {
                let cell = choose(&game).expect("a TURN has a legal move");
                client.send(&Command::move_to(cell)).await?;
            }
            Event::Result(result) => {
                println!("RESULT {result}");
                games += 1;
                client.send(if games < 10 { &Command::Again } else { &Command::Quit }).await?;
            }
            Event::Err(refusal) => return Err(refusal.into()),
            Event::Bye(_) => return Ok(()),
            _ => {}
        }
    }
}
