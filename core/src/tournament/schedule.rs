//! The games that a format asks for, and which of them are still to be played.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::crosstable::Crosstable;
use super::format::format_of;
use super::stage::Stage;
use crate::model::{Ending, Reason, ScheduledPlan};

/// One game of a schedule. Entrants are numbered as in the crosstable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    /// Fixtures are numbered pairing by pairing, and the hub stores these numbers.
    pub number: usize,
    /// Which of this pair's games it is. Rounds 0 and 1 share an opening and swap sides, and so on.
    pub round: usize,
    pub x: usize,
    pub o: usize,
}

impl Fixture {
    /// X, then O.
    pub fn entrants(self) -> [usize; 2] {
        [self.x, self.o]
    }
}

/// What became of a fixture before its tournament was interrupted.
pub enum Fate {
    Unplayed,
    /// It is being played, here or by another shard of the run.
    Running,
    /// Holds X and O as they played. A run whose entries were reordered may have swapped them.
    Played([usize; 2], Ending),
}

/// Entrants who gave up their remaining games of one stage. Two of them who are paired both lose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forfeit {
    /// The stage, counted from 1.
    pub stages: usize,
    pub losers: Vec<(usize, Reason)>,
}

/// How far the games of one pairing have been given out.
struct PairingProgress {
    /// X and O of the first game.
    entrants: [usize; 2],
    first_round: usize,
    /// The first game that has not been given out, from 0.
    next_game: usize,
}

/// Gives out each fixture of its stages once.
///
/// Every method that takes `results` must be given the same crosstable.
pub struct Schedule {
    plan: ScheduledPlan,
    /// How many stages have been added.
    stages: usize,
    forfeits: Vec<Forfeit>,
    /// The pairings of all stages, in order.
    pairings: Vec<PairingProgress>,
    /// For each entrant and each lower-numbered entrant, the index of their latest pairing.
    latest_pairings: Vec<Vec<Option<usize>>>,
    /// The fixtures that [`Schedule::take_by_round`] may give out, and how many games of each pairing
    /// of this stage it has queued.
    queue: VecDeque<Fixture>,
    queued_games: usize,
    /// By fixture number.
    is_given_out: Vec<bool>,
    /// The fixtures whose sides are swapped, because the other game of their opening was swapped.
    swapped: HashSet<usize>,
    /// How many fixtures are running or still to be given out.
    undecided: usize,
    /// The bye of this stage, until a game of the stage is decided.
    uncounted_bye: Option<usize>,
}

impl Schedule {
    /// The schedule of the stages in `results`, whose scores are counted afresh from the fates of their
    /// games. A format that does not follow results has its only stage paired here.
    pub fn replay(
        plan: ScheduledPlan,
        results: &mut Crosstable,
        forfeits: &[Forfeit],
        mut fate_of: impl FnMut(Fixture) -> Fate,
    ) -> Schedule {
        let earlier = std::mem::replace(results, Crosstable::new(results.entrants().to_vec()));
        let mut schedule = Schedule {
            plan,
            stages: 0,
            forfeits: forfeits.to_vec(),
            pairings: Vec::new(),
            latest_pairings: Vec::new(),
            queue: VecDeque::new(),
            queued_games: 0,
            is_given_out: Vec::new(),
            swapped: HashSet::new(),
            undecided: 0,
            uncounted_bye: None,
        };
        for stage in earlier.stages() {
            schedule.add_stage(Stage::new(stage.pairs(), stage.bye), results, &mut fate_of);
        }
        if !plan.format.follows_results() {
            schedule.add_stage(format_of(plan).next_stage(results, &[]), results, fate_of);
        }
        schedule
    }

    /// Whether every game is decided, and the format has no more stages.
    pub fn is_over(&self, results: &Crosstable) -> bool {
        self.undecided == 0 && !self.needs_stage(results)
    }

    /// Whether every game is decided, and the format's next stage should be [added](Schedule::add_stage).
    pub fn needs_stage(&self, results: &Crosstable) -> bool {
        self.undecided == 0 && format_of(self.plan).has_next_stage(results)
    }

