//! What the checker found, in plain words and as JSON.

use std::fmt;

use serde::Serialize;

use super::CheckConfig;
use super::conformance::{Conformance, Finding, Rule, RuleStatus};
use super::levels::{HOUSE_THINK, LevelGames, LevelScore, ReviewedLoss};
use super::requirement::{RequiredScore, Requirement};
use super::walk::{Coverage, LostGame, Mistake, SAMPLED_GAMES, Walk};
use crate::model::Score;

use crate::program::telling_lines;
use crate::project::Layout;
use crate::rules::{Ruleset, Setup};

/// How much of a program's standard error is shown beside a failure.
const SHOWN_STDERR_LINES: usize = 8;

/// How well the program plays.
#[derive(Serialize)]
pub struct Strength {
    #[serde(flatten)]
    pub walk: Option<Walk>,
    #[serde(flatten)]
    pub levels: Option<LevelGames>,
}

impl Strength {
    /// The program's score over all of its games.
    fn total(&self) -> Score {
        let levels = self.levels.iter().flat_map(|games| &games.levels).map(|it| it.score);
        levels.chain(self.walk.as_ref().map(|walk| walk.score)).sum()
    }

    /// Whether the search for a loss ran out of time. Where there is a walk, the walk is that search.
    fn is_cut_short(&self) -> bool {
        match &self.walk {
            Some(walk) => walk.is_cut_short,
            None => self.levels.as_ref().is_some_and(|games| games.is_cut_short),
        }
    }
}

/// How `--require never-loses` came out.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum NeverLoses {
    Met,
    Lost,
    /// The program lost no game, but the time ran out first.
    Undecided,
    NotTried,
}

/// A requirement of `[grading]`, and whether it has earned its points.
#[derive(Serialize)]
struct MarkedRequirement {
    requirement: String,
    points: f64,
    met: bool,
}

/// The result of `noughts check`.
#[derive(Serialize)]
pub struct CheckReport {
    pub passed: bool,
    game: String,
    /// `None` unless the program was built from source.
    source: Option<Layout>,
    conforms: bool,
    /// Whether the program lost none of the games that were played, where strength was measured.
    never_lost: Option<bool>,
    conformance: Conformance,
    strength: Option<Strength>,
    /// `None` unless `--require` or a mark names `never-loses`.
    required_never_loses: Option<NeverLoses>,
    required_scores: Vec<RequiredScore>,
    /// The points of the marks that are met. `None` without `[grading]`.
    mark: Option<f64>,
    marks: Vec<MarkedRequirement>,
    #[serde(skip)]
    setup: Setup,
    /// The requirements that decide whether the program passes.
    #[serde(skip)]
    deciding: Vec<Requirement>,
}

impl CheckReport {
    pub(super) fn new(
        config: &CheckConfig,
        source: Option<Layout>,
        conformance: Conformance,
        strength: Option<Strength>,
    ) -> CheckReport {
        let has_lost =
            |strength: &Strength| strength.total().losses > 0 || conformance.lost_game.is_some();
        let required_never_loses = config.must_never_lose().then(|| match &strength {
            None => NeverLoses::NotTried,
            Some(strength) if has_lost(strength) => NeverLoses::Lost,
            Some(strength) if strength.is_cut_short() => NeverLoses::Undecided,
            Some(_) => NeverLoses::Met,
        });
        let games = strength.as_ref().and_then(|strength| strength.levels.as_ref());
        let judge = |(level, percent)| {
            let played = games.and_then(|games| games.levels.iter().find(|it| it.level == level));
            RequiredScore::new(level, percent, played, config)
        };
        let required_scores: Vec<_> = config.required_scores().map(judge).collect();

        let is_met = |requirement: &Requirement| match requirement {
            Requirement::NeverLoses => required_never_loses == Some(NeverLoses::Met),
            Requirement::Score(..) => {
                required_scores.iter().any(|it| it.requirement == *requirement && it.met)
            }
        };
        let mark = |(requirement, points): &(Requirement, f64)| MarkedRequirement {
            requirement: requirement.to_string(),
            points: *points,
            met: is_met(requirement),
        };
        let marks: Vec<_> = config.marks.iter().map(mark).collect();
        let earned = marks.iter().filter(|mark| mark.met).fold(0.0, |sum, mark| sum + mark.points);

        let conforms = conformance.has_passed();
        CheckReport {
            passed: conforms && config.requirements.iter().all(is_met),
            game: config.terms.game.to_string(),
            source,
            conforms,
            never_lost: strength.as_ref().map(|strength| !has_lost(strength)),
            conformance,
            strength,
            required_never_loses,
            required_scores,
            mark: Some(rounded(earned)).filter(|_| !marks.is_empty()),
            marks,
            setup: config.terms.game.setup,
            deciding: config.requirements.clone(),
        }
    }

