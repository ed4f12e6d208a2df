//! Ultimate: a tree that grows where play looks best, with a small network to judge its leaves.

pub mod features;
pub mod network;
mod tree;

pub use self::network::Network;
pub use self::tree::UltimateTree;
