//! A roster: the names and commands of a tournament's bots. `docs/reference/tournaments.md` gives the format.

use anyhow::{bail, ensure};

use super::class_list;
use super::table_file::{MAX_TITLE_ROWS, Row, TableFile, fold, shown};

const NAME: &[&str] = &["bot", "team"];
const DIRECTORY: &[&str] = &["dir", "directory", "folder"];
const COMMAND: &[&str] = &["command", "cmd", "program"];

/// The bots in a roster, as its text has them.
pub struct RosterFile {
    pub bots: Vec<Bot>,
    /// What the user should be told about single lines, such as those that were skipped.
    pub notes: Vec<String>,
}

/// One row of a roster. `dialect` and `directory` are empty where the row has none.
#[derive(Default)]
pub struct Bot {
    pub line: usize,
    pub name: String,
    pub command: String,
    pub dialect: String,
    pub directory: String,
}

struct Columns {
    name: Vec<usize>,
    command: usize,
    dialect: Option<usize>,
    directory: Option<usize>,
    width: usize,
}

impl RosterFile {
    /// Reads rows under headings, rows in the order name, command, dialect, and `name=command` lines.
    pub fn from_table(table: TableFile) -> anyhow::Result<RosterFile> {
        let TableFile { mut rows, doubtful_comments: mut skipped } = table;
        let headings = take_headings(&mut rows, &mut skipped)?;
        let columns = match &headings {
            Some((_, columns)) => columns,
            None => &Columns::in_order(&rows),
        };

        let (mut bots, mut notes) = (Vec::new(), Vec::new());
        for row in rows {
            let is_pair = headings.is_none() && row.cell(columns.name[0]).find('=') > Some(0);
            let bot = if is_pair { read_pair(&row)? } else { columns.read(&row)? };
            let has_command = bot.command.contains(char::is_alphabetic);
            let headings = headings.as_ref().map(|(row, _)| row);
            let repeats_headings = headings.is_some_and(|headings| headings.cells == row.cells);
            if repeats_headings
                || (!has_command && class_list::is_extra(&row, headings, &columns.name))
            {
                skipped.push(row);
                continue;
            }
            notes.extend(row.hash_note());
            bots.push(bot);
        }
        if headings.is_none() {
            refuse_unknown_headings(&bots)?;
        }

        skipped.sort_by_key(|row| row.line);
        let note = |row: &Row| {
            format!(
                "line {} is ignored, because it does not look like a bot: {}",
                row.line,
                shown(&row.text)
            )
        };
        notes.extend(skipped.iter().map(note));
        Ok(RosterFile { bots, notes })
    }
}

/// Takes the headings out of `rows`, and any title above them into `skipped`.
fn take_headings(
    rows: &mut Vec<Row>,
    skipped: &mut Vec<Row>,
) -> anyhow::Result<Option<(Row, Columns)>> {
    let with_command = |(index, row)| Some((index, command_column(row)?));
    let found = rows.iter().take(MAX_TITLE_ROWS + 1).enumerate().find_map(with_command);
    let Some((index, command)) = found else { return Ok(None) };

    let columns = Columns::under(&rows[index], command)?;
    let is_bot = |row: &&Row| {
        let has_both = !row.joined(&columns.name).is_empty() && !row.cell(command).is_empty();
        (has_both || row.text.contains('=')) && !class_list::is_title(row, 0)
    };
    if let Some(above) = rows[..index].iter().find(is_bot) {
        bail!(
            "line {} has the headings, but line {} above it looks like a bot. \
             Move the headings to the top, or put \"# \" before a title",
            rows[index].line,
            above.line
        );
    }
    skipped.extend(rows.drain(..index));
    Ok(Some((rows.remove(0), columns)))
}

/// Whether `text` has no sign of a path or an argument, and so could be a heading.
fn is_only_words(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphabetic() || " _():*".contains(letter);
    !text.is_empty() && text.chars().all(is_plain)
}

/// The column of commands, if this is a row of headings.
fn command_column(row: &Row) -> Option<usize> {
    let mentions_command = |&column: &usize| {
        row.cell(column).split([' ', '_']).any(|word| fold(word) == "command")
            && row.filled().count() > 1
    };
    let exact = COMMAND.iter().flat_map(|heading| row.columns(heading));
    exact
        .chain(row.filled().filter(mentions_command))
        .find(|&column| is_only_words(row.cell(column)))
}

/// Stops at a first row that is more likely headings than a bot, which would otherwise be entered.
fn refuse_unknown_headings(bots: &[Bot]) -> anyhow::Result<()> {
    let [first, below @ ..] = bots else { return Ok(()) };
    let is_unlike_the_rest =
        below.iter().any(|bot| !is_only_words(&bot.command) && !bot.command.is_empty());
    let is_heading = is_only_words(&first.command)
        && (class_list::is_name_heading(&first.name)
            || (is_unlike_the_rest && !is_installed(&first.command)));
    ensure!(
        !is_heading,
        "line {}: \"{}\" looks like a heading, not a command. \
         Start the roster with the headings name,command",
        first.line,
        shown(&first.command)
    );
    Ok(())
}

/// Whether the first word of `command` is a program on `PATH`.
fn is_installed(command: &str) -> bool {
    let program = command.split(' ').next().unwrap_or_default();
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .any(|directory| crate::sys::find_executable(&directory.join(program)).is_some())
}

