use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::SystemTime;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::api::{
    FinishedGame, Query, QueryAnswer, RunningGame, StoreError, StoreRequest, StoreResponse,
};
use super::database::Durability;
use super::quota::Quotas;
use super::*;
use crate::gauges::Gauges;
use crate::model::{
    Ending, GameHeading, GameId, GameOptions, GameRecord, Name, Reason, TournamentPlan,
};
use crate::rules::{Cell, Mark, Setup};
use crate::tournament::{FixtureId, TournamentRecord, TournamentState};

mod outage;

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
    Arc::new(FinishedGame { record, room: None, fixture: None, is_durable: rated, given: 0 })
}

fn open(folder: &TempDir, access: OpenMode) -> Database {
    Database::open(&folder.path().join("test.db"), access).unwrap()
}

/// A new database as a daemon opens it. The folder must outlive it.
fn new_database() -> (TempDir, Database) {
    let folder = TempDir::new().unwrap();
    let database = open(&folder, OpenMode::Serve);
    (folder, database)
}

fn insert(database: &mut Database, games: &[Arc<FinishedGame>]) {
    let quotas = Quotas::of(u64::MAX);
    database.write(Durability::Unsynced, |sql| games::insert(sql, games, &quotas)).unwrap();
}

fn settings(keep_games: u64, gauges: &Arc<Gauges>) -> StoreSettings {
    StoreSettings { first_game: GameId::default(), keep_games, readers: 2, gauges: gauges.clone() }
}

fn store(database: Database, limit: u64) -> (StoreHandle, Receiver<StoreResponse>, Arc<Gauges>) {
    let ((sender, responses), gauges) = (channel(), Arc::new(Gauges::default()));
    let deliver = move |response| sender.send(response).unwrap();
    let store = StoreHandle::start(database, settings(limit, &gauges), deliver.clone(), deliver);
    (store.unwrap(), responses, gauges)
}

