//! Which source file starts a bot. `docs/reference/directories.md` states the rule.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::compile::{self, SourceCode};
use super::files::{self, SourceFile};
use super::language::{self, Language};
use super::workshop::{BuildError, Workshop};
use super::{Built, Layout};
use crate::failure::{Failure, FailureKind};

/// The names of a file that starts a bot, in the order in which they count.
const USUAL_NAMES: [&str; 5] = ["bot", "main", "mybot", "player", "index"];
const MAX_NAMED_FILES: usize = 5;

/// A project's source files, the nearest to the top first.
struct Sources<'a> {
    all: Vec<SourceCode<'a>>,
    /// For each file, the numbers of the files that it imports.
    imports: Vec<Vec<usize>>,
    imported: BTreeSet<usize>,
}

/// Builds the bot that starts from the file that the user has `named`, or else from the file that the rule finds.
pub async fn find_and_build(
    files: &[SourceFile],
    named: Option<&Path>,
    workshop: &mut Workshop<'_>,
) -> Result<Built, BuildError> {
    if let Some(failure) = why_none(files).filter(|_| named.is_none()) {
        return Err(failure.into());
    }
    let sources = Sources::read(files, named, workshop).await?;
    let main = match sources.all.iter().position(|source| Some(&*source.file.name) == named) {
        Some(main) => main,
        None => sources.find_main(files, workshop).await?,
    };

    let imported = sources.reached_from(main);
    let (command, mut used) = sources.job(main, files).build(workshop).await?;
    used.extend(imported.into_iter().map(|number| sources.all[number].file));
    let is_unused = |file: &&SourceFile| {
        language::is_code(&file.name)
            && !used.iter().any(|it| it.name == file.name)
            && !is_blank(file)
    };
    let unused = files.iter().filter(is_unused).map(SourceFile::shown).collect();
    Ok(Built { layout: Layout { file: Some(sources.all[main].file.shown()), unused }, command })
}

/// The file that probably starts the bot, if the names of the files settle that without a toolchain.
pub(super) fn likely_main(files: &[SourceFile]) -> Option<&SourceFile> {
    let sources = files.iter().filter(|file| !is_test(&file.name));
    let sources = sources.filter_map(|file| SourceCode::read(file).ok().flatten());
    let mut candidates: Vec<_> = sources.filter(|source| source.may_start(false)).collect();
    if candidates.iter().any(|source| usual_rank(&source.file.name).is_some()) {
        candidates.retain(|source| usual_rank(&source.file.name).is_some());
    }
    let nearest = candidates.iter().min_by_key(|source| source.depth())?;
    let is_rival = |other: &&SourceCode| {
        other.depth() == nearest.depth()
            || usual_rank(&other.file.name).is_none()
            || other.stem() != nearest.stem()
    };
    (candidates.iter().filter(is_rival).count() == 1).then_some(nearest.file)
}

/// The files that look like bots, apart from the file that has been `chosen`.
pub(super) fn other_starts(files: &[SourceFile], chosen: Option<&str>) -> Vec<String> {
    let sources = files.iter().filter(|file| !is_test(&file.name));
    let sources = sources.filter_map(|file| SourceCode::read(file).ok().flatten());
    let names = sources.filter(SourceCode::looks_like_a_bot).map(|source| source.file.shown());
    names.filter(|name| Some(&**name) != chosen).collect()
}

/// The place of a file's name among the usual names.
fn usual_rank(name: &Path) -> Option<usize> {
    USUAL_NAMES
        .iter()
        .position(|usual| name.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(usual)))
}

/// Whether a directory that holds something of this name is one bot, rather than a class of bots.
pub fn is_sign_of_a_bot(name: &str) -> bool {
    ["src", "run.sh", "Cargo.toml"].contains(&name)
        || (language::is_code(name.as_ref()) && usual_rank(name.as_ref()).is_some())
}

/// Whether a file holds nothing but white space.
pub(super) fn is_blank(file: &SourceFile) -> bool {
    file.text().is_ok_and(|text| text.trim().is_empty())
}

impl<'a> Sources<'a> {
    async fn read(
        files: &'a [SourceFile],
        named: Option<&Path>,
        workshop: &mut Workshop<'_>,
    ) -> Result<Sources<'a>, BuildError> {
        let mut all = Vec::new();
        for file in files.iter().filter(|it| !is_test(&it.name) || Some(&*it.name) == named) {
            all.extend(SourceCode::read(file)?);
        }
        all.sort_by_key(SourceCode::depth);
        compile::survey(&mut all, workshop).await?;

