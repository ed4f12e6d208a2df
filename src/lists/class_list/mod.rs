//! Who is in a class, from a typed list or the export of Canvas, Moodle or GitHub Classroom.

mod extras;
mod headings;

use anyhow::{anyhow, bail, ensure};

pub use self::extras::is_extra;
pub use self::headings::name_columns;
use super::table_file::{Row, find_headings, shown};

const MAX_COLUMNS_SHOWN: usize = 12;

pub struct ClassList {
    pub people: Vec<Person>,
    /// The rows that were taken for neither people nor well-known headings.
    pub passed_over: Vec<Row>,
}

pub struct Person {
    pub line: usize,
    /// Their name as the list has it.
    pub written: String,
}

struct Table {
    headings: Option<Row>,
    rows: Vec<Row>,
}

impl ClassList {
    /// The people in `rows`, named by the `chosen` columns or else by those that plainly hold names.
    pub fn from_rows(mut rows: Vec<Row>, chosen: &[String]) -> anyhow::Result<ClassList> {
        let mut passed_over = Vec::new();
        let headings = take_headings(&mut rows, chosen, &mut passed_over)?;
        ensure!(!rows.is_empty(), "there are no names in it; write one a line");
        let mut table = Table { headings, rows };

        let columns = if chosen.is_empty() {
            table.name_columns()?
        } else {
            chosen.iter().map(|choice| table.find_column(choice)).collect::<anyhow::Result<_>>()?
        };
        if let Some(headings) = &table.headings {
            passed_over.extend(table.rows.extract_if(.., |row| is_extra(row, headings, &columns)));
        }
        // GitHub Classroom has no identifier for somebody who is not linked to its roster.
        let spare = table.headings.as_ref().and_then(|row| row.column(&["github username"]));

        let mut people = Vec::new();
        for row in &table.rows {
            let mut written = row.joined(&columns);
            if written.is_empty() && chosen.is_empty() {
                written = row.joined(spare.as_slice());
            }
            if written.is_empty() {
                bail!(table.ask(format!(
                    "line {} has no name in column {}",
                    row.line,
                    columns[0] + 1
                )));
            }
            people.push(Person { line: row.line, written });
        }
        ensure!(!people.is_empty(), "there are no names in it; write one a line");
        drop_ornaments(&mut people);
        Ok(ClassList { people, passed_over })
    }
}

/// Takes the headings out of `rows`, and any title above them into `passed_over`.
fn take_headings(
    rows: &mut Vec<Row>,
    chosen: &[String],
    passed_over: &mut Vec<Row>,
) -> anyhow::Result<Option<Row>> {
    let is_chosen = |row: &Row| {
        chosen.iter().any(|choice| number_in(choice).is_none() && row.column(&[choice]).is_some())
    };
    let found =
        find_headings(rows, |row, below| is_chosen(row) || headings::are_headings(row, below));
    let Some(index) = found else {
        if let [first, below @ ..] = &rows[..]
            && let Some(second) = below.first()
        {
            let stands_apart = second.line > first.line + 1 && !extras::is_title(second, 1);
            let is_title =
                first.text.ends_with(':') || (stands_apart && extras::is_title(first, 1));
            // Headings in a language that is not known here.
            if is_title || (!chosen.is_empty() && headings::is_unlike(first, below)) {
                passed_over.push(rows.remove(0));
            }
        }
        return Ok(None);
    };

    let width = rows[index].filled().count();
    if let Some(above) = rows[..index].iter().find(|row| !extras::is_title(row, width)) {
        bail!(
            "line {} (\"{}\") looks like a heading, but line {} above it looks like a person. \
             Put # before each line that is no person, or make the first line the heading Name",
            rows[index].line,
            shown(&rows[index].text),
            above.line
        );
    }
    passed_over.extend(rows.drain(..index));
    Ok(Some(rows.remove(0)))
}

/// Drops the bullets or numbers of a list that has them throughout, and an address after a name.
fn drop_ornaments(people: &mut [Person]) {
    fn after_bullet(written: &str) -> Option<&str> {
        let (first, rest) = written.split_once(' ')?;
        let is_number = first.strip_suffix(['.', ')']).and_then(number_in).is_some();
        (is_number || matches!(first, "-" | "*" | "•")).then_some(rest)
    }
    let has_bullets = people.iter().all(|person| after_bullet(&person.written).is_some());
    for person in people {
        let mut name = person.written.as_str();
        if has_bullets {
            name = after_bullet(name).unwrap_or(name);
        }
        if let Some((before, address)) = name.split_once(" <")
            && address.contains('@')
        {
            name = before;
        }
        person.written = name.into();
    }
}

fn number_in(text: &str) -> Option<usize> {
    text.trim().parse().ok()
}

impl Table {
    /// The columns that hold the names, unless that would be a guess.
    fn name_columns(&self) -> anyhow::Result<Vec<usize>> {
        if let Some(headings) = &self.headings
            && let Some(columns) = name_columns(headings)
        {
            let heading = headings.cell(columns[0]);
            if headings.columns(heading).count() > 1 {
                bail!(self.ask(format!("several columns are headed \"{}\"", shown(heading))));
            }
            // A comma that is not in quotes splits a name, and shifts every cell after it.
            let width =
                if headings.filled().count() == 1 { columns[0] + 1 } else { headings.cells.len() };
            if let Some(row) =
                self.rows.iter().find(|row| row.filled().any(|column| column >= width))
            {
                bail!(self.ask(several_columns(row, "a name with a comma needs quotes")));
            }
            return Ok(columns);
        }

        let only: Vec<usize> = self.rows[0].filled().take(1).collect();
        match self.rows.iter().find(|row| !row.filled().eq(only.iter().copied())) {
            Some(row) => Err(self.ask(several_columns(row, "no heading says which has the names"))),
            None => Ok(only),
        }
    }

    fn find_column(&self, choice: &str) -> anyhow::Result<usize> {
        let column = match number_in(choice) {
            Some(number) => number.checked_sub(1).filter(|&column| column < self.width()),
            None => self.headings.as_ref().and_then(|headings| headings.column(&[choice])),
        };
        column.ok_or_else(|| self.ask(format!("there is no column \"{}\"", shown(choice))))
    }

    fn width(&self) -> usize {
        self.rows.iter().map(|row| row.cells.len()).max().unwrap_or_default()
    }

    /// A refusal that shows each column with its number, its heading and its first values.
    fn ask(&self, problem: String) -> anyhow::Error {
        let mut text = problem + ". Choose with --column, by number or heading:";
        for column in 0..self.width().min(MAX_COLUMNS_SHOWN) {
            let heading = shown(self.headings.as_ref().map_or("", |row| row.cell(column)));
            let colon = if heading.is_empty() { "" } else { ": " };
            let values =
                self.rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
            let samples: Vec<String> = values.take(2).map(shown).collect();
            text += &format!("\n{:>4}  {heading}{colon}{}", column + 1, samples.join(" | "));
        }
        if self.width() > MAX_COLUMNS_SHOWN {
            text += &format!("\n      and {} more", self.width() - MAX_COLUMNS_SHOWN);
        }
        anyhow!(text)
    }
}

fn several_columns(row: &Row, why_it_matters: &str) -> String {
    format!("line {} has several columns, and {why_it_matters}", row.line)
}

#[cfg(test)]
mod tests;