    /// Adds a stage from the format. Some of its games may have been played before an interruption.
    pub fn add_stage(
        &mut self,
        stage: Stage,
        results: &mut Crosstable,
        mut fate_of: impl FnMut(Fixture) -> Fate,
    ) {
        let (rounds, first_number) = (self.rounds_per_pairing(), self.is_given_out.len());
        for high in self.latest_pairings.len()..results.entrants().len() {
            self.latest_pairings.push(vec![None; high]);
        }
        for entrants @ [x, o] in stage.pairs() {
            let index = self.pairings.len();
            let previous = self.latest_pairings[x.max(o)][x.min(o)].replace(index);
            let first_round = previous.map_or(0, |it| self.pairings[it].first_round + rounds);
            self.pairings.push(PairingProgress { entrants, first_round, next_game: 0 });
        }
        (self.stages, self.queued_games) = (self.stages + 1, 0);
        self.is_given_out.resize(self.pairings.len() * self.plan.games, false);
        self.undecided += stage.pairings.len() * self.plan.games;
        if self.plan.format.follows_results() {
            self.uncounted_bye = stage.bye;
            results.add_stage(stage);
        }

        for number in first_number..self.is_given_out.len() {
            self.restore(number, fate_of(self.fixture(number)), results);
        }
        self.apply_forfeits(results);
    }

    /// Whether any pair could ever play this round.
    pub fn has_round(&self, round: usize) -> bool {
        let rounds = self.rounds_per_pairing();
        round % rounds < self.plan.games
            && round / rounds < format_of(self.plan).most_pairings_of_a_pair()
    }

    /// The entrants of the fixtures that have not been given out, in order.
    pub fn entrants_with_games_left(&self) -> Vec<usize> {
        let mut has_games = vec![false; self.latest_pairings.len()];
        for pairing in self.pairings.iter().filter(|pairing| pairing.next_game < self.plan.games) {
            for entrant in pairing.entrants {
                has_games[entrant] = true;
            }
        }
        (0..has_games.len()).filter(|&entrant| has_games[entrant]).collect()
    }

    /// Whom an entrant has games with that have not been given out, in order.
    pub fn opponents_left(&self, entrant: usize) -> Vec<usize> {
        let has_games = |&other: &usize| {
            let row = self.latest_pairings.get(entrant.max(other));
            let latest = row.and_then(|row| *row.get(entrant.min(other))?);
            latest.is_some_and(|index| self.pairings[index].next_game < self.plan.games)
        };
        (0..self.latest_pairings.len()).filter(has_games).collect()
    }

    /// The rule of the hub and of a shard: gives out a game of the two `ready` entrants who have met least, so that an
    /// absent entrant holds nobody up. `ready` must be sorted.
    pub fn take_among(&mut self, ready: &[usize]) -> Option<Fixture> {
        let (mut chosen, mut least) = (None, self.plan.games);
        // A latecomer has no row until a stage pairs them.
        let ready = &ready[..ready.partition_point(|&it| it < self.latest_pairings.len())];
        for (count, &high) in ready.iter().enumerate() {
            if least == 0 {
                break;
            }
            for &low in &ready[..count] {
                if let Some(index) = self.latest_pairings[high][low]
                    && self.pairings[index].next_game < least
                {
                    (chosen, least) = (Some(index), self.pairings[index].next_game);
                }
            }
        }
        Some(self.take(chosen? * self.plan.games + least))
    }

    /// The runner's rule: gives out the earliest game between two free entrants. No game is more than
    /// a round ahead of the rest, so that a run is balanced wherever it stops. This rule does not go
    /// with [`Schedule::forfeit`] or [`Schedule::put_back`], which leave its queue as it is.
    pub fn take_by_round(&mut self, is_free: impl Fn(usize) -> bool) -> Option<Fixture> {
        let games = self.plan.games;
        while self.queued_games < games
            && self.queue.front().is_none_or(|first| self.queued_games <= first.number % games + 1)
        {
            let numbers = (self.queued_games..self.is_given_out.len()).step_by(games);
            let missing = numbers.filter(|&number| !self.is_given_out[number]);
            let mut round: Vec<_> = missing.map(|number| self.fixture(number)).collect();
            // Neighbours in this order have no entrant in common, so they can play side by side.
            round.sort_by_key(|fixture| (fixture.x + fixture.o) % self.latest_pairings.len());
            self.queue.extend(round);
            self.queued_games += 1;
        }
        let index = self.queue.iter().position(|game| is_free(game.x) && is_free(game.o))?;
        self.queue.remove(index).map(|fixture| self.take(fixture.number))
    }

