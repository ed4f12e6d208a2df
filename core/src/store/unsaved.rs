//! What a daemon could not write before it stopped.

use std::fmt;
use std::path::PathBuf;

/// The error from `Server::run` when the database could not be written
/// at shutdown. Its text says how many games and tournaments were lost.
#[derive(Debug, thiserror::Error)]
pub struct Unsaved {
    pub(super) lost_games: usize,
    pub(super) journaled_games: usize,
    pub(super) journaled_tournaments: usize,
    pub(super) journal: PathBuf,
    pub(super) running_games: usize,
    pub(super) tournaments: usize,
}

impl fmt::Display for Unsaved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Unsaved { lost_games, journaled_games, running_games, tournaments, .. } = self;
        write!(
            f,
            "the database could not be written before shutdown. Finished games lost: {lost_games}."
        )?;
        if journaled_games + self.journaled_tournaments > 0 {
            write!(
                f,
                " The next start will recover more from {} (games: {journaled_games}, tournaments: {}).",
                self.journal.display(),
                self.journaled_tournaments
            )?;
        }
        if *running_games > 0 {
            write!(f, " Running games that lost their latest moves: {running_games}.")?;
        }
        if *tournaments > 0 {
            write!(f, " Tournaments that lost their latest changes: {tournaments}.")?;
        }
        Ok(())
    }
}
