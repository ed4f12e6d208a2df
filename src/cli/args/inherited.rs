//! The flags that a final takes over from the run that seeds it.

use clap::Command;
use clap::parser::ValueSource;

/// The flags that describe one run, and not its entries or its terms.
#[rustfmt::skip]
const OWN: &[&str] = &[
    "format", "rounds", "from", "top", "shard", "out", "resume", "redo", "keep", "http", "pace",
    "json", "concurrency", "copies",
];
const ENTRIES: &[&str] = &["bot", "roster", "submissions", "house"];
const OF_ENTRIES: &[&str] =
    &["layout", "build", "run", "dir", "dialect", "sandbox", "no-sandbox", "sandbox-show"];
const BOARD: &[&str] = &["size", "k", "rules", "tiebreak", "preset", "terms"];
const OPENINGS: &[&str] =
    &["opening", "openings", "even-openings", "no-openings", "force-openings"];
const TIMES: &[&str] = &["turn", "clock"];
const SANDBOX: &[&str] = &["sandbox", "no-sandbox"];

/// A flag of the first list replaces the earlier run's flags of the second. Each flag also replaces itself.
const REPLACED: &[(&[&str], &[&str])] = &[
    (ENTRIES, ENTRIES),
    (ENTRIES, OF_ENTRIES),
    (BOARD, BOARD),
    (BOARD, OPENINGS),
    (OPENINGS, OPENINGS),
    (TIMES, TIMES),
    (SANDBOX, SANDBOX),
];

/// The flags of the process's subcommand, each as one word such as `--size=9`.
pub fn given(command: Command) -> Result<Vec<String>, clap::Error> {
    let matches = command.clone().try_get_matches_from(std::env::args_os().skip(1))?;
    let mut flags = Vec::new();
    for arg in command.get_arguments() {
        let (id, long) = (arg.get_id().as_str(), arg.get_long().unwrap_or_default());
        if matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in matches.get_raw(id).into_iter().flatten() {
            let takes_value = arg.get_action().takes_values();
            flags.push(if takes_value {
                format!("--{long}={}", value.display())
            } else {
                format!("--{long}")
            });
        }
    }
    Ok(flags)
}

/// The `flags` that a later run may take over.
pub fn lasting(flags: Vec<String>) -> Vec<String> {
    flags.into_iter().filter(|flag| !OWN.contains(&name_of(flag))).collect()
}

/// The `earlier` flags that none of the `given` flags replaces. A flag that repeats an earlier flag replaces no other flag.
pub fn not_replaced(earlier: &[String], given: &[String]) -> Vec<String> {
    let replaces = |new: &str, old: &str| {
        new == old
            || REPLACED.iter().any(|(by, replaced)| by.contains(&new) && replaced.contains(&old))
    };
    let is_kept = |old: &&String| {
        let mut changes = given.iter().filter(|new| !earlier.contains(new));
        !given.contains(old) && !changes.any(|new| replaces(name_of(new), name_of(old)))
    };
    earlier.iter().filter(is_kept).cloned().collect()
}

fn name_of(flag: &str) -> &str {
    flag.trim_start_matches('-').split('=').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_replaces_only_the_earlier_flags_that_would_clash_with_it() {
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
        let earlier =
            lasting(words("--roster=a --no-sandbox --size=9 --openings=b --turn=2 --rounds=4"));
        for (given, kept) in [
            ("--top=2", "--roster=a --no-sandbox --size=9 --openings=b --turn=2"),
            ("--clock=60", "--roster=a --no-sandbox --size=9 --openings=b"),
            ("--rules=ultimate", "--roster=a --no-sandbox --turn=2"),
            ("--roster=a", "--no-sandbox --size=9 --openings=b --turn=2"),
            ("--submissions=c", "--size=9 --openings=b --turn=2"),
        ] {
            assert_eq!(not_replaced(&earlier, &words(given)), words(kept), "{given}");
        }
    }
}
