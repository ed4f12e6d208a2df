//! A hub with its shell played by the test.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::fake_store::FakeStore;
use crate::ai;
use crate::hub::Hub;
use crate::hub::effect::{Effect, SearchJob, StageJob};
use crate::hub::ids::{ConnectionId, JobId, Moment};
use crate::hub::settings::Settings;
use crate::model::Level;
use crate::output::Renderer;
use crate::protocol::{Event, Farewell, Request};
use crate::store::api::{OperatorAction, StoreResponse};

pub fn settings() -> Settings {
    Settings {
        pair_delay: Some(Duration::from_millis(500)),
        turn_time: Duration::from_secs(120),
        idle_time: Duration::from_secs(900),
        grace: Duration::from_secs(10),
        return_time: Duration::from_secs(60),
        has_store: false,
        allows_registration: true,
        date_at: Box::new(|now| now.as_millis() as i64),
        token_seed: [0; 32],
        seed: 1,
        gauges: Default::default(),
    }
}

#[derive(Default)]
pub struct TestConnection {
    pub unread: Vec<Event>,
    /// What has been sent and the hub has not yet taken.
    pub unheard: VecDeque<Request>,
    pub is_closed: bool,
    /// All that it would have been sent, as its mode words it.
    screen: Vec<u8>,
    renderer: Renderer,
}

pub struct Harness {
    pub hub: Hub,
    pub now: Moment,
    pub links: BTreeMap<ConnectionId, TestConnection>,
    pub jobs: Vec<(JobId, SearchJob)>,
    pub stage_jobs: VecDeque<Box<StageJob>>,
    /// Whether stages are paired only when the test says.
    pub is_pairing_slow: bool,
    pub store: FakeStore,
    /// Whether the store answers only when the test says.
    pub is_store_slow: bool,
    pub has_stopped: bool,
}

/// A new hub with no store, and guests who have read their greetings.
pub fn guests<const N: usize>() -> (Harness, [ConnectionId; N]) {
    let mut harness = Harness::new();
    let guests = harness.greeted();
    (harness, guests)
}

/// A new hub with no store, and X and O at the start of a game.
pub fn game(options: &str) -> (Harness, [ConnectionId; 2]) {
    let (mut harness, both) = guests();
    harness.meet(both, options);
    (harness, both)
}

/// A new hub with a store, and accounts that are logged in.
pub fn accounts<const N: usize>(names: [&str; N]) -> (Harness, [ConnectionId; N]) {
    let mut harness = Harness::with_store();
    let accounts = names.map(|name| harness.account(name));
    (harness, accounts)
}

/// A new hub with a store, and a rated game in which ann is X and ben is O.
pub fn rated_game(options: &str) -> (Harness, [ConnectionId; 2]) {
    let (mut harness, both) = accounts(["ann", "ben"]);
    harness.meet(both, &format!("rated {options}"));
    (harness, both)
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "wanted {parts:?} in\n{text}");
}

impl Harness {
    pub fn new() -> Harness {
        Harness::with(settings())
    }

    pub fn with(settings: Settings) -> Harness {
        Harness::recovering(settings, FakeStore::default())
    }

    pub fn with_store() -> Harness {
        Harness::with(Settings { has_store: true, ..settings() })
    }

    /// A new hub on what this one's store holds, as after a kill.
    pub fn restarted(self) -> Harness {
        let date = self.hub.context.date_millis();
        let date_at = Box::new(move |now: Moment| date + now.as_millis() as i64);
        Harness::recovering(Settings { has_store: true, date_at, ..settings() }, self.store)
    }

    pub fn recovering(settings: Settings, mut store: FakeStore) -> Harness {
        Harness {
            hub: Hub::new(settings, store.recover()),
            now: Moment::ZERO,
            links: BTreeMap::new(),
            jobs: Vec::new(),
            stage_jobs: VecDeque::new(),
            is_pairing_slow: false,
            store,
            is_store_slow: false,
            has_stopped: false,
        }
    }

    /// Gives the hub an input, then whatever requests it had held back and now takes.
    pub fn input<T>(&mut self, input: impl FnOnce(&mut Hub, Moment) -> T) -> T {
        let result = input(&mut self.hub, self.now);
        let woken = self.carry_out_effects();
        self.wake(woken);
        result
    }

    fn wake(&mut self, mut woken: Vec<ConnectionId>) {
        while let Some(id) = woken.pop() {
            woken.extend(self.offer(id));
        }
        if !self.is_store_slow {
            while self.let_store_work() {}
        }
        while !self.is_pairing_slow && self.finish_pairing() {}
    }

    /// Pairs one stage that the hub has asked for, and tells whether there was one.
    pub fn finish_pairing(&mut self) -> bool {
        let Some(job) = self.stage_jobs.pop_front() else { return false };
        self.input(|hub, now| hub.paired(job.tournament, job.pair(), now));
        true
    }

    /// Has the store carry out one request, and tells whether there was one.
    pub fn let_store_work(&mut self) -> bool {
        let Some(request) = self.store.requests.pop_front() else { return false };
        if let Some(response) = self.store.carry_out(request) {
            self.input(|hub, now| hub.stored(response, now));
        }
        true
    }

    fn offer(&mut self, id: ConnectionId) -> Vec<ConnectionId> {
        let mut woken = Vec::new();
        while let Some(request) = self.link(id).unheard.pop_front() {
            let held = self.hub.request(id, request, self.now);
            woken.extend(self.carry_out_effects());
            if let Some(request) = held {
                self.link(id).unheard.push_front(request);
                break;
            }
        }
        woken
    }

