//! Finished games as lines of JSON and rows of CSV.

use std::io::{self, Write};

use serde::Serialize;

use super::games::StoredGame;
use crate::model::notation::CellList;
use crate::model::{GameHeading, Reason};

#[derive(Serialize)]
pub struct GameRow {
    game: String,
    x: String,
    o: String,
    size: String,
    k: u8,
    rules: String,
    tiebreak: Option<&'static str>,
    result: &'static str,
    reason: Reason,
    moves: String,
    rated: bool,
    room: Option<String>,
    tournament: Option<String>,
    ended_ms: i64,
}

impl From<&StoredGame> for GameRow {
    fn from(StoredGame { game, ended_millis }: &StoredGame) -> GameRow {
        let GameHeading { id, names: [x, o], setup } = &game.record.heading;
        GameRow {
            game: id.to_string(),
            x: x.to_string(),
            o: o.to_string(),
            size: setup.size().to_string(),
            k: setup.k(),
            rules: setup.ruleset().to_string(),
            tiebreak: setup.has_boards_tiebreak().then_some("boards"),
            result: game.record.ending.verdict.as_str(),
            reason: game.record.ending.reason,
            moves: CellList(&game.record.moves).to_string(),
            rated: game.record.rated,
            room: game.room.as_ref().map(ToString::to_string),
            tournament: game.fixture.map(|fixture| fixture.tournament.to_string()),
            ended_ms: *ended_millis,
        }
    }
}

impl GameRow {
    pub const COLUMNS: &str =
        "game,x,o,size,k,rules,tiebreak,result,reason,moves,rated,room,tournament,ended_ms";

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(b"\n")
    }

    pub fn write_csv(self, csv: &mut csv::Writer<&mut dyn Write>) -> io::Result<()> {
        let (x, o, room) = (as_text(&self.x), as_text(&self.o), self.room.as_deref().map(as_text));
        csv.serialize(GameRow { x, o, room, ..self }).map_err(io_error)
    }
}

/// A writer that has written its `columns`, so that a table with no rows still has them.
pub fn csv_writer<W: Write>(out: W, columns: &str) -> io::Result<csv::Writer<W>> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record(columns.split(',')).map_err(io_error)?;
    Ok(csv)
}

/// Keeps a spreadsheet from taking a user's text for a formula.
pub fn as_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// Keeps the kind of the error, so that a closed pipe is still known for one.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}
