//! Which cells of a gradebook take the marks.

use std::fs::File;
use std::io::Write;

use tokio_util::sync::CancellationToken;

use super::*;

/// Fills a gradebook for a class in which these files have these marks.
fn fill(
    marks: &[(&str, Option<f64>)],
    gradebook: &[u8],
    column: Option<&str>,
) -> anyhow::Result<FilledGradebook> {
    let directory =
        directory_of(&marks.iter().map(|&(name, _)| (name, C_MAIN)).collect::<Vec<_>>());
    let class =
        Class::list(Download::open(directory.path(), None)?, None, &CancellationToken::new())?;
    let mut table = MarkTable::new(&class, Vec::new(), &[], false);
    for (row, (_, mark)) in table.students.iter_mut().zip(marks) {
        row.mark = *mark;
    }
    let path = directory.path().join("gradebook.csv");
    File::create(&path)?.write_all(gradebook)?;
    Ok(Gradebook::read(&path, table.layout, column)?.fill(&table))
}

#[test]
fn a_gradebook_keeps_every_byte_but_the_marks_however_it_was_saved() {
    let marks = [
        ("ann_11_902_a.c", Some(60.0)),
        ("ben_12_903_a.c", None),
        ("cy_13_904_a.c", Some(7.5)),
        ("di_14_905_a.c", Some(0.0)),
    ];
    let template = "Student|ID|Section|Bot (77)\n    Points Possible|||100\n\"Vale| \"\"Ann\"\"\"|11|Zoé|A\n\nBen|12||5\n\"C\ny\"|13||\"C\"\nEve|15||";
    let latin = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let marked = |text: &str| format!("\u{feff}{text}").into_bytes();
    let wide =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encoders: [fn(&str) -> Vec<u8>; 3] = [latin, marked, wide];
    for encode in encoders {
        for (separator, half) in [(",", "7.5"), (";", "7,5"), ("\t", "7.5")] {
            for line_end in ["\n", "\r\n", "\r"] {
                let saved = |a: &str, c: &str| {
                    let text = template
                        .replace("|A", &format!("|{a}"))
                        .replace("\"C\"", &format!("\"{c}\""));
                    encode(&text.replace('|', separator).replace('\n', line_end))
                };
                let filled = fill(&marks, &saved("", "3"), None).unwrap();
                assert_eq!(filled.bytes, saved("60", half), "{separator:?} {line_end:?}");
                assert_eq!(
                    [filled.only_in_download, filled.only_in_gradebook, filled.replaced],
                    [["di"], ["Eve (15)"], ["cy (was 3)"]]
                );
            }
        }
    }
    for (short, wanted) in [
        ("Ann,11", "Ann,11,,60"),
        ("Ann,11.0,,", "Ann,11.0,,60"),
        ("Ann,11,\r\n", "Ann,11,,60\r\n"),
    ] {
        let with = |row: &str| format!("Student,ID,Section,Bot\n{row}").into_bytes();
        assert_eq!(fill(&marks, &with(short), None).unwrap().bytes, with(wanted));
    }
}

#[test]
fn the_column_for_the_marks_is_found_in_any_language_or_asked_for() {
    let filled = |marks, text: &str, column| {
        fill(marks, text.as_bytes(), column)
            .map_or_else(|error| format!("{error:#}"), |it| String::from_utf8(it.bytes).unwrap())
    };
    let moodle = &[("Ann_7_assignsubmission_file/a.c", Some(60.0))][..];
    let german =
        "ID,Name,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\nTeilnehmer/in7,Ann,,100,-\n";
    assert!(filled(moodle, german, None).ends_with("Teilnehmer/in7,Ann,60,100,-\n"));
    assert!(
        filled(moodle, "First name,ID number,Bot\nAnn,7,\n", None).contains("grading worksheet")
    );

    let blackboard = &[("HW_avale_attempt_2025-03-01-10-00-00_a.c", Some(60.0))][..];
    let one =
        "Username,Total [Total Pts: up to 9] |1,Bot [Total Pts: 100] |2\nAVale,,Needs Grading\n";
    assert!(filled(blackboard, one, None).ends_with("AVale,,60\n"));
    let two = one.replace("Total [", "Quiz [");
    assert!(
        filled(blackboard, &two, None)
            .contains("--column one of these headings or numbers:\n  2 Quiz")
    );
    for column in ["bot", "Bot [Total Pts: 100] |2"] {
        assert!(filled(blackboard, &two, Some(column)).ends_with("AVale,,60\n"), "{column}");
    }
    assert!(
        filled(blackboard, &two, Some("Username")).contains("does not match exactly one column")
    );
}

#[test]
fn a_moodle_groups_mark_never_goes_to_the_stranger_with_its_number() {
    let marks = [("Team A_7_assignsubmission_file/a.c", Some(60.0))];
    let rows = "Participant 7,Ann,Team B,\nParticipant 8,Ben,Team A,\nParticipant 9,Cy,Team A,\n";
    let filled =
        fill(&marks, format!("Identifier,Full name,Group,Grade\n{rows}").as_bytes(), None).unwrap();
    assert!(filled.bytes.ends_with(rows.replace("A,\n", "A,60\n").as_bytes()));
    let filled =
        fill(&marks, format!("Identifier,Nom,Groupe,Grade\n{rows}").as_bytes(), None).unwrap();
    assert!(filled.filled == 0 && filled.only_in_download == ["Team_A"]);
}

#[test]
fn an_excused_student_keeps_the_cell_and_any_other_earlier_mark_is_listed() {
    let marks = [("ann_11_902_a.c", Some(60.0)), ("ben_12_903_a.c", Some(0.0))];
    let book = b"Student,ID,Section,Bot (7)\n Points Possible,,,50.00\nAnn,11,,A-\nBen,12,,EX\n";
    let filled = fill(&marks, book, None).unwrap();
    assert!(filled.bytes.ends_with(b"Ann,11,,60\nBen,12,,EX\n"));
    assert_eq!([filled.replaced, filled.excused], [["ann (was A-)"], ["ben"]]);
    assert_eq!(filled.out_of, Some(50.0));
    assert!(fill(&marks, book, Some("1")).is_err() && fill(&marks, book, Some("4")).is_ok());
}

#[test]
fn the_gradebook_shows_where_blackboards_usernames_begin() {
    let marks = ["ann", "ben"].map(|name| format!("HW_s_{name}_attempt_2025-03-01-10-00-00_a.c"));
    let marks = [(&*marks[0], Some(1.0)), (&*marks[1], Some(2.0))];
    let book = b"Username,Bot [Total Pts: 10 Score] |2\nann,\ns_ann,\ns_ben,\n";
    let filled = fill(&marks, book, None).unwrap();
    assert!(filled.bytes.ends_with(b"\nann,\ns_ann,1\ns_ben,2\n") && filled.out_of == Some(10.0));
}

#[test]
fn a_mark_never_goes_to_a_username_that_only_ends_like_the_students() {
    let marks = [("HW_ann_attempt_2025-03-01-10-00-00_a.c", Some(1.0))];
    let book = b"Username,Bot [Total Pts: 10 Score] |2\nmary_ann,\nw_ann,\n";
    let filled = fill(&marks, book, None).unwrap();
    assert_eq!((&*filled.bytes, filled.only_in_download.len()), (&book[..], 1));
}