fn ids(database: &Database) -> Vec<u64> {
    let mut select = database.sql.prepare("SELECT id FROM games ORDER BY id").unwrap();
    select
        .query_map([], |row| row.get(0).map(GameId::number))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn only_the_newest_unrated_games_are_kept_and_a_rated_one_counts_once() {
    let folder = TempDir::new().unwrap();
    let (store, _receipts, _) = store(open(&folder, OpenMode::Serve), 3);
    for _ in 0..2 {
        store.request([StoreRequest::Commit(game(1, ["ann", "ben"], true))]);
    }
    for number in 2..50 {
        store.request([StoreRequest::Save(game(number, ["cy", "guest-1"], false))]);
    }
    store.close().unwrap();
    let database = open(&folder, OpenMode::Read);
    assert_eq!(ids(&database), [1, 47, 48, 49]);
    let ratings = database.top(Default::default()).unwrap();
    let ratings: Vec<_> = ratings.iter().map(|rating| (rating.points, rating.games)).collect();
    assert_eq!(ratings, [(1662, 1), (1338, 1)]);
    for (player, from, count) in [("CY", 0, 3), ("ben", 0, 1), ("guest-1", 48, 2), ("nobody", 0, 0)]
    {
        let history = database.history(&name(player), GameId::from_number(from)).unwrap();
        assert_eq!(history.len(), count);
    }
}

#[test]
fn no_query_about_records_delays_a_result_and_each_sees_what_came_before_it() {
    let (_folder, database) = new_database();
    // Nobody takes the first answer, so the reader is stuck on it.
    let ((results, committed), (records, answered)) = (channel(), std::sync::mpsc::sync_channel(0));
    let (deliver, deliver_records) =
        (move |it| results.send(it).unwrap(), move |it| records.send(it).unwrap());
    let settings = settings(9, &Arc::default());
    let store = StoreHandle::start(database, settings, deliver, deliver_records).unwrap();
    store.request([StoreRequest::Save(game(1, ["cy", "di"], false))]);
    for id in 0..100 {
        let query = Query::Records(api::RecordQuery::History(name("cy")));
        store.request([StoreRequest::Ask(id, Box::new(query))]);
    }
    store.request([StoreRequest::Commit(game(2, ["ann", "ben"], true))]);
    assert!(matches!(committed.recv().unwrap(), StoreResponse::Committed(_, Ok(Some(_)))));
    for response in answered.iter().take(100) {
        assert!(
            matches!(response, StoreResponse::Answered(_, Ok(QueryAnswer::History(games))) if games.len() == 1)
        );
    }
}

#[test]
fn a_full_disk_breaks_no_promise_and_loses_no_game_in_hand() {
    let (folder, database) = new_database();
    database.sql.execute_batch("CREATE TABLE ballast (bytes); INSERT INTO ballast VALUES (zeroblob(1000000)); PRAGMA max_page_count = 1").unwrap();
    let (store, responses, gauges) = store(database, 10_000);
    let ask = |query| {
        store.request([StoreRequest::Ask(0, Box::new(query))]);
        let StoreResponse::Answered(_, answer) = responses.recv().unwrap() else { panic!() };
        answer
    };
    for number in 1..=2000 {
        store.request([StoreRequest::Save(game(number, ["cy", "di"], false))]);
    }
    store.request([StoreRequest::Commit(game(2001, ["ann", "ben"], true))]);
    assert!(matches!(
        responses.recv().unwrap(),
        StoreResponse::Committed(_, Err(StoreError::DiskFull))
    ));
    assert!(matches!(ask(Query::Register(name("ann"))), Err(StoreError::DiskFull)));
    assert!(
        matches!(ask(Query::Record { game: GameId::from_number(2001), room: None, account: None }), Ok(QueryAnswer::Record(Some(game))) if !game.record.rated)
    );
    assert_eq!(gauges.store_backlog.get(), 2001);

    open(&folder, OpenMode::Edit).sql.execute_batch("DROP TABLE ballast").unwrap();
    // With so many games in hand, it tries only once a second.
    let mut answers = (0..10_000_000).map(|_| ask(Query::Register(name("ann"))));
    assert!(matches!(answers.find(|answer| answer.is_ok()), Some(Ok(QueryAnswer::Registered(..)))));
    let database = open(&folder, OpenMode::Read);
    assert_eq!((ids(&database).len(), gauges.store_backlog.get()), (2001, 0));
    assert!(database.top(Default::default()).unwrap().is_empty());
}

#[test]
fn a_game_of_an_account_that_has_just_been_removed_rates_nobody() {
    let (folder, mut database) = new_database();
    database.create_accounts(&[name("ann")], IfRegistered::Skip).unwrap();
    database.remove_account(&name("ann")).unwrap();
    let (store, _responses, _) = store(database, 10);
    store.request([StoreRequest::Commit(game(1, ["ann", "ben"], true))]);
    store.close().unwrap();
    let database = open(&folder, OpenMode::Read);
    assert!(!database.game(GameId::from_number(1)).unwrap().unwrap().game.record.rated);
    assert!(database.top(Default::default()).unwrap().is_empty());
}

#[test]
fn ids_do_not_repeat_though_the_clock_is_set_back() {
    let folder = TempDir::new().unwrap();
    let [first, second] = [SystemTime::now(), SystemTime::UNIX_EPOCH]
        .map(|now| open(&folder, OpenMode::Serve).recover(now).unwrap().first_game);
    assert!(second.number() > first.number() + 1_000_000_000);
}

#[test]
fn a_players_history_and_list_go_by_end_and_only_the_history_has_games_that_were_called_off() {
    let (_folder, mut database) = new_database();
    let mut games =
        [(3, ["ann", "ben"]), (1, ["ben", "ann"]), (4, ["ann", "cy"]), (2, ["cy", "ann"])]
            .map(|(number, names)| game(number, names, false));
    Arc::make_mut(&mut games[2]).record.ending = Ending::void(Reason::Shutdown);
    insert(&mut database, &games);

    let numbers = |games: Vec<GameRecord>| -> Vec<u64> {
        games.iter().map(|game| game.heading.id.number()).collect()
    };
    assert_eq!(numbers(database.history(&name("ann"), GameId::default()).unwrap()), [2, 4, 1, 3]);
    let mut filter = GameFilter { names: [Some(name("ann")), None], ..GameFilter::default() };
    assert_eq!(numbers(database.games_by_end(&filter, 9).unwrap()), [2, 1, 3]);
    filter.from = Some(GameId::from_number(1));
    assert_eq!(numbers(database.games_by_end(&filter, 9).unwrap()), [3]);
}

#[test]
fn no_list_reads_more_as_the_file_grows() {
    let (_folder, mut database) = new_database();
    let (ladder, round_robin) = (GameId::from_number(1), GameId::from_number(2));
    let mut steps_with = |range: std::ops::Range<u64>| {
        let games: Vec<_> = range
            .map(|number| {
                let o = ["guest-2", "di", "di"][number as usize % 3];
                let mut game = game(number, [if number < 90 { "ann" } else { "cy" }, o], false);
                Arc::make_mut(&mut game).fixture = match number % 3 {
                    0 => None,
                    1 => Some(FixtureId { tournament: ladder, number: None }),
                    _ => Some(FixtureId { tournament: round_robin, number: Some(number as usize) }),
                };
                game
            })
            .collect();
        insert(&mut database, &games);

        let steps = Arc::new(AtomicU32::new(0));
        let shared = steps.clone();
        let count = move || shared.fetch_add(1, Ordering::Relaxed) == u32::MAX;
        database.sql.progress_handler(10, Some(count)).unwrap();
        let players = [None, Some("ann"), Some("cy"), Some("di"), Some("guest-1"), Some("nobody")];
        for player in players.map(|player| player.map(name)) {
            if let Some(player) = &player {
                database.history(player, GameId::default()).unwrap();
            }
            let list = |tournament, opponent| {
                let names = [player.clone(), opponent];
                let filter = GameFilter { tournament, names, ..GameFilter::default() };
                let games = database.games_by_end(&filter, 25).unwrap();
                assert!(games.iter().all(|game| filter.has_names(&game.heading)));
                assert!(games.is_sorted_by(|one, other| one.heading.id > other.heading.id));
                games.len()
            };
            list(None, None);
            for tournament in [ladder, round_robin] {
                let found = players.map(|opponent| list(Some(tournament), opponent.map(name)));
                if player == Some(name("di")) {
                    assert_eq!(found, [25, 25, 25, 25, 0, 0]);
                }
            }
        }
        steps.load(Ordering::Relaxed)
    };
    let (few, many) = (steps_with(3..2000), steps_with(2000..20_000));
    assert!(many <= few + few / 10, "{few} steps, then {many}");
}

#[test]
fn a_slow_query_keeps_no_other_waiting() {
    let folder = TempDir::new().unwrap();
    let (store, ..) = store(open(&folder, OpenMode::Serve), 10);
    assert_eq!(store.read(|_| store.read(Database::pools)).unwrap(), []);
    store.close().unwrap();
    assert!(store.read(Database::pools).is_err());
}

#[test]
fn guests_evict_no_game_of_an_account() {
    let (folder, mut database) = new_database();
    database.create_accounts(&[name("ann")], IfRegistered::Skip).unwrap();
    let (store, ..) = store(database, 2);
    for number in 1..50 {
        let o = if number <= 3 { "ANN" } else { "cy" };
        store.request([StoreRequest::Save(game(number, ["guest-1", o], false))]);
    }
    store.close().unwrap();
    assert_eq!(ids(&open(&folder, OpenMode::Read)), [2, 3, 48, 49]);
}

#[test]
fn an_export_that_waits_for_its_reader_holds_no_checkpoint_back() {
    let (folder, mut database) = new_database();
    let mut add = |numbers: std::ops::Range<u64>| {
        let games: Vec<_> = numbers.map(|number| game(number, ["cy", "di"], false)).collect();
        insert(&mut database, &games);
        let is_blocked = |row: &rusqlite::Row| row.get::<_, bool>(0);
        database.sql.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], is_blocked).unwrap()
    };
    add(0..2500);
    let mut seen = 0;
    let visit = |_| {
        seen += 1;
        assert!(seen != 1500 || !add(2500..2600));
        Result::Ok(())
    };
    open(&folder, OpenMode::Read).for_each_game(visit).unwrap();
    assert_eq!(seen, 2500);
}

