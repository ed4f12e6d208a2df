//! Who is in a class, from a typed list or the export of Canvas, Moodle or GitHub Classroom.

use anyhow::{anyhow, bail, ensure};

use super::table_file::{Row, fold, take_headings};
use crate::model::notation::excerpt;

#[rustfmt::skip]
const FULL_NAME: &[&str] = &[
    "full name", "student name", "name", "names", "student", "students", "student names",
    "display name", "pupil", "pupils", "participant", "participants", "player", "players",
];
const FIRST_NAME: &[&str] = &["first name", "given name", "forename", "first"];
const LAST_NAME: &[&str] = &["last name", "surname", "family name", "last"];
#[rustfmt::skip]
const LOGIN: &[&str] = &[
    "username", "usernames", "login", "logins", "login id", "user", "users", "account", "accounts",
    "github username", "github", "handle", "nickname", "netid",
];
/// Headings that show a row to be one of headings, though they are over no names.
#[rustfmt::skip]
const OTHER: &[&str] = &[
    "id", "id number", "student id", "user id", "identifier", "email", "emails", "email address",
    "mail", "role", "section", "group", "groups", "class", "grade", "number", "no",
];
/// What a column holds if "Student" is one of its values, and not its heading.
#[rustfmt::skip]
const ROLES: &[&str] = &[
    "student", "teacher", "ta", "tutor", "instructor", "assistant", "observer", "auditor", "staff",
    "pupil", "participant", "player", "user",
];
const MAX_COLUMNS_SHOWN: usize = 12;

#[derive(Debug)]
pub struct Person {
    pub line: usize,
    /// Their name as the list has it.
    pub written: String,
}

/// The people in `rows`, named by the `chosen` columns or else by those that plainly hold names.
pub fn people(mut rows: Vec<Row>, chosen: &[String]) -> anyhow::Result<Vec<Person>> {
    let headings = take_headings(&mut rows, |row, below| {
        chosen.iter().any(|choice| number_in(choice).is_none() && row.column(&[choice]).is_some())
            || is_headings(row, below)
    });
    let headings = headings.as_ref();
    if let Some(headings) = headings {
        drop_canvas_extras(headings, &mut rows);
    }
    ensure!(!rows.is_empty(), "there are no names in it; write one a line");

    let ask = |problem: &str| anyhow!("{problem}. {}", columns_in_words(headings, &rows));
    let columns = if chosen.is_empty() {
        name_columns(headings, &rows).map_err(|problem| ask(&problem))?
    } else {
        let find = |choice: &String| {
            find_column(choice, headings, &rows)
                .ok_or_else(|| ask(&format!("there is no column \"{}\"", excerpt(choice))))
        };
        chosen.iter().map(find).collect::<anyhow::Result<_>>()?
    };
    // GitHub Classroom has no identifier for somebody who is not linked to its roster.
    let spare =
        headings.filter(|_| chosen.is_empty()).and_then(|row| row.column(&["github username"]));

    let mut people = Vec::new();
    for row in &rows {
        let mut written = joined(row, &columns);
        if written.is_empty() {
            written = spare.map(|column| row.cell(column)).unwrap_or_default().into();
        }
        if written.is_empty() {
            bail!(ask(&format!("line {} has no name in column {}", row.line, columns[0] + 1)));
        }
        people.push(Person { line: row.line, written });
    }
    Ok(people)
}

