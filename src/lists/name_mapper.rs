//! People's names, as they are written in a list, made into [`Name`]s.

use std::collections::HashMap;

use super::table_file::{fold, shown, starts_with_error_value};
use crate::model::{Name, TextError};

/// Gives out unique names. Two lines that map to the same name are an error, unless the clash comes
/// from shortening or transliterating a name.
#[derive(Default)]
pub struct NameMapper {
    /// For each name, how it was written and where.
    sources: HashMap<Name, (String, String)>,
    /// What the user should be told: each name that was shortened or numbered.
    pub notes: Vec<String>,
}

impl NameMapper {
    /// `José Ruiz` becomes `Jose_Ruiz`. `source` says where it stands, as in "line 3".
    pub fn map(&mut self, written: &str, source: String) -> Result<Name, TextError> {
        let refuse =
            |why: &str| Err(TextError::new(format!("{source}: \"{}\" {why}", shown(written))));
        if written.trim().contains(char::is_control) {
            return refuse("contains a control character. Remove that character");
        }
        if written.contains(char::REPLACEMENT_CHARACTER) {
            return refuse(
                "has a letter that was damaged by a wrong encoding. Type the name again",
            );
        }
        if written.split_whitespace().any(starts_with_error_value) {
            return refuse("is a spreadsheet's error value. Replace it with the name");
        }
        let text = in_allowed_letters(written);
        if text.is_empty() && !is_respelled(written) {
            return refuse("has no letter or digit. Choose another name");
        }
        if text.parse().is_ok_and(|name: Name| name.is_reserved()) {
            return refuse("is reserved for guests and house bots. Choose another name");
        }
        let mut name = text.parse().unwrap_or_else(|_| NameMapper::nearest(written));
        if let Some((other, earlier)) = self.sources.get(&name) {
            if fold(other) == fold(written) || !(is_respelled(other) || is_respelled(written)) {
                return refuse(&format!(
                    "becomes {name}, as does {earlier}. Change one of the two names"
                ));
            }
            name = self.numbered(written);
        }
        if name.as_str() != text {
            self.notes.push(format!("{source}: \"{}\" becomes {name}", shown(written)));
        }
        self.sources.insert(name.clone(), (written.into(), source));
        Ok(name)
    }

    /// Like [`NameMapper::map`], for names that the user cannot edit. A name that is taken gets a number.
    pub fn map_somehow(&mut self, written: &str, source: String) -> Name {
        let name = self.numbered(written);
        self.sources.insert(name.clone(), (written.into(), source));
        name
    }

    /// The nearest name that is free.
    fn numbered(&self, written: &str) -> Name {
        let (mut name, mut number) = (NameMapper::nearest(written), 1);
        while self.sources.contains_key(&name) {
            number += 1;
            name = NameMapper::nearest(&format!("{written} {number}"));
        }
        name
    }

    /// The valid name nearest to `written`. A long name loses its middle, since names differ at the ends.
    pub fn nearest(written: &str) -> Name {
        let mut text = in_allowed_letters(written);
        if text.len() > Name::MAX_LENGTH {
            text.replace_range(Name::MAX_LENGTH / 2 - 1..text.len() - Name::MAX_LENGTH / 2, "-");
        }
        let name =
            text.parse().ok().filter(|name: &Name| !name.is_reserved() && !text.starts_with('.'));
        name.unwrap_or_else(|| NameMapper::nearest(&format!("student {text}")))
    }
}

/// Whether a name is too long, or has letters from beyond the Latin alphabets. Two such names may
/// differ and still come to the same spelling.
fn is_respelled(written: &str) -> bool {
    let is_latin = |letter| letter < '\u{370}' || ('\u{1e00}'..'\u{1f00}').contains(&letter);
    written.chars().any(|letter| letter.is_alphabetic() && !is_latin(letter))
        || in_allowed_letters(written).len() > Name::MAX_LENGTH
}

fn in_allowed_letters(written: &str) -> String {
    let ascii = deunicode::deunicode(written).replace(['\'', '`'], "");
    let words = ascii.split(|letter| !Name::allows(letter)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_name_is_refused() {
        for (written, cause) in [("Jos\u{fffd}", "wrong encoding"), ("Ann #N/A", "error value")] {
            let error = NameMapper::default().map(written, "line 1".into()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }

    #[test]
    fn a_long_or_non_latin_name_is_never_refused_unless_it_is_repeated() {
        let mut names = NameMapper::default();
        let mut map = |written: &str| names.map(written, "line 1".into()).map(|it| it.to_string());
        assert_eq!(map("李伟").unwrap(), "Li_Wei");
        assert_eq!(map("李偉").unwrap(), "Li_Wei_2");
        assert_eq!(map("Li Wei").unwrap(), "Li_Wei_3");
        let long = "María de los Ángeles Fernández de Córdoba";
        assert_eq!(map(long).unwrap(), "Maria_de_los_An-andez_de_Cordoba");
        assert!(map("José").is_ok() && map("Jose").is_err() && map("李伟").is_err());
        assert_eq!(names.notes.len(), 3);
    }

    #[test]
    fn any_text_comes_to_a_name_of_its_own() {
        let (mut names, long) = (NameMapper::default(), "ab".repeat(30));
        let mapped = ["José Ruiz", "jose ruiz", "house-easy", "..", "?", &long, &long]
            .map(|written| names.map_somehow(written, String::new()).to_string());
        assert_eq!(
            mapped[..5],
            ["Jose_Ruiz", "jose_ruiz_2", "student_house-easy", "student_..", "student"]
        );
        assert!(mapped[5].len() == 32 && mapped[6].ends_with("ab_2"));
    }
}
