//! `noughts bot`: one program, game after game, on any daemon, through dropped links and restarts.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::bridge::{Bridge, Ended};
use super::error::ProgramError;
use super::program::{Engine, EngineSpec};
use crate::client::{Client, ClientError};
use crate::model::{Name, Secret};
use crate::protocol::{Command, ErrorCode, Farewell, Start};
use crate::rules::Setup;

/// The pause between tries to reconnect doubles from the first of these to the second.
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(5);
const RECONNECTING_TIME: Duration = Duration::from_secs(600);
/// How long the daemon has to greet and log in.
const CONNECTING_TIME: Duration = Duration::from_secs(10);
/// How long it has to finish that, or to say goodbye, once the user wants to stop.
const PARTING_TIME: Duration = Duration::from_secs(2);

pub struct BotConfig {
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

/// Plays the games until `stop`, telling `report` of each ending.
pub async fn run(
    config: BotConfig,
    stop: CancellationToken,
    report: impl FnMut(&Ended),
    warn: fn(&str),
) -> Result<(), ProgramError> {
    let name = config.name.clone().unwrap_or(Name::guest(0));
    let mut engine = Engine::new(config.engine.clone(), name);
    // Logging in can put it straight back in a game.
    let Some(ready) = stop.run_until_cancelled(engine.get_ready(config.setup)).await else {
        return Ok(());
    };
    ready?;

    // A guest who has been given a token must get as far as quitting.
    let mut token = None;
    let client = tokio::select! {
        client = config.sign_in(&mut token) => client?,
        () = async { stop.cancelled().await; sleep(PARTING_TIME).await } => return Ok(()),
    };
    let mut bridge = Bridge::new(client, engine);
    bridge.warn = warn;
    let outcome = stop.run_until_cancelled(config.play(&mut bridge, token, report)).await;

    // An account keeps its seat for the next run, but a guest's token ends with this process.
    let is_done = matches!(outcome, Some(Ok(())));
    if is_done || config.key.is_none() {
        let _ = timeout(config.longest_answer(), quit(&mut bridge.client)).await;
    }
    if is_done {
        bridge.engine.retire().await;
    }
    outcome.unwrap_or(Ok(()))
}

/// Waits for the server to close, as closing first could make it drop the `QUIT` unread.
async fn quit(client: &mut Client) -> Result<(), ClientError> {
    client.send(&Command::Quit).await?;
    while !client.next_line().await?.starts_with("BYE") {}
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

/// Spans connections, so that a server which greets and then dismisses is not tried ever faster.
struct Backoff {
    began: Instant,
    last_try: Instant,
    pause: Duration,
}

impl Backoff {
    fn new() -> Backoff {
        Backoff { began: Instant::now(), last_try: Instant::now(), pause: MIN_PAUSE }
    }

    /// Whether the last connection has lasted.
    fn has_recovered(&self) -> bool {
        self.last_try.elapsed() > MAX_PAUSE
    }

    async fn wait(&mut self) {
        // At random, so that a class of bots does not come back in step.
        sleep(self.pause.mul_f64(rand::random_range(0.5..1.0))).await;
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        self.last_try = Instant::now();
    }
}

impl BotConfig {
    async fn play(
        &self,
        bridge: &mut Bridge,
        mut token: Option<Secret>,
        mut report: impl FnMut(&Ended),
    ) -> Result<(), ProgramError> {
        let mut games_left = self.games.unwrap_or(usize::MAX);
        let mut backoff = Backoff::new();
        while games_left > 0 {
            let round = async {
                let choice = if bridge.has_chosen { &Command::Again } else { &self.choice };
                bridge.ask_for_game(choice, self.setup).await?;
                let ended = bridge.relay().await?;
                report(&ended);
                match &ended {
                    Ended::Game(played) => {
                        if self.has_asked_for(&played.start) {
                            games_left -= 1;
                        } else {
                            (bridge.warn)(
                                "that game was left from an earlier run, and is not counted",
                            );
                        }
                        bridge.judge(played).await?;
                    }
                    Ended::Tournament(..) => games_left = 0,
                }
                bridge.settle().await
            };
            match round.await {
                Ok(()) => {}
                Err(ProgramError::HungUp) => break,
                Err(ProgramError::Late) => (bridge.warn)(&ProgramError::Late.to_string()),
                Err(ProgramError::Client(_)) if games_left == 0 => {}
                Err(ProgramError::Client(error)) if may_pass(&error) => {
                    (bridge.warn)(&format!("{error}; reconnecting"));
                    bridge.drop_owed_move().await?;
                    if backoff.has_recovered() {
                        backoff = Backoff::new();
                    }
                    bridge.relink(self.reconnect(&mut token, &mut backoff, error).await?);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A seat that is taken back may be in a game that another command line chose.
    fn has_asked_for(&self, start: &Start) -> bool {
        let wants_house = matches!(self.choice, Command::Bot(..));
        !start.resumed
            || matches!(self.choice, Command::Enter(_)) && start.opponent.is_house()
            || (self.setup.is_none_or(|setup| setup == start.setup)
                && wants_house == start.opponent.is_house())
    }

    /// A command waits for a house bot's move.
    fn longest_answer(&self) -> Duration {
        match &self.choice {
            Command::Bot(_, options) => PARTING_TIME + options.think.unwrap_or_default(),
            _ => PARTING_TIME,
        }
    }

    async fn reconnect(
        &self,
        token: &mut Option<Secret>,
        backoff: &mut Backoff,
        mut error: ClientError,
    ) -> Result<Client, ClientError> {
        while may_pass(&error) && backoff.began.elapsed() < RECONNECTING_TIME {
            backoff.wait().await;
            match self.sign_in(token).await {
                Ok(client) => return Ok(client),
                Err(newer) => error = newer,
            }
        }
        Err(error)
    }

    /// Connects as the account, or else as the guest that `token` stands for, or a new one.
    async fn sign_in(&self, token: &mut Option<Secret>) -> Result<Client, ClientError> {
        let signing_in = async {
            let mut client = Client::connect_as_bot(self.address).await?;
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
            *token = match client.request(&Command::Token).await {
                // It can play without one.
                Err(ClientError::Refused(_)) => None,
                answer => answer?.split(' ').next().and_then(|word| word.parse().ok()),
            };
            Ok(client)
        };
        timeout(CONNECTING_TIME, signing_in).await.map_err(std::io::Error::from)?
    }
}
