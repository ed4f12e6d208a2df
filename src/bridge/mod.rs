//! `noughts bot`: a program on any daemon. The bridge logs in, chooses each game and reconnects.

mod key;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use self::key::find_key;
use crate::client::{Client, ClientError};
use crate::failure::{Failure, FailureKind};
use crate::model::{Name, Secret};
use crate::program::{Link, Played, Process, Program, Relay, RelayError, RelayStep};
use crate::protocol::{Command, ErrorCode, Farewell, Start};
use crate::rules::Setup;

/// The pause between attempts to reconnect doubles from `MIN_PAUSE` to `MAX_PAUSE`.
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(5);
const RECONNECTING_TIME: Duration = Duration::from_secs(600);
/// How long the daemon has to greet us and log us in.
const CONNECTING_TIME: Duration = Duration::from_secs(10);
/// How long the daemon has to finish a login, or to say goodbye, once the user wants to stop.
const PARTING_TIME: Duration = Duration::from_secs(2);

/// What `noughts bot` has been asked to do.
pub struct BridgeConfig {
    pub address: SocketAddr,
    pub program: Program,
    pub name: Option<Name>,
    /// The key of the account `name`. Without a key, the program plays as a guest.
    pub key: Option<Secret>,
    /// The command that asks for a game.
    pub choice: Command,
    /// The game, where it is known beforehand.
    pub setup: Option<Setup>,
    /// With `None`, the program plays until it is stopped.
    pub games: Option<usize>,
}

/// What has come to an end.
pub enum Ended {
    Game(Box<Played>),
    /// The tournament's name, and the program's place in it.
    Tournament(Name, usize),
}

/// What the daemon has made of our choice.
#[derive(Clone, Copy, PartialEq)]
enum Acceptance {
    /// The daemon has not accepted it yet. A `FINISHED` with this place has come, which may be of
    /// an earlier tournament with the same name.
    Pending { early_place: Option<usize> },
    /// The daemon has given us a game, or accepted the choice on an earlier connection.
    Earlier,
    /// The daemon has accepted it on this connection, so `AGAIN` repeats it.
    Current,
}

struct Bridge {
    config: BridgeConfig,
    relay: Relay<Option<Client>>,
    /// Lets a guest take its seat back.
    token: Option<Secret>,
    acceptance: Acceptance,
}

/// Plays the games until `stop`, and tells `report` of each ending.
pub async fn run(
    config: BridgeConfig,
    stop: CancellationToken,
    report: impl FnMut(&Ended),
    warn: fn(&str),
) -> Result<(), RelayError> {
    let name = config.name.clone().unwrap_or(Name::guest(0));
    let mut relay = Relay::new(None, Process::new(config.program.clone(), name));
    relay.warn = warn;
    // Logging in can put the program straight back in a game.
    let Some(ready) = stop.run_until_cancelled(relay.get_ready(config.setup)).await else {
        return Ok(());
    };
    ready?;

    // A guest who has been given a token must get as far as quitting.
    let acceptance = Acceptance::Pending { early_place: None };
    let mut bridge = Bridge { config, relay, token: None, acceptance };
    tokio::select! {
        connected = bridge.connect() => connected?,
        () = async { stop.cancelled().await; sleep(PARTING_TIME).await } => return Ok(()),
    };
    let outcome = stop.run_until_cancelled(bridge.play(report)).await;

    // An account keeps its seat for the next run, but a guest's token ends with this process.
    let is_done = matches!(outcome, Some(Ok(())));
    if is_done || bridge.config.key.is_none() {
        let _ = timeout(bridge.config.longest_answer(), bridge.quit()).await;
    }
    if is_done {
        bridge.relay.retire().await;
    }
    outcome.unwrap_or(Ok(()))
}

