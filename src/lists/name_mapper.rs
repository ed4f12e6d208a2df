//! People's names, as they are written in a list, made into [`Name`]s.

use std::collections::HashMap;

use crate::model::notation::excerpt;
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
            |why: String| TextError::new(format!("{source}: \"{}\" {why}", excerpt(written)));
        if written.trim().contains(char::is_control) {
            return Err(refuse("has a control character; remove it".into()));
        }
        let ascii = deunicode::deunicode(written).replace(['\'', '`'], "");
        let words: Vec<&str> =
            ascii.split(|letter| !Name::allows(letter)).filter(|word| !word.is_empty()).collect();
        let name: Name = match words.join("_") {
            text if text.is_empty() => Err(refuse("has no letter or digit".into())),
            text => {
                text.parse().map_err(|_| refuse("is longer than 32 characters; shorten it".into()))
            }
        }?;
        if name.is_reserved() {
            return Err(refuse("is kept for guests and house bots; choose another".into()));
        }
        match self.sources.get(&name) {
            Some(earlier) => {
                Err(refuse(format!("becomes {name}, as does {earlier}; change one of them")))
            }
            None => {
                self.sources.insert(name.clone(), source);
                Ok(name)
            }
        }
    }
}