#[test]
fn it_asks_macos_for_a_real_sync() {
    let folder = TempDir::new().unwrap();
    let sql = &open(&folder, OpenMode::Serve).sql;
    assert!(sql.pragma_query_value(None, "fullfsync", |row| row.get::<_, bool>(0)).unwrap());
}

#[test]
fn what_waits_for_a_failing_disk_is_bounded() {
    let (mut batch, gauges) = (batch::Batch::default(), Gauges::default());
    let (unrated, rated) = (game(1, ["cy", "di"], false), game(2, ["ann", "ben"], true));
    for game in [&unrated, &rated] {
        for _ in 0..1_000_000 {
            batch.add(StoreRequest::Save(game.clone()), &gauges);
        }
    }
    for number in 0..1500 {
        let record = tournament(number, TournamentState::Finished);
        batch.add(StoreRequest::Tournament(Box::new(record)), &gauges);
    }
    assert_eq!((batch.saves.len(), batch.tournaments.len()), (1_000_000, 1000));
    assert_eq!(gauges.dropped_records.get(), 1_000_500);
}

#[test]
fn a_ratings_history_stays_small_and_evenly_spaced() {
    let (_folder, mut database) = new_database();
    let (ann, scope) = (name("ann"), Scope::Pool(Default::default()));
    let note_all = |sql: &rusqlite::Transaction| {
        (1..=100_000)
            .try_for_each(|games| history::note(sql, &ann, scope, games, Default::default(), 0))
    };
    database.write(Durability::Unsynced, note_all).unwrap();
    let points = database.rating_history(&ann, scope).unwrap();
    assert!(points.iter().map(|point| point.games).eq((512..=100_000).step_by(512)));
}