    fn write_mark(&self, mark: f64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = rounded(self.marks.iter().map(|mark| mark.points).sum());
        writeln!(f, "\nMark: {mark} of {most}")?;
        for MarkedRequirement { requirement, points, met } in &self.marks {
            write!(f, "  {} of {points} for {requirement}", if *met { *points } else { 0.0 })?;
            let score =
                self.required_scores.iter().find(|it| it.requirement.to_string() == *requirement);
            if let Some((score, percent)) =
                score.and_then(|score| Some((score, score.shown_percent()?)))
            {
                let doubt = if score.borderline { ", which is borderline" } else { "" };
                write!(f, ": it scored {percent} in {} games{doubt}", score.games)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    /// The scores that `--require` names.
    fn deciding_scores(&self) -> impl Iterator<Item = &RequiredScore> {
        self.required_scores.iter().filter(|score| self.deciding.contains(&score.requirement))
    }

    /// How `never-loses` came out, if `--require` names it.
    fn deciding_never_loses(&self) -> Option<NeverLoses> {
        self.required_never_loses.filter(|_| self.deciding.contains(&Requirement::NeverLoses))
    }

    fn write_never_loses(&self, outcome: NeverLoses, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.strength.as_ref().map(Strength::total).unwrap_or_default();
        let (games, losses) = (total.games(), total.losses);
        match (outcome, &self.conformance.lost_game) {
            (NeverLoses::Met, _) => writeln!(f, "  ok    never-loses: no loss in {games} games"),
            (NeverLoses::Lost, Some(command)) if losses == 0 => {
                writeln!(f, "  FAIL  never-loses: it lost a conformance game\n        {command}")
            }
            (NeverLoses::Lost, _) => {
                writeln!(f, "  FAIL  never-loses: it lost {losses} of {games} games")
            }
            (NeverLoses::Undecided, _) => {
                writeln!(f, "  FAIL  never-loses: undecided after {games} games. Raise --time")
            }
            (NeverLoses::NotTried, _) => writeln!(f, "  --    never-loses (not tried)"),
        }
    }

    /// The last line. It names a certain failure rather than a borderline failure.
    fn verdict(&self) -> String {
        let missed =
            self.deciding_scores().filter(|score| !score.met).min_by_key(|score| score.borderline);
        let miss = |score: &RequiredScore| {
            let RequiredScore { level, required_percent, .. } = score;
            let percent = score.shown_percent().unwrap_or_default();
            format!("it scored {percent} against {level}, and {required_percent}% is required")
        };
        let game = name_of(self.setup);
        let why = match (missed, self.deciding_never_loses()) {
            _ if self.conformance.has_failed(Rule::Builds) => "it cannot be built".into(),
            _ if !self.conforms => "it does not keep to the protocol".into(),
            (Some(score), _) if !score.borderline => miss(score),
            (_, Some(NeverLoses::Lost)) => "it was required never to lose".into(),
            (_, Some(NeverLoses::Undecided)) => {
                "the time ran out before it was shown never to lose".into()
            }
            (Some(score), _) => format!("{} (borderline)", miss(score)),
            _ if self.deciding_scores().any(|score| score.borderline) => {
                return format!("PASSED (borderline) on {game}");
            }
            _ => return format!("PASSED on {game}"),
        };
        format!("FAILED: {why}, on {game}")
    }
}

/// Sums of points such as 0.1 and 0.2 are shown without the error of binary fractions.
fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6
}

/// A game as people name it.
fn name_of(setup: Setup) -> String {
    let (size, k) = (setup.size(), setup.k());
    match setup.ruleset() {
        Ruleset::Ultimate => "ultimate".into(),
        Ruleset::Standard if setup == Setup::default() => size.to_string(),
        Ruleset::Standard => format!("{size}, {k} in a row"),
        Ruleset::Exact => format!("{size}, exactly {k} in a row"),
        Ruleset::Misere => format!("{size} misere, where {k} in a row loses"),
    }
}

impl fmt::Display for CheckReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Conformance, on {}", self.game)?;
        for finding in &self.conformance.findings {
            finding.fmt(f)?;
        }
        if let Some(Strength { walk, levels }) = &self.strength {
            writeln!(f, "\nStrength")?;
            walk.as_ref().map_or(Ok(()), |walk| walk.fmt(f))?;
            levels.as_ref().map_or(Ok(()), |levels| levels.fmt(f))?;
        }
        if !self.deciding.is_empty() {
            writeln!(f, "\nRequirements")?;
        }
        if let Some(outcome) = self.deciding_never_loses() {
            self.write_never_loses(outcome, f)?;
        }
        for score in self.deciding_scores() {
            score.fmt(f)?;
        }
        if let Some(mark) = self.mark {
            self.write_mark(mark, f)?;
        }
        writeln!(f, "\n{}", self.verdict())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RuleStatus::Failed { explanation, code, exchange, stderr, input, .. } = &self.status
        else {
            return match self.status {
                RuleStatus::NotTried => writeln!(f, "  --    {} (not tried)", self.rule),
                RuleStatus::NotApplicable => {
                    writeln!(f, "  --    {} (not in this dialect)", self.rule)
                }
                _ => writeln!(f, "  ok    {}", self.rule),
            };
        };
        let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
        writeln!(f, "  FAIL  {}{code}", self.rule)?;
        for line in explanation.lines() {
            writeln!(f, "        {line}")?;
        }
        for line in exchange {
            writeln!(f, "          {}", line.replace(char::is_control, " "))?;
        }
        let stderr = telling_lines(stderr.as_deref().unwrap_or_default(), SHOWN_STDERR_LINES);
        if !stderr.is_empty() {
            writeln!(f, "        From its standard error:")?;
        }
        for line in stderr {
            writeln!(f, "          {}", line.replace(char::is_control, " "))?;
        }
        if let Some(command) = input {
            writeln!(
                f,
                "        To debug it at that position, save its input, and run it with < position.txt:"
            )?;
            writeln!(f, "          {command} > position.txt")?;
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
            Coverage::Sampled if self.is_cut_short => writeln!(
                f,
                "  It varies its answers, and --time ran out after {games} of {} games: {score}.",
                2 * SAMPLED_GAMES
            ),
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

impl fmt::Display for LevelGames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for LevelScore { level, score, .. } in &self.levels {
            let percent = (100 * score.wins + 50 * score.draws) / score.games().max(1);
            writeln!(f, "  against {level:8}{percent:>4}%  {}", in_words(*score))?;
        }
        if self.is_cut_short {
            writeln!(f, "  Some levels had fewer games than planned, for lack of --time.")?;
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
