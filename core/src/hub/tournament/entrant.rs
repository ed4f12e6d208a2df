//! One entrant of a scheduled tournament, and whether they are holding it up.

use crate::hub::context::Context;
use crate::hub::ids::{Moment, PlayerId};
use crate::hub::player::{Player, Players, State};
use crate::model::{Ending, EntrantStatus, Reason};
use crate::rules::Mark;
use crate::tournament::TournamentId;

/// After this many games in a row lost on time with no move made, an entrant forfeits the rest.
const MAX_SILENT_GAMES: u8 = 3;

/// Whether the player still exists, and is in this tournament.
pub fn is_entered(context: &Context, player: PlayerId, id: TournamentId) -> bool {
    context.players.get(player).is_some_and(|player| player.tournament() == Some(id))
}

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
    /// Why the entrant has forfeited a stage, until they ask for a game again.
    forfeit: Option<Reason>,
}

impl Entrant {
    pub fn new(player: PlayerId) -> Entrant {
        Entrant { player, attendance: Attendance::Present, silent_games: 0, forfeit: None }
    }

    /// Notes that the entrant has given up their remaining games of a stage.
    pub fn note_forfeit(&mut self, reason: Reason) {
        self.forfeit = Some(reason);
        // If they are back for a later stage, one more silent game forfeits that too.
        self.silent_games = self.silent_games.min(MAX_SILENT_GAMES - 1);
    }

    /// Why the entrant will not play the next stage, if they will not.
    pub fn reason_to_sit_out(&self, players: &Players, tournament: TournamentId) -> Option<Reason> {
        if players.get(self.player).is_none() {
            return self.forfeit.or(Some(Reason::Disconnect));
        }
        self.forfeit.filter(|_| !self.is_ready(players, tournament))
    }

    /// Has any absence count only from `due`.
    pub fn excuse_until(&mut self, due: Moment) {
        self.attendance = match self.attendance {
            Attendance::Playing => Attendance::Playing,
            Attendance::AbsentSince(earlier) => Attendance::AbsentSince(earlier.max(due)),
            Attendance::Present => Attendance::AbsentSince(due),
        };
    }

    pub fn is_ready(&self, players: &Players, tournament: TournamentId) -> bool {
        let player = players.get(self.player);
        player.is_some_and(|player| {
            player.is_connected() && player.state() == State::Ready(tournament)
        })
    }

    /// Whether the entrant was waiting for a game when attendance was last taken.
    pub fn is_present(&self) -> bool {
        self.attendance == Attendance::Present
    }

    /// What the entrant is doing, if they have more games.
    pub fn status(&self, players: &Players, tournament: TournamentId) -> EntrantStatus {
        if self.attendance == Attendance::Playing {
            EntrantStatus::Playing
        } else if self.is_ready(players, tournament) {
            EntrantStatus::Ready
        } else if players.get(self.player).is_some_and(Player::is_connected) {
            EntrantStatus::Idle
        } else {
            EntrantStatus::Away
        }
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

    pub fn take_attendance(&mut self, players: &Players, tournament: TournamentId, now: Moment) {
        if self.is_ready(players, tournament) {
            (self.attendance, self.forfeit) = (Attendance::Present, None);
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
