use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::SystemTime;

use tempfile::TempDir;

use super::*;
use crate::model::ledger::{Failure, FinishedGame, Found, Order, Query, Receipt};
use crate::model::{Ending, GameHeading, GameId, GameRecord, Gauges, Name, Reason};
use crate::rules::{Cell, Mark, Setup};

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

fn game(number: u64, names: [&str; 2], rated: bool) -> Arc<FinishedGame> {
    let heading = GameHeading {
        id: GameId::from_number(number),
        names: names.map(name),
        setup: Setup::default(),
    };
    let record = GameRecord {
        heading,
        ending: Ending::lost_by(Mark::O, Reason::Resign),
        moves: vec![Cell::new(1, 1)],
        rated,
    };
    Arc::new(FinishedGame { record, room: None, fixture: None, is_kept: rated })
}

fn open(folder: &TempDir, access: Access) -> Database {
    Database::open(&folder.path().join("test.db"), access).unwrap()
}

fn clerk(database: Database, limit: u64) -> (Clerk, Receiver<Receipt>, Arc<Gauges>) {
    let ((sender, receipts), gauges) = (channel(), Arc::new(Gauges::default()));
    let clerk = Clerk::start(database, GameId::default(), limit, gauges.clone(), move |receipt| {
        sender.send(receipt).unwrap()
    });
    (clerk.unwrap(), receipts, gauges)
}

fn ids(database: &Database) -> Vec<u64> {
    let mut ids = Vec::new();
    database
        .for_each_game(|stored| {
            ids.push(stored.game.record.heading.id.number());
            Result::Ok(())
        })
        .unwrap();
    ids
}

#[test]
fn only_the_newest_unrated_games_are_kept_and_a_rated_one_counts_once() {
    let folder = TempDir::new().unwrap();
    let (clerk, _receipts, _) = clerk(open(&folder, Access::Serve), 3);
    (0..2).for_each(|_| clerk.order(Order::Commit(game(1, ["ann", "ben"], true))));
    (2..50).for_each(|number| clerk.order(Order::Save(game(number, ["cy", "guest-1"], false))));
    clerk.close();
    let database = open(&folder, Access::Read);
    assert_eq!(ids(&database), [1, 47, 48, 49]);
    let ratings = database.top(Default::default()).unwrap();
    assert_eq!(
        ratings.iter().map(|rating| (rating.points, rating.games)).collect::<Vec<_>>(),
        [(1662, 1), (1338, 1)]
    );
    for (player, from, count) in [("CY", 0, 3), ("ben", 0, 1), ("guest-1", 48, 2), ("nobody", 0, 0)]
    {
        assert_eq!(
            database.history(&name(player), GameId::from_number(from)).unwrap().len(),
            count
        );
    }
}

#[test]
fn a_full_disk_breaks_no_promise_and_loses_no_game_in_hand() {
    let folder = TempDir::new().unwrap();
    let database = open(&folder, Access::Serve);
    database.sql.execute_batch("CREATE TABLE ballast (bytes); INSERT INTO ballast VALUES (zeroblob(1000000)); PRAGMA max_page_count = 1").unwrap();
    let (clerk, receipts, gauges) = clerk(database, 10_000);
    let ask = |query| {
        clerk.order(Order::Ask(0, Box::new(query)));
        let Receipt::Answered(_, answer) = receipts.recv().unwrap() else { panic!() };
        answer
    };
    (1..=2000).for_each(|number| clerk.order(Order::Save(game(number, ["cy", "di"], false))));
    clerk.order(Order::Commit(game(2001, ["ann", "ben"], true)));
    assert!(matches!(receipts.recv().unwrap(), Receipt::Committed(_, Err(Failure::DiskFull))));
    assert!(matches!(ask(Query::Register(name("ann"))), Err(Failure::DiskFull)));
    assert!(
        matches!(ask(Query::Record(GameId::from_number(2001), None)), Ok(Found::Game(game, _)) if !game.record.rated)
    );
    assert_eq!(gauges.store_backlog.get(), 2001);

    open(&folder, Access::Edit).sql.execute_batch("DROP TABLE ballast").unwrap();
    assert!(matches!(ask(Query::Register(name("ann"))), Ok(Found::Registered(_))));
    let database = open(&folder, Access::Read);
    assert_eq!((ids(&database).len(), gauges.store_backlog.get()), (2001, 0));
    assert!(database.top(Default::default()).unwrap().is_empty());
}

#[test]
fn ids_do_not_repeat_though_the_clock_is_set_back() {
    let folder = TempDir::new().unwrap();
    let [first, second] = [SystemTime::now(), SystemTime::UNIX_EPOCH]
        .map(|now| open(&folder, Access::Serve).recover(now).unwrap().first_game);
    assert!(second.number() > first.number() + 1_000_000_000);
}

#[test]
fn no_list_reads_more_as_the_file_grows() {
    let folder = TempDir::new().unwrap();
    let mut database = open(&folder, Access::Serve);
    let mut steps_with = |range: std::ops::Range<u64>| {
        let games: Vec<_> = range
            .map(|number| game(number, [if number < 30 { "ann" } else { "cy" }, "guest-2"], false))
            .collect();
        database.write(false, |sql| games::insert(sql, &games, u64::MAX)).unwrap();
        let steps = Arc::new(std::sync::atomic::AtomicU32::new(0));
        let counter = steps.clone();
        database
            .sql
            .progress_handler(
                10,
                Some(move || {
                    counter.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == u32::MAX
                }),
            )
            .unwrap();
        for player in ["ann", "cy", "guest-1", "guest-2"] {
            database.history(&name(player), GameId::default()).unwrap();
        }
        steps.load(std::sync::atomic::Ordering::Relaxed)
    };
    let (few, many) = (steps_with(0..2000), steps_with(2000..20_000));
    assert!(many <= few + few / 10, "{few} steps, then {many}");
}
