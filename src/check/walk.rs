//! Strength on 3x3: every line of play that an opponent can choose.

use std::collections::{HashMap, HashSet};

use rand::seq::IteratorRandom;
use serde::Serialize;
use tokio::time::Instant;

use super::Examinee;
use crate::ai::{self, Solver, Value};
use crate::model::Score;
use crate::model::notation::CellList;
use crate::program::{Opponent, Played, RelayError};
use crate::protocol::Standpoint;
use crate::rules::{Board, Cell, Game, Mark};

/// How many games per side are sampled of a program that varies its answers.
pub const SAMPLED_GAMES: usize = 1000;
const SHOWN_MISSES: usize = 3;

/// How much of the game was walked.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    Exhaustive,
    /// The program answered one position in two ways.
    Sampled,
    /// The time ran out on a program that had not varied its answers.
    OutOfTime,
}

/// A move that was worse than the best.
#[derive(Clone, Serialize)]
pub struct Mistake {
    pub board: String,
    /// The move's number, counted from 1 over both players.
    pub move_number: usize,
    pub played: String,
    pub better: String,
}

/// A game that the program loses.
#[derive(Serialize)]
pub struct LostGame {
    pub side: String,
    pub moves: String,
    pub board: String,
    /// `None` if the game was lost from the start, or was resigned.
    pub thrown_away_by: Option<Mistake>,
    #[serde(skip)]
    length: usize,
}

/// What the walk has found.
#[derive(Serialize)]
pub struct Walk {
    pub coverage: Coverage,
    #[serde(flatten)]
    pub score: Score,
    pub shortest_loss: Option<LostGame>,
    /// The positions with a forced win in which the program let it go.
    pub missed_win_count: usize,
    pub missed_wins: Vec<Mistake>,
    /// Whether the time ran out before the walk or the sample was complete.
    #[serde(skip)]
    pub is_cut_short: bool,
    #[serde(skip)]
    answers: HashMap<Board, Vec<Cell>>,
}

/// How far the games with the program on one side have come.
struct Side {
    mark: Mark,
    tree: Tree,
    is_walked: bool,
    games: usize,
    samples: usize,
}

/// Walks every line of play, or samples both sides once the program is seen to vary its answers.
pub(super) async fn explore(examinee: &mut Examinee<'_>) -> Result<Walk, RelayError> {
    let config = examinee.config;
    let mut walk = Walk {
        coverage: Coverage::Exhaustive,
        score: Default::default(),
        shortest_loss: None,
        missed_win_count: 0,
        missed_wins: Vec::new(),
        is_cut_short: false,
        answers: HashMap::new(),
    };
    let (deadline, rng) = (config.deadline(config.time), &mut ai::rng(config.terms.seed));
    let samples = config.games.filter(|_| deadline.is_none()).unwrap_or(SAMPLED_GAMES);
    // Starting a process for each game is slow, so such a bot reaches each position by only one path.
    let merges_paths = config.program.dialect.starts_for_each_game();
    let mut sides = Mark::BOTH.map(|mark| Side {
        mark,
        tree: Tree { merges_paths, ..Tree::default() },
        is_walked: false,
        games: 0,
        samples: 0,
    });
    loop {
        let is_sampling = walk.coverage == Coverage::Sampled;
        let unfinished = sides
            .iter_mut()
            .filter(|side| if is_sampling { side.samples < samples } else { !side.is_walked });
        // The sides take turns, so that both have been played when the time is up.
        let Some(side) = unfinished.min_by_key(|side| side.games) else { break };
        if side.games > 0 && deadline.is_some_and(|deadline| Instant::now() > deadline) {
            walk.is_cut_short = true;
            walk.coverage = if is_sampling { Coverage::Sampled } else { Coverage::OutOfTime };
            break;
        }

        // Every other sample takes a forced win, so that a loss is not left to chance.
        let takes_wins = side.samples.is_multiple_of(2);
        let choose = &mut |game: &Game| {
            if !is_sampling {
                return side.tree.choose(game);
            }
            winning_move(game).filter(|_| takes_wins).or_else(|| game.legal_moves().choose(rng))
        };
        let played = examinee.play(side.mark, None, Opponent::scripted(choose)).await?;
        walk.study(&played, side.mark);
        side.games += 1;
        if is_sampling {
            side.samples += 1;
        } else {
            side.is_walked = side.tree.finish_path();
        }
    }
    walk.missed_win_count = walk.missed_wins.len();
    walk.missed_wins.sort_by_key(|miss| std::cmp::Reverse(miss.move_number));
    walk.missed_wins.truncate(SHOWN_MISSES);
    Ok(walk)
}

