//! What differs between the kinds of hosted tournament.

use crate::hub::context::{Context, Handled};
use crate::hub::game::Games;
use crate::hub::ids::PlayerId;
use crate::model::{GameId, Name, Reason};
use crate::store::api::FinishedGame;
use crate::tournament::{TournamentId, TournamentRecord};

/// Who is in a tournament, and the starting of its games. It keeps the `record`'s results.
pub trait Schedule: Send {
    /// Whether its entrants stay in it when they go away or choose something else.
    fn holds_entrants(&self) -> bool;

    fn ensure_admits(
        &self,
        record: &TournamentRecord,
        context: &Context,
        player: PlayerId,
    ) -> Handled;

    /// Takes an entrant's asking for a game, which may be their first.
    fn enter(&mut self, record: &mut TournamentRecord, context: &mut Context, player: PlayerId);

    /// For one that is open.
    fn begin(&mut self, _: &mut TournamentRecord, _: &mut Context) {}

    /// Takes the leaving of an entrant, who forfeits for this reason any games that it has left for them.
    fn withdraw(&mut self, _: &mut TournamentRecord, _: &mut Context, _: PlayerId, _: Reason) {}

    /// Takes the end of one of its games, which the store may have rated.
    fn count(
        &mut self,
        record: &mut TournamentRecord,
        context: &mut Context,
        game: &FinishedGame,
        is_rated: bool,
    );

    /// Follows up on any change among its entrants, and on its timer.
    fn advance(&mut self, record: &mut TournamentRecord, context: &mut Context, games: &mut Games);

    fn is_complete(&self, record: &TournamentRecord) -> bool;

    fn running_games(&self) -> Vec<GameId>;

    /// Each under the name that the standings have. Some may have left.
    fn entrants(&self, record: &TournamentRecord) -> Vec<(PlayerId, Name)>;
}

pub fn is_entered(context: &Context, player: PlayerId, id: TournamentId) -> bool {
    context.players.get(player).is_some_and(|player| player.tournament() == Some(id))
}
