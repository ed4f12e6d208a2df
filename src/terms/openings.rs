//! Where openings come from, and which opening each round has.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, ensure};
use tokio::sync::mpsc;

use crate::lists::{table_file, text_file};
use crate::model::GameOptions;
use crate::model::notation::{move_words, parse_moves};
use crate::rules::{Cell, Setup};
use crate::tournament::{Openings, even_openings};

/// How many seeded openings are made before they are needed.
const MADE_AHEAD: usize = 16;

/// Where the openings come from.
#[derive(Clone)]
pub enum OpeningSource {
    Seeded(u64),
    /// Only the seeded openings that favour neither side.
    Even(u64),
    /// At least one opening, which may be the empty board.
    Listed(Vec<Vec<Cell>>),
}

impl OpeningSource {
    /// Whether some game starts from another position than the empty board.
    pub fn is_series(&self) -> bool {
        match self {
            OpeningSource::Seeded(_) | OpeningSource::Even(_) => true,
            OpeningSource::Listed(openings) => openings.iter().any(|moves| !moves.is_empty()),
        }
    }

    /// Reads one opening from each line, as in `1,1;0,2` or `5;3`.
    pub fn read(path: &Path, game: &GameOptions) -> anyhow::Result<OpeningSource> {
        let mut openings = Vec::new();
        for (number, line) in (1..).zip(text_file::read(path)?.lines()) {
            let opening = read_line(line, game).with_context(|| {
                format!("{}: line {number}, {:?}", path.display(), table_file::shown(line))
            })?;
            if !opening.is_empty() {
                openings.push(opening);
            }
        }
        ensure!(
            !openings.is_empty(),
            "{} has no openings. Write one opening on each line, as in 1,1;0,2",
            path.display()
        );
        Ok(OpeningSource::Listed(openings))
    }
}

/// The legal opening on this line, which is empty if the line has only a comment.
fn read_line(line: &str, game: &GameOptions) -> anyhow::Result<Vec<Cell>> {
    let (moves, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
    ensure!(
        !table_file::starts_with_error_value(comment),
        "this line has a spreadsheet's error value in place of a move. Fill in the move"
    );
    ensure!(
        !moves.contains(char::is_alphabetic),
        "this line is not an opening. Write an opening as 1,1;0,2, or put # before a comment"
    );
    let opening = parse_moves(moves, game.setup.size())?;
    ensure!(
        !is_ambiguous(moves, game),
        "these numbers could be cell numbers, or rows and columns. \
         Write each move as a row, a comma and a column, as in 1,1;0,2"
    );
    game.with_opening(&opening).start()?;
    Ok(opening)
}

/// Whether a line has cell numbers that may be rows and columns which a spreadsheet has split up,
/// as in `1,2;2;1`, `1;"2;2";1` or `7;8;6;5`.
fn is_ambiguous(moves: &str, game: &GameOptions) -> bool {
    let counts: Vec<usize> = moves.split(';').map(|part| move_words(part).len()).collect();
    let has_digit = |text: &&str| text.contains(|letter: char| letter.is_ascii_digit());
    let has_quoted_list = moves.split('"').skip(1).step_by(2).any(|quoted| quoted.contains(';'));
    let is_split = has_quoted_list && moves.split('"').filter(has_digit).count() > 1;
    let size = game.setup.size();
    let fits_as_pairs = parse_moves(&moves.replace(';', ","), size)
        .is_ok_and(|cells| cells.len() > 1 && cells.iter().all(|&cell| size.contains(cell)));
    counts.contains(&1) && (is_split || fits_as_pairs || counts.iter().any(|&count| count > 1))
}

/// The openings in order, starting over when they run out.
pub struct OpeningSupply {
    made: Vec<Vec<Cell>>,
    /// Judging an opening takes a search, which has a thread so that it holds up no game.
    more: Option<mpsc::Receiver<Vec<Cell>>>,
    /// The openings of the games on disk, which the rest of their rounds must share.
    stored: HashMap<usize, Vec<Cell>>,
}

fn made_ahead(
    mut openings: impl Iterator<Item = Vec<Cell>> + Send + 'static,
) -> std::io::Result<mpsc::Receiver<Vec<Cell>>> {
    let (sender, receiver) = mpsc::channel(MADE_AHEAD);
    let make = move || openings.try_for_each(|opening| sender.blocking_send(opening));
    std::thread::Builder::new().name("openings".into()).spawn(make)?;
    Ok(receiver)
}

impl OpeningSupply {
    /// Starts to make the openings of `source`.
    pub fn new(source: &OpeningSource, setup: Setup) -> std::io::Result<OpeningSupply> {
        let (made, more) = match *source {
            OpeningSource::Listed(ref openings) => (openings.clone(), None),
            OpeningSource::Seeded(seed) => {
                (Vec::new(), Some(made_ahead(Openings::new(setup, seed))?))
            }
            OpeningSource::Even(seed) => {
                (Vec::new(), Some(made_ahead(even_openings(Openings::new(setup, seed)))?))
            }
        };
        Ok(OpeningSupply { made, more, stored: HashMap::new() })
    }

    /// Notes the opening of a game on disk.
    pub fn keep(&mut self, index: usize, opening: &[Cell]) {
        self.stored.entry(index).or_insert_with(|| opening.to_vec());
    }

    /// Whether the stored games have the first opening again at `index`.
    pub fn repeats_first(&self, index: usize) -> bool {
        self.stored.get(&index).is_some_and(|opening| self.stored.get(&0) == Some(opening))
    }

    /// Whether the source has what the stored games began with, among its first `count` openings.
    pub async fn agrees_up_to(&mut self, count: usize) -> bool {
        for index in self.stored.keys().copied().filter(|&index| index < count).collect::<Vec<_>>()
        {
            if self.own(index).await != self.stored[&index] {
                return false;
            }
        }
        true
    }

    /// The opening with this number, from 0.
    pub async fn get(&mut self, index: usize) -> Vec<Cell> {
        match self.stored.get(&index) {
            Some(opening) => opening.clone(),
            None => self.own(index).await,
        }
    }

    async fn own(&mut self, index: usize) -> Vec<Cell> {
        while self.made.len() <= index
            && let Some(more) = &mut self.more
            && let Some(opening) = more.recv().await
        {
            self.made.push(opening);
        }
        index.checked_rem(self.made.len()).map(|index| self.made[index].clone()).unwrap_or_default()
    }
}
