-- A database in format 1, as sqlite3 dumps it. Never change it: add the next format beside it.
PRAGMA application_id = 1313294420;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO counters VALUES('free_id',31242017695653);
INSERT INTO counters VALUES('passing_games',2);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    key_sha256 BLOB NOT NULL,
    created_ms INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO accounts VALUES('ann',X'bf0db0233c34392f1511211fef2b567b7cf8dc2642d673ba47cd0de38e6cfd91',1798192739801);
INSERT INTO accounts VALUES('ben',X'069daaaa9519c7eeafc5045fff5eb68c023a5e5667b4fc1c6852b03261de9158',1798192739802);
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
INSERT INTO games VALUES(30967139788709,'ann','ben','3x3-k3-standard','X','line','0,0;1,0;0,1;1,1;0,2',1,NULL,NULL,NULL,1,1798192739804);
INSERT INTO games VALUES(30967139788710,'guest-3','guest-3','9x9-k3-ultimate-boards','X','resign','4,4',0,'den',NULL,NULL,0,1798192739808);
INSERT INTO games VALUES(30967139788712,'guest-3','guest-4','3x3-k3-standard','O','resign','',0,NULL,30967139788711,0,0,1798192739808);
INSERT INTO games VALUES(30967139788714,'ann','ben','3x3-k3-standard','O','resign','',0,NULL,30967139788713,0,1,1798192739808);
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
INSERT INTO running_games VALUES(30967139788715,'ben','ann','size=3x3 k=3 rules=standard clock=60+1',NULL,30967139788713,1,'1,1',60999,59998);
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
INSERT INTO tournaments VALUES(30967139788711,'old','size=3x3 k=3 rules=standard games=1 players=2','finished',NULL,0,'[]','{"names":["guest-3","guest-4"],"scores":[[{"wins":0,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":1}],[{"wins":1,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":0}]],"forfeits":[{"resign":1},{}]}');
INSERT INTO tournaments VALUES(30967139788713,'cup','size=3x3 k=3 rules=standard clock=60+1 games=2 players=2','running','ann',1,'["ann","ben"]','{"names":["ann","ben"],"scores":[[{"wins":0,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":1}],[{"wins":1,"draws":0,"losses":0},{"wins":0,"draws":0,"losses":0}]],"forfeits":[{"resign":1},{}]}');
CREATE INDEX ratings_by_pool ON ratings (pool, rating DESC);
CREATE INDEX games_by_x ON games (x) WHERE room IS NULL AND x NOT LIKE 'guest-%';
CREATE INDEX games_by_o ON games (o) WHERE room IS NULL AND o NOT LIKE 'guest-%';
CREATE INDEX passing_games ON games (id) WHERE kept = 0;
CREATE UNIQUE INDEX games_by_fixture ON games (tournament, fixture) WHERE tournament IS NOT NULL;
CREATE INDEX tournaments_by_name ON tournaments (name);
CREATE INDEX tournaments_by_state ON tournaments (state);
CREATE INDEX passing_tournaments ON tournaments (id) WHERE kept = 0;
COMMIT;
