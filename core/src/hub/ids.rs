//! How the parts of the hub refer to things. An id never names a later thing, so a late answer
//! finds nothing.

use std::time::Duration;

slotmap::new_key_type! {
    pub struct ConnectionId;
    pub struct PlayerId;
}

/// Names one search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u64);

/// A point in the hub's time, measured from its start.
pub type Moment = Duration;
