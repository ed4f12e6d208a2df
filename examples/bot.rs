//! A bot that connects to a daemon over a socket, and plays random moves.
//!
//! To write a bot for `noughts check`, a match or a class, run `noughts new rust mybot` instead.
//!
//! Usage: `cargo run --example bot [HOST [PORT [CHOICE]]]`
//!
//! CHOICE is a command that gets a game, such as "PLAY room=den" or "ENTER cup". The default is "BOT".
//! The bot plays ten games, or with ENTER a whole tournament.

use noughts::client::Client;
use noughts::protocol::{Command, ErrorCode, Event, Mode};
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
    let choice: Command = argument(3, "BOT").parse()?;
    client.request(&choice).await?;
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
                let wants_more = matches!(choice, Command::Enter(_)) || games < 10;
                client.send(if wants_more { &Command::Again } else { &Command::Quit }).await?;
            }
            finished @ Event::Finished { .. } => {
                println!("{finished}");
                return Ok(());
            }
            // The game ended while our move was on its way.
            Event::Err(refusal) if refusal.code == ErrorCode::NoGame => {}
            Event::Err(refusal) => return Err(refusal.into()),
            Event::Bye(_) => return Ok(()),
            _ => {}
        }
    }
}
