//! Rows of a class list that are not people.

use super::headings::is_one_of;
use crate::lists::table_file::{Row, fold};

const CANVAS_ROWS: &[&str] = &["points possible", "student test", "test student"];
const SUMS: &[&str] =
    &["total", "totals", "subtotal", "grand total", "average", "overall average", "group average"];
const TITLE_WORDS: &[&str] = &["class", "list", "roster", "course", "export", "report", "year"];

/// Whether a row among the people sums them up, or is not a person for another reason.
pub fn is_extra(row: &Row, headings: Option<&Row>, name_columns: &[usize]) -> bool {
    let name = row.joined(name_columns);
    // A sum may have its label in the first column, and a count where the name would be.
    let label = match row.filled().next() {
        Some(first) if !name.contains(char::is_alphabetic) => row.cell(first),
        _ => &name,
    };
    is_sum(label) || headings.is_some_and(|headings| is_export_row(row, headings, name_columns))
}

/// Whether `label` is one such as `Total`, `Total 25` or `Total students: 25`.
fn is_sum(label: &str) -> bool {
    let words: Vec<&str> =
        label.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).collect();
    let starts_as_sum = words.first().is_some_and(|first| is_one_of(first, SUMS));
    is_one_of(&words.join(" "), SUMS) || (starts_as_sum && label.contains(':'))
}

/// Whether a row under `headings` is about the assignments, repeats the headings, or is the student
/// that Canvas adds for testing.
fn is_export_row(row: &Row, headings: &Row, name_columns: &[usize]) -> bool {
    let under = |heading| headings.column(&[heading]).map(|column| row.cell(column));
    let [student, first, last] =
        ["student", "first name", "last name"].map(|heading| under(heading).unwrap_or_default());
    let names = [row.joined(name_columns), student.into(), format!("{last} {first}")];

    let is_canvas_extra = under("sis login id").is_some_and(|login| {
        let is_generated =
            login.len() >= 32 && login.chars().all(|letter| letter.is_ascii_hexdigit());
        let has_no_id = under("id") == Some("") && login.is_empty() && !student.contains(',');
        has_no_id || (is_generated && under("sis user id").is_none_or(str::is_empty))
    });
    is_canvas_extra
        || row.cells == headings.cells
        || names.iter().any(|name| is_one_of(name, CANVAS_ROWS) || is_one_of(name, SUMS))
        || row
            .cells
            .iter()
            .all(|cell| is_one_of(cell, &["", "manual posting", "muted", "read only"]))
}

/// Whether a row above a table of this `width` is clearly not a person.
pub fn is_title(row: &Row, width: usize) -> bool {
    let words: Vec<String> =
        row.cells.iter().flat_map(|cell| cell.split_whitespace()).map(fold).collect();
    let has_number = words.len() > 1 && row.text.contains(|letter: char| letter.is_ascii_digit());
    row.filled().count() < width
        || row.text.starts_with('#')
        || row.cells.iter().any(|cell| cell.ends_with(':'))
        || (width == 1 && has_number)
        || words.iter().any(|word| TITLE_WORDS.contains(&word.as_str()))
}
