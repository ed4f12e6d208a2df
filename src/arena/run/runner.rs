//! The runner's loop: try the entries, then give each game to two free seats until none is missing.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use tokio::task::JoinSet;

use super::archive::Archive;
use super::entry::Entry;
use super::openings::OpeningSupply;
use super::seat::{Seat, trouble};
use super::slots::Slots;
use super::tally::{EntryTally, Tally};
use super::trial::{SetAside, TRIES, Trials};
use super::{Progress, RunConfig, RunError, game};

use crate::arena::error::ProgramError;
use crate::arena::program::is_toolchain;
use crate::arena::submissions::{Builder, Submission, read_log, toolchain};
use crate::model::GameOptions;
use crate::server::Handle;
use crate::store::RunGame;
use crate::tournament::{Fixture, TournamentRecord, TournamentState};

const SHOWN_LOG_LINES: usize = 8;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// How often the page's standings are worked out afresh.
const PAGE_INTERVAL: Duration = Duration::from_secs(1);

/// The copies of one entry.
#[derive(Default)]
struct Seats {
    idle: Vec<Seat>,
    made: usize,
    ignores_openings: bool,
}

pub struct Runner<'a> {
    config: &'a RunConfig,
    hub: Handle,
    record: TournamentRecord,
    tally: Tally,
    openings: OpeningSupply,
    pub archive: Option<Archive>,
    pub has_discarded: bool,
    seats: Vec<Seats>,
    slots: Rc<Slots>,
}

