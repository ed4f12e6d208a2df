//! The entries of a run, from flags, from a file and from a directory of submissions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::entry::{Entry, Origin, Student};
use crate::lists::roster_file::RosterFile;
use crate::lists::{NameMapper, table_file};
use crate::model::{Level, Name};
use crate::program::{Dialect, Program, Workplace};
use crate::project::{Project, a_few, is_source, project_named_by};
use crate::sandbox::Launch;

/// The entries of a run, while they are being gathered.
#[derive(Default)]
pub struct Roster {
    pub entries: Vec<Entry>,
    /// Whether any entries come from a file or a directory, and so are students'.
    pub is_class: bool,
    names: NameMapper,
    /// The entries that have been given a dialect by name.
    own_dialects: HashMap<Name, Dialect>,
}

/// The absolute path of a program's own directory.
pub fn own_folder(path: &Path) -> anyhow::Result<PathBuf> {
    dunce::canonicalize(path).ok().filter(|path| path.is_dir()).with_context(|| {
        format!(
            "{} is not a directory. Name the directory in which the bot should run",
            path.display()
        )
    })
}

/// A name for each student. An awkward name must not stop a run, and namesakes get their ids added.
pub fn name_students(students: &[&Student], names: &mut NameMapper) -> Vec<Name> {
    let mut counts: HashMap<Name, usize> = HashMap::new();
    for student in students {
        *counts.entry(NameMapper::nearest(&student.name)).or_default() += 1;
    }
    let name = |Student { name, id }: &Student| {
        let id = id.as_ref().filter(|_| counts[&NameMapper::nearest(name)] > 1);
        let written = id.map_or(name.clone(), |id| format!("{name} {id}"));
        names.map_somehow(&written, format!("the submission of {}", table_file::shown(name)))
    };
    students.iter().copied().map(name).collect()
}

/// A dialect by its name.
pub fn read_dialect(text: &str) -> anyhow::Result<Dialect> {
    text.trim()
        .parse()
        .map_err(|_| anyhow!("{text:?} is not a dialect. Use noughts, gomocup or codingame"))
}

/// A roster's path starts from the current directory, as its commands do, or else from the roster's directory.
fn folder_in_roster(text: &str, roster: &Path) -> anyhow::Result<PathBuf> {
    own_folder(text.as_ref())
        .or_else(|error| own_folder(&roster.with_file_name(text)).or(Err(error)))
}

impl Roster {
    /// Each bot but the house's, as a sandbox needs to know it.
    pub fn launches(&self) -> Vec<Launch> {
        let launch = |entry: &Entry| match entry.project() {
            Some(project) => project.launch(entry.name.as_str()),
            None => Launch::of(entry.name.as_str(), &entry.program),
        };
        self.entries.iter().filter(|entry| entry.house().is_none()).map(launch).collect()
    }

    /// Takes each `NAME=DIALECT`. The programs that have no dialect of their own get the `usual` dialect.
    pub fn set_dialects(&mut self, texts: &[String], usual: Dialect) -> anyhow::Result<()> {
        for (name, dialect) in texts.iter().filter_map(|text| text.split_once('=')) {
            self.own_dialects.insert(self.find(name, "--dialect")?, read_dialect(dialect)?);
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.house().is_none()) {
            entry.program.dialect = self.own_dialects.get(&entry.name).copied().unwrap_or(usual);
        }
        Ok(())
    }

    /// Finds the entries whose command is a directory or a source file. Their directories must be set first.
    pub fn find_projects(&mut self) {
        for entry in self.entries.iter_mut().filter(|entry| matches!(entry.origin, Origin::Command))
        {
            if let Some(project) = project_named_by(&mut entry.program) {
                entry.origin = Origin::Source(project);
            }
        }
    }

    /// Takes each `NAME=DIR`.
    pub fn set_folders(&mut self, texts: &[String]) -> anyhow::Result<()> {
        for text in texts {
            let (name, path) =
                text.split_once('=').context("--dir: write NAME=DIR, as in ann=bots/ann")?;
            let (name, path) = (self.find(name, "--dir")?, own_folder(path.trim().as_ref())?);
            for entry in self.entries.iter_mut().filter(|entry| entry.name == name) {
                entry.program.workplace = Workplace::Folder(path.clone());
            }
        }
        Ok(())
    }

