//! The source against the table of imports in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module's path, such as `["hub", "game"]`.
type ModulePath = Vec<String>;

/// The modules that are each a whole crate.
const CRATE_MODULES: [&str; 2] = ["load", "web"];
const WITHOUT_IO: [&str; 9] =
    ["rules", "model", "picture", "ai", "tournament", "protocol", "referee", "output", "hub"];
const IO: [&str; 10] = [
    "tokio",
    "rusqlite",
    "std::fs",
    "std::io",
    "std::thread",
    "std::process",
    "std::env",
    "std::net::Tcp",
    "std::time::Instant",
    "std::os",
];

/// The code of every module, without its comments and its tests.
fn modules() -> BTreeMap<ModulePath, String> {
    fn visit(path: &Path, module: ModulePath, found: &mut BTreeMap<ModulePath, String>) {
        for entry in path.read_dir().unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let child = if ["mod", "lib"].contains(&name) {
                module.clone()
            } else {
                [&module[..], &[name.into()]].concat()
            };
            if child.is_empty() || ["tests", "main"].contains(&name) {
                continue;
            }
            if path.is_dir() {
                visit(&path, child, found);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let text = std::fs::read_to_string(&path).unwrap();
                let lines = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
                let code: Vec<_> =
                    lines.filter(|line| !line.trim_start().starts_with("//")).collect();
                found.insert(child, code.join("\n"));
            }
        }
    }
    let mut found = BTreeMap::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for source in ["core/src", "src"] {
        visit(&root.join(source), Vec::new(), &mut found);
    }
    for module in CRATE_MODULES {
        visit(&root.join(module).join("src"), vec![module.into()], &mut found);
    }
    found
}

/// Every path in `code`, with braces spelt out: `std::{fs, thread}` is `std::fs` and `std::thread`.
fn paths_in(code: &str) -> Vec<String> {
    let (mut paths, mut prefixes, mut word) = (Vec::new(), vec![String::new()], String::new());
    for letter in code.chars().chain([' ']) {
        if letter.is_alphanumeric() || matches!(letter, '_' | ':') {
            word.push(letter);
            continue;
        }
        let path = prefixes.last().unwrap().clone() + &word;
        if letter == '{' && word.ends_with("::") {
            prefixes.push(path);
        } else if !word.is_empty() && path.contains("::") {
            paths.push(path.trim_end_matches("::self").into());
        }
        if letter == '}' && prefixes.len() > 1 {
            prefixes.pop();
        }
        word.clear();
    }
    paths
}

/// The path from the crate's root that `path` stands for in `module`, if it is one of ours.
fn absolute(
    path: &str,
    module: &[String],
    modules: &BTreeMap<ModulePath, String>,
) -> Option<ModulePath> {
    let mut whole = module.to_vec();
    for (index, part) in path.split("::").enumerate() {
        match part {
            "crate" => whole = crate_root(module, path.split("::").nth(1)?, modules),
            "super" => drop(whole.pop()),
            "self" => {}
            _ => {
                whole.push(part.into());
                if index == 0 && !modules.contains_key(&whole) {
                    return None;
                }
            }
        }
    }
    Some(whole)
}

/// The module in which `module` finds `crate::name`.
fn crate_root(module: &[String], name: &str, modules: &BTreeMap<ModulePath, String>) -> ModulePath {
    let top = &module[0];
    let is_own = modules.contains_key(&vec![top.clone(), name.into()])
        || !modules.contains_key(&vec![name.into()]);
    if CRATE_MODULES.contains(&top.as_str()) && is_own { vec![top.clone()] } else { Vec::new() }
}

/// The module that defines what `path` names, through any re-exports.
fn definer(path: &[String], modules: &BTreeMap<ModulePath, String>) -> ModulePath {
    let length = (1..=path.len()).rfind(|&length| modules.contains_key(&path[..length])).unwrap();
    let (module, item) = (&path[..length], path.get(length));
    let exports = modules[module].split(';').filter(|statement| {
        ["pub use ", "pub(crate) use "]
            .iter()
            .any(|start| statement.replace("#[doc(hidden)]", "").trim_start().starts_with(start))
    });
    let export = exports
        .flat_map(paths_in)
        .find(|export| export.rsplit("::").next() == item.map(String::as_str));
    match export.and_then(|export| absolute(&export, module, modules)) {
        Some(source) => definer(&source, modules),
        None => module.to_vec(),
    }
}

