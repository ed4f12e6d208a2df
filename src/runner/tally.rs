//! What is held in memory of a run's games: enough for its schedule and its report.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use hdrhistogram::Histogram;
use serde::Serialize;

use super::shard::{Shard, ShardShare};
use super::trial::SetAside;
use crate::failure::{Failure, FailureKind};
use crate::model::{Ending, FormatPlan, GameRecord, Name, ScheduledPlan, Verdict};
use crate::project::Built;
use crate::rules::Mark;
use crate::store::{GameDetails, NamedFailure};
use crate::tournament::{
    Crosstable, Encounter, Fate, Fixture, Pairs, Schedule, expected_games, format_of,
};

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
    /// What the build decided, if the entry was built from source.
    pub built: Option<Built>,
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

#[derive(Clone, Copy)]
struct KeptGame {
    ending: Ending,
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
    pub plan: ScheduledPlan,
    /// The schedule and the results number the [`Tally::players`] by their place in that list.
    schedule: Schedule,
    pub results: Crosstable,
    games: HashMap<GameKey, KeptGame>,
    /// The games that the schedule asks for, with their players numbered as in the results.
    counted: Vec<([usize; 2], KeptGame)>,
    counted_keys: HashSet<GameKey>,
    /// In a shard, which games are its own, and how many of those the players have.
    share: Option<(ShardShare, usize)>,
}

/// The entries that are X and O, and the round.
type GameKey = ([usize; 2], usize);

impl Tally {
    pub fn new(
        names: impl Iterator<Item = Name>,
        plan: ScheduledPlan,
        pairs: Option<Pairs>,
        shard: Option<Shard>,
    ) -> Tally {
        let entry = |name| EntryTally {
            name,
            built: None,
            set_aside: None,
            has_games: false,
            has_moved: false,
            failures: BTreeMap::new(),
            move_micros: Histogram::new(2).expect("two significant digits are within its range"),
            slowest_ms: 0.0,
        };
        let mut results = Crosstable::new(names.collect());
        let entries = results.entrants().iter().cloned().map(entry).collect();
        let schedule = Schedule::replay(plan, &mut results, &[], |_| Fate::Unplayed);
        let share = shard.map(|shard| (ShardShare::new(shard, plan, &results), 0));
        let (games, counted, counted_keys) = Default::default();
        let mut tally =
            Tally { entries, pairs, plan, schedule, results, games, counted, counted_keys, share };
        tally.reschedule();
        tally
    }

    /// A tally of the same entries and format, with no games.
    pub fn emptied(&self) -> Tally {
        Tally::new(self.entries.iter().map(|entry| entry.name.clone()), self.plan, None, None)
    }

    /// `None` for a game of an entry or a round that this run does not have.
    fn key_of(&self, [x, o]: &[Name; 2], round: usize) -> Option<GameKey> {
        let entries = [self.number_of(x)?, self.number_of(o)?];
        self.schedule.has_round(round).then_some((entries, round))
    }

    /// Whether these two have played this round, or `None` if this run has no such entry or round.
    pub fn has_game(&self, names: &[Name; 2], round: usize) -> Option<bool> {
        let ([x, o], round) = self.key_of(names, round)?;
        Some([[x, o], [o, x]].into_iter().any(|sides| self.games.contains_key(&(sides, round))))
    }

    /// Whether this game is in the results.
    pub fn counts(&self, record: &GameRecord, round: usize) -> bool {
        self.key_of(&record.heading.names, round)
            .is_some_and(|key| self.counted_keys.contains(&key))
    }

    /// How many games have been added, whether or not the schedule asks for them.
    pub fn games_kept(&self) -> usize {
        self.games.len()
    }

    /// How many of the players' games the schedule does not ask for.
    pub fn games_unused(&self) -> usize {
        let is_of_players = |(entries, _): &&GameKey| {
            entries.iter().all(|&entry| self.entries[entry].set_aside.is_none())
        };
        self.games.keys().filter(is_of_players).count() - self.counted.len()
    }

