//! The inputs of a runner that has a schedule of its own.

use std::time::Duration;

use super::Hub;
use super::game::{Occupant, Pairing};
use super::ids::{ConnectionId, Moment};
use crate::model::{GameId, GameOptions, Name};
use crate::tournament::TournamentRecord;

impl Hub {
    /// Starts a game between X and O, unless one has gone or is in a game, or the options are wrong.
    pub fn start_game(
        &mut self,
        connections: [ConnectionId; 2],
        names: [Name; 2],
        options: GameOptions,
        room: Option<Name>,
        pace: Option<Duration>,
        now: Moment,
    ) -> Option<GameId> {
        self.tick(now);
        options.check().ok()?;
        let [x, o] = connections.map(|connection| {
            let players = &self.context.players;
            players.behind(connection).filter(|&player| players[player].running_game().is_none())
        });
        let players = [x?, o?];
        for player in players {
            self.stop_waiting_or_watching(player);
        }
        let pairing = Pairing::new(players.map(Occupant::Player), options, room);
        let id =
            self.games.start(&mut self.context, Pairing { names: Some(names), pace, ..pairing });
        self.settle();
        Some(id)
    }

    /// Lists a tournament for onlookers, or brings it up to date.
    pub fn show_tournament(&mut self, record: TournamentRecord) {
        self.tournaments.remember(record);
    }
}
