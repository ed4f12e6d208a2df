//! k in a row on a large board: alpha-beta that follows likely moves far and unlikely ones briefly.

mod alpha_beta;
pub mod field;
mod fours;
pub mod network;
mod rule_of_thumb;
pub mod shape;
mod table;

use std::sync::LazyLock;

use rand::Rng;

use self::alpha_beta::Search;
use self::field::Field;
use self::fours::NodeMeter;
pub use self::network::LinesNetwork;
use self::shape::Threat;
pub use self::table::SearchMemory;
use super::advice::{BestMove, Value, Worth};
use super::{Budget, weights};
use crate::rules::{Cell, Game};

/// How many fours in a row are tried before any other search.
const ROOT_FOURS: u32 = 20;

/// The network for lines of this length. `noughts train lines` makes the file of the learned one.
pub fn network_for(k: u8) -> &'static LinesNetwork {
    static LEARNED: LazyLock<LinesNetwork> =
        LazyLock::new(|| LinesNetwork::new(&weights::decode(include_bytes!("network.bin")), 5));
    static FOR_LONG_LINES: LazyLock<LinesNetwork> =
        LazyLock::new(|| LinesNetwork::new(&rule_of_thumb::weights(), 6));
    if k <= 5 { &LEARNED } else { &FOR_LONG_LINES }
}

/// The best move but `excluded`, if there is one.
pub fn search(
    network: &LinesNetwork,
    table: &mut SearchMemory,
    game: &Game,
    excluded: Option<Cell>,
    budget: Budget,
    rng: &mut impl Rng,
) -> Option<BestMove> {
    let size = game.setup().size();
    let mut field = Field::new(network, game, game.next_player()?);
    let excluded = excluded.map(|cell| size.index_of(cell));

    let third = || budget() * 3.0;
    if let Ok(Some(cell)) =
        fours::find_win(&mut field, &mut NodeMeter::new(&third), ROOT_FOURS, None)
        && Some(cell) != excluded
    {
        return Some(BestMove { cell: size.cell_at(cell), worth: Worth::Proven(Value::Win) });
    }
    table.prepare_for(game.setup());
    let (cell, worth) =
        Search::new(field, table, NodeMeter::new(budget)).best_move(size, excluded, rng)?;
    // The network sees no edge that is far away, so it cannot tell the centre from the cells round it.
    if game.moves().is_empty() && excluded.is_none() && worth.proven().is_none() {
        return Some(BestMove { cell: Cell::new(size.rows() / 2, size.cols() / 2), worth });
    }
    Some(BestMove { cell: size.cell_at(cell), worth })
}

/// A win by fours for the player to move, or a loss to two at once.
pub fn proof_by_fours(game: &Game, budget: Budget) -> Option<Value> {
    let mut field = Field::new(network_for(game.setup().k()), game, game.next_player()?);
    if let Ok(Some(_)) = fours::find_win(&mut field, &mut NodeMeter::new(budget), ROOT_FOURS, None)
    {
        return Some(Value::Win);
    }
    (field.count(field.mover.opponent(), Threat::Five) > 1).then_some(Value::Loss)
}
