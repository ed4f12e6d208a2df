//! SIGKILL at random moments under rated play. `KILL_ROUNDS=200 cargo test crashes` runs more.

use std::collections::{BTreeMap, HashSet};
use std::net::SocketAddr;
use std::time::Duration;

use noughts::client::{Client, ClientError};
use noughts::protocol::{Command, Event, Verb};
use noughts::rules::Cell;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rusqlite::Connection;
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};
use tempfile::TempDir;

use crate::support::{Daemon, Wire};

/// What a client has been told is safe.
#[derive(Default)]
struct Promises {
    /// The id and the winner.
    results: Vec<(String, String)>,
    /// As they follow `LOGIN`.
    accounts: Vec<String>,
    /// The id and the moves of each game whose seat was given back.
    resumed_games: Vec<(String, Vec<Cell>)>,
}

async fn play_rated(
    address: SocketAddr,
    login: &str,
    seed: u64,
    promises: &mut Promises,
) -> Result<(), ClientError> {
    let mut client = Client::connect(address).await?;
    client.send_line(&format!("MODE bot\n{login}\nPLAY rated")).await?;
    let (mut rng, mut free) = (Pcg64Mcg::seed_from_u64(seed), None);
    loop {
        match client.next_event().await? {
            Event::Start(start) if start.resumed => {
                promises.resumed_games.push((start.game.to_string(), start.moves))
            }
            Event::Board(board) => free = board.free_cells().choose(&mut rng),
            Event::Turn(_) => {
                // Some games last long enough to be saved half played.
                tokio::time::sleep(Duration::from_millis(if rng.random_ratio(1, 20) {
                    100
                } else {
                    0
                }))
                .await;
                client.send(&Command::move_to(free.unwrap())).await?;
            }
            Event::Result(result) => {
                assert!(result.rating.is_some(), "{result}");
                promises.results.push((result.game.to_string(), result.ending.verdict.to_string()));
                client.send_line("PLAY rated").await?;
            }
            _ => {}
        }
    }
}

async fn register(
    address: SocketAddr,
    round: u64,
    promises: &mut Promises,
) -> Result<(), ClientError> {
    let mut client = Client::connect(address).await?;
    for number in 0.. {
        client.send_line(&format!("REGISTER r{round}-{number}")).await?;
        if let Event::Ok(Verb::Register, detail) = client.next_event().await? {
            promises.accounts.push(detail);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}

#[tokio::test]
async fn every_promise_outlives_a_kill() {
    let folder = TempDir::new().unwrap();
    let db = folder.path().join("test.db");
    let logins = ["a", "b", "c", "d"].map(|name| Daemon::on(&db, "").account(name).1);
    let (mut rng, mut promises) = (Pcg64Mcg::seed_from_u64(1), <[Promises; 5]>::default());
    // The kills below may all fall between games, so the first is made to fall in one.
    let first = Daemon::on(&db, "");
    let mut players = Wire::meet(
        [0, 1].map(|index| {
            let mut wire = first.client();
            wire.ask(&logins[index]);
            wire
        }),
        "rated",
    );
    Wire::play(&mut players, "51");
    players[0].ask("RATING");
    drop(first);
    let rounds = std::env::var("KILL_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let daemon = Daemon::on(&db, "");
        let (address, life) = (daemon.address, Duration::from_millis(rng.random_range(20..500)));
        let killer = std::thread::spawn(move || {
            std::thread::sleep(life);
            drop(daemon);
        });
        let [a, b, c, d, registrar] = &mut promises;
        let play = |index: usize, promises| {
            play_rated(address, &logins[index], round * 4 + index as u64, promises)
        };
        let _ = tokio::join!(
            play(0, a),
            play(1, b),
            play(2, c),
            play(3, d),
            register(address, round, registrar)
        );
        killer.join().unwrap();
    }

    let daemon = Daemon::on(&db, "");
    let mut wire = daemon.client();
    let results: HashSet<_> = promises.iter().flat_map(|promises| &promises.results).collect();
    for (game, winner) in &results {
        wire.send(&format!("RECORD {game}"));
        let record = wire.line().unwrap();
        assert!(
            record.contains(&format!("result={winner} ")) && record.ends_with("rated=yes"),
            "{game}: {record}"
        );
        wire.expect(&["OK RECORD"]);
    }
    for account in &promises[4].accounts {
        wire.exchange(&format!("LOGIN {account}"), &["OK LOGIN"]);
    }
    assert!(!results.is_empty() && !promises[4].accounts.is_empty());

    let resumed: Vec<_> = promises.iter().flat_map(|promises| &promises.resumed_games).collect();
    for promises in &promises[..2] {
        assert_eq!(promises.resumed_games[0].1[..2], [Cell::new(1, 1), Cell::new(0, 0)]);
    }
    for (game, moves) in
        resumed.iter().filter(|(game, _)| results.iter().any(|(ended, _)| ended == game))
    {
        wire.send(&format!("RECORD {game}"));
        let Ok(Event::Record(record)) = wire.until("RECORD").parse() else { panic!() };
        assert!(
            record.moves.starts_with(moves),
            "{game} did not go on from where it was taken back"
        );
    }
    println!(
        "{} results, {} accounts, {} seats taken back",
        results.len(),
        promises[4].accounts.len(),
        resumed.len()
    );
    ratings_follow_from_the_records(&Connection::open(&db).unwrap());
}

pub fn ratings_follow_from_the_records(sql: &Connection) {
    assert_eq!(
        sql.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
    let mut replayed = BTreeMap::<String, (Glicko2Rating, i64)>::new();
    let mut games = sql.prepare("SELECT x, o, result FROM games WHERE rated ORDER BY id").unwrap();
    for game in games.query_map([], |row| <(String, String, String)>::try_from(row)).unwrap() {
        let (x, o, result) = game.unwrap();
        let outcome = match result.as_str() {
            "X" => Outcomes::WIN,
            "O" => Outcomes::LOSS,
            _ => Outcomes::DRAW,
        };
        let [(x_before, x_games), (o_before, o_games)] =
            [&x, &o].map(|name| replayed.get(name).copied().unwrap_or_default());
        let (x_after, o_after) = glicko2(&x_before, &o_before, &outcome, &Glicko2Config::new());
        replayed.extend([(x, (x_after, x_games + 1)), (o, (o_after, o_games + 1))]);
    }
    for (name, (expected, count)) in replayed {
        let select = "SELECT rating, games FROM ratings WHERE name = ?";
        let (rating, games): (f64, i64) =
            sql.query_row(select, [&name], |row| row.try_into()).unwrap();
        assert!(
            (rating - expected.rating).abs() < 0.01 && games == count,
            "{name}: {rating} after {games}, not {expected:?}"
        );
    }
}
