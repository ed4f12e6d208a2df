//! What a player is doing, and the ways in which that changes.

use crate::model::GameId;
use crate::tournament::TournamentId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    /// Waiting in the lobby for an opponent.
    Queued,
    Playing(GameId),
    Watching(GameId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Has chosen nothing, and so will be queued unasked.
    New,
    /// Was queued without asking, and so may walk away from the game that comes of it.
    QueuedUnasked,
    Casual(Activity),
    /// Has entered an unfinished tournament, between whose games they may do as they like.
    Entrant(TournamentId, Activity),
    /// An entrant who has asked for their next game. This outlasts a connection.
    Ready(TournamentId),
}

#[derive(Clone, Copy, Debug)]
pub enum Transition {
    QueueUnasked,
    Begin(Activity),
    /// Enters this tournament if need be. One who is in a game stays in it.
    AskForGame(TournamentId),
    LeaveTournament,
    /// As on a new connection.
    StartAfresh,
}

impl State {
    pub fn after(self, transition: Transition) -> State {
        match (transition, self.tournament()) {
            (Transition::QueueUnasked, _) => State::QueuedUnasked,
            (Transition::Begin(activity), None) => State::Casual(activity),
            (Transition::Begin(activity), Some(id)) => State::Entrant(id, activity),
            (Transition::AskForGame(id), _) => match self.activity() {
                playing @ Activity::Playing(_) => State::Entrant(id, playing),
                _ => State::Ready(id),
            },
            (Transition::LeaveTournament, _) => State::Casual(self.activity()),
            (Transition::StartAfresh, _) => State::New,
        }
    }

    pub fn activity(self) -> Activity {
        match self {
            State::New | State::Ready(_) => Activity::Idle,
            State::QueuedUnasked => Activity::Queued,
            State::Casual(activity) | State::Entrant(_, activity) => activity,
        }
    }

    pub fn running_game(self) -> Option<GameId> {
        match self.activity() {
            Activity::Playing(game) => Some(game),
            _ => None,
        }
    }

    pub fn tournament(self) -> Option<TournamentId> {
        match self {
            State::Entrant(id, _) | State::Ready(id) => Some(id),
            State::New | State::QueuedUnasked | State::Casual(_) => None,
        }
    }

    pub fn has_chosen(self) -> bool {
        !matches!(self, State::New | State::QueuedUnasked)
    }
}
