//! Keys and tokens.

use std::{fmt, str::FromStr};

use super::TextError;

/// An account's key or a guest's token. It does not print, so that it cannot end up in a log.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

/// What is kept of a secret. The server draws secrets at random, so no slow hash is needed.
pub(crate) type Digest = [u8; 32];

impl Secret {
    pub(crate) fn from_random(bytes: [u8; 16]) -> Secret {
        Secret(format!("{:032x}", u128::from_be_bytes(bytes)))
    }

    /// The text, for sending or saving.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    #[cfg(feature = "server")]
    pub(crate) fn digest(&self) -> Digest {
        <sha2::Sha256 as sha2::Digest>::digest(&self.0).into()
    }
}

impl FromStr for Secret {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Secret, TextError> {
        if text.is_empty()
            || text.contains(|letter: char| letter.is_whitespace() || letter.is_control())
        {
            return Err(TextError::new("a key or a token must be one word"));
        }
        Ok(Secret(text.to_ascii_lowercase()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
