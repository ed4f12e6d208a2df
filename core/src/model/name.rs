//! Names of players, rooms and tournaments.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use super::TextError;
use super::level::Level;

/// The name of a player, a room or a tournament: 1 to 32 ASCII letters, digits, `_`, `-` and `.`.
///
/// Comparison ignores letter case. A name prints as it was typed.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "String", into = "String"))]
pub struct Name(Arc<str>);

impl Name {
    #[doc(hidden)]
    pub const MAX_LENGTH: usize = 32;

    /// The name as it was typed.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name as the start of a file's name. It gets a `+` in front if Windows would take it for a device.
    #[doc(hidden)]
    pub fn file_stem(&self) -> String {
        let start = self.0.split('.').next().unwrap_or_default().to_ascii_lowercase();
        let is_device = match start.as_bytes() {
            [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
            _ => ["con", "prn", "aux", "nul"].contains(&start.as_str()),
        };
        format!("{}{self}", if is_device { "+" } else { "" })
    }

    #[doc(hidden)]
    pub fn guest(number: u64) -> Name {
        Name(format!("guest-{number}").into())
    }

    #[doc(hidden)]
    pub fn house(level: Level) -> Name {
        Name(format!("house-{level}").into())
    }

    /// Whether a house bot goes by this name.
    #[doc(hidden)]
    pub fn is_house(&self) -> bool {
        self.house_level().is_some()
    }

    pub(crate) fn house_level(&self) -> Option<Level> {
        self.after_prefix("house-")?.parse().ok()
    }

    pub(crate) fn is_guest(&self) -> bool {
        self.after_prefix("guest-").is_some()
    }

    /// Whether no account may have this name.
    #[doc(hidden)]
    pub fn is_reserved(&self) -> bool {
        self.is_guest() || self.is_house()
    }

    #[doc(hidden)]
    pub fn allows(letter: char) -> bool {
        letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.')
    }

    fn after_prefix(&self, prefix: &str) -> Option<&str> {
        let (start, rest) = self.0.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    }
}

impl FromStr for Name {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Name, TextError> {
        if (1..=Name::MAX_LENGTH).contains(&text.len()) && text.chars().all(Name::allows) {
            Ok(Name(text.into()))
        } else {
            Err(TextError::new(
                "a name has 1 to 32 characters (A-Z, a-z, 0-9, _, - and .), such as ann_2",
            ))
        }
    }
}

impl TryFrom<String> for Name {
    type Error = TextError;

    fn try_from(text: String) -> Result<Name, TextError> {
        text.parse()
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> std::cmp::Ordering {
        let [own, other] =
            [self, other].map(|name| name.0.bytes().map(|byte| byte.to_ascii_lowercase()));
        own.cmp(other)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Name> for String {
    fn from(name: Name) -> String {
        name.as_str().into()
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut folded = [0; Name::MAX_LENGTH];
        folded[..self.0.len()].copy_from_slice(self.0.as_bytes());
        folded.make_ascii_lowercase();
        state.write(&folded);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
