//! The bots of a tournament, from flags and from a file.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use crate::arena::dialect::Dialect;
use crate::lists::{NameMapper, class_list, table_file};
use crate::model::Name;

const NAME: &[&str] = &["bot", "team"];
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
        let mut rows = table_file::read(path)?;
        let headings = table_file::take_headings(&mut rows, |row, _| {
            row.column(COMMAND)
                .is_some_and(|column| row.cell(column).chars().all(char::is_alphabetic))
        });
        let (name_columns, command, dialect, width) = match &headings {
            Some(headings) => {
                class_list::drop_canvas_extras(headings, &mut rows);
                let columns = match headings.column(NAME) {
                    Some(column) if headings.column(&["name"]).is_none_or(|name| column < name) => {
                        Some(vec![column])
                    }
                    _ => class_list::headed_columns(headings),
                };
                let columns = columns
                    .with_context(|| format!("{}: no column is headed name", path.display()))?;
                (
                    columns,
                    headings.column(COMMAND),
                    headings.column(&["dialect"]),
                    headings.cells.len(),
                )
            }
            None => (vec![0], Some(1), Some(2), 3),
        };
        for row in &rows {
            let source = format!("{}: line {}", path.display(), row.line);
            let name = class_list::joined(row, &name_columns);
            let [command, dialect] =
                [command, dialect].map(|column| column.map_or("", |column| row.cell(column)));
            if headings.is_none() && name.contains('=') && !name.starts_with('=') {
                self.add_pair(&row.text, source)?;
            } else if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                bail!("{source}: too many columns; put a name or a command with a comma in quotes");
            } else {
                self.add(&name, command, dialect, source)?;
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
