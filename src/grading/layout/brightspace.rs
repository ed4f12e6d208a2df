//! Brightspace: `13394-80551 - First Last - Mar 29, 2018 1205 PM`, which in a flat download is followed by ` - file`.

use super::{Claim, Content, TopEntry, is_number};

const GAP: &str = " - ";
#[rustfmt::skip]
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

pub fn claim(entry: &TopEntry) -> Option<Claim> {
    let parts: Vec<&str> = entry.name.split(GAP).collect();
    let (id, _) =
        parts[0].split_once('-').filter(|(user, rest)| is_number(user) && is_number(rest))?;
    let time = (2..parts.len()).find(|&index| numbers_in(parts[index]).any(is_year))?;
    let content = match &parts[time + 1..] {
        _ if entry.is_directory => Content::Directory,
        [] => return None,
        own => Content::File(own.join(GAP)),
    };
    let claim = Claim::new(parts[1..time].join(GAP).trim(), Some(id), content);
    Some(Claim { order: minute_of(parts[time]), ..claim })
}

fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty())
}

fn is_year(digits: &str) -> bool {
    digits.len() == 4 && digits.starts_with("20")
}

/// A number that grows with the time. The clock may be written `417 PM`, `4:17 PM` or `4_17 PM`.
fn minute_of(time: &str) -> Option<u64> {
    let time = time.to_lowercase();
    let words: Vec<_> = time.split(|letter: char| !letter.is_alphabetic()).collect();
    let month = MONTHS.iter().position(|month| words.iter().any(|word| word.starts_with(month)))?;
    let numbers: Vec<_> = numbers_in(&time).collect();
    let [day, year, clock @ ..] = &numbers[..] else { return None };
    let clock: u16 = clock.concat().parse().ok()?;
    let hour = match (words.contains(&"am"), words.contains(&"pm")) {
        (true, _) => clock / 100 % 12,
        (_, true) => clock / 100 % 12 + 12,
        _ => clock / 100,
    };
    let day: u8 = day.parse().ok().filter(|_| is_year(year))?;
    format!("{year}{month:02}{day:02}{hour:02}{:02}", clock % 100).parse().ok()
}