    /// Counts the game of a fixture that was given out. A void game is a loss for both entrants.
    pub fn count(&mut self, fixture: Fixture, ending: Ending, results: &mut Crosstable) {
        results.add(fixture.number / self.plan.games, fixture.entrants(), ending);
        self.note_decided(1, results);
    }

    /// Takes back a fixture whose game was called off. It is given out again, unless one of its
    /// entrants has forfeited meanwhile.
    pub fn put_back(&mut self, fixture: Fixture, results: &mut Crosstable) {
        let (index, game) = (fixture.number / self.plan.games, fixture.number % self.plan.games);
        self.is_given_out[fixture.number] = false;
        self.pairings[index].next_game = game.min(self.pairings[index].next_game);
        self.apply_forfeits(results);
    }

    /// Makes these entrants lose every game of this stage that they have not begun. Returns what a replay needs.
    pub fn forfeit(&mut self, losers: Vec<(usize, Reason)>, results: &mut Crosstable) -> Forfeit {
        let forfeit = Forfeit { stages: self.stages, losers };
        self.apply(&forfeit, results);
        self.forfeits.push(forfeit.clone());
        forfeit
    }

    fn note_decided(&mut self, games: usize, results: &mut Crosstable) {
        self.undecided -= games;
        if let Some(entrant) = self.uncounted_bye.take() {
            results.add_bye(entrant, self.plan.games as u32);
        }
    }

    fn restore(&mut self, number: usize, fate: Fate, results: &mut Crosstable) {
        match fate {
            Fate::Unplayed => {}
            Fate::Running => _ = self.take(number),
            Fate::Played(entrants, ending) => {
                let game = number % self.plan.games;
                if self.take(number).entrants() != entrants && game ^ 1 < self.plan.games {
                    self.swapped.insert(number - game + (game ^ 1));
                }
                results.add(number / self.plan.games, entrants, ending);
                self.note_decided(1, results);
            }
        }
    }

    fn apply_forfeits(&mut self, results: &mut Crosstable) {
        let of_this_stage = self.forfeits.iter().filter(|forfeit| forfeit.stages == self.stages);
        for forfeit in of_this_stage.cloned().collect::<Vec<_>>() {
            self.apply(&forfeit, results);
        }
    }

    fn apply(&mut self, forfeit: &Forfeit, results: &mut Crosstable) {
        let games = self.plan.games;
        let mut reasons = vec![None; results.entrants().len()];
        for &(entrant, reason) in &forfeit.losers {
            reasons[entrant] = Some(reason);
        }
        for index in 0..self.pairings.len() {
            let PairingProgress { entrants, next_game, .. } = self.pairings[index];
            let reasons = entrants.map(|entrant| reasons[entrant]);
            if reasons == [None; 2] || next_game == games {
                continue;
            }
            let is_given_out = &mut self.is_given_out[index * games..][..games];
            let unplayed = is_given_out.iter().filter(|&&is_out| !is_out).count();
            is_given_out.fill(true);
            self.pairings[index].next_game = games;
            results.add_unplayed(index, entrants, reasons, unplayed as u32);
            self.note_decided(unplayed, results);
        }
    }

    fn take(&mut self, number: usize) -> Fixture {
        self.is_given_out[number] = true;
        let (index, games) = (number / self.plan.games, self.plan.games);
        let next_game = &mut self.pairings[index].next_game;
        while *next_game < games && self.is_given_out[index * games + *next_game] {
            *next_game += 1;
        }
        self.fixture(number)
    }

