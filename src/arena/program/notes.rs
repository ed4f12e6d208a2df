//! What a program has said in one game, beside its moves.

const MAX_REMARK_LETTERS: usize = 200;

#[derive(Default)]
pub struct Notes {
    /// The last remark of each turn that had one, with the number of moves before that turn.
    pub remarks: Vec<(usize, String)>,
    /// Its last line since it was last asked for a move.
    pub last_line: Option<String>,
    /// The number of moves before the one that it owes.
    turn: Option<usize>,
}

impl Notes {
    pub(super) fn begin_turn(&mut self, moves_made: usize) {
        (self.turn, self.last_line) = (Some(moves_made), None);
    }

    pub(super) fn end_turn(&mut self) {
        self.turn = None;
    }

    pub(super) fn line(&mut self, line: &str) {
        self.last_line = Some(shortened(line));
    }

    pub(super) fn remark(&mut self, text: &str) {
        let Some(turn) = self.turn.filter(|_| !text.trim().is_empty()) else { return };
        self.remarks.pop_if(|(earlier, _)| *earlier == turn);
        self.remarks.push((turn, shortened(text.trim())));
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(MAX_REMARK_LETTERS).collect()
}
