//! Making a change to a tournament known to the store and the log.

use std::collections::VecDeque;

use crate::hub::context::Context;
use crate::hub::deadlines::Timer;
use crate::hub::effect::LogEvent;
use crate::hub::ids::{ConnectionId, PlayerId};
use crate::hub::player::Pending;
use crate::output::Reply;
use crate::protocol::Verb;
use crate::store::api::StoreRequest;
use crate::tournament::{TournamentId, TournamentRecord, TournamentState};

/// What waits for one tournament's changes to be on the disk, in the order in which the store answers.
#[derive(Default)]
pub struct Syncs {
    /// Each sync has the answer that it holds back, if a command made the change.
    awaited: VecDeque<Option<(ConnectionId, Reply)>>,
}

impl Syncs {
    pub fn is_empty(&self) -> bool {
        self.awaited.is_empty()
    }

    /// Whether a `BEGIN` is unanswered, so that no game may start yet.
    pub fn has_beginning(&self) -> bool {
        self.awaited.iter().flatten().any(|(_, reply)| matches!(reply, Reply::Done(Verb::Begin)))
    }

    /// Has the store make the tournament's changes so far durable.
    pub fn request(&mut self, context: &mut Context, id: TournamentId) {
        context.store(|| StoreRequest::Sync(id));
        self.awaited.push_back(None);
    }

    /// Answers the command that has changed the tournament: a guest's at once, and an account's once
    /// the change is durable.
    pub fn accept(
        &mut self,
        context: &mut Context,
        id: TournamentId,
        player: PlayerId,
        reply: Reply,
    ) {
        let sender = &context.players[player];
        let (Some(connection), Some(_)) = (sender.connection(), sender.account()) else {
            return context.accept(player, reply);
        };
        self.awaited.push_back(Some((connection.id, reply)));
        context.set_pending(player, Some(Pending::Sync));
        context.store(|| StoreRequest::Sync(id));
    }

    /// Takes the store's next answer.
    pub fn take_answer(&mut self, context: &mut Context) {
        if let Some((connection, reply)) = self.awaited.pop_front().flatten()
            && let Some(player) = context.players.behind(connection)
        {
            context.set_pending(player, None);
            context.accept(player, reply);
        }
    }
}

pub fn save(record: &TournamentRecord, context: &mut Context) {
    context.store(|| StoreRequest::Tournament(Box::new(record.clone())));
}

pub fn log(record: &TournamentRecord, context: &mut Context) {
    context.log(LogEvent::Tournament(Box::new(record.summary())));
}

pub fn change_state(record: &mut TournamentRecord, context: &mut Context, state: TournamentState) {
    record.state = state;
    if state.is_over() {
        (record.host_address, record.is_paused, record.is_ending) = (None, false, false);
    }
    context.deadlines.cancel(Timer::Tournament(record.id));
    log(record, context);
    save(record, context);
}
