//! A page of the manual: its code blocks, its links and its headings.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
pub struct Page {
    /// Relative to the project's root.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    /// The anchor that GitHub gives to each heading.
    pub anchors: Vec<String>,
}

pub struct Block {
    pub line: usize,
    /// The words on the fence, the language first.
    words: Vec<String>,
    pub text: String,
}

impl Page {
    pub fn all() -> Vec<Page> {
        let mut pages = Vec::new();
        for directory in ["", "examples", "docs", "docs/guides", "docs/reference"] {
            for entry in Path::new(ROOT).join(directory).read_dir().unwrap() {
                let path = Path::new(directory).join(entry.unwrap().file_name());
                if path.extension().is_some_and(|extension| extension == "md") {
                    pages.push(Page::read(path));
                }
            }
        }
        pages
    }

    fn read(path: PathBuf) -> Page {
        let source = fs::read_to_string(Path::new(ROOT).join(&path)).unwrap();
        // A block inside a comment is hidden from readers, and still runs.
        let source = source.replace("<!--\n```", "\n```").replace("```\n-->", "```\n");
        let (mut page, mut text) = (Page { path, ..Page::default() }, String::new());
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let words = match kind {
                        CodeBlockKind::Fenced(fence) => shell_words::split(&fence).unwrap(),
                        CodeBlockKind::Indented => Vec::new(),
                    };
                    let line = source[..range.start].matches('\n').count() + 1;
                    page.blocks.push(Block { line, words, text: String::new() });
                    text.clear();
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.last_mut().unwrap().text = text.clone()
                }
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor_of(&text)),
                _ => {}
            }
        }
        page
    }

    pub fn has_commands(&self) -> bool {
        self.blocks.iter().any(|block| block.has("console"))
    }
}

fn anchor_of(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}

impl Block {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    pub fn value_of(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    /// Each command of a `console` block, with the lines that follow it.
    pub fn commands(&self) -> Vec<(String, Vec<&str>)> {
        let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
        for line in self.text.lines() {
            match (commands.last_mut(), line.strip_prefix("$ ")) {
                (Some((command, _)), _) if command.ends_with('\\') => {
                    *command += &format!("\n{line}")
                }
                (_, Some(command)) => commands.push((command.into(), Vec::new())),
                (Some((_, shown)), None) => shown.push(line),
                (None, None) => panic!("the block at line {} starts with no command", self.line),
            }
        }
        commands
    }
}
