//! Where a run's openings come from, and which one each round has.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use tokio::sync::mpsc;

use crate::lists::{table_file, text_file};
use crate::model::notation::parse_cells;
use crate::model::{GameOptions, TextError};
use crate::rules::{Cell, Setup};
use crate::tournament::{Openings, even_openings};

/// How many seeded openings are made before they are needed.
const MADE_AHEAD: usize = 16;

pub enum OpeningSource {
    Seeded(u64),
    /// Those of the seed's that favour neither side.
    Even(u64),
    /// One at least.
    Listed(Vec<Vec<Cell>>),
}

impl OpeningSource {
    /// Reads one opening from each line, as in `1,1;0,2`.
    pub fn read(path: &Path, game: &GameOptions) -> anyhow::Result<OpeningSource> {
        let text = text_file::read(path)?.replace("\r\n", "\n");
        let mut openings = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r'])) {
            let source =
                || format!("{}: line {number}, {:?}", path.display(), table_file::shown(line));
            let advice =
                |_| anyhow!("write an opening as 1,1;0,2, or put # before a line that is none");
            let opening = read_line(without_comment(line)).map_err(advice).with_context(source)?;
            if !opening.is_empty() {
                GameOptions { opening: opening.clone(), ..game.clone() }
                    .start()
                    .with_context(source)?;
                openings.push(opening);
            }
        }
        ensure!(
            !openings.is_empty(),
            "{} has no opening; write one on each line, as in 1,1;0,2",
            path.display()
        );
        Ok(OpeningSource::Listed(openings))
    }
}

/// A spreadsheet's `#REF!` or `#N/A` stands for a move that is lost, and so is no comment.
fn without_comment(line: &str) -> &str {
    let is_error = |rest: &str| {
        rest.trim_start_matches(|letter: char| letter.is_ascii_uppercase())
            .starts_with(['!', '/', '?'])
    };
    line.split_once('#').filter(|(_, rest)| !is_error(rest)).map_or(line, |(opening, _)| opening)
}

/// Rows and columns take turns, whatever a spreadsheet or a typist has put between them.
fn read_line(line: &str) -> Result<Vec<Cell>, TextError> {
    let is_gap = |letter: char| letter.is_whitespace() || ",;\"'()[]".contains(letter);
    let numbers: Vec<_> = line.split(is_gap).filter(|word| !word.is_empty()).collect();
    parse_cells(&numbers.chunks(2).map(|cell| cell.join(",")).collect::<Vec<_>>().join(";"))
}

/// The openings in order, starting over when they run out.
pub struct OpeningSupply {
    made: Vec<Vec<Cell>>,
    /// Judging one takes a search, which must not hold up the games, and so has a thread.
    more: Option<mpsc::Receiver<Vec<Cell>>>,
    /// Those of the games on disk, which the rest of their rounds must share.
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

    pub fn keep(&mut self, index: usize, opening: &[Cell]) {
        self.stored.entry(index).or_insert_with(|| opening.to_vec());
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
