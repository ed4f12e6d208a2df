//! Random histories of joins, moves, garbage, disconnects and jumps of the clock.
//!
//! `SEED=n cargo test simulation -- --nocapture` replays one and prints it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use strum::VariantArray;

use super::bench::{Bench, settings};
use crate::hub::{ConnectionId, Hub, Settings};
use crate::model::{Ending, GameId, Reason};
use crate::protocol::referee::Referee;
use crate::protocol::{Event, Farewell, Request};

const HISTORIES: u64 = 3000;
const STEPS: usize = 250;

#[rustfmt::skip]
const LINES: &[&str] = &[
    "PLAY", "PLAY", "AGAIN", "AGAIN", "y", "n", "PLAY side=X", "PLAY side=O", "PLAY room=a", "PLAY room=A size=4 k=3",
    "PLAY strict", "PLAY clock=5+1", "PLAY rules=misere", "BOT", "BOT random side=O", "BOT perfect opening=1,1",
    "SOLO", "SOLO rules=ultimate", "LEAVE", "RESIGN", "QUIT", "BOARD", "RESULT", "STATS", "NAME ann", "NAME guest-9",
    "MODE bot", "STYLE grid", "PING", "HELP", "5", "1 1", "0", "MOVE x", "PLAY size=2", "garbage",
    "HINT", "BOT hard think=2",
];

struct Simulation {
    rng: Pcg64Mcg,
    bench: Bench,
    referees: BTreeMap<ConnectionId, Referee>,
    endings: BTreeMap<GameId, Ending>,
    transcript: Vec<String>,
}

impl Simulation {
    fn run(seed: u64) -> Simulation {
        let settings = Settings {
            turn_time: Duration::from_secs(30),
            idle_time: Duration::from_secs(200),
            seed,
            ..settings()
        };
        let mut simulation = Simulation {
            rng: Pcg64Mcg::seed_from_u64(seed),
            bench: Bench::with(settings),
            referees: BTreeMap::new(),
            endings: BTreeMap::new(),
            transcript: Vec::new(),
        };
        for step in 0..STEPS {
            if seed.is_multiple_of(4) && step == STEPS - 30 {
                simulation.bench.input(Hub::shut_down);
            }
            simulation.step();
            simulation.judge();
        }
        simulation.wind_down();
        simulation
    }

    fn step(&mut self) {
        let open: Vec<ConnectionId> = self.referees.keys().copied().collect();
        let Some(&anyone) = open.choose(&mut self.rng) else { return self.connect() };
        match self.rng.random_range(0..100) {
            0..10 if open.len() < 8 => self.connect(),
            0..50 => self.make_a_move(),
            50..78 => {
                let line = LINES.choose(&mut self.rng).unwrap();
                self.submit(anyone, Request::read(line).unwrap());
            }
            78..88 => self.finish_slow_work(),
            88..94 => self.bench.wait(*[0.1, 0.5, 4.0].choose(&mut self.rng).unwrap()),
            // The timer is late, and the next input finds deadlines overdue.
            94..96 => {
                self.bench.now += Duration::from_secs(*[1, 31, 150].choose(&mut self.rng).unwrap())
            }
            96..98 => self.submit(anyone, Request::EndOfInput),
            _ => self.bench.input(|hub, now| hub.dismiss(anyone, Farewell::Slow, now)),
        }
    }

    fn connect(&mut self) {
        let id = self.bench.connect();
        self.record(format!("{id:?} connects"));
    }

    fn make_a_move(&mut self) {
        let seats = self.referees.iter().filter_map(|(&id, referee)| Some((id, referee.seat()?)));
        if let Some((id, seat)) = seats.filter(|(_, seat)| seat.has_turn).choose(&mut self.rng) {
            let cell = seat.game.legal_moves().choose(&mut self.rng).unwrap();
            self.submit(id, Request::read(&cell.to_string()).unwrap());
        }
    }

