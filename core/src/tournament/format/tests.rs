//! The rules of each format, over seeded tournaments with draws, forfeits, withdrawals and latecomers.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::format_of;
use crate::model::{Ending, FormatPlan, Name, Reason, ScheduledPlan, Verdict};
use crate::rules::Mark;
use crate::tournament::{Crosstable, Fate, Forfeit, Schedule, Stage};

const FIELDS: RangeInclusive<usize> = 2..=200;
/// Up to this many entrants, every way to pair a round is tried.
const MAX_FOR_BRUTE_FORCE: usize = 10;

struct Event {
    rng: Pcg64Mcg,
    plan: ScheduledPlan,
    results: Crosstable,
    schedule: Schedule,
    endings: HashMap<usize, Ending>,
    forfeits: Vec<Forfeit>,
    withdrawn: Vec<usize>,
    /// The share of games that are drawn.
    draws: f64,
}

impl Event {
    fn new(format: FormatPlan, entrants: usize, games: usize, seed: u64) -> Event {
        let (plan, mut rng) = (ScheduledPlan::new(format, games), Pcg64Mcg::seed_from_u64(seed));
        let mut results = Crosstable::new((0..entrants as u64).map(Name::guest).collect());
        let schedule = Schedule::replay(plan, &mut results, &[], |_| Fate::Unplayed);
        let draws = *[0.0, 0.3, 0.9, 1.0].choose(&mut rng).unwrap();
        let (endings, forfeits, withdrawn) = Default::default();
        Event { rng, plan, results, schedule, endings, forfeits, withdrawn, draws }
    }

    fn present(&self) -> Vec<usize> {
        (0..self.results.entrants().len()).filter(|it| !self.withdrawn.contains(it)).collect()
    }

    fn next_stage(&self) -> Option<Stage> {
        let is_wanted = self.schedule.needs_stage(&self.results);
        let stage =
            is_wanted.then(|| format_of(self.plan).next_stage(&self.results, &self.withdrawn));
        stage.filter(|stage| !stage.pairings.is_empty())
    }

    fn forfeit(&mut self, entrants: &[usize]) {
        let losers = entrants.iter().map(|&entrant| (entrant, Reason::Resign)).collect();
        self.forfeits.push(self.schedule.forfeit(losers, &mut self.results));
    }

    /// With `has_withdrawals`, somebody may withdraw in the middle of the stage.
    fn play(&mut self, stage: Stage, has_withdrawals: bool) {
        self.schedule.add_stage(stage.clone(), &mut self.results, |_| Fate::Unplayed);
        self.forfeit(&self.withdrawn.clone());
        let chance = if has_withdrawals {
            0.4 / (stage.pairings.len() * self.plan.games) as f64
        } else {
            0.0
        };
        for [x, o] in stage.pairs() {
            while let Some(fixture) = self.schedule.take_among(&[x.min(o), x.max(o)]) {
                let ending = if self.rng.random_bool(self.draws) {
                    Ending { verdict: Verdict::Draw, reason: Reason::Full }
                } else {
                    let reason = *[Reason::Line, Reason::Timeout].choose(&mut self.rng).unwrap();
                    Ending::lost_by(*Mark::BOTH.choose(&mut self.rng).unwrap(), reason)
                };
                self.schedule.count(fixture, ending, &mut self.results);
                self.endings.insert(fixture.number, ending);
                if self.rng.random_bool(chance)
                    && let Some(&leaver) = self.present().choose(&mut self.rng)
                {
                    self.withdrawn.push(leaver);
                    self.forfeit(&[leaver]);
                }
            }
        }
    }

    fn assert_a_restart_changes_nothing(&self) {
        let stored = serde_json::to_string(&self.results).unwrap();
        let mut results = serde_json::from_str::<Crosstable>(&stored).unwrap().recounted();
        assert!(results.is_well_formed() && results == self.results);
        Schedule::replay(self.plan, &mut results, &self.forfeits, |fixture| {
            let ending = self.endings.get(&fixture.number);
            ending.map_or(Fate::Unplayed, |&ending| Fate::Played(fixture.entrants(), ending))
        });
        assert_eq!(results, self.results);
    }

    fn byes_of(&self, entrant: usize) -> usize {
        self.results.stages().iter().filter(|stage| stage.bye == Some(entrant)).count()
    }

    fn have_met(&self, [one, other]: [usize; 2]) -> bool {
        self.results.score(one, other).games() > 0
    }

