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

-- Keys that the operator has replaced or removed, until the daemon has ended their logins.
CREATE TABLE revocations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    is_removal INTEGER NOT NULL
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
