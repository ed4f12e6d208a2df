-- What `match ./new ./old --turn 30 --games 2` left in format 2, as sqlite3 dumps it. Never change it.
PRAGMA application_id = 1313294420;
PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO counters VALUES('free_id',0);
INSERT INTO counters VALUES('passing_games',0);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    key_sha256 BLOB NOT NULL,
    created_ms INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE ratings (
    name TEXT NOT NULL COLLATE NOCASE,
    pool TEXT NOT NULL,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    volatility REAL NOT NULL,
    games INTEGER NOT NULL,
    PRIMARY KEY (name, pool)
) WITHOUT ROWID;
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
INSERT INTO games VALUES(31359538301324,'new','old','3x3-k3-standard','X','line','0,0;0,1;0,2;1,0;1,1;1,2;2,0',0,NULL,31359538301664,0,1,1798585138819);
INSERT INTO games VALUES(31359538301325,'old','new','3x3-k3-standard','X','line','0,0;0,1;0,2;1,0;1,1;1,2;2,0',0,NULL,31359538301664,1,1,1798585139251);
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
INSERT INTO tournaments VALUES(31359538301664,'tournament','{"game":{"rows":3,"cols":3,"k":3,"rules":"standard","boards_tiebreak":false,"turn":{"secs":30,"nanos":0},"clock":null,"warmup":null,"opening":[],"strict":true,"rated":false},"games":2,"players":2,"openings":[],"concurrency":2,"wait":null,"room":null,"ladder":null}','finished',NULL,1,'["new","old"]','{"names":["new","old"],"scores":[[{"wins":0,"draws":0,"losses":0},{"wins":1,"draws":0,"losses":1}],[{"wins":1,"draws":0,"losses":1},{"wins":0,"draws":0,"losses":0}]],"forfeits":[{},{}]}',1798585138301,NULL,1,2,2,'{"forfeits":[],"withdrawn":[]}');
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
CREATE TABLE operator_actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL
);
CREATE TABLE run_entries (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    command TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO run_entries VALUES('new','./new');
INSERT INTO run_entries VALUES('old','./old');
CREATE TABLE run_games (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    details_json TEXT NOT NULL
);
INSERT INTO run_games VALUES(31359538301324,0,'{"opening_length":0,"opening_dropped":false,"move_ms":[3.738,2.339,3.88,10.979,6.175,7.254,2.711],"remarks":[null,null,null,null,null,null,null],"x_stderr":"","o_stderr":"","troubles":[]}');
INSERT INTO run_games VALUES(31359538301325,1,'{"opening_length":0,"opening_dropped":false,"move_ms":[17.254,2.171,11.247,9.016,10.623,6.487,9.995],"remarks":[null,null,null,null,null,null,null],"x_stderr":"","o_stderr":"","troubles":[]}');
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
CREATE TABLE rating_history (
    name TEXT NOT NULL COLLATE NOCASE,
    scope TEXT NOT NULL,
    games INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    PRIMARY KEY (name, scope, games)
) WITHOUT ROWID;
DELETE FROM sqlite_sequence;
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