    /// The least total `cost` of any way to pair these entrants in which no pair meets again.
    fn least_cost(&self, entrants: &[usize], cost: &dyn Fn([usize; 2]) -> u32) -> Option<u32> {
        let Some((&first, rest)) = entrants.split_first() else { return Some(0) };
        let with = |&other: &usize| {
            let rest: Vec<_> = rest.iter().copied().filter(|&it| it != other).collect();
            Some(cost([first, other]) + self.least_cost(&rest, cost)?)
        };
        rest.iter().filter(|&&other| !self.have_met([first, other])).filter_map(with).min()
    }

    fn assert_keeps_the_swiss_rules(&self, stage: &Stage) {
        let present = self.present();
        let mut paired: Vec<_> = stage.pairs().flatten().chain(stage.bye).collect();
        paired.sort();
        assert_eq!(paired, present);

        let fewest_byes = present.iter().map(|&entrant| self.byes_of(entrant)).min();
        assert!(stage.bye.is_none_or(|entrant| Some(self.byes_of(entrant)) == fewest_byes));
        let has_repeat = stage.pairs().any(|pair| self.have_met(pair));
        if present.len() > MAX_FOR_BRUTE_FORCE {
            // By Dirac's theorem, a round with no repeat exists while each entrant has met under half the others.
            return assert!(!has_repeat || 2 * self.results.stages().len() + 2 >= present.len());
        }

        let totals = self.results.totals();
        let gap = |[one, other]: [usize; 2]| {
            totals[one].half_points().abs_diff(totals[other].half_points()).pow(2)
        };
        let best_without = |bye: Option<usize>| {
            let rest: Vec<_> = present.iter().copied().filter(|&it| Some(it) != bye).collect();
            self.least_cost(&rest, &gap)
        };
        if has_repeat {
            let mut eligible = present.iter().filter(|&&it| Some(self.byes_of(it)) == fewest_byes);
            assert!(eligible.all(|&it| best_without(stage.bye.map(|_| it)).is_none()));
        } else if self.plan.games.is_multiple_of(2) {
            assert_eq!(Some(stage.pairs().map(gap).sum()), best_without(stage.bye));
        }
    }

    /// The most by which any entrant's pairings as X and as O differ.
    fn greatest_lean(&self) -> i32 {
        let mut leans = vec![0_i32; self.results.entrants().len()];
        for [x, o] in self.results.stages().iter().flat_map(Stage::pairs) {
            leans[x] += 1;
            leans[o] -= 1;
        }
        leans.into_iter().map(i32::abs).max().unwrap()
    }
}

#[test]
fn a_swiss_of_any_size_keeps_its_rules_in_its_usual_rounds() {
    for entrants in FIELDS {
        let games = 1 + entrants % 4;
        let mut event =
            Event::new(FormatPlan::Swiss { rounds: None }, entrants, games, entrants as u64);
        let has_withdrawals = entrants % 3 == 1;
        while let Some(stage) = event.next_stage() {
            event.assert_keeps_the_swiss_rules(&stage);
            assert!(
                has_withdrawals || !stage.pairs().any(|pair| event.have_met(pair)),
                "{entrants}"
            );
            event.play(stage, has_withdrawals);
            assert!(games.is_multiple_of(2) || event.greatest_lean() <= 2, "{entrants}");
        }
        if !has_withdrawals {
            assert_eq!(event.results.games(), event.plan.expected_games(entrants));
        }
        event.assert_a_restart_changes_nothing();
    }
}

#[test]
fn a_small_swiss_repeats_a_pair_or_a_bye_only_when_it_must() {
    let (mut repeats, mut second_byes) = (0, 0);
    for seed in 0..600 {
        let (entrants, games) = (2 + seed as usize % 7, 1 + seed as usize % 3);
        let mut event = Event::new(FormatPlan::Swiss { rounds: Some(12) }, entrants, games, seed);
        while let Some(stage) = event.next_stage() {
            event.assert_keeps_the_swiss_rules(&stage);
            repeats += stage.pairs().filter(|&pair| event.have_met(pair)).count();
            second_byes += stage.bye.iter().filter(|&&it| event.byes_of(it) > 0).count();
            event.play(stage, seed % 2 == 0);
            let count = event.results.entrants().len();
            if count < MAX_FOR_BRUTE_FORCE && event.rng.random_ratio(1, 8) {
                event.results.add_entrant(Name::guest(count as u64));
            }
        }
        event.assert_a_restart_changes_nothing();
    }
    assert!(repeats > 0 && second_byes > 0);
}

