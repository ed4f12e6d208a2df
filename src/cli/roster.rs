//! The bots of a tournament, from flags and from a file.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use super::table_file::{self, Row};
use crate::arena::Dialect;
use crate::model::{Name, NameMapper};

const NAME: &[&str] = &["name", "bot", "student", "player", "team"];
const COMMAND: &[&str] = &["command", "cmd", "program"];

pub struct Listing {
    pub name: Name,
    pub command: Vec<String>,
    pub dialect: Option<Dialect>,
}

#[derive(Default)]
pub struct Roster {
    pub listings: Vec<Listing>,
    names: NameMapper,
}

pub fn dialect(text: &str) -> anyhow::Result<Dialect> {
    text.trim()
        .parse()
        .map_err(|_| anyhow!("{text:?} is no dialect; use noughts, gomocup or codingame"))
}

impl Roster {
    /// Adds `NAME=COMMAND`.
    pub fn add_pair(&mut self, text: &str, source: String) -> anyhow::Result<()> {
        let (name, command) = text
            .split_once('=')
            .with_context(|| format!("{source}: write NAME=COMMAND, as in ann=./ann"))?;
        self.add(name, command, "", source)
    }

    /// Adds rows of a name, a command and perhaps a dialect, in that order or under those headings.
    pub fn add_file(&mut self, path: &Path) -> anyhow::Result<()> {
        let table = table_file::read(path, COMMAND)?;
        let columns =
            match table.headings {
                Some(_) => [
                    Some(table.column(NAME).with_context(|| {
                        format!("{}: no column is headed name", path.display())
                    })?),
                    table.column(COMMAND),
                    table.column(&["dialect"]),
                ],
                None => [0, 1, 2].map(Some),
            };
        for Row { line, text, cells } in &table.rows {
            let source = format!("{}: line {line}", path.display());
            let [name, command, dialect] = columns
                .map(|column| cells.get(column?))
                .map(|cell| cell.map_or("", String::as_str));
            let width = table.headings.as_ref().map_or(columns.len(), Vec::len);
            if table.headings.is_none() && name.contains('=') && !name.starts_with('=') {
                self.add_pair(text, source)?;
            } else if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                bail!("{source}: too many columns; put a name or a command with a comma in quotes");
            } else {
                self.add(name, command, dialect, source)?;
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: &str,
        command: &str,
        dialect_text: &str,
        source: String,
    ) -> anyhow::Result<()> {
        // Spreadsheets curl quotes and slip in no-break spaces.
        let command =
            command.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
        let command =
            shell_words::split(&command).with_context(|| format!("{source}: the command"))?;
        ensure!(
            !command.is_empty(),
            "{source}: there is no command; write a name and then a command, as in ann,./ann"
        );
        let dialect = (!dialect_text.is_empty())
            .then(|| dialect(dialect_text))
            .transpose()
            .with_context(|| source.clone())?;
        self.listings.push(Listing { name: self.names.map(name, source)?, command, dialect });
        Ok(())
    }
}
