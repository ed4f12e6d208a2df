//! Which of the user's files each entry sees. `docs/reference/sandbox.md` states the rule.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::route::{Route, children, name_of};
use super::sources;
use super::toolchains::{is_toolchain, pieces};
use super::{Launch, system};

type Paths = BTreeSet<PathBuf>;

/// What no entry owns.
pub struct Surroundings<'a> {
    /// Where an entry with no directory runs.
    pub current: &'a Path,
    /// The roster, the submissions and the results.
    pub private: &'a [PathBuf],
    /// Directories that hold the user's other files, such as a gradebook.
    pub personal: &'a [PathBuf],
}

/// What one entry sees of the user's files.
#[derive(Default)]
pub struct OwnFiles {
    /// The files, and the directories that the entry sees whole.
    pub paths: Paths,
    /// The routes by which the entry reaches those paths.
    pub routes: Vec<Route>,
    /// What the entry's command names, and the entry's directory.
    claims: Paths,
    /// What only other entries claim, and what is private.
    foreign: Paths,
    /// The files that the command names and that the entry's scripts start.
    starts: Paths,
    /// The source files beside the named files.
    sources: Paths,
}

/// Decides which files each of `launches` sees. Adds to `notes` when an entry names a file that
/// stays hidden.
pub fn divide(
    launches: &[&Launch],
    around: &Surroundings,
    notes: &mut BTreeSet<String>,
) -> Vec<OwnFiles> {
    let mut entries: Vec<_> =
        launches.iter().map(|launch| OwnFiles::claim(launch, around, notes)).collect();
    let claims: Paths = entries.iter().flat_map(|own| own.claims.clone()).collect();
    for (own, launch) in entries.iter_mut().zip(launches) {
        own.foreign = &claims - &own.claims;
        own.foreign.extend(around.private.iter().cloned());
        own.take_claims(around, notes);
        own.follow_scripts(launch, around, notes);
    }

    let starts: Vec<Paths> = entries.iter().map(|own| own.starts.clone()).collect();
    for (index, (own, launch)) in entries.iter_mut().zip(launches).enumerate() {
        for path in others(&starts, index).filter(|path| !own.claims.contains(*path)) {
            // Only scripts name this file, and a script may be trying to read another entry's work.
            if own.starts.remove(path) {
                notes.insert(withheld(launch, path, "another entry's script names it too"));
            }
            own.foreign.insert(path.clone());
        }
        own.find_sources(around);
    }

    let imports: Vec<Paths> = entries.iter().map(OwnFiles::imports).collect();
    for (index, (own, launch)) in entries.iter_mut().zip(launches).enumerate() {
        for path in others(&imports, index).filter(|path| !imports[index].contains(*path)) {
            own.sources.remove(path);
        }
        own.finish(launch.folder.as_deref().unwrap_or(around.current), around);
    }
    entries
}

fn others(sets: &[Paths], own: usize) -> impl Iterator<Item = &PathBuf> {
    sets[..own].iter().chain(&sets[own + 1..]).flatten()
}

fn withheld(launch: &Launch, path: &Path, reason: &str) -> String {
    format!(
        "the sandbox hides {} from {}, because {reason}. To let every program read it, add --sandbox-show {}",
        path.display(),
        launch.name,
        path.display()
    )
}

/// A command's words, with the words of a line of shell, as in `sh -c './bot 2>log'`, and with the
/// directory for Java's `lib/*`.
pub fn words_of(command: &[String]) -> Vec<String> {
    let mut words: Vec<_> = command.iter().map(|word| word.replace("/*", "/")).collect();
    let is_shell = |word: &String| ["sh", "bash"].contains(&name_of(word.as_ref()));
    if command.iter().any(is_shell) {
        let phrases: Vec<_> = words.iter().filter(|word| word.contains(' ')).cloned().collect();
        words.extend(phrases.iter().flat_map(|phrase| pieces(phrase)).map(String::from));
    }
    words
}

