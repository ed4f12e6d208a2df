//! What belongs to one connection, and is not taken over by the player's next.

use std::net::{IpAddr, Ipv6Addr};

use crate::hub::ids::{ConnectionId, JobId};
use crate::protocol::Mode;

/// What a connection's next request must wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pending {
    /// The store's answer to its last command.
    Query,
    /// The saving of the change that its last command made to a tournament.
    Sync,
    Hint(JobId),
    HouseMove {
        is_long: bool,
    },
    /// The saving of its game's result.
    Result,
}

pub struct Connection {
    pub id: ConnectionId,
    pub rate_limit_key: IpAddr,
    /// Lets the hub skip, on every move, the notes that would not be shown.
    pub mode: Mode,
    /// What its own last command waits for. Its game may be waiting for something too.
    pub pending: Option<Pending>,
    pub failed_logins: u8,
}

/// What limits by address count by. One client has a whole IPv6 /64 network to itself.
pub fn rate_limit_key(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

impl Connection {
    pub fn new(id: ConnectionId, address: IpAddr) -> Connection {
        let rate_limit_key = rate_limit_key(address);
        Connection { id, rate_limit_key, mode: Mode::default(), pending: None, failed_logins: 0 }
    }
}
