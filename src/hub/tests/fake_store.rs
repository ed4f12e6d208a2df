//! A store that is as slow, and fails as often, as a test wants. An account's key is its name.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::model::{GameId, Name, Secret};
use crate::store::api::{
    Failure, FinishedGame, Found, Order, Query, Receipt, Recovery, RunningGame,
};
use crate::store::inline::InlineStore;
use crate::tournament::{TournamentRecord, TournamentState};

#[derive(Default)]
pub struct FakeStore {
    pub orders: VecDeque<Order>,
    pub is_failing: bool,
    pub rated: BTreeSet<GameId>,
    pub games: BTreeMap<GameId, FinishedGame>,
    accounts: Vec<Name>,
    running: BTreeMap<GameId, RunningGame>,
    pub tournaments: BTreeMap<GameId, TournamentRecord>,
    starts: u64,
    /// If there is one, it is given every write too, and a restart takes over what it holds.
    pub sqlite: Option<InlineStore>,
}

fn key_of(name: &Name) -> Secret {
    name.as_str().parse().unwrap()
}

impl FakeStore {
    /// Loses the orders that it has not carried out.
    pub fn recover(&mut self) -> Recovery {
        self.orders.clear();
        self.starts += 1;
        let results = |id| {
            let fixtures = self
                .games
                .values()
                .filter_map(move |game| Some((game.fixture?, game.record.ending)));
            fixtures
                .filter(|(fixture, _)| fixture.tournament == id)
                .map(|(fixture, ending)| (fixture.number, ending))
                .collect()
        };
        let unfinished = self.tournaments.values().filter(|record| {
            matches!(record.state, TournamentState::Open | TournamentState::Running)
        });
        let expected = Recovery {
            first_game: GameId::from_number((self.starts - 1) * 36 * 36),
            games: self.running.values().cloned().collect(),
            tournaments: unfinished.map(|record| (record.clone(), results(record.id))).collect(),
        };
        let Some(sqlite) = &mut self.sqlite else { return expected };
        let real = sqlite.restart();
        assert_eq!(real.games, expected.games);
        let in_order = |mut tournaments: Vec<(TournamentRecord, Vec<(usize, _)>)>| {
            for (_, results) in &mut tournaments {
                results.sort_by_key(|&(number, _)| number);
            }
            tournaments
        };
        assert_eq!(in_order(real.tournaments.clone()), in_order(expected.tournaments));
        real
    }

    /// Carries out the next order, if there is one, which may have a receipt.
    pub fn work(&mut self) -> Option<Option<Receipt>> {
        let order = self.orders.pop_front()?;
        let outcome = if self.is_failing { Err(Failure::DiskFull) } else { Ok(()) };
        self.pass_to_sqlite(&order);
        match order {
            Order::Save(game) => self.save(&game),
            Order::Checkpoint(game) => drop(self.running.insert(game.id, *game)),
            Order::Tournament(record) => drop(self.tournaments.insert(record.id, *record)),
            Order::Commit(game) => {
                self.save(&game);
                let id = game.record.heading.id;
                let points = outcome.map(|()| game.record.rated.then_some([1510, 1490]));
                self.rated.extend(points.is_ok_and(|points| points.is_some()).then_some(id));
                return Some(Some(Receipt::Committed(id, points)));
            }
            Order::Ask(ticket, query) => {
                return Some(Some(Receipt::Answered(
                    ticket,
                    outcome.map(|()| self.answer(*query)),
                )));
            }
        }
        Some(None)
    }

    fn pass_to_sqlite(&mut self, order: &Order) {
        let Some(sqlite) = &mut self.sqlite else { return };
        let receipt = sqlite.carry_out(match order {
            Order::Save(game) => Order::Save(game.clone()),
            Order::Commit(game) => Order::Commit(game.clone()),
            Order::Checkpoint(game) => Order::Checkpoint(game.clone()),
            Order::Tournament(record) => Order::Tournament(record.clone()),
            Order::Ask(..) => return,
        });
        if let Order::Commit(game) = order {
            let Some(Receipt::Committed(_, Ok(points))) = receipt else { panic!("{receipt:?}") };
            assert_eq!(points.is_some(), game.record.rated);
        }
    }

    fn save(&mut self, game: &FinishedGame) {
        let id = game.record.heading.id;
        assert!(
            game.fixture.is_none()
                || self.games.values().all(|other| other.fixture != game.fixture),
            "a fixture was played twice"
        );
        assert!(self.games.insert(id, game.clone()).is_none(), "a game ended twice");
        assert!(!game.record.rated || game.record.heading.names[0] != game.record.heading.names[1]);
        self.running.remove(&id);
    }

    fn answer(&mut self, query: Query) -> Found {
        match query {
            Query::Register(name) if !self.accounts.contains(&name) => {
                self.accounts.push(name.clone());
                Found::Registered(key_of(&name))
            }
            Query::IsRegistered(name) if self.accounts.contains(&name) => Found::Account(name),
            Query::Login(name, digest)
                if self.accounts.contains(&name) && key_of(&name).digest() == digest =>
            {
                Found::Account(name)
            }
            Query::Record(id, _) => self
                .games
                .get(&id)
                .map_or(Found::Nothing, |game| Found::Game(Box::new(game.clone()), false)),
            _ => Found::Nothing,
        }
    }
}
