//! Making a change to a tournament known to the store and the log.

use crate::hub::context::Context;
use crate::hub::deadlines::Timer;
use crate::hub::effect::LogEvent;
use crate::store::api::StoreRequest;
use crate::tournament::{TournamentRecord, TournamentState};

pub fn save(record: &TournamentRecord, context: &mut Context) {
    context.store(|| StoreRequest::Tournament(Box::new(record.with_totals_only())));
}

pub fn log(record: &TournamentRecord, context: &mut Context) {
    context.log(LogEvent::Tournament(Box::new(record.summary())));
}

pub fn change_state(record: &mut TournamentRecord, context: &mut Context, state: TournamentState) {
    record.state = state;
    if state.is_over() {
        (record.host_address, record.is_paused) = (None, false);
    }
    context.deadlines.cancel(Timer::Tournament(record.id));
    log(record, context);
    save(record, context);
}
