//! The text of `HELP`.

use crate::protocol::Verb;

/// The commands that a person needs. The overview lists these in full.
#[rustfmt::skip]
const ESSENTIAL: [Verb; 10] = [
    Verb::Move, Verb::Bot, Verb::Play, Verb::Solo, Verb::Undo, Verb::Again, Verb::Resign, Verb::Name,
    Verb::Mode, Verb::Quit,
];

/// The number of characters that fit on an 80-column screen after `# `.
const WIDTH: usize = 77;

const OPTIONS: &str = "\
Options, as in size=4x5 k=4 room=den. A size or a ruleset may stand alone:
  size=N or size=RxC   3 to 26 a side
  k=N                  how many in a row make a line
  rules=NAME           standard, exact (longer runs do not win),
                       misere (a line loses) or ultimate (nine small boards)
  tiebreak=boards      ultimate with no line goes to whoever won more boards
  side=X or side=O     X moves first
  room=NAME            meet only those who name the same room
  turn=SECONDS         the limit for one move
  clock=60+1           seconds for the whole game, plus seconds a move
  opening=1,1;0,0      moves that are made before you start
  strict               the first refused move loses
  think=SECONDS        how long BOT hard thinks
  rated                counts for your rating; REGISTER or LOGIN first
  seed=N               makes a house bot repeat its choices
";

const MODES: &str = "\
The modes:
  human    prose and pictures alone
  colour   the same, in colour
  mixed    lines for programs, and lines for people after a #; the default
  bot      lines for programs alone
  display  the same, with more for a program that draws the game
";

const HOSTING: &str = "\
Options, besides those that HELP PLAY lists:
  swiss rounds=N       equal scores meet for N rounds; people may join late
  knockout             a bracket, seeded in the order of entry
  games=N              how many games each pairing has
  players=N            it begins by itself with this many entrants
  wait=SECONDS         how long an entrant may stay away
  accounts             only accounts enter, so that it outlasts a restart
  ladder               no end: accounts come and go, and are rated
  house=easy,hard      on a ladder, these play whoever would wait
  openings=1,1/0,0     games start from each of these in turn
  concurrency=N        the most games at once
";

pub fn text(topic: Option<Verb>) -> String {
    let Some(verb) = topic else { return overview() };
    let details = match verb {
        Verb::Mode => MODES,
        Verb::Host => HOSTING,
        _ if verb.usage().contains("[options]") => OPTIONS,
        _ => "",
    };
    format!("{}\n  {}\n{details}", verb.usage(), verb.summary())
}

fn overview() -> String {
    let others = Verb::all().filter(|verb| !ESSENTIAL.contains(verb));
    let mut lines: Vec<String> =
        ESSENTIAL.iter().map(|verb| format!("{:23}{}", verb.usage(), verb.summary())).collect();
    let mut line = String::from("Also:");
    for verb in others {
        let word: &str = verb.into();
        if line.len() + 1 + word.len() > WIDTH {
            lines.push(std::mem::replace(&mut line, " ".repeat("Also:".len())));
        }
        line.extend([" ", word]);
    }
    lines.extend([line, "HELP PLAY, for one, explains PLAY and its options.".into()]);
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_fits_a_small_screen() {
        for topic in Verb::all().map(Some).chain([None]) {
            let page = text(topic);
            assert!(page.lines().count() <= 22, "{page}");
            assert!(page.lines().all(|line| line.len() <= WIDTH), "{page}");
        }
    }

    #[test]
    fn the_overview_names_every_command() {
        assert!(Verb::all().all(|verb| text(None).contains(&verb.to_string())));
    }
}
