//! What the two connections of one game must know of each other in order to time it.

use rustc_hash::FxHashMap;
use tokio::time::Instant;

use crate::model::GameId;

/// The games that are kept beyond four for each connection. A game whose other player is not ours
/// is never reported twice, so the oldest must go at some point.
const SPARE_GAMES: usize = 1024;

/// The games whose end has not yet come to both players.
#[derive(Default)]
pub struct SharedGames {
    games: FxHashMap<GameId, SharedGame>,
    limit: usize,
}

struct SharedGame {
    /// When its last move was sent, or else when its first `START` came.
    changed: Instant,
    /// The number of moves in the game, including the last move that was sent.
    moves: usize,
    has_ended: bool,
}

impl SharedGames {
    /// For a run with this many players.
    pub fn new(connections: usize) -> SharedGames {
        SharedGames { games: FxHashMap::default(), limit: 4 * connections + SPARE_GAMES }
    }

    /// Records a `START`, and tells since when the game has waited for this player.
    pub fn started(&mut self, game: GameId, now: Instant) -> Instant {
        self.entry(game, now).changed
    }

    /// Records the sending of the move with which the game has `moves`.
    pub fn moved(&mut self, game: GameId, moves: usize, sent: Instant) {
        let entry = self.entry(game, sent);
        (entry.changed, entry.moves) = (sent, moves);
    }

    /// When move number `moves` was sent, if one of our connections sent it.
    pub fn time_of_move(&self, game: GameId, moves: usize) -> Option<Instant> {
        self.games.get(&game).filter(|entry| entry.moves == moves).map(|entry| entry.changed)
    }

    /// Records a `RESULT`, and tells whether it is the game's first.
    pub fn ended(&mut self, game: GameId, now: Instant) -> bool {
        let had_ended = std::mem::replace(&mut self.entry(game, now).has_ended, true);
        if had_ended {
            self.games.remove(&game);
        }
        !had_ended
    }

    fn entry(&mut self, game: GameId, now: Instant) -> &mut SharedGame {
        if self.games.len() >= self.limit {
            let mut times: Vec<_> = self.games.values().map(|entry| entry.changed).collect();
            let (_, &mut middle, _) = times.select_nth_unstable(self.limit / 2);
            self.games.retain(|_, entry| entry.changed > middle);
        }
        self.games.entry(game).or_insert(SharedGame { changed: now, moves: 0, has_ended: false })
    }
}
