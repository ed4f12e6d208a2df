//! The desk for commands that the store must answer: names, accounts, records and ratings.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::context::Stage;
use super::deadlines::Timer;
use super::ids::{ConnectionId, PlayerId};
use super::player::{Activity, Credential};
use super::presence::{Presence, ensure_not_entered};
use super::{Handled, Moment, personal, tournament};
use crate::model::{GameId, Name, Secret};
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::store::api::{Failure, Found, Order, Query, Ticket};

/// From one address, or one IPv6 network, in each hour.
const MAX_REGISTRATIONS: u32 = 1000;
const REGISTRATION_PERIOD: Duration = Duration::from_secs(3600);
/// After this many on one connection, each further try is slowed.
const FREE_FAILED_LOGINS: u8 = 5;
const LOGIN_DELAY: Duration = Duration::from_millis(250);

/// A query outlives a connection that is cut, so the limit of connections does not bound them.
const MAX_QUERIES: usize = 100_000;

/// A command that is with the store.
struct Errand {
    connection: ConnectionId,
    query: Query,
    /// The room named in a `RECORD`.
    room: Option<Name>,
}

pub struct Registry {
    errands: BTreeMap<Ticket, Errand>,
    last_ticket: Ticket,
    registrations: HashMap<IpAddr, u32>,
    period_began: Moment,
    tokens: StdRng,
}

/// One party has a whole IPv6 network of this size to itself.
pub fn party_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

impl Registry {
    pub fn new(token_seed: [u8; 32]) -> Registry {
        let tokens = StdRng::from_seed(token_seed);
        Registry {
            errands: BTreeMap::new(),
            last_ticket: 0,
            registrations: HashMap::new(),
            period_began: Moment::ZERO,
            tokens,
        }
    }

    #[cfg(test)]
    pub fn is_waiting(&self) -> bool {
        !self.errands.is_empty()
    }

    /// Whether a key is on its way to somebody, who would never see it if the server stopped now.
    pub fn is_registering(&self) -> bool {
        self.errands.values().any(|errand| matches!(errand.query, Query::Register(_)))
    }

    pub fn rename(&mut self, stage: &mut Stage, player: PlayerId, name: Name) -> Handled {
        if stage.players[player].account().is_some() {
            return Err(Refusal::new(
                ErrorCode::Denied,
                "An account keeps its name. LOGIN changes accounts.",
            ));
        }
        ensure_not_entered(stage, player)?;
        if !stage.settings.has_store {
            return personal::rename(stage, player, name);
        }
        personal::ensure_name_is_free(stage, player, &name)?;
        self.ask(stage, player, Query::IsRegistered(name))
    }

    pub fn register(&mut self, stage: &mut Stage, player: PlayerId, name: Name) -> Handled {
        self.ensure_may_ask(stage)?;
        stage.ensure_open()?;
        ensure_may_change_account(stage, player)?;
        if name.is_guest() {
            return Err(Refusal::new(
                ErrorCode::NameTaken,
                "Names that start with guest- are for guests. Pick another.",
            ));
        }
        personal::ensure_name_is_free(stage, player, &name)?;
        if stage.now >= self.period_began + REGISTRATION_PERIOD {
            (self.registrations, self.period_began) = (HashMap::new(), stage.now);
        }
        if self.registrations_by(stage, player).is_some_and(|count| *count >= MAX_REGISTRATIONS) {
            let text = format!(
                "One address may register {MAX_REGISTRATIONS} names an hour. Try again later."
            );
            return Err(Refusal::new(ErrorCode::Limit, text));
        }
        self.registrations_by(stage, player).into_iter().for_each(|count| *count += 1);
        self.ask(stage, player, Query::Register(name))
    }

    pub fn log_in(
        &mut self,
        stage: &mut Stage,
        player: PlayerId,
        name: Name,
        key: &Secret,
    ) -> Handled {
        self.ensure_may_ask(stage)?;
        if stage.players[player].account() != Some(&name) {
            ensure_may_change_account(stage, player)?;
        }
        let is_slowed =
            stage.players.link(player).is_some_and(|link| link.failed_logins >= FREE_FAILED_LOGINS);
        let ticket = self.open(stage, player, Query::Login(name, key.digest()), None);
        if is_slowed {
            stage.deadlines.set(Timer::Errand(ticket), stage.now + LOGIN_DELAY);
        } else {
            self.dispatch(stage, ticket);
        }
        Ok(())
    }

    pub fn give_token(&mut self, stage: &mut Stage, player: PlayerId) -> Handled {
        let token = match stage.players[player].credential() {
            Credential::Account => {
                return Err(Refusal::new(
                    ErrorCode::Denied,
                    "An account needs no token. Come back with LOGIN.",
                ));
            }
            Credential::Token(token) => token.clone(),
            Credential::None => Secret::from_random(self.tokens.random()),
        };
        stage.accept_with(player, Verb::Token, token.reveal().into());
        stage.players.set_credential(player, Credential::Token(token));
        Ok(())
    }

    pub fn find_record(
        &mut self,
        stage: &mut Stage,
        player: PlayerId,
        game: GameId,
        room: Option<Name>,
    ) -> Handled {
        self.ensure_may_ask(stage)?;
        let ticket = self.open(
            stage,
            player,
            Query::Record(game, stage.players[player].account().cloned()),
            room,
        );
        self.dispatch(stage, ticket);
        Ok(())
    }

