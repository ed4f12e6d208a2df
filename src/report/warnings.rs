//! A run's warnings in words.

use std::fmt;

use crate::runner::{ShardNews, Warning};

impl fmt::Display for Warning {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NothingToResume(path) => write!(f, "{} is not there, so this run starts from nothing", path.display()),
            Self::EditedReport { path, kept_as } => write!(f, "{} had been edited, and is kept as {}", path.display(), kept_as.display()),
            Self::BotWrites(path) => write!(f, "{path:?} is taken for a file that a bot writes, so --resume will not compare it"),
            Self::ProgramEdited(path) => write!(f, "{path:?} has changed during the run. A program that is started again from now on has the change"),
            Self::Built(name, layout) => write!(f, "{name} {layout}"),
            Self::Resubmitted(name) => write!(f, "{name} has changed, and is built and played again"),
            Self::GamesLeftOut(count) => write!(f, "{count} games on disk are not of this run's entries or rounds. They are kept, and not counted"),
            Self::EarlierGamesCount { are_files_recorded: true } => write!(f, "the earlier games count. If data that a bot opens by itself has changed, add --redo NAME"),
            Self::EarlierGamesCount { are_files_recorded: false } => write!(f, "the earlier games count, but this folder has no record of the bots' files. If a bot has changed, add --redo NAME"),
            Self::SetAsideWithGames(name) => write!(f, "{name} is set aside. Its games on disk are kept, and not counted"),
            Self::OnlyForfeitsOnDisk(name) => write!(f, "{name} made no move in its games on disk; --redo {name} plays them again"),
            Self::IgnoresOpenings(name, failure) => write!(f, "{name}: {failure}. Its games start from the empty board"),
            Self::Greedy(names) => write!(f, "these used the processor out of turn or on many threads, and were held to their own share: {}", listed(names)),
            Self::GamesUnused(count) => write!(f, "{count} games on disk are of pairings that this run does not have. They are kept, and not counted"),
            Self::Long(estimate) => estimate.fmt(f),
            Self::Seeded { best, of } => write!(f, "the best {} of {of} entries play, seeded in this order: {}", best.len(), listed(best)),
            Self::SeedChanged(name, change) => write!(f, "{name} plays as it is now, and is not the program that earned its seed: {change}"),
            Self::LevelAtCut(names) => write!(f, "these share the last seed's place, and are left out because the earlier table lists them later: {}. A larger --top takes them too", listed(names)),
            Self::Unseeded(names) => write!(f, "these have no place in the earlier run, and are left out: {}", listed(names)),
            Self::Shard(shard, news) => write!(f, "shard {shard}{news}"),
            Self::ShardsMissing(shards) => write!(f, "these shards are missing, so any games that they would add are played here: {}", listed(shards)),
            Self::NoShard(path) => write!(f, "{path:?} is ignored. It is no shard, or its shard never began, or its tournament.db-wal was not copied"),
        }
    }
}

/// The words that follow the shard's name.
impl fmt::Display for ShardNews {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Duplicated([first, second]) => write!(f, " is duplicated, in {first:?} and {second:?}. Each game counts once"),
            Self::OtherSize { entries, games } => write!(f, " was part of a run of another size, with {entries} entries and --games {games}. Only the games that this run has too are counted"),
            Self::Replayed { name, has_changed: true } => write!(f, ": the games of {name} are left out, because {name} has changed"),
            Self::Replayed { name, has_changed: false } => write!(f, ": the games of {name} are left out, because of --redo"),
            Self::Gathered { taken, known, foreign, is_finished } => {
                write!(f, ": {taken} games gathered")?;
                if *known > 0 {
                    write!(f, ". {known} more are duplicates of games that are here already, and are not counted")?;
                }
                if *foreign > 0 {
                    write!(f, ". {foreign} more are not of this run's entries or rounds, and are not counted")?;
                }
                if !is_finished {
                    write!(f, ". The shard did not finish or is damaged, so the rest of its games are played here")?;
                }
                Ok(())
            }
        }
    }
}

fn listed(items: &[impl fmt::Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