    /// Adds each student's submission.
    pub fn add_submissions(&mut self, found: Vec<(Student, Project)>) {
        self.is_class |= !found.is_empty();
        let students: Vec<_> = found.iter().map(|(student, _)| student).collect();
        let names = name_students(&students, &mut self.names);
        for ((student, project), name) in found.into_iter().zip(names) {
            let (program, origin) = (Program::new(Vec::new()), Origin::Submission(project));
            self.entries.push(Entry { name, program, origin, student });
        }
    }

    /// The bot that `flag` means by `text`, which may be its name as listed or as shown.
    pub fn find(&self, text: &str, flag: &str) -> anyhow::Result<Name> {
        let (text, mapped) = (text.trim(), NameMapper::default().map(text, flag.into()).ok());
        let is_named = |entry: &&Entry| {
            entry.name.as_str().eq_ignore_ascii_case(text) || mapped.as_ref() == Some(&entry.name)
        };
        let is_level =
            |entry: &&Entry| entry.house().is_some_and(|level| text.parse() == Ok(level));
        let found =
            self.entries.iter().find(is_named).or_else(|| self.entries.iter().find(is_level));
        let found = found.with_context(|| {
            let names: Vec<_> = self.entries.iter().map(|it| it.name.to_string()).collect();
            let (text, names) = (table_file::shown(text), a_few(&names));
            format!("{flag}: no bot is named {text}. The entries are {names}")
        })?;
        Ok(found.name.clone())
    }

    /// Adds a house bot, under its usual name unless `name` is given.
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
            self.entries.iter().all(|entry| entry.name != name),
            "the house bot {level} is named twice. Name each level only once"
        );
        // Two bots of one level must not choose alike.
        let twins = self.entries.iter().filter(|entry| entry.house() == Some(level)).count();
        let seed = seed.wrapping_add(twins as u64);
        let program = std::env::current_exe().map_err(|error| {
            anyhow!("cannot find the noughts executable, which runs the house bots: {error}. Start noughts by its full path")
        })?;
        let program = program.to_string_lossy().into_owned();
        let mut command =
            vec![program, "house".into(), level.to_string(), format!("--seed={seed}")];
        if let (Level::Hard, Some(think)) = (level, think) {
            command.push(format!("--think={}", think.as_secs_f64()));
        }
        let (program, student) = (Program::new(command), Student::default());
        self.entries.push(Entry { name, program, origin: Origin::House(level), student });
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
            ensure!(
                !bot.command.trim().is_empty(),
                "{source}: there is no command. Write a name and then a command, as in ann,./ann. \
                 To leave the row out, start it with # and a space"
            );
            self.add(&bot.name, &bot.command, &bot.dialect, folder, source)?;
        }
        Ok([file.notes, std::mem::take(&mut self.names.notes)].concat())
    }

    fn add(
        &mut self,
        name: &str,
        command: &str,
        dialect: &str,
        folder: Option<PathBuf>,
        source: String,
    ) -> anyhow::Result<()> {
        // Spreadsheets curl quotes and slip in no-break spaces.
        let command =
            command.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('\u{a0}', " ");
        // The name of a directory, a source file or a program may have spaces in it.
        let path = Path::new(command.trim());
        let command =
            if path.is_dir() || is_source(path) || crate::sys::check_executable(path).is_ok() {
                vec![command.trim().into()]
            } else {
                crate::sys::split_command(&command)
                    .map_err(anyhow::Error::msg)
                    .with_context(|| format!("{source}: cannot split the command into arguments"))?
            };
        ensure!(
            !command.is_empty(),
            "{source}: there is no command. Name a directory, a source file or a command, as in ann=./ann"
        );
        let mut program = Program::new(command);
        program.workplace = folder.map_or(Workplace::Current, Workplace::Folder);
        let student = Student { name: name.trim().into(), id: None };
        let name = self.names.map(name, source.clone())?;
        if !dialect.is_empty() {
            self.own_dialects.insert(name.clone(), read_dialect(dialect).context(source)?);
        }
        self.entries.push(Entry { name, program, origin: Origin::Command, student });
        Ok(())
    }
}
