//! Reviews a game within a time, on threads, and reports on it. The module `ai` scores the moves.

mod report;
mod text;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use self::report::{ReviewReport, TurningPoint, command_for};
use crate::ai::{self, BestMove, Searcher, Study, Worth};
use crate::model::{Ending, GameRecord, Name};
use crate::rules::{Cell, Game, MoveError};

/// A game to be reviewed.
pub struct Subject {
    /// The whole game, from the empty board.
    pub game: Game,
    /// How many of the first moves were an opening that the players were given.
    pub given: usize,
    /// The players' names, with X first.
    pub names: Option<[Name; 2]>,
    pub ending: Option<Ending>,
}

pub struct Effort {
    /// The time for the whole review, summed over its threads.
    pub time: Duration,
    pub threads: usize,
    /// Starts a stopwatch, which measures that time.
    pub stopwatch: fn() -> Box<dyn Fn() -> Duration>,
}

impl Subject {
    pub fn of_game(game: Game, given: usize) -> Subject {
        Subject { ending: game.outcome().map(Ending::from), game, given, names: None }
    }

    pub fn of_record(record: &GameRecord, given: usize) -> Result<Subject, MoveError> {
        let game = Game::replay(record.heading.setup, &record.moves)?;
        Ok(Subject {
            game,
            given,
            names: Some(record.heading.names.clone()),
            ending: Some(record.ending),
        })
    }
}

impl Effort {
    /// An effort that lasts about this long, and uses every core.
    pub fn lasting(time: Duration) -> Effort {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let stopwatch = || -> Box<dyn Fn() -> Duration> {
            let began = Instant::now();
            Box::new(move || began.elapsed())
        };
        Effort { time: time * threads as u32, threads, stopwatch }
    }
}

/// A first look at every position finds the easy proofs, most of the time then goes to the rest, and
/// what is left to the few that matter most.
pub fn review(subject: &Subject, effort: &Effort) -> ReviewReport {
    let loser = subject.ending.and_then(Ending::loser);
    let mut study = Study::new(&subject.game, subject.given, loser);
    let mut searchers: Vec<Searcher> = (0..effort.threads).map(|_| Searcher::default()).collect();
    let mut round = |study: &mut Study, positions: Vec<usize>, share: f64| {
        let time = effort.time.mul_f64(share);
        for (index, found) in search_all(study, positions, time, &mut searchers, effort) {
            study.note(index, found);
        }
    };

    let all = study.open_positions();
    round(&mut study, all, 0.1);
    let unproven = study.unproven_positions();
    let few = unproven.len().div_ceil(6);
    round(&mut study, unproven, 0.55);
    let doubtful = study.doubtful_positions().into_iter().take(few).collect();
    round(&mut study, doubtful, 0.35);
    ReviewReport::new(subject, &study.review())
}

/// How a move compares with the best move in its position. The scores are the mover's.
#[derive(Clone, Copy)]
pub struct MoveVerdict {
    pub score: f64,
    pub best: Cell,
    pub best_score: f64,
    /// Whether the move is proven to be worse, or is estimated to cost as much as a mistake.
    pub is_worse: bool,
}

impl ReviewReport {
    /// Judges any move in a position of the reviewed game. A move that has no score yet is looked at for `time`.
    pub fn judge(&self, position: &Game, cell: Cell, time: Duration) -> Option<MoveVerdict> {
        let budget = || {
            let began = Instant::now();
            move || ai::share_of(time, began.elapsed())
        };
        let rate = |worth: Worth| (worth.score(), worth.proven().is_some());
        let row = self.moves.get(position.moves().len());
        let (best, (best_score, is_best_proven)) = match row {
            Some(row) => (row.best, (row.best_score, row.best_proven)),
            None => {
                let best = Searcher::default().best_move_but(position, None, &budget())?;
                (best.cell, rate(best.worth))
            }
        };
        let (score, is_proven) = match row {
            _ if cell == best => (best_score, is_best_proven),
            Some(row) if row.cell == cell => (row.score, row.score_proven),
            _ => rate(Searcher::default().worth_of_move(position, cell, &budget())?),
        };
        let cost = best_score - score;
        let is_worse =
            if is_proven && is_best_proven { cost > 0.0 } else { cost >= ai::MISTAKE_COST };
        Some(MoveVerdict { score, best, best_score, is_worse })
    }
}

/// Searches the last position first, since time that a quick proof leaves over goes to the rest.
fn search_all(
    study: &Study,
    mut positions: Vec<usize>,
    time: Duration,
    searchers: &mut [Searcher],
    effort: &Effort,
) -> Vec<(usize, Option<BestMove>)> {
    positions.sort_unstable();
    // No one search may outlast the round, however few there are.
    let longest = time / effort.threads as u32;
    let queue = Mutex::new((positions, time));
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let take_next = || {
        let (positions, time_left) = &mut *queue();
        let allowed = time_left.checked_div(positions.len() as u32)?.min(longest);
        *time_left -= allowed;
        Some((positions.pop()?, allowed))
    };
    let work = |searcher: &mut Searcher| {
        let mut findings = Vec::new();
        while let Some((index, allowed)) = take_next() {
            let spent = (effort.stopwatch)();
            findings
                .push((index, study.search(index, searcher, &|| ai::share_of(allowed, spent()))));
            queue().1 += allowed.saturating_sub(spent());
        }
        findings
    };

    let Some((own, others)) = searchers.split_first_mut() else { return Vec::new() };
    std::thread::scope(|scope| {
        // A thread that the system refuses leaves its part to the others.
        let start =
            |searcher| std::thread::Builder::new().spawn_scoped(scope, || work(searcher)).ok();
        let helpers: Vec<_> = others.iter_mut().filter_map(start).collect();
        let mut findings = work(own);
        for helper in helpers {
            findings.extend(helper.join().expect("a search does not panic"));
        }
        findings
    })
}
