//! What a program has said in one game, beside its moves.

const MAX_REMARK_LETTERS: usize = 200;

/// What a program has said since its notes were last taken.
#[derive(Default)]
pub struct Notes {
    /// The last remark of each turn that had one, with the number of moves before that turn.
    pub remarks: Vec<(usize, String)>,
    /// The program's last line since it was last asked for a move.
    pub last_line: Option<String>,
    /// The first line that was ignored under `--lenient`.
    pub passed_over: Option<String>,
    /// The end of the program's standard error.
    pub stderr: String,
    /// The last lines that the program read (`<`) and wrote (`>`).
    pub exchange: Vec<String>,
    /// While the program owes a move, the number of moves before it.
    pub(super) turn: Option<usize>,
}

impl Notes {
    pub(super) fn line(&mut self, line: &str) {
        self.last_line = Some(shortened(line));
    }

    pub(super) fn pass_over(&mut self, line: &str) {
        self.passed_over.get_or_insert_with(|| shortened(line));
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