    /// Forgets the players' move times and failures, so that they can be [added](Tally::add_details) afresh.
    pub fn clear_details(&mut self) {
        for entry in self.entries.iter_mut().filter(|entry| entry.set_aside.is_none()) {
            entry.move_micros.clear();
            entry.failures.clear();
            entry.slowest_ms = 0.0;
        }
    }

    /// Adds a game's move times and failures to its players.
    pub fn add_details(&mut self, record: &GameRecord, round: usize, details: &GameDetails) {
        let Some(([x, o], _)) = self.key_of(&record.heading.names, round) else { return };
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
    }

    /// Keeps a game, unless it is of an entry or a round that this run does not have. The game enters
    /// the results with [`Tally::count`] or [`Tally::reschedule`].
    pub fn add(&mut self, record: &GameRecord, round: usize, details: &GameDetails) {
        let Some(([x, o], _)) = self.key_of(&record.heading.names, round) else { return };
        self.add_details(record, round, details);

        let mut hasher = DefaultHasher::new();
        (x, o, &record.moves, record.ending.verdict).hash(&mut hasher);
        if let Some(pairs) = &mut self.pairs {
            let half_points = match record.ending.verdict {
                Verdict::Won(winner) => 2 * usize::from((winner == Mark::X) == (x == 0)),
                Verdict::Draw | Verdict::Void => 1,
            };
            pairs.add(round, half_points, hasher.finish());
        }
        let forfeits = Mark::BOTH.map(|mark| details.forfeit_of(record, mark));
        let game = KeptGame { ending: record.ending, identity: hasher.finish(), forfeits };
        self.games.insert(([x, o], round), game);
    }

    /// Works out afresh which of the games count, and which are missing.
    pub fn reschedule(&mut self) {
        let players = self.players();
        let names = players.iter().map(|&entry| self.entries[entry].name.clone());
        self.results = Crosstable::new(names.collect());
        self.counted.clear();
        self.counted_keys.clear();
        if let Some((_, size)) = &mut self.share {
            *size = 0;
        }
        let plan = self.plan;
        self.with_fates(|schedule, results, fate_of| {
            *schedule = Schedule::replay(plan, results, &[], fate_of);
        });
        self.add_stages();
    }

    /// Adds the format's stages until one has a game to play. Games on disk count wherever it asks for them.
    fn add_stages(&mut self) {
        while self.schedule.needs_stage(&self.results) {
            let stage = format_of(self.plan).next_stage(&self.results, &[]);
            self.with_fates(|schedule, results, fate_of| {
                schedule.add_stage(stage, results, fate_of)
            });
        }
    }

    /// Has `change` add fixtures to the schedule, and counts each game that is found for one.
    fn with_fates(
        &mut self,
        change: impl FnOnce(&mut Schedule, &mut Crosstable, &mut dyn FnMut(Fixture) -> Fate),
    ) {
        let players = self.players();
        change(&mut self.schedule, &mut self.results, &mut |Fixture { x, o, round, .. }| {
            if let Some((share, size)) = &mut self.share {
                if !share.has([players[x], players[o]], round) {
                    return Fate::Running;
                }
                *size += 1;
            }
            for sides in [[x, o], [o, x]] {
                let key = (sides.map(|it| players[it]), round);
                if let Some(&game) = self.games.get(&key) {
                    self.counted.push((sides, game));
                    self.counted_keys.insert(key);
                    return Fate::Played(sides, game.ending);
                }
            }
            Fate::Unplayed
        });
    }

    /// Gives out the next game between two free entries. Its X and O are numbers of entries.
    pub fn take_fixture(&mut self, is_free: impl Fn(usize) -> bool) -> Option<Fixture> {
        let players = self.players();
        let is_free = |player: usize| is_free(players[player]);
        // A shard has few games of each round, and would wait too often if it went round by round.
        let fixture = match self.share {
            Some(_) => self
                .schedule
                .take_among(&Vec::from_iter((0..players.len()).filter(|&it| is_free(it))))?,
            None => self.schedule.take_by_round(is_free)?,
        };
        Some(Fixture { x: players[fixture.x], o: players[fixture.o], ..fixture })
    }

