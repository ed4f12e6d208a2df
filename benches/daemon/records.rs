//! What the store costs.

use std::time::Instant;

use rusqlite::Connection;
use tempfile::TempDir;

use crate::crowd::Crowd;
use crate::median;
use crate::process::Server;

pub fn durable_results() {
    for connections in [2, 1000] {
        let server = Server::daemon("");
        let mut crowd = Crowd::gather(server.address, connections, |index| {
            format!("REGISTER p{index}\nPLAY rated")
        });
        crowd.play_for(1.0);
        println!(
            "{connections:>4} connections: {} rated games a second",
            crowd.play_for(3.0).games / 3
        );
    }
}

/// Games among a thousand rated accounts.
const FILL: &str = "
    CREATE TEMP VIEW numbers AS WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < COUNT) SELECT n FROM up;
    INSERT INTO ratings SELECT 'p' || n, '3x3-k3-standard', 1000 + n, 50, 0.06, 1 FROM numbers LIMIT 1000;
    INSERT INTO games SELECT n, 'p' || (n % 1000), 'p' || (n % 31), '3x3-k3-standard', 'X', 'line',
        '0,0;1,0;0,1;1,1;0,2', 1, NULL, NULL, NULL, 1, 0, 1, 0, n FROM numbers";

pub fn with_a_million_games_stored() {
    for count in [1000, 1_000_000] {
        let folder = TempDir::new().unwrap();
        let db = folder.path().join("bench.db");
        let start = || Server::start(Server::command("").arg("--db").arg(&db));
        drop(start());
        Connection::open(&db)
            .unwrap()
            .execute_batch(&FILL.replace("COUNT", &count.to_string()))
            .unwrap();
        let start_up = median((0..9).map(|_| {
            let began = Instant::now();
            let _server = start();
            began.elapsed().as_secs_f64() * 1e3
        }));
        let server = start();
        let mut asker = server.connect();
        let [history, top] = ["HISTORY p7", "TOP"].map(|line| asker.time(line, "OK", 200));
        println!(
            "{count:>7} games: start-up {start_up:.1} ms, HISTORY {history:.0} µs, TOP {top:.0} µs"
        );
    }
}