impl OwnFiles {
    fn claim(launch: &Launch, around: &Surroundings, notes: &mut BTreeSet<String>) -> OwnFiles {
        let folder = launch.folder.as_deref().unwrap_or(around.current);
        let words = words_of(&launch.command);
        let mut spelled = sources::paths_in(&words);
        spelled.retain(|path| !path.is_empty());
        let mut paths: Vec<_> = spelled.iter().map(|path| folder.join(path)).collect();
        // As in `java -cp classes Main`.
        for directory in sources::named_by(&words, folder).iter().filter(|path| path.is_dir()) {
            let classes = spelled.iter().filter(|path| path.ends_with(".class"));
            paths.extend(classes.map(|class| directory.join(class)));
        }
        paths.extend(words.first().and_then(|program| system::find(program, folder).ok()));

        let mut own = OwnFiles::default();
        for route in paths.iter().filter_map(|path| Route::to(path)) {
            let end = &route.end;
            let is_interpreter =
                end.is_file() && route.stops().any(|it| it.is_file() && is_toolchain(it));
            if is_interpreter || !(end.is_file() || end.is_dir()) || around.is_systems(end) {
                own.routes.push(route);
            } else if around.private.contains(end) {
                notes.insert(withheld(launch, end, "it is one of the tournament's own files"));
            } else if around.is_stray(&route) {
                notes.insert(withheld(
                    launch,
                    end,
                    "it is not code, and the command reaches it only through a symbolic link",
                ));
            } else {
                own.claims.insert(route.end.clone());
                own.routes.push(route);
            }
        }
        own.claims.extend(launch.folder.clone());
        own
    }

    /// Whether a directory holds anything that is not this entry's.
    fn is_shared(&self, directory: &Path, around: &Surroundings) -> bool {
        self.foreign.iter().chain(around.personal).any(|path| path.starts_with(directory))
    }

    fn take_claims(&mut self, around: &Surroundings, notes: &mut BTreeSet<String>) {
        for path in &self.claims {
            if path.is_file() {
                self.starts.insert(path.clone());
            } else if self.is_shared(path, around) {
                notes.insert(format!(
                    "{} holds more than one program's files, so the sandbox does not show the whole directory. \
                     Each program sees only the files that its command names, and the source files beside them",
                    path.display()
                ));
            } else {
                self.paths.insert(path.clone());
            }
        }
    }

    /// A student may have written the script, so naming a file does not make it the entry's.
    fn follow_scripts(
        &mut self,
        launch: &Launch,
        around: &Surroundings,
        notes: &mut BTreeSet<String>,
    ) {
        let folder = launch.folder.as_deref().unwrap_or(around.current);
        let mut scripts: Vec<_> = self.starts.iter().cloned().collect();
        while let Some(script) = scripts.pop() {
            let Some(home) = script.parent() else { continue };
            let named = Paths::from([script.clone()]);
            // Looking from the root finds the absolute paths.
            let started = [folder, Path::new("/")].map(|it| sources::started_by(&[], &named, it));
            for path in started.into_iter().flatten() {
                let is_seen = self.starts.contains(&path) || self.includes(&path);
                if is_seen || around.is_systems(&path) || is_toolchain(&path) {
                    continue;
                }
                match self.reason_to_withhold(&path, home, around) {
                    Some(reason) => drop(notes.insert(withheld(launch, &path, reason))),
                    None => {
                        self.starts.insert(path.clone());
                        scripts.push(path);
                    }
                }
            }
        }
    }

