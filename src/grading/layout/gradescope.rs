//! Gradescope: `submission_ID` directories, and a file that says whose each is.

use std::collections::BTreeMap;

use anyhow::anyhow;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Claim, Claims, Content, TopEntry};
use crate::lists::text_file;
use crate::project::files::escaped;
use crate::runner::Student;

const METADATA: &str = "submission_metadata.yml";
/// The file repeats the autograder's output for every attempt.
const MAX_METADATA_MIB: u64 = 256;

pub fn claims(entries: &[TopEntry]) -> anyhow::Result<Claims> {
    let mut submitters = BTreeMap::new();
    if let Some(entry) = entries.iter().find(|entry| entry.name == METADATA) {
        let text = text_file::read_up_to(&entry.path, MAX_METADATA_MIB)?;
        let documents = YamlLoader::load_from_str(&text).map_err(|error| {
            anyhow!("{METADATA} is not valid YAML: {error}. Export the submissions from Gradescope again")
        })?;
        for (directory, submission) in documents.iter().filter_map(Yaml::as_hash).flatten() {
            let listed = submission[":submitters"].as_vec().into_iter().flatten();
            let students: Vec<_> = listed.filter_map(student).collect();
            if !students.is_empty() {
                submitters.extend(text_of(directory).map(|directory| (directory, students)));
            }
        }
    }

    let claim = |entry: &TopEntry| {
        let content = match &entry.name {
            name if name == METADATA => {
                return Some(Claim {
                    students: Vec::new(),
                    ..Claim::new("", None, Content::Receipt)
                });
            }
            _ if entry.is_directory => Content::Directory,
            name => Content::File(name.clone()),
        };
        let directory = entry.name.strip_suffix(".zip").unwrap_or(&entry.name);
        Some(Claim { students: submitters.remove(directory)?, ..Claim::new("", None, content) })
    };
    let of_entries = entries.iter().map(claim).collect();
    Ok(Claims { of_entries, absent: submitters.into_values().collect() })
}

/// A student who has no student id is identified by their email address.
fn student(submitter: &Yaml) -> Option<Student> {
    let [name, number, address] = [":name", ":sid", ":email"].map(|key| text_of(&submitter[key]));
    let id = number.or(address);
    Some(Student { name: name.or(id.clone())?, id })
}

fn text_of(value: &Yaml) -> Option<String> {
    let text = match value {
        Yaml::String(text) | Yaml::Real(text) => escaped(text.trim()),
        Yaml::Integer(number) => number.to_string(),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}
