//! Takes the games of a run's shards into the run's own database.
//!
//! Every shard is checked before any is taken. The shards stay on disk, and the database notes a digest
//! of each, so that a shard is taken again only if it has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use super::archive::Writer;
use super::directory::{DATABASE_NAME, open_database, shard_directories};
use super::resume::{advice_for_changes, changes_of, difference_in_terms};
use super::shard::Shard;
use super::tally::Tally;
use super::{Origin, RunConfig, RunError, ShardNews, Warning};
use crate::model::{Ending, GameRecord, Name, TournamentKind};
use crate::rules::{Cell, Game};
use crate::store::{Database, RunGame, Visibility};
use crate::terms::OpeningSupply;
use crate::tournament::{TournamentRecord, TournamentState};

/// How many games are copied in one transaction.
const GAMES_PER_WRITE: usize = 1000;
/// An error names this many shards for each cause.
const MAX_NAMED_SHARDS: usize = 16;

/// What a shard's directory holds.
struct FoundShard {
    path: PathBuf,
    shard: Shard,
    record: TournamentRecord,
    digest: String,
    /// How many of its games can be read.
    games: usize,
    /// The openings of its games, by their numbers.
    openings: BTreeMap<usize, Vec<Cell>>,
    /// The entries that it has games of.
    players: BTreeSet<Name>,
    /// The entries that are not the programs that played those games, with what differs.
    changes: Vec<(Name, String)>,
}

impl FoundShard {
    fn has_changed(&self, name: &Name) -> bool {
        self.changes.iter().any(|(changed, _)| changed == name)
    }
}

/// Adds the shards' games to the database and to `tally`, or fails with every shard that does not fit.
pub async fn gather(
    writer: &mut Writer,
    config: &mut RunConfig,
    record: &TournamentRecord,
    tally: &mut Tally,
    openings: &mut OpeningSupply,
) -> anyhow::Result<()> {
    let Some(root) = config.directory.path().map(PathBuf::from) else { return Ok(()) };
    let gathered = writer.database.gathered_shards()?;
    let (mut new, mut places) = (Vec::<FoundShard>::new(), BTreeMap::<Shard, PathBuf>::new());
    for path in shard_directories(&root)? {
        let Some(found) = examine(&path, writer, config, record, tally)? else {
            (config.warn)(Warning::NoShard(path));
            continue;
        };
        match places.get(&found.shard) {
            Some(first) => {
                let news = ShardNews::Duplicated([first.clone(), path]);
                (config.warn)(Warning::Shard(found.shard, news));
            }
            None => drop(places.insert(found.shard, path)),
        }
        if !gathered.contains_key(&found.digest) && new.iter().all(|it| it.digest != found.digest) {
            new.push(found);
        }
    }
    ensure_all_fit(&new, config, record, openings).await?;

    replace_older_games(&new, writer, config)?;
    for found in &new {
        take(found, writer, config, tally, openings)?;
    }
    tally.reschedule();

    let earlier = gathered.values().filter_map(|text| text.parse().ok());
    name_missing(&places.into_keys().chain(earlier).collect(), config, tally);
    Ok(())
}

fn open(path: &Path) -> anyhow::Result<Database> {
    match open_database(&path.join(DATABASE_NAME)) {
        Err(RunError::InUse(_)) => {
            bail!(
                "the shard in {} is still running. Wait for it to finish, or stop it",
                path.display()
            )
        }
        Err(RunError::Open(error)) => Err(unreadable(path, &error.without_remedy())),
        opened => opened.map_err(|error| unreadable(path, &error)),
    }
}

fn unreadable(path: &Path, error: &dyn std::fmt::Display) -> anyhow::Error {
    anyhow!(
        "cannot gather a shard: {error}. Copy {} again, or remove that directory so that this command plays its games",
        path.display()
    )
}

/// Whether a game's moves are legal, and give its result wherever they end it.
fn is_sound(game: &GameRecord) -> bool {
    Game::replay(game.heading.setup, &game.moves).is_ok_and(|position| match position.outcome() {
        Some(outcome) => game.ending == Ending::from(outcome),
        None => !game.ending.reason.is_on_the_board(),
    })
}

/// `None` if no shard has begun in this directory.
fn examine(
    path: &Path,
    writer: &Writer,
    config: &RunConfig,
    own: &TournamentRecord,
    own_tally: &Tally,
) -> anyhow::Result<Option<FoundShard>> {
    if !path.join(DATABASE_NAME).is_file() {
        return Ok(None);
    }
    let database = open(path)?;
    let read = || -> anyhow::Result<_> {
        let shard = database.run_shard()?.map(|[number, count]| Shard { count, number });
        let record = database.tournament(&own.name, None, Visibility::All)?;
        let Some((shard, record)) = shard.zip(record) else { return Ok(None) };

        let mut tally = own_tally.emptied();
        let mut hasher = Sha256::new_with_prefix(shard.to_string());
        let (mut openings, mut players, mut games) = (BTreeMap::new(), BTreeSet::new(), 0);
        database.for_each_run_game(record.id, |stored, round, details| {
            let game = stored.game.record;
            ensure!(
                is_sound(&game),
                "the moves of game {} do not give its result",
                game.heading.id
            );
            games += 1;
            hasher.update(game.heading.id.to_string());
            if let Some(opening) = details.opening_of(&game) {
                openings.entry(round / 2).or_insert_with(|| opening.to_vec());
            }
            tally.add(&game, round, &details);
            players.extend(game.heading.names);
            Ok(())
        })?;

        let stored = database.run_entries()?;
        let changes =
            changes_of(config, &writer.snapshot, &stored, &tally, |it| players.contains(it));
        let digest = hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        let path = path.into();
        Ok(Some(FoundShard { path, shard, record, digest, games, openings, players, changes }))
    };
    read().map_err(|error| unreadable(path, &error))
}

