//! Random histories of joins, moves, garbage, disconnects and jumps of the clock.
//!
//! `SEED=n cargo test simulation -- --nocapture` replays one and prints it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use strum::VariantArray;

use super::fake_store::FakeStore;
use super::harness::{Harness, settings};
use crate::hub::Hub;
use crate::hub::ids::ConnectionId;
use crate::hub::settings::Settings;
use crate::model::{Ending, GameId, Reason, TournamentKind};
use crate::protocol::{Event, Farewell, Request, Verb};
use crate::referee::Referee;
use crate::store::api::OperatorAction;
use crate::store::inline::InlineStore;
use crate::tournament::{Stage, TournamentRecord, TournamentState};

const HISTORIES: u64 = 3000;
/// One history in so many has real SQLite under it, and is killed and restarted now and then.
const ONE_WITH_SQLITE_IN: u64 = 21;
const STEPS: usize = 250;

#[rustfmt::skip]
const LINES: &[&str] = &[
    "PLAY", "PLAY", "AGAIN", "AGAIN", "y", "n", "PLAY side=X", "PLAY side=O", "PLAY room=a", "PLAY room=A size=4 k=3",
    "PLAY strict", "PLAY clock=5+1", "PLAY rules=misere", "BOT", "BOT random side=O", "BOT perfect opening=1,1",
    "SOLO", "SOLO rules=ultimate", "LEAVE", "RESIGN", "QUIT", "BOARD", "RESULT", "STATS", "NAME ann", "NAME guest-9",
    "MODE bot", "STYLE grid", "PING", "HELP", "5", "1 1", "0", "MOVE x", "PLAY size=2", "garbage",
    "HINT", "BOT hard think=2", "TOKEN", "TOKEN", "REGISTER ann", "REGISTER ben", "REGISTER cy", "LOGIN ann ann", "LOGIN ben ben",
    "LOGIN cy cy", "LOGIN ann wrong", "PLAY rated", "PLAY rated", "PLAY rated clock=9", "RATING", "GAMES", "HOST cup players=2",
    "HOST cup games=1", "HOST cup players=2 wait=5 openings=", "HOST cup players=3 openings=/1,1 clock=9+0.5", "ENTER cup", "ENTER cup", "ENTER cup", "BEGIN cup", "STANDINGS cup",
    "UNDO", "UNDO", "MODE display", "END cup", "WITHDRAW cup", "HOST top ladder", "HOST top ladder house=easy,hard", "ENTER top",
    "ENTER top", "END top", "WITHDRAW top", "STANDINGS top", "TOURNAMENTS", "HOST cup accounts", "REMOVE cup ann", "REMOVE cup guest-2", "REMOVE top ben", "HOST cup swiss rounds=3 games=1 players=2 wait=5", "HOST cup knockout games=1 players=3",
];

struct Simulation {
    rng: Pcg64Mcg,
    harness: Harness,
    referees: BTreeMap<ConnectionId, Referee>,
    endings: BTreeMap<GameId, Ending>,
    endings_before_restart: usize,
    /// Commands with words that the hub has given out: `RESUME`s and `WATCH`es.
    learnt: Vec<String>,
    transcript: Vec<String>,
}

impl Simulation {
    fn settings(seed: u64) -> Settings {
        Settings {
            turn_time: Duration::from_secs(30),
            idle_time: Duration::from_secs(200),
            seed,
            has_store: !seed.is_multiple_of(5),
            ..settings()
        }
    }

