//! The rounds of a Swiss and the bracket of a knockout, as text.

use std::fmt;

use crate::tournament::{Contestant, Meeting, Round};

/// Lists who met whom in each round, with their points.
pub fn write_rounds(f: &mut fmt::Formatter<'_>, rounds: &[Round], width: usize) -> fmt::Result {
    for Round { name, pairings } in rounds {
        writeln!(f, "\n{name}")?;
        for meeting in pairings {
            match &meeting.entrants {
                [Some(one), Some(other)] if meeting.games > 0 => writeln!(
                    f,
                    "  {:width$} {:>5} - {:<5} {}",
                    one.name, one.points, other.points, other.name
                )?,
                [Some(one), Some(other)] => {
                    writeln!(f, "  {:width$} {:^13} {}", one.name, "-", other.name)?
                }
                [Some(one), None] => {
                    writeln!(f, "  {:width$} {:>5}   for a bye", one.name, one.points)?
                }
                [None, _] => {}
            }
        }
    }
    Ok(())
}

/// Draws a bracket from left to right. Each tie joins two lines, and its winner's line starts between them.
pub fn write_bracket(f: &mut fmt::Formatter<'_>, rounds: &[Round]) -> fmt::Result {
    let Some((first, last)) = rounds.first().zip(rounds.last()) else { return Ok(()) };
    let mut lines = vec![String::new(); 4 * first.pairings.len() - 1];
    let mut heading = String::new();
    for (depth, round) in rounds.iter().enumerate() {
        let sides = |meeting| [0, 1].map(|side| label(meeting, side));
        let labels: Vec<String> = round.pairings.iter().flat_map(sides).collect();
        let width = labels.iter().map(String::len).fold(round.name.len(), usize::max) + 1;
        heading += &format!("  {:width$} ", round.name);

        // This round's entrants are `spacing` lines apart, and each tie spans the lines between two of them.
        let spacing = 2 << depth;
        for (index, line) in lines.iter_mut().enumerate() {
            let offset = (index + 1) % (2 * spacing);
            let text = || format!("{} ", labels[index / spacing]).trim_start().to_owned();
            let lead = if depth == 0 { "  " } else { "─ " };
            *line += &match offset {
                _ if offset == spacing / 2 => format!("{lead}{:─<width$}┐", text()),
                _ if offset == 3 * spacing / 2 => format!("{lead}{:─<width$}┘", text()),
                _ if offset == spacing => format!("  {:width$}├", ""),
                _ if (spacing / 2..3 * spacing / 2).contains(&offset) => {
                    format!("  {:width$}│", "")
                }
                _ => format!("  {:width$} ", ""),
            };
        }
    }
    if let Some(winner) = &last.pairings[0].winner {
        let middle = lines.len() / 2;
        lines[middle] += &format!("─ {winner}");
    }

    writeln!(f, "\nBracket: each entry's seed, name and points\n{}", heading.trim_end())?;
    for line in lines {
        writeln!(f, "{}", line.trim_end())?;
    }
    if rounds.iter().flat_map(|round| &round.pairings).any(|meeting| meeting.is_won_by_seed) {
        writeln!(f, "* The pairing was still tied after its replay, so the better seed advanced.")?;
    }
    Ok(())
}

fn label(meeting: &Meeting, side: usize) -> String {
    match &meeting.entrants[side] {
        Some(Contestant { name, seed, .. }) if meeting.games == 0 => format!("({seed}) {name}"),
        Some(Contestant { name, seed, points }) => {
            let is_by_seed = meeting.is_won_by_seed && meeting.winner.as_ref() == Some(name);
            format!("({seed}) {name} {points}{}", if is_by_seed { "*" } else { "" })
        }
        None if meeting.is_bye => "bye".into(),
        None => String::new(),
    }
}
