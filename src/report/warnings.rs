//! A run's warnings in words.

use std::fmt;

use crate::model::Name;
use crate::runner::Warning;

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
            Self::Greedy(names) => {
                let names: Vec<_> = names.iter().map(Name::as_str).collect();
                write!(f, "these used the processor out of turn or on many threads, and were held to their own share: {}", names.join(", "))
            }
        }
    }
}
