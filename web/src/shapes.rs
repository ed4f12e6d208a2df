//! The JSON of games, tournaments and ratings. It says all that the rules decide, so the page
//! only draws.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::hub::GameView;
use crate::model::{
    EntrantStatus, FormatPlan, GameHeading, GameRecord, Name, Pool, Rating, ScheduledPlan,
    Standing, TournamentKind,
};
use crate::output::GameStatus;
use crate::rules::{Cell, Game, Mark, Outcome, Setup};
use crate::store::GameDetails;
use crate::tournament::{Elo, TournamentRecord, TournamentSummary, format_of, places};

fn cells(cells: &[Cell]) -> Value {
    cells.iter().map(|cell| json!([cell.row, cell.col])).collect()
}

pub fn setup(setup: Setup) -> Value {
    json!({
        "rows": setup.size().rows(),
        "cols": setup.size().cols(),
        "k": setup.k(),
        "rules": setup.ruleset().to_string(),
        "tiebreak": setup.has_boards_tiebreak().then_some("boards"),
    })
}

pub fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

fn game(heading: &GameHeading, position: &Game, is_rated: bool) -> Value {
    json!({
        "id": heading.id.to_string(),
        "x": heading.names[0],
        "o": heading.names[1],
        "setup": setup(heading.setup),
        "rated": is_rated,
        "board": position.board().to_string(),
        "moves": cells(position.moves()),
        "line": cells(position.outcome().map(Outcome::line).unwrap_or_default()),
        "small_boards": position.small_board_symbols().map(|_| small_boards(position)),
    })
}

/// For the start and after each move, nine letters: `X`, `O`, `=` for full, `*` for in play, or `.`.
fn small_boards(position: &Game) -> Vec<String> {
    let letters = |game: &Game| game.small_board_symbols().unwrap_or_default();
    let mut game = Game::new(position.setup());
    let mut all = vec![letters(&game)];
    for &cell in position.moves() {
        if game.play(cell).is_ok() {
            all.push(letters(&game));
        }
    }
    all
}

pub fn live_game(live: &GameView) -> Value {
    let GameStatus { time, left, is_stopped, away, is_rated, .. } = &live.status;
    let more = json!({
        "state": "running",
        "turn": live.position.next_player().map(Mark::as_str),
        "ms": time.as_millis() as u64,
        "left": left.map(|[x, o]| json!({ "X": x.as_millis() as u64, "O": o.as_millis() as u64 })),
        "stopped": is_stopped,
        "given": live.given,
        "away": away.iter().map(|mark| mark.as_str()).collect::<Vec<_>>(),
    });
    merged(game(&live.heading, &live.position, *is_rated), more)
}

pub fn finished_game(record: &GameRecord) -> Value {
    let position = Game::replay(record.heading.setup, &record.moves)
        .unwrap_or_else(|_| Game::new(record.heading.setup));
    let more = json!({ "state": "finished", "result": record.ending.verdict.as_str(), "reason": record.ending.reason });
    merged(game(&record.heading, &position, record.rated), more)
}

/// A run's game, which also says why either program forfeited it.
pub fn run_game(record: &GameRecord, details: &GameDetails) -> Value {
    let [x, o] = Mark::BOTH.map(|mark| details.forfeit_of(record, mark));
    let more = json!({ "given": details.opening_length, "causes": { "X": x, "O": o } });
    merged(finished_game(record), more)
}

pub fn tournament_summary(summary: &TournamentSummary) -> Value {
    json!({
        "id": summary.id.to_string(),
        "name": summary.name,
        "date": summary.date(),
        "kind": summary.plan.kind.name(),
        "state": summary.state,
        "paused": summary.is_paused,
        "setup": setup(summary.plan.game.setup),
        "turn_seconds": summary.plan.game.turn.map(|time| time.as_secs_f64()),
        "clock_seconds": summary.plan.game.clock.map(|clock| [clock.initial, clock.increment].map(|time| time.as_secs_f64())),
        "entrants": summary.entrants,
        "played": summary.played,
        "games": summary.games(),
        "round": summary.round,
        "cause": summary.end_cause,
        "accounts": summary.plan.needs_accounts(),
    })
}

/// `statuses` are those of an unfinished tournament's entrants.
pub fn tournament(record: &TournamentRecord, statuses: &HashMap<Name, EntrantStatus>) -> Value {
    let mut table = match &record.plan.kind {
        TournamentKind::Scheduled(plan) => scheduled_table(plan, record),
        TournamentKind::Ladder(_) => {
            json!({ "standings": record.standings().iter().map(standing_row).collect::<Value>() })
        }
    };
    for row in table["standings"].as_array_mut().into_iter().flatten() {
        let name = row["name"].as_str().and_then(|name| name.parse::<Name>().ok());
        row["status"] = json!(name.and_then(|name| statuses.get(&name)));
    }
    merged(tournament_summary(&record.summary()), table)
}

/// Each entrant's Elo and tier, by name. The work grows with the cube of the entrants.
pub fn strengths(record: &TournamentRecord) -> Value {
    let names = record.results.entrants();
    let elo = Elo::fit(names.len(), &record.results.encounters());
    let tiers = elo.tiers(&elo.order());
    let row = |(entrant, name): (usize, &Name)| {
        let (rating, margin) = elo.rating(entrant);
        json!({ "name": name, "elo": rating.round() as i64, "elo_margin": margin.round() as i64, "tier": tiers[entrant] })
    };
    json!({ "strengths": names.iter().enumerate().map(row).collect::<Value>() })
}

fn standing_row(standing: &Standing) -> Value {
    let more = json!({ "points": standing.score.points(), "games": standing.score.games() });
    merged(json!(standing), more)
}

fn scheduled_table(plan: &ScheduledPlan, record: &TournamentRecord) -> Value {
    let (format, results) = (format_of(*plan), &record.results);
    let (standings, tie_break) = (format.standings(results), format.tie_break(results));
    let mut rows = Vec::new();
    for &(entrant, ref standing) in &standings {
        let mut row = standing_row(standing);
        if let Some((key, values)) = &tie_break {
            row[key] = values[entrant].into();
        }
        if let Some(causes) = record.causes.get(entrant) {
            row["causes"] = json!(causes);
        }
        row["unplayed"] = results.unplayed(entrant).into();
        row["against"] = json!(results.row(entrant, &standings));
        rows.push(row);
    }
    let challenger = results.entrants().first().filter(|_| plan.format == FormatPlan::Gauntlet);
    json!({ "games_a_pair": plan.games, "wait_seconds": plan.wait.map(|time| time.as_secs_f64()), "standings": rows, "rounds": format.rounds(results), "challenger": challenger })
}

pub fn pool(pool: Pool) -> Value {
    json!({ "name": pool.to_string(), "setup": setup(pool.0) })
}

/// The best of a pool, in order. Players with the same rating share a place.
pub fn ranking(ratings: &[Rating]) -> Vec<Value> {
    let points: Vec<_> = ratings.iter().map(|rating| rating.points).collect();
    let row = |(index, place)| merged(rating(&ratings[index]), json!({ "place": place }));
    places(&points).into_iter().map(row).collect()
}

pub fn rating(rating: &Rating) -> Value {
    json!({ "name": rating.name, "rating": rating.points, "rd": rating.deviation, "games": rating.games })
}