    fn fixture(&self, number: usize) -> Fixture {
        let (pairing, game) = (&self.pairings[number / self.plan.games], number % self.plan.games);
        let [first, second] = pairing.entrants;
        let is_swapped = (game % 2 == 1) != self.swapped.contains(&number);
        let (x, o) = if is_swapped { (second, first) } else { (first, second) };
        Fixture { number, round: pairing.first_round + game, x, o }
    }

    /// The count is even, so that a pair's next pairing starts on a new opening.
    fn rounds_per_pairing(&self) -> usize {
        self.plan.games.next_multiple_of(2)
    }
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;

    use super::*;
    use crate::model::{FormatPlan, Name};
    use crate::rules::Mark;

    fn round_robin(entrants: u64, games: usize, fate_of: impl FnMut(Fixture) -> Fate) -> Schedule {
        let plan = ScheduledPlan::new(FormatPlan::RoundRobin, games);
        let mut results = Crosstable::new((0..entrants).map(Name::guest).collect());
        Schedule::replay(plan, &mut results, &[], fate_of)
    }

    #[test]
    fn every_pair_meets_as_often_and_sides_are_balanced() {
        for (entrants, games) in [(2, 1), (5, 1), (6, 3), (7, 4)] {
            let mut schedule = round_robin(entrants as u64, games, |_| Fate::Unplayed);
            let everyone = Vec::from_iter(0..entrants);
            let fixtures: Vec<_> = from_fn(|| schedule.take_among(&everyone)).collect();
            assert_eq!(fixtures.len(), entrants * (entrants - 1) / 2 * games);
            assert!(fixtures.is_sorted_by_key(|fixture| fixture.round));
            for entrant in everyone {
                let as_x = fixtures.iter().filter(|fixture| fixture.x == entrant).count();
                let as_o = fixtures.iter().filter(|fixture| fixture.o == entrant).count();
                assert!(as_x + as_o == (entrants - 1) * games && as_x.abs_diff(as_o) <= 1);
            }
        }
    }

    #[test]
    fn stored_fixture_numbers_keep_their_meaning() {
        let schedule = round_robin(3, 2, |_| Fate::Unplayed);
        let sides = [0, 1, 2, 3, 4, 5].map(|number| schedule.fixture(number).entrants());
        assert_eq!(sides, [[0, 1], [1, 0], [2, 0], [0, 2], [1, 2], [2, 1]]);
    }

    #[test]
    fn wherever_it_stops_the_rest_gives_each_opening_from_both_sides() {
        let mut whole = round_robin(4, 4, |_| Fate::Unplayed);
        let whole: Vec<_> = from_fn(|| whole.take_by_round(|_| true)).collect();
        assert!(whole.len() == 24 && whole.is_sorted_by_key(|game| game.round));
        for stop in 0..whole.len() {
            // The entrants are listed in another order, and one is new.
            let renumber = |game: &Fixture| ([3 - game.x, 3 - game.o], game.round);
            let mut games: Vec<_> = whole[..stop].iter().map(renumber).collect();
            let mut rest = round_robin(5, 6, |Fixture { x, o, round, .. }| {
                match [[x, o], [o, x]].into_iter().find(|&sides| games.contains(&(sides, round))) {
                    Some(sides) => Fate::Played(sides, Ending::lost_by(Mark::O, Reason::Line)),
                    None => Fate::Unplayed,
                }
            });
            games.extend(
                from_fn(|| rest.take_by_round(|_| true)).map(|it| (it.entrants(), it.round)),
            );
            let distinct: HashSet<_> =
                games.iter().map(|(sides, round)| (sides, round / 2)).collect();
            assert_eq!((games.len(), distinct.len()), (60, 60));
        }
    }

    #[test]
    fn nobody_gets_more_than_a_round_ahead_of_a_busy_entrant() {
        let mut schedule = round_robin(3, 10, |_| Fate::Unplayed);
        let ahead = from_fn(|| schedule.take_by_round(|entrant| entrant != 2));
        assert_eq!(ahead.map(|game| game.round).collect::<Vec<_>>(), [0, 1]);
    }
}