#[test]
fn a_tie_in_a_swiss_goes_to_the_entrant_whose_opponents_scored_more() {
    let mut event = Event::new(FormatPlan::Swiss { rounds: Some(2) }, 5, 1, 0);
    // X wins each game.
    for (pairs, bye) in [([[0, 1], [2, 3]], 4), ([[0, 2], [1, 4]], 3)] {
        let win = |it: crate::tournament::Fixture| {
            Fate::Played(it.entrants(), Ending::lost_by(Mark::O, Reason::Line))
        };
        event.schedule.add_stage(Stage::new(pairs, Some(bye)), &mut event.results, win);
    }
    let standings = format_of(event.plan).standings(&event.results);
    let rows = standings.iter().map(|(entrant, row)| {
        (*entrant, row.place, row.score.points(), row.swiss.unwrap().buchholz())
    });
    let expected =
        [(0, 1, 2.0, 2.0), (1, 2, 1.0, 2.5), (2, 2, 1.0, 2.5), (3, 4, 0.5, 1.5), (4, 4, 0.5, 1.5)];
    assert_eq!(Vec::from_iter(rows), expected);

    // Entrant 3 now beats entrant 4, which lifts the opponent of entrant 3 above the opponent of entrant 4.
    let win = |it: crate::tournament::Fixture| {
        Fate::Played(it.entrants(), Ending::lost_by(Mark::O, Reason::Line))
    };
    event.schedule.add_stage(Stage::new([[3, 4]], None), &mut event.results, win);
    let order = format_of(event.plan)
        .standings(&event.results)
        .into_iter()
        .map(|(it, row)| (it, row.place));
    assert_eq!(Vec::from_iter(order), [(0, 1), (3, 2), (2, 3), (1, 4), (4, 5)]);
}

#[test]
fn a_knockout_of_any_size_ends_with_one_winner_and_gives_its_byes_to_the_top_seeds() {
    for entrants in FIELDS {
        let mut event =
            Event::new(FormatPlan::Knockout, entrants, 1 + entrants % 3, entrants as u64);
        let (format, size) = (format_of(event.plan), entrants.next_power_of_two());
        let first = event.next_stage().unwrap();
        assert!(
            first
                .pairs()
                .all(|[better, worse]| better + worse == size - 1 && better >= size - entrants)
        );
        assert_eq!(first.pairings.len(), entrants - size / 2);

        while let Some(stage) = event.next_stage() {
            assert!(stage.pairs().flatten().all(|entrant| !format.is_out(&event.results, entrant)));
            event.play(stage, entrants % 2 == 1);
            assert!(event.results.stages().len() <= 2 * size.ilog2() as usize);
        }
        assert_eq!(event.results.games(), super::expected_games(event.plan, &event.results));
        let places = format.standings(&event.results).into_iter().map(|(_, row)| row.place);
        assert!(places.eq((1..=entrants).map(|rank| rank.next_power_of_two() / 2 + 1)));
        for meeting in format.rounds(&event.results).iter().flat_map(|round| &round.pairings) {
            let [Some(one), Some(other)] = &meeting.entrants else { continue };
            let is_ahead = (one.points, other.seed) > (other.points, one.seed);
            assert_eq!(
                meeting.winner.as_ref(),
                Some(if is_ahead { &one.name } else { &other.name })
            );
        }
        event.assert_a_restart_changes_nothing();
    }
}

#[test]
fn in_a_knockout_of_draws_each_tie_is_replayed_once_and_the_seeds_hold() {
    let mut event = Event { draws: 1.0, ..Event::new(FormatPlan::Knockout, 8, 2, 0) };
    while let Some(stage) = event.next_stage() {
        event.play(stage, false);
    }
    assert_eq!(event.results.games(), 7 * 2 * 2);
    let standings = format_of(event.plan).standings(&event.results);
    let places = standings.into_iter().map(|(entrant, row)| (entrant, row.place));
    assert!(places.eq((0..).zip([1, 2, 3, 3, 5, 5, 5, 5])));
}

#[test]
fn a_gauntlet_puts_the_challenger_below_those_who_beat_it_and_above_the_rest() {
    let plan = ScheduledPlan::new(FormatPlan::Gauntlet, 2);
    let mut results = Crosstable::new((0..5).map(Name::guest).collect());
    let schedule = Schedule::replay(plan, &mut results, &[], |fixture| {
        assert!(fixture.entrants().contains(&0));
        let loser = if fixture.entrants().contains(&3) { 0 } else { fixture.x.max(fixture.o) };
        let mark = if fixture.x == loser { Mark::X } else { Mark::O };
        Fate::Played(fixture.entrants(), Ending::lost_by(mark, Reason::Line))
    });
    assert!(schedule.is_over(&results) && results.games() == 8);
    let order = format_of(plan).standings(&results).into_iter().map(|(it, row)| (it, row.place));
    assert_eq!(Vec::from_iter(order), [(3, 1), (0, 2), (1, 3), (2, 3), (4, 3)]);
}
