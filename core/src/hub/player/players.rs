//! Every player, by id, connection, name and token.

use std::collections::HashMap;
use std::net::IpAddr;
use std::ops::{Index, IndexMut};

use slotmap::SlotMap;

use super::connection::Connection;
use super::state::{State, Transition};
use super::{Credential, Player};
use crate::hub::ids::{ConnectionId, Moment, PlayerId};
use crate::model::{Digest, GameId, Name, Secret};

/// Past this many players who are away, one with nothing under way is not remembered.
const MAX_AWAY: usize = 50_000;

#[derive(Default)]
pub struct Players {
    players: SlotMap<PlayerId, Player>,
    by_connection: SlotMap<ConnectionId, PlayerId>,
    by_name: HashMap<Name, PlayerId>,
    /// By digest, so that the time of a look-up tells nothing about a token.
    by_token: HashMap<Digest, PlayerId>,
    guests_seen: u64,
}

impl Players {
    /// Adds a player with no connection.
    pub fn add(
        &mut self,
        name: Name,
        credential: Credential,
        next_game: GameId,
        now: Moment,
    ) -> PlayerId {
        let id = self.players.insert(Player {
            name: name.clone(),
            named_since: next_game,
            credential,
            connection: None,
            state: State::New,
            last_active: now,
            last_choice: None,
            last_game: None,
            unconfirmed: Vec::new(),
        });
        self.by_name.insert(name, id);
        id
    }

    /// Forgets a player who has no connection.
    pub fn remove(&mut self, id: PlayerId) {
        self.set_credential(id, Credential::None);
        if let Some(player) = self.players.remove(id) {
            self.by_name.remove(&player.name);
        }
    }

    /// Only for [`Context::transition`](crate::hub::context::Context::transition), which follows it up.
    pub fn apply(&mut self, id: PlayerId, transition: Transition) {
        let state = &mut self.players[id].state;
        *state = state.after(transition);
    }

    pub fn connect(&mut self, id: PlayerId, address: IpAddr) -> ConnectionId {
        let connection = self.by_connection.insert(id);
        self.players[id].connection = Some(Connection::new(connection, address));
        connection
    }

    pub fn disconnect(&mut self, id: PlayerId) -> Option<Connection> {
        let connection = self.players[id].connection.take()?;
        self.by_connection.remove(connection.id);
        Some(connection)
    }

    /// Hands a connection over to a player who has none.
    pub fn hand_over(&mut self, from: PlayerId, to: PlayerId) {
        if let Some(connection) = self.players[from].connection.take() {
            self.by_connection[connection.id] = to;
            self.players[to].connection = Some(connection);
        }
    }

    /// Gives a player a name that nobody else has.
    pub fn rename(&mut self, id: PlayerId, name: Name, next_game: GameId) {
        let player = &mut self.players[id];
        if player.name != name {
            player.named_since = next_game;
        }
        self.by_name.remove(&player.name);
        player.name = name.clone();
        self.by_name.insert(name, id);
    }

    pub fn set_credential(&mut self, id: PlayerId, credential: Credential) {
        if let Credential::Token(old) = &self.players[id].credential {
            self.by_token.remove(&old.digest());
        }
        if let Credential::Token(new) = &credential {
            self.by_token.insert(new.digest(), id);
        }
        self.players[id].credential = credential;
    }

    pub fn free_guest_name(&mut self) -> Name {
        loop {
            self.guests_seen += 1;
            let name = Name::guest(self.guests_seen);
            if !self.by_name.contains_key(&name) {
                return name;
            }
        }
    }

    pub fn get(&self, id: PlayerId) -> Option<&Player> {
        self.players.get(id)
    }

    pub fn behind(&self, connection: ConnectionId) -> Option<PlayerId> {
        self.by_connection.get(connection).copied()
    }

    pub fn named(&self, name: &Name) -> Option<PlayerId> {
        self.by_name.get(name).copied()
    }

    pub fn with_token(&self, token: &Secret) -> Option<PlayerId> {
        self.by_token.get(&token.digest()).copied()
    }

    pub fn ids(&self) -> Vec<PlayerId> {
        self.players.keys().collect()
    }

    pub fn connection_count(&self) -> usize {
        self.by_connection.len()
    }

    /// Whether a player with nothing under way is here, or can come back and has room to wait.
    pub fn is_worth_keeping(&self, id: PlayerId) -> bool {
        let has_room = self.players.len() - self.by_connection.len() <= MAX_AWAY;
        self.players[id].is_connected() || (self.players[id].can_come_back() && has_room)
    }
}

impl Index<PlayerId> for Players {
    type Output = Player;

    #[inline]
    fn index(&self, id: PlayerId) -> &Player {
        &self.players[id]
    }
}

impl IndexMut<PlayerId> for Players {
    #[inline]
    fn index_mut(&mut self, id: PlayerId) -> &mut Player {
        &mut self.players[id]
    }
}
