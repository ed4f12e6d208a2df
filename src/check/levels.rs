//! Strength on larger boards: games against each house level.

use std::collections::HashSet;
use std::time::Duration;

use rand::RngExt;
use serde::Serialize;
use tokio::time::Instant;

use super::conformance::Conformance;
use super::sequential::MAX_GAMES;
use super::{CheckConfig, Examinee};
use crate::ai;
use crate::model::notation::CellList;
use crate::model::{Level, Score};
use crate::program::{Opponent, Played, RelayError};
use crate::protocol::Standpoint;
use crate::review::{self, Effort, Subject, TurningPoint};
use crate::rules::{Cell, Mark};
use crate::terms::OpeningSupply;

/// How long `hard` thinks against the program.
pub const HOUSE_THINK: Duration = Duration::from_millis(10);
/// The games against each level, unless the user says otherwise.
const USUAL_GAMES: usize = 10;
const MAX_REVIEW_TIME: Duration = Duration::from_secs(2);
/// Grading reviews a game for each student, so those reviews are shorter.
const MAX_REVIEW_TIME_FOR_MARKS: Duration = Duration::from_millis(250);

/// The program's games against one level.
#[derive(Serialize)]
pub struct LevelScore {
    #[serde(serialize_with = "as_text")]
    pub level: Level,
    #[serde(flatten)]
    pub score: Score,
    /// The losses in which the program failed. Only marked games go on after a failure.
    pub forfeits: u32,
    /// The moves of each game, with the program's side.
    #[serde(skip)]
    pub distinct_games: HashSet<(Mark, Vec<Cell>)>,
}

fn as_text<S: serde::Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(level)
}

/// The program's games against the house.
#[derive(Default, Serialize)]
pub struct LevelGames {
    pub levels: Vec<LevelScore>,
    pub lost_game: Option<ReviewedLoss>,
    /// Whether the time ran out before every level had its games.
    #[serde(skip)]
    pub is_cut_short: bool,
    /// The first loss to the weakest level that has won.
    #[serde(skip)]
    loss: Option<(Level, Played)>,
}

/// A game that the program lost to the weakest level that beat it.
#[derive(Serialize)]
pub struct ReviewedLoss {
    pub level: String,
    pub side: String,
    pub moves: String,
    #[serde(skip)]
    pub command: String,
    pub turning_point: Option<TurningPoint>,
}

impl LevelGames {
    /// Goes round the levels, a game on each side, so that all levels have had as many games when the
    /// time is up. A level with a required score gets all the games that it needs, however long they take.
    ///
    /// With a `record` to note it in, a failure of the program loses that game, and play goes on.
    pub(super) async fn play(
        &mut self,
        levels: &[Level],
        examinee: &mut Examinee<'_>,
        openings: &mut OpeningSupply,
        mut record: Option<&mut Conformance>,
    ) -> Result<(), RelayError> {
        let config = examinee.config;
        let mut scores: Vec<_> = levels.iter().map(|&level| LevelScore::new(level)).collect();
        let (planned, most) =
            (config.games.unwrap_or(USUAL_GAMES), config.games.unwrap_or(MAX_GAMES));
        // Half the time is kept for the round that runs over, unless a verdict depends on finishing.
        let must_finish = config.must_never_lose() && !config.can_walk();
        let deadline = config.deadline(if must_finish { config.time } else { config.time / 2 });

        for first_game in (0..most).step_by(2) {
            let has_time =
                first_game == 0 || deadline.is_none_or(|deadline| Instant::now() < deadline);
            let mut has_played = false;
            for against in &mut scores {
                let LevelScore { level, score, .. } = *against;
                let mut required = config.required_scores().filter(|&(named, _)| named == level);
                if first_game < planned {
                    if !has_time && required.next().is_none() {
                        continue;
                    }
                } else if required.all(|(_, percent)| config.decide(score, percent).is_some()) {
                    continue;
                } else {
                    (config.show_progress)(progress(level, score));
                }

                has_played = true;
                for game in first_game..(first_game + 2).min(most) {
                    match (play_game(examinee, openings, level, game).await, record.as_deref_mut())
                    {
                        (Ok(played), _) => self.count(played, Mark::BOTH[game % 2], against),
                        (Err(error), None) => return Err(error),
                        (Err(error), Some(record)) => {
                            record.forfeit(error.into(), examinee).await?;
                            against.score.losses += 1;
                            against.forfeits += 1;
                        }
                    }
                }
            }
            if !has_played {
                break;
            }
        }
        self.is_cut_short |= scores.iter().any(|it| (it.score.games() as usize) < planned);
        self.levels.extend(scores);
        Ok(())
    }

    fn count(&mut self, played: Played, side: Mark, against: &mut LevelScore) {
        played.count_in(&mut against.score);
        against.distinct_games.insert((side, played.game.moves().to_vec()));
        let level = against.level;
        let is_weaker = self.loss.as_ref().is_none_or(|(other, _)| (level as u8) < *other as u8);
        if played.result.you == Standpoint::Loss && is_weaker {
            self.loss = Some((level, played));
        }
    }

    /// Puts the levels in order, and reviews a loss. `None` if no level was played.
    pub(super) fn finish(mut self, config: &CheckConfig) -> Option<LevelGames> {
        self.levels.sort_by_key(|against| against.level as u8);
        self.lost_game =
            self.loss.take().and_then(|(level, played)| review_loss(level, played, config));
        Some(self).filter(|games| !games.levels.is_empty())
    }
}

impl LevelScore {
    fn new(level: Level) -> LevelScore {
        LevelScore { level, score: Score::default(), forfeits: 0, distinct_games: HashSet::new() }
    }
}

/// Plays the game with this number, from 0.
async fn play_game(
    examinee: &mut Examinee<'_>,
    openings: &mut OpeningSupply,
    level: Level,
    game: usize,
) -> Result<Played, RelayError> {
    let config = examinee.config;
    let is_given = config.is_graded && config.has_openings();
    let opening = if is_given { Some(openings.get(game / 2).await) } else { None };
    let opponent = Opponent::House { level, seed: seed_of(game, config), think: HOUSE_THINK };
    examinee.play(Mark::BOTH[game % 2], opening, opponent).await
}

/// The house bot's seed for the game with this number, from 0.
fn seed_of(game: usize, config: &CheckConfig) -> u64 {
    // An open-ended run starts at a scattered seed, or neighbouring seeds would share most of their
    // games. With --games the seed is used as it is, so that a recorded grade can be reproduced.
    let first = if config.games.is_some() {
        config.terms.seed
    } else {
        ai::rng(config.terms.seed).random()
    };
    first.wrapping_add(game as u64)
}

fn progress(level: Level, score: Score) -> String {
    let (games, points) = (score.games(), score.points());
    let percent = 100.0 * points / f64::from(games);
    format!("Against {level}: {percent:.1}% after {games} of at most {MAX_GAMES} games, undecided")
}

fn review_loss(level: Level, played: Played, config: &CheckConfig) -> Option<ReviewedLoss> {
    let subject = Subject::of_game(played.game, played.start.moves.len());
    let subject = Subject { ending: Some(played.result.ending), ..subject };
    let most = if config.is_only_for_marks { MAX_REVIEW_TIME_FOR_MARKS } else { MAX_REVIEW_TIME };
    let report = review::review(&subject, &Effort::lasting(most.min(config.time / 10)));
    Some(ReviewedLoss {
        level: level.to_string(),
        side: played.start.side.mark()?.to_string(),
        moves: CellList(subject.game.moves()).to_string(),
        command: review::command_for(&subject.game),
        turning_point: report.turning_point(),
    })
}
