//! The answers to `STANDINGS` and `TOURNAMENTS`.

use super::live_tournament::LiveTournament;
use super::{Host, Tournaments};
use crate::hub::context::{Context, Handled, refuse};
use crate::hub::ids::PlayerId;
use crate::model::{Standing, TournamentListing};
use crate::output::{Reply, Viewpoint};
use crate::protocol::{ErrorCode, Event, Verb};
use crate::tournament::{StandingsTable, TournamentRecord};

/// Answers `STANDINGS` with what was found of a tournament that is over.
pub fn show_standings(
    context: &mut Context,
    player: PlayerId,
    found: Option<&StandingsTable>,
) -> Handled {
    let Some(table) = found else {
        return refuse(
            ErrorCode::NotFound,
            "No tournament has that name or id. TOURNAMENTS lists the open and running ones.",
        );
    };
    for standing in &table.standings {
        context.tell(player, Event::Standing(Box::new(standing.clone())));
    }
    context
        .accept(player, Reply::Standings(Box::new((table.summary.clone(), Viewpoint::default()))));
    Ok(())
}

impl Tournaments {
    /// Answers `STANDINGS` with one of the hub's own records.
    pub fn show(
        &self,
        context: &mut Context,
        player: PlayerId,
        record: &TournamentRecord,
    ) -> Handled {
        let Some(live) = self.unfinished.get(&record.id) else {
            return show_standings(context, player, Some(&record.table()));
        };
        let statuses = live.statuses(&context.players);
        for standing in record.standings() {
            let status = statuses.get(&standing.name).copied();
            context.tell(player, Event::Standing(Box::new(Standing { status, ..standing })));
        }
        let viewpoint = live.viewpoint_of(context, player);
        context.accept(player, Reply::Standings(Box::new((record.summary(), viewpoint))));
        Ok(())
    }

    /// Answers `TOURNAMENTS`. A tournament in a room is listed only to its host and its entrants.
    pub fn list(&self, context: &mut Context, player: PlayerId) {
        for tournament in self.unfinished.values().rev().filter(|it| !it.is_ending()) {
            let listing = listing_of(tournament, context, player);
            if tournament.record().plan.room.is_none() || listing.is_host || listing.is_entered {
                context.tell(player, Event::Tournament(Box::new(listing)));
            }
        }
        context.accept(player, Reply::Done(Verb::Tournaments));
    }
}

fn listing_of(
    tournament: &LiveTournament,
    context: &Context,
    player: PlayerId,
) -> TournamentListing {
    let record = tournament.record();
    TournamentListing {
        name: record.name.clone(),
        id: record.id,
        kind: record.plan.kind.name().into(),
        state: record.state.to_string(),
        entrants: record.results.entrants().len() + record.ladder.rows.len(),
        setup: record.plan.game.setup,
        needs_accounts: record.plan.needs_accounts(),
        is_host: tournament.is_hosted_by(&Host::of(context, player)),
        is_entered: context.players[player].tournament() == Some(record.id),
    }
}
