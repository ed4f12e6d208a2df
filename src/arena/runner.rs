//! `noughts bot`: one program, game after game, on any daemon.

use std::net::SocketAddr;

use super::bridge::Bridge;
pub use super::bridge::Played;
use super::engine::{Engine, EngineSpec};
use super::trouble::Trouble;
use crate::client::{Client, ClientError};
use crate::model::Name;
use crate::protocol::{Command, Mode};
use crate::rules::Setup;

pub struct Errand {
    pub address: SocketAddr,
    pub engine: EngineSpec,
    pub name: Option<Name>,
    pub choice: Command,
    /// The game, where it is known beforehand.
    pub setup: Option<Setup>,
    /// `None` plays on until it is stopped.
    pub games: Option<usize>,
}

/// Connects in bot mode, and out of the way of automatic pairing.
pub(super) async fn dial(address: SocketAddr) -> Result<Client, ClientError> {
    let mut client = Client::connect(address).await?;
    client.request(&Command::Mode(Mode::Bot)).await?;
    client.request(&Command::Leave).await?;
    Ok(client)
}

/// Plays the games, telling `report` of each.
pub async fn run(
    errand: Errand,
    mut report: impl FnMut(&Played),
    warn: fn(&str),
) -> Result<(), Trouble> {
    let mut client = dial(errand.address).await?;
    if let Some(name) = &errand.name {
        client.request(&Command::Name(name.clone())).await?;
    }
    let name = errand.name.unwrap_or_else(|| client.name().clone());
    let mut bridge = Bridge::new(client, Engine::new(errand.engine, name));
    bridge.warn = warn;
    let mut choice = errand.choice;
    for _ in 0..errand.games.unwrap_or(usize::MAX) {
        bridge.ask_for_game(&std::mem::replace(&mut choice, Command::Again), errand.setup).await?;
        report(&bridge.play().await?);
        match bridge.settle().await {
            // Hanging up after a result is the program's right.
            Err(Trouble::Exited) => break,
            other => other?,
        }
    }
    bridge.engine.retire().await;
    Ok(())
}
