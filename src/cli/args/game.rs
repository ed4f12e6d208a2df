//! The flags that choose a game. Each flag is the protocol's option of the same name.

use super::origins::Origins;
use crate::model::{GameOptions, TextError};
use crate::rules::Size;

/// What is played on the board.
#[derive(Clone, Default, clap::Args)]
pub struct BoardArgs {
    /// The board size, as N or ROWSxCOLUMNS [default: 3]
    ///
    /// Each side has from 3 to 26 cells.
    #[arg(long)]
    size: Option<String>,
    /// How many marks in a row make a line
    ///
    /// [default: the board's shorter side, or 5 if that is less]
    #[arg(long)]
    k: Option<String>,
    /// The rules: standard, exact, misere or ultimate [default: standard]
    #[arg(long)]
    rules: Option<String>,
    /// Break a tie in ultimate by counting small boards
    ///
    /// If nobody gets three small boards in a row, the player who won more small boards wins.
    #[arg(long, value_name = "boards")]
    tiebreak: Option<String>,
    /// Start the game after these moves, such as '1,1;0,2'
    ///
    /// Each move is a row and a column, counted from 0. Cell numbers, counted from 1, also work: '5;3'.
    #[arg(long, value_name = "MOVES")]
    opening: Option<String>,
}

impl BoardArgs {
    pub fn with_default_size(self, size: Size) -> BoardArgs {
        BoardArgs { size: self.size.or(Some(size.to_string())), ..self }
    }

    pub fn options(&self) -> Result<GameOptions, TextError> {
        self.options_with("")
    }

    /// The options of these flags, and of the `more` words of other flags.
    fn options_with(&self, more: &str) -> Result<GameOptions, TextError> {
        let mut options: GameOptions = (self.words() + more).parse()?;
        if let Some(moves) = &self.opening {
            options.set_opening(moves)?;
        }
        Ok(options)
    }

    fn over(self, file: BoardArgs, origins: &mut Origins) -> BoardArgs {
        BoardArgs {
            size: origins.pick("size", self.size, file.size),
            k: origins.pick("k", self.k, file.k),
            rules: origins.pick("rules", self.rules, file.rules),
            tiebreak: origins.pick("tiebreak", self.tiebreak, file.tiebreak),
            opening: origins.pick("opening", self.opening, file.opening),
        }
    }

    fn words(&self) -> String {
        let BoardArgs { size, k, rules, tiebreak, .. } = self;
        words(&[("size", size), ("k", k), ("rules", rules), ("tiebreak", tiebreak)])
    }
}

/// A board, and the time limits of a game on it.
#[derive(Clone, Default, clap::Args)]
#[group(id = "limits", args = ["turn", "clock", "warmup", "strict", "preset"])]
pub struct GameArgs {
    #[command(flatten)]
    board: BoardArgs,
    /// The time limit for each move
    #[arg(long, value_name = "SECONDS")]
    turn: Option<String>,
    /// Each player's time for the whole game, such as 60+1
    ///
    /// The increment is the number of seconds that each move adds to the clock.
    #[arg(long, value_name = "SECONDS+INCREMENT")]
    clock: Option<String>,
    /// Extra time for each player's first move
    #[arg(long, value_name = "SECONDS")]
    warmup: Option<String>,
    /// Make an illegal move lose the game
    #[arg(long)]
    strict: bool,
    /// Use the rules and time limits of a contest site
    ///
    /// Other flags override the preset.
    #[arg(long, value_enum, ignore_case = true)]
    preset: Option<Preset>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// Ultimate with --tiebreak boards, strict, 0.2 s a move and 2 s more for the first
    Codingame,
}

impl GameArgs {
    pub fn with_default_size(self, size: Option<Size>) -> GameArgs {
        match size {
            Some(size) => GameArgs { board: self.board.with_default_size(size), ..self },
            None => self,
        }
    }

    pub fn options(&self) -> Result<GameOptions, TextError> {
        self.named_options().map(Option::unwrap_or_default)
    }

    /// These flags, with the terms `file` filling in what they leave open.
    pub fn over(self, file: GameArgs, origins: &mut Origins) -> GameArgs {
        let (flags, file) = (self.with_preset(), file.with_preset());
        let mut with_file = origins.clone();
        let mut board = flags.board.clone().over(file.board, &mut with_file);
        // With `--size 7` in the directory of an ultimate bot, the flags choose the whole board.
        if board.options().is_err()
            && !flags.board.words().is_empty()
            && flags.board.options().is_ok()
        {
            board = flags.board.over(BoardArgs::default(), origins);
        } else {
            *origins = with_file;
        }
        GameArgs {
            board,
            turn: origins.pick("turn", flags.turn, file.turn),
            clock: origins.pick("clock", flags.clock, file.clock),
            warmup: origins.pick("warmup", flags.warmup, file.warmup),
            strict: origins.either("strict", flags.strict, file.strict),
            preset: None,
        }
    }

    /// The flag `--opening`, which goes with no other choice of openings.
    pub fn opening_mut(&mut self) -> &mut Option<String> {
        &mut self.board.opening
    }

    fn with_preset(mut self) -> GameArgs {
        let Some(Preset::Codingame) = self.preset else { return self };
        let board = &mut self.board;
        if board.size.is_none()
            && board.rules.get_or_insert("ultimate".into()).eq_ignore_ascii_case("ultimate")
        {
            board.tiebreak.get_or_insert("boards".into());
        }
        // The site allows 0.1 s a move and 1 s for the first. Its bots use all of that, so we double it.
        if self.clock.is_none() {
            self.turn.get_or_insert("0.2".into());
        }
        self.warmup.get_or_insert("2".into());
        GameArgs { strict: true, ..self }
    }

    /// The options that the flags name. `None` if none of these flags is given.
    pub fn named_options(&self) -> Result<Option<GameOptions>, TextError> {
        let GameArgs { board, turn, clock, warmup, strict, .. } = self.clone().with_preset();
        let limits = [("turn", &turn), ("clock", &clock), ("warmup", &warmup)];
        let more = words(&limits) + if strict { "strict" } else { "" };
        if more.is_empty() && board.words().is_empty() && board.opening.is_none() {
            return Ok(None);
        }
        board.options_with(&more).map(Some)
    }
}

fn words(flags: &[(&str, &Option<String>)]) -> String {
    let word = |(key, value): &(&str, &Option<String>)| {
        Some(format!("{key}={} ", value.as_ref()?.replace(' ', "")))
    };
    flags.iter().filter_map(word).collect()
}
