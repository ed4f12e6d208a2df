-- A database in format 2, as sqlite3 dumps it. Never change it: add the next format beside it.
PRAGMA application_id = 1313294420;
PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO counters VALUES('free_id',31632465698173);
INSERT INTO counters VALUES('passing_games',4);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    key_sha256 BLOB NOT NULL,
    created_ms INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO accounts VALUES('ann',X'006ae49506478d8ef55c982e2a43ec7527da26c352f002be06108c90b59a0454',1798583187816);
INSERT INTO accounts VALUES('ben',X'2c03519ddc54f5873bf532eaecaa83b735fa2f4d5c6bdcc036ba6474e4356a0e',1798583187817);
CREATE TABLE ratings (
    name TEXT NOT NULL COLLATE NOCASE,
    pool TEXT NOT NULL,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    volatility REAL NOT NULL,
    games INTEGER NOT NULL,
    PRIMARY KEY (name, pool)
) WITHOUT ROWID;
INSERT INTO ratings VALUES('ann','3x3-k3-standard',1662.3108939062976787,290.31896371798040945,0.059999675372338141798,1);
INSERT INTO ratings VALUES('ben','3x3-k3-standard',1337.6891060937023212,290.31896371798040945,0.059999675372338141798,1);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    x TEXT NOT NULL COLLATE NOCASE,
    o TEXT NOT NULL COLLATE NOCASE,
    pool TEXT NOT NULL,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    moves TEXT NOT NULL,
    rated INTEGER NOT NULL,
    room TEXT,
    tournament INTEGER,
    fixture INTEGER,
    kept INTEGER NOT NULL,
    ended_ms INTEGER NOT NULL
);
INSERT INTO games VALUES(31357587791229,'ann','ben','3x3-k3-standard','X','resign','',1,NULL,NULL,NULL,1,1798583187821);
INSERT INTO games VALUES(31357587791230,'ann','ann','3x3-k3-standard','X','resign','1,1',0,NULL,NULL,NULL,0,1798583188074);
INSERT INTO games VALUES(31357587791231,'guest-4','guest-4','3x3-k3-standard','O','resign','',0,NULL,NULL,NULL,0,1798583188074);
INSERT INTO games VALUES(31357587791232,'guest-4','guest-4','3x3-k3-standard','O','resign','',0,NULL,NULL,NULL,0,1798583188074);
INSERT INTO games VALUES(31357587791234,'ann','house-easy','3x3-k3-standard','O','resign','',0,NULL,31357587791233,NULL,0,1798583188836);
INSERT INTO games VALUES(31357587791236,'ann','ben','3x3-k3-standard','X','resign','0,0',0,NULL,31357587791235,0,1,1798583188840);
CREATE TABLE running_games (
    id INTEGER PRIMARY KEY,
    x TEXT NOT NULL,
    o TEXT NOT NULL,
    options_json TEXT NOT NULL,
    room TEXT,
    tournament INTEGER,
    fixture INTEGER,
    moves TEXT NOT NULL,
    x_left_ms INTEGER,
    o_left_ms INTEGER
);
INSERT INTO running_games VALUES(31357587791237,'ben','ann','{"rows":3,"cols":3,"k":3,"rules":"standard","boards_tiebreak":false,"turn":null,"clock":null,"warmup":null,"opening":[[0,0]],"strict":false,"rated":false}',NULL,31357587791235,1,'0,0',NULL,NULL);
CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    plan_json TEXT NOT NULL,
    state TEXT NOT NULL,
    host TEXT,
    kept INTEGER NOT NULL,
    accounts_json TEXT NOT NULL,
    totals_json TEXT NOT NULL
