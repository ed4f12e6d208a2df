//! Takes up the earlier run in a directory, unless its games were played on other terms or by other programs.

use std::collections::{HashMap, HashSet};
use std::time::SystemTime;

use super::changes::Snapshot;
use super::tally::Tally;
use super::{Origin, RunConfig, RunError, Warning};
use crate::failure::FailureKind;
use crate::model::{GameId, GameOptions, Name, TournamentPlan};
use crate::program::Dialect;
use crate::store::{Database, EntryRecord, Visibility, unix_millis};
use crate::terms::{OpeningSource, OpeningSupply};
use crate::tournament::{TournamentId, TournamentRecord, TournamentState};

/// The name of the tournament in a run's database.
pub const RUN_NAME: &str = "tournament";
/// If this many seeded openings agree, the seed is taken to be the same.
const COMPARED_OPENINGS: usize = 4;

/// The record of a run that has not begun. It counts as abandoned whenever it is not running, since
/// no daemon can go on with it.
pub fn new_record(plan: &TournamentPlan) -> Result<TournamentRecord, RunError> {
    let record = TournamentRecord::new(
        GameId::first_at(SystemTime::now()),
        RUN_NAME.parse()?,
        plan.clone(),
        unix_millis(),
    );
    Ok(TournamentRecord { state: TournamentState::Abandoned, ..record })
}

/// Reads any earlier run: its id into `record`, and its games into `tally` and `openings`. A
/// submission that has changed since is added to `config.redo`.
pub async fn take_up(
    database: &mut Database,
    config: &mut RunConfig,
    snapshot: &Snapshot,
    record: &mut TournamentRecord,
    tally: &mut Tally,
    openings: &mut OpeningSupply,
) -> Result<(), RunError> {
    let mut earlier = database.tournament(&record.name, None, Visibility::All)?;
    if let Some(earlier) = &earlier {
        (record.id, record.opened_millis) = (earlier.id, earlier.opened_millis);
    }
    // An earlier run with no games may have been a mistyped command, so its terms are not compared.
    if !database.has_any_run_game()? {
        earlier = None;
    }
    if let Some(difference) =
        earlier.as_ref().and_then(|it| difference_in_terms(&it.plan, &record.plan))
    {
        return Err(RunError::Different(difference));
    }
    database.save_run(earlier.as_ref().unwrap_or(record))?;

    migrate_digests(database, config)?;
    let stored = database.run_entries()?;
    let mut resubmitted = Vec::new();
    for entry in config.entries.iter().filter(|entry| matches!(entry.origin, Origin::Submission(_)))
    {
        let has_changed =
            stored.get(&entry.name).is_some_and(|then| then.command != entry.describe());
        if has_changed && !config.keep.contains(&entry.name) {
            resubmitted.push(entry.name.clone());
        }
    }
    config.redo.extend_from_slice(&resubmitted);
    let (with_games, left_out) = read_games(database, record.id, &config.redo, tally, openings)?;

    let listed = match &config.terms.openings {
        OpeningSource::Listed(openings) => openings.as_slice(),
        OpeningSource::Seeded(_) | OpeningSource::Even(_) => &[],
    };
    // Once the series of openings repeats, comparing more of them tells nothing about the seed.
    let repeat = (2..COMPARED_OPENINGS).find(|&index| openings.repeats_first(index));
    let compared = if listed.is_empty() { repeat.unwrap_or(COMPARED_OPENINGS) } else { usize::MAX };
    let earlier_list = if with_games.is_empty() { Vec::new() } else { database.run_openings()? };
    if let Some(index) = (0..earlier_list.len()).find(|&it| listed.get(it) != earlier_list.get(it))
    {
        return Err(RunError::Different(format!("other openings (opening {} differs)", index + 1)));
    }
    if !openings.agrees_up_to(compared).await {
        return Err(RunError::Different(match earlier_list.len() {
            0 => "other openings or another --seed".into(),
            count => {
                format!(
                    "already used all {count} of its openings and started to repeat them, so no opening can be added"
                )
            }
        }));
    }
    ensure_unchanged(changes_of(config, snapshot, &stored, tally, |it| with_games.contains(it)))?;

    database.set_run_flags(&config.flags)?;
    database.set_run_openings(listed)?;
    let is_noted = |name: &&Name| {
        let is_unknown = stored.get(*name).is_none_or(|then| then.fingerprint.is_none());
        !config.redo.contains(name) && (is_unknown || config.keep.contains(name))
    };
    let names = config.entries.iter().map(|entry| &entry.name).filter(is_noted);
    let records: Vec<_> =
        names.map(|name| (name.clone(), snapshot.record_of(name).clone())).collect();
    database.note_run_entries(&records)?;

    warn_of_unseen_changes(config, &stored, &with_games);
    for name in resubmitted {
        (config.warn)(Warning::Resubmitted(name));
    }
    if left_out > 0 {
        (config.warn)(Warning::GamesLeftOut(left_out));
    }
    Ok(())
}

