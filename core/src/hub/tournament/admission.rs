//! Who may enter a scheduled tournament.

use crate::hub::context::{Context, Handled, refuse};
use crate::hub::ids::PlayerId;
use crate::model::ScheduledPlan;
use crate::protocol::ErrorCode;
use crate::tournament::{TournamentRecord, format_of};

/// Refuses a player for whom the tournament has no place.
pub fn ensure_admits(
    plan: ScheduledPlan,
    record: &TournamentRecord,
    context: &Context,
    player: PlayerId,
) -> Handled {
    if !plan.has_room_for(record.results.entrants().len() + 1) {
        return refuse(
            ErrorCode::Limit,
            "The tournament is full. The limits are 200 entrants and 100000 games. HOST another.",
        );
    }
    if record.plan.game.rated {
        context.ensure_may_be_rated(player)?;
    }
    if plan.needs_accounts { ensure_account(context, player) } else { Ok(()) }
}

/// Refuses a guest a part in a tournament for accounts.
pub fn ensure_account(context: &Context, player: PlayerId) -> Handled {
    context.ensure_store()?;
    if context.players[player].account().is_none() {
        return refuse(
            ErrorCode::Denied,
            "This tournament needs an account. Type LOGIN name key, or REGISTER name.",
        );
    }
    Ok(())
}

/// Refuses a player who may not join a tournament that has begun.
pub fn ensure_admits_late(
    plan: ScheduledPlan,
    record: &TournamentRecord,
    context: &Context,
    player: PlayerId,
    has_withdrawn: bool,
) -> Handled {
    let player = &context.players[player];
    let is_name_taken = record.results.entrants().contains(player.name());
    let text = if !plan.format.takes_latecomers() {
        "The tournament has begun, and takes no more entrants. If you entered earlier, use LOGIN or RESUME."
    } else if has_withdrawn || (is_name_taken && player.account().is_some()) {
        "You have withdrawn or been removed, and cannot enter again. STANDINGS shows the table."
    } else if !format_of(plan).has_next_stage(&record.results) {
        "The tournament's last round has begun. STANDINGS shows the table."
    } else if is_name_taken {
        let text = "An entrant already has your name. If that is you, use RESUME. If not, take another NAME.";
        return refuse(ErrorCode::NameTaken, text);
    } else if context.settings.has_store && record.is_durable() && player.account().is_none() {
        // With a guest in it, a restart would abandon the tournament.
        "All the entrants have accounts, so you need one too. LOGIN or REGISTER first."
    } else {
        return Ok(());
    };
    refuse(ErrorCode::Denied, text)
}
