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
  clock=60+1           seconds for the whole game, plus seconds for each move
  opening=1,1;0,0      moves that are made before you start
  strict               the first refused move loses
  think=SECONDS        how long BOT hard thinks
  rated                counts for your rating; REGISTER or LOGIN first
  seed=N               makes a house bot repeat its choices
";

const MODES: &str = "\
The modes:
  human    only the lines for people
  colour   the lines for people, in colour
  mixed    lines for programs, and lines for people after a #; the default
  bot      only the lines for programs
  display  the lines for programs, and more for a program that draws the game
";

const HOSTING: &str = "\
Options, besides those that HELP PLAY lists:
  swiss rounds=N       N rounds that pair equal scores; players may join late
  knockout             a bracket, seeded in the order of entry
  games=N              how many games each pairing has
  players=N            begin as soon as this many players have entered
  wait=SECONDS         how long an entrant may stay away
  accounts             only accounts may enter, so a restart does not end it
  ladder               no end: accounts come and go, and are rated
  house=easy,hard      on a ladder, these bots play anyone with no opponent
  openings=1,1/0,0     games start from each of these openings in turn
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
    lines.extend([line, "HELP and a command, as in HELP PLAY, explains that command.".into()]);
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
