//! Readers for the values of flags.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use strum::VariantArray;

use crate::model::notation::parse_seconds;
use crate::model::{Level, TextError};

/// `HOST:PORT`, or a port alone for loopback.
pub fn address(text: &str) -> Result<SocketAddr, TextError> {
    let text = text.trim();
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let advice = |cause: &dyn std::fmt::Display| {
        TextError::new(format!(
            "{cause}. Write HOST:PORT with a port of up to 65535, as in localhost:3333"
        ))
    };
    let found = text.to_socket_addrs().map_err(|error| advice(&error))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| advice(&"the host has no address"))
}

/// Seconds, or `off`.
#[derive(Clone, Copy)]
pub struct Delay(pub Option<Duration>);

pub fn delay(text: &str) -> Result<Delay, TextError> {
    if text.trim().eq_ignore_ascii_case("off") {
        return Ok(Delay(None));
    }
    parse_seconds(text)
        .map(|delay| Delay(Some(delay)))
        .map_err(|error| TextError::new(format!("{error}, or off")))
}

/// A count of 1 or more.
pub fn count(text: &str) -> Result<usize, TextError> {
    let count = text.trim().parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| TextError::new("give a whole number, 1 or more"))
}

/// A number of megabytes, or of gigabytes with a G after it.
pub fn megabytes(text: &str) -> Result<u64, TextError> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let unit = match text[digits.len()..].trim() {
        "" | "m" | "mb" | "mib" => 1,
        "g" | "gb" | "gib" => 1024,
        _ => 0,
    };
    let size = digits
        .parse::<u64>()
        .ok()
        .and_then(|count| count.checked_mul(unit))
        .filter(|&size| size > 0);
    size.ok_or_else(|| TextError::new("give a whole number of megabytes, such as 512"))
}

pub fn level(text: &str) -> Result<Level, TextError> {
    let levels: Vec<_> = Level::VARIANTS.iter().map(Level::to_string).collect();
    text.trim().parse().map_err(|_| TextError::new(format!("the levels are {}", levels.join(", "))))
}
