//! Where each of the terms came from.

use std::path::Path;

/// The keys that the flags have set, and the keys that the terms file has set.
#[derive(Clone, Default)]
pub struct Origins {
    flags: Vec<&'static str>,
    file: Vec<&'static str>,
    /// Whether a stored game has brought its own rules.
    pub has_stored_game: bool,
}

impl Origins {
    /// The flag's value, or else the file's.
    pub fn pick<T>(&mut self, key: &'static str, flag: Option<T>, file: Option<T>) -> Option<T> {
        match (&flag, &file) {
            (Some(_), _) => self.flags.push(key),
            (None, Some(_)) => self.file.push(key),
            (None, None) => {}
        }
        flag.or(file)
    }

    /// Whether the flag or the file turns a switch on.
    pub fn either(&mut self, key: &'static str, flag: bool, file: bool) -> bool {
        self.pick(key, flag.then_some(()), file.then_some(())).is_some()
    }

    /// The sentence that follows the terms, and says what they are and where they came from.
    pub fn in_words(&self, file: Option<&Path>) -> String {
        let mut sources = Vec::new();
        if self.has_stored_game {
            sources.push("the stored game".to_owned());
        }
        if let Some(file) = file.filter(|_| !self.file.is_empty()) {
            sources.push(format!("{} ({})", file.display(), self.file.join(", ")));
        }
        if !self.flags.is_empty() {
            sources.push(format!("flags ({})", self.flags.join(", ")));
        }
        if sources.is_empty() {
            return "These settings are the defaults. Flags or a noughts.toml file can change them.".into();
        }
        format!("These settings come from {} and the defaults.", sources.join(", "))
    }
}
