//! `noughts local`

use crate::support::{noughts, run};

fn dialogue(flags: &str, input: impl AsRef<[u8]>) -> String {
    let finished = run(&mut noughts(&format!("local {flags}")), input);
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
    finished.stdout
}

fn lines(words: &str) -> String {
    words.replace(' ', "\n") + "\n"
}

const REQUEST: &str = "Please provide the row and column from 0 to 2:\nRow: Column: ";

#[test]
fn the_grid_dialogue_runs_from_invitation_to_invitation() {
    let shown = dialogue("", lines("O 0 0 1 0 0 1 1 1 0 2 N"));
    let first =
        format!("Start a game (O or N):   0 1 2\n0 - - -\n1 - - -\n2 - - -\nPlayer X, {REQUEST}");
    assert!(
        shown.starts_with(&format!("{first}  0 1 2\n0 X - -\n1 - - -\n2 - - -\nPlayer O, ")),
        "{shown}"
    );
    assert!(shown.ends_with(
        "Player X has won!\n  0 1 2\n0 X X X\n1 O O -\n2 - - -\nStart a game (O or N): "
    ));
}

#[test]
fn the_grid_dialogue_reads_both_numbers_and_asks_again() {
    let shown = dialogue("", lines("yes 3 0 a 1 -1 999 1 1 1 1"));
    assert!(shown.contains(&format!("Player X, {REQUEST}").repeat(4)));
    assert!(shown.contains(&format!("{REQUEST}The position 1 1 is occupied\nPlayer O, ")));
}

#[test]
fn games_follow_each_other_on_a_clean_board() {
    let (draw, loss) = ("0 0 0 1 0 2 1 1 1 0 1 2 2 1 2 0 2 2", "0 0 1 0 0 1 1 1 2 2 1 2");
    let shown = dialogue("", lines(&format!("y {draw} o {loss} maybe o")));
    assert!(shown.contains("It is a draw\n") && shown.contains("Player O has won!\n"));
    assert_eq!(shown.matches("Start a game").count(), 3);
}

#[test]
fn the_numbers_dialogue_gives_each_refusal_its_reason() {
    let shown = dialogue("--style numbers", "1\nabc\n0\n10\n2.0\n2 3\n\n1\n4\n2\n5\n3\n");
    assert!(shown.starts_with("1 | 2 | 3\n--+---+--\n4 | 5 | 6\n") && shown.contains("X | 2 | 3"));
    for reason in [
        "abc is not a number",
        "0 is off",
        "10 is off",
        "2.0 is not a whole",
        "only one",
        "empty",
        "taken",
    ] {
        assert!(shown.contains(reason), "{reason}: {shown}");
    }
    assert!(shown.ends_with("7 | 8 | 9\nPlayer 1 wins!\nWinner: X\n"));
    assert!(
        dialogue("--style numbers", lines("1 4 2 5 9 6")).ends_with("Player 2 wins!\nWinner: O\n")
    );
    assert!(
        dialogue("--style numbers", lines("1 2 3 5 4 6 8 7 9")).ends_with("Tie\nWinner: Nobody\n")
    );
}

#[test]
fn input_as_windows_saves_it_plays_the_same_game() {
    assert_eq!(dialogue("", "\u{feff}Y \r\n 1\r\n1 \r\n"), dialogue("", "y\n1\n1"));
    let junk = [b"\xff\xfe\n", &[b'7'; 50_000][..], b"\n5\n"].concat();
    assert_eq!(dialogue("--style numbers", junk).matches("is not a number").count(), 2);
}

#[test]
fn input_that_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let directory = std::fs::File::open(folder.path()).unwrap();
    let output = noughts("local").stdin(directory).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot read standard input"));
}

#[test]
fn a_bot_plays_o_on_the_board_that_was_asked_for() {
    assert!(
        dialogue("--style numbers --bot perfect", lines("1 2 3 4 5 6 7 8 9"))
            .ends_with("Winner: O\n")
    );
    let shown = dialogue("--size 4x5 --k 3 --bot easy", lines("o 3 4"));
    assert!(shown.contains("from 0 to 3 and 0 to 4") && shown.contains("Player O plays "));
}

#[test]
fn other_rulesets_are_played_here_too() {
    assert!(
        dialogue("--style numbers --rules misere", lines("1 4 2 5 3")).ends_with("Winner: O\n")
    );
    assert!(
        dialogue("--rules ultimate", lines("o 4 4 0 0"))
            .contains("0 0 is in a small board that is not in play")
    );
}
