//! One entrant of a hosted tournament, and whether they are holding it up.

use crate::hub::ids::{Moment, PlayerId};
use crate::hub::player::{Player, Players, State};
use crate::model::{Ending, Reason};
use crate::rules::Mark;

/// After this many games in a row lost on time with no move made, an entrant forfeits the rest.
const MAX_SILENT_GAMES: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Attendance {
    Present,
    /// In a game of this tournament.
    Playing,
    AbsentSince(Moment),
}

pub struct Entrant {
    /// A guest who has gone for good leaves an id that names nobody.
    pub player: PlayerId,
    attendance: Attendance,
    silent_games: u8,
}

impl Entrant {
    pub fn new(player: PlayerId) -> Entrant {
        Entrant { player, attendance: Attendance::Present, silent_games: 0 }
    }

    /// One from before a restart, whose absence counts only once they are due back.
    pub fn due_back_at(player: PlayerId, due: Moment) -> Entrant {
        Entrant { attendance: Attendance::AbsentSince(due), ..Entrant::new(player) }
    }

    pub fn is_ready(&self, players: &Players) -> bool {
        let player = players.get(self.player);
        player.is_some_and(|player| {
            player.is_connected() && matches!(player.state(), State::Ready(_))
        })
    }

    pub fn begin_game(&mut self) {
        self.attendance = Attendance::Playing;
    }

    /// Notes the end of their game as `mark`, in which the two players made `plies` moves.
    pub fn end_game(&mut self, mark: Mark, ending: Ending, plies: usize) {
        self.attendance = Attendance::Present;
        if plies >= 2 {
            self.silent_games = 0;
        } else if ending == Ending::lost_by(mark, Reason::Timeout) {
            self.silent_games += 1;
        }
    }

    pub fn has_been_silent_too_long(&self) -> bool {
        self.silent_games >= MAX_SILENT_GAMES
    }

    pub fn take_attendance(&mut self, players: &Players, now: Moment) {
        if self.is_ready(players) {
            self.attendance = Attendance::Present;
        } else if self.attendance == Attendance::Present {
            self.attendance = Attendance::AbsentSince(now);
        }
    }

    /// Since when they have been absent, unless they are here or can never come back.
    pub fn awaited_since(&self, players: &Players) -> Option<Moment> {
        match self.attendance {
            Attendance::AbsentSince(since) if players.get(self.player).is_some() => Some(since),
            _ => None,
        }
    }

    /// Why they would forfeit, if they are absent.
    pub fn reason_for_absence(&self, players: &Players) -> Option<Reason> {
        let Attendance::AbsentSince(_) = self.attendance else { return None };
        let is_connected = players.get(self.player).is_some_and(Player::is_connected);
        Some(if is_connected { Reason::Timeout } else { Reason::Disconnect })
    }
}
