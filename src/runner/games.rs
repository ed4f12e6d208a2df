//! The runner's loop: try the entries, then give each game to two free processes until no game is missing.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use tokio::task::JoinSet;

use super::archive::Archive;
use super::entry::Entry;
use super::estimate::Progress;
use super::game::GamePlan;
use super::slots::Slots;
use super::tally::{EntryTally, Tally};
use super::trial::{self, TRIES, Trials};
use super::{RunConfig, RunError, Warning, game};
use crate::failure::FailureKind;
use crate::model::GameOptions;
use crate::program::{HubRelay, Process, Restraint};
use crate::server::Handle;
use crate::store::{NamedFailure, RunGame};
use crate::terms::OpeningSupply;
use crate::tournament::{Fixture, TournamentRecord, TournamentState};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// How often the page's standings are worked out afresh.
const PAGE_INTERVAL: Duration = Duration::from_secs(1);

/// The processes of one entry.
#[derive(Default)]
struct Copies {
    idle: Vec<HubRelay>,
    made: usize,
    ignores_openings: bool,
}

/// The state of a run that is under way.
pub struct Runner<'a> {
    config: &'a RunConfig,
    hub: Handle,
    record: TournamentRecord,
    tally: Tally,
    openings: OpeningSupply,
    pub archive: Option<Archive>,
    pub has_discarded: bool,
    copies: Vec<Copies>,
    /// The most games that can be played at once.
    at_once: usize,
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
        let copies_of = |entry: &Entry| Copies {
            ignores_openings: !config.terms.gives_openings_to(entry.program.dialect),
            ..Copies::default()
        };
        let copies = config.entries.iter().map(copies_of).collect();
        let at_once = config.concurrency().min(config.copies.iter().sum::<usize>() / 2).max(1);
        Runner {
            config,
            hub,
            record,
            tally,
            openings,
            archive: None,
            has_discarded: false,
            copies,
            at_once,
            slots: Slots::new(at_once),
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
        let idle = self.copies.iter_mut().flat_map(|copies| &mut copies.idle);
        futures_util::future::join_all(idle.map(HubRelay::retire)).await;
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
        self.record.causes = self.tally.forfeits();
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
        let build = |(number, entry)| async move { (number, trial::build(entry, config).await) };
        let entries = stream::iter(config.entries.iter().enumerate());
        let mut builds = entries.map(build).buffer_unordered(config.concurrency());
        while let Some((number, outcome)) = builds.next().await {
            match outcome {
                Some(Ok(built)) => self.tally.entries[number].built = Some(built),
                Some(Err(why)) => self.tally.set_aside(number, why),
                None => {}
            }
        }
        for EntryTally { name, built, .. } in &self.tally.entries {
            if let Some(built) = built {
                (config.warn)(Warning::Built(name.clone(), built.layout.clone()));
            }
        }
    }

    async fn try_entries(&mut self) -> Result<(), RunError> {
        let entries = self.entries_to_try();
        let trials = Rc::new(Trials::new(entries.len(), self.slots.clone()));
        let mut tasks = JoinSet::new();
        for entry in entries {
            // Whether a program can be led through an opening is no part of its trial.
            let takes_openings = self.config.entries[entry].program.dialect.takes_openings();
            let mut games = Vec::new();
            for index in 0..TRIES {
                games.push(self.options(Some(index).filter(|_| takes_openings)).await);
            }
            let (mut relay, trials) = (self.take_copy(entry).await, trials.clone());
            tasks.spawn_local(async move { (entry, trials.hold(&mut relay, &games).await, relay) });
        }

        for (entry, set_aside, relay) in tasks.join_all().await {
            let EntryTally { name, has_games, has_moved, built, .. } = &self.tally.entries[entry];
            if let Some(why) = set_aside? {
                if *has_games || self.config.redo.contains(name) {
                    (self.config.warn)(Warning::SetAsideWithGames(name.clone()));
                }
                let why = why.check_toolchain(&self.config.entries[entry], built.as_ref()).await;
                self.tally.set_aside(entry, why);
            } else {
                if *has_games && !has_moved {
                    (self.config.warn)(Warning::OnlyForfeitsOnDisk(name.clone()));
                }
                self.copies[entry].idle.push(relay);
            }
        }
        Ok(())
    }

    /// The entries that have games to play, and the entries that made no move in their games on disk.
    fn entries_to_try(&self) -> BTreeSet<usize> {
        let mut entries: BTreeSet<_> = self
            .tally
            .players()
            .into_iter()
            .filter(|&entry| !self.tally.entries[entry].has_moved && !self.tally.is_shard())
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
        let mut names = Vec::new();
        for (entry, copies) in self.config.entries.iter().zip(&self.copies) {
            let mut restraints = copies.idle.iter().flat_map(|relay| &relay.process.restraint);
            if restraints.any(|restraint| restraint.is_greedy()) {
                names.push(entry.name.clone());
            }
        }
        if !names.is_empty() {
            (self.config.warn)(Warning::Greedy(names));
        }
    }

    async fn play_games(&mut self, show: impl Fn(&Progress)) -> Result<(), RunError> {
        let (mut games, mut has_told_length) = (JoinSet::new(), false);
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
                    let (fixture, relays, game) = ended.map_err(std::io::Error::from)?;
                    for (entry, relay) in fixture.entrants().into_iter().zip(relays) {
                        self.copies[entry].idle.push(relay);
                    }
                    if !self.count(fixture, game?) {
                        break;
                    }
                }
                _ = progress_ticks.tick() => {
                    let new_games = self.tally.games_decided() - decided_before;
                    let progress = Progress { tally: &self.tally, new_games, elapsed: began.elapsed() };
                    if !has_told_length && let Some(long) = progress.long_run(self.at_once) {
                        (self.config.warn)(Warning::Long(long));
                        has_told_length = true;
                    }
                    show(&progress);
                }
                _ = page_ticks.tick() => self.publish(),
            }
        }
        games.shutdown().await;
        Ok(())
    }

    async fn prepare(
        &mut self,
        fixture: Fixture,
    ) -> impl Future<Output = (Fixture, [HubRelay; 2], Result<RunGame, RunError>)> + use<> {
        let is_dropped =
            fixture.entrants().iter().any(|&entry| self.copies[entry].ignores_openings);
        let options = self.options(Some(fixture.round / 2).filter(|_| !is_dropped)).await;
        let mut relays = [self.take_copy(fixture.x).await, self.take_copy(fixture.o).await];
        let is_house = fixture.entrants().map(|entry| self.config.entries[entry].house().is_some());
        let plan = GamePlan { options, round: fixture.round, is_house, pace: self.config.pace };
        let (hub, slots) = (self.hub.clone(), self.slots.clone());
        async move {
            let _slot = slots.take_for(&[&relays[0].process, &relays[1].process]).await;
            let mut game = game::play(&hub, &mut relays, plan).await;
            if let Ok(game) = &mut game {
                game.details.opening_dropped |= is_dropped;
            }
            (fixture, relays, game)
        }
    }

    /// Counts and stores a game, and tells whether the run can go on.
    fn count(&mut self, fixture: Fixture, game: RunGame) -> bool {
        for NamedFailure { name, failure } in &game.details.failures {
            if failure.kind == FailureKind::IgnoresLegalMoves
                && let Some(entry) = self.tally.number_of(name)
                && !std::mem::replace(&mut self.copies[entry].ignores_openings, true)
            {
                (self.config.warn)(Warning::IgnoresOpenings(name.clone(), failure.clone()));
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
        self.tally.take_fixture(|entry| {
            let Copies { idle, made, .. } = &self.copies[entry];
            !idle.is_empty() || *made < self.config.copies[entry]
        })
    }

    async fn take_copy(&mut self, entry: usize) -> HubRelay {
        let built = self.tally.entries[entry].built.as_ref();
        let (copies, entry) = (&mut self.copies[entry], &self.config.entries[entry]);
        if let Some(relay) = copies.idle.pop() {
            return relay;
        }
        let mut process = Process::new(entry.program(built), entry.name.clone());
        process.restraint = Some(Restraint::new(self.config.may_ponder));
        copies.made += 1;
        HubRelay::on_hub(&self.hub, process).await
    }
}