    /// Why the script in the directory `home` does not get `path`.
    fn reason_to_withhold(
        &self,
        path: &Path,
        home: &Path,
        around: &Surroundings,
    ) -> Option<&'static str> {
        let mut below_home = path.ancestors().take_while(|inner| *inner != home);
        if !path.starts_with(home) {
            Some("it is outside the directory of the script that names it")
        } else if around.is_private(path) || below_home.any(|inner| self.is_shared(inner, around)) {
            Some("it is among files that do not belong to that program")
        } else if self.is_shared(home, around) && !sources::is_code(path) {
            Some("it is not code, and is named only in a script")
        } else {
            None
        }
    }

    /// Whether the entry sees `path`.
    pub fn includes(&self, path: &Path) -> bool {
        path.ancestors().any(|outer| self.paths.contains(outer))
    }

    fn find_sources(&mut self, around: &Surroundings) {
        let mut own = self.starts.clone();
        // The neighbours of a program in `~/bin` are other programs.
        let is_installed =
            |directory: &Path| directory != around.current && system::is_on_path(directory);
        own.retain(|path| !self.includes(path) && !path.parent().is_some_and(is_installed));
        // A shared directory may be the root of its packages.
        let roots = self.claims.iter().filter(|claim| {
            self.routes.iter().any(|route| route.end == **claim)
                && claim.is_dir()
                && own.iter().any(|path| path.starts_with(claim))
        });
        let own = &own | &roots.cloned().collect();

        // `Ben.java` and `Ben$1.class` go with `Ben.class`.
        let family = |path: &PathBuf| path.with_file_name(stem_of(path));
        let foreign_files = self.foreign.iter().filter(|path| path.is_file());
        let own_families: Paths = self.starts.iter().map(family).collect();
        let foreign_families = &foreign_files.map(family).collect::<Paths>() - &own_families;
        self.sources = sources::beside(&own, &self.foreign);
        self.sources.retain(|path| {
            !foreign_families.contains(&family(path))
                && !around.is_private(path)
                && !path.iter().any(|part| part == "__pycache__" || part == "node_modules")
        });
    }

    /// The source files that the entry's code mentions, directly or through one another.
    fn imports(&self) -> Paths {
        let is_beside = |path: &&PathBuf| {
            stem_of(path) != "__init__" && self.starts.iter().any(|it| it.parent() == path.parent())
        };
        // A subdirectory is among the sources only if it is mentioned.
        let (mut waiting, mut unread): (Vec<_>, Vec<_>) = self.sources.iter().partition(is_beside);
        unread.extend(&self.starts);
        let (mut imports, mut mentioned) = (Paths::new(), HashSet::new());
        while let Some(path) = unread.pop() {
            imports.insert(path.clone());
            if !waiting.is_empty() {
                mentioned.extend(sources::words_in(path));
                unread.extend(waiting.extract_if(.., |path| mentioned.contains(stem_of(path))));
            }
        }
        imports
    }

    fn finish(&mut self, folder: &Path, around: &Surroundings) {
        let mut files = &self.starts | &self.sources;
        let mut directories: Paths =
            self.starts.iter().filter_map(|path| Some(path.parent()?.into())).collect();
        directories.insert(folder.into());

        let is_javascript = |path: &PathBuf| {
            path.extension().is_some_and(|it| ["js", "mjs", "cjs", "ts"].iter().any(|js| it == *js))
        };
        if self.starts.iter().any(is_javascript) {
            for directory in &directories {
                let paths = ["package.json", "node_modules"].map(|name| directory.join(name));
                let is_own = |path: &PathBuf| path.exists() && !self.is_shared(path, around);
                files.extend(paths.into_iter().filter(is_own));
            }
        }

        // A link that no command names leads only to what the entry sees anyway.
        let (mut links, files): (Paths, Paths) = files.into_iter().partition(|it| it.is_symlink());
        links.extend(directories.iter().flat_map(|it| children(it)).filter(|it| it.is_symlink()));
        let files: Vec<_> = files.into_iter().filter(|path| !self.includes(path)).collect();
        self.paths.extend(files);
        for route in links.iter().filter_map(|link| Route::to(link)) {
            if self.includes(&route.end) || self.paths.iter().any(|it| it.starts_with(&route.end)) {
                self.routes.push(route);
            }
        }
    }

    /// The files that the entry's command or scripts name.
    pub fn named(&self) -> &Paths {
        &self.starts
    }
}

impl Surroundings<'_> {
    fn is_private(&self, path: &Path) -> bool {
        self.private.iter().any(|private| path.starts_with(private))
    }

    /// Whether every program sees `path`. A class in `/usr/src/class` is not the system's.
    fn is_systems(&self, path: &Path) -> bool {
        let is_users = path.starts_with(self.current) && !system::needs(self.current);
        system::holds(path) && !is_users
    }

    /// Whether a link that a student may have made leads out of its directory, to anything but code.
    fn is_stray(&self, route: &Route) -> bool {
        let mut directories = route.links.iter().filter_map(|(link, _)| link.parent());
        directories.any(|it| !self.current.starts_with(it) && !route.end.starts_with(it))
            && !(route.end.is_file() && sources::is_code(&route.end))
    }
}

fn stem_of(path: &Path) -> &str {
    name_of(path).split(['.', '$']).next().unwrap_or_default()
}
