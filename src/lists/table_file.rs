//! Lists and tables, as people type them or save them from a spreadsheet.

use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::text_file;

/// How many rows of a title may stand above the headings.
const MAX_ROWS_ABOVE_HEADINGS: usize = 3;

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

/// The index of a row near the top that `is_heading`, given the rows below it.
pub fn find_headings(rows: &[Row], is_heading: impl Fn(&Row, &[Row]) -> bool) -> Option<usize> {
    let candidates = rows.len().min(MAX_ROWS_ABOVE_HEADINGS + 1);
    (0..candidates).find(|&index| is_heading(&rows[index], &rows[index + 1..]))
}

/// Reads rows of cells that are separated by commas, semicolons or tabs. Empty rows and comments
/// are left out.
pub fn read(path: &Path) -> anyhow::Result<Vec<Row>> {
    parse(&text_file::read(path)?).with_context(|| path.display().to_string())
}

pub fn parse(text: &str) -> anyhow::Result<Vec<Row>> {
    ensure!(!text.contains('\0'), "not UTF-8 text; save the file as UTF-8");
    let mut text = text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n") + "\n";
    // As a heading, a lone # numbers the rows and starts no comment.
    if ["#,", "#;", "#\t"].iter().any(|start| text.starts_with(start)) {
        text.replace_range(..1, "\"#\"");
    }

    // The separator is the one that splits the most rows, and of those the most evenly.
    let merit = |rows: &Vec<Row>| {
        let width = rows.first().map_or(0, |row| row.cells.len());
        let split = rows.iter().filter(|row| row.cells.len() > 1);
        (split.clone().count(), split.filter(|row| row.cells.len() == width).count())
    };
    let readings = [b',', b';', b'\t'].map(|separator| split(&text, separator));
    let best = readings.into_iter().max_by_key(|(rows, _)| merit(rows));
    let (mut rows, unclosed) = best.unwrap_or_default();
    if let Some(line) = unclosed {
        bail!("line {line}: a quote is not closed");
    }
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    Ok(rows)
}

/// The rows, and the line of a quote that is still open at the end, if one is.
fn split(text: &str, separator: u8) -> (Vec<Row>, Option<usize>) {
    // The reader takes the end of input to close a quote, so a last row is added to show that.
    const END: &str = "\0";
    let text = [text, END].concat();
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .comment(Some(b'#'))
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let (mut rows, mut record) = (Vec::new(), csv::StringRecord::new());
    let (mut start, mut next_line) = (0, 1);
    while let Ok(true) = reader.read_record(&mut record) {
        let end = reader.position().byte() as usize;
        let lines: Vec<&str> = text[start..end].lines().collect();
        let passed_over = lines.iter().take_while(|line| line.is_empty() || line.starts_with('#'));
        let first = passed_over.count();
        let (line, written) = (next_line + first, lines[first..].join("\n").trim().to_owned());
        (start, next_line) = (end, next_line + lines.len());

        if written.ends_with(END) {
            return (rows, (written != END).then_some(line));
        }
        if !written.starts_with('#') && !written.trim_start_matches('"').starts_with("sep=") {
            let cells = record.iter().map(|cell| cell.trim().to_owned()).collect();
            rows.push(Row { line, text: written, cells });
        }
    }
    (rows, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let row = |row: Row| format!("{}:{}", row.line, row.cells.join("|"));
        match parse(text) {
            Ok(rows) => rows.into_iter().map(row).collect::<Vec<_>>().join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn any_valid_csv_is_read_and_each_row_knows_its_line() {
        assert_eq!(read("a,\"b\r\n\r\n# c\",d\r\ne,5\" disk"), "1:a|b\n\n# c|d 4:e|5\" disk");
        assert_eq!(
            read("# it's \"odd\n\n  # too\n\"a \"\"b\"\"\";c, d\n;\ne;f"),
            "4:a \"b\"|c, d 6:e|f"
        );
        assert_eq!(read("\u{feff}sep=;\r#;x\ra;b"), "3:a|b");
        assert_eq!(read("#\tName\n1\tAnn"), "1:#|Name 2:1|Ann");
        assert_eq!(read("a,b\nc,\"d\ne,f\n"), "line 2: a quote is not closed");
        assert_eq!(read(""), "");
    }
}