    fn finish_slow_work(&mut self) {
        if let Some(index) = (0..self.bench.puzzles.len()).choose(&mut self.rng) {
            self.bench.answer_puzzle(index);
        }
    }

    fn submit(&mut self, id: ConnectionId, request: Request) {
        self.record(format!("{id:?} > {request:?}"));
        self.referees.entry(id).or_default().sent(&request);
        self.bench.submit(id, request);
    }

    fn record(&mut self, line: String) {
        if chosen_seed().is_some() {
            println!("{:?} {line}", self.bench.now);
        }
        self.transcript.push(line);
    }

    fn judge(&mut self) {
        let has_slow_work = !self.bench.puzzles.is_empty();
        for id in self.bench.links.keys().copied().collect::<Vec<_>>() {
            let events: Vec<Event> = self.bench.link(id).unread.drain(..).collect();
            events.iter().for_each(|event| self.record(format!("{id:?} < {event}")));
            let (link, referee) = (self.bench.link(id), self.referees.entry(id).or_default());
            for event in &events {
                assert_eq!(referee.received(event), Ok(()), "{event}");
                assert_eq!(event.to_string().parse().as_ref(), Ok(event));
                if let Event::Result(result) = event {
                    let first = *self.endings.entry(result.game).or_insert(result.ending);
                    assert_eq!(first, result.ending, "two endings of one game");
                }
            }
            let held =
                link.unheard.iter().filter(|&request| *request != Request::EndOfInput).count();
            let allowed = held..=held + usize::from(has_slow_work);
            assert!(
                link.is_closed || allowed.contains(&referee.unanswered()),
                "a command got no answer"
            );
            assert_eq!(referee.owed(), None);
            if link.is_closed {
                assert!(matches!(events.last(), Some(Event::Bye(_))), "closed with no BYE");
                self.bench.links.remove(&id);
                self.referees.remove(&id);
            }
        }
        let running: BTreeSet<GameId> =
            self.referees.values().filter_map(|referee| Some(referee.seat()?.id)).collect();
        assert!(
            running.iter().all(|game| !self.endings.contains_key(game)),
            "only one player got the RESULT"
        );
        let counts = self.bench.hub.counts();
        assert_eq!((counts.connections, counts.playing), (self.referees.len(), running.len()));
        assert_eq!(counts.totals.games, self.endings.len() as u64);
    }

    fn wind_down(&mut self) {
        for id in self.referees.keys().copied().collect::<Vec<_>>() {
            self.submit(id, Request::EndOfInput);
        }
        while !self.bench.puzzles.is_empty() {
            self.finish_slow_work();
        }
        self.judge();
        let counts = self.bench.hub.counts();
        assert_eq!((counts.connections, counts.waiting, counts.playing), (0, 0, 0));
        assert_eq!(self.bench.hub.next_deadline(), None);
    }
}

fn chosen_seed() -> Option<u64> {
    static SEED: std::sync::LazyLock<Option<u64>> =
        std::sync::LazyLock::new(|| std::env::var("SEED").ok()?.parse().ok());
    *SEED
}

#[test]
fn every_history_keeps_the_promises() {
    let mut reasons = BTreeSet::new();
    for seed in chosen_seed().map_or(0..HISTORIES, |seed| seed..seed + 1) {
        let simulation = std::panic::catch_unwind(|| Simulation::run(seed)).unwrap_or_else(|_| {
            panic!("replay with: SEED={seed} cargo test simulation -- --nocapture")
        });
        reasons.extend(simulation.endings.values().map(|ending| ending.reason));
    }
    let missed = Reason::VARIANTS
        .iter()
        .find(|&reason| *reason != Reason::Boards && !reasons.contains(reason));
    assert!(chosen_seed().is_some() || missed.is_none(), "no history ended a game by {missed:?}");
}

#[test]
fn a_seed_replays_its_history() {
    assert_eq!(Simulation::run(7).transcript, Simulation::run(7).transcript);
}
