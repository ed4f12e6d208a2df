//! A position as the network sees it, from the side of one player.

use crate::rules::Mark;
use crate::rules::ultimate::{Ultimate, finishers};

/// Four sets of nine places: the viewer's marks, the other's, and where each would win the board.
pub const PER_PLACE: usize = 4 * 9;
const WON: u64 = 1 << PER_PLACE;
const LOST: u64 = WON << 1;
const FULL: u64 = WON << 2;
/// Winning this board would win the game, for the viewer or for the other.
const DECISIVE: u64 = WON << 3;
const DECISIVE_FOR_OTHER: u64 = WON << 4;
pub const PER_BOARD: usize = PER_PLACE + 5;

/// A head for each small board that may be the only one in play, and one for a free choice.
pub const FREE_CHOICE: usize = 9;
pub const HEADS_PER_RULE: usize = 10;
/// With and without the tie-break.
pub const HEADS: usize = 2 * HEADS_PER_RULE;

/// The features of one small board, a bit each.
#[inline]
pub fn of_board(position: &Ultimate, viewer: Mark, board: usize) -> u64 {
    let [own_boards, other_boards] = [position.won(viewer), position.won(viewer.opponent())];
    let has = |boards: u16| u64::from(boards >> board & 1);
    if has(position.closed()) == 1 {
        let is_full = 1 - has(own_boards | other_boards);
        return has(own_boards) * WON + has(other_boards) * LOST + is_full * FULL;
    }

    let (own, other) = (position.marks(viewer, board), position.marks(viewer.opponent(), board));
    u64::from(own)
        | u64::from(other) << 9
        | u64::from(finishers(own) & !other) << 18
        | u64::from(finishers(other) & !own) << 27
        | (has(finishers(own_boards)) * DECISIVE)
        | (has(finishers(other_boards)) * DECISIVE_FOR_OTHER)
}

/// Which of the network's heads judges the position.
#[inline]
pub fn head(position: &Ultimate) -> usize {
    let in_play = position.in_play();
    let board =
        if in_play.is_power_of_two() { in_play.trailing_zeros() as usize } else { FREE_CHOICE };
    usize::from(position.has_boards_tiebreak()) * HEADS_PER_RULE + board
}
