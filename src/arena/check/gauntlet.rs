//! Strength on larger boards: games against each house level.

use serde::Serialize;
use strum::VariantArray;
use tokio::time::Instant;

use super::sparring::Sparring;
use super::{CheckConfig, count_game};
use crate::arena::error::ProgramError;
use crate::model::{Level, Score};
use crate::rules::Mark;

#[derive(Serialize)]
pub struct LevelScore {
    pub level: String,
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Serialize)]
pub struct Gauntlet {
    pub levels: Vec<LevelScore>,
}

/// Goes round the levels, a game on each side, so that all have had as many when the time is up.
pub async fn run(sparring: &mut Sparring, config: &CheckConfig) -> Result<Gauntlet, ProgramError> {
    let levels =
        Level::VARIANTS.iter().copied().filter(|level| level.check(config.options.setup).is_ok());
    let mut scores: Vec<(Level, Score)> = levels.map(|level| (level, Score::default())).collect();
    let began = Instant::now();
    for game in 0..config.games {
        for (level, score) in &mut scores {
            let played = sparring
                .against_house(Mark::BOTH[game % 2], *level, config.seed.wrapping_add(game as u64))
                .await?;
            count_game(score, played.result.you);
        }
        if game % 2 == 1 && began.elapsed() > config.time / 2 {
            break;
        }
    }
    Ok(Gauntlet {
        levels: scores
            .into_iter()
            .map(|(level, score)| LevelScore { level: level.to_string(), score })
            .collect(),
    })
}
