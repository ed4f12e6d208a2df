//! Lists and tables, as people type them or save them from a spreadsheet.

use std::path::Path;

use anyhow::{Context, ensure};

use super::text_file;

pub struct Row {
    /// From 1.
    pub line: usize,
    pub text: String,
    pub cells: Vec<String>,
}

pub struct Table {
    /// The row of headings, in lower case, if there is one.
    pub headings: Option<Vec<String>>,
    pub rows: Vec<Row>,
}

impl Table {
    /// The first column that has one of these headings.
    pub fn column(&self, words: &[&str]) -> Option<usize> {
        self.headings.as_ref()?.iter().position(|heading| words.contains(&heading.as_str()))
    }
}

/// Reads rows of cells that are parted by tabs, semicolons or commas. Empty rows and comments are
/// left out. So is a row near the top with one of `headings` in it, and any title above that.
pub fn read(path: &Path, headings: &[&str]) -> anyhow::Result<Table> {
    const MAX_ROWS_ABOVE_HEADINGS: usize = 3;
    let text =
        text_file::read(path)?.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n");
    ensure!(!text.contains('\0'), "{}: not UTF-8 text; save the file as UTF-8", path.display());
    let is_content = |line: &&str| {
        !line.trim().is_empty() && !line.trim_start().starts_with('#') && !line.starts_with("sep=")
    };
    let lines: Vec<(usize, &str)> =
        (1..).zip(text.lines()).filter(|(_, line)| is_content(line)).collect();
    // The separator is the one that the most lines have.
    let in_lines = |separator: &u8| {
        lines.iter().filter(|(_, line)| line.as_bytes().contains(separator)).count()
    };
    let separator = [b',', b';', b'\t'].into_iter().max_by_key(in_lines).unwrap_or(b',');
    let mut rows = Vec::new();
    for (line, text) in lines {
        let is_closed = text.matches('"').count().is_multiple_of(2);
        ensure!(is_closed, "{}: line {line}: a quote is not closed on its line", path.display());
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let record = reader
            .records()
            .next()
            .transpose()
            .with_context(|| format!("{}: line {line}", path.display()))?;
        let cells: Vec<String> =
            record.iter().flatten().map(|cell| cell.trim().to_owned()).collect();
        rows.extend(cells.iter().any(|cell| !cell.is_empty()).then_some(Row {
            line,
            text: text.trim().into(),
            cells,
        }));
    }
    let lowered = |row: &Row| row.cells.iter().map(|cell| cell.to_lowercase()).collect::<Vec<_>>();
    let is_heading = |row: &Row| lowered(row).iter().any(|cell| headings.contains(&cell.as_str()));
    let heading = rows.iter().take(MAX_ROWS_ABOVE_HEADINGS + 1).position(is_heading);
    let headings =
        heading.and_then(|index| rows.drain(..=index).next_back()).map(|row| lowered(&row));
    Ok(Table { headings, rows })
}
