//! Who is here: players, their names and their connections.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use slotmap::{SlotMap, new_key_type};

use super::Moment;
use super::choice::Choice;
use crate::model::{Ending, GameId, Name};
use crate::rules::{Game, Mark};

new_key_type! {
    /// Carries a generation, so that the id of a connection that has gone names no later one.
    pub struct ConnectionId;
    pub struct PlayerId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Waiting,
    Playing(GameId),
}

/// A finished game, as one of its players remembers it.
pub struct LastGame {
    pub id: GameId,
    pub position: Arc<Game>,
    pub ending: Ending,
    /// `None` for somebody who played both sides.
    pub mark: Option<Mark>,
    /// `None` for a house bot.
    pub opponent: Option<PlayerId>,
}

pub struct Player {
    name: Name,
    connection: ConnectionId,
    pub activity: Activity,
    /// Until then, the player is paired without asking.
    pub has_chosen: bool,
    /// Lets the hub skip, on every move, the notes that bot mode would not show.
    pub reads_notes: bool,
    pub last_active: Moment,
    pub last_choice: Option<Choice>,
    pub last_game: Option<LastGame>,
}

impl Player {
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn connection(&self) -> ConnectionId {
        self.connection
    }

    pub fn running_game(&self) -> Option<GameId> {
        match self.activity {
            Activity::Playing(game) => Some(game),
            _ => None,
        }
    }

    /// The last game, unless another has begun.
    pub fn finished_game(&self) -> Option<&LastGame> {
        self.last_game.as_ref().filter(|_| self.running_game().is_none())
    }
}

#[derive(Default)]
pub struct Players {
    players: SlotMap<PlayerId, Player>,
    connections: SlotMap<ConnectionId, PlayerId>,
    by_name: HashMap<Name, PlayerId>,
    guests_seen: u64,
}

impl Players {
    /// Adds a guest on a new connection.
    pub fn admit(&mut self, now: Moment) -> PlayerId {
        let name = self.free_guest_name();
        let id = self.players.insert_with_key(|id| Player {
            name: name.clone(),
            connection: self.connections.insert(id),
            activity: Activity::Idle,
            has_chosen: false,
            reads_notes: true,
            last_active: now,
            last_choice: None,
            last_game: None,
        });
        self.by_name.insert(name, id);
        id
    }

    pub fn remove(&mut self, id: PlayerId) {
        if let Some(player) = self.players.remove(id) {
            self.connections.remove(player.connection);
            self.by_name.remove(&player.name);
        }
    }

    pub fn behind(&self, connection: ConnectionId) -> Option<PlayerId> {
        self.connections.get(connection).copied()
    }

    pub fn named(&self, name: &Name) -> Option<PlayerId> {
        self.by_name.get(name).copied()
    }

    /// Gives a player a name that nobody else has.
    pub fn rename(&mut self, id: PlayerId, name: Name) {
        self.by_name.remove(&std::mem::replace(&mut self.players[id].name, name.clone()));
        self.by_name.insert(name, id);
    }

    pub fn ids(&self) -> Vec<PlayerId> {
        self.players.keys().collect()
    }

    pub fn connection_count(&self) -> usize {
        self.connections.len()
    }

    fn free_guest_name(&mut self) -> Name {
        loop {
            self.guests_seen += 1;
            let name = Name::guest(self.guests_seen);
            if !self.by_name.contains_key(&name) {
                return name;
            }
        }
    }
}

impl Index<PlayerId> for Players {
    type Output = Player;

    fn index(&self, id: PlayerId) -> &Player {
        &self.players[id]
    }
}

impl IndexMut<PlayerId> for Players {
    fn index_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.players[id]
    }
}