async fn ensure_all_fit(
    shards: &[FoundShard],
    config: &RunConfig,
    own: &TournamentRecord,
    openings: &mut OpeningSupply,
) -> anyhow::Result<()> {
    // Shards that are wrong in the same way are named together.
    let mut causes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut changed = BTreeSet::new();
    for found in shards.iter().filter(|found| !found.players.is_empty()) {
        let mut difference = difference_in_terms(&found.record.plan, &own.plan);
        for (&index, opening) in &found.openings {
            if difference.is_none() && openings.get(index).await != *opening {
                difference = Some("other openings or another --seed".into());
            }
        }
        let mut name = |cause| causes.entry(cause).or_default().push(found.shard.to_string());
        if let Some(difference) = difference {
            name(format!("had {difference}"));
            continue;
        }
        for (entry, change) in found.changes.iter().filter(|(it, _)| !is_replayed(it, config)) {
            name(format!("had a different program for {entry}: {change}"));
            changed.insert(entry);
        }
    }
    if causes.is_empty() {
        return Ok(());
    }

    let mut lines =
        vec!["nothing is gathered, because some shards do not match this command.".into()];
    for (cause, mut names) in causes {
        let noun = if names.len() == 1 { "Shard" } else { "Shards" };
        if names.len() > MAX_NAMED_SHARDS {
            let more = names.split_off(MAX_NAMED_SHARDS).len();
            names.push(format!("and {more} more"));
        }
        lines.push(format!("{noun} {} {cause}.", names.join(", ")));
    }
    let directory = shards[0].path.parent().unwrap_or(Path::new("")).display();
    lines.push(format!(
        "If this command is right, remove those shards from {directory}. This command then plays their games"
    ));
    if !changed.is_empty() {
        lines.extend(advice_for_changes(&Vec::from_iter(changed)));
    }
    bail!(lines.join("\n  "))
}

/// Whether the games of an entry that has changed are played again without asking.
fn is_replayed(name: &Name, config: &RunConfig) -> bool {
    let mut entries = config.entries.iter();
    config.redo.contains(name)
        || entries.any(|it| it.name == *name && matches!(it.origin, Origin::Submission(_)))
}

/// If the shards have played the new version of an entry that `--redo` names, this command need not
/// play the entry again. The shards' games replace the games of the earlier version.
fn replace_older_games(
    shards: &[FoundShard],
    writer: &mut Writer,
    config: &mut RunConfig,
) -> anyhow::Result<()> {
    let stored: HashMap<_, _> = writer.database.run_entries()?;
    let is_renewed = |name: &mut Name| {
        stored.get(name).is_some_and(|then| then != writer.snapshot.record_of(name))
            && shards.iter().any(|found| found.players.contains(name) && !found.has_changed(name))
    };
    let renewed: Vec<Name> = config.redo.extract_if(.., is_renewed).collect();
    if renewed.is_empty() { Ok(()) } else { writer.discard(&renewed) }
}

fn take(
    found: &FoundShard,
    writer: &mut Writer,
    config: &RunConfig,
    tally: &mut Tally,
    openings: &mut OpeningSupply,
) -> anyhow::Result<()> {
    let is_replayed = |name: &Name| config.redo.contains(name) || found.has_changed(name);
    let (mut games, mut taken, mut known, mut foreign) = (Vec::new(), 0, 0, 0);
    open(&found.path)?.for_each_run_game(found.record.id, |stored, round, details| {
        let record = stored.game.record;
        if record.heading.names.iter().any(is_replayed) {
            return anyhow::Ok(());
        }
        match tally.has_game(&record.heading.names, round) {
            None => foreign += 1,
            Some(true) => known += 1,
            Some(false) => {
                tally.add(&record, round, &details);
                games.push(RunGame { record, round, details });
                taken += 1;
            }
        }
        if games.len() == GAMES_PER_WRITE {
            writer.add(std::mem::take(&mut games))?;
        }
        Ok(())
    })?;
    writer.add(games)?;
    // A later command with more entries or games may have a use for the rest.
    if foreign == 0 {
        writer.database.note_gathered_shard(&found.digest, &found.shard.to_string())?;
    }
    for (&index, opening) in &found.openings {
        openings.keep(index, opening);
    }

    let tell = |news| (config.warn)(Warning::Shard(found.shard, news));
    let is_finished = found.record.state == TournamentState::Finished
        && found.games >= found.record.games_played();
    tell(ShardNews::Gathered { taken, known, foreign, is_finished });
    if let TournamentKind::Scheduled(plan) = found.record.plan.kind
        && (plan.games, plan.players) != (tally.plan.games, tally.plan.players)
    {
        tell(ShardNews::OtherSize { entries: plan.players.unwrap_or_default(), games: plan.games });
    }
    for name in found.players.iter().filter(|name| is_replayed(name)) {
        tell(ShardNews::Replayed { name: name.clone(), has_changed: found.has_changed(name) });
    }
    Ok(())
}

fn name_missing(known: &BTreeSet<Shard>, config: &RunConfig, tally: &Tally) {
    let counts: BTreeSet<usize> = known.iter().map(|shard| shard.count).collect();
    if tally.is_finished() {
        return;
    }
    for count in counts {
        let all = (1..=count).map(|number| Shard { count, number });
        let missing: Vec<_> = all.filter(|shard| !known.contains(shard)).collect();
        if !missing.is_empty() {
            (config.warn)(Warning::ShardsMissing(missing));
        }
    }
}