fn tournament(number: u64, state: TournamentState) -> TournamentRecord {
    let (id, plan) = (GameId::from_number(number), "".parse().unwrap());
    TournamentRecord { state, ..TournamentRecord::new(id, name("cup"), plan, 0) }
}

/// A game between ann and ben in which only the opening has been played.
fn running_game(number: u64, options: GameOptions) -> RunningGame {
    RunningGame {
        id: GameId::from_number(number),
        names: ["ann", "ben"].map(name),
        moves: options.opening.clone(),
        options,
        room: None,
        fixture: None,
        banks: None,
    }
}

/// Options of `HOST`, of which most are right, some only just.
fn host_options() -> impl Strategy<Value = String> {
    let seconds = "(0\\.001|2592000|1e-3|[0-9]{1,6}\\.[0-9]{1,12})";
    let cells = "(;|[0-2],[0-2];?)?";
    let option = format!(
        "size=(3|4x26)|k=3|rules=(exact|misere|ultimate( tiebreak=boards)?)|rated=?|strict=?\
         |(turn|warmup|wait)={seconds}|clock={seconds}(\\+{seconds})?|opening={cells}\
         |openings={cells}(/{cells}){{0,2}}|ladder( house=(easy|hard,random( think=2)?)( seed=7)?)?|(games|players|concurrency)=[1-9][0-9]?|room=[a-zA-Z.-]{{1,3}}"
    );
    let option = proptest::string::string_regex(&option).unwrap();
    proptest::collection::vec(option, 0..5).prop_map(|options| options.join(" "))
}

#[test]
fn whatever_parses_survives_saving_loading_and_printing() {
    let folder = TempDir::new().unwrap();
    let database = std::cell::RefCell::new(open(&folder, OpenMode::Serve));
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 600,
        ..Default::default()
    };
    proptest!(config, |(text in host_options())| {
        let Ok(plan) = text.parse::<TournamentPlan>() else { return Err(TestCaseError::reject("it does not parse")) };
        prop_assert_eq!(plan.to_string().parse(), Ok(plan.clone()));
        let game = RunningGame { room: plan.room.clone(), ..running_game(2, plan.game.clone()) };
        let record = TournamentRecord { plan, ..tournament(1, TournamentState::Open) };
        let mut database = database.borrow_mut();
        tournaments::save(&database.sql, &record).unwrap();
        recovery::checkpoint(&database.sql, &game).unwrap();
        let recovery = database.recover(SystemTime::UNIX_EPOCH).unwrap();
        prop_assert_eq!(recovery.tournaments, [(record, Vec::new())]);
        prop_assert_eq!(recovery.games, [game]);
    });
}