, opened_ms INTEGER, host_address TEXT, is_public INTEGER NOT NULL DEFAULT 1, entrants INTEGER NOT NULL DEFAULT 0, played INTEGER NOT NULL DEFAULT 0, departures_json TEXT NOT NULL DEFAULT '{"forfeits":[],"withdrawn":[]}');
INSERT INTO tournaments VALUES(31357587791233,'top','{"game":{"rows":3,"cols":3,"k":3,"rules":"standard","boards_tiebreak":false,"turn":null,"clock":null,"warmup":null,"opening":[],"strict":false,"rated":false},"games":2,"players":null,"openings":[],"concurrency":null,"wait":null,"room":null,"ladder":["easy"]}','running','ann',1,'[]','{"names":[],"scores":[],"forfeits":[]}',1798583187826,'127.0.0.1',1,2,1,'{"forfeits":[],"withdrawn":[]}');
INSERT INTO tournaments VALUES(31357587791235,'cup','{"game":{"rows":3,"cols":3,"k":3,"rules":"standard","boards_tiebreak":false,"turn":null,"clock":null,"warmup":null,"opening":[],"strict":false,"rated":false},"games":2,"players":3,"openings":[[[0,0]],[[1,1]]],"concurrency":null,"wait":null,"room":null,"ladder":null}','running','ann',1,'["ann","ben","cy"]','{"names":["ann","ben","cy"],"scores":[[{"wins":0,"draws":0,"losses":0},{"wins":1,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":0}],[{"wins":0,"draws":0,"losses":1},{"wins":0,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":0}],[{"wins":0,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":0}]],"forfeits":[{},{"resign":1},{}]}',1798583188838,'127.0.0.1',1,3,1,'{"forfeits":[],"withdrawn":[]}');
CREATE TABLE set_aside (
    id INTEGER PRIMARY KEY,
    from_table TEXT NOT NULL,
    row_json TEXT NOT NULL,
    cause TEXT NOT NULL,
    set_aside_ms INTEGER NOT NULL
);
CREATE TABLE removed_names (
    name TEXT PRIMARY KEY COLLATE NOCASE
) WITHOUT ROWID;
INSERT INTO removed_names VALUES('cy');
CREATE TABLE operator_actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL
);
CREATE TABLE run_entries (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    command TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE run_games (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    details_json TEXT NOT NULL
);
CREATE TABLE ladder_rows (
    id INTEGER PRIMARY KEY,
    ladder INTEGER NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    volatility REAL NOT NULL,
    is_anchor INTEGER NOT NULL,
    score_json TEXT NOT NULL,
    forfeits_json TEXT NOT NULL,
    UNIQUE (ladder, name)
);
INSERT INTO ladder_rows VALUES(1,31357587791233,'ann',1324.9228816189959161,247.88149367051741478,0.059999173143635405047,0,'{"wins":0,"draws":0,"losses":1}','{"resign":1}');
INSERT INTO ladder_rows VALUES(2,31357587791233,'house-easy',1500.0,0.0,0.059999999999999997779,1,'{"wins":1,"draws":0,"losses":0}','{}');
CREATE TABLE rating_history (
    name TEXT NOT NULL COLLATE NOCASE,
    scope TEXT NOT NULL,
    games INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    PRIMARY KEY (name, scope, games)
) WITHOUT ROWID;
INSERT INTO rating_history VALUES('ann','3x3-k3-standard',1,1662,1798583187822);
INSERT INTO rating_history VALUES('ann','b45h65401',1,1325,1798583188836);
INSERT INTO rating_history VALUES('ben','3x3-k3-standard',1,1338,1798583187822);
INSERT INTO rating_history VALUES('house-easy','b45h65401',1,1500,1798583188836);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('operator_actions',1);
CREATE INDEX ratings_by_pool ON ratings (pool, rating DESC);
CREATE INDEX games_by_x ON games (x) WHERE room IS NULL AND x NOT LIKE 'guest-%';
CREATE INDEX games_by_o ON games (o) WHERE room IS NULL AND o NOT LIKE 'guest-%';
CREATE INDEX passing_games ON games (id) WHERE kept = 0;
CREATE UNIQUE INDEX games_by_fixture ON games (tournament, fixture) WHERE tournament IS NOT NULL;
CREATE INDEX tournaments_by_name ON tournaments (name);
CREATE INDEX tournaments_by_state ON tournaments (state);
CREATE INDEX public_games ON games (id) WHERE room IS NULL;
CREATE INDEX passing_tournaments ON tournaments (played > 0, id) WHERE kept = 0;
CREATE INDEX public_tournaments ON tournaments (id) WHERE is_public;
CREATE INDEX ladder_rows_by_name ON ladder_rows (name);
COMMIT;
