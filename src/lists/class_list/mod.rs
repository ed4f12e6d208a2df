//! Who is in a class, from a typed list or the export of Canvas, Moodle or GitHub Classroom.

mod extras;
mod headings;

use anyhow::{anyhow, bail, ensure};

pub use self::extras::{is_extra, is_title};
pub use self::headings::{is_name_heading, name_columns};
use super::table_file::{MAX_TITLE_ROWS, Row, TableFile, shown};

const MAX_COLUMNS_SHOWN: usize = 12;

pub struct ClassList {
    pub people: Vec<Person>,
    /// What the user should be told about single lines, such as those that were skipped.
    pub notes: Vec<String>,
}

pub struct Person {
    pub line: usize,
    /// Their name as the list has it.
    pub written: String,
}

struct ClassTable {
    headings: Option<Row>,
    rows: Vec<Row>,
}

impl ClassList {
    /// The people in `file`, named by the `chosen` columns or else by those that plainly hold names.
    pub fn from_table(file: TableFile, chosen: &[String]) -> anyhow::Result<ClassList> {
        let TableFile { mut rows, doubtful_comments: mut passed_over } = file;
        let headings = take_headings(&mut rows, chosen, &mut passed_over)?;
        ensure!(!rows.is_empty(), "the list contains no names. Write one name on each line");
        let mut table = ClassTable { headings, rows };

        let columns = if chosen.is_empty() {
            table.name_columns()?
        } else {
            chosen.iter().map(|choice| table.find_column(choice)).collect::<anyhow::Result<_>>()?
        };
        let headings = table.headings.as_ref();
        passed_over.extend(table.rows.extract_if(.., |row| is_extra(row, headings, &columns)));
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
        ensure!(!people.is_empty(), "the list contains no names. Write one name on each line");
        refuse_ornaments(&people)?;

        passed_over.sort_by_key(|row| row.line);
        let skipped = |row: &Row| {
            format!(
                "line {} is ignored, because it does not look like a student's row: {}",
                row.line,
                shown(&row.text)
            )
        };
        let notes = table.rows.iter().filter_map(Row::hash_note);
        Ok(ClassList { people, notes: notes.chain(passed_over.iter().map(skipped)).collect() })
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
    let is_sure = |row: &Row| is_chosen(row) || row.cells.iter().any(|cell| is_name_heading(cell));
    // A title may be a word such as "Students", so a sure heading below it comes first.
    let sure = rows.iter().position(is_sure);
    let mut top = 0..rows.len().min(MAX_TITLE_ROWS + 1);
    let found = sure
        .filter(|index| top.contains(index))
        .or_else(|| top.find(|&index| headings::are_headings(rows, index)))
        .or(sure);
    let Some(index) = found else {
        let count = title_length(rows, !chosen.is_empty());
        passed_over.extend(rows.drain(..count));
        return Ok(None);
    };

    let (line, text) = (rows[index].line, shown(&rows[index].text));
    ensure!(
        index <= MAX_TITLE_ROWS,
        "line {line} (\"{text}\") is a heading with more than {MAX_TITLE_ROWS} lines above it. \
         Move it to the top, or put \"# \" before each line that is not a person"
    );
    // In a list with one column, a title looks like a person, so the rows above a sure heading are titles.
    let width = rows[index].filled().count();
    if (width > 1 || found != sure)
        && let Some(above) = rows[..index].iter().find(|row| !is_title(row, width))
    {
        bail!(
            "line {line} (\"{text}\") looks like a heading, but line {} above it looks like a person. \
             Put \"# \" before each line that is not a person, or make the first line the heading Name",
            above.line
        );
    }
    passed_over.extend(rows.drain(..index));
    Ok(Some(rows.remove(0)))
}

/// The number of title rows at the top of a list that has no known headings.
fn title_length(rows: &[Row], has_chosen_columns: bool) -> usize {
    let [first, below @ ..] = rows else { return 0 };
    let count = rows.iter().take_while(|row| is_title(row, 1)).count();
    if (1..=MAX_TITLE_ROWS).contains(&count)
        && rows.get(count).is_some_and(|next| next.line > rows[count - 1].line + 1)
    {
        return count;
    }
    let has_foreign_headings = has_chosen_columns && headings::is_unlike(first, below);
    usize::from(has_foreign_headings || first.text.ends_with(':'))
}

/// Refuses a numbered list and an address beside a name, which would become part of the names.
fn refuse_ornaments(people: &[Person]) -> anyhow::Result<()> {
    let has_bullet = |person: &Person| {
        person.written.split_once(' ').is_some_and(|(first, _)| {
            first == "-" || first.strip_suffix(['.', ')']).and_then(number_in).is_some()
        })
    };
    let has_address =
        |person: &&Person| person.written.contains(' ') && person.written.contains('@');
    let all_bulleted = people.first().filter(|_| people.iter().all(has_bullet));
    if let Some(Person { line, written }) = all_bulleted.or(people.iter().find(has_address)) {
        bail!(
            "line {line}: \"{}\" contains more than a name. Remove bullets, numbers and email addresses",
            shown(written)
        );
    }
    Ok(())
}

fn number_in(text: &str) -> Option<usize> {
    text.trim().parse().ok()
}

impl ClassTable {
    /// The columns that hold the names, unless that would be a guess.
    fn name_columns(&self) -> anyhow::Result<Vec<usize>> {
        if let Some(headings) = &self.headings
            && let Some(columns) = name_columns(headings)
        {
            let heading = headings.cell(columns[0]);
            if headings.columns(heading).count() > 1 {
                bail!(self.ask(format!("several columns have the heading \"{}\"", shown(heading))));
            }
            // A comma that is not in quotes splits a name, and shifts every cell after it.
            let width =
                if headings.filled().count() == 1 { columns[0] + 1 } else { headings.cells.len() };
            if let Some(row) =
                self.rows.iter().find(|row| row.filled().any(|column| column >= width))
            {
                bail!(self.ask(several_columns(
                    row,
                    "a name that contains a comma must be in double quotes"
                )));
            }
            return Ok(columns);
        }

        let only: Vec<usize> = self.rows[0].filled().take(1).collect();
        match self.rows.iter().find(|row| !row.filled().eq(only.iter().copied())) {
            Some(row) => {
                Err(self.ask(several_columns(row, "no heading says which column has the names")))
            }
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
        let mut text =
            problem + ". Choose the column of names with --column, by number or heading:";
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
