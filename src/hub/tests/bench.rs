//! A hub with its shell played by the test.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::ai;
use crate::hub::{ConnectionId, Effect, Hub, Moment, Puzzle, Settings};
use crate::model::{GameId, Level};
use crate::protocol::output::Output;
use crate::protocol::{Event, Request};

pub fn settings() -> Settings {
    Settings {
        pair_delay: Some(Duration::from_millis(500)),
        turn_time: Duration::from_secs(120),
        idle_time: Duration::from_secs(900),
        grace: Duration::from_secs(10),
        first_game: GameId::default(),
        seed: 1,
        gauges: Default::default(),
    }
}

#[derive(Default)]
pub struct Link {
    pub unread: Vec<Event>,
    /// What has been sent and the hub has not yet taken.
    pub unheard: VecDeque<Request>,
    pub is_closed: bool,
}

pub struct Bench {
    pub hub: Hub,
    pub now: Moment,
    pub links: BTreeMap<ConnectionId, Link>,
    pub puzzles: Vec<Puzzle>,
    pub has_stopped: bool,
}

impl Bench {
    pub fn new() -> Bench {
        Bench::with(settings())
    }

    pub fn with(settings: Settings) -> Bench {
        let hub = Hub::new(settings);
        Bench {
            hub,
            now: Moment::ZERO,
            links: BTreeMap::new(),
            puzzles: Vec::new(),
            has_stopped: false,
        }
    }

    /// Gives the hub an input, then whatever requests it had held back and now takes.
    pub fn input<T>(&mut self, input: impl FnOnce(&mut Hub, Moment) -> T) -> T {
        let result = input(&mut self.hub, self.now);
        let mut woken = self.carry_out_effects();
        while let Some(id) = woken.pop() {
            woken.extend(self.offer(id));
        }
        result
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
                    if let Output::Event(event) = output {
                        self.link(id).unread.push(event);
                    }
                    woken.push(id);
                }
                Effect::Close(id) => self.link(id).is_closed = true,
                Effect::Think(puzzle) => self.puzzles.push(*puzzle),
                Effect::Stopped => self.has_stopped = true,
                // An answer may already be on its way, so the hub must bear a late one.
                Effect::StopThinking(_) | Effect::Log(_) => {}
            }
        }
        woken
    }

    pub fn link(&mut self, id: ConnectionId) -> &mut Link {
        self.links.entry(id).or_default()
    }

    pub fn connect(&mut self) -> ConnectionId {
        self.input(Hub::connect)
    }

    /// Connections whose greetings have been read.
    pub fn greeted<const N: usize>(&mut self) -> [ConnectionId; N] {
        [(); N].map(|()| {
            let id = self.connect();
            self.read(id);
            id
        })
    }

    /// X and O at the start of a game, with nothing unread.
    pub fn pair(&mut self, options: &str) -> [ConnectionId; 2] {
        let both = self.greeted();
        both.into_iter().for_each(|id| self.send(id, &format!("PLAY {options}")));
        both.into_iter().for_each(|id| drop(self.read(id)));
        both
    }

    pub fn submit(&mut self, id: ConnectionId, request: Request) {
        self.link(id).unheard.push_back(request);
        let mut woken = vec![id];
        while let Some(id) = woken.pop() {
            woken.extend(self.offer(id));
        }
    }

    pub fn send(&mut self, id: ConnectionId, lines: &str) {
        lines.lines().filter_map(Request::read).for_each(|request| self.submit(id, request));
    }

    /// Moves by number, X's first, with all but the last one's lines read.
    pub fn play(&mut self, players: [ConnectionId; 2], moves: &str) {
        for (ply, number) in moves.chars().enumerate() {
            players.into_iter().for_each(|id| drop(self.read(id)));
            self.send(players[ply % 2], &number.to_string());
        }
    }

    pub fn wait(&mut self, seconds: f64) {
        self.now += Duration::from_secs_f64(seconds);
        self.input(Hub::tick);
    }

    pub fn answer_puzzle(&mut self, index: usize) {
        let Puzzle { question, position, level, seed, .. } = self.puzzles.remove(index);
        let budget = if level == Level::Hard { 1.0 } else { 0.0 };
        let advice = ai::advise(level, &position, seed, &|| budget).unwrap();
        self.input(|hub, now| hub.thought(question, advice, now));
    }

    pub fn read(&mut self, id: ConnectionId) -> Vec<String> {
        self.link(id).unread.drain(..).map(|event| event.to_string()).collect()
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
