//! `noughts bot`: one program, game after game, on any daemon, through dropped links and restarts.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use super::bridge::Bridge;
pub use super::bridge::{Ended, Played};
use super::engine::{Engine, EngineSpec};
use super::trouble::Trouble;
use crate::client::{Client, ClientError};
use crate::model::{Name, Secret};
use crate::protocol::{Command, ErrorCode, Farewell, Mode};
use crate::rules::Setup;

/// The pause between tries to reconnect doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(5)];
const RECONNECTING_TIME: Duration = Duration::from_secs(600);
/// How long the daemon has to greet and log in.
const DIALLING_TIME: Duration = Duration::from_secs(10);

pub struct Errand {
    pub address: SocketAddr,
    pub engine: EngineSpec,
    pub name: Option<Name>,
    /// The key of the account `name`. Without one it plays as a guest.
    pub key: Option<Secret>,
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

/// Plays the games, telling `report` of each ending.
pub async fn run(
    errand: Errand,
    mut report: impl FnMut(&Ended),
    warn: fn(&str),
) -> Result<(), Trouble> {
    let mut engine =
        Engine::new(errand.engine.clone(), errand.name.clone().unwrap_or(Name::guest(0)));
    // Logging in can put it straight back in a game.
    engine.get_ready(errand.setup).await?;
    let mut token = None;
    let mut bridge = Bridge::new(errand.sign_in(&mut token).await?, engine);
    bridge.warn = warn;
    let mut games_left = errand.games.unwrap_or(usize::MAX);
    while games_left > 0 {
        let round = async {
            let choice = if bridge.has_chosen { &Command::Again } else { &errand.choice };
            bridge.ask_for_game(choice, errand.setup).await?;
            let ended = bridge.play_on().await?;
            report(&ended);
            games_left = if let Ended::Game(_) = ended { games_left - 1 } else { 0 };
            bridge.settle().await?;
            Ok(())
        };
        match round.await {
            Ok(()) => {}
            Err(Trouble::HungUp) => break,
            Err(Trouble::Late) => {
                warn(&Trouble::Late.to_string());
                games_left -= 1;
            }
            Err(Trouble::Link(error)) if may_pass(&error) => {
                warn(&format!("{error}; reconnecting"));
                bridge.drop_owed_move().await?;
                bridge.relink(errand.reconnect(&mut token).await?);
            }
            Err(trouble) => return Err(trouble),
        }
    }
    // A guest with a token would otherwise keep its name for a while.
    let _ = bridge.client.send(&Command::Quit).await;
    bridge.engine.retire().await;
    Ok(())
}

/// Whether trying again later may help.
fn may_pass(error: &ClientError) -> bool {
    match error {
        ClientError::Dismissed(farewell) => *farewell != Farewell::Replaced,
        ClientError::Refused(refusal) => refusal.code == ErrorCode::Unavailable,
        ClientError::Protocol(_) => false,
        _ => true,
    }
}

impl Errand {
    async fn reconnect(&self, token: &mut Option<Secret>) -> Result<Client, ClientError> {
        let (began, mut pause) = (Instant::now(), PAUSES[0]);
        loop {
            // At random, so that a class of bots does not come back in step.
            tokio::time::sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
            pause = (pause * 2).min(PAUSES[1]);
            match self.sign_in(token).await {
                Err(error) if may_pass(&error) && began.elapsed() < RECONNECTING_TIME => {}
                other => return other,
            }
        }
    }

    /// Connects as the account, or else as the guest that `token` stands for, or a new one.
    async fn sign_in(&self, token: &mut Option<Secret>) -> Result<Client, ClientError> {
        let signing_in = async {
            let mut client = dial(self.address).await?;
            if let (Some(name), Some(key)) = (&self.name, &self.key) {
                client.request(&Command::Login(name.clone(), key.clone())).await?;
                return Ok(client);
            }
            if let Some(token) = token.clone() {
                match client.request(&Command::Resume(token)).await {
                    Err(ClientError::Refused(_)) => {}
                    other => return other.map(|_| client),
                }
            }
            if let Some(name) = &self.name {
                client.request(&Command::Name(name.clone())).await?;
            }
            *token = Some(client.request(&Command::Token).await?.parse()?);
            Ok(client)
        };
        tokio::time::timeout(DIALLING_TIME, signing_in).await.map_err(std::io::Error::from)?
    }
}
