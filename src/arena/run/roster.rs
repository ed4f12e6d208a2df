//! The bots of a tournament, from flags, from a file and from a folder of submissions.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::entry::Entry;
use super::files::{EntryFiles, RunFolder};
use crate::arena::dialect::Dialect;
use crate::arena::program::{Conduct, EngineSpec, Launch, Workplace};
use crate::arena::submissions::{self, Recipe, Student, Submission};
use crate::lists::roster_file::RosterFile;
use crate::lists::{NameMapper, table_file};
use crate::model::{Level, Name};

pub struct Listing {
    pub name: Name,
    command: Vec<String>,
    dialect: Option<Dialect>,
    pub house: Option<Level>,
    student: Student,
    folder: Option<PathBuf>,
    pub submission: Option<Submission>,
}

impl Listing {
    fn new(name: Name, command: Vec<String>) -> Listing {
        let student = Student::default();
        Listing {
            name,
            command,
            dialect: None,
            house: None,
            student,
            folder: None,
            submission: None,
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect.unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Roster {
    listings: Vec<Listing>,
    names: NameMapper,
    /// Whether any come from a file or a folder, and so are students'.
    pub is_class: bool,
}

/// A program's own folder, as a path that holds from anywhere.
pub fn own_folder(path: &Path) -> anyhow::Result<PathBuf> {
    path.canonicalize()
        .ok()
        .filter(|path| path.is_dir())
        .with_context(|| format!("{} is no folder", path.display()))
}

fn read_dialect(text: &str) -> anyhow::Result<Dialect> {
    text.trim()
        .parse()
        .map_err(|_| anyhow!("{text:?} is no dialect; use noughts, gomocup or codingame"))
}

/// From the current folder, as commands are, or else from the roster's own.
fn folder_in_roster(text: &str, roster: &Path) -> anyhow::Result<PathBuf> {
    own_folder(text.as_ref())
        .or_else(|error| own_folder(&roster.with_file_name(text)).or(Err(error)))
}

impl Roster {
    pub fn listings(&self) -> &[Listing] {
        &self.listings
    }

    pub fn dialects(&self) -> impl Iterator<Item = Dialect> {
        self.listings.iter().map(Listing::dialect)
    }

    /// Each bot but the house's, as a sandbox needs to know it.
    pub fn launches(&self) -> Vec<Launch> {
        let launch = |listing: &Listing| Launch {
            name: listing.name.to_string(),
            command: listing.command.clone(),
            folder: listing.folder.clone(),
            build: listing.submission.as_ref().map(|submission| {
                submission.recipe.iter().flat_map(|it| it.build.clone()).flatten().collect()
            }),
        };
        self.listings.iter().filter(|listing| listing.house.is_none()).map(launch).collect()
    }

    /// What each bot will have in the run's folder.
    pub fn files(&self) -> Vec<EntryFiles> {
        let files = |listing: &Listing| EntryFiles {
            name: listing.name.clone(),
            has_build: listing.submission.is_some(),
            has_feedback: self.is_class && listing.house.is_none(),
        };
        self.listings.iter().map(files).collect()
    }

    /// Each bot, ready to be started.
    pub fn into_entries(
        self,
        folder: &RunFolder,
        start_time: Duration,
        conduct: &Conduct,
    ) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for listing in self.listings {
            let workplace = match (&listing.submission, &listing.folder) {
                (Some(_), _) => Workplace::Submission(folder.build_of(&listing.name)?),
                (None, Some(path)) => Workplace::Folder(path.clone()),
                (None, None) => Workplace::Current,
            };
            let engine = EngineSpec {
                workplace,
                conduct: if listing.house.is_some() { Conduct::default() } else { conduct.clone() },
                command: listing.command.clone(),
                dialect: listing.dialect(),
                think: Duration::MAX,
                start_time,
                stderr: folder.stderr_of(&listing.name)?,
                is_traced: false,
            };
            let Listing { name, house, student, submission, .. } = listing;
            entries.push(Entry { name, engine, may_ponder: false, house, student, submission });
        }
        Ok(entries)
    }

    /// Takes each `NAME=DIALECT`, and a bare `DIALECT` for the programs that have none.
    pub fn set_dialects(&mut self, texts: &[String]) -> anyhow::Result<()> {
        let mut for_all = None;
        for text in texts {
            let Some((name, dialect)) = text.split_once('=') else {
                for_all = Some(read_dialect(text)?);
                continue;
            };
            let (name, dialect) = (self.find(name, "--dialect")?, read_dialect(dialect)?);
            for listing in self.listings.iter_mut().filter(|listing| listing.name == name) {
                listing.dialect = Some(dialect);
            }
        }
        for listing in &mut self.listings {
            listing.dialect = listing.dialect.or(for_all).filter(|_| listing.house.is_none());
        }
        Ok(())
    }

    /// Takes each `NAME=DIR`.
    pub fn set_folders(&mut self, texts: &[String]) -> anyhow::Result<()> {
        for text in texts {
            let (name, path) =
                text.split_once('=').context("--dir: write NAME=DIR, as in ann=bots/ann")?;
            let (name, path) = (self.find(name, "--dir")?, own_folder(path.trim().as_ref())?);
            for listing in self.listings.iter_mut().filter(|listing| listing.name == name) {
                listing.folder = Some(path.clone());
            }
        }
        Ok(())
    }

    pub fn has_submissions(&self) -> bool {
        self.listings.iter().any(|listing| listing.submission.is_some())
    }

    /// Adds each student of a course's export. One name must not keep the class from playing, so any will do.
    pub fn add_submissions(
        &mut self,
        folder: &Path,
        for_all: Option<&Recipe>,
    ) -> anyhow::Result<()> {
        self.is_class = true;
        let found = submissions::find(folder, for_all)?;
        let plain: Vec<Name> =
            found.iter().map(|(student, _)| NameMapper::nearest(&student.name)).collect();
        for ((student, submission), name) in found.into_iter().zip(&plain) {
            let has_namesake = plain.iter().filter(|other| *other == name).count() > 1;
            let id = student.id.as_ref().filter(|_| has_namesake);
            let written = id.map_or(student.name.clone(), |id| format!("{} {id}", student.name));
            let name = self.names.map_somehow(
                &written,
                format!("the submission of {}", table_file::shown(&student.name)),
            );
            let command =
                submission.recipe.as_ref().map(|recipe| recipe.run.clone()).unwrap_or_default();
            self.listings.push(Listing {
                student,
                submission: Some(submission),
                ..Listing::new(name, command)
            });
        }
        Ok(())
    }

    /// The bot that `flag` means by `text`, which may be its name as listed or as shown.
    pub fn find(&self, text: &str, flag: &str) -> anyhow::Result<Name> {
        let (text, mapped) = (text.trim(), NameMapper::default().map(text, flag.into()).ok());
        let is_named = |listing: &&Listing| {
            listing.name.as_str().eq_ignore_ascii_case(text)
                || mapped.as_ref() == Some(&listing.name)
        };
        let is_level = |listing: &&Listing| {
            listing.house.is_some_and(|level| text.parse().ok() == Some(level))
        };
        let found =
            self.listings.iter().find(is_named).or_else(|| self.listings.iter().find(is_level));
        Ok(found
            .with_context(|| format!("{flag}: no bot is named {}", table_file::shown(text)))?
            .name
            .clone())
    }

    pub fn add_house(
        &mut self,
        level: Level,
        name: Option<&str>,
        seed: u64,
        think: Option<Duration>,
    ) -> anyhow::Result<()> {
        let name =
            name.map_or(Ok(Name::house(level)), |name| self.names.map(name, level.to_string()))?;
        ensure!(
            self.listings.iter().all(|listing| listing.name != name),
            "--house {level} is named twice"
        );
        // Two of one level must not choose alike.
        let twins = self.listings.iter().filter(|listing| listing.house == Some(level)).count();
        let seed = seed.wrapping_add(twins as u64);
        let program = std::env::current_exe()?.to_string_lossy().into_owned();
        let mut command =
            vec![program, "house".into(), level.to_string(), format!("--seed={seed}")];
        if let (Level::Hard, Some(think)) = (level, think) {
            command.push(format!("--think={}", think.as_secs_f64()));
        }
        self.listings.push(Listing { house: Some(level), ..Listing::new(name, command) });
        Ok(())
    }

    /// Adds `NAME=COMMAND`.
    pub fn add_pair(&mut self, text: &str, source: String) -> anyhow::Result<()> {
        let (name, command) = text
            .split_once('=')
            .with_context(|| format!("{source}: write NAME=COMMAND, as in ann=./ann"))?;
        self.add(name, command, "", None, source)
    }

    /// Adds the bots of a roster file. Returns what the user should be told about its lines.
    pub fn add_file(&mut self, path: &Path) -> anyhow::Result<Vec<String>> {
        self.is_class = true;
        let file = RosterFile::from_table(table_file::read(path)?)
            .with_context(|| path.display().to_string())?;
        for bot in file.bots {
            let source = format!("{}: line {}", path.display(), bot.line);
            let folder = Some(&bot.directory).filter(|text| !text.is_empty());
            let folder = folder
                .map(|text| folder_in_roster(text, path))
                .transpose()
                .with_context(|| source.clone())?;
            self.add(&bot.name, &bot.command, &bot.dialect, folder, source)?;
        }
        Ok(file.notes)
    }

    fn add(
        &mut self,
        name: &str,
        command: &str,
        dialect_text: &str,
        folder: Option<PathBuf>,
        source: String,
    ) -> anyhow::Result<()> {
        // Spreadsheets curl quotes and slip in no-break spaces.
        let command =
            command.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
        let command =
            shell_words::split(&command).with_context(|| format!("{source}: the command"))?;
        ensure!(
            !command.is_empty(),
            "{source}: there is no command; write a name and then a command, as in ann,./ann. \
             To leave the row out, start it with # and a space"
        );
        let dialect = match dialect_text {
            "" => None,
            text => Some(read_dialect(text).with_context(|| source.clone())?),
        };
        let student = Student { name: name.trim().into(), id: None };
        let name = self.names.map(name, source)?;
        self.listings.push(Listing { dialect, student, folder, ..Listing::new(name, command) });
        Ok(())
    }
}
