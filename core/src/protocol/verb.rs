//! Each verb's usage and summary, and the words that name a verb.

use strum::VariantArray;

use super::command::Verb;

impl Verb {
    /// How the command is written, and what it does.
    #[rustfmt::skip]
    fn usage_and_summary(self) -> (&'static str, &'static str) {
        match self {
            Verb::Move => ("MOVE row col", "Take a cell. You can type just 1 1, or just 5."),
            Verb::Bot => ("BOT [level] [options]", "Play the computer: random, easy, medium, hard, perfect"),
            Verb::Play => ("PLAY [options]", "Play somebody else. PLAY room=den meets a friend."),
            Verb::Solo => ("SOLO [options]", "Play both sides at this keyboard."),
            Verb::Again => ("AGAIN", "Play another game of the same kind."),
            Verb::Resign => ("RESIGN", "Give up this game."),
            Verb::Name => ("NAME name", "Choose what others call you."),
            Verb::Mode => ("MODE name", "MODE human hides the lines meant for programs."),
            Verb::Quit => ("QUIT", "Disconnect."),
            Verb::Hint => ("HINT", "Ask for a good move, in a BOT or SOLO game."),
            Verb::Leave => ("LEAVE", "Stop waiting or watching. In a game, resign."),
            Verb::Board => ("BOARD", "Show the board of this game, or of your last."),
            Verb::Result => ("RESULT", "Show how your last game ended."),
            Verb::Style => ("STYLE grid|numbers|both", "Choose how the board is drawn."),
            Verb::Stats => ("STATS", "Count the server's connections and games."),
            Verb::Ping => ("PING [word]", "Check that the server answers."),
            Verb::Help => ("HELP [command]", "List the commands, or explain one."),
            Verb::Register => ("REGISTER name", "Make an account, for rated games. Keep the key that you are sent."),
            Verb::Login => ("LOGIN name key", "Log in, and return to your game if you have one running."),
            Verb::Token => ("TOKEN", "Get a token that lets you return to your game after a lost connection."),
            Verb::Resume => ("RESUME token", "Return to your game with the token that TOKEN gave you."),
            Verb::Rating => ("RATING [name]", "Show your ratings, or another account's."),
            Verb::Top => ("TOP [pool]", "Show the best-rated players of a kind of game, as in TOP size=4."),
            Verb::History => ("HISTORY [name]", "List your latest games, or another player's."),
            Verb::Record => ("RECORD game [room=NAME]", "Show a finished game, with its moves."),
            Verb::Games => ("GAMES", "List the newest running games."),
            Verb::Watch => ("WATCH game [room=NAME]", "Follow a running game. GAMES lists them."),
            Verb::Host => ("HOST name [options]", "Open a round robin, or add swiss, knockout or ladder."),
            Verb::Enter => ("ENTER name", "Join a tournament. After each game, AGAIN asks for the next."),
            Verb::Begin => ("BEGIN name", "Start the tournament that you host."),
            Verb::Standings => ("STANDINGS name [id=ID]", "Show a tournament's table. id= picks an older tournament of that name."),
            Verb::End => ("END name", "Stop the tournament that you host. Its running games are called off."),
            Verb::Withdraw => ("WITHDRAW name", "Leave a tournament, and forfeit the games that you have left."),
            Verb::Tournaments => ("TOURNAMENTS", "List the tournaments that are open or running."),
            Verb::Remove => ("REMOVE name entrant", "Take an entrant out of the tournament that you host."),
            Verb::Undo => ("UNDO", "Take back your last move, in a BOT or SOLO game."),
        }
    }

    /// Every verb.
    pub fn all() -> impl Iterator<Item = Verb> {
        Verb::VARIANTS.iter().copied()
    }

    /// How the command is written, such as `BOT [level] [options]`.
    pub fn usage(self) -> &'static str {
        self.usage_and_summary().0
    }

    /// What the command does, in a line for `HELP`.
    pub(crate) fn summary(self) -> &'static str {
        self.usage_and_summary().1
    }

    pub(crate) fn named(word: &str) -> Option<Verb> {
        for (alias, verb) in [("exit", Verb::Quit), ("q", Verb::Quit), ("?", Verb::Help)] {
            if word.eq_ignore_ascii_case(alias) {
                return Some(verb);
            }
        }
        word.parse().ok()
    }

    /// The verb that differs from `word` by one typing error.
    pub(super) fn nearest_to(word: &str) -> Option<Verb> {
        let word = word.to_ascii_uppercase();
        let is_near = |name: &str| {
            // The first letter is seldom the slip, and "center" does not mean ENTER.
            word.starts_with(&name[..1])
                && name.len().abs_diff(word.len()) <= 1
                && strsim::osa_distance(name, &word) == 1
        };
        Verb::all().find(|verb| is_near(verb.into()))
    }
}
