//! Every player, by id, connection, name and token.

use std::collections::HashMap;
use std::net::IpAddr;
use std::ops::{Index, IndexMut};

use slotmap::SlotMap;

use super::{Activity, Connection, Credential, MAX_AWAY, Player};
use crate::hub::Moment;
use crate::hub::ids::{ConnectionId, PlayerId};
use crate::model::{Digest, GameId, Name, Secret};

#[derive(Default)]
pub struct Players {
    players: SlotMap<PlayerId, Player>,
    links: SlotMap<ConnectionId, Connection>,
    by_name: HashMap<Name, PlayerId>,
    /// By digest, so that the time of a look-up tells nothing about a token.
    by_token: HashMap<Digest, PlayerId>,
    guests_seen: u64,
}

impl Players {
    /// Adds a guest on a new connection.
    pub fn admit(
        &mut self,
        address: IpAddr,
        next_game: GameId,
        now: Moment,
    ) -> (PlayerId, ConnectionId) {
        let name = self.free_guest_name();
        let player = self.add(name, Credential::None, next_game, now);
        let connection =
            self.links.insert(Connection { player, address, is_awaiting: false, failed_logins: 0 });
        self.players[player].connection = Some(connection);
        (player, connection)
    }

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
            connection: None,
            credential,
            reads_notes: true,
            activity: Activity::Idle,
            has_chosen: false,
            last_active: now,
            last_choice: None,
            last_game: None,
            tournament: None,
            wants_next_game: false,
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

    /// Forgets a player's connection, and tells which it was.
    pub fn disconnect(&mut self, id: PlayerId) -> Option<ConnectionId> {
        let connection = self.players[id].connection.take()?;
        self.links.remove(connection);
        Some(connection)
    }

    /// Hands a connection over to a player who has none.
    pub fn hand_over(&mut self, from: PlayerId, to: PlayerId) {
        let connection = self.players[from].connection.take();
        (self.players[to].connection, self.players[to].reads_notes) =
            (connection, self.players[from].reads_notes);
        if let Some(connection) = connection {
            self.links[connection].player = to;
        }
    }

    pub fn behind(&self, connection: ConnectionId) -> Option<PlayerId> {
        Some(self.links.get(connection)?.player)
    }

    pub fn link(&mut self, id: PlayerId) -> Option<&mut Connection> {
        self.links.get_mut(self.players[id].connection?)
    }

    pub fn get(&self, id: PlayerId) -> Option<&Player> {
        self.players.get(id)
    }

    pub fn named(&self, name: &Name) -> Option<PlayerId> {
        self.by_name.get(name).copied()
    }

    pub fn with_token(&self, token: &Secret) -> Option<PlayerId> {
        self.by_token.get(&token.digest()).copied()
    }

    /// Gives a player a name that nobody else has.
    pub fn rename(&mut self, id: PlayerId, name: Name, next_game: GameId) {
        let player = &mut self.players[id];
        if player.name != name {
            player.named_since = next_game;
        }
        self.by_name.remove(&std::mem::replace(&mut player.name, name.clone()));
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

    pub fn ids(&self) -> Vec<PlayerId> {
        self.players.keys().collect()
    }

    pub fn connection_count(&self) -> usize {
        self.links.len()
    }

    /// Whether a player with nothing under way is here, or can come back and has room to wait.
    pub fn is_worth_keeping(&self, id: PlayerId) -> bool {
        let has_room = self.players.len() - self.links.len() <= MAX_AWAY;
        self.players[id].connection.is_some() || (self.players[id].can_come_back() && has_room)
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
