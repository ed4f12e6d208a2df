//! The bots of a tournament, from flags and from a file.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use crate::arena::dialect::Dialect;
use crate::lists::table_file::Row;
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

struct Columns {
    name: Vec<usize>,
    command: Option<usize>,
    dialect: Option<usize>,
    width: usize,
}

impl Columns {
    fn under(headings: &Row) -> anyhow::Result<Columns> {
        let command = command_column(headings);
        let own_name = headings.column(NAME).filter(|&column| {
            Some(column) != command && headings.column(&["name"]).is_none_or(|name| column < name)
        });
        let name =
            own_name.map(|column| vec![column]).or_else(|| class_list::name_columns(headings));
        let Some(name) = name else {
            bail!(
                "no column is headed name; give that heading to one of {}",
                table_file::shown(&headings.text)
            );
        };
        Ok(Columns {
            name,
            command,
            dialect: headings.column(&["dialect"]),
            width: headings.cells.len(),
        })
    }
}

/// The column of commands, if this is a row of headings.
fn command_column(row: &Row) -> Option<usize> {
    let beside_names = || class_list::name_columns(row).and(row.column(&["bot", "file", "path"]));
    // A command such as `./cmd` is no heading.
    row.column(COMMAND)
        .or_else(beside_names)
        .filter(|&column| row.cell(column).chars().all(char::is_alphabetic))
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
        let found = table_file::find_headings(&rows, |row, _| command_column(row).is_some());
        let headings = found.and_then(|index| rows.drain(..=index).next_back());
        let columns = match &headings {
            Some(headings) => {
                Columns::under(headings).with_context(|| path.display().to_string())?
            }
            None => Columns { name: vec![0], command: Some(1), dialect: Some(2), width: 3 },
        };
        for row in &rows {
            let source = format!("{}: line {}", path.display(), row.line);
            let name = row.joined(&columns.name);
            let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column));
            match &headings {
                Some(headings)
                    if cell(columns.command).is_empty()
                        && class_list::is_extra(row, headings, &columns.name) => {}
                None if name.contains('=') && !name.starts_with('=') => {
                    self.add_pair(&row.text, source)?
                }
                _ if row.filled().any(|column| column >= columns.width) => {
                    bail!(
                        "{source}: too many columns; put a name or a command with a comma in quotes"
                    );
                }
                _ => self.add(&name, cell(columns.command), cell(columns.dialect), source)?,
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