    fn run(seed: u64) -> Simulation {
        let settings = Simulation::settings(seed);
        let has_sqlite = settings.has_store && seed.is_multiple_of(ONE_WITH_SQLITE_IN);
        let mut store = FakeStore::default();
        store.sqlite = has_sqlite.then(InlineStore::new);
        let mut simulation = Simulation {
            rng: Pcg64Mcg::seed_from_u64(seed),
            harness: Harness::recovering(settings, store),
            referees: BTreeMap::new(),
            endings: BTreeMap::new(),
            endings_before_restart: 0,
            learnt: Vec::new(),
            transcript: Vec::new(),
        };
        (simulation.harness.is_store_slow, simulation.harness.is_pairing_slow) = (true, true);
        for step in 0..STEPS {
            if seed.is_multiple_of(4) && step == STEPS - 30 {
                simulation.harness.input(Hub::shut_down);
            }
            if has_sqlite && step < STEPS - 30 && simulation.rng.random_ratio(1, 60) {
                simulation.restart(seed);
            }
            simulation.step();
            simulation.judge();
        }
        simulation.wind_down();
        simulation
    }

    /// Kills the daemon, with whatever requests the store has not yet carried out, and starts another.
    fn restart(&mut self, seed: u64) {
        let store = std::mem::take(&mut self.harness.store);
        self.harness = Harness::recovering(Simulation::settings(seed), store);
        (self.harness.is_store_slow, self.harness.is_pairing_slow) = (true, true);
        self.referees.clear();
        self.endings_before_restart = self.endings.len();
        let restored = self.harness.hub.counts().playing;
        self.record(format!("restarted with {restored} games"));
        if self.harness.hub.tournaments.records().any(|record| record.is_paused) {
            self.record("restarted with a tournament paused".into());
        }
        if self.harness.hub.tournaments.records().any(|record| record.summary().round.is_some()) {
            self.record("restarted with a stage paired".into());
        }
        if self.harness.hub.tournaments.records().any(|record| record.ladder.games > 0) {
            self.record("restarted with a ladder".into());
        }
    }

    fn step(&mut self) {
        let open: Vec<ConnectionId> = self.referees.keys().copied().collect();
        let Some(&anyone) = open.choose(&mut self.rng) else { return self.connect() };
        match self.rng.random_range(0..100) {
            0..10 if open.len() < 8 => self.connect(),
            0..38 => self.make_a_move(),
            38..68 => {
                let line = LINES.choose(&mut self.rng).unwrap();
                self.submit(anyone, Request::read(line).unwrap());
            }
            68..72 => {
                let latest = self.learnt.iter().rev().take(4).choose(&mut self.rng);
                let line = latest.map_or("RESUME none", String::as_str);
                self.submit(anyone, Request::read(line).unwrap());
            }
            72..88 => self.finish_slow_work(),
            88..94 => self.harness.wait(*[0.1, 0.5, 4.0].choose(&mut self.rng).unwrap()),
            // The timer is late, and the next input finds deadlines overdue.
            94..96 => {
                self.harness.now +=
                    Duration::from_secs(*[1, 31, 150].choose(&mut self.rng).unwrap())
            }
            96..98 => self.submit(anyone, Request::EndOfInput),
            _ => self.harness.input(|hub, now| hub.dismiss(anyone, Farewell::Slow, now)),
        }
    }

    fn connect(&mut self) {
        let id = self.harness.connect();
        self.record(format!("{id:?} connects"));
        if self.rng.random_ratio(1, 3) {
            let name = ["ann", "ben", "cy"].choose(&mut self.rng).unwrap();
            #[rustfmt::skip]
            let choices = ["PLAY rated", "ENTER cup", "HOST cup players=2\nENTER cup", "HOST top ladder house=easy\nENTER top",
                "HOST cup swiss rounds=3 games=1 players=2\nENTER cup", "HOST cup knockout games=1 players=2\nENTER cup"];
            let choice = choices.choose(&mut self.rng).unwrap();
            for line in format!("REGISTER {name}\nLOGIN {name} {name}\n{choice}").lines() {
                self.submit(id, Request::read(line).unwrap());
            }
        }
    }

    fn make_a_move(&mut self) {
        let referees = self.referees.iter();
        let to_move =
            referees.filter_map(|(&id, referee)| Some((id, referee.position_to_move_in()?)));
        if let Some((id, position)) = to_move.choose(&mut self.rng) {
            let cell = position.legal_moves().choose(&mut self.rng).unwrap();
            self.submit(id, Request::read(&cell.to_string()).unwrap());
        }
    }

