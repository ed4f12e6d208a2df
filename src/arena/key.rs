//! Where `noughts bot` finds its account's key. It is never a flag, which other users could see.

use std::path::Path;

use anyhow::{Context, bail};

use crate::lists::text_file;
use crate::model::{Name, Secret};

/// No program is shown it.
pub const KEY_VARIABLE: &str = "NOUGHTS_KEY";

/// The key in `file`, or else in the variable, if that is set.
pub fn find_key(file: Option<&Path>, name: Option<&Name>) -> anyhow::Result<Option<Secret>> {
    let text = match (file, std::env::var(KEY_VARIABLE)) {
        (Some(path), _) => text_file::read(path)?,
        (None, Ok(key)) if !key.trim().is_empty() => key,
        _ => return Ok(None),
    };
    let name = name.context("a key needs --name")?;
    // The key alone, or a line with the name and then the key, as `accounts` and REGISTER print.
    for line in text.trim_start_matches('\u{feff}').lines() {
        let key = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [key] => key,
            [.., owner, key] if owner.eq_ignore_ascii_case(name.as_str()) => key,
            _ => continue,
        };
        return Ok(Some(key.trim_start_matches("key=").parse()?));
    }
    bail!("no key for {name} is there")
}
