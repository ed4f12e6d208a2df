//! Glicko-2 ratings, in which each game is a rating period.

use rusqlite::{Connection, OptionalExtension, Params, params};
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2_rating_period};

use super::columns::{Text, text};
use super::{Database, Result};
use crate::model::{GameRecord, Name, Pool, Rating, Verdict};
use crate::rules::Mark;

const MAX_LISTED: u32 = 50;

fn after_period(player: Glicko2Rating, games: &[(Glicko2Rating, Outcomes)]) -> Glicko2Rating {
    glicko2_rating_period(&player, games, &Glicko2Config { tau: 0.5, ..Glicko2Config::new() })
}

/// Rates a game, and returns the new points of X and O.
pub fn apply(sql: &Connection, record: &GameRecord) -> Result<[i64; 2]> {
    let (names, pool) = (&record.heading.names, Text(Pool(record.heading.setup)));
    let read = |name: &Name| -> Result<Glicko2Rating> {
        let mut select = sql.prepare_cached(
            "SELECT rating, deviation, volatility FROM ratings WHERE name = ? AND pool = ?",
        )?;
        let found = select.query_row(params![name, pool], |row| {
            Ok(Glicko2Rating {
                rating: row.get(0)?,
                deviation: row.get(1)?,
                volatility: row.get(2)?,
            })
        });
        Ok(found.optional()?.unwrap_or_default())
    };
    let before = [read(&names[0])?, read(&names[1])?];
    let update = |mark: Mark| -> Result<i64> {
        let outcome = match record.ending.verdict {
            Verdict::Won(winner) if winner == mark => Outcomes::WIN,
            Verdict::Won(_) => Outcomes::LOSS,
            _ => Outcomes::DRAW,
        };
        let after =
            after_period(before[mark.index()], &[(before[mark.opponent().index()], outcome)]);
        sql.prepare_cached(
            "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, ?5, 1)
             ON CONFLICT DO UPDATE SET rating = ?3, deviation = ?4, volatility = ?5, games = games + 1",
        )?
        .execute(params![names[mark.index()], pool, after.rating, after.deviation, after.volatility])?;
        Ok(after.rating.round() as i64)
    };
    Ok([update(Mark::X)?, update(Mark::O)?])
}

impl Database {
    /// An account's ratings, in the pools in which it has played most.
    pub fn ratings_of(&self, name: &Name) -> Result<Vec<Rating>> {
        self.ratings("name = ? ORDER BY games DESC", [name])
    }

    pub fn top(&self, pool: Pool) -> Result<Vec<Rating>> {
        self.ratings("pool = ? ORDER BY rating DESC", [Text(pool)])
    }

    /// The pools in which anybody is rated.
    pub fn pools(&self) -> Result<Vec<Pool>> {
        let mut select =
            self.sql.prepare_cached("SELECT DISTINCT pool FROM ratings ORDER BY pool LIMIT ?")?;
        select.query_map([MAX_LISTED], |row| text(row, 0))?.collect()
    }

    fn ratings(&self, choice: &'static str, params: impl Params) -> Result<Vec<Rating>> {
        let query = format!(
            "SELECT name, rating, deviation, games, pool FROM ratings WHERE {choice} LIMIT {MAX_LISTED}"
        );
        let mut select = self.sql.prepare_cached(&query)?;
        let rows = select.query_map(params, |row| {
            let whole = |column| row.get(column).map(|value: f64| value.round() as i64);
            Ok(Rating {
                name: text(row, 0)?,
                points: whole(1)?,
                deviation: whole(2)?,
                games: row.get(3)?,
                pool: text(row, 4)?,
            })
        });
        rows?.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The worked example of Mark Glickman's "Example of the Glicko-2 system", without its rounding.
    #[test]
    fn glickmans_example() {
        let player = |rating, deviation| Glicko2Rating { rating, deviation, volatility: 0.06 };
        let games = [
            (player(1400.0, 30.0), Outcomes::WIN),
            (player(1550.0, 100.0), Outcomes::LOSS),
            (player(1700.0, 300.0), Outcomes::LOSS),
        ];
        let after = after_period(player(1500.0, 200.0), &games);
        assert_eq!(
            format!("{:.2} {:.2} {:.6}", after.rating, after.deviation, after.volatility),
            "1464.05 151.52 0.059996"
        );
    }
}
