//! A run's warnings in words.

use std::fmt;

use crate::runner::{ShardNews, Warning};

impl fmt::Display for Warning {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NothingToResume(path) => write!(f, "{} does not exist, so there is nothing to resume. Starting a new run", path.display()),
            Self::EditedReport { path, kept_as } => write!(f, "{} had been edited, so your version is kept as {}", path.display(), kept_as.display()),
            Self::BotWrites(path) => write!(f, "{path:?} seems to be a file that a bot writes, so --resume will not check it for changes"),
            Self::ProgramEdited(path) => write!(f, "{path:?} has changed during the run. Any bot that restarts from now on uses the changed file"),
            Self::Built(name, layout) => write!(f, "{name} {layout}"),
            Self::Resubmitted(name) => write!(f, "{name} has changed, so it is rebuilt and its games are played again"),
            Self::GamesLeftOut(count) => write!(f, "{count} games on disk belong to entries or rounds that this run does not have. They are kept, but not counted"),
            Self::EarlierGamesCount { are_files_recorded: true } => write!(f, "the earlier games count. A bot's data files are not checked for changes, so add --redo NAME if you have changed any"),
            Self::EarlierGamesCount { are_files_recorded: false } => write!(f, "the earlier games count, but the results directory has no record of the bots' files. If a bot has changed, add --redo NAME"),
            Self::SetAsideWithGames(name) => write!(f, "{name} is set aside. Its games on disk are kept, but not counted"),
            Self::OnlyForfeitsOnDisk(name) => write!(f, "{name} made no move in its games on disk. To play those games again, add --redo {name}"),
            Self::IgnoresOpenings(name, failure) => write!(f, "{name}: {failure}. Its games start from the empty board"),
            Self::Greedy(names) => write!(f, "these entries used the processor out of turn or on many threads, so each was limited to its own share: {}", listed(names)),
            Self::GamesUnused(count) => write!(f, "{count} games on disk belong to pairings that this run does not have. They are kept, but not counted"),
            Self::Long(estimate) => estimate.fmt(f),
            Self::Seeded { best, of } => write!(f, "the best {} of {of} entries play, seeded in this order: {}", best.len(), listed(best)),
            Self::SeedChanged(name, change) => write!(f, "{name} is not the program that earned its seed: {change}. The current version plays"),
            Self::LevelAtCut(names) => write!(f, "these entries tied with the last seed, but are left out because the earlier standings list them lower: {}. To include them, raise --top", listed(names)),
            Self::Unseeded(names) => write!(f, "these entries were not ranked in the earlier run, so they are left out: {}", listed(names)),
            Self::Shard(shard, news) => write!(f, "shard {shard}{news}"),
            Self::ShardsMissing(shards) => write!(f, "these shards are missing, so this command plays their games: {}", listed(shards)),
            Self::NoShard(path) => write!(f, "{path:?} is ignored. Either it is not a shard, or the shard never started, or its tournament.db-wal was not copied"),
        }
    }
}

/// The words that follow the shard's name.
impl fmt::Display for ShardNews {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Duplicated([first, second]) => write!(f, " is duplicated, in {first:?} and {second:?}. Each game counts once"),
            Self::OtherSize { entries, games } => write!(f, " was part of a run of another size, with {entries} entries and --games {games}. Only the games that also belong to this run are counted"),
            Self::Replayed { name, has_changed: true } => write!(f, ": the games of {name} are left out, because {name} has changed"),
            Self::Replayed { name, has_changed: false } => write!(f, ": the games of {name} are left out, because of --redo"),
            Self::Gathered { taken, known, foreign, is_finished } => {
                write!(f, ": {taken} games gathered")?;
                if *known > 0 {
                    write!(f, ". {known} more are duplicates of games that were gathered or played before, and are not counted")?;
                }
                if *foreign > 0 {
                    write!(f, ". {foreign} more belong to entries or rounds that this run does not have, and are not counted")?;
                }
                if !is_finished {
                    write!(f, ". The shard did not finish or is damaged, so this command plays the rest of its games")?;
                }
                Ok(())
            }
        }
    }
}

fn listed(items: &[impl fmt::Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
