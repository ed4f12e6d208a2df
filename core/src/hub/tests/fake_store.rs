//! A store that is as slow, and fails as often, as a test wants. An account's key is its name.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::model::{GameId, Name, Secret};
use crate::store::api::{
    FinishedGame, FoundRecord, Query, QueryAnswer, RecordQuery, Recovery, RunningGame, StoreError,
    StoreRequest, StoreResponse,
};
use crate::store::inline::InlineStore;
use crate::tournament::{FixtureId, TournamentRecord};

#[derive(Default)]
pub struct FakeStore {
    pub requests: VecDeque<StoreRequest>,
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
    /// Loses the requests that it has not carried out.
    pub fn recover(&mut self) -> Recovery {
        self.requests.clear();
        self.starts += 1;
        let results = |id| {
            let mut endings = Vec::new();
            for game in self.games.values() {
                if let Some(FixtureId { tournament, number: Some(number) }) = game.fixture
                    && tournament == id
                {
                    endings.push((number, game.record.ending));
                }
            }
            endings.sort_by_key(|&(number, _)| number);
            endings
        };
        let unfinished = self.tournaments.values().filter(|record| !record.is_over());
        let expected = Recovery {
            first_game: GameId::from_number((self.starts - 1) * 36 * 36),
            games: self.running.values().cloned().collect(),
            tournaments: unfinished.map(|record| (record.clone(), results(record.id))).collect(),
        };
        let Some(sqlite) = &mut self.sqlite else { return expected };
        let real = sqlite.restart();
        assert_eq!(real.games, expected.games);
        assert_eq!(real.tournaments, expected.tournaments);
        real
    }

    pub fn carry_out(&mut self, request: StoreRequest) -> Option<StoreResponse> {
        let outcome = if self.is_failing { Err(StoreError::DiskFull) } else { Ok(()) };
        self.pass_to_sqlite(&request, outcome.is_ok());
        match request {
            StoreRequest::Save(game) => self.save(&game),
            StoreRequest::Checkpoint(game) => drop(self.running.insert(game.id, *game)),
            StoreRequest::Tournament(record) => {
                // A ladder's table is the store's own.
                let ladder =
                    self.tournaments.remove(&record.id).map(|old| old.ladder).unwrap_or_default();
                self.tournaments
                    .insert(record.id, TournamentRecord { ladder, is_paused: false, ..*record });
            }
            StoreRequest::Commit(game) => {
                self.save(&game);
                let id = game.record.heading.id;
                let points = outcome.map(|()| self.rate(&game));
                if let Ok(Some(_)) = points {
                    self.rated.insert(id);
                }
                return Some(StoreResponse::Committed(id, points));
            }
            StoreRequest::Sync(id) => return Some(StoreResponse::Synced(id)),
            StoreRequest::Acted(_) => {}
            StoreRequest::Ask(query_id, query) => {
                let answer = outcome.map(|()| self.answer(*query));
                return Some(StoreResponse::Answered(query_id, answer));
            }
        }
        None
    }

    fn pass_to_sqlite(&mut self, request: &StoreRequest, succeeds: bool) {
        let Some(sqlite) = &mut self.sqlite else { return };
        let response = sqlite.carry_out(match request {
            StoreRequest::Sync(_) | StoreRequest::Acted(_) | StoreRequest::Ask(..) => return,
            StoreRequest::Commit(game) if !succeeds => StoreRequest::Save(game.clone()),
            write => write.clone(),
        });
        if let (StoreRequest::Commit(game), true) = (request, succeeds) {
            let Some(StoreResponse::Committed(_, Ok(points))) = response else {
                panic!("{response:?}")
            };
            assert_eq!(points.is_some(), game.record.rated || game.ladder().is_some());
        }
    }

    fn rate(&mut self, game: &FinishedGame) -> Option<[i64; 2]> {
        let Some(id) = game.ladder() else { return game.record.rated.then_some([1510, 1490]) };
        let TournamentRecord { ladder, plan, .. } = self.tournaments.get_mut(&id).unwrap();
        let names = &game.record.heading.names;
        ladder.count(names, game.record.ending, plan);
        Some(names.each_ref().map(|name| ladder.rows[name].shown_rating().points))
    }

    fn save(&mut self, game: &FinishedGame) {
        let id = game.record.heading.id;
        assert!(
            game.fixture.is_none_or(|fixture| fixture.number.is_none())
                || self.games.values().all(|other| other.fixture != game.fixture),
            "a fixture was played twice"
        );
        assert!(self.games.insert(id, game.clone()).is_none(), "a game ended twice");
        assert!(!game.record.rated || game.record.heading.names[0] != game.record.heading.names[1]);
        self.running.remove(&id);
    }

    fn answer(&mut self, query: Query) -> QueryAnswer {
        match query {
            Query::Register(name) | Query::IsReserved(name) if self.accounts.contains(&name) => {
                QueryAnswer::Reserved(name)
            }
            Query::Register(name) => {
                self.accounts.push(name.clone());
                QueryAnswer::Registered(name.clone(), key_of(&name))
            }
            Query::IsReserved(name) => QueryAnswer::Free(name),
            Query::Login(name, digest) => {
                let is_right = self.accounts.contains(&name) && key_of(&name).digest() == digest;
                QueryAnswer::Login(is_right.then_some(name))
            }
            Query::Record { game, room, .. } => {
                QueryAnswer::Record(self.games.get(&game).map(|game| {
                    let is_open_to_asker = game.room.is_none() || game.room == room;
                    Box::new(FoundRecord { record: game.record.clone(), is_open_to_asker })
                }))
            }
            Query::Records(RecordQuery::Ratings(_)) => QueryAnswer::Ratings(None),
            Query::Records(RecordQuery::Top(_)) => QueryAnswer::Top(Vec::new()),
            Query::Records(RecordQuery::History(_)) => QueryAnswer::History(Vec::new()),
            Query::Records(RecordQuery::Tournament(name, id)) => {
                let found = self.tournaments.values().rfind(|record| record.is_named(&name, id));
                QueryAnswer::Tournament(found.map(|record| record.table().into()))
            }
        }
    }
}