    fn finish_slow_work(&mut self) {
        self.harness.store.is_failing = self.rng.random_ratio(1, 8);
        while self.rng.random_ratio(9, 10) && self.harness.let_store_work() {}
        self.harness.finish_pairing();
        if let Some(index) = (0..self.harness.jobs.len()).choose(&mut self.rng) {
            self.harness.finish_search(index);
        }
    }

    fn submit(&mut self, id: ConnectionId, request: Request) {
        self.record(format!("{id:?} > {request:?}"));
        self.referees.entry(id).or_default().sent(&request);
        self.harness.submit(id, request);
    }

    fn record(&mut self, line: String) {
        if chosen_seed().is_some() {
            println!("{:?} {line}", self.harness.now);
        }
        self.transcript.push(line);
    }

    /// A slowed login counts too.
    fn has_slow_work(&self) -> bool {
        !self.harness.jobs.is_empty()
            || !self.harness.store.requests.is_empty()
            || self.harness.hub.accounts.is_waiting()
    }

    fn judge(&mut self) {
        let (has_slow_work, rated) = (self.has_slow_work(), self.harness.store.rated.clone());
        for id in self.harness.links.keys().copied().collect::<Vec<_>>() {
            let events: Vec<Event> = self.harness.link(id).unread.drain(..).collect();
            for event in events.iter() {
                self.record(format!("{id:?} < {event}"));
            }
            let (link, referee) = (self.harness.link(id), self.referees.entry(id).or_default());
            for event in &events {
                assert_eq!(referee.received(event), Ok(()), "{event}");
                assert_eq!(event.to_string().parse().as_ref(), Ok(event));
                match event {
                    Event::Result(result) => {
                        let first = *self.endings.entry(result.game).or_insert(result.ending);
                        assert_eq!(first, result.ending, "two endings of one game");
                        let is_committed = rated.contains(&result.game);
                        assert!(
                            result.rating.is_none() || is_committed,
                            "a rating that is not durable"
                        );
                        assert!(
                            result.unsaved.is_none() || !is_committed,
                            "rated=no for a rated game"
                        );
                    }
                    Event::Ok(Verb::Token, token) => self.learnt.push(format!("RESUME {token}")),
                    Event::Start(start) => self.learnt.push(format!("WATCH {}", start.game)),
                    _ => {}
                }
            }
            let held =
                link.unheard.iter().filter(|&request| *request != Request::EndOfInput).count();
            let allowed = held..=held + usize::from(has_slow_work);
            assert!(
                link.is_closed || allowed.contains(&referee.unanswered()),
                "a command got no answer"
            );
            let is_saving = has_slow_work && referee.owed().is_some();
            assert!(
                link.is_closed || is_saving || referee.owed().is_none(),
                "{:?} is owed",
                referee.owed()
            );
            if link.is_closed {
                assert!(matches!(events.last(), Some(Event::Bye(_))), "closed with no BYE");
                self.harness.links.remove(&id);
                self.referees.remove(&id);
            }
        }
        let running: BTreeSet<GameId> =
            self.referees.values().filter_map(|referee| Some(referee.game()?.0.game)).collect();
        assert!(
            running.iter().all(|game| !self.endings.contains_key(game)),
            "only one player got the RESULT"
        );
        let counts = self.harness.hub.counts();
        assert_eq!(counts.connections, self.referees.len());
        assert!(
            counts.playing >= running.len()
                && counts.totals.games()
                    >= (self.endings.len() - self.endings_before_restart) as u64
        );
    }

    fn end_what_waits_for_good(&mut self) {
        let unfinished = self.harness.hub.tournaments.records().filter(|record| !record.is_over());
        for summary in unfinished.map(TournamentRecord::summary).collect::<Vec<_>>() {
            let is_endless = matches!(summary.plan.kind, TournamentKind::Ladder(_));
            assert!(is_endless || summary.is_paused, "{summary:?} has stalled");
            self.harness.operate(OperatorAction::End(summary.id));
        }
    }

