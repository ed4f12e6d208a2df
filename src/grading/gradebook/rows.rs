//! Which rows of a gradebook are a student's.

use std::collections::{HashMap, HashSet};

use super::{Gradebook, System, comparable};
use crate::grading::marks::{MarkRow, MarkTable};
use crate::lists::table_file::fold;

/// Finds the rows that are a student's.
#[derive(Default)]
pub struct RowIndex {
    by_key: HashMap<String, Vec<usize>>,
    /// Moodle numbers groups apart from participants, so a group's id may also be an unrelated student's id.
    by_group: HashMap<String, Vec<usize>>,
    by_any_cell: HashMap<String, Vec<usize>>,
}

impl RowIndex {
    /// The index of a gradebook, for the students of `table`.
    pub fn new(gradebook: &Gradebook, table: &MarkTable) -> RowIndex {
        let mut index = RowIndex::default();
        let group_column = gradebook.headings().iter().position(|heading| fold(heading) == "group");
        let prefix = lost_prefix(gradebook, table);
        for (row, key) in gradebook.keys() {
            let Some(key) = key.strip_prefix(&prefix).map(comparable) else { continue };
            index.by_key.entry(key).or_default().push(row);
            if gradebook.system == System::Moodle {
                for (column, cell) in gradebook.sheet.rows[row].iter().enumerate() {
                    let map = if Some(column) == group_column {
                        &mut index.by_group
                    } else {
                        &mut index.by_any_cell
                    };
                    map.entry(fold(&cell.text)).or_default().push(row);
                }
            }
        }
        index
    }

    /// The student's row, or for a group its members' rows.
    pub fn rows_of(&self, student: &MarkRow) -> &[usize] {
        let name = Some(fold(&student.source_name)).filter(|name| !name.is_empty());
        if let Some(members) = name.as_ref().and_then(|name| self.by_group.get(name)) {
            return members;
        }
        let key = comparable(student.source_id.as_ref().unwrap_or(&student.source_name));
        let rows = self.by_key.get(&key).map_or(&[][..], Vec::as_slice);
        match name.and_then(|name| self.by_any_cell.get(&name)) {
            // The name is on other rows only, so the id is not this row's kind of id.
            Some(named) if !rows.iter().all(|row| named.contains(row)) => &[],
            _ => rows,
        }
    }
}

/// The end of the download's title that really begins every username, such as `s_` in `HW_s_ann`.
/// It is the one with which most students are in the gradebook, and the shortest if several tie.
fn lost_prefix(gradebook: &Gradebook, table: &MarkTable) -> String {
    let title = table.title.to_lowercase();
    let keys: HashSet<_> = gradebook.keys().map(|(_, key)| key).collect();
    let ids: Vec<_> = table.students.iter().filter_map(|it| it.source_id.as_deref()).collect();
    let found = |prefix: &&str| {
        ids.iter().filter(|id| keys.contains(&comparable(&format!("{prefix}{id}")))).count()
    };
    let prefixes = title.match_indices('_').map(|(gap, _)| &title[gap + 1..]);
    let best = prefixes.max_by_key(found);
    best.filter(|prefix| 2 * found(prefix) > ids.len()).unwrap_or_default().into()
}