    fn carry_out_effects(&mut self) -> Vec<ConnectionId> {
        let mut woken = Vec::new();
        for effect in self.hub.take_effects().collect::<Vec<_>>() {
            match effect {
                Effect::Send(id, output) => {
                    assert!(!self.link(id).is_closed, "sent after the close: {output:?}");
                    let TestConnection { screen, renderer, .. } = self.link(id);
                    renderer.render(&output, screen);
                    if let Some(event) = output.into_event() {
                        self.link(id).unread.push(event);
                    }
                    woken.push(id);
                }
                Effect::Close(id) => self.link(id).is_closed = true,
                Effect::Search(id, job) => self.jobs.push((id, *job)),
                Effect::Pair(job) => self.stage_jobs.push_back(job),
                Effect::Store(request) => self.store.requests.push_back(request),
                Effect::Stopped => self.has_stopped = true,
                // An answer may already be on its way, so the hub must bear a late one.
                Effect::CancelSearch(_) | Effect::Log(_) => {}
            }
        }
        woken
    }

    pub fn operate(&mut self, action: OperatorAction) {
        self.input(|hub, now| hub.stored(StoreResponse::Operator(0, action), now));
    }

    pub fn link(&mut self, id: ConnectionId) -> &mut TestConnection {
        self.links.entry(id).or_default()
    }

    pub fn connect(&mut self) -> ConnectionId {
        self.input(|hub, now| hub.connect([127, 0, 0, 1].into(), now))
    }

    /// Connections whose greetings have been read.
    pub fn greeted<const N: usize>(&mut self) -> [ConnectionId; N] {
        [(); N].map(|()| {
            let id = self.connect();
            self.read(id);
            id
        })
    }

    /// A connection that is logged in, with nothing unread. The fake store's keys are names.
    pub fn account(&mut self, name: &str) -> ConnectionId {
        let [id] = self.greeted();
        self.exchange(id, &format!("REGISTER {name}"), &["OK REGISTER"]);
        id
    }

    /// A new connection that has read its greeting and sent these lines.
    pub fn newcomer(&mut self, lines: &str) -> ConnectionId {
        let [id] = self.greeted();
        self.send(id, lines);
        id
    }

    pub fn log_in(&mut self, name: &str) -> ConnectionId {
        self.newcomer(&format!("LOGIN {name} {name}"))
    }

    pub fn lose_link(&mut self, id: ConnectionId) {
        self.input(|hub, now| hub.dismiss(id, Farewell::Quit, now));
    }

    /// X and O at the start of a game, with nothing unread.
    pub fn pair(&mut self, options: &str) -> [ConnectionId; 2] {
        let both = self.greeted();
        self.meet(both, options);
        both
    }

    fn meet(&mut self, both: [ConnectionId; 2], options: &str) {
        self.send_all(&both, &format!("PLAY {options}"));
        for id in both {
            self.read(id);
        }
    }

    pub fn submit(&mut self, id: ConnectionId, request: Request) {
        self.link(id).unheard.push_back(request);
        self.wake(vec![id]);
    }

    pub fn send(&mut self, id: ConnectionId, lines: &str) {
        for request in lines.lines().filter_map(Request::read) {
            self.submit(id, request);
        }
    }

    pub fn send_all(&mut self, ids: &[ConnectionId], lines: &str) {
        for &id in ids {
            self.send(id, lines);
        }
    }

    /// Moves by number, X's first, with all but the last one's lines read.
    pub fn play(&mut self, players: [ConnectionId; 2], moves: &str) {
        for (ply, number) in moves.chars().enumerate() {
            for id in players {
                self.read(id);
            }
            self.send(players[ply % 2], &number.to_string());
        }
    }

    pub fn wait(&mut self, seconds: f64) {
        self.now += Duration::from_secs_f64(seconds);
        self.input(Hub::tick);
    }

    pub fn finish_search(&mut self, index: usize) {
        let (id, SearchJob { position, level, seed, .. }) = self.jobs.remove(index);
        let budget = if level == Level::Hard { 1.0 } else { 0.0 };
        let advice = ai::advise(level, &position, seed, &|| budget).unwrap();
        self.input(|hub, now| hub.searched(id, advice, now));
    }

    pub fn read(&mut self, id: ConnectionId) -> Vec<String> {
        self.link(id).unread.drain(..).map(|event| event.to_string()).collect()
    }

    /// The text that it has been sent since the last look.
    pub fn screen(&mut self, id: ConnectionId) -> String {
        String::from_utf8(std::mem::take(&mut self.link(id).screen)).unwrap().replace('\r', "")
    }

    /// Asserts that the unread lines are these and no more, each given by how it starts.
    #[track_caller]
    pub fn expect(&mut self, id: ConnectionId, starts: &[&str]) {
        let lines = self.read(id);
        let is_match = lines.len() == starts.len()
            && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start));
        assert!(is_match, "wanted {starts:#?}, got {lines:#?}");
    }

    #[track_caller]
    pub fn exchange(&mut self, id: ConnectionId, lines: &str, starts: &[&str]) {
        self.send(id, lines);
        self.expect(id, starts);
    }

    /// Reads everything, and returns the last line that has this start.
    #[track_caller]
    pub fn last(&mut self, id: ConnectionId, start: &str) -> String {
        let lines = self.read(id);
        let found = lines.iter().rfind(|line| line.starts_with(start));
        found.unwrap_or_else(|| panic!("wanted {start}, got {lines:#?}")).clone()
    }

    /// The side in the last unread `START`.
    #[track_caller]
    pub fn side(&mut self, id: ConnectionId) -> String {
        self.last(id, "START").split(' ').nth(2).unwrap().into()
    }
}
