//! Chooses, orders and colours the words for one person, where that depends on what came before.

use super::prose;
use super::reply::Reply;
use super::{Note, Output};
use crate::picture::Style;
use crate::protocol::{Event, Mode, Verb};

/// Parameters of a terminal's "select graphic rendition".
const BOLD: &str = "1";
const REVERSED: &str = "7";
const RED: &str = "1;31";
const YELLOW: &str = "33";
const CYAN: &str = "1;36";

#[derive(Default)]
pub struct Narrator {
    style: Option<Style>,
    /// Words that wait for the next picture, which would push them off the screen.
    after_picture: Option<Box<str>>,
    /// To a person, a move taken back is not the end of one game and the start of another.
    is_undoing: bool,
    has_given_tip: bool,
}

impl Narrator {
    #[inline]
    pub fn words_for(&mut self, output: &Output, mode: Mode) -> Option<String> {
        match output {
            Output::Reply(Reply::Style(style)) => self.style = Some(*style),
            Output::Reply(Reply::Done(Verb::Undo)) => self.is_undoing = true,
            Output::Event(Event::Result(_)) if self.is_undoing => return None,
            Output::Event(Event::Start(_)) if std::mem::take(&mut self.is_undoing) => return None,
            _ => {}
        }

        let words = match mode {
            Mode::Bot | Mode::Display => return None,
            Mode::Mixed => {
                let mut words = prose::beside(output, self.style)?;
                if let Some(tip) = prose::tip_for(output).filter(|_| !self.has_given_tip) {
                    words.insert_str(0, tip);
                    self.has_given_tip = true;
                }
                words
            }
            Mode::Human => prose::instead_of(output, self.style)?,
            Mode::Colour => coloured(output, prose::instead_of(output, self.style)?),
        };
        match output {
            Output::Note(Note::NumberedMove { .. }) => {
                self.after_picture = Some(words.into());
                None
            }
            Output::Note(Note::Picture(_)) => {
                Some(words + &self.after_picture.take().unwrap_or_default())
            }
            _ => Some(words),
        }
    }
}

fn coloured(output: &Output, words: String) -> String {
    let all_in = |colour| words.lines().map(|line| paint(line, colour) + "\n").collect();
    match output {
        Output::Note(Note::Picture(_)) => coloured_picture(&words),
        Output::Event(Event::Err(_)) | Output::Note(Note::NumberedMove { .. }) => all_in(YELLOW),
        Output::Event(Event::Result(_)) | Output::Note(Note::YourMove { .. }) => all_in(BOLD),
        _ => words,
    }
}

fn coloured_picture(picture: &str) -> String {
    let mut coloured = String::new();
    let mut is_last_move = false;
    for letter in picture.chars() {
        if let 'X' | 'O' = letter {
            let colour = if letter == 'X' { RED } else { CYAN };
            let colour = if is_last_move { &format!("{colour};{REVERSED}") } else { colour };
            coloured += &paint(&letter.to_string(), colour);
        } else {
            coloured.push(letter);
        }
        is_last_move = letter == '[';
    }
    coloured
}

fn paint(text: &str, colour: &str) -> String {
    format!("\x1b[{colour}m{text}\x1b[0m")
}
