//! Whom a ladder pairs. Each pair has a cost, which is low for a near rating and an opponent not met
//! lately. An entrant takes nearly the best that there is, and less the longer they wait.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use crate::model::Name;
use crate::rules::Mark;

/// After this, any opponent will do.
const MAX_WAIT: Duration = Duration::from_secs(3);
/// Two who enter together meet each other, and not the house.
const WAIT_FOR_HOUSE: Duration = Duration::from_secs(1);
const MIN_TIME_BETWEEN_STARTS: Duration = Duration::from_secs(1);
/// How many of an entrant's games count as lately.
const LATELY: usize = 120;

// In units of having met somebody for one's fair share of games.
const COST_OF_REMATCH: f64 = 0.5;
const COST_OF_HOUSE: f64 = 1.0;
const COST_PER_RATING_POINT: f64 = 1.0 / 600.0;
/// So that those far from the rest still meet them.
const MAX_COST_OF_GAP: f64 = 1.3;
/// How much worse than their best an entrant takes: at once, and on top for each second.
const SLACK: f64 = 0.3;
const SLACK_PER_SECOND: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Availability {
    WaitingSince(Duration),
    /// In a game, and so worth waiting for.
    Playing,
    /// It plays any number of games at once.
    House,
}

pub struct LadderCandidate {
    pub name: Name,
    pub rating: f64,
    pub availability: Availability,
}

#[derive(Default)]
struct Past {
    /// Each opponent, with the mark played against them; the latest last.
    games: VecDeque<(Name, Mark)>,
    /// Games as X, less those as O.
    lead_as_x: i32,
    last_start: Option<Duration>,
}

#[derive(Default)]
pub struct LadderSchedule {
    pasts: HashMap<Name, Past>,
}

impl LadderSchedule {
    /// Up to `most` games to start now, each as the indexes of X and O.
    pub fn pair(
        &mut self,
        present: &[LadderCandidate],
        now: Duration,
        most: usize,
    ) -> Vec<[usize; 2]> {
        let mut is_taken = vec![false; present.len()];
        let mut games = Vec::new();
        for pair in self.acceptable_pairs(present, now) {
            if games.len() == most || pair.iter().any(|&index| is_taken[index]) {
                continue;
            }
            for index in pair {
                is_taken[index] = present[index].availability != Availability::House;
            }
            games.push(self.seat(present, pair, now));
        }
        games
    }

    pub fn forget(&mut self, name: &Name) {
        self.pasts.remove(name);
    }

    /// The pairs with somebody overdue first, and then the cheapest.
    fn acceptable_pairs(&self, present: &[LadderCandidate], now: Duration) -> Vec<[usize; 2]> {
        let waits: Vec<_> = present.iter().map(|entrant| self.wait_of(entrant, now)).collect();
        if waits.iter().all(Option::is_none) {
            return Vec::new();
        }
        let familiarity = self.familiarity(present);
        let cost = |one: usize, other: usize| {
            let gap = (present[one].rating - present[other].rating).abs() * COST_PER_RATING_POINT;
            let is_house = present[other].availability == Availability::House;
            // Past their share, each further game costs more than the last.
            let lately = f64::max(familiarity[one][other], familiarity[other][one]);
            lately.max(lately * lately)
                + gap.min(MAX_COST_OF_GAP)
                + if is_house { COST_OF_HOUSE } else { 0.0 }
        };

        let mut pairs = Vec::new();
        for (one, wait) in waits.iter().enumerate() {
            let Some(wait) = *wait else { continue };
            let others = (0..present.len()).filter(|&other| other != one);
            let best = others.clone().map(|other| cost(one, other)).fold(f64::INFINITY, f64::min);
            let limit = best + SLACK + SLACK_PER_SECOND * wait.as_secs_f64();
            for other in others {
                let is_house = present[other].availability == Availability::House;
                let is_free = waits[other].is_some() || (is_house && wait >= WAIT_FOR_HOUSE);
                if is_free && (wait >= MAX_WAIT || cost(one, other) <= limit) {
                    pairs.push((wait.saturating_sub(MAX_WAIT), cost(one, other), [one, other]));
                }
            }
        }
        pairs.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
        pairs.into_iter().map(|(_, _, pair)| pair).collect()
    }

    /// How long they have waited, if they may start a game now.
    fn wait_of(&self, entrant: &LadderCandidate, now: Duration) -> Option<Duration> {
        let Availability::WaitingSince(since) = entrant.availability else { return None };
        let last_start = self.pasts.get(&entrant.name).and_then(|past| past.last_start);
        last_start.is_none_or(|start| now >= start + MIN_TIME_BETWEEN_STARTS).then(|| now - since)
    }

    /// For each two, the cost that comes of the first one's latest games.
    fn familiarity(&self, present: &[LadderCandidate]) -> Vec<Vec<f64>> {
        let indexes: HashMap<&Name, usize> =
            present.iter().enumerate().map(|(index, entrant)| (&entrant.name, index)).collect();
        let mut costs = vec![vec![0.0; present.len()]; present.len()];
        for (entrant, costs) in present.iter().zip(&mut costs) {
            let Some(Past { games, .. }) = self.pasts.get(&entrant.name) else { continue };
            let share = (games.len() as f64 / (present.len() - 1) as f64).max(1.0);
            for (age, (opponent, _)) in games.iter().rev().enumerate() {
                if let Some(&index) = indexes.get(opponent) {
                    costs[index] += 1.0 / share + if age == 0 { COST_OF_REMATCH } else { 0.0 };
                }
            }
        }
        costs
    }

    /// Gives X to whoever has had it less, against this opponent and against all, and notes the game.
    fn seat(&mut self, present: &[LadderCandidate], pair: [usize; 2], now: Duration) -> [usize; 2] {
        let [one, other] = pair;
        let lead = |mark| if mark == Mark::X { 1 } else { -1 };
        let lead_over = |entrant: usize, opponent: usize| {
            let Some(past) = self.pasts.get(&present[entrant].name) else { return 0 };
            let meetings = past.games.iter().filter(|(name, _)| *name == present[opponent].name);
            past.lead_as_x + meetings.map(|&(_, mark)| lead(mark)).sum::<i32>()
        };
        let [x, o] =
            if lead_over(one, other) <= lead_over(other, one) { pair } else { [other, one] };

        for (mark, entrant, opponent) in [(Mark::X, x, o), (Mark::O, o, x)] {
            if present[entrant].availability == Availability::House {
                continue;
            }
            let past = self.pasts.entry(present[entrant].name.clone()).or_default();
            if past.games.len() == LATELY {
                past.games.pop_front();
            }
            past.games.push_back((present[opponent].name.clone(), mark));
            past.lead_as_x += lead(mark);
            past.last_start = Some(now);
        }
        [x, o]
    }
}