impl Bridge {
    async fn play(&mut self, mut report: impl FnMut(&Ended)) -> Result<(), RelayError> {
        let warn = self.relay.warn;
        let mut games_left = self.config.games.unwrap_or(usize::MAX);
        let mut backoff = Backoff::new();
        while games_left > 0 {
            let round = async {
                let ended = self.play_next().await?;
                report(&ended);
                match &ended {
                    Ended::Game(played) => {
                        if self.config.has_asked_for(&played.start) {
                            games_left -= 1;
                        } else {
                            warn(
                                "that game was left from an earlier run, and is not counted towards --games",
                            );
                        }
                        self.relay.judge(played).await?;
                    }
                    Ended::Tournament(..) => games_left = 0,
                }
                self.relay.settle().await
            };
            match round.await {
                Ok(()) => {}
                Err(RelayError::Program(Failure { kind: FailureKind::HungUp, .. })) => break,
                Err(RelayError::Program(Failure { kind: FailureKind::Late, cause, .. })) => {
                    warn(&cause)
                }
                Err(RelayError::Link(_)) if games_left == 0 => {}
                Err(RelayError::Link(error)) if may_pass(&error) => {
                    warn(&format!("{error}; reconnecting"));
                    self.relay.drop_owed_move().await?;
                    self.reconnect(&mut backoff, error).await?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Asks for a game, and relays until that game or the tournament has ended.
    async fn play_next(&mut self) -> Result<Ended, RelayError> {
        // The program starts before the game is asked for, so that starting costs it no time.
        self.relay.get_ready(self.config.setup).await?;
        let is_repeated = self.acceptance == Acceptance::Current;
        self.relay.request(if is_repeated { &Command::Again } else { &self.config.choice }).await?;

        let entered =
            if let Command::Enter(name) = &self.config.choice { Some(name) } else { None };
        loop {
            match (self.relay.step().await?, self.acceptance) {
                (RelayStep::Ended(played), _) => return Ok(Ended::Game(played)),
                (RelayStep::Began, Acceptance::Pending { .. }) => {
                    self.acceptance = Acceptance::Earlier
                }
                (RelayStep::Answer(Ok(())), acceptance) => {
                    if let (Acceptance::Pending { .. }, Some(news)) =
                        (acceptance, self.config.wait_in_words())
                    {
                        (self.relay.warn)(&news);
                    }
                    self.acceptance = Acceptance::Current;
                }
                (RelayStep::Answer(Err(refusal)), acceptance) => {
                    match (refusal.code, acceptance, entered) {
                        // A seat that has been taken back is as good as the game that was asked for.
                        (ErrorCode::InGame, ..) => {}
                        // The tournament ended while an earlier run was stopped.
                        (
                            ErrorCode::NotFound,
                            Acceptance::Pending { early_place: Some(place) },
                            Some(name),
                        ) => {
                            return Ok(Ended::Tournament(name.clone(), place));
                        }
                        _ => return Err(ClientError::Refused(refusal).into()),
                    }
                }
                (RelayStep::Finished { name, place, line }, acceptance)
                    if entered == Some(&name) =>
                {
                    if let Acceptance::Pending { .. } = acceptance {
                        self.acceptance = Acceptance::Pending { early_place: Some(place) };
                    } else {
                        self.relay.pass_on(&line).await?;
                        return Ok(Ended::Tournament(name, place));
                    }
                }
                (RelayStep::Began | RelayStep::Finished { .. }, _) => {}
            }
        }
    }

    async fn reconnect(
        &mut self,
        backoff: &mut Backoff,
        mut error: ClientError,
    ) -> Result<(), ClientError> {
        if backoff.has_recovered() {
            *backoff = Backoff::new();
        }
        while may_pass(&error) && backoff.began.elapsed() < RECONNECTING_TIME {
            backoff.wait().await;
            match self.connect().await {
                Ok(()) => return Ok(()),
                Err(newer) => error = newer,
            }
        }
        Err(error)
    }

    async fn connect(&mut self) -> Result<(), ClientError> {
        let client =
            timeout(CONNECTING_TIME, self.sign_in()).await.map_err(std::io::Error::from)??;
        self.relay.relink(Some(client));
        if self.acceptance == Acceptance::Current {
            self.acceptance = Acceptance::Earlier;
        }
        Ok(())
    }

    /// Connects as the account, or else as the guest that the token stands for, or else as a new guest.
    async fn sign_in(&mut self) -> Result<Client, ClientError> {
        let mut client = Client::connect_as_bot(self.config.address).await?;
        if let (Some(name), Some(key)) = (&self.config.name, &self.config.key) {
            client.request(&Command::Login(name.clone(), key.clone())).await?;
            return Ok(client);
        }
        if let Some(token) = self.token.clone() {
            match client.request(&Command::Resume(token)).await {
                Err(ClientError::Refused(_)) => {}
                other => return other.map(|_| client),
            }
        }
        if let Some(name) = &self.config.name {
            client.request(&Command::Name(name.clone())).await?;
        }
        self.token = match client.request(&Command::Token).await {
            // A guest can play without a token.
            Err(ClientError::Refused(_)) => None,
            answer => answer?.split(' ').next().and_then(|word| word.parse().ok()),
        };
        Ok(client)
    }

    /// Waits for the server to close, as closing first could make the server drop the `QUIT` unread.
    async fn quit(&mut self) -> Result<(), ClientError> {
        self.relay.request(&Command::Quit).await?;
        while !self.relay.link.next_line().await?.starts_with("BYE") {}
        Ok(())
    }
}

impl BridgeConfig {
    /// A seat that is taken back may be in a game that another command line chose.
    fn has_asked_for(&self, start: &Start) -> bool {
        let wants_house = matches!(self.choice, Command::Bot(..));
        !start.resumed
            || matches!(self.choice, Command::Enter(_)) && start.opponent.is_house()
            || (self.setup.is_none_or(|setup| setup == start.setup)
                && wants_house == start.opponent.is_house())
    }

    /// What the bot waits for once its choice is accepted. A house bot keeps nobody waiting.
    fn wait_in_words(&self) -> Option<String> {
        match &self.choice {
            Command::Enter(name) => Some(format!("entered {name}. Waiting for a game")),
            Command::Play(options) => Some(match &options.room {
                Some(room) => format!("connected. Waiting for an opponent in room {room}"),
                None => "connected. Waiting for an opponent".into(),
            }),
            _ => None,
        }
    }

    /// The daemon answers a command only once its house bot has moved.
    fn longest_answer(&self) -> Duration {
        match &self.choice {
            Command::Bot(_, options) => PARTING_TIME + options.think.unwrap_or_default(),
            _ => PARTING_TIME,
        }
    }
}

/// Whether a later attempt may succeed.
fn may_pass(error: &ClientError) -> bool {
    match error {
        ClientError::Dismissed(farewell) => *farewell != Farewell::Replaced,
        ClientError::Refused(refusal) => refusal.code == ErrorCode::Unavailable,
        ClientError::Protocol(_) => false,
        _ => true,
    }
}

/// The pause outlasts a connection, so that a server which greets and then dismisses us is not tried ever faster.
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
        // The pause is random, so that a class of bots does not come back in step.
        sleep(self.pause.mul_f64(rand::random_range(0.5..1.0))).await;
        self.pause = (self.pause * 2).min(MAX_PAUSE);
        self.last_try = Instant::now();
    }
}
