//! An earlier run, whose best entries play a final.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::changes::Snapshot;
use super::directory::DATABASE_NAME;
use super::resume::{RUN_NAME, changes_of};
use super::{Entry, RunConfig, Tally, Warning};
use crate::model::{FormatPlan, Name, ScheduledPlan, Standing};
use crate::rules::Setup;
use crate::store::{Database, EntryRecord, OpenError, OpenMode, Visibility};
use crate::tournament::TournamentState;

/// What a finished run has left for a final.
pub struct EarlierRun {
    /// Its directory.
    pub path: PathBuf,
    /// The flags that named its entries and its terms. A run of an older release has none.
    pub flags: Vec<String>,
    /// What was played.
    pub setup: Setup,
    /// The entries that played, best first.
    standings: Vec<Standing>,
    /// What each entry's games were played with.
    programs: HashMap<Name, EntryRecord>,
}

impl EarlierRun {
    /// Reads a results directory, and changes nothing in it.
    pub fn read(path: &Path) -> anyhow::Result<EarlierRun> {
        let (file, shown) = (path.join(DATABASE_NAME), path.display());
        let no_run = || {
            format!(
                "--from: {shown} holds no results. Name the results directory of a finished run. If that run has shards, gather them first"
            )
        };
        ensure!(file.is_file(), no_run());
        let advised = |error: OpenError| {
            error.with_advice("To use another run, name its directory with --from")
        };
        let database =
            Database::open(&file, OpenMode::Read).and_then(Database::upgraded).map_err(advised)?;
        let unreadable = |error: rusqlite::Error| advised(database.refuse(error));
        let record =
            database.tournament(&RUN_NAME.parse()?, None, Visibility::All).map_err(unreadable)?;
        let record = record.with_context(no_run)?;
        ensure!(
            record.state == TournamentState::Finished
                && database.run_shard().map_err(unreadable)?.is_none(),
            "--from: the run in {shown} is not finished. Finish it with --resume first"
        );

        let mut standings = record.standings();
        standings.retain(|standing| standing.score.games() > 0);
        let (flags, setup) = (database.run_flags().map_err(unreadable)?, record.plan.game.setup);
        Ok(EarlierRun {
            path: path.into(),
            flags,
            setup,
            standings,
            programs: database.run_entries().map_err(unreadable)?,
        })
    }

    /// The best `count` entries that spoke another dialect than ours, each with that dialect.
    pub fn dialects(&self, count: usize) -> impl Iterator<Item = (&Name, &String)> {
        self.standings.iter().take(count).filter_map(|Standing { name, .. }| {
            let dialect =
                self.programs.get(name)?.fingerprint.as_ref()?.settings.get("--dialect")?;
            (dialect != "noughts").then_some((name, dialect))
        })
    }

    /// Names each entry that is not the program that earned its seed. A bot may be improved for a final.
    pub fn warn_of_changes(&self, config: &RunConfig) -> anyhow::Result<()> {
        let names = config.entries.iter().map(|entry| entry.name.clone());
        let tally = Tally::new(names, ScheduledPlan::new(FormatPlan::Knockout, 1), None, None);
        for (name, change) in
            changes_of(config, &Snapshot::take(config)?, &self.programs, &tally, |_| true)
        {
            (config.warn)(Warning::SeedChanged(name, change));
        }
        Ok(())
    }

    /// Takes the best `count` of the `entries` out of them, in the order of their places. Entries that
    /// share a place keep the order of the earlier table. A `challenger` does not count among them.
    pub fn take_best(
        &self,
        count: usize,
        challenger: Option<&Name>,
        entries: &mut Vec<Entry>,
        warn: fn(Warning),
    ) -> anyhow::Result<Vec<Entry>> {
        let mut standings = self.standings.clone();
        standings.retain(|standing| Some(&standing.name) != challenger);
        let (best, rest) = standings.split_at(count.min(standings.len()));
        let (mut seeded, mut unnamed) = (Vec::new(), Vec::new());
        for Standing { name, .. } in best {
            match entries.iter().position(|entry| entry.name == *name) {
                Some(index) => seeded.push(entries.remove(index)),
                None => unnamed.push(name.as_str()),
            }
        }
        ensure!(
            unnamed.is_empty(),
            "--from: this command lacks some of the best entries of {}: {}. Use the same names as that run, and run the command from the same directory",
            self.path.display(),
            unnamed.join(", ")
        );

        let names = |standings: &[Standing]| -> Vec<Name> {
            standings.iter().map(|standing| standing.name.clone()).collect()
        };
        warn(Warning::Seeded { best: names(best), of: standings.len() });
        let level =
            rest.iter().take_while(|it| best.last().is_some_and(|last| last.place == it.place));
        if let count @ 1.. = level.count() {
            warn(Warning::LevelAtCut(names(&rest[..count])));
        }
        let is_new = |entry: &&Entry| self.standings.iter().all(|it| it.name != entry.name);
        let new: Vec<_> = entries.iter().filter(is_new).map(|entry| entry.name.clone()).collect();
        if !new.is_empty() {
            warn(Warning::Unseeded(new));
        }
        Ok(seeded)
    }
}
