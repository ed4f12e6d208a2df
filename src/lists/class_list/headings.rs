//! Recognises a row of headings, and finds the columns that hold names.

use crate::lists::table_file::{Row, fold};

// Moodle exports its headings in the teacher's language.
#[rustfmt::skip]
const FULL_NAME: &[&str] = &[
    "full name", "student name", "name", "names", "student", "students", "student names",
    "display name", "pupil", "pupils", "participant", "participants", "player", "players",
    "vollständiger name", "nom complet", "nombre completo", "nome completo", "nom", "nombre", "nome", "naam",
];
const FIRST_NAME: &[&str] =
    &["first name", "given name", "forename", "first", "vorname", "prénom", "voornaam"];
#[rustfmt::skip]
const LAST_NAME: &[&str] = &[
    "last name", "surname", "family name", "last", "nachname", "nom de famille", "apellido",
    "apellidos", "cognome", "sobrenome", "apelido", "achternaam",
];
/// Beside a first or a last name, one of these is the other half.
const HALF_NAME: &[&str] = &["name", "nom", "nombre", "nome", "naam"];
#[rustfmt::skip]
const LOGIN: &[&str] = &[
    "username", "usernames", "login", "logins", "login id", "user", "users", "account", "accounts",
    "github username", "github handle", "github", "handle", "nickname", "netid",
];
/// Headings that identify a row of headings, although their columns do not hold names.
#[rustfmt::skip]
const OTHER: &[&str] = &[
    "id", "id number", "student id", "user id", "identifier", "email", "emails", "email address",
    "mail", "role", "section", "group", "groups", "class", "grade", "number",
];
/// What a column holds if "Student" is one of its values, and not its heading.
#[rustfmt::skip]
const ROLES: &[&str] = &[
    "student", "teacher", "ta", "tutor", "instructor", "assistant", "observer", "auditor", "staff",
    "pupil", "participant", "player", "user",
];

pub fn is_one_of(cell: &str, words: &[&str]) -> bool {
    let cell = fold(cell);
    words.iter().any(|word| fold(word) == cell)
}

fn is_known(cell: &str) -> bool {
    [FULL_NAME, FIRST_NAME, LAST_NAME, LOGIN, OTHER].iter().any(|words| is_one_of(cell, words))
}

/// Whether `cell` is a heading with the word "name" in it, which no person is called.
pub fn is_name_heading(cell: &str) -> bool {
    fold(cell).contains("name") && is_known(cell)
}

/// Whether the row at `index` is one of headings.
pub fn are_headings(rows: &[Row], index: usize) -> bool {
    let (row, below) = (&rows[index], &rows[index + 1..]);
    let is_only_a_heading = |cell: &String| {
        is_known(cell) && !is_one_of(cell, ROLES) && !is_one_of(cell, &["first", "last"])
    };
    if row.cells.iter().any(is_only_a_heading) {
        return true;
    }
    if row.column(FIRST_NAME).is_some() && row.column(LAST_NAME).is_some() {
        return true;
    }

    // "Student" is also a role. It is a heading only if its column has no other role, and it comes
    // first or its row is unlike the rest.
    let Some(column) = row.cells.iter().position(|cell| is_known(cell) && is_one_of(cell, ROLES))
    else {
        return false;
    };
    let is_first = row.cells[..column].iter().all(String::is_empty);
    let mut others = rows[..index].iter().chain(below);
    !others.any(|other| is_one_of(other.cell(column), ROLES)) && (is_first || is_unlike(row, below))
}

/// Whether `row` has a word where all those `below` have a number or an address.
pub fn is_unlike(row: &Row, below: &[Row]) -> bool {
    let is_data = |cell: &str| cell.contains('@') || cell.parse::<f64>().is_ok_and(f64::is_finite);
    let heads_data = |(column, cell): (usize, &String)| {
        !cell.is_empty() && !is_data(cell) && below.iter().all(|other| is_data(other.cell(column)))
    };
    !below.is_empty() && row.cells.iter().enumerate().any(heads_data)
}

/// The columns that the headings say hold the names.
pub fn name_columns(headings: &Row) -> Option<Vec<usize>> {
    // The `name` of GitHub Classroom is whatever a student has told GitHub, and often nothing.
    if headings.column(&["github username"]).is_some()
        && let Some(column) = headings.column(&["roster identifier", "identifier"])
    {
        return Some(vec![column]);
    }
    let half = headings.column(HALF_NAME);
    match (headings.column(FIRST_NAME), headings.column(LAST_NAME), headings.column(FULL_NAME)) {
        (None, Some(last), Some(full)) if half == Some(full) => Some(vec![full, last]),
        (Some(first), None, Some(full)) if half == Some(full) => Some(vec![first, full]),
        (_, _, Some(full)) => Some(vec![full]),
        (Some(first), Some(last), None) => Some(vec![first, last]),
        _ => Some(vec![headings.column(LOGIN)?]),
    }
}
