//! What is held in memory of a run's games: enough for its schedule and its report.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use hdrhistogram::Histogram;
use serde::Serialize;

use super::trial::SetAside;
use crate::failure::{Failure, FailureKind};
use crate::model::{GameRecord, Name, Verdict};
use crate::rules::Mark;
use crate::store::{GameDetails, NamedFailure};
use crate::tournament::{Encounter, Fixture, FixtureResult, Pairs, Results};

/// How often one kind of failure came up.
#[derive(Clone, Serialize)]
pub struct FailureCount {
    pub count: u32,
    /// The cause of the first such failure.
    pub first: String,
}

/// What is known of one entry beside its results.
pub struct EntryTally {
    pub name: Name,
    pub set_aside: Option<SetAside>,
    pub has_games: bool,
    pub has_moved: bool,
    pub failures: BTreeMap<FailureKind, FailureCount>,
    move_micros: Histogram<u64>,
    slowest_ms: f64,
}

impl EntryTally {
    /// The entry's median and slowest move, in milliseconds.
    pub fn move_times(&self) -> Option<(f64, f64)> {
        let median = self.move_micros.value_at_quantile(0.5) as f64 / 1000.0;
        (!self.move_micros.is_empty()).then_some((median.min(self.slowest_ms), self.slowest_ms))
    }

    fn count(&mut self, Failure { kind, cause, .. }: &Failure) {
        let first = || FailureCount { count: 0, first: cause.clone() };
        self.failures.entry(*kind).or_insert_with(first).count += 1;
    }
}

struct CountedGame {
    result: FixtureResult,
    /// A hash of the players, the moves and the verdict.
    identity: u64,
    /// Why X and O forfeited the game, if they did.
    forfeits: [Option<&'static str>; 2],
}

/// The games that count. Entries are numbered as they were listed.
pub struct Tally {
    pub entries: Vec<EntryTally>,
    /// The pairs of games from the first entry's side, if the run is a match.
    pub pairs: Option<Pairs>,
    rounds: usize,
    games: Vec<CountedGame>,
}

impl Tally {
    pub fn new(names: impl Iterator<Item = Name>, rounds: usize, pairs: Option<Pairs>) -> Tally {
        let entry = |name| EntryTally {
            name,
            set_aside: None,
            has_games: false,
            has_moved: false,
            failures: BTreeMap::new(),
            move_micros: Histogram::new(2).expect("two significant digits are within its range"),
            slowest_ms: 0.0,
        };
        Tally { entries: names.map(entry).collect(), pairs, rounds, games: Vec::new() }
    }

    /// Counts a game, unless it is of an entry or a round that this run does not have.
    pub fn add(&mut self, record: &GameRecord, round: usize, details: &GameDetails) {
        let [Some(x), Some(o)] = record.heading.names.each_ref().map(|name| self.number_of(name))
        else {
            return;
        };
        if round >= self.rounds {
            return;
        }
        for entry in [x, o] {
            self.entries[entry].has_games = true;
        }
        for index in (details.opening_length..record.moves.len()).take(2) {
            self.entries[[x, o][index % 2]].has_moved = true;
        }
        for (index, &millis) in (details.opening_length..).zip(&details.move_ms) {
            let mover = &mut self.entries[[x, o][index % 2]];
            let _ = mover.move_micros.record((millis * 1000.0) as u64);
            mover.slowest_ms = mover.slowest_ms.max(millis);
        }
        for NamedFailure { name, failure } in &details.failures {
            if let Some(entry) = self.number_of(name) {
                self.entries[entry].count(failure);
            }
        }

        let mut hasher = DefaultHasher::new();
        (x, o, &record.moves, record.ending.verdict).hash(&mut hasher);
        if let Some(pairs) = &mut self.pairs {
            let half_points = match record.ending.verdict {
                Verdict::Won(winner) => 2 * usize::from((winner == Mark::X) == (x == 0)),
                Verdict::Draw | Verdict::Void => 1,
            };
            pairs.add(round, half_points, hasher.finish());
        }
        let fixture = Fixture { number: self.games.len(), round, x, o, opening: None };
        self.games.push(CountedGame {
            result: FixtureResult { fixture, ending: record.ending },
            identity: hasher.finish(),
            forfeits: Mark::BOTH.map(|mark| details.forfeit_of(record, mark)),
        });
    }