fn winning_move(game: &Game) -> Option<Cell> {
    let advice = Solver::new(game, &|| 0.0)?.best_move(&mut ai::rng(0))?;
    if advice.worth.proven() == Some(Value::Win) { Some(advice.cell) } else { None }
}

/// If `cell` is worse than the best move: the best move's value, the value of `cell`, and the mistake.
fn mistake_in(game: &Game, cell: Cell) -> Option<(Value, Value, Mistake)> {
    let mut solver = Solver::new(game, &|| 0.0)?;
    let (best, value) = (solver.best_move(&mut ai::rng(0))?, solver.value_of_move(cell)?);
    if Some(value) >= best.worth.proven() {
        return None;
    }
    let mistake = Mistake {
        board: game.board().to_string(),
        move_number: game.moves().len() + 1,
        played: cell.to_string(),
        better: best.cell.to_string(),
    };
    Some((best.worth.proven()?, value, mistake))
}

impl Walk {
    fn study(&mut self, played: &Played, side: Mark) {
        played.count_in(&mut self.score);
        let game = &played.game;
        let (moves, mut last_blunder) = (game.moves(), None);
        for ply in played.start.moves.len()..moves.len() {
            let before = Game::replay(played.start.setup, &moves[..ply]).unwrap_or_default();
            if before.next_player() != Some(side) {
                continue;
            }
            let answers = self.answers.entry(before.board().clone()).or_default();
            if !answers.contains(&moves[ply]) {
                answers.push(moves[ply]);
            }
            if answers.len() > 1 {
                self.coverage = Coverage::Sampled;
            }

            let Some((best, value, mistake)) = mistake_in(&before, moves[ply]) else { continue };
            if best == Value::Win && self.missed_wins.iter().all(|miss| miss.board != mistake.board)
            {
                self.missed_wins.push(mistake.clone());
            }
            if value == Value::Loss {
                last_blunder = Some(mistake);
            }
        }
        if played.result.you == Standpoint::Loss
            && self.shortest_loss.as_ref().is_none_or(|loss| moves.len() < loss.length)
        {
            self.shortest_loss = Some(LostGame {
                side: side.to_string(),
                moves: CellList(moves).to_string(),
                board: game.board().to_string(),
                thrown_away_by: last_blunder,
                length: moves.len(),
            });
        }
    }
}

/// The opponent's choices, depth first, over as many games as it takes.
#[derive(Default)]
struct Tree {
    merges_paths: bool,
    /// At each choice of the path being walked, the moves still to try. The last of them is current.
    path: Vec<Vec<Cell>>,
    depth: usize,
    seen: HashSet<Board>,
}

impl Tree {
    fn choose(&mut self, game: &Game) -> Option<Cell> {
        if self.depth == self.path.len() {
            let is_new = !self.merges_paths || self.seen.insert(game.board().clone());
            self.path.push(game.legal_moves().take(if is_new { usize::MAX } else { 1 }).collect());
        }
        self.depth += 1;
        // A program that has varied its answers may have taken the cell.
        self.path[self.depth - 1]
            .last()
            .copied()
            .filter(|&cell| game.is_legal(cell))
            .or(game.legal_moves().next())
    }

    /// Moves on to the next path, and tells whether every path has been walked.
    fn finish_path(&mut self) -> bool {
        self.path.truncate(std::mem::take(&mut self.depth));
        while let Some(moves) = self.path.last_mut() {
            moves.pop();
            if !moves.is_empty() {
                break;
            }
            self.path.pop();
        }
        self.path.is_empty()
    }
}
