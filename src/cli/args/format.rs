//! The flags that say who plays whom in a tournament.

use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::values;
use crate::model::{FormatPlan, ScheduledPlan};
use crate::runner::Shard;

#[derive(clap::Args)]
pub struct FormatArgs {
    /// Who plays whom
    #[arg(long, value_enum, ignore_case = true, default_value = "round-robin")]
    format: FormatName,
    /// The number of rounds in a Swiss
    ///
    /// The default depends on the number of entries. For example, 40 entries play 8 rounds.
    #[arg(long, value_name = "N", value_parser = values::count)]
    rounds: Option<usize>,
    /// The number of games in each pairing
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::count)]
    games: usize,
    /// Seed the entries by their places in an earlier run
    ///
    /// DIR is the results directory of that run. Its entries and terms are used, unless your flags replace them.
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Take only the best N entries of the --from run
    #[arg(long, value_name = "N", requires = "from", value_parser = values::count)]
    pub top: Option<usize>,
    /// Play only part K of N of the games, as in 3/16
    ///
    /// When all the parts are done, run the command with --resume and without --shard to gather them.
    #[arg(long, value_name = "K/N", requires = "out", group = "resuming")]
    pub shard: Option<Shard>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// Everyone plays everyone
    #[value(alias = "roundrobin", alias = "round robin", alias = "round_robin")]
    RoundRobin,
    /// In each round, entries with equal scores meet
    Swiss,
    /// A bracket, seeded in the order of the entries
    Knockout,
    /// The first --bot plays each of the others
    Gauntlet,
}

impl FormatArgs {
    /// The format and the games of a pairing, unless the flags do not go together.
    pub fn plan(&self) -> anyhow::Result<ScheduledPlan> {
        let format = match (self.format, self.rounds) {
            (FormatName::Swiss, rounds) => FormatPlan::Swiss { rounds },
            (_, Some(_)) => {
                bail!("--rounds works only with --format swiss. For more games, use --games")
            }
            (FormatName::RoundRobin, None) => FormatPlan::RoundRobin,
            (FormatName::Knockout, None) => FormatPlan::Knockout,
            (FormatName::Gauntlet, None) => FormatPlan::Gauntlet,
        };
        ensure!(
            self.shard.is_none() || !format.follows_results(),
            "--format {} cannot be split with --shard, because each round is paired from the results of \
             earlier rounds. Leave out --shard, or use a round robin or a gauntlet",
            format.name()
        );
        ensure!(
            self.top != Some(1) || format == FormatPlan::Gauntlet,
            "--top 1 leaves nobody to play against. Use --top 2 or more"
        );
        Ok(ScheduledPlan::new(format, self.games))
    }
}
