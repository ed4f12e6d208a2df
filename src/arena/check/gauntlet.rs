//! Strength on larger boards: games against each house level.

use std::time::Duration;

use serde::Serialize;
use strum::VariantArray;
use tokio::time::Instant;

use super::sparring::Sparring;
use super::{CheckConfig, Requirement, count_game};
use crate::arena::bridge::Played;
use crate::arena::error::ProgramError;
use crate::model::notation::CellList;
use crate::model::{Level, Score};
use crate::protocol::Standpoint;
use crate::review::{self, Effort, Subject, TurningPoint};
use crate::rules::Mark;

const MAX_REVIEW_TIME: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub struct LevelScore {
    pub level: String,
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Serialize)]
pub struct Gauntlet {
    pub levels: Vec<LevelScore>,
    pub lost_game: Option<ReviewedLoss>,
}

impl Gauntlet {
    pub fn score_against(&self, level: Level) -> Option<Score> {
        self.levels
            .iter()
            .find(|against| against.level == level.to_string())
            .map(|against| against.score)
    }
}

/// A game that it lost to the weakest level that beat it.
#[derive(Serialize)]
pub struct ReviewedLoss {
    pub level: String,
    pub side: String,
    pub moves: String,
    #[serde(skip)]
    pub command: String,
    pub turning_point: Option<TurningPoint>,
}

/// Goes round the levels, a game on each side, so that all have had as many when the time is up.
/// One that a requirement names gets all its games, however long they take.
pub async fn run(sparring: &mut Sparring, config: &CheckConfig) -> Result<Gauntlet, ProgramError> {
    let levels =
        Level::VARIANTS.iter().copied().filter(|level| level.check(config.options.setup).is_ok());
    let mut scores: Vec<(Level, Score)> = levels.map(|level| (level, Score::default())).collect();
    let (began, mut loss) = (Instant::now(), None::<(Level, Played)>);
    let is_required = |level| {
        config
            .requirements
            .iter()
            .any(|wanted| matches!(wanted, Requirement::Score(named, _) if *named == level))
    };
    let mut has_time = true;
    for game in 0..config.games {
        for (level, score) in scores.iter_mut().filter(|(level, _)| has_time || is_required(*level))
        {
            let played = sparring
                .against_house(Mark::BOTH[game % 2], *level, config.seed.wrapping_add(game as u64))
                .await?;
            count_game(score, played.result.you);
            let is_weaker = loss.as_ref().is_none_or(|(other, _)| (*level as u8) < *other as u8);
            if played.result.you == Standpoint::Loss && is_weaker {
                loss = Some((*level, played));
            }
        }
        if game % 2 == 1 && began.elapsed() > config.time / 2 {
            has_time = false;
        }
    }
    Ok(Gauntlet {
        lost_game: loss.and_then(|(level, played)| review_loss(level, played, config)),
        levels: scores
            .into_iter()
            .map(|(level, score)| LevelScore { level: level.to_string(), score })
            .collect(),
    })
}

fn review_loss(level: Level, played: Played, config: &CheckConfig) -> Option<ReviewedLoss> {
    let subject = Subject::of_game(played.game?, played.start.moves.len());
    let subject = Subject { ending: Some(played.result.ending), ..subject };
    let report = review::review(&subject, &Effort::lasting(MAX_REVIEW_TIME.min(config.time / 10)));
    Some(ReviewedLoss {
        level: level.to_string(),
        side: played.start.side.mark()?.to_string(),
        moves: CellList(subject.game.moves()).to_string(),
        command: review::command_for(&subject.game),
        turning_point: report.turning_point(),
    })
}
