//! What a person at a terminal, or a display, is told beyond a bot's lines; and `UNDO`.

use super::harness::{Harness, assert_has, game, guests, rated_game};

#[test]
fn undo_goes_back_one_turn_at_a_time_as_far_as_the_opening() {
    let (mut hub, [id]) = guests();
    hub.exchange(id, "UNDO", &["ERR no-game"]);
    hub.send(id, "BOT random size=9 opening=4,4 side=X");
    hub.finish_search(0);
    hub.last(id, "TURN X");
    hub.exchange(id, "UNDO", &["ERR denied"]);

    for _ in 0..2 {
        let free = hub.hub.games.public().next().unwrap().position().legal_moves().next().unwrap();
        hub.send(id, &free.to_string());
        hub.finish_search(0);
    }
    hub.read(id);
    for moves_left in [4, 2] {
        hub.send(id, "UNDO");
        let lines = hub.read(id);
        let keywords: Vec<_> = lines.iter().map(|line| &line[..7]).collect();
        assert_eq!(keywords[..2], ["OK UNDO", "RESULT "]);
        assert!(lines[1].starts_with("RESULT NONE aborted") && lines[4].starts_with("TURN X"));
        assert!(lines[2].contains(" X house-random ") && lines[2].contains("moves=4,4;"));
        assert_eq!(lines[2].split(';').count(), moves_left);
    }
    hub.exchange(id, "UNDO", &["ERR denied"]);
    hub.send(id, "RESIGN\nAGAIN");
    assert!(hub.last(id, "START").ends_with("moves=4,4"));
}

#[test]
fn undo_takes_one_move_in_solo_gives_no_time_back_and_is_refused_against_a_person() {
    let (mut hub, [id]) = guests();
    hub.send(id, "SOLO clock=60");
    hub.wait(10.0);
    hub.send(id, "5");
    hub.screen(id);
    hub.send(id, "UNDO");
    assert_eq!(hub.last(id, "TURN"), "TURN X ms=50000 left=50000");
    let screen = hub.screen(id);
    assert!(screen.contains("taken back") && !screen.contains("called off"), "{screen}");

    let [x, _] = hub.pair("");
    hub.send(x, "5\nUNDO");
    assert!(hub.last(x, "ERR").starts_with("ERR denied"));
}

#[test]
fn both_last_moves_are_on_a_small_screen_after_a_number_on_a_large_board() {
    let (mut hub, [id]) = guests();
    hub.send(id, "bot random 15x15 seed=1\n78");
    hub.finish_search(0);
    let reply = hub.last(id, "MOVED O").replace("MOVED O", "O's last move was");
    let screen = hub.screen(id);
    let in_sight: Vec<_> = screen.lines().rev().take(23).collect();
    let parts =
        ["78 alone is a cell's number, so you took 5 2. UNDO", &reply, "[O]", " 0  1  2  3"];
    assert_has(&in_sight.join("\n"), &parts);
}

#[test]
fn colour_comes_only_on_request() {
    let mut hub = Harness::new();
    let id = hub.connect();
    hub.send(id, "SOLO\n5\nMODE human\n1");
    let plain = hub.screen(id);
    assert!(plain.contains("MODE human") && !plain.contains('\x1b'));
    hub.send(id, "STYLE grid\nMODE colour\n2");
    assert_has(&hub.screen(id), &["[\x1b[1;31;7mX\x1b[0m]", " \x1b[1;36mO\x1b[0m"]);
}

#[test]
fn a_pair_hears_its_score_and_what_the_other_does_next() {
    let (mut hub, [ann, ben]) = game("");
    hub.play([ann, ben], "14253");
    assert_has(&hub.screen(ben), &["Score: you 0, guest-1 1."]);
    hub.send(ann, "y");
    assert_has(&hub.screen(ann), &["Waiting for guest-2 to play again."]);
    assert_eq!(hub.screen(ben), "# guest-1 wants another game. Type y to play.\n");

    hub.send(ben, "y");
    hub.play([ben, ann], "152374698");
    let screen = hub.screen(ann);
    assert_has(&screen, &["you 1, guest-2 0, drawn 1."]);
    assert!(!screen.contains("has left"), "{screen}");
    hub.send(ben, "n");
    assert_has(&hub.screen(ann), &["guest-2 has left."]);
}