    /// Counts the game of a fixture from [`Tally::take_fixture`], once the game has been added.
    pub fn count(&mut self, fixture: Fixture) {
        let (game, players) = (self.games[&(fixture.entrants(), fixture.round)], self.players());
        let [x, o] = fixture.entrants().map(|entry| players.partition_point(|&it| it < entry));
        self.schedule.count(Fixture { x, o, ..fixture }, game.ending, &mut self.results);
        self.counted.push(([x, o], game));
        self.counted_keys.insert((fixture.entrants(), fixture.round));
        self.add_stages();
    }

    /// Takes an entry out of the table, with any games that it has on disk.
    pub fn set_aside(&mut self, entry: usize, why: SetAside) {
        let entry = &mut self.entries[entry];
        entry.move_micros.clear();
        entry.count(&why.failure);
        entry.set_aside = Some(why);
        self.reschedule();
    }

    pub fn number_of(&self, name: &Name) -> Option<usize> {
        self.entries.iter().position(|entry| entry.name == *name)
    }

    /// Whether this is a gauntlet whose first entry is set aside.
    pub fn lacks_challenger(&self) -> bool {
        self.plan.format == FormatPlan::Gauntlet && self.entries[0].set_aside.is_some()
    }

    /// The entries that are not set aside. No other entry takes the place of a gauntlet's challenger.
    pub fn players(&self) -> Vec<usize> {
        if self.lacks_challenger() {
            return Vec::new();
        }
        (0..self.entries.len()).filter(|&entry| self.entries[entry].set_aside.is_none()).collect()
    }

    /// The entries that are set aside through this machine's fault.
    pub fn untried(&self) -> impl Iterator<Item = &Name> {
        let is_untried =
            |entry: &&EntryTally| entry.set_aside.as_ref().is_some_and(SetAside::is_machines_fault);
        self.entries.iter().filter(is_untried).map(|entry| &entry.name)
    }

    /// The entries that have a game to play before any further stage.
    pub fn entries_with_games_left(&self) -> Vec<usize> {
        let players = self.players();
        self.schedule.entrants_with_games_left().into_iter().map(|it| players[it]).collect()
    }

    /// For each of the [`Tally::players`], how many games it has forfeited for each cause.
    pub fn forfeits(&self) -> Vec<BTreeMap<&'static str, u32>> {
        let mut forfeits = vec![BTreeMap::new(); self.results.entrants().len()];
        for (players, game) in &self.counted {
            for (&player, cause) in players.iter().zip(game.forfeits) {
                if let Some(cause) = cause {
                    *forfeits[player].entry(cause).or_default() += 1;
                }
            }
        }
        forfeits
    }

    pub fn games_decided(&self) -> usize {
        self.results.games()
    }

    pub fn games_planned(&self) -> usize {
        if let Some((_, size)) = self.share {
            return size;
        }
        expected_games(self.plan, &self.results)
    }

    /// Whether the run plays only a share of its games.
    pub fn is_shard(&self) -> bool {
        self.share.is_some()
    }

    pub fn is_finished(&self) -> bool {
        match self.share {
            Some((_, size)) => self.counted.len() == size,
            None => {
                self.schedule.is_over(&self.results)
                    || self.pairs.as_ref().is_some_and(Pairs::is_over)
            }
        }
    }

    /// Whether the run is finished, and lacks no entry through this machine's fault.
    pub fn is_complete(&self) -> bool {
        self.is_finished() && self.players().len() >= 2 && self.untried().next().is_none()
    }

    /// How many of the counted games are distinct, and the distinct games in which somebody scored.
    pub fn distinct(&self) -> (usize, Vec<Encounter>) {
        let (mut places, mut encounters) = (HashMap::new(), Vec::new());
        for &(players, KeptGame { ending, identity, .. }) in &self.counted {
            let place = places.entry(identity).or_insert_with(|| {
                let score = match ending.verdict {
                    Verdict::Won(winner) => f64::from(winner == Mark::X),
                    Verdict::Draw => 0.5,
                    Verdict::Void => return None,
                };
                encounters.push(Encounter { players, score, times: 0 });
                Some(encounters.len() - 1)
            });
            if let Some(place) = *place {
                encounters[place].times += 1;
            }
        }
        (places.len(), encounters)
    }
}
