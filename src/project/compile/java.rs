//! Java, whose compiled classes say where a `main` is and which files a bot uses.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use super::{Compiled, Job, SourceCode, arguments, command, heap_mb};
use crate::failure::FailureKind;
use crate::program::Program;
use crate::project::workshop::{BuildError, Workshop};

const CLASSES: &str = "built";
/// What the virtual machine needs beside its heap.
const OVERHEAD_MB: u64 = 96;

/// A compiled class, as `javap` describes it.
struct Class {
    /// As in `games.Bot$Node`.
    name: String,
    /// The name of its source file, without the directory.
    source: String,
    has_main: bool,
}

/// Left alone, Java lets garbage pile up to a share of the whole machine's memory.
pub fn runtime_flags(bot: &Program) -> Vec<String> {
    Vec::from_iter(heap_mb(bot, OVERHEAD_MB).map(|heap| format!("-Xmx{heap}m")))
}

/// Compiles the bot, which must have a `main`.
pub async fn build<'a>(
    job: &Job<'_, 'a>,
    workshop: &mut Workshop<'_>,
) -> Result<Compiled<'a>, BuildError> {
    let no_main =
        || FailureKind::Empty.with(format!("{} has no main method", job.main.file.shown()));
    Ok(compile(job, workshop).await?.ok_or_else(no_main)?)
}

/// `None` if the file compiles, and has no `main`.
pub async fn compile<'a>(
    job: &Job<'_, 'a>,
    workshop: &mut Workshop<'_>,
) -> Result<Option<Compiled<'a>>, BuildError> {
    let classes_path = workshop.folder.join(CLASSES);
    let _ = fs::remove_dir_all(&classes_path);
    // The compiler finds a class in the file of its name by itself. Other files must be listed,
    // but a listed file may be an old version that clashes with the bot.
    let javac = |listed: Vec<&SourceCode>| {
        let mut words = command(&format!("javac -encoding UTF-8 -d {CLASSES} -sourcepath"));
        words.extend([source_path(job), job.main.file.argument()]);
        words.extend(arguments(&listed));
        words
    };
    let lists = [
        job.others_with(true, |other| !other.may_act),
        job.others_with(false, |other| !other.may_act),
        Vec::new(),
        job.others_with(true, |_| true),
    ];
    workshop.compile(lists.map(javac)).await?;

    let mut javap = command("javap -p");
    list_classes(&classes_path, Path::new(CLASSES), &mut javap)?;
    let classes = read_javap(&workshop.run(javap).await?);
    let own = classes.iter().filter(|class| class.has_main && class.source == job.main.file_name());
    let is_unlike_file = |class: &Class| class.name.rsplit('.').next() != Some(&job.main.stem());
    let Some(main) = own.min_by_key(|class| (is_unlike_file(class), class.name.contains('$')))
    else {
        return Ok(None);
    };

    let used = sources_used_by(main, &classes, &classes_path);
    let others = job.others_with(true, |other| used.contains(&other.file_name()));
    let run = command(&format!("java -XX:+UseSerialGC -Xms16m -cp {CLASSES} {}", main.name));
    Ok(Some((run, others.into_iter().map(|other| other.file).collect())))
}

/// Every directory that may be the root of a package, the nearest to the bot first.
fn source_path(job: &Job) -> String {
    let mut folders = Vec::new();
    for source in [job.main].iter().chain(&job.others) {
        for folder in source.file.name.ancestors().skip(1) {
            let folder = Path::new(".").join(folder);
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    std::env::join_paths(folders).map_or(".".into(), |path| path.to_string_lossy().into())
}

/// Adds the path of each class file in `folder`, which the workshop knows as `shown`.
fn list_classes(folder: &Path, shown: &Path, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let entry = entry?;
        let shown = shown.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            list_classes(&entry.path(), &shown, paths)?;
        } else {
            paths.push(shown.to_string_lossy().into());
        }
    }
    Ok(())
}

fn read_javap(output: &str) -> Vec<Class> {
    let mut classes = Vec::new();
    for text in output.split("Compiled from \"").skip(1) {
        let Some((source, text)) = text.split_once('"') else { continue };
        let mut words = text.split([' ', '<', '\n']);
        let Some(name) = words.find(|word| ["class", "interface"].contains(word)).and(words.next())
        else {
            continue;
        };
        // Since Java 25, a `main` needs neither `static` nor a parameter.
        let mains = ["(java.lang.String[])", "(java.lang.String...)", "()"];
        let has_main =
            mains.iter().any(|parameters| text.contains(&format!(" void main{parameters}")));
        classes.push(Class { name: name.into(), source: source.into(), has_main });
    }
    classes
}

/// The source files of the classes that `main` names, directly or through other classes.
fn sources_used_by(main: &Class, classes: &[Class], folder: &Path) -> BTreeSet<String> {
    let (mut used, mut next) = (BTreeSet::new(), vec![main]);
    let mut unreached: Vec<_> = classes.iter().filter(|class| class.name != main.name).collect();
    while let Some(class) = next.pop() {
        used.insert(class.source.clone());
        let bytes =
            fs::read(folder.join(class.name.replace('.', "/") + ".class")).unwrap_or_default();
        // A class file holds each name that it uses after that name's length, with dots or with slashes.
        let text = String::from_utf8_lossy(&bytes).replace('/', ".");
        let is_named = |other: &mut &Class| {
            let length = char::from(other.name.len() as u8);
            text.contains(&format!("{length}{}", other.name).replace('/', "."))
                || text.contains(&format!("L{};", other.name))
        };
        next.extend(unreached.extract_if(.., is_named));
    }
    used
}
