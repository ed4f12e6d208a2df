//! Joins JavaScript modules into one script, for a page that cannot import them.
//!
//! An import map would do this, but Safari has none before 16.4. Each module becomes a function that returns its exports.
//! This reads only named imports and exported declarations, as Prettier lays them out. ESLint refuses the other forms.

use std::fmt::Write;

const DECLARATIONS: [&str; 4] = ["const ", "class ", "function ", "async function "];

/// The text of a `<script type="module">` that runs `entry`. `source` gives the text of a module by its path.
pub fn inline_script<'a>(entry: &str, source: &dyn Fn(&str) -> &'a str) -> String {
    let mut bundle = Bundle { source, seen: Vec::new(), script: "const modules = {};\n".into() };
    bundle.add(entry);
    // In HTML, either of these would move the end of the script.
    bundle.script.replace("</script", "\\x3c/script").replace("<!--", "\\x3c!--")
}

struct Bundle<'s, 'a> {
    source: &'s dyn Fn(&str) -> &'a str,
    seen: Vec<String>,
    script: String,
}

impl Bundle<'_, '_> {
    /// Adds a module once, after the modules that it imports.
    fn add(&mut self, path: &str) {
        if self.seen.iter().any(|seen| seen == path) {
            return;
        }
        self.seen.push(path.into());

        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = (self.source)(path).lines();
        while let Some(line) = lines.next() {
            if let Some(start) = line.strip_prefix("import ") {
                let mut import = start.to_string();
                while !import.contains(" from \"") {
                    import += lines.next().expect("an import names its module");
                }
                let (names, rest) = import.split_once(" from \"").unwrap_or_default();
                let imported = resolve(path, rest.split('"').next().unwrap_or_default());
                self.add(&imported);
                let _ = writeln!(
                    body,
                    "const {} = modules[{imported:?}];",
                    names.replace(" as ", ": ")
                );
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_name(declaration));
                let _ = writeln!(body, "{declaration}");
            } else {
                let _ = writeln!(body, "{line}");
            }
        }

        let exports = exports.join(", ");
        let _ = writeln!(
            self.script,
            "modules[{path:?}] = await (async () => {{\n{body}return {{ {exports} }};\n}})();"
        );
    }
}

/// The path of the module that `importer` calls `relative`.
fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

fn declared_name(declaration: &str) -> &str {
    let rest = DECLARATIONS
        .iter()
        .find_map(|keyword| declaration.strip_prefix(keyword))
        .unwrap_or_else(|| panic!("cannot bundle: export {declaration}"));
    rest.split([' ', '(']).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::inline_script;

    #[test]
    fn each_module_comes_once_and_before_its_importers() {
        let source = |path: &str| match path {
            "main.js" => {
                "import { b } from \"./sub/b.js\";\nimport {\n  a as c,\n} from \"./a.js\";"
            }
            "sub/b.js" => "import { a } from \"../a.js\";\nexport async function b() {}",
            "a.js" => "export const a = \"</script>\";",
            _ => panic!("{path}"),
        };
        let wanted = r#"const modules = {};
modules["a.js"] = await (async () => {
const a = "\x3c/script>";
return { a };
})();
modules["sub/b.js"] = await (async () => {
const { a } = modules["a.js"];
async function b() {}
return { b };
})();
modules["main.js"] = await (async () => {
const { b } = modules["sub/b.js"];
const {  a: c,} = modules["a.js"];
return {  };
})();
"#;
        assert_eq!(inline_script("main.js", &source), wanted);
    }
}
