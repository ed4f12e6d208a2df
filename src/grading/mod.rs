//! A course system's export in, and each student's feedback out.

mod export;
mod feedback;

use std::path::Path;

use anyhow::{Context, ensure};

pub use self::feedback::write_feedback;
use crate::project::{EntryPoint, Project, Recipe};
use crate::runner::Student;

/// Each student's submission, in the order of their names. Without a `recipe` for the whole class,
/// each submission's language decides its commands.
pub fn find_submissions(
    folder: &Path,
    recipe: Option<&Recipe>,
) -> anyhow::Result<Vec<(Student, Project)>> {
    let found =
        export::read(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    ensure!(
        !found.is_empty(),
        "{} holds no submission; name the unzipped folder that has a folder or a file for each student",
        folder.display()
    );
    let start =
        || recipe.map_or(EntryPoint::Search, |recipe| EntryPoint::Recipe(recipe.clone(), None));
    Ok(found.into_iter().map(|(student, files)| (student, Project::new(files, start()))).collect())
}

#[cfg(test)]
mod tests;
