//! What a worker promises while SQLite cannot write, and what the next start finds.

use std::path::PathBuf;

use super::*;
use crate::store::batch::Batch;
use crate::store::worker::Worker;

/// A worker whose writes fail while a trigger is in its database.
struct Outage {
    worker: Worker,
    other: Database,
    gauges: Arc<Gauges>,
    folder: TempDir,
}

impl Outage {
    /// Game 1 is running when the writes begin to fail.
    fn begin() -> Outage {
        let (folder, gauges) = (TempDir::new().unwrap(), Arc::new(Gauges::default()));
        let mut database = open(&folder, OpenMode::Serve);
        database.recover(SystemTime::UNIX_EPOCH).unwrap();
        let worker = Worker::new(database, 100_000, gauges.clone()).unwrap();
        let mut outage = Outage { worker, other: open(&folder, OpenMode::Edit), gauges, folder };
        let running = running_game(1, "rated".parse().unwrap());
        outage.carry_out([StoreRequest::Checkpoint(Box::new(running))]);
        for table in ["games", "tournaments"] {
            let trigger = format!(
                "CREATE TRIGGER no_{table} BEFORE INSERT ON {table} BEGIN SELECT raise(FAIL, 'no'); END"
            );
            outage.other.sql.execute_batch(&trigger).unwrap();
        }
        outage
    }

    fn end(&self) {
        self.other.sql.execute_batch("DROP TRIGGER no_games; DROP TRIGGER no_tournaments").unwrap();
    }

    fn journal(&self) -> PathBuf {
        self.folder.path().join("test.db.unsaved")
    }

    fn carry_out(&mut self, requests: impl IntoIterator<Item = StoreRequest>) -> Vec<String> {
        let (mut batch, mut responses) = (Batch::default(), Vec::new());
        for request in requests {
            batch.add(request, &self.gauges);
        }
        self.worker.carry_out(batch, |response| responses.push(format!("{response:?}")), |_, _| {});
        responses
    }

    fn commit(&mut self, number: u64) -> Vec<String> {
        self.carry_out([StoreRequest::Commit(game(number, ["ann", "ben"], true))])
    }

    fn sync(&mut self, state: TournamentState) -> Vec<String> {
        let record = tournament(9, state);
        let sync = StoreRequest::Sync(record.id);
        self.carry_out([StoreRequest::Tournament(Box::new(record)), sync])
    }

    /// The next start, as after a kill, with the journal as it was `earlier` if that is given.
    fn restart(self, earlier: Option<Vec<u8>>) -> (api::Recovery, Database, TempDir) {
        let journal = self.journal();
        let bytes = earlier.unwrap_or_else(|| std::fs::read(&journal).unwrap());
        let Outage { worker, other, folder, .. } = self;
        drop((other, worker));
        std::fs::write(journal, bytes).unwrap();
        let mut database = open(&folder, OpenMode::Serve);
        (database.recover(SystemTime::UNIX_EPOCH).unwrap(), database, folder)
    }
}

#[test]
fn what_was_answered_is_there_at_the_next_start() {
    let mut outage = Outage::begin();
    assert_eq!(outage.commit(1), ["Committed(GameId(1), Err(Other))"]);
    assert_eq!(outage.commit(2), ["Committed(GameId(2), Err(Other))"]);
    assert_eq!(outage.sync(TournamentState::Open), ["Synced(GameId(9))"]);
    assert_eq!((outage.gauges.is_store_failing.get(), outage.other.journaled_changes()), (1, 3));

    outage.end();
    let (recovery, database, _folder) = outage.restart(None);
    assert_eq!((recovery.games.len(), recovery.tournaments.len()), (0, 1));
    let stored = database.game(GameId::from_number(1)).unwrap().unwrap().game.record;
    assert_eq!(stored, game(1, ["ann", "ben"], false).record);
    assert_eq!(ids(&database), [1, 2]);
}

#[test]
fn a_line_that_the_database_has_taken_in_undoes_nothing_later() {
    let mut outage = Outage::begin();
    outage.sync(TournamentState::Open);
    let earlier = std::fs::read(outage.journal()).unwrap();
    outage.end();
    outage.sync(TournamentState::Abandoned);
    assert_eq!(outage.gauges.is_store_failing.get(), 0);
    assert_eq!(outage.restart(Some(earlier)).0.tournaments, []);
}

#[test]
fn with_no_journal_either_results_are_held_back_and_then_rated() {
    let mut outage = Outage::begin();
    std::fs::remove_file(outage.journal()).unwrap();
    std::fs::create_dir(outage.journal()).unwrap();
    assert!(outage.commit(1).is_empty() && outage.commit(2).is_empty());
    assert!(outage.sync(TournamentState::Open).is_empty());

    outage.end();
    let responses = outage.commit(3);
    assert_eq!(
        responses[..2],
        ["Synced(GameId(9))", "Committed(GameId(1), Ok(Some([1662, 1338])))"]
    );
    assert_eq!(ids(&outage.other), [1, 2, 3]);
    outage.worker.close().unwrap();
}

#[test]
fn a_stop_says_what_is_lost_and_what_is_not() {
    let mut outage = Outage::begin();
    outage.commit(1);
    outage.carry_out((2..5).map(|number| StoreRequest::Save(game(number, ["cy", "di"], false))));
    let journal = outage.journal();
    let text = outage.worker.close().unwrap_err().to_string();
    assert!(text.contains("lost: 3.") && text.contains("test.db.unsaved (games: 1,"), "{text}");
    assert!(journal.exists());
}
