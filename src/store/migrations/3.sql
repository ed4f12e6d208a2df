-- Games that are not kept for good fall under one of two quotas: those with an account among their
-- players, and the rest.
ALTER TABLE games ADD COLUMN has_account INTEGER NOT NULL DEFAULT 0;
UPDATE games SET has_account = 1 WHERE kept = 0 AND (
    x IN (SELECT name FROM removed_names) OR o IN (SELECT name FROM removed_names)
    OR EXISTS (SELECT 1 FROM accounts WHERE name = x AND created_ms <= ended_ms)
    OR EXISTS (SELECT 1 FROM accounts WHERE name = o AND created_ms <= ended_ms)
);
DROP INDEX passing_games;
CREATE INDEX passing_games ON games (has_account) WHERE kept = 0;
DELETE FROM counters WHERE name = 'passing_games';
INSERT INTO counters VALUES
    ('guest_games', (SELECT count(*) FROM games WHERE kept = 0 AND has_account = 0)),
    ('account_games', (SELECT count(*) FROM games WHERE kept = 0 AND has_account = 1));

-- The number of the journal's last entry that this file has taken in.
INSERT INTO counters VALUES ('journal', 0);

-- It has been ended early, and is over once its running games are called off.
ALTER TABLE tournaments ADD COLUMN is_ending INTEGER NOT NULL DEFAULT 0;

-- Format 2 left a removed account in its round robin. The daemon takes it out when it hears of this.
INSERT INTO operator_actions SELECT NULL, 'remove', name FROM removed_names;

-- In the folder of a run. What an entry's games were played with, besides its command:
ALTER TABLE run_entries ADD COLUMN fingerprint_json TEXT;
-- The paths that the run has made, each with the digest of a report as it was written:
CREATE TABLE run_files (
    path TEXT PRIMARY KEY,
    digest TEXT
) WITHOUT ROWID;
-- Its openings, if they were listed:
CREATE TABLE run_openings (
    number INTEGER PRIMARY KEY,
    moves TEXT NOT NULL
);

-- How many of a game's first moves were a given opening. Earlier formats did not keep that.
ALTER TABLE games ADD COLUMN given INTEGER NOT NULL DEFAULT 0;

-- Numbers the games outside rooms in the order in which they ended. Every list has that order.
ALTER TABLE games ADD COLUMN end_order INTEGER;
DROP INDEX public_games;
DROP INDEX games_by_x;
DROP INDEX games_by_o;
UPDATE games SET end_order = listed.number FROM (
    SELECT id, row_number() OVER (ORDER BY ended_ms, id) AS number FROM games WHERE room IS NULL
) AS listed WHERE games.id = listed.id;
CREATE INDEX public_games ON games (end_order) WHERE room IS NULL;
CREATE INDEX played_games ON games (end_order) WHERE room IS NULL AND reason NOT IN ('aborted', 'shutdown');
-- Numbered guests are left out: a load test's thousands would dirty as many pages in each batch.
CREATE INDEX games_by_x ON games (x, end_order) WHERE room IS NULL AND x NOT LIKE 'guest-%';
CREATE INDEX games_by_o ON games (o, end_order) WHERE room IS NULL AND o NOT LIKE 'guest-%';

-- The page lists a tournament's games: all of them, a player's, or those of a pair.
CREATE INDEX tournament_games ON games (tournament, end_order) WHERE tournament IS NOT NULL AND room IS NULL;
CREATE INDEX tournament_games_by_x ON games (tournament, x, end_order) WHERE tournament IS NOT NULL AND room IS NULL;
CREATE INDEX tournament_games_by_o ON games (tournament, o, end_order) WHERE tournament IS NOT NULL AND room IS NULL;
CREATE INDEX tournament_games_by_pair ON games (tournament, x, o, end_order) WHERE tournament IS NOT NULL AND room IS NULL;
