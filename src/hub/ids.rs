//! What the parts of the hub call the same things by.

use slotmap::new_key_type;

new_key_type! {
    /// Carries a generation, so that the id of a connection that has gone names no later one.
    pub struct ConnectionId;
    pub struct PlayerId;
}