/// Gives each unchanged submission of format 2 the digest that it has now, so that its games still count.
fn migrate_digests(database: &mut Database, config: &RunConfig) -> rusqlite::Result<()> {
    let (stored, mut records) = (database.run_entries()?, Vec::new());
    for entry in &config.entries {
        if let Some(EntryRecord { command, fingerprint: None }) = stored.get(&entry.name)
            && let (Some(digest), Some(project)) =
                (command.strip_prefix("submission "), entry.project())
            && project.had_digest(digest)
        {
            records.push((
                entry.name.clone(),
                EntryRecord { command: entry.describe(), fingerprint: None },
            ));
        }
    }
    database.note_run_entries(&records)
}

/// Says whose earlier games count although a change to them may have gone unseen.
fn warn_of_unseen_changes(
    config: &RunConfig,
    stored: &HashMap<Name, EntryRecord>,
    with_games: &HashSet<Name>,
) {
    // A submission is compared whole.
    let programs = config.entries.iter().filter(|entry| matches!(entry.origin, Origin::Command));
    let mut counted = programs
        .map(|entry| &entry.name)
        .filter(|name| with_games.contains(name) && !config.keep.contains(name))
        .peekable();
    if counted.peek().is_none() {
        return;
    }
    let is_unrecorded = |name| stored.get(name).is_none_or(|then| then.fingerprint.is_none());
    (config.warn)(Warning::EarlierGamesCount { are_files_recorded: !counted.any(is_unrecorded) });
}

/// The entries that are not the programs that played their games in `tally`, each with what differs.
pub fn changes_of(
    config: &RunConfig,
    snapshot: &Snapshot,
    stored: &HashMap<Name, EntryRecord>,
    tally: &Tally,
    has_games: impl Fn(&Name) -> bool,
) -> Vec<(Name, String)> {
    let mut changes = Vec::new();
    for (entry, tally) in config.entries.iter().zip(&tally.entries) {
        let name = &entry.name;
        let Some(earlier) =
            stored.get(name).filter(|_| has_games(name) && !config.keep.contains(name))
        else {
            continue;
        };
        let mut differences = snapshot.differences(earlier, tally);
        // With no record of the flag, only the games show that they were played without it.
        if earlier.fingerprint.is_none()
            && entry.program.is_lenient
            && tally.failures.contains_key(&FailureKind::Garbage)
        {
            differences.push(
                "it lost games by printing lines that are not commands, and --lenient is now set"
                    .into(),
            );
        }
        if !differences.is_empty() {
            changes.push((name.clone(), differences.join("; ")));
        }
    }
    changes
}

fn ensure_unchanged(changes: Vec<(Name, String)>) -> Result<(), RunError> {
    if changes.is_empty() {
        return Ok(());
    }
    let line = |(name, change): &(_, _)| {
        format!("{name} is not the program that played its games: {change}.")
    };
    let mut lines: Vec<_> = changes.iter().map(line).collect();
    lines.extend(advice_for_changes(&Vec::from_iter(changes.iter().map(|(name, _)| name))));
    Err(RunError::Changed(lines.join("\n  ")))
}

/// The two ways to go on after these entries have changed.
pub fn advice_for_changes(names: &[&Name]) -> [String; 2] {
    let flags = |flag: &str| {
        names.iter().map(|name| format!("{flag} {name}")).collect::<Vec<_>>().join(" ")
    };
    [
        format!("To discard those games and play them again, add {}", flags("--redo")),
        format!("To keep those games and count them, add {}", flags("--keep")),
    ]
}

/// What the `earlier` run had that keeps its games from counting in a run of this `plan`, if anything.
pub fn difference_in_terms(earlier: &TournamentPlan, plan: &TournamentPlan) -> Option<String> {
    if chosen_part(&earlier.game) != chosen_part(&plan.game) {
        return Some(format!("other game options ({})", earlier.game));
    }
    let format = earlier.kind.name();
    (format != plan.kind.name()).then(|| format!("--format {format}"))
}

/// The options without the warm-up, which comes and goes with a CodinGame entry.
fn chosen_part(game: &GameOptions) -> GameOptions {
    let mut game = game.clone();
    game.warmup.take_if(|warmup| Some(*warmup) == Dialect::Codingame.warmup());
    game
}

/// Returns the entries that have games which are not to be redone, and how many such games do not count.
fn read_games(
    database: &Database,
    run: TournamentId,
    redo: &[Name],
    tally: &mut Tally,
    openings: &mut OpeningSupply,
) -> rusqlite::Result<(HashSet<Name>, usize)> {
    let (mut names, mut count) = (HashSet::new(), 0);
    database.for_each_run_game(run, |stored, round, details| {
        let record = stored.game.record;
        if !record.heading.names.iter().any(|name| redo.contains(name)) {
            if let Some(opening) = details.opening_of(&record) {
                openings.keep(round / 2, opening);
            }
            tally.add(&record, round, &details);
            names.extend(record.heading.names);
            count += 1;
        }
        Ok::<_, rusqlite::Error>(())
    })?;
    tally.reschedule();
    Ok((names, count - tally.games_kept()))
}
