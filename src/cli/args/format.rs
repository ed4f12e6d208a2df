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
    /// The rounds of a Swiss [default: by the field, such as 8 for 40 entries]
    #[arg(long, value_name = "N", value_parser = values::count)]
    rounds: Option<usize>,
    /// The games of one pairing
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::count)]
    games: usize,
    /// Seed the entries by their places in this results directory. Its entries and terms are the default
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Take only this many of the best entries of --from
    #[arg(long, value_name = "N", requires = "from", value_parser = values::count)]
    pub top: Option<usize>,
    /// Play only this part of the games, as in 3/16. Afterwards, --resume gathers the parts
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
            (_, Some(_)) => bail!("--rounds is for --format swiss. For more games, use --games"),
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
            "--top 1 leaves nobody to play against. Take 2 or more"
        );
        Ok(ScheduledPlan::new(format, self.games))
    }
}
