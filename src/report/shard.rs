//! What one shard of a run has done. A shard has no standings, since it has only some of each entry's games.

use std::fmt;

use serde::Serialize;

use crate::runner::{SetAside, Shard, Tally};

/// The result of `noughts tournament --shard`.
#[derive(Serialize)]
pub struct ShardReport {
    shard: String,
    finished: bool,
    games_planned: usize,
    games_decided: usize,
    set_aside: Vec<SetAside>,
}

impl ShardReport {
    /// Counts the games of `shard`.
    pub fn new(shard: Shard, tally: &Tally) -> ShardReport {
        ShardReport {
            shard: shard.to_string(),
            finished: tally.is_complete(),
            games_planned: tally.games_planned(),
            games_decided: tally.games_decided(),
            set_aside: tally.entries.iter().filter_map(|entry| entry.set_aside.clone()).collect(),
        }
    }
}

impl fmt::Display for ShardReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ShardReport { shard, games_planned, games_decided, .. } = self;
        writeln!(f, "Shard {shard} has played {games_decided} of its {games_planned} games.")?;
        if self.finished {
            writeln!(
                f,
                "When all shards are done, gather them: run this command with --resume, and without --shard."
            )?;
        }
        super::text::write_set_aside(f, &self.set_aside)
    }
}