/// For each module, the modules whose items it names.
fn imports() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let modules = modules();
    let imports_of = |(module, code): (&ModulePath, &String)| {
        let own = paths_in(code).into_iter().filter_map(|path| absolute(&path, module, &modules));
        (module.clone(), own.map(|path| definer(&path, &modules)).collect())
    };
    modules.iter().map(imports_of).collect()
}

#[test]
fn paths_are_found_however_they_are_grouped() {
    assert_eq!(
        paths_in("use std::{fs, io::{self, Read},\n thread}; fn f() { crate::a::b() }"),
        ["std::fs", "std::io", "std::io::Read", "std::thread", "crate::a::b"]
    );
    let path = |text: &str| text.split("::").map(String::from).collect::<Vec<_>>();
    assert!(imports()[&path("server::driver")].contains(&path("store::handle")));
    assert!(imports()[&path("web::routes")].contains(&path("web::api")));
}

#[test]
fn modules_import_only_what_the_table_allows() {
    let manual = include_str!("../docs/architecture.md");
    let table = manual.split("\n\n").find(|block| block.starts_with("| Module")).unwrap();
    let cells =
        |row: &'static str| row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
    let rows: Vec<Vec<&str>> = table.lines().skip(2).map(cells).collect();
    let row_of =
        |module: &ModulePath| rows.iter().position(|row| row[1] == module[0]).expect(&module[0]);

    for (module, imported) in imports() {
        let allowed = rows[row_of(&module)][3];
        for other in imported.iter().filter(|other| other[0] != module[0]) {
            let is_listed = allowed == "all above"
                || allowed.split(", ").any(|name| name == other[0] || name == other.join("::"));
            assert!(is_listed && row_of(other) < row_of(&module), "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_but_a_parent_and_its_child() {
    let mut imports = imports();
    for (module, imported) in &mut imports {
        imported.retain(|other| !module.starts_with(other));
    }
    // What is left once those that import nothing more have been peeled off is in or behind a circle.
    while let Some(leaf) =
        imports.iter().find(|(_, imported)| imported.is_empty()).map(|(leaf, _)| leaf.clone())
    {
        imports.remove(&leaf);
        for imported in imports.values_mut() {
            imported.remove(&leaf);
        }
    }
    let mut walk = Vec::from_iter(imports.keys().next());
    while let Some(&last) = walk.last() {
        let next = imports[last].first().unwrap();
        assert!(!walk.contains(&next), "a circle: {walk:?}, then {next:?}");
        walk.push(next);
    }
}

#[test]
fn only_sys_names_what_is_particular_to_a_system() {
    const CRATES: [&str; 6] =
        ["windows_sys::", "libc::", "rustix::", "std::os", "tokio::signal", "tokio::net::unix"];
    for (module, code) in modules().iter().filter(|(module, _)| module[0] != "sys") {
        for path in paths_in(code) {
            assert!(!CRATES.iter().any(|start| path.starts_with(start)), "{module:?} names {path}");
        }
        for text in ["target_os", "cfg(unix", "cfg(windows", "\"/proc/"] {
            assert!(!code.contains(text), "{module:?} has {text}");
        }
    }
}

#[test]
fn a_type_that_other_files_can_name_has_a_name_of_its_own() {
    let mut owners: BTreeMap<String, Vec<ModulePath>> = BTreeMap::new();
    // Each system has the same names, and a build has only one system.
    for (module, code) in modules()
        .into_iter()
        .filter(|(module, _)| !module.starts_with(&["sys".into(), "windows".into()]))
    {
        for line in code.lines().filter(|line| line.starts_with("pub")) {
            let mut words = line.split([' ', '<', '(', ';', ':']);
            if words.any(|word| ["struct", "enum", "trait", "type"].contains(&word)) {
                owners.entry(words.next().unwrap().into()).or_default().push(module.clone());
            }
        }
    }
    // Each subcommand has its `Args`, and is always named with them.
    owners.retain(|name, modules| modules.len() > 1 && name != "Args");
    assert!(owners.is_empty(), "{owners:?}");
}

#[test]
fn the_core_has_no_io_and_no_clock() {
    for (module, code) in
        modules().iter().filter(|(module, _)| WITHOUT_IO.contains(&module[0].as_str()))
    {
        // The library's `HouseBot` times the search for its caller. The daemon does not use it.
        if module == &["ai", "house_bot"] {
            continue;
        }
        for path in paths_in(code) {
            let is_io = IO.iter().any(|start| path.starts_with(start)) || path.ends_with("::now");
            assert!(!is_io, "{module:?} names {path}");
        }
        assert!(!code.contains("async fn") && !code.contains(".elapsed()"), "{module:?}");
    }
}
