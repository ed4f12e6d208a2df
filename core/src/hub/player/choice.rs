//! The game that a player has asked for.

use crate::model::{Level, Name, PlayOptions};

/// Whom a player has asked to play against.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Against {
    #[default]
    Anyone,
    House(Level),
    Yourself,
    /// The entrants of the tournament of this name.
    Entrants(Name),
}

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub opponent: Against,
    pub options: PlayOptions,
}

impl Choice {
    pub fn of_tournament(name: Name) -> Choice {
        Choice::new(Against::Entrants(name), PlayOptions::default())
    }

    pub fn new(opponent: Against, options: PlayOptions) -> Choice {
        Choice { opponent, options }
    }
}
