//! The handler for commands that the store must answer: names, accounts, records and ratings.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::context::Context;
use super::deadlines::Timer;
use super::ids::{ConnectionId, PlayerId};
use super::player::{Activity, Credential};
use super::presence::{Presence, ensure_not_entered};
use super::{Handled, Moment, personal, tournament};
use crate::model::{GameId, Name, Secret};
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::store::api::{Answer, Query, QueryId, StoreError, StoreRequest};

/// From one address, or one IPv6 network, in each hour.
const MAX_REGISTRATIONS: u32 = 1000;
const REGISTRATION_PERIOD: Duration = Duration::from_secs(3600);
/// After this many on one connection, each further try is slowed.
const FREE_FAILED_LOGINS: u8 = 5;
const LOGIN_DELAY: Duration = Duration::from_millis(250);

/// A query outlives a connection that is cut, so the limit of connections does not bound them.
const MAX_QUERIES: usize = 100_000;

/// A command that is with the store.
struct PendingQuery {
    connection: ConnectionId,
    query: Query,
    /// The room named in a `RECORD`.
    room: Option<Name>,
}

pub struct Accounts {
    pending_queries: BTreeMap<QueryId, PendingQuery>,
    last_ticket: QueryId,
    registrations: HashMap<IpAddr, u32>,
    period_began: Moment,
    tokens: StdRng,
}

