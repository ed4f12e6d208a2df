//! Moodle: `Full Name_ID_assignsubmission_file`, which in a flat download is followed by the file's name.

use super::{Claim, Content, TopEntry, is_number};

const MARK: &str = "_assignsubmission_";

pub fn claim(entry: &TopEntry) -> Option<Claim> {
    let (who, rest) = entry.name.split_once(MARK)?;
    let (name, id) = match who.rsplit_once('_') {
        Some((name, id)) if is_number(id) => (name, Some(id)),
        _ => (who, None),
    };
    let content = match rest.strip_prefix("file") {
        Some(_) if entry.is_directory => Content::Directory,
        Some(own) => Content::File(own.trim_start_matches('_').into()),
        None => Content::Remark("typed text"),
    };
    // Moodle takes the second field of the name for the id.
    let feedback_path =
        id.map(|id| format!("{}_{id}{MARK}file/feedback.txt", name.replace('_', " ")));
    Some(Claim { feedback_path, ..Claim::new(name, id, content) })
}
