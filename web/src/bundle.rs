//! Joins JavaScript modules into one script, for a page that cannot import them.
//!
//! An import map would do this, but Safari has none before 16.4. Each module becomes a function that returns its exports.
//! This reads only named imports and exported declarations, as Prettier lays them out. ESLint refuses the other forms.
//! All the modules are in one directory.

use std::collections::HashSet;

const DECLARATIONS: [&str; 4] = ["const ", "class ", "function ", "async function "];

/// The text of a `<script type="module">` that runs `entry`. `source` gives the text of a module by its name.
pub fn inline_script(entry: &str, source: fn(&str) -> &'static str) -> String {
    let mut bundle =
        Bundle { source, seen: HashSet::new(), script: "const modules = {};\n".into() };
    bundle.add(entry);
    // In HTML, either of these would move the end of the script.
    bundle.script.replace("</script", "\\x3c/script").replace("<!--", "\\x3c!--")
}

struct Bundle {
    source: fn(&str) -> &'static str,
    seen: HashSet<String>,
    script: String,
}

impl Bundle {
    /// Adds a module once, after the modules that it imports.
    fn add(&mut self, name: &str) {
        if !self.seen.insert(name.into()) {
            return;
        }

        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = (self.source)(name).lines();
        while let Some(line) = lines.next() {
            if let Some(start) = line.strip_prefix("import ") {
                let mut import = start.to_string();
                while !import.contains(" from \"") {
                    import += lines.next().expect("an import names its module");
                }
                let (names, rest) = import.split_once(" from \"./").unwrap_or_default();
                let (names, imported) = (names.replace(" as ", ": "), rest.trim_end_matches("\";"));
                self.add(imported);
                body += &format!("const {names} = modules[{imported:?}];\n");
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_name(declaration));
                body.extend([declaration, "\n"]);
            } else {
                body.extend([line, "\n"]);
            }
        }

        body += &format!("return {{ {} }};", exports.join(", "));
        self.script += &format!("modules[{name:?}] = await (async () => {{\n{body}\n}})();\n");
    }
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
        let source = |name: &str| match name {
            "main.js" => "import { b } from \"./b.js\";\nimport {\n  a as c,\n} from \"./a.js\";",
            "b.js" => "import { a } from \"./a.js\";\nexport async function b() {}",
            "a.js" => "export const a = \"</script>\";",
            _ => panic!("{name}"),
        };
        let wanted = r#"const modules = {};
modules["a.js"] = await (async () => {
const a = "\x3c/script>";
return { a };
})();
modules["b.js"] = await (async () => {
const { a } = modules["a.js"];
async function b() {}
return { b };
})();
modules["main.js"] = await (async () => {
const { b } = modules["b.js"];
const {  a: c,} = modules["a.js"];
return {  };
})();
"#;
        assert_eq!(inline_script("main.js", source), wanted);
    }
}
