//! Python, whose own parser says what each script imports and does.

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;

use super::{SourceCode, command};
use crate::project::language::Language;
use crate::project::workshop::{BuildError, Workshop};

const SURVEY: &str = include_str!("survey.py");
/// A project's own files never start with a dot.
const LIST: &str = ".scripts.json";

/// What `survey.py` prints for each script.
#[derive(Deserialize)]
struct Script {
    imports: BTreeSet<String>,
    acts: bool,
    reads_input: bool,
}

/// Fills in what is known of the Python files, unless there is nothing to choose between.
pub async fn survey(
    sources: &mut [SourceCode<'_>],
    workshop: &mut Workshop<'_>,
) -> Result<(), BuildError> {
    let is_python = |source: &&mut SourceCode| source.language == Language::Python;
    let is_alone = sources.len() == 1;
    let scripts: Vec<_> = sources.iter_mut().filter(is_python).collect();
    if scripts.is_empty() || is_alone {
        return Ok(());
    }
    let names: serde_json::Value = scripts.iter().map(|script| script.file.shown()).collect();
    fs::write(workshop.folder.join(LIST), names.to_string())?;

    // With -I, a student's own `ast.py` or `json.py` is not imported.
    workshop.language = Some(Language::Python);
    let words = [command("python3 -I -W ignore -c"), vec![SURVEY.into(), LIST.into()]].concat();
    let output = workshop.run(words).await?;
    let answers = output.lines().filter_map(|line| serde_json::from_str::<Script>(line).ok());
    for (source, Script { imports, acts, reads_input }) in scripts.into_iter().zip(answers) {
        (source.imports, source.may_act, source.reads_input) = (imports, acts, reads_input);
    }
    Ok(())
}
