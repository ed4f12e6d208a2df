//! What a match says of its first player, as text and as JSON.

use std::fmt;

use serde::Serialize;

use super::standings::{EntryRow, TournamentReport};
use crate::model::Name;
use crate::runner::Run;
use crate::tournament::{MatchVerdict, Pairs, Sprt};

/// The score, the lead and any test, in one line.
pub struct RunningScore<'a>(pub &'a Pairs);

impl fmt::Display for RunningScore<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (score, lead) = (100.0 * self.0.score(), self.0.lead());
        let (elo, chance) = (lead.elo.round() as i64, 100.0 * lead.chance_stronger);
        write!(f, "{score:.1}%, Elo {elo:+} ± {:.0}, {chance:.0}% likely stronger", lead.margin)?;
        match self.0.llr() {
            Some(llr) => write!(f, ", LLR {llr:+.2} (the test ends at ±{:.2})", Sprt::bound()),
            None => Ok(()),
        }
    }
}

/// The result of `noughts match`.
#[derive(Serialize)]
pub struct MatchReport<'a> {
    pub verdict: MatchVerdict,
    finished: bool,
    new: &'a Name,
    old: &'a Name,
    game: &'a str,
    /// The games of the pairs that count.
    games: usize,
    pairs: [u32; 5],
    distinct_pairs: usize,
    score: f64,
    elo: f64,
    elo_margin: f64,
    chance_stronger: f64,
    llr: Option<f64>,
    sprt: Option<[f64; 2]>,
    /// The standings over every game that was played.
    standings: &'a [EntryRow],
    #[serde(skip)]
    source: (&'a Pairs, &'a TournamentReport),
}

fn rounded(value: f64, digits: i32) -> f64 {
    (value * 10f64.powi(digits)).round() / 10f64.powi(digits) + 0.0
}

impl<'a> MatchReport<'a> {
    /// `None` unless the run is a match in which both sides could play.
    pub fn new(Run { tally, .. }: &'a Run, table: &'a TournamentReport) -> Option<Self> {
        let pairs = tally.pairs.as_ref().filter(|_| tally.players().len() == 2)?;
        let (lead, [new, old]) = (pairs.lead(), [0, 1].map(|entry| &tally.entries[entry].name));
        Some(MatchReport {
            verdict: pairs.verdict(),
            finished: table.finished,
            new,
            old,
            game: &table.game,
            games: 2 * pairs.count(),
            pairs: pairs.counts(),
            distinct_pairs: pairs.distinct(),
            score: rounded(pairs.score(), 4),
            elo: rounded(lead.elo, 1),
            elo_margin: rounded(lead.margin, 1),
            chance_stronger: rounded(lead.chance_stronger, 4),
            llr: pairs.llr().map(|llr| rounded(llr, 3)),
            sprt: pairs.test().map(|test| [test.elo0, test.elo1]),
            standings: &table.standings,
            source: (pairs, table),
        })
    }

    fn conclusion(&self) -> String {
        let MatchReport { new, old, games, .. } = self;
        let is_repetitive = self.source.0.only_repeats() || 8 * self.distinct_pairs < self.games;
        match (self.verdict, self.sprt) {
            (MatchVerdict::Stronger, Some([elo0, _])) if elo0 < 0.0 => {
                format!("{new} is stronger than {old}, or weaker by less than {} Elo.", -elo0)
            }
            (MatchVerdict::Stronger, _) => format!("{new} is stronger than {old}."),
            (MatchVerdict::NotStronger, Some([_, elo1])) if elo1 > 0.0 => {
                format!("{new} is not stronger than {old} by {elo1} Elo or more.")
            }
            (MatchVerdict::NotStronger, _) => {
                format!("{new} is not stronger than {old}: it is weaker.")
            }
            (MatchVerdict::Undecided, _) if is_repetitive => {
                format!(
                    "Undecided: {new} and {old} keep repeating the same games. Give them more openings or some randomness."
                )
            }
            (MatchVerdict::Undecided, _) if *games == 0 => {
                "Undecided: the first pair of games did not finish, so there is no result yet."
                    .into()
            }
            (MatchVerdict::Undecided, _) => {
                format!(
                    "Undecided: {games} games are not enough to show whether {new} or {old} is stronger."
                )
            }
        }
    }
}

impl fmt::Display for MatchReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MatchReport { new, old, game, games, distinct_pairs, source: (pairs, table), .. } =
            self;
        let so_far = if self.finished { "" } else { "So far: " };
        writeln!(f, "{so_far}{new} against {old}, {games} games on {game}\n")?;
        writeln!(f, "{new} scores {}", RunningScore(pairs))?;
        let [none, half, one, most, both] = self.pairs;
        writeln!(
            f,
            "Pairs of games: {new} won {}, drew {one} and lost {}",
            most + both,
            none + half
        )?;
        writeln!(f, "  2-0: {both}, 1½-½: {most}, 1-1: {one}, ½-1½: {half}, 0-2: {none}")?;
        if *distinct_pairs < pairs.count() {
            let repeats = pairs.count() - distinct_pairs;
            writeln!(
                f,
                "Pairs that repeat an earlier pair, and so add no evidence: {repeats} of {}",
                pairs.count()
            )?;
        }
        table.write_move_times(f)?;
        table.write_forfeits(f)?;
        writeln!(f, "\n{}", self.conclusion())
    }
}
