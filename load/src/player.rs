//! The built-in clients: one that plays at random, and one that only stays connected.

use std::time::Duration;

use rand::Rng;
use rand::seq::IteratorRandom;
use tokio::time::Instant;

use super::accounts::Logins;
use super::fault::{Fault, LoadError};
use super::refereed_client::RefereedClient;
use super::{LoadRun, Preparation};
use crate::client::ClientError;
use crate::model::Name;
use crate::protocol::{Command, ErrorCode, Event, Mode, Verb};

/// How often an idle connection shows that it is alive.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// Holds a connection that does not play.
pub async fn stay_idle(run: &LoadRun) -> Result<(), Fault> {
    let preparation = Preparation(run);
    let Some(mut client) = RefereedClient::open(run, false).await? else { return Ok(()) };
    drop(preparation);
    let pinging = async {
        stand_by(&mut client).await?;
        while listen_until(&mut client, tokio::time::sleep(PING_INTERVAL)).await?.is_some() {
            client.send(Command::Ping(None)).await?;
        }
        Ok(())
    };
    let ending = pinging.await;
    client.finish(ending).await
}

/// Takes the connection of player `index` out of automatic pairing, and logs it in if need be.
pub async fn prepare(client: &mut RefereedClient<'_>, index: usize) -> Result<(), Fault> {
    stand_by(client).await?;
    if let Some(accounts) = &client.run.plan.accounts {
        log_in(accounts, client, index).await?;
        // A test that was killed has left its accounts in their games.
        leave(client).await?;
    }
    Ok(())
}

/// Logs a connection in, or registers its account.
async fn log_in(
    accounts: &Logins,
    client: &mut RefereedClient<'_>,
    index: usize,
) -> Result<(), Fault> {
    if let Some((name, key)) = accounts.of(index) {
        return ask(client, &name, Command::Login(name.clone(), key)).await.map(drop);
    }
    let garbled = |error| Fault::new("garbled", error);
    let name = format!("load-{}-{}", client.run.plan.id, index + 1);
    let name: Name = name.parse().map_err(garbled)?;
    let answer = ask(client, &name, Command::Register(name.clone())).await?;
    let key = answer.split(' ').find_map(|word| word.strip_prefix("key=")).unwrap_or_default();
    accounts.add(index, name, key.parse().map_err(garbled)?);
    Ok(())
}

/// The text of the `OK` to a `LOGIN` or a `REGISTER`.
async fn ask(
    client: &mut RefereedClient<'_>,
    name: &Name,
    command: Command,
) -> Result<String, Fault> {
    let verb = command.verb();
    client.send(command).await?;
    loop {
        match client.hear().await?.1 {
            Event::Ok(answered, text) if answered == verb => return Ok(text),
            // The server may refuse this, so the test stops with an error instead of counting a fault.
            Event::Err(refusal)
                if [ErrorCode::Denied, ErrorCode::Limit].contains(&refusal.code) =>
            {
                return Err(Fault::Ours(match verb {
                    Verb::Login => LoadError::Login(name.clone(), refusal.text),
                    _ => LoadError::Registration(refusal.text),
                }));
            }
            event => drop(expected(event)?),
        }
    }
}

/// Plays until the run is over, or for one game if each has its own connection.
pub async fn play_games(client: &mut RefereedClient<'_>, rng: &mut impl Rng) -> Result<(), Fault> {
    let run = client.run;
    listen_until(client, run.has_begun.cancelled()).await?;
    let mut choice = run.plan.choice.clone();
    while !run.is_over.is_cancelled() {
        client.send(std::mem::replace(&mut choice, Command::Again)).await?;
        play(client, usize::MAX, rng).await?;
        if run.plan.reconnects {
            break;
        }
    }
    Ok(())
}

/// Keeps a connection out of automatic pairing.
async fn stand_by(client: &mut RefereedClient<'_>) -> Result<(), Fault> {
    client.send(Command::Mode(Mode::Bot)).await?;
    leave(client).await
}

async fn leave(client: &mut RefereedClient<'_>) -> Result<(), Fault> {
    client.send(Command::Leave).await?;
    while client.referee.unanswered() > 0 || client.referee.game().is_some() {
        client.hear().await?;
    }
    Ok(())
}

/// Moves at random until a `RESULT`, which it returns. It stops sooner if the run is over, or once
/// it has made `most_moves`.
pub async fn play(
    client: &mut RefereedClient<'_>,
    most_moves: usize,
    rng: &mut impl Rng,
) -> Result<Option<(String, Event)>, Fault> {
    let (run, mut moves) = (client.run, 0);
    let mut owed = client.referee.position_to_move_in().map(|_| Instant::now());
    let mut over = std::pin::pin!(run.is_over.cancelled());
    while moves < most_moves {
        let (line, event) = tokio::select! {
            biased;
            () = &mut over => break,
            intended = run.pacer.next_move(rng), if owed.is_some() => {
                let ready = owed.take().unwrap_or(intended).max(intended);
                if let Some(cell) = client.referee.game().and_then(|(_, game)| game.legal_moves().choose(rng)) {
                    client.send_move(cell, intended, ready).await?;
                }
                continue;
            }
            heard = client.hear() => heard?,
        };
        match expected(event)? {
            Event::Turn(_) => owed = Some(Instant::now()),
            Event::Ok(Verb::Move, _) => moves += 1,
            Event::Result(result) => {
                if !result.ending.reason.is_on_the_board() {
                    // The opponent or the server is at fault, and this connection can go on.
                    client.note(Fault::new("unfinished-game", &line));
                }
                return Ok(Some((line, Event::Result(result))));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Hears what comes until `signal`, and returns its output unless the run is over first.
async fn listen_until<T>(
    client: &mut RefereedClient<'_>,
    signal: impl Future<Output = T>,
) -> Result<Option<T>, Fault> {
    let mut signal = std::pin::pin!(client.run.is_over.run_until_cancelled(signal));
    loop {
        tokio::select! {
            output = &mut signal => return Ok(output),
            heard = client.hear() => drop(expected(heard?.1)?),
        }
    }
}

/// Turns an `ERR` or a `BYE` into an error, and returns any other event.
pub fn expected(event: Event) -> Result<Event, ClientError> {
    match event {
        Event::Err(refusal) => Err(ClientError::Refused(refusal)),
        Event::Bye(farewell) => Err(ClientError::Dismissed(farewell)),
        other => Ok(other),
    }
}