/// The words of these cells, with one space between each two.
pub fn joined(row: &Row, columns: &[usize]) -> String {
    let words = columns.iter().flat_map(|&column| row.cell(column).split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

fn is_one_of(cell: &str, words: &[&str]) -> bool {
    let cell = fold(cell);
    words.iter().any(|word| fold(word) == cell)
}

fn is_headings(row: &Row, below: &[Row]) -> bool {
    let is_known = |cell: &str| {
        [FULL_NAME, FIRST_NAME, LAST_NAME, LOGIN, OTHER].iter().any(|words| is_one_of(cell, words))
    };
    let recurs = |column: usize| below.iter().any(|other| is_one_of(other.cell(column), ROLES));
    let is_plain_heading = |cell: &String| {
        is_known(cell) && !is_one_of(cell, ROLES) && !is_one_of(cell, &["no", "first", "last"])
    };
    if row.cells.iter().any(is_plain_heading) {
        return true;
    }
    if row.column(FIRST_NAME).is_some() && row.column(LAST_NAME).is_some() {
        return true;
    }

    // "Student" is also a role. It is a heading only if no role is below it, and it comes first or
    // another cell of its row is unlike those below.
    let is_role =
        |&column: &usize| is_known(row.cell(column)) && is_one_of(row.cell(column), ROLES);
    let Some(column) = (0..row.cells.len()).find(is_role) else { return false };
    let is_data =
        |cell: &str| cell.contains(|letter: char| letter.is_ascii_digit() || letter == '@');
    let heads_data = |other: usize| {
        !is_data(row.cell(other)) && below.iter().all(|below| is_data(below.cell(other)))
    };
    let is_first = row.cells[..column].iter().all(String::is_empty);
    !recurs(column) && (is_first || (!below.is_empty() && (0..row.cells.len()).any(heads_data)))
}

/// Canvas has rows about the assignments, which have no id, and a student for teachers to try things as.
pub fn drop_canvas_extras(headings: &Row, rows: &mut Vec<Row>) {
    let is_canvas = headings.column(&["sis login id", "sis user id"]).is_some();
    let id = headings.column(&["id"]).filter(|_| is_canvas);
    let is_extra = |row: &Row| {
        let name = [row.cell(0).to_owned(), [row.cell(0), row.cell(1)].concat()];
        id.is_some_and(|id| row.cell(id).is_empty() && !row.cell(0).contains(','))
            || name
                .iter()
                .any(|name| is_one_of(name, &["points possible", "student test", "test student"]))
            || row
                .cells
                .iter()
                .all(|cell| is_one_of(cell, &["", "manual posting", "muted", "read only"]))
    };
    rows.retain(|row| !is_extra(row));
}

/// The columns that hold the names, or why that would be a guess.
fn name_columns(headings: Option<&Row>, rows: &[Row]) -> Result<Vec<usize>, String> {
    if let Some(headings) = headings
        && let Some(columns) = headed_columns(headings)
    {
        let title = headings.cell(columns[0]);
        if headings.columns(title).count() > 1 {
            return Err(format!("several columns are headed \"{}\"", excerpt(title)));
        }
        // A comma that is not in quotes splits a name, and shifts every cell after it.
        let is_alone = headings.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        let width = if is_alone { columns[0] + 1 } else { headings.cells.len() };
        return match rows
            .iter()
            .find(|row| row.cells.iter().skip(width).any(|cell| !cell.is_empty()))
        {
            Some(row) => Err(several_columns(row)),
            None => Ok(columns),
        };
    }

    let filled = |row: &Row| -> Vec<usize> {
        (0..row.cells.len()).filter(|&column| !row.cell(column).is_empty()).collect()
    };
    let only = filled(&rows[0]);
    match rows.iter().find(|row| filled(row).len() > 1 || filled(row) != only) {
        None => Ok(only),
        Some(_) if headings.is_some() => Err("no heading says which column has the names".into()),
        Some(row) => Err(several_columns(row)),
    }
}

fn several_columns(row: &Row) -> String {
    format!("line {} has several columns (a name with a comma needs quotes)", row.line)
}

/// The columns that the headings say hold the names.
pub fn headed_columns(headings: &Row) -> Option<Vec<usize>> {
    // The `name` of GitHub Classroom is whatever a student has told GitHub, and often nothing.
    if headings.column(&["github username"]).is_some()
        && let Some(column) = headings.column(&["roster identifier", "identifier"])
    {
        return Some(vec![column]);
    }
    let (full, last) = (headings.column(FULL_NAME), headings.column(LAST_NAME));
    match (full, headings.column(FIRST_NAME), last) {
        // Beside a surname, "Name" is the first name.
        (Some(name), None, Some(last)) if is_one_of(headings.cell(name), &["name"]) => {
            Some(vec![name, last])
        }
        (Some(full), ..) => Some(vec![full]),
        (None, Some(first), Some(last)) => Some(vec![first, last]),
        _ => Some(vec![headings.column(LOGIN)?]),
    }
}

fn number_in(choice: &str) -> Option<usize> {
    choice.trim().parse().ok()
}

fn find_column(choice: &str, headings: Option<&Row>, rows: &[Row]) -> Option<usize> {
    match number_in(choice) {
        Some(number) => number.checked_sub(1).filter(|&column| column < width_of(rows)),
        None => headings?.column(&[choice]),
    }
}

fn width_of(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.cells.len()).max().unwrap_or_default()
}

/// Each column with its number, its heading and a value from it.
fn columns_in_words(headings: Option<&Row>, rows: &[Row]) -> String {
    let mut text = String::from("Choose with --column, by number or heading:");
    let width = width_of(rows);
    for column in 0..width.min(MAX_COLUMNS_SHOWN) {
        let heading = headings.map_or("", |row| row.cell(column));
        let mut values = rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
        let samples: Vec<String> = values.by_ref().take(2).map(excerpt).collect();
        let colon = if heading.is_empty() { "" } else { ": " };
        text += &format!("\n{:>4}  {}{colon}{}", column + 1, excerpt(heading), samples.join(" | "));
    }
    if width > MAX_COLUMNS_SHOWN {
        text += &format!("\n      and {} more", width - MAX_COLUMNS_SHOWN);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lists::table_file::parse;

    fn read(text: &str, columns: &[&str]) -> String {
        let columns: Vec<String> = columns.iter().map(|&column| column.into()).collect();
        match people(parse(text).unwrap(), &columns) {
            Ok(people) => people.into_iter().map(|one| one.written).collect::<Vec<_>>().join("|"),
            Err(error) => error.to_string(),
        }
    }

    const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n,,,,,Manual Posting\n\
        \"  Points Possible\",,,,,5.00\n\"Oak, Di\",4,u4,doak,B,3\n\"Elm, Cy\",5,,celm,B,\n\
        \"Student, Test\",9,,f00d,B,\n";

    #[test]
    fn the_exports_of_course_systems_give_exactly_their_people() {
        assert_eq!(read(CANVAS, &[]), "Oak, Di|Elm, Cy");
        assert_eq!(read(CANVAS, &["sis login id"]), "doak|celm");
        for export in [
            "LastName,FirstName,ID,SIS Login ID\nPoints Possible,,,\nOak,Di,4,d\nElm,Cy,5,c\nStudent,Test,9,f",
            "\"First name\",Surname,\"ID number\",\"Email address\"\nDi,Oak,,d@example.org\nCy,Elm,,c@example.org",
            "Identifier,\"Full name\",Status\nParticipant 1,Di Oak,\"No\nsubmission\"\nParticipant 2,Cy Elm,",
            "identifier,github_username,github_id,name\nDi Oak,,,\nCy Elm,celm,2,C",
            "github_username,roster_identifier,points_awarded\ndoak,Di Oak,1\nCy Elm,,0",
        ] {
            assert_eq!(read(export, &[]), "Di Oak|Cy Elm", "{export}");
        }
    }

    #[test]
    fn other_lists_give_their_people() {
        for list in [
            "Di Oak\nCy Elm",
            "User name;\nDi Oak;\nCy Elm;",
            "Year 9\n\nStudents\nDi Oak\nCy Elm",
            "Seat,Student\n1,Di Oak\n2,Cy Elm",
            "Name,Surname,Role\nDi,Oak,Student\nCy,Elm,Student",
            "\"Di\nOak\"\nCy Elm",
            ",Di Oak\n,Cy Elm",
        ] {
            assert_eq!(read(list, &[]), "Di Oak|Cy Elm", "{list}");
        }
        assert_eq!(read("Oak,Di,Student\nElm,Cy,Teacher", &["2", "1"]), "Di Oak|Cy Elm");
        assert_eq!(read("Nom;Classe\nDi Oak;9\nCy Elm;9", &["nom"]), "Di Oak|Cy Elm");
    }

    #[test]
    fn a_guess_is_refused_with_the_columns() {
        for list in [
            "Di Oak,Student\nCy Elm,Teacher",
            "Di Oak,Student\nCy Elm,Student",
            "Student,Di Oak\nTeacher,Cy Elm",
            "Di Oak,Student\nCy Elm,Visitor",
            "Di Oak,Student",
            "Email,Who\nd@example.org,Di Oak",
            "Name,Name\nDi Oak,x",
            "Name\nDi Oak\nElm, Cy",
            "Name,Group\nDi Oak,1\n,2",
        ] {
            let refusal = read(list, &[]);
            assert!(
                refusal.contains("--column") && refusal.contains("Di Oak"),
                "{list}: {refusal}"
            );
        }
        assert!(read(CANVAS, &["7"]).contains("no column \"7\""));
        assert!(read(CANVAS, &["Email"]).contains("4  SIS Login ID: doak | celm"));
    }
}
