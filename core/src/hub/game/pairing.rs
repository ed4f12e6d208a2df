//! Who is to play which game.

use std::time::Duration;

use crate::hub::ids::PlayerId;
use crate::model::{GameOptions, Level, Name, TournamentKind, TournamentPlan};
use crate::tournament::FixtureId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct House {
    pub level: Level,
    pub seed: u64,
    pub think: Duration,
}

impl House {
    /// With no time to `think` given, the house bot takes the usual time.
    pub fn new(level: Level, seed: u64, think: Option<Duration>) -> House {
        House { level, seed, think: think.unwrap_or(Level::USUAL_THINK) }
    }

    /// The house bot of a ladder's game with this `number`, from 0. With the plan's seed, each game
    /// still has choices of its own.
    pub fn of_ladder(
        level: Level,
        plan: &TournamentPlan,
        number: usize,
        random_seed: u64,
    ) -> House {
        let TournamentKind::Ladder(plan) = &plan.kind else {
            return House::new(level, random_seed, None);
        };
        let seed = plan.seed.map_or(random_seed, |seed| seed.wrapping_add(number as u64));
        House::new(level, seed, plan.think)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    Player(PlayerId),
    House(House),
}

impl Occupant {
    pub fn player(self) -> Option<PlayerId> {
        match self {
            Occupant::Player(player) => Some(player),
            Occupant::House(_) => None,
        }
    }
}

/// A game that is ready to start.
pub struct Pairing {
    /// X, then O.
    pub occupants: [Occupant; 2],
    pub options: GameOptions,
    pub room: Option<Name>,
    pub fixture: Option<FixtureId>,
    /// What the players are called in it, if not by their own names.
    pub names: Option<[Name; 2]>,
    /// Whether the game outlives a restart, and its result waits for the store.
    pub is_durable: bool,
    /// A pause after each move, for an audience. It is charged to no clock.
    pub pace: Option<Duration>,
}

impl Pairing {
    pub fn new(occupants: [Occupant; 2], options: GameOptions, room: Option<Name>) -> Pairing {
        Pairing {
            occupants,
            is_durable: options.rated,
            options,
            room,
            fixture: None,
            names: None,
            pace: None,
        }
    }
}
