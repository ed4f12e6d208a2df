//! The further lines of `MODE display`, with which a program draws a game and knows no rules.

use super::{GameStatus, Note};
use crate::model::Score;
use crate::model::notation::CellList;

/// The line that stands for a note, if a display has a use for it.
pub fn line(note: &Note) -> Option<String> {
    Some(match note {
        Note::Picture(game) => {
            let moves = CellList(game.moves());
            match game.ultimate() {
                Some(ultimate) => format!("POSITION moves={moves} boards={}", ultimate.symbols()),
                None => format!("POSITION moves={moves}"),
            }
        }
        Note::Status(status) => status_line(status),
        Note::Score { score: Score { wins, draws, losses }, .. } => {
            format!("SCORE wins={wins} draws={draws} losses={losses}")
        }
        Note::Opponent(_, intent) => format!("OPPONENT {intent}"),
        _ => return None,
    })
}

fn status_line(status: &GameStatus) -> String {
    let mut line = format!("STATUS {} ms={}", status.mover, status.time.as_millis());
    if let Some([x, o]) = status.left {
        line += &format!(" left={},{}", x.as_millis(), o.as_millis());
    }
    if !status.away.is_empty() {
        let marks: Vec<_> = status.away.iter().map(|mark| mark.as_str()).collect();
        line += &format!(" away={}", marks.join(","));
    }
    if status.is_stopped {
        line += " stopped=yes";
    }
    if status.is_rated {
        line += " rated=yes";
    }
    if let Some(name) = &status.tournament {
        line += &format!(" tournament={name}");
    }
    line
}