    /// Takes an entry out of the table, with any games that it has on disk.
    pub fn set_aside(&mut self, entry: usize, why: SetAside) {
        self.games.retain(|game| !game.result.fixture.entrants().contains(&entry));
        let entry = &mut self.entries[entry];
        entry.move_micros.clear();
        entry.count(&why.failure);
        entry.set_aside = Some(why);
    }

    pub fn number_of(&self, name: &Name) -> Option<usize> {
        self.entries.iter().position(|entry| entry.name == *name)
    }

    /// The entries that are not set aside.
    pub fn players(&self) -> Vec<usize> {
        (0..self.entries.len()).filter(|&entry| self.entries[entry].set_aside.is_none()).collect()
    }

    /// The entries that are set aside through this machine's fault.
    pub fn untried(&self) -> impl Iterator<Item = &Name> {
        let is_untried =
            |entry: &&EntryTally| entry.set_aside.as_ref().is_some_and(SetAside::is_machines_fault);
        self.entries.iter().filter(is_untried).map(|entry| &entry.name)
    }

    /// For each entry, how many games it has forfeited for each cause.
    pub fn forfeits(&self) -> Vec<BTreeMap<&'static str, u32>> {
        let mut forfeits = vec![BTreeMap::new(); self.entries.len()];
        for game in &self.games {
            for (entry, cause) in game.result.fixture.entrants().into_iter().zip(game.forfeits) {
                if let Some(cause) = cause {
                    *forfeits[entry].entry(cause).or_default() += 1;
                }
            }
        }
        forfeits
    }

    pub fn fixtures(&self) -> impl Iterator<Item = Fixture> + '_ {
        self.games.iter().map(|game| game.result.fixture)
    }

    pub fn games_decided(&self) -> usize {
        self.games.len()
    }

    pub fn games_planned(&self) -> usize {
        let players = self.entries.iter().filter(|entry| entry.set_aside.is_none()).count();
        players * players.saturating_sub(1) / 2 * self.rounds
    }

    pub fn is_finished(&self) -> bool {
        self.games_decided() >= self.games_planned()
            || self.pairs.as_ref().is_some_and(Pairs::is_over)
    }

    /// The results among [`Tally::players`], who are numbered by their place in that list.
    pub fn results(&self) -> Results {
        let players = self.players();
        let place = |entry| players.binary_search(&entry).unwrap_or_default();
        let mut results =
            Results::new(players.iter().map(|&entry| self.entries[entry].name.clone()).collect());
        for FixtureResult { fixture, ending } in self.games.iter().map(|game| game.result) {
            let fixture = Fixture { x: place(fixture.x), o: place(fixture.o), ..fixture };
            results.push(FixtureResult { fixture, ending });
        }
        results
    }

    /// How many of [`Tally::results`] are distinct, and the distinct games in which somebody scored.
    pub fn distinct(&self, results: &Results) -> (usize, Vec<Encounter>) {
        let (mut places, mut encounters) = (HashMap::new(), Vec::new());
        for (result, game) in results.list().iter().zip(&self.games) {
            let place = places.entry(game.identity).or_insert_with(|| {
                let score = match result.ending.verdict {
                    Verdict::Won(winner) => f64::from(winner == Mark::X),
                    Verdict::Draw => 0.5,
                    Verdict::Void => return None,
                };
                encounters.push(Encounter { players: result.fixture.entrants(), score, times: 0 });
                Some(encounters.len() - 1)
            });
            if let Some(place) = *place {
                encounters[place].times += 1;
            }
        }
        (places.len(), encounters)
    }
}
