CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
-- No daemon has used an id from here on; and the number of games that are not kept for good.
INSERT INTO counters VALUES ('free_id', 0), ('passing_games', 0);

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
CREATE INDEX ratings_by_pool ON ratings (pool, rating DESC);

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
-- Numbered guests are left out: a load test's thousands would dirty as many pages in each batch.
CREATE INDEX games_by_x ON games (x) WHERE room IS NULL AND x NOT LIKE 'guest-%';
CREATE INDEX games_by_o ON games (o) WHERE room IS NULL AND o NOT LIKE 'guest-%';
CREATE INDEX passing_games ON games (id) WHERE kept = 0;
CREATE UNIQUE INDEX games_by_fixture ON games (tournament, fixture) WHERE tournament IS NOT NULL;

CREATE TABLE running_games (
    id INTEGER PRIMARY KEY,
    x TEXT NOT NULL,
    o TEXT NOT NULL,
    options TEXT NOT NULL,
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
    plan TEXT NOT NULL,
    state TEXT NOT NULL,
    host TEXT,
    kept INTEGER NOT NULL,
    accounts_json TEXT NOT NULL,
    scoreboard_json TEXT NOT NULL
);
CREATE INDEX tournaments_by_name ON tournaments (name);
CREATE INDEX tournaments_by_state ON tournaments (state);
CREATE INDEX passing_tournaments ON tournaments (id) WHERE kept = 0;
