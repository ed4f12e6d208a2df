//! `noughts.toml`. Its keys are flags, and are read by the code that reads the flags.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use clap::{CommandFactory, Parser};
use toml::{Table, Value};

use super::TermsRequest;
use crate::check::{Grading, Requirement};
use crate::cli::args::parse::in_one_line;
use crate::lists::text_file;

/// The file that is read from the current directory.
pub const TERMS_FILE: &str = "noughts.toml";
const GRADING: &str = "grading";
const GRADING_KEYS: [&str; 2] = ["games", "marks"];

/// Reads a terms file, and ignores the keys that the command has no use for.
pub fn read(path: &Path, ignored: &[&str]) -> anyhow::Result<(TermsRequest, Option<Grading>)> {
    let text = text_file::read(path)?;
    let (mut request, grading) =
        parse(&text, ignored).with_context(|| path.display().to_string())?;
    if let Some(openings) = &mut request.openings.openings {
        *openings = path.with_file_name(&openings);
    }
    Ok((request, grading))
}

fn parse(text: &str, ignored: &[&str]) -> anyhow::Result<(TermsRequest, Option<Grading>)> {
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let number = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        let line = text.lines().nth(number - 1).unwrap_or_default().trim();
        let advice = if line.contains(['“', '”', '‘', '’']) {
            "This line has curly quotes. Type them again in a plain text editor"
        } else if line.contains('\\') {
            "Write a path with / in place of \\"
        } else {
            "Write lines such as rules = \"ultimate\", turn = 0.5 and lenient = true"
        };
        anyhow!("line {number}, {line:?}: {}. {advice}", error.message())
    })?;
    let command = TermsRequest::command();
    let flags: Vec<_> =
        command.get_arguments().filter(|arg| arg.get_long() != Some("terms")).collect();
    let keys: Vec<_> = flags.iter().filter_map(|arg| arg.get_long()).chain([GRADING]).collect();

    let (mut words, mut grading) = (Vec::new(), None);
    for (key, value) in &table {
        let key = known_key(key, &keys, &GRADING_KEYS, "under [grading]")?;
        let is_switch =
            flags.iter().any(|it| it.get_long() == Some(key) && !it.get_action().takes_values());
        match (value, is_switch) {
            (Value::Table(table), _) if key == GRADING => {
                grading = Some(read_grading(table, &keys).context("[grading]")?);
            }
            _ if key == GRADING => {
                bail!("write [grading] on a line of its own, with its keys under it")
            }
            _ if ignored.contains(&key) => {}
            (Value::Boolean(true), true) => words.push(format!("--{key}")),
            (Value::Boolean(false), true) => {}
            (_, true) => bail!("{key} must be true or false"),
            (Value::String(text), _) => words.push(format!("--{key}={}", text.trim())),
            (Value::Integer(number), _) => words.push(format!("--{key}={number}")),
            (Value::Float(number), _) => words.push(format!("--{key}={number}")),
            _ => bail!("{key} must be a number, or text in quotes"),
        }
    }
    let request = TermsRequest::try_parse_from(words);
    Ok((request.map_err(|error| anyhow!("{}", in_one_line(&error).replace("'--", "'")))?, grading))
}

/// The key among `keys` that `written` means. The `misplaced` keys belong `elsewhere`.
fn known_key<'a>(
    written: &str,
    keys: &[&'a str],
    misplaced: &[&str],
    elsewhere: &str,
) -> anyhow::Result<&'a str> {
    let key = written.trim().trim_start_matches('-').to_ascii_lowercase().replace('_', "-");
    if let Some(known) = keys.iter().find(|known| **known == key) {
        return Ok(known);
    }
    ensure!(!misplaced.contains(&key.as_str()), "{key} belongs {elsewhere}");
    let likeness = |known: &str| strsim::jaro_winkler(&key, known);
    let nearest = keys.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|known| likeness(known) > 0.75) {
        Some(known) => bail!("{written:?} is not a key. Did you mean {known}?"),
        None => bail!("{written:?} is not a key. The keys are {}", keys.join(", ")),
    }
}

fn read_grading(table: &Table, top_keys: &[&str]) -> anyhow::Result<Grading> {
    let mut grading = Grading::default();
    for (key, value) in table {
        match (known_key(key, &GRADING_KEYS, top_keys, "above the line [grading]")?, value) {
            ("games", Value::Integer(games @ 1..)) => grading.games = Some(*games as usize),
            ("games", _) => bail!("games must be a whole number, 1 or more"),
            (_, Value::Table(marks)) => {
                for (requirement, points) in marks {
                    let context = || format!("marks: {requirement:?}");
                    let points =
                        points.as_float().or(points.as_integer().map(|whole| whole as f64));
                    let points = points.filter(|points| points.is_finite() && *points >= 0.0);
                    let points = points
                        .context("the points must be a number, 0 or more")
                        .with_context(context)?;
                    grading
                        .marks
                        .push((requirement.parse::<Requirement>().with_context(context)?, points));
                }
            }
            _ => bail!(
                "marks must be a table, such as marks = {{ \"easy>=70%\" = 60, \"medium>=50%\" = 40 }}"
            ),
        }
    }
    ensure!(
        !grading.marks.is_empty(),
        "there are no marks. Add a line such as marks = {{ \"easy>=70%\" = 100 }}"
    );
    Ok(grading)
}
