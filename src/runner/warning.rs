//! What a run has decided or noticed, which the user should hear at once.

use std::path::PathBuf;

use super::{LongRun, Shard};
use crate::failure::Failure;
use crate::model::Name;
use crate::project::Layout;

/// Something that does not stop a run. `report` has the words for it.
pub enum Warning {
    /// `--resume` found no database at this path.
    NothingToResume(PathBuf),
    /// A report had been edited, and has been renamed.
    EditedReport { path: PathBuf, kept_as: PathBuf },
    /// This file has changed during the run, and is taken for a bot's own output.
    BotWrites(PathBuf),
    /// This file of a program has changed during the run.
    ProgramEdited(PathBuf),
    /// This entry has been built from its source.
    Built(Name, Layout),
    /// This submission has changed since its games were played.
    Resubmitted(Name),
    /// This many games on disk do not count.
    GamesLeftOut(usize),
    /// Games on disk count, although a change to their bots may have gone unseen.
    EarlierGamesCount { are_files_recorded: bool },
    /// This entry has games on disk, and has now failed its trial.
    SetAsideWithGames(Name),
    /// This entry has passed its trial, but made no move in its games on disk.
    OnlyForfeitsOnDisk(Name),
    /// This entry cannot be led through openings.
    IgnoresOpenings(Name, Failure),
    /// These entries used more than their share of the processor.
    Greedy(Vec<Name>),
    /// The format has not paired this many of the games on disk.
    GamesUnused(usize),
    /// The run will take over an hour.
    Long(LongRun),
    /// These are the best of so many entries of an earlier run, in the order of their seeds.
    Seeded { best: Vec<Name>, of: usize },
    /// This entry differs in this way from the program that played the earlier run.
    SeedChanged(Name, String),
    /// These entries are left out, although they share the place of the last seed.
    LevelAtCut(Vec<Name>),
    /// These entries are left out, because they have no place in the earlier run.
    Unseeded(Vec<Name>),
    /// What has been found of a shard.
    Shard(Shard, ShardNews),
    /// These shards have not been found.
    ShardsMissing(Vec<Shard>),
    /// This path is in the directory of the shards, but does not hold a shard.
    NoShard(PathBuf),
}

/// What the gathering has found of one shard.
pub enum ShardNews {
    /// Its games are `taken`, or were `known` already, or are `foreign` to this run's entries and rounds.
    Gathered { taken: usize, known: usize, foreign: usize, is_finished: bool },
    /// Both these directories hold it.
    Duplicated([PathBuf; 2]),
    /// It was part of a run of another size.
    OtherSize { entries: usize, games: usize },
    /// Its games of this entry are left out, and played again.
    Replayed { name: Name, has_changed: bool },
}
