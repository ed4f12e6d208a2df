//! What the checker found, in plain words and as JSON.

use std::fmt;

use serde::Serialize;

use super::CheckConfig;
use super::conformance::{Conformance, Finding, Status};
use super::gauntlet::{Gauntlet, LevelScore, ReviewedLoss};
use super::requirement::{RequiredScore, Requirement};
use super::sparring::HOUSE_THINK;
use super::walk::{Coverage, LostGame, Mistake, Walk};
use crate::model::Score;

#[derive(Serialize)]
pub struct Strength {
    #[serde(flatten)]
    pub walk: Option<Walk>,
    #[serde(flatten)]
    pub gauntlet: Option<Gauntlet>,
}

#[derive(Serialize)]
pub struct Report {
    pub passed: bool,
    game: String,
    conforms: bool,
    /// Whether it lost none of the games that were played, where strength was measured.
    never_lost: Option<bool>,
    conformance: Conformance,
    strength: Option<Strength>,
    required_scores: Vec<RequiredScore>,
}

impl Report {
    pub(super) fn new(
        config: &CheckConfig,
        conformance: Conformance,
        strength: Option<Strength>,
    ) -> Report {
        let walk = strength.as_ref().and_then(|strength| strength.walk.as_ref());
        let gauntlet = strength.as_ref().and_then(|strength| strength.gauntlet.as_ref());
        let levels = gauntlet.iter().flat_map(|gauntlet| &gauntlet.levels);
        let mut scores = levels.map(|against| against.score).chain(walk.map(|walk| walk.score));
        let never_lost = strength.as_ref().map(|_| scores.all(|score| score.losses == 0));
        let is_cut_short = walk.is_some_and(|walk| walk.coverage == Coverage::OutOfTime);
        let required_scores: Vec<_> = config
            .requirements
            .iter()
            .filter_map(|wanted| wanted.judge(|level| gauntlet?.score_against(level)))
            .collect();

        let conforms = conformance.has_passed();
        let may_lose = !config.requirements.contains(&Requirement::NeverLoses);
        let passed = conforms
            && (may_lose || (never_lost == Some(true) && !is_cut_short))
            && required_scores.iter().all(|score| score.met);
        Report {
            required_scores,
            passed,
            game: config.options.to_string(),
            conforms,
            never_lost,
            conformance,
            strength,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Conformance, on {}", self.game)?;
        for finding in &self.conformance.0 {
            finding.fmt(f)?;
        }
        if let Some(Strength { walk, gauntlet }) = &self.strength {
            writeln!(f, "\nStrength")?;
            walk.as_ref().map_or(Ok(()), |walk| walk.fmt(f))?;
            gauntlet.as_ref().map_or(Ok(()), |gauntlet| gauntlet.fmt(f))?;
        }
        if let Some(RequiredScore { level, required_percent, percent: Some(percent), .. }) =
            self.required_scores.iter().find(|score| !score.met)
        {
            return writeln!(
                f,
                "\nFAILED: it scored {percent:.1}% against {level}, and {required_percent}% is required"
            );
        }
        let verdict = match (self.passed, self.conforms, self.never_lost) {
            (true, ..) => "PASSED",
            (_, false, _) => "FAILED: it does not keep to the protocol",
            (_, _, Some(true)) => "FAILED: the time ran out before it was shown never to lose",
            _ => "FAILED: it was required never to lose",
        };
        writeln!(f, "\n{verdict}")
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match &self.status {
            Status::Passed => return writeln!(f, "  ok    {}", self.rule),
            Status::NotTried => return writeln!(f, "  --    {} (not tried)", self.rule),
            Status::NotApplicable => {
                return writeln!(f, "  --    {} (not in this dialect)", self.rule);
            }
            Status::Failed(fault) => fault,
        };
        let code = fault.code.map(|code| format!(" ({code})")).unwrap_or_default();
        writeln!(f, "  FAIL  {}{code}\n        {}", self.rule, fault.explanation)?;
        for line in &fault.exchange {
            writeln!(f, "          {line}")?;
        }
        Ok(())
    }
}

fn in_words(score: Score) -> String {
    format!("{} won, {} drawn, {} lost", score.wins, score.draws, score.losses)
}

impl fmt::Display for Walk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (games, score) = (self.score.games(), in_words(self.score));
        match self.coverage {
            Coverage::Exhaustive => writeln!(f, "  Every line of play, in {games} games: {score}."),
            Coverage::Sampled => {
                writeln!(f, "  It varies its answers, so {games} games were sampled: {score}.")
            }
            Coverage::OutOfTime => {
                writeln!(f, "  Only {games} games were sampled, for lack of --time: {score}.")
            }
        }?;
        match (&self.shortest_loss, self.coverage) {
            (Some(loss), _) => loss.fmt(f),
            (None, Coverage::Exhaustive) => writeln!(
                f,
                "  It never loses: a proof, if it always answers a position the same way."
            ),
            (None, _) => writeln!(f, "  It lost none of them, which is not a proof."),
        }?;
        match self.missed_win_count {
            0 => writeln!(f, "  It missed no forced win."),
            count => writeln!(
                f,
                "  It missed a forced win in {count} position{}, such as:",
                if count == 1 { "" } else { "s" }
            ),
        }?;
        for Mistake { board, played, better, .. } in &self.missed_wins {
            writeln!(f, "    on {board} it played {played}, where {better} wins")?;
        }
        Ok(())
    }
}

impl fmt::Display for LostGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  The shortest game that it loses, as {}: {}", self.side, self.moves)?;
        for row in self.board.split('/') {
            writeln!(f, "     {}", row.replace("", " ").trim_end())?;
        }
        if let Some(Mistake { board, move_number, played, better }) = &self.thrown_away_by {
            writeln!(
                f,
                "  Move {move_number} threw it away: on {board} it played {played}, where {better} does not lose."
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Gauntlet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for LevelScore { level, score } in &self.levels {
            let percent = (100 * score.wins + 50 * score.draws) / score.games().max(1);
            writeln!(f, "  against {level:8}{percent:>4}%  {}", in_words(*score))?;
        }
        writeln!(f, "  Sides alternate, and hard thinks {} ms a move.", HOUSE_THINK.as_millis())?;

        let Some(ReviewedLoss { level, side, command, turning_point, .. }) = &self.lost_game else {
            return Ok(());
        };
        writeln!(f, "\n  A game that it lost to {level}, as {side}:\n  {command}")?;
        for line in turning_point.as_ref().map(ToString::to_string).unwrap_or_default().lines() {
            writeln!(f, "{}", format!("  {line}").trim_end())?;
        }
        Ok(())
    }
}
