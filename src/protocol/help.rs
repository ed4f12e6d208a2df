//! The text of `HELP`.

use super::verb::Verb;

/// The verbs up to this one are all that a person needs, and are listed in full.
const LAST_ESSENTIAL: Verb = Verb::Quit;

/// What fits on an 80-column screen after `# `.
const WIDTH: usize = 77;

const OPTIONS: &str = "\
Options, as in size=4x5 k=4 room=den:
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

pub fn text(topic: Option<Verb>) -> String {
    let Some(verb) = topic else { return overview() };
    let options = if verb.usage().contains("[options]") { OPTIONS } else { "" };
    format!("{}\n  {}\n{options}", verb.usage(), verb.summary())
}

fn overview() -> String {
    let (essential, others): (Vec<_>, Vec<_>) =
        Verb::all().partition(|&verb| verb as u8 <= LAST_ESSENTIAL as u8);
    let mut lines: Vec<String> =
        essential.iter().map(|verb| format!("{:23}{}", verb.usage(), verb.summary())).collect();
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
