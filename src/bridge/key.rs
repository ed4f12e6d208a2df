//! Where `noughts bot` finds its account's key. The key is never a flag, which other users could see.

use std::path::Path;

use anyhow::Context;

use crate::lists::{key_file, text_file};
use crate::model::{Name, Secret};
use crate::program::KEY_VARIABLE;

/// The key in `file`, or else in the variable, if that is set.
pub fn find_key(file: Option<&Path>, name: Option<&Name>) -> anyhow::Result<Option<Secret>> {
    let (text, source) = match (file, std::env::var(KEY_VARIABLE)) {
        (Some(path), _) => (text_file::read(path)?, path.display().to_string()),
        (None, Ok(key)) if !key.trim().is_empty() => (key, KEY_VARIABLE.into()),
        _ => return Ok(None),
    };
    let name = name.with_context(|| {
        format!("the key in {source} needs --name. Add --name with the name of the key's account")
    })?;
    key_file::key_of(name, &text).context(source).map(Some)
}
