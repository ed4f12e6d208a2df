//! Which rows of a gradebook are a student's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Gradebook, System, comparable};
use crate::grading::layout::DownloadLayout;
use crate::grading::marks::{MarkRow, MarkTable};
use crate::lists::table_file::fold;

/// Finds the rows that are a student's.
#[derive(Default)]
pub struct RowIndex {
    by_key: HashMap<String, Vec<usize>>,
    /// Moodle numbers groups apart from participants, so a group's id may be some stranger's too.
    by_group: HashMap<String, Vec<usize>>,
    by_any_cell: HashMap<String, Vec<usize>>,
}

impl RowIndex {
    /// The index of a gradebook, for the students of `table`.
    pub fn new(gradebook: &Gradebook, table: &MarkTable) -> RowIndex {
        let mut index = RowIndex::default();
        let group_column = gradebook.headings().iter().position(|heading| fold(heading) == "group");
        let prefix = if table.layout == DownloadLayout::Blackboard {
            lost_prefix(gradebook, table)
        } else {
            String::new()
        };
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

/// The start that all usernames in a Blackboard download share, such as `s_`, which is taken for the end of the
/// assignment's title. It is the start with which the most students are in the gradebook.
fn lost_prefix(gradebook: &Gradebook, table: &MarkTable) -> String {
    let ids: HashSet<_> =
        table.students.iter().filter_map(|it| it.source_id.as_deref()).map(comparable).collect();
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for (_, key) in gradebook.keys() {
        for start in [0].into_iter().chain(key.match_indices('_').map(|(gap, _)| gap + 1)) {
            if ids.contains(&comparable(&key[start..])) {
                *counts.entry(key[..start].into()).or_default() += 1;
            }
        }
    }
    let best = counts.into_iter().min_by_key(|&(_, count)| Reverse(count));
    best.filter(|&(_, count)| 2 * count > ids.len()).map(|(prefix, _)| prefix).unwrap_or_default()
}