    fn wind_down(&mut self) {
        for id in self.referees.keys().copied().collect::<Vec<_>>() {
            self.submit(id, Request::EndOfInput);
        }
        // Held seats run out of time, tournaments end, and those who are away are forgotten.
        for round in 0..16 {
            if round == 13 {
                self.end_what_waits_for_good();
            }
            while self.has_slow_work() || !self.harness.stage_jobs.is_empty() {
                self.finish_slow_work();
                self.harness.wait(0.3);
            }
            self.judge();
            self.harness.wait(4000.0);
        }
        let context = &self.harness.hub.context;
        assert!(context.players.ids().is_empty() || self.harness.has_stopped);
        for record in self.harness.hub.tournaments.records() {
            assert!(record.is_over());
            let (stages, mut games_of_byes) = (record.results.stages(), 0);
            if let TournamentKind::Scheduled(plan) = record.plan.kind {
                games_of_byes = plan.games * stages.iter().filter_map(Stage::counted_bye).count();
                if record.state == TournamentState::Finished {
                    let games = match plan.format.follows_results() {
                        true => plan.games * stages.iter().flat_map(Stage::pairs).count(),
                        false => plan.expected_games(record.summary().entrants),
                    };
                    assert_eq!(record.games_played(), games);
                    let stages = stages.len().min(3);
                    self.transcript
                        .push(format!("finished {} in {stages} stages", plan.format.name()));
                }
            }
            let games: u32 = record.standings().iter().map(|standing| standing.score.games()).sum();
            assert_eq!(games as usize, 2 * record.games_played() + games_of_byes);
            if let Some(stored) = self.harness.store.tournaments.get(&record.id) {
                let mut played = record.ladder.clone();
                played.rows.retain(|_, row| row.score.games() > 0);
                assert_eq!(played, stored.ladder, "the hub and the store rate differently");
            }
        }
        let counts = self.harness.hub.counts();
        assert_eq!((counts.connections, counts.waiting, counts.playing), (0, 0, 0));
        assert!(self.harness.hub.next_deadline().is_none() || self.harness.has_stopped);
    }
}

fn chosen_seed() -> Option<u64> {
    static SEED: std::sync::LazyLock<Option<u64>> =
        std::sync::LazyLock::new(|| std::env::var("SEED").ok()?.parse().ok());
    *SEED
}

#[test]
fn every_history_keeps_the_promises() {
    let (mut reasons, mut unseen) = (
        BTreeSet::new(),
        vec![
            "resumed=yes",
            "missed=yes",
            "rating=",
            "rated=no",
            "BYE replaced",
            "< GAME",
            "< OK UNDO",
            "place=1",
            "restarted with 1",
            "tournament paused",
            "with a ladder",
            "provisional=yes",
            "< OK END",
            "< OK WITHDRAW",
            "byes=1",
            "removed=yes",
            "host=yes entered=yes",
            "finished swiss in 3 stages",
            "finished knockout in 2 stages",
            "restarted with a stage paired",
        ],
    );
    for seed in chosen_seed().map_or(0..HISTORIES, |seed| seed..seed + 1) {
        let simulation = std::panic::catch_unwind(|| Simulation::run(seed)).unwrap_or_else(|_| {
            panic!("replay with: SEED={seed} cargo test simulation -- --nocapture")
        });
        unseen.retain(|word| !simulation.transcript.iter().any(|line| line.contains(word)));
        reasons.extend(simulation.endings.values().map(|ending| ending.reason));
    }
    assert!(chosen_seed().is_some() || unseen.is_empty(), "no history had {unseen:?}");
    let missed = Reason::VARIANTS
        .iter()
        .find(|&reason| *reason != Reason::Boards && !reasons.contains(reason));
    assert!(chosen_seed().is_some() || missed.is_none(), "no history ended a game by {missed:?}");
}

#[test]
fn a_seed_replays_its_history() {
    assert_eq!(Simulation::run(7).transcript, Simulation::run(7).transcript);
}
