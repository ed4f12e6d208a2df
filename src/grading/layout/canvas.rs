//! Canvas: `name[_LATE]_USERID_FILEID_file`, or `name[_LATE]_USERID_text.html`.

use std::collections::HashMap;

use super::{Claim, Content, TopEntry, is_number};

/// The length of a UUID with its hyphens.
const UUID_LENGTH: usize = 36;
/// A directory is an upload that somebody has unpacked only if its file's id is at least this.
const MIN_UNPACKED_FILE_ID: u64 = 100;

/// Canvas itself makes only files. A directory with such a name may be an upload that the teacher has
/// unpacked, but two plain directories must never be taken for one student.
pub fn claims(entries: &[TopEntry], is_named: bool) -> Vec<Option<Claim>> {
    let readings: Vec<_> = entries.iter().map(|entry| readings(entry, is_named)).collect();
    // In `team_7_22_911_bot.py` and `ann_22_911_7_bot.py`, only the other files' ids show which number is this file's.
    let is_sure =
        |readings: &&Vec<Claim>| readings.len() == 1 && readings[0].feedback_path.is_some();
    let mut ids: Vec<_> = readings.iter().filter(is_sure).filter_map(|it| it[0].order).collect();
    ids.sort_unstable();
    let digits = |id: u64| id.checked_ilog10().unwrap_or(0);
    let oddness =
        |claim: &Claim| Some(digits(claim.order?).abs_diff(digits(*ids.get(ids.len() / 2)?)));
    let mut claims: Vec<_> =
        readings.into_iter().map(|it| it.into_iter().min_by_key(oddness)).collect();
    if is_named {
        return claims;
    }

    let (mut directories, mut uploads) = (HashMap::new(), HashMap::new());
    for claim in claims.iter().flatten() {
        let student = &claim.students[0];
        match claim.content {
            Content::Directory => {
                for word in [&student.name].into_iter().chain(&student.id) {
                    *directories.entry(word.clone()).or_insert(0) += 1;
                }
            }
            Content::File(_) => *uploads.entry((student.clone(), claim.order)).or_insert(0) += 1,
            Content::Remark(_) | Content::Receipt => {}
        }
    }
    let is_sound = |claim: &Claim| {
        let student = &claim.students[0];
        let namesakes = uploads.get(&(student.clone(), claim.order)).copied().unwrap_or(0);
        match claim.content {
            Content::Directory => {
                let mut words = [&student.name].into_iter().chain(&student.id);
                let is_alone = words.all(|word| directories[word] == 1);
                namesakes == 1 || (is_alone && claim.order >= Some(MIN_UNPACKED_FILE_ID))
            }
            // Canvas gives no two files the same id.
            Content::File(_) => namesakes == 1,
            Content::Remark(_) | Content::Receipt => true,
        }
    };
    for claim in &mut claims {
        claim.take_if(|claim| !is_sound(claim));
    }
    claims
}

/// The ways to read a name, which are more than one only if it has three numbers in a row.
fn readings(entry: &TopEntry, is_named: bool) -> Vec<Claim> {
    (0..).map_while(|skipped| claim(entry, is_named, skipped)).collect()
}

/// The claim if this many `skipped` numbers belong to the student's name.
fn claim(entry: &TopEntry, is_named: bool, skipped: usize) -> Option<Claim> {
    let mut parts: Vec<&str> = entry.name.split('_').collect();
    let mut is_late = parts[0] == "LATE" && parts.get(1) == Some(&"anon");
    if is_late {
        parts.remove(0);
    }
    let is_anonymous =
        parts[0] == "anon" && parts.len() > 2 && !parts[1].eq_ignore_ascii_case("late");
    let is_id = |part: &str| is_number(part) && !part.starts_with('0');
    let remark_at = |index: usize| match parts[index..] {
        ["text.html"] => Some("typed text"),
        ["link.html"] => Some("a link"),
        _ => None,
    };
    let is_user_at = |&index: &usize| {
        (is_id(parts[index]) || (is_anonymous && index == 1))
            && (remark_at(index + 1).is_some()
                || (is_id(parts[index + 1]) && index + 2 < parts.len()))
    };
    let first = (1..parts.len() - 1).find(is_user_at)?;
    let user = Some(first + skipped).filter(|user| *user < parts.len() - 1 && is_user_at(user))?;
    let is_marked_late = user > 1 && parts[user - 1].eq_ignore_ascii_case("late");
    is_late |= is_marked_late;
    let (id, name) = (parts[user], parts[..user - usize::from(is_marked_late)].join("_"));
    let shown = if is_anonymous { format!("{name}_{id}") } else { name.clone() };
    if let Some(remark) = remark_at(user + 1) {
        let claim = Claim::new(&shown, Some(id), Content::Remark(remark));
        return Some(Claim { is_late: Some(is_late), ..claim });
    }

    let upload: u64 = parts[user + 1].parse().ok()?;
    let is_date = upload <= 12 && id.parse().is_ok_and(|year: u64| (1990..2100).contains(&year));
    if !is_named && (is_date || is_number(parts[0])) {
        return None;
    }
    let content = if entry.is_directory {
        Content::Directory
    } else {
        Content::File(without_counter(&parts[user + 2..].join("_")))
    };
    // Canvas takes the first two numbers in the name for the ids.
    let word: String = name.chars().filter(|letter| letter.is_alphabetic()).collect();
    Some(Claim {
        order: Some(upload),
        is_late: Some(is_late),
        feedback_path: Some(format!("{word}_{id}_{upload}_feedback.txt")),
        ..Claim::new(&shown, Some(id), content)
    })
}

/// Canvas adds a number or a UUID to a name that is uploaded again, as in `bot-1.test.js`.
fn without_counter(name: &str) -> String {
    let is_uuid = |text: &str| {
        text.matches('-').count() == 4
            && text.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
    };
    let cut_before = |end: usize| {
        let (stem, extensions) = name.split_at(end);
        let before_uuid = stem.split_at_checked(stem.len().saturating_sub(UUID_LENGTH));
        let own = match before_uuid.filter(|(_, last)| last.len() == UUID_LENGTH && is_uuid(last)) {
            Some((first, _)) => first.strip_suffix('-')?,
            None => stem.rsplit_once('-').filter(|(_, count)| is_number(count))?.0,
        };
        (!own.is_empty()).then(|| format!("{own}{extensions}"))
    };
    let ends = [name.find('.'), name.rfind('.')].map(|dot| dot.unwrap_or(name.len()));
    ends.into_iter().find_map(cut_before).unwrap_or_else(|| name.into())
}