/// One client has a whole IPv6 network of this size to itself.
pub fn rate_limit_key(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

impl Accounts {
    pub fn new(token_seed: [u8; 32]) -> Accounts {
        let tokens = StdRng::from_seed(token_seed);
        Accounts {
            pending_queries: BTreeMap::new(),
            last_ticket: 0,
            registrations: HashMap::new(),
            period_began: Moment::ZERO,
            tokens,
        }
    }

    #[cfg(test)]
    pub fn is_waiting(&self) -> bool {
        !self.pending_queries.is_empty()
    }

    /// Whether a key is on its way to somebody, who would never see it if the server stopped now.
    pub fn is_registering(&self) -> bool {
        self.pending_queries.values().any(|pending| matches!(pending.query, Query::Register(_)))
    }

    pub fn rename(&mut self, context: &mut Context, player: PlayerId, name: Name) -> Handled {
        if context.players[player].account().is_some() {
            return Err(Refusal::new(
                ErrorCode::Denied,
                "An account keeps its name. LOGIN changes accounts.",
            ));
        }
        ensure_not_entered(context, player)?;
        if !context.settings.has_store {
            return personal::rename(context, player, name);
        }
        personal::ensure_name_is_free(context, player, &name)?;
        self.ask(context, player, Query::IsRegistered(name))
    }

    pub fn register(&mut self, context: &mut Context, player: PlayerId, name: Name) -> Handled {
        self.ensure_may_ask(context)?;
        context.ensure_open()?;
        ensure_may_change_account(context, player)?;
        if name.is_guest() {
            return Err(Refusal::new(
                ErrorCode::NameTaken,
                "Names that start with guest- are for guests. Pick another.",
            ));
        }
        personal::ensure_name_is_free(context, player, &name)?;
        if context.now >= self.period_began + REGISTRATION_PERIOD {
            (self.registrations, self.period_began) = (HashMap::new(), context.now);
        }
        if self.registrations_by(context, player).is_some_and(|count| *count >= MAX_REGISTRATIONS) {
            let text = format!(
                "One address may register {MAX_REGISTRATIONS} names an hour. Try again later."
            );
            return Err(Refusal::new(ErrorCode::Limit, text));
        }
        self.registrations_by(context, player).into_iter().for_each(|count| *count += 1);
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
        let is_slowed = context
            .players
            .link(player)
            .is_some_and(|link| link.failed_logins >= FREE_FAILED_LOGINS);
        let query_id = self.open(context, player, Query::Login(name, key.digest()), None);
        if is_slowed {
            context.deadlines.set(Timer::Login(query_id), context.now + LOGIN_DELAY);
        } else {
            self.dispatch(context, query_id);
        }
        Ok(())
    }

    pub fn give_token(&mut self, context: &mut Context, player: PlayerId) -> Handled {
        let token = match context.players[player].credential() {
            Credential::Account => {
                return Err(Refusal::new(
                    ErrorCode::Denied,
                    "An account needs no token. Come back with LOGIN.",
                ));
            }
            Credential::Token(token) => token.clone(),
            Credential::None => Secret::from_random(self.tokens.random()),
        };
        context.accept_with(player, Verb::Token, token.reveal().into());
        context.players.set_credential(player, Credential::Token(token));
        Ok(())
    }

    pub fn find_record(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        game: GameId,
        room: Option<Name>,
    ) -> Handled {
        self.ensure_may_ask(context)?;
        let query_id = self.open(
            context,
            player,
            Query::Record(game, context.players[player].account().cloned()),
            room,
        );
        self.dispatch(context, query_id);
        Ok(())
    }

    pub fn ask(&mut self, context: &mut Context, player: PlayerId, query: Query) -> Handled {
        self.ensure_may_ask(context)?;
        let query_id = self.open(context, player, query, None);
        self.dispatch(context, query_id);
        Ok(())
    }

    fn ensure_may_ask(&self, context: &Context) -> Handled {
        if self.pending_queries.len() >= MAX_QUERIES {
            let text = "The store is too far behind. Try again later.";
            return Err(Refusal::new(ErrorCode::Unavailable, text));
        }
        context.ensure_store()
    }

    fn open(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        query: Query,
        room: Option<Name>,
    ) -> QueryId {
        self.last_ticket += 1;
        context.players.link(player).into_iter().for_each(|link| link.is_awaiting = true);
        let pending = context.players[player].connection().map(|connection| PendingQuery {
            connection,
            query,
            room,
        });
        self.pending_queries.extend(pending.map(|pending| (self.last_ticket, pending)));
        self.last_ticket
    }

    pub fn dispatch(&self, context: &mut Context, query_id: QueryId) {
        if let Some(pending) = self.pending_queries.get(&query_id) {
            context.store(|| StoreRequest::Ask(query_id, Box::new(pending.query.clone())));
        }
    }

    /// Answers the command that was waiting for this, if its connection is still there.
    pub fn take_answer(
        &mut self,
        mut presence: Presence,
        query_id: QueryId,
        answer: Result<Answer, StoreError>,
    ) {
        let Some(pending) = self.pending_queries.remove(&query_id) else { return };
        let Some(player) = presence.context.players.behind(pending.connection) else { return };
        presence.context.players.link(player).into_iter().for_each(|link| link.is_awaiting = false);
        if matches!(pending.query, Query::Register(_))
            && !matches!(answer, Ok(Answer::Registered(_)))
        {
            self.registrations_by(presence.context, player)
                .into_iter()
                .for_each(|count| *count = count.saturating_sub(1));
        }
        let failed = |cause| {
            Refusal::new(
                ErrorCode::Unavailable,
                format!("The store is failing ({cause}). Try again later."),
            )
        };
        if let Err(refusal) =
            answer.map_err(failed).and_then(|found| reply(&mut presence, player, pending, found))
        {
            presence.context.refuse(player, refusal);
        }
    }

    fn registrations_by(&mut self, context: &mut Context, player: PlayerId) -> Option<&mut u32> {
        Some(
            self.registrations
                .entry(rate_limit_key(context.players.link(player)?.address))
                .or_default(),
        )
    }
}

/// What an account has under way is in its name, so it must have nothing in order to change it.
fn ensure_may_change_account(context: &Context, player: PlayerId) -> Handled {
    let state = &context.players[player];
    if state.account().is_some()
        && matches!(state.activity, Activity::Waiting | Activity::Playing(_))
    {
        return Err(Refusal::new(ErrorCode::InGame, "LEAVE first, and then change accounts."));
    }
    ensure_not_entered(context, player)
}

fn reply(
    presence: &mut Presence,
    player: PlayerId,
    pending: PendingQuery,
    found: Answer,
) -> Handled {
    let context = &mut *presence.context;
    let not_found = |text: &str| Err(Refusal::new(ErrorCode::NotFound, text));
    let (verb, lines): (Verb, Vec<Event>) = match (pending.query, found) {
        (Query::IsRegistered(name), Answer::Nothing) => {
            return personal::rename(context, player, name);
        }
        (Query::Register(name), Answer::Registered(key)) => {
            let detail = format!("{name} key={}", key.reveal());
            return presence.sign_in(player, name, Verb::Register, detail);
        }
        (Query::IsRegistered(name) | Query::Register(name), _) => {
            return Err(Refusal::new(
                ErrorCode::NameTaken,
                format!("{name} is registered. LOGIN, or pick another name."),
            ));
        }
        (Query::Login(..), Answer::Account(name)) => {
            return presence.sign_in(player, name.clone(), Verb::Login, name.to_string());
        }
        (Query::Login(..), _) => return Err(failed_login(context, player)),
        (Query::Record(..), Answer::Game(game, is_own_account))
            if is_own_account
                || game.room.is_none()
                || game.room == pending.room
                || context.players[player]
                    .has_played(game.record.heading.id, &game.record.heading.names) =>
        {
            (Verb::Record, vec![Event::Record(Box::new(game.record))])
        }
        (Query::Record(..), _) => {
            return not_found("No finished game has that id. For a game in a room, add room=NAME.");
        }
        (query, Answer::Ratings(ratings)) => {
            let verb = if let Query::Top(_) = query { Verb::Top } else { Verb::Rating };
            (verb, ratings.into_iter().map(Box::new).map(Event::Rating).collect())
        }
        (_, Answer::Games(games)) => {
            (Verb::History, games.into_iter().map(Box::new).map(Event::Record).collect())
        }
        (_, Answer::Tournament(record)) => {
            return tournament::show_standings(context, player, &record);
        }
        (Query::Tournament(_), _) => return Err(tournament::no_such_tournament()),
        _ => return not_found("No account has that name. REGISTER makes one."),
    };
    lines.into_iter().for_each(|line| context.tell(player, line));
    context.accept(player, verb);
    Ok(())
}

fn failed_login(context: &mut Context, player: PlayerId) -> Refusal {
    let failures = context.players.link(player).map_or(0, |link| {
        link.failed_logins = link.failed_logins.saturating_add(1);
        link.failed_logins
    });
    if failures > FREE_FAILED_LOGINS {
        Refusal::new(
            ErrorCode::Limit,
            "Too many wrong names or keys, so each try is slowed. Check both.",
        )
    } else {
        Refusal::new(
            ErrorCode::Denied,
            "Wrong name or key. Type LOGIN, your name, and the key that REGISTER gave.",
        )
    }
}