        let mut by_module: HashMap<_, Vec<usize>> = HashMap::new();
        for (number, source) in all.iter().enumerate() {
            by_module.entry((source.language, source.module_name())).or_default().push(number);
        }
        let mut imports = Vec::new();
        for (number, source) in all.iter().enumerate() {
            let nearest = |name: &String| {
                let found = by_module.get(&(source.language, name.clone()))?.iter().copied();
                found
                    .filter(|&other| other != number)
                    .min_by_key(|&it| source.distance_to(&all[it]))
            };
            imports.push(source.imports.iter().filter_map(nearest).collect::<Vec<_>>());
        }
        Ok(Sources { all, imported: imports.iter().flatten().copied().collect(), imports })
    }

    async fn find_main(
        &self,
        files: &'a [SourceFile],
        workshop: &mut Workshop<'_>,
    ) -> Result<usize, BuildError> {
        let may_start =
            |&number: &usize| self.all[number].may_start(self.imported.contains(&number));
        let mut candidates: Vec<usize> = (0..self.all.len()).filter(may_start).collect();
        // If no file seems to start, the compiler or the first game will say what is missing.
        let is_sure = !candidates.is_empty();
        if !is_sure {
            foreign_code(files).map_or(Ok(()), Err)?;
            candidates.extend(0..self.all.len());
        }
        if let [only] = candidates[..] {
            return Ok(only);
        }

        // A group is the files of one usual name at one depth. The last group has all the other files.
        let rank = |&number: &usize| {
            let source = &self.all[number];
            usual_rank(&source.file.name)
                .map_or((USUAL_NAMES.len(), 0), |name| (name, source.depth()))
        };
        candidates.sort_by_key(rank);
        for group in candidates.chunk_by(|a, b| rank(a) == rank(b)) {
            let (mut found, mut broken) = (Vec::new(), Vec::new());
            for &number in group {
                let answer = if is_sure {
                    self.job(number, files).has_main(workshop).await
                } else {
                    Ok(true)
                };
                match answer {
                    Ok(true) => found.push(number),
                    Ok(false) => {}
                    Err(error) => broken.push(error),
                }
            }
            if found.iter().any(|number| !self.imported.contains(number)) {
                found.retain(|number| !self.imported.contains(number));
            }
            match (&found[..], broken.into_iter().next()) {
                (&[only], _) => return Ok(only),
                // A file that does not compile may be the bot, so no later name stands in for it.
                ([], Some(error)) => return Err(error),
                ([], None) => {}
                _ => return Err(self.ambiguity(&found).into()),
            }
        }
        Err(FailureKind::Empty.with("no file has a main function").into())
    }

    fn job(&self, main: usize, files: &'a [SourceFile]) -> compile::Job<'_, 'a> {
        let main = &self.all[main];
        let others = self.all.iter().enumerate().filter(|(number, other)| {
            other.language == main.language
                && other.file.name != main.file.name
                && !self.imported.contains(number)
        });
        let mut others: Vec<_> = others.map(|(_, other)| other).collect();
        others.sort_by_key(|other| main.distance_to(other));
        compile::Job { main, others, files }
    }

    fn reached_from(&self, main: usize) -> BTreeSet<usize> {
        let (mut reached, mut next) = (BTreeSet::new(), vec![main]);
        while let Some(number) = next.pop() {
            if reached.insert(number) {
                next.extend(&self.imports[number]);
            }
        }
        reached
    }

    fn ambiguity(&self, found: &[usize]) -> Failure {
        let mut names: Vec<_> = found.iter().map(|&number| self.all[number].file.shown()).collect();
        let last = match names.len().saturating_sub(MAX_NAMED_FILES) {
            0 => names.pop().unwrap_or_default(),
            more => format!("{more} more"),
        };
        names.truncate(MAX_NAMED_FILES);
        let first = &self.all[found[0]];
        let advice = if first.stem().eq_ignore_ascii_case(USUAL_NAMES[0]) {
            "If they are separate bots, name the directory of one bot. Otherwise rename all but one of them".into()
        } else if first.language == Language::Java {
            "Rename one of them to Bot.java".into()
        } else {
            format!("Rename one of them to bot.{}", first.file.extension())
        };
        let names = format!("{} and {last}", names.join(", "));
        FailureKind::Ambiguous.with(format!(
            "{names} could each start the bot. {advice}{}",
            if crate::sys::HAS_SH { ", or add a run.sh" } else { "" }
        ))
    }
}

/// Whether a file is a test, by its name or its directory.
pub fn is_test(name: &Path) -> bool {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    name.parent().is_some_and(|parent| parent.iter().any(|part| part == "test" || part == "tests"))
        || stem.starts_with("test_")
        || ["_test", ".test", "Test"].iter().any(|end| stem.ends_with(end))
}

/// Why a project has no source file that we can build. `None` if it has such a file.
pub(super) fn why_none(files: &[SourceFile]) -> Option<Failure> {
    let is_source = |file: &SourceFile| !matches!(SourceCode::read(file), Ok(None));
    if files.iter().any(|file| !is_test(&file.name) && is_source(file)) {
        return None;
    }
    let why = match files.iter().find(|file| files::is_archive(&file.name)) {
        Some(archive) => format!("{} is an archive, and must be unpacked first", archive.shown()),
        None => format!(
            "there is no code in Python, JavaScript, Java, C, C++ or Rust{}",
            if crate::sys::HAS_SH { ", and no run.sh" } else { "" }
        ),
    };
    foreign_code(files).or(Some(FailureKind::Empty.with(why)))
}

/// The failure of a project whose bot is in a language that we do not build, if it has such code.
fn foreign_code(files: &[SourceFile]) -> Option<Failure> {
    let language = files.iter().find_map(|file| language::foreign_language(&file.name))?;
    let advice = if crate::sys::HAS_SH {
        "Add a run.sh that starts the bot, and a build.sh if it must be compiled"
    } else {
        "Build the bot yourself and name the command that starts it, or run noughts in WSL"
    };
    let why = format!("the code is in {language}, which noughts does not build. {advice}");
    Some(FailureKind::Empty.with(why))
}