#[test]
fn turning_to_anything_else_is_leaving_and_is_told_once_and_never_to_a_bot() {
    for other in ["LEAVE", "BOT", "PLAY size=4", "PLAY room=den", "HOST cup\nENTER cup", "QUIT"] {
        for (mode, told) in [("display", "OPPONENT left\n"), ("bot", "")] {
            let (mut hub, [ann, ben]) = game("");
            hub.send(ann, &format!("MODE {mode}\nRESIGN"));
            hub.screen(ann);
            hub.send(ben, other);
            assert_eq!(hub.screen(ann), told, "{other}");
            hub.lose_link(ben);
            assert_eq!(hub.screen(ann), "", "{other}");
        }
    }
}

#[test]
fn a_display_is_told_the_small_boards_both_clocks_and_who_is_away() {
    let (mut hub, [x, o]) = game("ultimate clock=60 warmup=30");
    hub.send(x, "MODE display");
    hub.send(o, "TOKEN");
    hub.wait(35.0);
    hub.send(x, "0 1");
    let lines = "POSITION moves=0,1 boards=.*.......\nSTATUS O ms=90000 left=55000,90000\n";
    assert!(hub.screen(x).ends_with(lines));
    hub.wait(5.0);
    hub.lose_link(o);
    assert_eq!(hub.screen(x), "AWAY O\nSTATUS O ms=85000 left=55000,85000 away=O\n");
}

#[test]
fn a_display_sees_a_clock_stand_still_until_its_player_is_back() {
    let (hub, _) = rated_game("clock=60");
    let mut hub = hub.restarted();
    let [ben] = hub.greeted();
    hub.wait(0.25);
    hub.send(ben, "MODE display\nLOGIN ben ben");
    let stopped = "STATUS X ms=59750 left=60000,60000 away=X stopped=yes rated=yes\n";
    assert!(hub.screen(ben).ends_with(stopped));
    hub.wait(5.0);
    hub.log_in("ann");
    assert_eq!(hub.screen(ben), "BACK X\nSTATUS X ms=60000 left=60000,60000 rated=yes\n");
}

#[test]
fn a_line_that_is_not_understood_during_a_game_is_answered_with_how_to_move() {
    let (mut hub, [id]) = guests();
    hub.send(id, "a1");
    assert!(hub.last(id, "ERR unknown-command").ends_with("HELP lists the commands."));

    hub.send(id, "SOLO strict opening=0,0");
    for line in ["a1", "b 2", "top left", "Bottom right", "center", "o", "no", "play 1 1", "x 1 1"]
    {
        hub.read(id);
        hub.send(id, line);
        let lines = hub.read(id);
        let [answer] = &lines[..] else { panic!("{line} got {lines:?}") };
        assert!(
            answer.starts_with("ERR ") && !answer.contains("pool") && !answer.contains("ENTER"),
            "{answer}"
        );
        assert!(
            answer.ends_with("To move, type two numbers, a row and a column, such as 0 1."),
            "{answer}"
        );
    }

    hub.send(id, "RESIGN\nyes please");
    assert!(hub.last(id, "ERR unknown-command").contains("Type y to play again"));
}

#[test]
fn the_first_prompt_of_ultimate_says_how_to_hide_the_legal_moves() {
    let (mut hub, [mixed, human]) = guests();
    hub.send(mixed, "SOLO");
    assert!(!hub.screen(mixed).contains("legal moves"));
    hub.send(mixed, "RESIGN\nSOLO ultimate");
    assert_has(&hub.screen(mixed), &["Type MODE human to hide the long line of legal moves."]);
    hub.send(mixed, "4 4");
    assert!(!hub.screen(mixed).contains("MODE human"));

    hub.send(human, "MODE human\nSOLO ultimate");
    assert!(!hub.screen(human).contains("legal"));
}
