use tempfile::TempDir;

use super::*;

const C_MAIN: &str = "int main (void) {}";

fn class(files: &[(&str, &str)]) -> Vec<(Student, Project)> {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    find_submissions(folder.path(), None).unwrap()
}

/// Each student, with the names of their files.
fn listing(names: &[&str]) -> Vec<String> {
    let files: Vec<_> = names.iter().map(|&name| (name, C_MAIN)).collect();
    let line = |(student, submission): (Student, Project)| {
        let names: Vec<_> =
            submission.files.iter().map(|file| file.name.display().to_string()).collect();
        format!("{} {}: {}", student.name, student.id.unwrap_or_default(), names.join(" "))
    };
    class(&files).into_iter().map(line).collect()
}

#[test]
fn each_systems_export_is_read_with_or_without_a_folder_around_it() {
    let moodle = [
        "Ann Vale_4711_assignsubmission_file/bot.py",
        "Ann Vale_4711_assignsubmission_onlinetext/onlinetext.html",
        "Ben O_Hara_12_assignsubmission_file_/my bot/my bot/bot.py",
        "Ben O_Hara_12_assignsubmission_file_/__MACOSX/._bot.py",
        "Ben O_Hara_12_assignsubmission_file_/README.md",
        "Cy_13_assignsubmission_file_my_bot.py",
    ];
    let canvas = [
        "valeann_LATE_11_1002_Bot-1.java",
        "valeann_11_902_Bot.java",
        "valeann_11_903_book.txt",
        "o_haraben_12_904_2_bot-12.py",
    ];
    let classroom = ["ann/.git/config", "ann/src/bot.py", "ben/bot.py", "grades.csv", ".DS_Store"];
    for (names, wanted) in [
        (&moodle[..], &["Ann Vale 4711: bot.py", "Ben O_Hara 12: bot.py", "Cy 13: my_bot.py"][..]),
        (&canvas, &["o_haraben 12: 2_bot.py", "valeann 11: Bot.java book.txt"]),
        (&classroom, &["ann : src/bot.py", "ben : bot.py"]),
    ] {
        assert_eq!(listing(names), wanted);
        let wrapped: Vec<_> = names.iter().map(|name| format!("export/unzipped/{name}")).collect();
        let wrapped: Vec<_> =
            wrapped.iter().map(String::as_str).chain(["__MACOSX/export/._x"]).collect();
        assert_eq!(listing(&wrapped), wanted);
    }
    assert_eq!(
        listing(&["ann/src/bot.py", "ann/data/book.txt"]),
        ["ann : data/book.txt src/bot.py"]
    );
}

#[test]
fn control_characters_in_names_are_escaped_and_no_two_names_merge() {
    assert_eq!(
        listing(&["a\x1b/bot.c", "a\x1b/x\n/y\u{9b}\u{202e}.c", "a%1B/bot.c", "b\x07_1_2_bot\r.c"]),
        ["_a%1B : bot.c x%0A/y%C2%9B%E2%80%AE.c", "a%1B : bot.c", "b%07 1: bot%0D.c"]
    );
}

#[test]
fn the_latest_upload_counts_and_any_change_alters_the_digest() {
    let digest = |files: &[(&str, &str)]| class(files).remove(0).1.digest;
    let second = digest(&[("ann_1_99_bot.py", "first"), ("ann_1_100_bot-1.py", "second")]);
    assert_eq!(second, digest(&[("ann/bot.py", "second"), ("ann/.git/HEAD", "a")]));
    assert_ne!(second, digest(&[("ann/bot.py", "first")]));
}
