ALTER TABLE running_games RENAME COLUMN options TO options_json;
ALTER TABLE tournaments RENAME COLUMN plan TO plan_json;
ALTER TABLE tournaments RENAME COLUMN scoreboard_json TO totals_json;

-- The page lists these, however many games in rooms lie between them.
CREATE INDEX public_games ON games (id) WHERE room IS NULL;

-- Rows that could not be read, each as a JSON object of its columns.
CREATE TABLE set_aside (
    id INTEGER PRIMARY KEY,
    from_table TEXT NOT NULL,
    row_json TEXT NOT NULL,
    cause TEXT NOT NULL,
    set_aside_ms INTEGER NOT NULL
);

-- Only the operator can give these out again.
CREATE TABLE removed_names (
    name TEXT PRIMARY KEY COLLATE NOCASE
) WITHOUT ROWID;

-- What the operator has done to an account or a tournament, until the daemon has heard of it.
CREATE TABLE operator_actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL
);

-- In the folder of a run: what each entry's games were played with, and more about each game.
CREATE TABLE run_entries (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    command TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE run_games (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    details_json TEXT NOT NULL
);

-- What a list of tournaments shows, and what the limits on hosting need after a restart.
ALTER TABLE tournaments ADD COLUMN opened_ms INTEGER;
ALTER TABLE tournaments ADD COLUMN host_address TEXT;
ALTER TABLE tournaments ADD COLUMN is_public INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tournaments ADD COLUMN entrants INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN played INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN departures_json TEXT NOT NULL DEFAULT '{"forfeits":[],"withdrawn":[]}';
DROP INDEX passing_tournaments;
CREATE INDEX passing_tournaments ON tournaments (played > 0, id) WHERE kept = 0;
CREATE INDEX public_tournaments ON tournaments (id) WHERE is_public;

-- A ladder's games have no fixture, and may be pruned. Its results are here.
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
CREATE INDEX ladder_rows_by_name ON ladder_rows (name);

-- A player's rating after some of their games. The scope is a pool's name or a ladder's id.
CREATE TABLE rating_history (
    name TEXT NOT NULL COLLATE NOCASE,
    scope TEXT NOT NULL,
    games INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    PRIMARY KEY (name, scope, games)
) WITHOUT ROWID;
