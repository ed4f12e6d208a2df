//! What each entrant of a scheduled tournament is doing, and what they are waiting for.

use super::LiveSchedule;
use crate::hub::context::Context;
use crate::hub::ids::PlayerId;
use crate::hub::player::Players;
use crate::model::{EntrantStatus, Name};
use crate::output::{Outlook, Viewpoint};
use crate::tournament::{TournamentRecord, format_of};

impl LiveSchedule {
    /// What an entrant is waiting for, after any game that they are in.
    pub fn outlook_of(&self, record: &TournamentRecord, player: PlayerId) -> Outlook {
        let (Some(schedule), Some(index)) = (&self.schedule, self.index_of(player)) else {
            return Outlook::Begin;
        };
        let (format, results) = (format_of(self.plan), &record.results);
        if !schedule.opponents_left(index).is_empty() {
            Outlook::Game
        } else if !self.plan.format.follows_results()
            || format.is_out(results, index)
            || !format.has_next_stage(results)
        {
            Outlook::End
        } else if results.stages().last().is_some_and(|stage| stage.bye == Some(index)) {
            Outlook::Bye
        } else {
            Outlook::NextRound
        }
    }

    /// What the tournament is to this player, but for whether they host it.
    pub fn viewpoint_of(
        &self,
        record: &TournamentRecord,
        context: &Context,
        player: PlayerId,
    ) -> Viewpoint {
        let mut viewpoint =
            Viewpoint { wait: Some(self.wait(record, context)), ..Viewpoint::default() };
        let has_stayed = |index: &usize| !record.departures.withdrawn.contains(index);
        let Some(index) = self.index_of(player).filter(has_stayed) else { return viewpoint };

        let name_of = |index: usize| record.results.entrants()[index].clone();
        viewpoint.entrant = Some((name_of(index), self.outlook_of(record, player)));
        if let Some(schedule) = &self.schedule {
            let mut opponents = schedule.opponents_left(index);
            if opponents.is_empty() {
                opponents = format_of(self.plan).coming_opponents(&record.results, index);
            }
            viewpoint.opponents = opponents.into_iter().map(name_of).collect();
        }
        viewpoint
    }

    /// Each entrant's name and status.
    pub fn statuses(
        &self,
        record: &TournamentRecord,
        players: &Players,
    ) -> Vec<(Name, EntrantStatus)> {
        let mut statuses = Vec::new();
        for (index, (entrant, name)) in
            self.entrants.iter().zip(record.results.entrants()).enumerate()
        {
            let status = match entrant.status(players, record.id) {
                _ if record.departures.withdrawn.contains(&index) => EntrantStatus::Left,
                EntrantStatus::Playing => EntrantStatus::Playing,
                _ if matches!(self.outlook_of(record, entrant.player), Outlook::End) => {
                    EntrantStatus::Done
                }
                status => status,
            };
            statuses.push((name.clone(), status));
        }
        statuses
    }
}
