//! Lists and tables, as people type them or save them from a spreadsheet.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, bail};

use super::text_file;

/// How many rows of a title may stand above the headings.
pub const MAX_TITLE_ROWS: usize = 10;
/// What a spreadsheet writes in place of a value that it could not compute.
const ERROR_VALUES: &[&str] =
    &["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"];

/// The rows of a file, without its empty rows and its comments.
pub struct TableFile {
    pub rows: Vec<Row>,
    /// The comments that may have been meant as rows, and so must be named to the user.
    pub doubtful_comments: Vec<Row>,
}

pub struct Row {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// As it is written in the file.
    pub text: String,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty where the row is too short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The columns in which it has something.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cell(column).is_empty())
    }

    /// The words of these cells, with one space between each two.
    pub fn joined(&self, columns: &[usize]) -> String {
        let words = columns.iter().flat_map(|&column| self.cell(column).split_whitespace());
        words.collect::<Vec<_>>().join(" ")
    }

    /// What to tell the user if this row is used although it starts like a comment.
    pub fn hash_note(&self) -> Option<String> {
        self.text.starts_with('#').then(|| {
            format!(
                "line {} starts with #, but is read as a row because it has as many columns as the table. To make it a comment, put a space after the #",
                self.line
            )
        })
    }

    /// Whether it starts with `#` and a space, in quotes or not.
    fn is_plain_comment(&self) -> bool {
        self.text == "#" || self.text.trim_start_matches('"').starts_with("# ")
    }

    /// Whether only its width can tell if it is a comment.
    fn may_be_comment(&self) -> bool {
        self.text.starts_with('#') && !self.text.contains('\n')
    }

    /// The first column that is headed by the first of `headings` that this row has.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings.iter().find_map(|heading| self.columns(heading).next())
    }

    /// The columns that have this heading, whatever its case, spaces and signs.
    pub fn columns(&self, heading: &str) -> impl Iterator<Item = usize> {
        let wanted = fold(heading);
        (0..self.cells.len()).filter(move |&column| fold(self.cell(column)) == wanted)
    }
}

