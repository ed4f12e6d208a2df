//! People's names, as they are written in a list, made into [`Name`]s.

use std::collections::HashMap;

use super::table_file::shown;
use crate::model::{Name, TextError};

/// Gives out names, and refuses two lines that come to the same one.
#[derive(Default)]
pub struct NameMapper {
    sources: HashMap<Name, String>,
}

impl NameMapper {
    /// `José Ruiz` becomes `Jose_Ruiz`. `source` says where it stands, as in "line 3".
    pub fn map(&mut self, written: &str, source: String) -> Result<Name, TextError> {
        let refuse =
            |why: &str| Err(TextError::new(format!("{source}: \"{}\" {why}", shown(written))));
        if written.trim().contains(char::is_control) {
            return refuse("has a control character; remove it");
        }
        let ascii = deunicode::deunicode(written).replace(['\'', '`'], "");
        let words = ascii.split(|letter| !Name::allows(letter)).filter(|word| !word.is_empty());
        let text = words.collect::<Vec<_>>().join("_");
        if text.is_empty() {
            return refuse("has no letter or digit");
        }
        let Ok(name) = text.parse::<Name>() else {
            return refuse(&format!(
                "becomes {}, which is longer than 32 characters; shorten it",
                shown(&text)
            ));
        };
        if name.is_reserved() {
            return refuse("is kept for guests and house bots; choose another");
        }
        if let Some(earlier) = self.sources.get(&name) {
            return refuse(&format!("becomes {name}, as does {earlier}; change one of them"));
        }
        self.sources.insert(name.clone(), source);
        Ok(name)
    }
}