impl<'a> Runner<'a> {
    pub fn new(
        config: &'a RunConfig,
        hub: Handle,
        record: TournamentRecord,
        tally: Tally,
        openings: OpeningSupply,
    ) -> Runner<'a> {
        let seats_of = |entry: &Entry| Seats {
            ignores_openings: !config.forces_openings && !entry.engine.dialect.takes_openings(),
            ..Seats::default()
        };
        let seats = config.entries.iter().map(seats_of).collect();
        let slots = Slots::new(config.games_at_once());
        Runner {
            config,
            hub,
            record,
            tally,
            openings,
            archive: None,
            has_discarded: false,
            seats,
            slots,
        }
    }

    /// Plays what is missing. Dropping this kills the programs that are in a game.
    pub async fn play(&mut self, show: impl Fn(&Progress)) -> Result<(), RunError> {
        self.publish();
        self.build_entries().await;
        self.try_entries().await?;
        self.discard_for_redo();
        self.play_games(show).await?;
        self.name_the_greedy();
        let idle = self.seats.iter_mut().flat_map(|seats| seats.idle.drain(..));
        let mut retiring = JoinSet::new();
        for seat in idle {
            retiring.spawn_local(seat.retire());
        }
        retiring.join_all().await;
        Ok(())
    }

    /// Kills every program that is left, and gives back what was played.
    pub fn finish(mut self) -> (TournamentRecord, Tally, Option<Archive>) {
        self.update_record(TournamentState::Abandoned);
        (self.record, self.tally, self.archive)
    }

    /// Brings the record up to date, with this state unless the run is finished.
    fn update_record(&mut self, state: TournamentState) {
        self.record.state =
            if self.tally.is_finished() { TournamentState::Finished } else { state };
        self.record.results = self.tally.results.clone();
        self.record.accounts = self.record.results.entrants().to_vec();
    }

    fn publish(&mut self) {
        if self.config.is_watched {
            self.update_record(TournamentState::Running);
            self.hub.show_tournament(self.record.clone());
        }
    }

    async fn build_entries(&mut self) {
        let config = self.config;
        let submissions = config
            .entries
            .iter()
            .enumerate()
            .filter_map(|(number, entry)| Some((number, entry, entry.submission.as_ref()?)));
        let build = |(number, entry, submission): (usize, &'a Entry, &'a Submission)| async move {
            let builder = Builder {
                time: config.build_time,
                is_forced: config.rebuild.contains(&entry.name),
            };
            (number, entry, builder.build(submission, &entry.engine).await)
        };
        let mut builds =
            stream::iter(submissions).map(build).buffer_unordered(config.concurrency());
        while let Some((number, entry, built)) = builds.next().await {
            if let Err(error) = built {
                let log = entry.engine.workplace.folder().map(read_log).unwrap_or_default();
                // A compiler's first complaint is the one that matters.
                let first = log.lines().position(|line| line.contains("error")).unwrap_or_default();
                let stderr =
                    log.lines().skip(first).take(SHOWN_LOG_LINES).collect::<Vec<_>>().join("\n");
                let trouble = trouble(&entry.name, &error, None);
                self.tally
                    .set_aside(number, SetAside { trouble, stderr, was_tried: false, hint: None });
            }
        }
    }

    async fn try_entries(&mut self) -> Result<(), RunError> {
        let entries = self.entries_to_try();
        let trials = Rc::new(Trials::new(self.hub.clone(), entries.len(), self.slots.clone()));
        let mut tasks = JoinSet::new();
        for entry in entries {
            // Whether it takes an opening is no part of its trial.
            let takes_openings = self.config.entries[entry].engine.dialect.takes_openings();
            let mut games = Vec::new();
            for index in 0..TRIES {
                games.push(self.options(Some(index).filter(|_| takes_openings)).await);
            }
            let (mut seat, trials) = (self.take_seat(entry).await, trials.clone());
            tasks.spawn_local(async move { (entry, trials.hold(&mut seat, &games).await, seat) });
        }
        for (entry, failure, seat) in tasks.join_all().await {
            let EntryTally { name, has_games, has_moved, .. } = &self.tally.entries[entry];
            match failure? {
                Some(mut why) => {
                    if let Some(fault) =
                        self.machines_fault(&self.config.entries[entry], &why).await
                    {
                        let trouble = trouble(name, &ProgramError::Machine(fault), None);
                        why = SetAside { trouble, was_tried: false, hint: None, ..why };
                    }
                    if *has_games || self.config.redo.contains(name) {
                        (self.config.warn)(&format!(
                            "{name} is set aside. Its games on disk are kept, and not counted"
                        ));
                    }
                    self.tally.set_aside(entry, why);
                }
                None => {
                    if *has_games && !has_moved {
                        (self.config.warn)(&format!(
                            "{name} made no move in its games on disk; --redo {name} plays them again"
                        ));
                    }
                    self.seats[entry].idle.push(seat);
                }
            }
        }
        Ok(())
    }

    /// What is wrong with this machine, if that is why a student's entry has failed its trial.
    async fn machines_fault(&self, entry: &Entry, why: &SetAside) -> Option<String> {
        if let Some(submission) = &entry.submission {
            return toolchain::fault(submission, &entry.engine, &why.stderr).await;
        }
        let program = entry.engine.command.first()?;
        if program.contains('/') || !is_toolchain(program.as_ref()) {
            return None;
        }
        let is_missing =
            why.trouble.kind == "missing" || toolchain::not_found_in(&why.stderr) == Some(program);
        is_missing.then(|| format!("{program} is not installed"))
    }

    /// Those with games to play, and those who have only forfeits to show.
    fn entries_to_try(&self) -> BTreeSet<usize> {
        let mut entries: BTreeSet<_> = self
            .tally
            .players()
            .into_iter()
            .filter(|&entry| !self.tally.entries[entry].has_moved)
            .collect();
        if !self.tally.is_finished() {
            entries.extend(self.tally.entries_with_games_left());
        }
        entries
    }

    /// A mistyped command must not cost the games that it was to replace.
    fn discard_for_redo(&mut self) {
        let Some(archive) = self.archive.as_ref().filter(|_| !self.tally.is_finished()) else {
            return;
        };
        let players =
            self.tally.players().into_iter().map(|entry| &self.config.entries[entry].name);
        let names: Vec<_> =
            players.filter(|name| self.config.redo.contains(name)).cloned().collect();
        if !names.is_empty() {
            archive.discard_games_of(names);
            self.has_discarded = true;
        }
    }

    fn name_the_greedy(&self) {
        let is_greedy = |seats: &Seats| seats.idle.iter().any(|seat| seat.restraint.is_greedy());
        let greedy =
            self.config.entries.iter().zip(&self.seats).filter(|(_, seats)| is_greedy(seats));
        let names: Vec<_> = greedy.map(|(entry, _)| entry.name.as_str()).collect();
        if !names.is_empty() {
            (self.config.warn)(&format!(
                "these used the processor out of turn or on many threads, and were held to their own share: {}",
                names.join(", ")
            ));
        }
    }

    async fn play_games(&mut self, show: impl Fn(&Progress)) -> Result<(), RunError> {
        let mut games = JoinSet::new();
        let (began, decided_before) = (Instant::now(), self.tally.games_decided());
        let [mut progress_ticks, mut page_ticks] =
            [PROGRESS_INTERVAL, PAGE_INTERVAL].map(|interval| {
                let mut ticks = tokio::time::interval(interval);
                ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
                ticks
            });
        while !self.tally.is_finished() {
            while games.len() < self.config.concurrency()
                && let Some(fixture) = self.take_fixture()
            {
                let game = self.prepare(fixture).await;
                games.spawn_local(game);
            }
            tokio::select! {
                ended = games.join_next() => {
                    let Some(ended) = ended else { break };
                    let (fixture, seats, game) = ended.map_err(std::io::Error::from)?;
                    for (entry, seat) in fixture.entrants().into_iter().zip(seats) {
                        self.seats[entry].idle.push(seat);
                    }
                    if !self.count(fixture, game?) {
                        break;
                    }
                }
                _ = progress_ticks.tick() => show(&Progress::of(&self.tally, decided_before, began.elapsed())),
                _ = page_ticks.tick() => self.publish(),
            }
        }
        games.shutdown().await;
        Ok(())
    }

    async fn prepare(
        &mut self,
        fixture: Fixture,
    ) -> impl Future<Output = (Fixture, [Seat; 2], Result<RunGame, RunError>)> + use<> {
        let is_dropped = fixture.entrants().iter().any(|&entry| self.seats[entry].ignores_openings);
        let options = self.options((!is_dropped).then_some(fixture.round / 2)).await;
        let (hub, mut seats) =
            (self.hub.clone(), [self.take_seat(fixture.x).await, self.take_seat(fixture.o).await]);
        let slots = self.slots.clone();
        async move {
            let slot = slots.take().await;
            for seat in &seats {
                seat.restraint.assign(&slot.cores);
            }
            let mut game = game::play(&hub, &mut seats, options, fixture.round).await;
            if let Ok(game) = &mut game {
                game.details.opening_dropped |= is_dropped;
            }
            (fixture, seats, game)
        }
    }

    /// Tells whether the run can go on.
    fn count(&mut self, fixture: Fixture, game: RunGame) -> bool {
        for trouble in &game.details.troubles {
            if trouble.kind == <&str>::from(&ProgramError::IgnoresLegalMoves)
                && let Some(entry) = self.tally.number_of(&trouble.name)
                && !std::mem::replace(&mut self.seats[entry].ignores_openings, true)
            {
                (self.config.warn)(&format!(
                    "{}: {}. Its games start from the empty board",
                    trouble.name, trouble.cause
                ));
            }
        }
        self.tally.add(&game.record, game.round, &game.details);
        self.tally.count(fixture);
        self.archive.as_ref().is_none_or(|archive| archive.add(game))
    }

    async fn options(&mut self, opening: Option<usize>) -> GameOptions {
        match opening {
            Some(index) => self.config.plan.game_from(&self.openings.get(index).await),
            None => self.config.plan.game_from(&[]),
        }
    }

    fn take_fixture(&mut self) -> Option<Fixture> {
        let is_free = |seats: &Seats| !seats.idle.is_empty() || seats.made < self.config.copies;
        self.tally.take_fixture(|entry| is_free(&self.seats[entry]))
    }

    async fn take_seat(&mut self, entry: usize) -> Seat {
        let seats = &mut self.seats[entry];
        if let Some(seat) = seats.idle.pop() {
            return seat;
        }
        seats.made += 1;
        Seat::new(&self.hub, &self.config.entries[entry], seats.made - 1).await
    }
}
