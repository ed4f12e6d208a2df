//! Names, accounts and tokens, and every other command that the store must answer.

mod answers;
mod registrations;

use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use self::registrations::Registrations;
use super::context::{Context, Handled, refuse};
use super::deadlines::Timer;
use super::ids::{ConnectionId, PlayerId};
use super::player::{Activity, Credential, Pending};
use crate::model::{Name, Secret};
use crate::output::Reply;
use crate::protocol::{ErrorCode, Verb};
use crate::store::api::{Query, QueryId, StoreRequest};

pub use self::answers::SignIn;

/// After this many on one connection, each further try is slowed.
const FREE_FAILED_LOGINS: u8 = 5;
const LOGIN_DELAY: Duration = Duration::from_millis(250);
/// A query outlives a connection that is cut, so the limit of connections does not bound them.
const MAX_QUERIES: usize = 100_000;

/// A command that is with the store.
struct PendingQuery {
    connection: ConnectionId,
    query: Query,
}

pub struct Accounts {
    pending: FxHashMap<QueryId, PendingQuery>,
    last_query: QueryId,
    registrations: Registrations,
    tokens: StdRng,
}

impl Accounts {
    pub fn new(token_seed: [u8; 32]) -> Accounts {
        Accounts {
            pending: FxHashMap::default(),
            last_query: 0,
            registrations: Registrations::default(),
            tokens: StdRng::from_seed(token_seed),
        }
    }

    #[cfg(test)]
    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Whether a key is on its way to somebody, who would never see it if the server stopped now.
    pub fn is_registering(&self) -> bool {
        self.pending.values().any(|pending| matches!(pending.query, Query::Register(_)))
    }

    pub fn rename(&mut self, context: &mut Context, player: PlayerId, name: Name) -> Handled {
        if context.players[player].account().is_some() {
            return refuse(ErrorCode::Denied, "An account keeps its name. LOGIN changes accounts.");
        }
        context.ensure_not_entrant(player)?;
        if !context.settings.has_store {
            return rename_guest(context, player, name);
        }
        ensure_name_is_free(context, player, &name)?;
        self.ask(context, player, Query::IsReserved(name))
    }

    pub fn register(&mut self, context: &mut Context, player: PlayerId, name: Name) -> Handled {
        self.ensure_may_ask(context)?;
        context.ensure_open()?;
        if !context.settings.allows_registration {
            let text = "This server's operator makes its accounts. Ask for a key and LOGIN, or play as a guest.";
            return refuse(ErrorCode::Denied, text);
        }
        ensure_may_change_account(context, player)?;
        if name.is_guest() {
            return refuse(
                ErrorCode::NameTaken,
                "Names that start with guest- are for guests. Pick another.",
            );
        }
        ensure_name_is_free(context, player, &name)?;
        if let Some(connection) = context.players[player].connection() {
            self.registrations.count(connection.rate_limit_key, context.now)?;
        }
        self.ask(context, player, Query::Register(name))
    }

    pub fn log_in(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        name: Name,
        key: &Secret,
    ) -> Handled {
        self.ensure_may_ask(context)?;
        if context.players[player].account() != Some(&name) {
            ensure_may_change_account(context, player)?;
        }
        let failures =
            context.players[player].connection().map_or(0, |connection| connection.failed_logins);
        let id = self.add(context, player, Query::Login(name, key.digest()));
        if failures >= FREE_FAILED_LOGINS {
            context.deadlines.set(Timer::Login(id), context.now + LOGIN_DELAY);
        } else {
            self.dispatch(context, id);
        }
        Ok(())
    }

    pub fn give_token(&mut self, context: &mut Context, player: PlayerId) -> Handled {
        let token = match context.players[player].credential() {
            Credential::Account => {
                return refuse(
                    ErrorCode::Denied,
                    "An account needs no token. Come back with LOGIN.",
                );
            }
            Credential::Token(token) => token.clone(),
            Credential::None => Secret::from_random(self.tokens.random()),
        };
        context.accept(player, Reply::Token(token.clone()));
        context.players.set_credential(player, Credential::Token(token));
        Ok(())
    }

    /// Puts a player's query to the store. Their next command waits for the answer.
    pub fn ask(&mut self, context: &mut Context, player: PlayerId, query: Query) -> Handled {
        self.ensure_may_ask(context)?;
        let id = self.add(context, player, query);
        self.dispatch(context, id);
        Ok(())
    }

    pub fn dispatch(&self, context: &mut Context, id: QueryId) {
        if let Some(pending) = self.pending.get(&id) {
            context.store(|| StoreRequest::Ask(id, Box::new(pending.query.clone())));
        }
    }

    fn ensure_may_ask(&self, context: &Context) -> Handled {
        if self.pending.len() >= MAX_QUERIES {
            return refuse(ErrorCode::Unavailable, "The store is too far behind. Try again later.");
        }
        context.ensure_store()
    }

    fn add(&mut self, context: &mut Context, player: PlayerId, query: Query) -> QueryId {
        self.last_query += 1;
        if let Some(connection) = context.players[player].connection_mut() {
            connection.pending = Some(Pending::Query);
            self.pending.insert(self.last_query, PendingQuery { connection: connection.id, query });
        }
        self.last_query
    }
}

/// What an account has under way is in its name, so it must have nothing in order to change it.
fn ensure_may_change_account(context: &Context, player: PlayerId) -> Handled {
    let is_account = context.players[player].account().is_some();
    if is_account
        && matches!(context.players[player].activity(), Activity::Queued | Activity::Playing(_))
    {
        return refuse(ErrorCode::InGame, "LEAVE first, and then change accounts.");
    }
    context.ensure_not_entrant(player)
}

fn ensure_name_is_free(context: &Context, player: PlayerId, name: &Name) -> Handled {
    if name.is_house() || context.players.named(name).is_some_and(|holder| holder != player) {
        return refuse(ErrorCode::NameTaken, format!("{name} is taken. Pick another name."));
    }
    Ok(())
}

/// Gives a guest a name that no account has.
fn rename_guest(context: &mut Context, player: PlayerId, name: Name) -> Handled {
    ensure_name_is_free(context, player, &name)?;
    context.accept(player, Reply::Named(Verb::Name, name.clone()));
    context.rename(player, name);
    Ok(())
}
