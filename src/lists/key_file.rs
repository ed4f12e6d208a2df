//! Accounts' keys, as `accounts create` prints them or as a spreadsheet saves them.

use std::collections::HashMap;

use anyhow::{Context, bail};

use super::{NameMapper, table_file};
use crate::model::{Name, Secret};

const KEY_DIGITS: usize = 32;

/// What a file of several accounts holds.
#[derive(Debug)]
pub struct KeyFile {
    pub accounts: Vec<(Name, Secret)>,
    /// The lines without a key, such as headings.
    pub skipped: Vec<usize>,
}

/// Reads every account, in order. The name comes from the text before the key in the same cell, or
/// else from the row's only other cell, or else from the column `name`.
pub fn accounts_in(text: &str) -> anyhow::Result<KeyFile> {
    let (mut accounts, mut skipped, mut name_column) = (Vec::new(), Vec::new(), None);
    let mut lines_of_names = HashMap::new();
    for row in table_file::parse(text)?.rows {
        let (line, cells) = (row.line, row.cells.iter().enumerate());
        let found = cells.rev().find_map(|(column, cell)| Some((column, split_key(cell)?)));
        let Some((key_column, (owner, key))) = found else {
            name_column = name_column.or(row.column(&["name", "account", "username"]));
            skipped.push(line);
            continue;
        };
        let others: Vec<_> = row.filled().filter(|&column| column != key_column).collect();
        let written = match (&others[..], name_column) {
            _ if !owner.is_empty() => owner,
            (&[column], _) | (_, Some(column)) => row.cell(column),
            _ => {
                bail!(
                    "line {line}: cannot tell which account the key belongs to. Write one name beside the key, or give the column of names the heading \"name\""
                )
            }
        };
        // An account that was registered by hand may have characters that `NameMapper` would remove.
        let name =
            written.parse().or_else(|_| NameMapper::default().map(written, "its name".into()));
        let name: Name = name.with_context(|| format!("line {line}"))?;
        if let Some(earlier) = lines_of_names.insert(name.clone(), line) {
            bail!("lines {earlier} and {line} both have a key for {name}. Remove one of the lines");
        }
        accounts.push((name, key.parse()?));
    }
    Ok(KeyFile { accounts, skipped })
}

/// The key on the line that has `name`, or else the key that stands alone. No error shows a line's
/// text, which may be a secret.
pub fn key_of(name: &Name, text: &str) -> anyhow::Result<Secret> {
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
            "there is no key for {name}. Check the name, and write the key ({KEY_DIGITS} hexadecimal digits) on a line of its own, or beside the name"
        );
    };
    if let Some((line, _)) = found.iter().find(|(_, other)| !other.eq_ignore_ascii_case(key)) {
        bail!(
            "lines {first_line} and {line} have different keys for {name}. Remove the line with the wrong key"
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
    fn every_account_is_found_however_they_are_saved() {
        let read = |text: &str| accounts_in(&text.replace("KEY", KEY).replace("OTHER", OTHER));
        for (text, skipped_lines) in [
            ("Ann_Vale KEY\n\nben OTHER", &[][..]),
            ("KEY;Ann Vale\nOTHER;ben", &[]),
            ("Id,Name,Key\n7,Ann_Vale,KEY\n8,ben,OTHER\nTotal,2,", &[1, 4]),
        ] {
            let KeyFile { accounts, skipped } = read(text).unwrap();
            let found: Vec<_> =
                accounts.iter().map(|(name, key)| (name.as_str(), key.reveal())).collect();
            assert_eq!(
                (&found[..], &skipped[..]),
                (&[("Ann_Vale", KEY), ("ben", OTHER)][..], skipped_lines)
            );
        }
        for (text, cause) in
            [("KEY", "line 1: cannot tell which account"), ("ann KEY\nAnn OTHER", "lines 1 and 2")]
        {
            assert!(read(text).unwrap_err().to_string().contains(cause));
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
