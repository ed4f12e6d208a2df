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
ALTER TABLE tournaments ADD COLUMN end_cause TEXT;

-- A forfeit now says how many stages had been paired. A round robin has a single stage.
UPDATE tournaments SET departures_json = json_set(departures_json, '$.forfeits', json((
    SELECT json_group_array(json_object('stages', 1, 'losers', value))
    FROM json_each(departures_json, '$.forfeits')
))) WHERE json_valid(departures_json);

-- Format 2 left a removed account in its round robin. The daemon takes it out when it hears of this.
INSERT INTO operator_actions SELECT NULL, 'remove', name FROM removed_names;

-- In the folder of a run. What an entry's games were played with, besides its command:
ALTER TABLE run_entries ADD COLUMN fingerprint_json TEXT;
-- The paths that the run has made, each with the digest of a report as it was written:
CREATE TABLE run_files (
    path TEXT PRIMARY KEY,
    digest TEXT
) WITHOUT ROWID;
-- What `noughts grade` has found for each submission, and what its student is told:
CREATE TABLE run_grades (
    student TEXT PRIMARY KEY,
    grade_json TEXT NOT NULL,
    feedback TEXT NOT NULL
);
-- Its openings, if they were listed:
CREATE TABLE run_openings (
    number INTEGER PRIMARY KEY,
    moves TEXT NOT NULL
);

-- The flags that named its entries and its terms, for a final to take over:
CREATE TABLE run_flags (
    number INTEGER PRIMARY KEY,
    flag TEXT NOT NULL
);
-- The shards whose games it has taken, each by a digest of those games.
-- A shard's own database has its number and the number of shards among the counters.
CREATE TABLE run_gathered (
    digest TEXT PRIMARY KEY,
    shard TEXT NOT NULL
) WITHOUT ROWID;

-- How many of a game's first moves were a given opening. Earlier formats left that to the plan.
ALTER TABLE games ADD COLUMN given INTEGER NOT NULL DEFAULT 0;
CREATE VIEW plans AS SELECT id AS plan_id, plan_json, plan_json ->> 'games' AS rounds,
    json_array_length(plan_json, '$.openings') AS openings,
    -- Only these terms tell a run of format 1 from a hosted tournament.
    name = 'tournament' AND host IS NULL AND plan_json ->> '$.game.strict' AND plan_json ->> '$.wait.secs' = 60 AS is_run
FROM tournaments WHERE json_valid(plan_json);
UPDATE games SET given = coalesce(
    (SELECT details_json ->> 'opening_length' FROM run_games WHERE id = games.id AND json_valid(details_json)),
    -- A game with no fixture, as on a ladder, had the longest opening that its moves begin with.
    (SELECT max(json_array_length(opening.value)) FROM json_each(plan_json, '$.openings') AS opening
     WHERE opening.key = fixture % rounds / 2 % openings OR fixture IS NULL AND moves || ';' LIKE
        (SELECT group_concat((value ->> 0) || ',' || (value ->> 1), ';') FROM json_each(opening.value)) || ';%'),
    json_array_length(plan_json, '$.game.opening'),
    0
) FROM plans WHERE plan_id = tournament;

-- A run of format 1 kept no rounds or details. A CodinGame bot brought it a warm-up, and took away
-- everyone's openings. Its half-played games are dropped, since a program cannot always be told of one.
INSERT OR IGNORE INTO run_games SELECT id, fixture % rounds, json_object(
    'opening_length', given,
    'opening_dropped', json(iif(plan_json ->> '$.game.warmup' NOTNULL AND openings + given = 0, 'true', 'false'))
) FROM games JOIN plans ON plan_id = tournament WHERE is_run AND fixture IS NOT NULL;
DELETE FROM running_games WHERE tournament IN (SELECT plan_id FROM plans WHERE is_run);
DROP VIEW plans;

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