/// Reads `name=command`. The command may hold commas, but empty cells around it are a spreadsheet's.
fn read_pair(row: &Row) -> anyhow::Result<Bot> {
    let filled: Vec<&str> = row.filled().map(|column| row.cell(column)).collect();
    let text = match filled[..] {
        [only] => only,
        [_, last]
            if ["noughts", "gomocup", "codingame"].contains(&last.to_lowercase().as_str()) =>
        {
            bail!(
                "line {}: a dialect needs three columns. Write the name, the command and the dialect, as in ann,./ann,{last}",
                row.line
            )
        }
        _ if row.text.starts_with('"') => {
            bail!("line {}: write name=command in one cell, with nothing beside it", row.line)
        }
        _ => row.text.trim_matches([',', ';', '\t', ' ']),
    };
    let (name, command) = text.split_once('=').unwrap_or((text, ""));
    let program = command.split_whitespace().next().unwrap_or_default();
    ensure!(
        filled.len() == 1 || !program.contains([',', ';']),
        "line {}: name=command has another column after it. Remove that column, or use the headings name,command",
        row.line
    );
    let (name, command) = (name.trim().into(), command.trim().into());
    Ok(Bot { line: row.line, name, command, ..Bot::default() })
}

impl Columns {
    /// The columns of a roster without headings, which start at the first column that is used.
    fn in_order(rows: &[Row]) -> Columns {
        let first = rows.iter().filter_map(|row| row.filled().next()).min().unwrap_or_default();
        Columns {
            name: vec![first],
            command: first + 1,
            dialect: Some(first + 2),
            directory: None,
            width: first + 3,
        }
    }

    fn under(headings: &Row, command: usize) -> anyhow::Result<Columns> {
        let own_name = headings
            .column(NAME)
            .filter(|&column| headings.column(&["name"]).is_none_or(|name| column < name));
        let name =
            own_name.map(|column| vec![column]).or_else(|| class_list::name_columns(headings));
        let Some(name) = name else {
            bail!(
                "line {}: no column has the heading \"name\". Give that heading to one of these columns: {}",
                headings.line,
                shown(&headings.text)
            );
        };
        Ok(Columns {
            name,
            command,
            dialect: headings.column(&["dialect"]),
            directory: headings.column(DIRECTORY),
            width: headings.cells.len(),
        })
    }

    fn read(&self, row: &Row) -> anyhow::Result<Bot> {
        ensure!(
            row.filled().all(|column| column < self.width),
            "line {}: too many columns. If a name or a command contains a comma, put it in double quotes",
            row.line
        );
        let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column)).into();
        Ok(Bot {
            line: row.line,
            name: row.joined(&self.name),
            command: cell(Some(self.command)),
            dialect: cell(self.dialect),
            directory: cell(self.directory),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lists::table_file::parse;

    fn read(text: &str) -> String {
        let pair = |bot: &Bot| format!("{}={}", bot.name, bot.command);
        match RosterFile::from_table(parse(text).unwrap()) {
            Ok(roster) => roster.bots.iter().map(pair).collect::<Vec<_>>().join("|"),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn headings_titles_and_empty_cells_are_no_bots() {
        for roster in [
            "Student Name,Run command\nann,./a\nben,./b",
            "Command line;Team\n./a;ann\n./b;ben",
            "Hill School\nRoom 4\nMs Oak\nFinal\nname,command\nann,./a\nben,./b\nTotal,2",
            "name,command\nann,./a\nname,command\nben,./b",
            ",ann,./a\n,ben,./b\n,Total,",
            "ann=./a,,\nben = ./b,,",
            "\"ann=./a\";\"\"\n\"ben=./b\";\"\"",
        ] {
            assert_eq!(read(roster), "ann=./a|ben=./b", "{roster}");
        }
    }

    #[test]
    fn a_command_keeps_its_own_commas_and_words() {
        for roster in
            ["ann=./a 1,2\nben=./b", "ann=./a 1,2,,\nben=./b,,,", "\"ann=./a 1,2\",\nben=./b,"]
        {
            assert_eq!(read(roster), "ann=./a 1,2|ben=./b", "{roster}");
        }
        let shell = &crate::sys::shell_command("")[0];
        let roster = format!("ann,{shell} bot\nben,./command");
        assert_eq!(read(&roster), format!("ann={shell} bot|ben=./command"));
        assert_eq!(read("student,./a\nTotal,./b"), "student=./a|Total=./b");
    }

    #[test]
    fn a_doubtful_line_is_named() {
        for (roster, cause) in [
            ("Student Name,Executable\nann,./a", "line 1: \"Executable\" looks like a heading"),
            ("name,sh\nann,./a", "line 1: \"sh\" looks like a heading"),
            ("# bots\nNimi;Komento\nann;./a", "line 2: \"Komento\" looks like a heading"),
            ("name=command\nann=./a", "line 1: \"command\" looks like a heading"),
            ("Who,Run command\nann,./a", "line 1: no column has the heading \"name\""),
            ("ann,./a\nname,command\nben,./b", "line 1 above it looks like a bot"),
            ("ann=./a,late", "line 1: name=command has another column"),
            ("ann=./a,gomocup", "line 1: a dialect needs three columns"),
            ("\"ann=./a 1,2\",late", "line 1: write name=command in one cell"),
            ("name,command\nann,./a 1,2", "line 2: too many columns"),
        ] {
            assert!(read(roster).contains(cause), "{roster}: {}", read(roster));
        }
    }
}
