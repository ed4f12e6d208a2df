//! Who is waiting for which game.

use std::collections::{BTreeMap, HashMap};

use crate::hub::ids::PlayerId;
use crate::model::{GameOptions, Name};
use crate::rules::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiter {
    pub player: PlayerId,
    pub side: Option<Mark>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum QueueKey {
    Public(GameOptions),
    Room(Name),
}

/// Two who could play are paired at once, so several wait only if they all want the same side.
struct Queue {
    options: GameOptions,
    by_arrival: BTreeMap<u64, Waiter>,
}

#[derive(Default)]
pub struct Lobby {
    queues: HashMap<QueueKey, Queue>,
    tickets: HashMap<PlayerId, (QueueKey, u64)>,
    arrivals: u64,
}

impl Lobby {
    pub fn len(&self) -> usize {
        self.tickets.len()
    }

    /// The game for which somebody other than `asker` is waiting in `room`.
    pub fn game_in(&self, room: &Name, asker: PlayerId) -> Option<&GameOptions> {
        let queue = self.queues.get(&QueueKey::Room(room.clone()))?;
        queue.by_arrival.values().any(|waiter| waiter.player != asker).then_some(&queue.options)
    }

    /// Takes out and returns the opponent who has waited longest, or else queues the newcomer.
    /// In a room, `options` are those of [`Lobby::game_in`].
    pub fn join(
        &mut self,
        newcomer: Waiter,
        room: Option<&Name>,
        options: &GameOptions,
    ) -> Option<Waiter> {
        let key = room
            .map_or_else(|| QueueKey::Public(options.clone()), |room| QueueKey::Room(room.clone()));
        let queue = self
            .queues
            .entry(key.clone())
            .or_insert_with(|| Queue { options: options.clone(), by_arrival: BTreeMap::new() });
        match queue.by_arrival.values().next().copied() {
            Some(first) if first.side.is_none() || first.side != newcomer.side => {
                self.leave(first.player);
                Some(first)
            }
            _ => {
                self.arrivals += 1;
                queue.by_arrival.insert(self.arrivals, newcomer);
                self.tickets.insert(newcomer.player, (key, self.arrivals));
                None
            }
        }
    }

    pub fn leave(&mut self, player: PlayerId) {
        let Some((key, arrival)) = self.tickets.remove(&player) else { return };
        if let Some(queue) = self.queues.get_mut(&key) {
            queue.by_arrival.remove(&arrival);
            if queue.by_arrival.is_empty() {
                self.queues.remove(&key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_who_want_one_side_wait_and_are_served_in_order() {
        let mut ids = slotmap::SlotMap::<PlayerId, ()>::with_key();
        let mut waiter = |side| Waiter { player: ids.insert(()), side };
        let crosses = [(); 3].map(|()| waiter(Some(Mark::X)));
        let (mut lobby, options) = (Lobby::default(), GameOptions::default());
        assert!(crosses.iter().all(|&cross| lobby.join(cross, None, &options).is_none()));
        lobby.leave(crosses[1].player);
        assert_eq!(lobby.join(waiter(None), None, &options), Some(crosses[0]));
        assert_eq!(lobby.join(waiter(Some(Mark::O)), None, &options), Some(crosses[2]));
        assert!(lobby.queues.is_empty() && lobby.tickets.is_empty());
    }
}
