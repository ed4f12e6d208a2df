//! What the store has found, as the answer to the command that waited for it.

use super::{Accounts, FREE_FAILED_LOGINS, PendingQuery, rename_guest};
use crate::hub::context::{Context, refuse};
use crate::hub::ids::PlayerId;
use crate::hub::tournament::show_standings;
use crate::model::{GameHeading, Name};
use crate::output::Reply;
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::store::api::{FoundRecord, Query, QueryAnswer, QueryId, StoreError};

/// A player has proved their right to an account. Taking its seat is for the hub to do.
pub struct SignIn {
    pub player: PlayerId,
    pub name: Name,
    pub reply: Reply,
}

impl Accounts {
    /// Answers the command that was waiting for this, if its connection is still there.
    pub fn take_answer(
        &mut self,
        context: &mut Context,
        id: QueryId,
        answer: Result<QueryAnswer, StoreError>,
    ) -> Option<SignIn> {
        let PendingQuery { connection, query } = self.pending.remove(&id)?;
        let player = context.players.behind(connection)?;
        let connection = context.players[player].connection_mut()?;
        connection.pending = None;
        if matches!(query, Query::Register(_)) && !matches!(answer, Ok(QueryAnswer::Registered(..)))
        {
            self.registrations.uncount(connection.rate_limit_key);
        }

        let handled = match answer {
            Ok(answer) => pass_on(context, player, answer),
            Err(cause) => refuse(
                ErrorCode::Unavailable,
                format!("The server's database is failing ({cause}). Try again later."),
            ),
        };
        handled.unwrap_or_else(|refusal| {
            context.reject(player, refusal);
            None
        })
    }
}

fn pass_on(
    context: &mut Context,
    player: PlayerId,
    answer: QueryAnswer,
) -> Result<Option<SignIn>, Refusal> {
    let rating = |rating| Event::Rating(Box::new(rating));
    let record = |record| Event::Record(Box::new(record));
    match answer {
        QueryAnswer::Free(name) => rename_guest(context, player, name)?,
        QueryAnswer::Reserved(name) => {
            return refuse(
                ErrorCode::NameTaken,
                format!(
                    "The name {name} is taken, or belonged to a removed account. LOGIN, or pick another name."
                ),
            );
        }
        QueryAnswer::Registered(name, key) => {
            let reply = Reply::Registered(Box::new((name.clone(), key)));
            return Ok(Some(SignIn { player, name, reply }));
        }
        QueryAnswer::Login(Some(name)) => {
            let reply = Reply::Named(Verb::Login, name.clone());
            return Ok(Some(SignIn { player, name, reply }));
        }
        QueryAnswer::Login(None) => return Err(count_failed_login(context, player)),
        QueryAnswer::Record(found) => {
            let may_see = |found: &FoundRecord| {
                let GameHeading { id, names, .. } = &found.record.heading;
                found.is_open_to_asker || context.players[player].has_played(*id, names)
            };
            let Some(found) = found.filter(|found| may_see(found)) else {
                return refuse(
                    ErrorCode::NotFound,
                    "No finished game has that id. For a game in a room, add room=NAME.",
                );
            };
            list(context, player, Verb::Record, [record(found.record)]);
        }
        QueryAnswer::Ratings(None) => {
            return refuse(ErrorCode::NotFound, "No account has that name. REGISTER makes one.");
        }
        QueryAnswer::Ratings(Some(ratings)) => {
            list(context, player, Verb::Rating, ratings.into_iter().map(rating))
        }
        QueryAnswer::Top(ratings) => {
            list(context, player, Verb::Top, ratings.into_iter().map(rating))
        }
        QueryAnswer::History(games) => {
            list(context, player, Verb::History, games.into_iter().map(record))
        }
        QueryAnswer::Tournament(found) => show_standings(context, player, found.as_deref())?,
    }
    Ok(None)
}

fn list(
    context: &mut Context,
    player: PlayerId,
    verb: Verb,
    lines: impl IntoIterator<Item = Event>,
) {
    for line in lines {
        context.tell(player, line);
    }
    context.accept(player, Reply::Done(verb));
}

fn count_failed_login(context: &mut Context, player: PlayerId) -> Refusal {
    if let Some(connection) = context.players[player].connection_mut() {
        connection.failed_logins = connection.failed_logins.saturating_add(1);
        if connection.failed_logins > FREE_FAILED_LOGINS {
            let text = "Too many logins have failed, so each one is now delayed. Check the name and the key.";
            return Refusal::new(ErrorCode::Limit, text);
        }
    }
    let text = "Wrong name or key. Check both, or ask the server's operator for a new key.";
    Refusal::new(ErrorCode::Denied, text)
}