/// The letters and digits of `text`, in lower case.
pub fn fold(text: &str) -> String {
    text.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// Some of a list's text, made safe to show in a message.
pub fn shown(text: &str) -> String {
    const MAX_LETTERS: usize = 60;
    let end = if text.chars().count() > MAX_LETTERS { "..." } else { "" };
    text.replace(char::is_control, "?").chars().take(MAX_LETTERS).chain(end.chars()).collect()
}

/// Whether `text` starts with a spreadsheet's error value, such as `#N/A`.
pub fn starts_with_error_value(text: &str) -> bool {
    ERROR_VALUES.iter().any(|value| text.starts_with(value))
}

/// Reads rows of cells that are separated by commas, semicolons or tabs.
pub fn read(path: &Path) -> anyhow::Result<TableFile> {
    parse(&text_file::read(path)?).with_context(|| path.display().to_string())
}

/// Splits text whose lines end in `\n`. A line that starts with `#` is a comment, unless no space
/// follows the `#` and the line has as many columns as another row.
pub fn parse(text: &str) -> anyhow::Result<TableFile> {
    // The separator is the one that splits the most rows, and of those the most evenly.
    let merit = |rows: &[Row]| {
        let widths = widths_of_sure_rows(rows);
        let split = widths.iter().filter(|&&width| width > 1);
        (split.clone().count(), split.filter(|&width| Some(width) == widths.first()).count())
    };
    let readings = [b',', b';', b'\t'].map(|separator| split(text, separator));
    let best = readings.into_iter().max_by_key(|(rows, _)| merit(rows));
    let (rows, unclosed) = best.unwrap_or_default();
    if let Some(line) = unclosed {
        bail!("line {line}: a quote is not closed. Add the closing \", or remove the opening one");
    }

    let widths: HashSet<usize> = widths_of_sure_rows(&rows).into_iter().collect();
    let mut table = TableFile { rows: Vec::new(), doubtful_comments: Vec::new() };
    for row in rows {
        let is_wide = row.cells.len() > 1 && widths.contains(&row.cells.len());
        let is_comment = row.is_plain_comment() || (row.may_be_comment() && !is_wide);
        if !is_comment {
            table.rows.push(row);
        } else if is_wide || !row.is_plain_comment() {
            table.doubtful_comments.push(row);
        }
    }
    Ok(table)
}

/// The widths of the rows that do not start with `#`, or if there are none, of those that may be rows.
fn widths_of_sure_rows(rows: &[Row]) -> Vec<usize> {
    let rows = rows.iter().filter(|row| !row.is_plain_comment());
    let has_sure_row = rows.clone().any(|row| !row.may_be_comment());
    rows.filter(|row| !has_sure_row || !row.may_be_comment()).map(|row| row.cells.len()).collect()
}

/// The rows and comments, and the line of a quote that is still open at the end, if one is.
fn split(text: &str, separator: u8) -> (Vec<Row>, Option<usize>) {
    // The reader takes the end of input to close a quote, so a last row is added to show that.
    const END: &str = "\0";
    let text = [text, "\n", END].concat();
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(Cursor::new(&text));
    let (mut rows, mut record) = (Vec::new(), csv::StringRecord::new());
    let (mut start, mut line) = (0, 1);
    while let Some((first_line, _)) = text[start..].split_once('\n') {
        let (end, cells): (usize, Vec<&str>);
        // The reader must not see a comment, in which a quote would swallow the lines below.
        if first_line.is_empty() || first_line.trim_start().starts_with("# ") {
            end = start + first_line.len() + 1;
            cells = first_line.split(char::from(separator)).collect();
        } else {
            let mut position = csv::Position::new();
            position.set_byte(start as u64);
            let outcome = reader.seek(position).and_then(|()| reader.read_record(&mut record));
            end = reader.position().byte() as usize;
            if !matches!(outcome, Ok(true)) || end == text.len() {
                return (rows, Some(line));
            }
            cells = record.iter().collect();
        }

        let written = &text[start..end];
        let cells = cells.iter().map(|cell| cell.trim().into()).collect();
        let row = Row { line, text: written.trim().into(), cells };
        if row.filled().next().is_some() && !row.text.trim_start_matches('"').starts_with("sep=") {
            rows.push(row);
        }
        (start, line) = (end, line + written.matches('\n').count());
    }
    (rows, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(rows: &[Row]) -> String {
        let row = |row: &Row| format!("{}:{}", row.line, row.cells.join("|"));
        rows.iter().map(row).collect::<Vec<_>>().join(" ")
    }

    fn read(text: &str) -> String {
        parse(text).map_or_else(|error| error.to_string(), |table| listed(&table.rows))
    }

    #[test]
    fn any_valid_csv_is_read_and_each_row_knows_its_line() {
        assert_eq!(read("a,\"b\n\n# c\",d\ne,5\" disk"), "1:a|b\n\n# c|d 4:e|5\" disk");
        assert_eq!(
            read("# it's;\"odd\n\n  # too\n\"a \"\"b\"\"\";c, d\n;\ne;f"),
            "4:a \"b\"|c, d 6:e|f"
        );
        assert_eq!(read("sep=;\n#\na;b"), "3:a|b");
        assert_eq!(
            read("a,b\nc,\"d\ne,f\n"),
            "line 2: a quote is not closed. Add the closing \", or remove the opening one"
        );
        assert_eq!(read(""), "");
    }

    #[test]
    fn a_row_as_wide_as_its_table_is_no_comment() {
        assert_eq!(read("id,name\n1,Ann\n#N/A,Ben"), "1:id|name 2:1|Ann 3:#N/A|Ben");
        assert_eq!(read("#\tName\n1\tAnn"), "1:#|Name 2:1|Ann");
        assert_eq!(read("#1;./a\n#2;./b"), "1:#1|./a 2:#2|./b");
        assert_eq!(read("a,b\n#c,\"d\ne\""), "1:a|b 2:#c|d\ne");
        assert_eq!(read("Ann\n\"#1 Fan\""), "1:Ann 2:#1 Fan");
    }

    #[test]
    fn a_comment_that_could_be_a_row_is_kept_to_be_named() {
        let table = parse("# bots\na,b\n# c,d\n#e\n\"# f, g\",").unwrap();
        assert_eq!(listed(&table.rows), "2:a|b");
        assert_eq!(listed(&table.doubtful_comments), "3:# c|d 4:#e 5:# f, g|");
    }
}
