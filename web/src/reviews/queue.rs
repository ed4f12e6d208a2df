//! The order in which waiting games are reviewed.
//!
//! Addresses take turns, and so do the connections of one address, which may be a whole class. A
//! page asks again and again while it waits, so a game that nobody has asked for lately goes last.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use crate::model::GameId;
use crate::peer::Peer;

/// Enough for a class that ends its games together.
const MAX_PER_ADDRESS: usize = 64;
const MAX_WAITING: usize = 256;
/// A game is still wanted for this long after each request for it.
const WANTED_TIME: Duration = Duration::from_secs(3);

/// Games that wait, each with the `T` that its review needs.
pub struct Queue<T> {
    /// The address whose turn is next comes first. No lane is empty.
    lanes: VecDeque<Lane<T>>,
}

/// One address's games. A game that two addresses want is in both their lanes.
struct Lane<T> {
    address: IpAddr,
    /// The latest round that has begun.
    round: u64,
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    id: GameId,
    job: T,
    connection: SocketAddr,
    /// Each connection has one game in a round.
    round: u64,
    last_asked: Instant,
}

impl<T> Default for Queue<T> {
    fn default() -> Queue<T> {
        Queue { lanes: VecDeque::new() }
    }
}

impl<T> Queue<T> {
    /// Adds a game, or notes that it is still wanted, and tells how many games are ahead of it. Past
    /// a limit the last game of the longest lane is dropped, and `None` says that it was this one.
    pub fn ask(&mut self, id: GameId, job: T, peer: Peer, now: Instant) -> Option<usize> {
        let address = peer.address();
        let own = self.lanes.iter().position(|lane| lane.address == address).unwrap_or_else(|| {
            self.lanes.push_back(Lane { address, round: 0, entries: Vec::new() });
            self.lanes.len() - 1
        });
        self.lanes[own].ask(id, job, peer.socket, now);

        let length = |index: usize| self.lanes[index].entries.len();
        let indexes = 0..self.lanes.len();
        if length(own) > MAX_PER_ADDRESS || indexes.clone().map(length).sum::<usize>() > MAX_WAITING
        {
            let longest = indexes.max_by_key(|&index| (length(index), index == own)).unwrap_or(own);
            self.lanes[longest].sort(now);
            self.lanes[longest].entries.pop();
        }

        let ahead = self.count_ahead(own, id);
        self.lanes.retain(|lane| !lane.entries.is_empty());
        ahead
    }

    /// Takes the game whose turn it is.
    pub fn pop(&mut self, now: Instant) -> Option<(GameId, T)> {
        let mut lane = self.lanes.pop_front()?;
        lane.sort(now);
        let Entry { id, job, round, .. } = lane.entries.remove(0);
        lane.round = lane.round.max(round);
        self.lanes.push_back(lane);
        self.lanes.retain_mut(|lane| {
            lane.entries.retain(|entry| entry.id != id);
            !lane.entries.is_empty()
        });
        Some((id, job))
    }

    fn count_ahead(&self, own: usize, id: GameId) -> Option<usize> {
        let position = self.lanes[own].entries.iter().position(|entry| entry.id == id)?;
        let turns = |index| position + usize::from(index < own);
        let lanes = self.lanes.iter().enumerate();
        Some(lanes.map(|(index, lane)| lane.entries.len().min(turns(index))).sum())
    }
}

impl<T> Lane<T> {
    fn ask(&mut self, id: GameId, job: T, connection: SocketAddr, now: Instant) {
        let own = self.entries.iter().filter(|entry| entry.connection == connection);
        let round = 1 + own.map(|entry| entry.round).fold(self.round, u64::max);
        match self.entries.iter_mut().find(|entry| entry.id == id) {
            Some(entry) => {
                entry.last_asked = now;
                // Asking first for somebody else's game does not make them wait longer.
                if round < entry.round {
                    (entry.round, entry.connection) = (round, connection);
                }
            }
            None => self.entries.push(Entry { id, job, connection, round, last_asked: now }),
        }
        self.sort(now);
    }

    fn sort(&mut self, now: Instant) {
        self.entries.sort_by_key(|entry| (now - entry.last_asked > WANTED_TIME, entry.round));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks for a game whose job is its number.
    fn ask(queue: &mut Queue<u16>, game: u16, host: u8, port: u16, now: Instant) -> Option<usize> {
        let peer = Peer::new(([192, 0, 2, host], port).into(), false);
        queue.ask(game.to_string().parse().unwrap(), game, peer, now)
    }

    fn order(queue: &mut Queue<u16>, now: Instant) -> Vec<u16> {
        std::iter::from_fn(|| queue.pop(now)).map(|(_, game)| game).collect()
    }

    #[test]
    fn addresses_and_connections_take_turns_and_no_game_is_reviewed_twice() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        for game in 1..=6 {
            assert_eq!(ask(&mut queue, game, 1, 1, now), Some(usize::from(game) - 1));
        }
        assert_eq!(ask(&mut queue, 6, 1, 2, now), Some(1));
        assert_eq!(ask(&mut queue, 5, 2, 1, now), Some(1));
        assert_eq!(ask(&mut queue, 7, 2, 1, now), Some(3));
        assert_eq!(order(&mut queue, now), [1, 5, 6, 7, 2, 3, 4]);
    }

    #[test]
    fn games_that_nobody_asks_for_any_more_go_last_and_make_room() {
        let (mut queue, then) = (Queue::default(), Instant::now());
        for game in 1..=64 {
            assert!(ask(&mut queue, game, 1, game, then).is_some());
        }
        assert_eq!(ask(&mut queue, 65, 1, 65, then), None);
        let now = then + 2 * WANTED_TIME;
        assert_eq!(ask(&mut queue, 65, 1, 65, now), Some(0));
        assert_eq!(order(&mut queue, now), Vec::from_iter([65].into_iter().chain(1..64)));
    }

    #[test]
    fn a_full_queue_makes_room_at_the_cost_of_the_longest_lane() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        for game in 0..256 {
            assert!(ask(&mut queue, 1000 + game, (game % 4) as u8, 1, now).is_some());
        }
        assert_eq!(ask(&mut queue, 1, 9, 1, now), Some(4));
        assert_eq!(ask(&mut queue, 2, 3, 1, now), None);
        assert_eq!(order(&mut queue, now).len(), MAX_WAITING);
    }
}
