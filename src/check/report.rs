//! What the checker found, in plain words and as JSON.

use std::fmt;

use serde::Serialize;

use super::CheckConfig;
use super::conformance::{Conformance, Finding, Rule, RuleStatus};
use super::levels::{HOUSE_THINK, LevelGames, LevelScore, ReviewedLoss};
use super::marking::{MarkedRequirement, Marking};
use super::requirement::{RequiredScore, Requirement};
use super::walk::{Coverage, LostGame, Mistake, SAMPLED_GAMES, Walk};
use crate::failure::{Failure, FailureKind};
use crate::model::{Level, Score};
use crate::program::telling_lines;
use crate::project::Layout;
use crate::rules::{Ruleset, Setup};

/// How much of a program's standard error is shown beside a failure.
const SHOWN_STDERR_LINES: usize = 8;
const UNTRIED: &str = "not tried, because the bot failed a conformance test";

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

/// The result of `noughts check`.
#[derive(Serialize)]
pub struct CheckReport {
    pub passed: bool,
    game: String,
    /// `None` unless the program was built from source.
    pub source: Option<Layout>,
    conforms: bool,
    /// Whether the program lost none of the games that were played, where strength was measured.
    never_lost: Option<bool>,
    conformance: Conformance,
    strength: Option<Strength>,
    /// `None` unless `--require` or a mark names `never-loses`.
    required_never_loses: Option<NeverLoses>,
    required_scores: Vec<RequiredScore>,
    /// The points of the marks that are met. `None` without `[grading]`, or if this machine is at fault.
    pub mark: Option<f64>,
    pub marks: Marking,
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
            Some(_) if !conformance.has_passed() => NeverLoses::NotTried,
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
        let mark = |(requirement, points): &(Requirement, f64)| {
            let score = required_scores.iter().find(|it| it.requirement == *requirement);
            let (reason, borderline) = match (score, required_never_loses) {
                (Some(score), _) => (reason_for(score, games), score.is_doubtful),
                (None, Some(NeverLoses::Met)) => ("it lost no game".into(), false),
                (None, Some(NeverLoses::Lost)) => ("it lost a game".into(), false),
                (None, Some(NeverLoses::Undecided | NeverLoses::NotTried) | None) => {
                    (UNTRIED.into(), false)
                }
            };
            let (met, requirement) = (is_met(requirement), requirement.to_string());
            MarkedRequirement { requirement, points: *points, met, borderline, reason }
        };
        let marks = Marking(config.marks.iter().map(mark).collect());
        let is_machines_fault =
            conformance.failure.as_ref().is_some_and(Failure::is_machines_fault);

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
            mark: Some(marks.earned()).filter(|_| !marks.0.is_empty() && !is_machines_fault),
            marks,
            setup: config.terms.game.setup,
            deciding: config.requirements.clone(),
        }
    }

    /// The first rule that the program broke, or this machine's fault.
    pub fn failure(&self) -> Option<&Failure> {
        self.conformance.failure.as_ref()
    }

    /// Whether the program failed before it had finished one game.
    pub fn has_failed_at_once(&self) -> bool {
        self.conformance.has_failed_at_once()
    }

    /// Each level that was played, with the program's score and the number of games that it forfeited.
    pub fn scores(&self) -> impl Iterator<Item = (Level, Score, u32)> {
        let games = self.strength.iter().flat_map(|strength| &strength.levels);
        games.flat_map(|games| &games.levels).map(|it| (it.level, it.score, it.forfeits))
    }

    /// The part of the report that tells how the program kept to the protocol, and how it played.
    pub fn findings(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            writeln!(f, "Conformance, on {}", self.game)?;
            for finding in &self.conformance.findings {
                write!(f, "{finding}")?;
            }
            if let Some(Strength { walk, levels }) = &self.strength {
                writeln!(f, "\nStrength")?;
                walk.as_ref().map_or(Ok(()), |walk| write!(f, "{walk}"))?;
                levels.as_ref().map_or(Ok(()), |levels| write!(f, "{levels}"))?;
            }
            Ok(())
        })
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
            format!("the bot scored {percent} against {level}, but {required_percent}% is required")
        };
        let game = name_of(self.setup);
        let why = match (missed, self.deciding_never_loses()) {
            _ if self.failure().is_some_and(Failure::is_machines_fault) => {
                return "FAILED: this machine cannot build or run the bot".into();
            }
            _ if self.failure().is_some_and(|failure| failure.kind == FailureKind::Missing) => {
                return "FAILED: the program was not found, or could not be started".into();
            }
            _ if self.conformance.has_failed(Rule::Builds) => {
                return "FAILED: the bot cannot be built".into();
            }
            _ if !self.conforms && self.strength.is_some() => {
                "the bot passed the first tests and so gets a mark, but failed in a later game"
                    .into()
            }
            _ if !self.conforms => "the bot failed a conformance test".into(),
            (Some(score), _) if !score.borderline => miss(score),
            (_, Some(NeverLoses::Lost)) => {
                "the bot lost a game, but never-loses is required".into()
            }
            (_, Some(NeverLoses::Undecided)) => {
                "--time ran out before never-loses was decided".into()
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

/// Why a required score is met or missed.
fn reason_for(score: &RequiredScore, games: Option<&LevelGames>) -> String {
    let Some(percent) = score.shown_percent() else { return UNTRIED.into() };
    let mut levels = games.iter().flat_map(|games| &games.levels);
    let forfeits = match levels.find(|it| it.level.to_string() == score.level) {
        Some(LevelScore { forfeits: count @ 1.., .. }) => {
            format!(", and forfeited {count} of them")
        }
        _ => String::new(),
    };
    format!("it scored {percent} in {} games{forfeits}", score.games)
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
        write!(f, "{}", self.findings())?;
        if !self.deciding.is_empty() {
            writeln!(f, "\nRequirements")?;
        }
        if let Some(outcome) = self.deciding_never_loses() {
            self.write_never_loses(outcome, f)?;
        }
        for score in self.deciding_scores() {
            score.fmt(f)?;
        }
        if self.mark.is_some() {
            write!(f, "\n{}", self.marks)?;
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
            writeln!(f, "        From the bot's standard error:")?;
        }
        for line in stderr {
            writeln!(f, "          {}", line.replace(char::is_control, " "))?;
        }
        if let Some(command) = input {
            writeln!(
                f,
                "        To debug, save this position with the command below. Then give the file to the bot as its standard input."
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
            Coverage::Exhaustive => {
                writeln!(f, "  Against every possible series of moves, in {games} games: {score}.")
            }
            Coverage::Sampled if self.is_cut_short => writeln!(
                f,
                "  The bot varies its moves, and --time ran out after {games} of {} games: {score}.",
                2 * SAMPLED_GAMES
            ),
            Coverage::Sampled => {
                writeln!(f, "  The bot varies its moves, so {games} games were sampled: {score}.")
            }
            Coverage::OutOfTime => {
                writeln!(f, "  Only {games} games were sampled before --time ran out: {score}.")
            }
        }?;
        match (&self.shortest_loss, self.coverage) {
            (Some(loss), _) => loss.fmt(f),
            (None, Coverage::Exhaustive) => writeln!(
                f,
                "  The bot never loses. This is a proof if the bot always makes the same move in the same position."
            ),
            (None, _) => {
                writeln!(f, "  The bot lost none of these games, but a sample is not a proof.")
            }
        }?;
        match self.missed_win_count {
            0 => writeln!(f, "  The bot missed no forced win."),
            count => writeln!(
                f,
                "  The bot missed a forced win in {count} position{}, such as:",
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
        writeln!(f, "  The shortest game that the bot loses, as {}: {}", self.side, self.moves)?;
        for row in self.board.split('/') {
            writeln!(f, "     {}", row.replace("", " ").trim_end())?;
        }
        if let Some(Mistake { board, move_number, played, better }) = &self.thrown_away_by {
            writeln!(
                f,
                "  Move {move_number} lost the game: on {board} the bot played {played}, where {better} does not lose."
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
            writeln!(f, "  Some levels had fewer games than planned, because --time ran out.")?;
        }
        writeln!(
            f,
            "  The bot played X and O in turn. The level hard had {} ms for each move.",
            HOUSE_THINK.as_millis()
        )?;

        let Some(ReviewedLoss { level, side, command, turning_point, .. }) = &self.lost_game else {
            return Ok(());
        };
        writeln!(f, "\n  A game that the bot lost to {level}, as {side}:\n  {command}")?;
        for line in turning_point.as_ref().map(ToString::to_string).unwrap_or_default().lines() {
            writeln!(f, "{}", format!("  {line}").trim_end())?;
        }
        Ok(())
    }
}
