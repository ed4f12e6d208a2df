//! The source against the table of imports in `docs/architecture.md`.

use std::path::Path;

/// The source of a module, without its tests.
fn source_of(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests") {
        String::new()
    } else if let Ok(entries) = path.read_dir() {
        entries.map(|entry| source_of(&entry.unwrap().path())).collect()
    } else {
        let text = std::fs::read_to_string(path.with_extension("rs")).unwrap_or_default();
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
        code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    }
}

#[test]
fn imports_run_one_way_and_the_core_has_no_io() {
    let rows = include_str!("../docs/architecture.md")
        .split("\n\n")
        .find(|block| block.starts_with("| Module"))
        .unwrap();
    let rows: Vec<Vec<&str>> = rows
        .lines()
        .skip(2)
        .map(|row| row.split('|').map(|cell| cell.trim().trim_matches('`')).collect())
        .collect();
    assert_eq!(rows.len(), include_str!("../src/lib.rs").matches("mod ").count());
    for (index, row) in rows.iter().enumerate() {
        let (module, allowed) = (row[1], row[3]);
        let source = source_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module));
        assert!(!source.is_empty(), "{module}");
        for import in source
            .split("crate::")
            .skip(1)
            .map(|rest| rest.split(|letter: char| !letter.is_alphabetic()).next().unwrap())
        {
            let is_above = rows[..index].iter().any(|row| row[1] == import);
            let is_listed = allowed.starts_with("all") || allowed.contains(import);
            assert!(import == module || (is_above && is_listed), "{module} imports {import:?}");
        }
        if ["rules", "model", "picture", "ai", "protocol", "hub"].contains(&module) {
            let io = [
                "tokio::",
                "std::fs",
                "std::thread",
                "Instant::now",
                "SystemTime::now",
                "async fn",
            ];
            assert_eq!(io.into_iter().find(|word| source.contains(word)), None, "{module}");
        }
    }
}
