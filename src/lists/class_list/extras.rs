//! Rows of a class list that are not people.

use super::headings::is_one_of;
use crate::lists::table_file::{Row, fold};

const CANVAS_ROWS: &[&str] = &["points possible", "student test", "test student"];
const SUMS: &[&str] = &["overall average", "group average", "average", "total", "totals"];
const TITLE_WORDS: &[&str] = &["class", "list", "roster", "course", "export", "report", "year"];

/// Whether a row under `headings` is about the assignments, sums the others up, repeats the
/// headings, or is the student that Canvas has for teachers to try things as.
pub fn is_extra(row: &Row, headings: &Row, name_columns: &[usize]) -> bool {
    let under = |heading| headings.column(&[heading]).map(|column| row.cell(column));
    let [student, first, last] =
        ["student", "first name", "last name"].map(|heading| under(heading).unwrap_or_default());
    let names = [row.joined(name_columns), student.into(), format!("{last} {first}")];
    let is_wide = headings.filled().count() > 1;

    let is_canvas_extra = under("sis login id").is_some_and(|login| {
        let is_generated =
            login.len() >= 32 && login.chars().all(|letter| letter.is_ascii_hexdigit());
        let has_no_id = under("id") == Some("") && login.is_empty() && !student.contains(',');
        has_no_id || (is_generated && under("sis user id").is_none_or(str::is_empty))
    });
    is_canvas_extra
        || row.cells == headings.cells
        || names
            .iter()
            .any(|name| is_one_of(name, CANVAS_ROWS) || (is_wide && is_one_of(name, SUMS)))
        || row
            .cells
            .iter()
            .all(|cell| is_one_of(cell, &["", "manual posting", "muted", "read only"]))
}

/// Whether a row above a table of this `width` is plainly no person.
pub fn is_title(row: &Row, width: usize) -> bool {
    let words: Vec<String> =
        row.cells.iter().flat_map(|cell| cell.split_whitespace()).map(fold).collect();
    let has_number = words.len() > 1 && row.text.contains(|letter: char| letter.is_ascii_digit());
    row.filled().count() < width
        || row.text.ends_with(':')
        || (width == 1 && has_number)
        || words.iter().any(|word| TITLE_WORDS.contains(&word.as_str()))
}
