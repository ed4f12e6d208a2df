//! Where `noughts bot` finds its account's key. It is never a flag, which other users could see.

use std::path::Path;

use anyhow::{Context, bail};

use crate::lists::{NameMapper, table_file, text_file};
use crate::model::{Name, Secret};

/// No program is shown it.
pub const KEY_VARIABLE: &str = "NOUGHTS_KEY";
const KEY_DIGITS: usize = 32;

/// The key in `file`, or else in the variable, if that is set.
pub fn find_key(file: Option<&Path>, name: Option<&Name>) -> anyhow::Result<Option<Secret>> {
    let (text, source) = match (file, std::env::var(KEY_VARIABLE)) {
        (Some(path), _) => (text_file::read(path)?, path.display().to_string()),
        (None, Ok(key)) if !key.trim().is_empty() => (key, KEY_VARIABLE.into()),
        _ => return Ok(None),
    };
    let name = name.context("a key needs --name")?;
    key_of(name, &text).context(source).map(Some)
}

/// The key on the line that has `name`, or else the key that stands alone. No error shows a line's
/// text, which may be a secret.
fn key_of(name: &Name, text: &str) -> anyhow::Result<Secret> {
    let is_name =
        |text: &str| NameMapper::default().map(text, String::new()).is_ok_and(|own| own == *name);
    let rows = table_file::parse(text)?.rows;
    let (mut named, mut alone) = (Vec::new(), Vec::new());
    for row in rows.iter().filter(|row| !row.text.starts_with('#')) {
        let Some((owner, key)) = row.cells.iter().rev().find_map(|cell| split_key(cell)) else {
            continue;
        };
        if is_name(owner) || row.cells.iter().any(|cell| is_name(cell)) {
            named.push((row.line, key));
        } else if owner.is_empty() && row.filled().count() == 1 {
            alone.push((row.line, key));
        }
    }

    let found = if named.is_empty() { alone } else { named };
    let Some(&(first_line, key)) = found.first() else {
        bail!(
            "there is no key for {name}. Write its {KEY_DIGITS} hexadecimal digits alone on a line, or beside the name"
        );
    };
    if let Some((line, _)) = found.iter().find(|(_, other)| !other.eq_ignore_ascii_case(key)) {
        bail!(
            "lines {first_line} and {line} have different keys for {name}; keep only the right one"
        );
    }
    Ok(key.parse()?)
}

/// The name, which may be empty, and the key of a cell that ends with a key.
fn split_key(cell: &str) -> Option<(&str, &str)> {
    let is_gap = |letter: char| letter.is_whitespace() || ":=\"'“”".contains(letter);
    let cell = cell.trim_matches(is_gap);
    let key = cell.rsplit(is_gap).next()?;
    if key.len() != KEY_DIGITS || !key.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }

    // The protocol's own lines are `OK REGISTER ann key=...` and `LOGIN ann ...`.
    let owner = &cell[..cell.len() - key.len()];
    let owner = owner.strip_suffix("key=").unwrap_or(owner).trim_matches(is_gap);
    let after_command = owner.strip_prefix("OK REGISTER ").or(owner.strip_prefix("LOGIN "));
    Some((after_command.unwrap_or(owner), key))
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "3f0c5b1e9a7d42c688e1b04d7a95c2f1";
    const OTHER: &str = "71d9e2a40b6c4f3d95a8c7e10f2b6d48";

    fn read(text: &str) -> anyhow::Result<Secret> {
        key_of(&"Ann_Vale".parse().unwrap(), &text.replace("KEY", KEY).replace("OTHER", OTHER))
    }

    #[test]
    fn the_key_is_found_however_it_is_saved() {
        for text in [
            "KEY",
            "\"KEY\"",
            "Key\nKEY,,",
            "ann_vale KEY",
            "Name,Key\nMary Ann Vale,OTHER\nAnn Vale,KEY",
            "\"Ann_Vale\";\"KEY\";",
            "OTHER\n# Ann_Vale OTHER\nAnn_Vale\tKEY",
            "OK REGISTER Ann_Vale key=KEY",
            "LOGIN Ann_Vale KEY",
            "OTHER,Ben,sent\nKEY,Ann_Vale,sent",
        ] {
            assert_eq!(read(text).unwrap().reveal(), KEY, "{text}");
        }
    }

    #[test]
    fn a_missing_or_doubtful_key_is_an_error_that_shows_no_key() {
        for (text, cause) in [
            ("Key", "no key for Ann_Vale"),
            ("KEY,Ben", "no key for Ann_Vale"),
            ("Ben KEY", "no key for Ann_Vale"),
            ("Ann_Vale KEY0", "no key for Ann_Vale"),
            ("KEY\nOTHER", "lines 1 and 2"),
            ("Ann_Vale KEY\nBen KEY\nAnn_Vale OTHER", "lines 1 and 3"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains(KEY), "{text}: {error}");
        }
    }
}
