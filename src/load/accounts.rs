//! The accounts that a test's connections play under.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::fault::{Fault, LoadError};
use super::player;
use super::refereed_client::RefereedClient;
use crate::model::{Name, Secret};
use crate::protocol::{Command, ErrorCode, Event, Verb};

/// The name and the key of each connection's account. They outlast a run, so that a repeat
/// registers nothing.
#[derive(Default)]
pub struct Accounts(Mutex<HashMap<usize, (Name, Secret)>>);

impl Accounts {
    /// Accounts that exist.
    pub fn given(accounts: Vec<(Name, Secret)>) -> Accounts {
        Accounts(Mutex::new(accounts.into_iter().enumerate().collect()))
    }

    fn known(&self) -> MutexGuard<'_, HashMap<usize, (Name, Secret)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// That of connection `index`, once it has one.
    pub(super) fn of(&self, index: usize) -> Option<(Name, Secret)> {
        self.known().get(&index).cloned()
    }

    /// Logs a connection in, or registers its account.
    pub(super) async fn log_in(
        &self,
        client: &mut RefereedClient<'_>,
        index: usize,
    ) -> Result<(), Fault> {
        if let Some((name, key)) = self.of(index) {
            return ask(client, &name, Command::Login(name.clone(), key)).await.map(drop);
        }
        let garbled = |error| Fault::new("garbled", error);
        let name = format!("load-{}-{}", client.run.plan.id, index + 1);
        let name: Name = name.parse().map_err(garbled)?;
        let answer = ask(client, &name, Command::Register(name.clone())).await?;
        let key = answer.split(' ').find_map(|word| word.strip_prefix("key=")).unwrap_or_default();
        self.known().insert(index, (name, key.parse().map_err(garbled)?));
        Ok(())
    }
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
            // The server is within its rights, so the test cannot say anything about it.
            Event::Err(refusal)
                if [ErrorCode::Denied, ErrorCode::Limit].contains(&refusal.code) =>
            {
                return Err(Fault::Ours(match verb {
                    Verb::Login => LoadError::Login(name.clone(), refusal.text),
                    _ => LoadError::Registration(refusal.text),
                }));
            }
            event => drop(player::expected(event)?),
        }
    }
}
