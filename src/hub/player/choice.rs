//! The game that a player has asked for.

use crate::model::{Level, Name, PlayOptions};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Opponent {
    #[default]
    Anyone,
    House(Level),
    Yourself,
    /// Those of the tournament of this name.
    Entrants(Name),
}

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub opponent: Opponent,
    pub options: PlayOptions,
}

impl Choice {
    pub fn of_tournament(name: Name) -> Choice {
        Choice::new(Opponent::Entrants(name), PlayOptions::default())
    }

    pub fn new(opponent: Opponent, options: PlayOptions) -> Choice {
        Choice { opponent, options }
    }
}
