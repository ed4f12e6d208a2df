//! Blackboard: `Assignment_username_attempt_YYYY-MM-DD-HH-MM-SS_file`, and a receipt for each attempt.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use super::{Claim, Content, TopEntry};

const MARK: &str = "_attempt_";
const TIME_LENGTH: usize = "2025-03-01-14-05-09".len();
const MAX_RECEIPT_LINE_BYTES: u64 = 1024;

/// One name, in which it is not yet known where the assignment's title ends.
struct Attempt<'a> {
    title_and_user: &'a str,
    time: u64,
    content: Content,
}

/// The title and the username may both hold `_`. A receipt names the user. Without a receipt, the
/// title is what all the names begin with.
pub fn claims(entries: &[TopEntry]) -> Vec<Option<Claim>> {
    let attempts: Vec<_> = entries.iter().map(attempt).collect();
    let mut users = HashMap::new();
    for (attempt, entry) in attempts.iter().zip(entries) {
        if let Some(Attempt { title_and_user, content: Content::Receipt, .. }) = attempt {
            let user =
                user_in_receipt(entry).filter(|it| title_and_user.ends_with(&format!("_{it}")));
            users.extend(user.map(|user| (*title_and_user, user)));
        }
    }
    let title = title(entries);

    let claim = |Attempt { title_and_user, time, content }| {
        let user = users.get(title_and_user).map_or(&title_and_user[title.len()..], String::as_str);
        Claim { order: Some(time), ..Claim::new(user, Some(user), content) }
    };
    attempts.into_iter().map(|attempt| attempt.map(claim)).collect()
}

/// What all the names begin with: the assignment's title, and any start that all usernames share.
pub fn title(entries: &[TopEntry]) -> &str {
    common_title(entries.iter().filter_map(attempt).map(|attempt| attempt.title_and_user))
}

fn attempt(entry: &TopEntry) -> Option<Attempt<'_>> {
    entry.name.match_indices(MARK).find_map(|(start, _)| {
        let (time, rest) = entry.name[start + MARK.len()..].split_at_checked(TIME_LENGTH)?;
        let time = time.replace('-', "").parse().ok().filter(|_| time.matches('-').count() == 5)?;
        let content = match rest {
            _ if entry.is_directory => Content::Directory,
            ".txt" => Content::Receipt,
            _ => Content::File(rest.strip_prefix('_')?.into()),
        };
        Some(Attempt { title_and_user: &entry.name[..start], time, content })
    })
}

/// A receipt's first line is `Name: Ann Vale (avale)`.
fn user_in_receipt(entry: &TopEntry) -> Option<String> {
    let receipt = BufReader::new(File::open(&entry.path).ok()?.take(MAX_RECEIPT_LINE_BYTES));
    let line = receipt.split(b'\n').next()?.ok()?;
    let line = String::from_utf8_lossy(&line);
    Some(line.trim_end().strip_suffix(')')?.rsplit_once('(')?.1.into())
}

/// The longest beginning that all names share and that ends with `_`.
fn common_title<'a>(names: impl Iterator<Item = &'a str>) -> &'a str {
    let up_to_last_gap = |text: &'a str| &text[..text.rfind('_').map_or(0, |gap| gap + 1)];
    let mut title = None;
    for name in names {
        let title = title.get_or_insert(up_to_last_gap(name));
        while !name.starts_with(*title) {
            *title = up_to_last_gap(&title[..title.len() - 1]);
        }
    }
    title.unwrap_or_default()
}
