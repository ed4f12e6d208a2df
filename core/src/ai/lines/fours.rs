//! Wins in which every move is a four, so that the opponent never has a choice.

use super::field::Field;
use super::shape::Threat;
use crate::ai::Budget;

const NODES_BETWEEN_LOOKS_AT_THE_TIME: u32 = 64;

/// The search has spent its budget.
pub struct OutOfTime;

/// Counts the positions that a search visits, and stops it in time.
pub struct NodeMeter<'a> {
    budget: Budget<'a>,
    nodes: u32,
}

impl NodeMeter<'_> {
    pub fn new(budget: Budget<'_>) -> NodeMeter<'_> {
        NodeMeter { budget, nodes: 0 }
    }

    #[inline]
    pub fn count_node(&mut self) -> Result<(), OutOfTime> {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_BETWEEN_LOOKS_AT_THE_TIME) && (self.budget)() >= 1.0 {
            return Err(OutOfTime);
        }
        Ok(())
    }
}

/// The first move of such a win in up to `most` fours, each within reach of the `last`.
pub fn find_win(
    field: &mut Field,
    meter: &mut NodeMeter,
    most: u32,
    last: Option<usize>,
) -> Result<Option<usize>, OutOfTime> {
    let (me, them) = (field.mover, field.mover.opponent());
    if let Some(cell) = field.find(me, Threat::Five) {
        return Ok(Some(cell));
    }
    let must_block = field.count(them, Threat::Five);
    if must_block > 1 || most == 0 {
        return Ok(None);
    }

    for threat in [Threat::Unstoppable, Threat::FourAndThree, Threat::Four] {
        if field.count(me, threat) == 0 {
            continue;
        }
        for cell in field.threatening(me) {
            let is_allowed = must_block == 0 || field.threat(them, cell) == Threat::Five;
            let follows =
                threat > Threat::Four || last.is_none_or(|last| field.are_in_reach(last, cell));
            if field.threat(me, cell) == threat
                && is_allowed
                && follows
                && (threat == Threat::Unstoppable || wins_by(field, meter, cell, most - 1)?)
            {
                return Ok(Some(cell));
            }
        }
    }
    Ok(None)
}

/// Whether the four on `cell`, once blocked, leads to a win in up to `most` more.
fn wins_by(
    field: &mut Field,
    meter: &mut NodeMeter,
    cell: usize,
    most: u32,
) -> Result<bool, OutOfTime> {
    meter.count_node()?;
    let me = field.mover;
    field.play(cell);
    let mut rest = Ok(None);
    if let Some(block) = field.find(me, Threat::Five) {
        field.play(block);
        rest = find_win(field, meter, most, Some(cell));
        field.undo();
    }
    field.undo();
    Ok(rest?.is_some())
}