    pub fn ask(&mut self, stage: &mut Stage, player: PlayerId, query: Query) -> Handled {
        self.ensure_may_ask(stage)?;
        let ticket = self.open(stage, player, query, None);
        self.dispatch(stage, ticket);
        Ok(())
    }

    fn ensure_may_ask(&self, stage: &Stage) -> Handled {
        if self.errands.len() >= MAX_QUERIES {
            let text = "The store is too far behind. Try again later.";
            return Err(Refusal::new(ErrorCode::Unavailable, text));
        }
        stage.ensure_store()
    }

    fn open(
        &mut self,
        stage: &mut Stage,
        player: PlayerId,
        query: Query,
        room: Option<Name>,
    ) -> Ticket {
        self.last_ticket += 1;
        stage.players.link(player).into_iter().for_each(|link| link.is_awaiting = true);
        let errand =
            stage.players[player].connection().map(|connection| Errand { connection, query, room });
        self.errands.extend(errand.map(|errand| (self.last_ticket, errand)));
        self.last_ticket
    }

    pub fn dispatch(&self, stage: &mut Stage, ticket: Ticket) {
        if let Some(errand) = self.errands.get(&ticket) {
            stage.store(|| Order::Ask(ticket, Box::new(errand.query.clone())));
        }
    }

    /// Answers the command that was waiting for this, if its connection is still there.
    pub fn take_answer(
        &mut self,
        mut presence: Presence,
        ticket: Ticket,
        answer: Result<Found, Failure>,
    ) {
        let Some(errand) = self.errands.remove(&ticket) else { return };
        let Some(player) = presence.stage.players.behind(errand.connection) else { return };
        presence.stage.players.link(player).into_iter().for_each(|link| link.is_awaiting = false);
        if matches!(errand.query, Query::Register(_)) && !matches!(answer, Ok(Found::Registered(_)))
        {
            self.registrations_by(presence.stage, player)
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
            answer.map_err(failed).and_then(|found| reply(&mut presence, player, errand, found))
        {
            presence.stage.refuse(player, refusal);
        }
    }

    fn registrations_by(&mut self, stage: &mut Stage, player: PlayerId) -> Option<&mut u32> {
        Some(self.registrations.entry(party_of(stage.players.link(player)?.address)).or_default())
    }
}

/// What an account has under way is in its name, so it must have nothing in order to change it.
fn ensure_may_change_account(stage: &Stage, player: PlayerId) -> Handled {
    let state = &stage.players[player];
    if state.account().is_some()
        && matches!(state.activity, Activity::Waiting | Activity::Playing(_))
    {
        return Err(Refusal::new(ErrorCode::InGame, "LEAVE first, and then change accounts."));
    }
    ensure_not_entered(stage, player)
}

fn reply(presence: &mut Presence, player: PlayerId, errand: Errand, found: Found) -> Handled {
    let stage = &mut *presence.stage;
    let not_found = |text: &str| Err(Refusal::new(ErrorCode::NotFound, text));
    let (verb, lines): (Verb, Vec<Event>) = match (errand.query, found) {
        (Query::IsRegistered(name), Found::Nothing) => {
            return personal::rename(stage, player, name);
        }
        (Query::Register(name), Found::Registered(key)) => {
            let detail = format!("{name} key={}", key.reveal());
            return presence.sign_in(player, name, Verb::Register, detail);
        }
        (Query::IsRegistered(name) | Query::Register(name), _) => {
            return Err(Refusal::new(
                ErrorCode::NameTaken,
                format!("{name} is registered. LOGIN, or pick another name."),
            ));
        }
        (Query::Login(..), Found::Account(name)) => {
            return presence.sign_in(player, name.clone(), Verb::Login, name.to_string());
        }
        (Query::Login(..), _) => return Err(failed_login(stage, player)),
        (Query::Record(..), Found::Game(game, is_own_account))
            if is_own_account
                || game.room.is_none()
                || game.room == errand.room
                || stage.players[player]
                    .has_played(game.record.heading.id, &game.record.heading.names) =>
        {
            (Verb::Record, vec![Event::Record(Box::new(game.record))])
        }
        (Query::Record(..), _) => {
            return not_found("No finished game has that id. For a game in a room, add room=NAME.");
        }
        (query, Found::Ratings(ratings)) => {
            let verb = if let Query::Top(_) = query { Verb::Top } else { Verb::Rating };
            (verb, ratings.into_iter().map(Box::new).map(Event::Rating).collect())
        }
        (_, Found::Games(games)) => {
            (Verb::History, games.into_iter().map(Box::new).map(Event::Record).collect())
        }
        (_, Found::Tournament(record)) => {
            return tournament::show_standings(stage, player, &record);
        }
        (Query::Tournament(_), _) => return Err(tournament::no_such_tournament()),
        _ => return not_found("No account has that name. REGISTER makes one."),
    };
    lines.into_iter().for_each(|line| stage.tell(player, line));
    stage.accept(player, verb);
    Ok(())
}

fn failed_login(stage: &mut Stage, player: PlayerId) -> Refusal {
    let failures = stage.players.link(player).map_or(0, |link| {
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
