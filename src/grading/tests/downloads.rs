//! Whose each entry of a download is, and what it unpacks to.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;

fn zipped(files: Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tar_gz(files: Files) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, bytes) in files {
        // The library's own setter refuses the paths that an archive must not be trusted with.
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        if let Some(target) = bytes.strip_prefix(b"-> ") {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name_literal(target).unwrap();
        }
        header.set_cksum();
        tar.append(&header, *bytes).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

/// The layout, each student with their files or their failure, and what is ignored.
fn summary(download: &Download) -> Vec<String> {
    let mut lines = vec![download.layout.to_string()];
    for hand_in in &download.hand_ins {
        let submission = hand_in.open(None);
        let names: Vec<_> = submission.project.files.iter().map(|file| file.shown()).collect();
        let failure = submission.project.failure().filter(|_| names.is_empty());
        let files = failure.map_or(names.join(" "), |failure| failure.cause);
        for student in &hand_in.students {
            let id = student.id.as_ref().map(|id| format!(" #{id}")).unwrap_or_default();
            let late = if hand_in.is_late == Some(true) { " late" } else { "" };
            lines.push(format!("{}{id}{late}: {files}", student.name));
        }
    }
    lines.extend(download.ignored.iter().map(|ignored| format!("ignored {}", ignored.name)));
    lines
}

/// The summary of these files, which must be the same as a directory and as a zip file.
#[track_caller]
fn read(files: Files) -> Vec<String> {
    let found = summary(&Download::open(directory_of(files).path(), None).unwrap());
    let archive = directory_of(&[("download.zip", &zipped(files))]);
    assert_eq!(
        summary(&Download::open(&archive.path().join("download.zip"), None).unwrap()),
        found
    );
    found
}

/// As [`read`], for files that all hold one program. A directory around them must change nothing.
#[track_caller]
fn read_names(names: &[&str]) -> Vec<String> {
    let with_prefix = |prefix: &str| {
        let names: Vec<_> = names.iter().map(|name| format!("{prefix}{name}")).collect();
        read(&names.iter().map(|name| (&**name, C_MAIN)).collect::<Vec<_>>())
    };
    let found = with_prefix("");
    assert_eq!(with_prefix("export/unzipped/"), found);
    found
}

/// The text of one file of the only student.
fn text_of(files: Files, name: &str) -> String {
    let directory = directory_of(files);
    let submission = Download::open(directory.path(), None).unwrap().hand_ins[0].open(None);
    let file = submission.project.files.iter().find(|file| file.shown() == name).unwrap();
    fs::read_to_string(&file.path).unwrap()
}

#[test]
fn moodle() {
    let names = [
        "Ann Vale_4711_assignsubmission_file/bot.py",
        "Ann Vale_4711_assignsubmission_onlinetext/onlinetext.html",
        "Ben O_Hara_12_assignsubmission_file_/my bot/my bot/bot.py",
        "Ben O_Hara_12_assignsubmission_file_/__MACOSX/._bot.py",
        "Ben O_Hara_12_assignsubmission_file_/README.md",
        "Cy_13_assignsubmission_file_my_bot.py",
        "Default group_assignsubmission_file/bot.c",
        "Di_14_assignsubmission_onlinetext/onlinetext.html",
        "eve_by_mail/bot.py",
    ];
    let wanted = [
        "Moodle",
        "Ann Vale #4711: bot.py",
        "Ben O_Hara #12: bot.py",
        "Cy #13: my_bot.py",
        "Default group: bot.c",
        "Di #14: no program was found: the submission is typed text, not a file",
        "eve_by_mail: bot.py",
    ];
    assert_eq!(read_names(&names), wanted);
}

#[test]
fn canvas() {
    let names = [
        "valeann_LATE_11_1002_Bot-1.java",
        "valeann_11_902_Bot.java",
        "valeann_11_903_book-0b7e3c52-8f1d-4c6a-9e2b-5a4d3c2b1a09.txt",
        "o_haraben_12_904_2_bot-12.test.js",
        "LATE_anon_x7Yz2_905_bot.py",
        "müllerzoë_LATE_14_link.html",
        "ngcy_15_906_bot/bot.py",
        "team_7_22_911_bot.py",
        "2025_03_01_di/bot.py",
        "lab_3_1400_eve/bot.py",
        "lab_3_1400_fay/bot.py",
    ];
    let wanted = [
        "Canvas",
        "2025_03_01_di: bot.py",
        "anon_x7Yz2 #x7Yz2 late: bot.py",
        "lab_3_1400_eve: bot.py",
        "lab_3_1400_fay: bot.py",
        "müllerzoë #14 late: no program was found: the submission is a link, not a file",
        "ngcy #15: bot.py",
        "o_haraben #12: 2_bot.test.js",
        "team_7 #22: bot.py",
        "valeann #11 late: Bot.java book.txt",
    ];
    assert_eq!(read_names(&names), wanted);
}

#[test]
fn blackboard_and_brightspace_count_only_the_latest_attempt() {
    let blackboard = [
        "HW_3_20451234_attempt_2025-03-01-09-00-00_old.py",
        "HW_3_20451234_attempt_2025-03-01-09-00-00.txt",
        "HW_3_20451234_attempt_2025-03-02-08-00-00_my_bot.py",
        "HW_3_ann_vale_attempt_2025-03-01-10-00-00_bot.py",
        "HW_3_cy_attempt_2025-03-01-10-00-00.txt",
    ];
    let wanted = [
        "Blackboard",
        "20451234 #20451234: my_bot.py",
        "ann_vale #ann_vale: bot.py",
        "cy #cy: no program was found: the directory has no files",
    ];
    assert_eq!(read_names(&blackboard), wanted);
    let receipt = ("HW_ann_vale_attempt_2025-03-01-10-00-00.txt", &b"Name: Ann (ann_vale)\r\n"[..]);
    assert!(read(&[receipt])[1].starts_with("ann_vale #ann_vale"));

    let brightspace = [
        "13394-80551 - Ann Vale - Mar 29, 2018 1205 AM/midnight.py",
        "13394-80551 - Ann Vale - Mar 29, 2018 1205 PM/noon.py",
        "13394-80551 - Ann Vale - Mar 29, 2018 417 PM/bot.py",
        "13395-80551 - Ben O - Dec 30, 2018 4_17 PM - old.py",
        "13395-80551 - Ben O - Jan 2, 2019 9_05 AM - my - bot.py",
        "index.html",
    ];
    let wanted = [
        "Brightspace",
        "Ann Vale #13394: bot.py",
        "Ben O #13395: my - bot.py",
        "ignored index.html",
    ];
    assert_eq!(read_names(&brightspace), wanted);
    let french = ["1-2 - Cy - 2 févr. 2019 10 h 05/a.py", "1-2 - Cy - 3 févr. 2019 9 h 05/b.py"];
    assert!(read_names(&french)[1].contains("the latest attempt is unknown"));
}

#[test]
fn gradescope_gives_each_member_of_a_group_a_row() {
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Ann Vale\n    :sid: '0012'\n  - :name: Ben\n    :email: b@example.edu\n  \
        :history:\n  - :submitters:\n    - :name: Earlier\nsubmission_2:\n  :submitters:\n  - :name: Cy\n    :sid: 7\n";
    let found = read(&[
        ("assignment_5_export/submission_1/bot.c", C_MAIN),
        ("assignment_5_export/submission_3/bot.c", C_MAIN),
        ("assignment_5_export/submission_metadata.yml", metadata.as_bytes()),
    ]);
    let wanted = [
        "Gradescope",
        "Ann Vale #0012: bot.c",
        "Ben #b@example.edu: bot.c",
        "Cy #7: no program was found: the directory has no files",
        "submission_3: bot.c",
        "ignored submission_metadata.yml",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn plain_entries_are_never_merged_and_all_are_accounted_for() {
    let dated = [
        "2025_03_01_ann/bot.py",
        "2025_03_02_ben/bot.py",
        "hw_2025_10_cy.py",
        "hw_1_2_di.py",
        "hw_1_2_eve.py",
    ];
    assert_eq!(read_names(&dated).len(), 1 + 5);
    assert_eq!(read_names(&dated)[0], "plain");

    let (zip, tar) = (zipped(&[("ben\\bot.c", C_MAIN)]), tar_gz(&[("./cy/bot.c", C_MAIN)]));
    let found = read(&[
        ("ann/src/bot.c", C_MAIN),
        ("ann/.git/config", b""),
        ("ann.zip", &zip),
        ("ben.ZIP", &zip),
        ("cy.tar.gz", &tar),
        ("di.rar", b"Rar!"),
        ("eve.go", b"package main"),
        ("scores.csv", b""),
        (".DS_Store", b""),
    ]);
    let wanted = [
        "plain",
        "ann: src/bot.c",
        "ann.zip: bot.c",
        "ben: bot.c",
        "cy: bot.c",
        "di: di.rar is not a zip, tar or tar.gz file, so it cannot be unpacked. Submit a new zip file of the code",
        "eve: eve.go",
        "ignored .DS_Store",
        "ignored scores.csv",
    ];
    assert_eq!(found, wanted);
    let alone = [("ann/src/bot.c", C_MAIN), ("ann/data/book.txt", b"")];
    assert_eq!(read(&alone), ["plain", "ann: data/book.txt src/bot.c"]);
}

#[test]
fn a_tie_between_layouts_is_refused_until_one_is_named() {
    let directory = directory_of(&[
        ("ann_11_902_bot.c", C_MAIN),
        ("Ben_12_assignsubmission_file/bot.c", C_MAIN),
    ]);
    let refusal = format!("{:#}", Download::open(directory.path(), None).err().unwrap());
    assert!(refusal.contains("--layout moodle or --layout canvas"), "{refusal}");
    let named = Download::open(directory.path(), Some(DownloadLayout::Canvas)).unwrap();
    assert_eq!(
        summary(&named),
        ["Canvas", "Ben_12_assignsubmission_file: bot.c", "ann #11: bot.c"]
    );
    assert!(Download::open(directory.path(), Some(DownloadLayout::Blackboard)).is_err());
}

#[test]
fn the_later_upload_to_canvas_wins_even_from_within_an_archive() {
    let later = zipped(&[("my bot/bot.py", b"later"), ("__MACOSX/my bot/._bot.py", b"")]);
    assert_eq!(
        text_of(&[("ann_1_9017_bot.py", b"earlier"), ("ann_1_9117_bot-1.zip", &later)], "bot.py"),
        "later"
    );
    assert_eq!(
        text_of(&[("ann_1_10000_bot.py", b"last"), ("ann_1_9117_bot-1.zip", &later)], "bot.py"),
        "last"
    );
    assert_eq!(
        text_of(&[("ann_1_2_bot.zip", b"damaged"), ("ann_1_3_bot.py", b"good")], "bot.py"),
        "good"
    );
    assert!(
        read(&[("ann_1_2_bot.py", b"old"), ("ann_1_3_bot.zip", b"damaged")])[1]
            .contains("bot.zip cannot be unpacked")
    );
}

#[test]
fn an_archive_is_unpacked_unless_there_is_code_beside_it() {
    let (code, paper) = (zipped(&[("bot.c", C_MAIN)]), zipped(&[("report.pdf", b"")]));
    let nested = zipped(&[("inner.tgz", &tar_gz(&[("a/bot.zip", &code)]))]);
    let found = read(&[
        ("a/bot.zip", &code),
        ("a/report.zip", &paper),
        ("b/backup.zip", &code),
        ("b/bot.c", C_MAIN),
        ("c/v1.zip", &code),
        ("c/v2.zip", &code),
        ("d.zip", &nested),
        ("e.zip", &zipped(&[("d.zip", &nested)])),
    ]);
    let wanted = [
        "plain",
        "a: bot.c report.zip/report.pdf",
        "b: backup.zip bot.c",
        "c: v1.zip/bot.c v2.zip/bot.c",
        "d: bot.c",
    ];
    assert_eq!(found[..5], wanted);
    assert!(found[5].contains("too deep"), "{found:?}");
}

#[test]
fn nothing_lands_outside_and_only_its_student_suffers_from_a_huge_archive() {
    let outside = TempDir::new().unwrap();
    let target = outside.path().display().to_string();
    let (climb, absolute) = (format!("../../../..{target}/climbed"), format!("{target}/absolute"));
    let link = format!("-> {target}");
    let hostile: Files = &[
        ("bot.c", C_MAIN),
        (&climb, b"x"),
        (&absolute, b"x"),
        ("link", link.as_bytes()),
        ("link/through", b"x"),
        ("bot.c/under a file", b"x"),
    ];
    let names: Vec<_> = (0..=10_000).map(|number| number.to_string()).collect();
    let many = zipped(&names.iter().map(|name| (&**name, &b""[..])).collect::<Vec<_>>());
    let directory = directory_of(&[
        ("a.tar.gz", &tar_gz(hostile)),
        ("b.zip", &zipped(hostile)),
        ("c.zip", &many),
    ]);
    let download = Download::open(directory.path(), None).unwrap();
    let found = summary(&download);
    assert!(found[1].contains("bot.c") && found[2].contains("bot.c"), "{found:?}");
    assert!(found[3].contains("more than 10000 files"), "{found:?}");
    assert!(
        download.hand_ins[0].open(None).notes[0].contains("its path leads outside the archive")
    );
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);

    let bomb = directory_of(&[("bomb.zip", &zipped(&[("zeros", &[0; 1 << 17])]))]);
    let allowance = &mut unpack::Allowance { files: 10, bytes: 1 << 16 };
    let outcome = unpack::unpack(
        &bomb.path().join("bomb.zip"),
        unpack::Packing::Zip,
        outside.path(),
        allowance,
    );
    assert!(matches!(outcome, Err(unpack::UnpackError::TooLarge)));
    assert!(fs::metadata(outside.path().join("zeros")).unwrap().len() <= 1 << 16);
}

#[test]
fn names_that_are_too_long_or_hold_control_characters_stay_apart() {
    let long =
        |middle: &str| format!("{0}{middle}{0}_7_assignsubmission_file/bot.c", "李".repeat(50));
    let archive =
        directory_of(&[("all.zip", &zipped(&[(&long("a"), C_MAIN), (&long("b"), C_MAIN)]))]);
    let found = summary(&Download::open(&archive.path().join("all.zip"), None).unwrap());
    assert!(found.len() == 3 && found[1].ends_with("李 #7: bot.c"), "{found:?}");

    assert_eq!(
        read_names(&[
            "a\x1b/bot.c",
            "a\x1b/x\n/y\u{9b}\u{202e}.c",
            "a%1B/bot.c",
            "b\x07_1_2_bot\r.c"
        ]),
        ["Canvas", "_a%1B: bot.c x%0A/y%C2%9B%E2%80%AE.c", "a%1B: bot.c", "b%07 #1: bot%0D.c"]
    );
}

#[test]
fn a_digest_depends_on_the_files_and_not_on_how_they_came() {
    let digest = |files: Files| {
        let directory = directory_of(files);
        Download::open(directory.path(), None).unwrap().hand_ins[0].open(None).project.digest
    };
    let second = digest(&[("ann_1_99_bot.py", b"first"), ("ann_1_100_bot-1.py", b"second")]);
    assert_eq!(second, digest(&[("ann/bot.py", b"second"), ("ann/.git/HEAD", b"a")]));
    assert_eq!(second, digest(&[("ann.zip", &zipped(&[("bot.py", b"second")]))]));
    assert_ne!(second, digest(&[("ann/bot.py", b"first")]));
}
