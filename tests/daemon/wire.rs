//! Bytes on the wire: what clients send, and what they and their users are shown.

use noughts::client::{Client, ClientError};
use noughts::protocol::{ErrorCode, Event};

use crate::support::{Daemon, Wire};

fn answers(text: &str) -> Vec<&str> {
    let answers = text.lines().filter(|line| line.starts_with("OK ") || line.starts_with("ERR "));
    answers.map(|line| line.split(' ').nth(1).unwrap()).collect()
}

#[test]
fn a_piped_script_is_answered_in_full_whatever_its_line_ends() {
    let daemon = Daemon::start("");
    for end in ["\n", "\r\n", "\r\0", "\r", "\r\0\r\n"] {
        let text = daemon
            .dial()
            .pipe(["\u{feff}solo", "", "# note", "1", "4", "0,1", "move 1  1", "3"].join(end));
        assert_eq!(answers(&text), ["SOLO", "MOVE", "MOVE", "MOVE", "MOVE", "MOVE"]);
        assert!(text.contains("RESULT X line you=none"));
        assert!(
            text.ends_with(if end == "\n" { "\nBYE quit\n" } else { "\nBYE quit\r\n" }),
            "{text:?}"
        );
    }
}

#[test]
fn a_piped_script_plays_a_house_bot_that_thinks_on_another_thread() {
    let text =
        Daemon::start("").dial().pipe("BOT perfect size=4 k=3 side=O\n1\n4\n13\n16\n2\n3\n5\n");
    assert!(text.contains("RESULT X line you=loss") && !text.contains("not-your-turn"), "{text}");
}

#[test]
fn mixed_mode_draws_each_move_on_half_a_screen() {
    let daemon = Daemon::start("");
    let [mut x, mut o] = daemon.pair("");
    x.ask("5");
    o.ask("1");
    let text = x.pipe("");
    let turn = "MOVED O 0 0\nBOARD O--/-X-/---\n#\r\n#   0 1 2\r\n# 0[O]- -     O | 2 | 3\r\n\
                # 1 - X -     4 | X | 6\r\n# 2 - - -     7 | 8 | 9\r\n#\r\nTURN X ms=120000\n\
                # Your move, X. Type a row and a column (e.g. 0 1) or a number (e.g. 2).\r\n";
    let (waiting, _) = text.split_once(turn).expect(&text);
    assert!(waiting.contains("4 | X | 6") && waiting.lines().count() <= 10, "{waiting}");
    assert!(text.lines().all(|line| line.len() < 80));
}

#[test]
fn each_mode_sends_its_own_kind_of_line() {
    let daemon = Daemon::start("");
    let in_mode = |mode: &str| {
        let text = daemon
            .dial()
            .pipe(format!("MODE {mode}\nHELP\nSTYLE numbers\nSOLO\n5\n5\nSTATS\nRESIGN\nRESULT\n"));
        text.splitn(3, '\n').last().unwrap().to_owned()
    };
    let bot = in_mode("bot");
    assert!(bot.starts_with("OK MODE") && !bot.contains(['#', '\r']), "{bot}");
    let human = in_mode("human");
    assert!(
        human.contains("\n 4 |[X]| 6\r\n --+---+--") && human.contains("1 1 holds X"),
        "{human}"
    );
    assert_eq!(human.matches("X wins! O resigned.").count(), 2);
    assert!(
        ["#", "OK ", "ERR ", "TURN ", "MOVED ", "BYE "]
            .iter()
            .all(|start| !human.contains(&format!("\n{start}")))
    );
    assert_eq!(human.matches('\n').count(), human.matches("\r\n").count());
}

#[test]
fn somebody_waiting_alone_is_told_what_they_can_do() {
    let text = Daemon::start("").client().pipe("PLAY\n");
    let (_, advice) = text.split_once("WAITING").unwrap();
    assert!(advice.contains("BOT") && advice.contains("second terminal"));
}

#[test]
fn telnets_ctrl_c_gets_its_timing_mark_before_any_text() {
    let daemon = Daemon::start("");
    let mut telnet = daemon.client();
    telnet.exchange("PING", &["OK PING"]);
    telnet.write(b"\xff\xed\xff\xfd\x06\xff\xf4\xff\xfd\x06");
    assert_eq!(telnet.rest(), b"\xff\xfc\x06\xff\xfc\x06OK QUIT\r\nBYE quit\r\n");

    let mut without_mark = daemon.client();
    without_mark.write(b"\xff\xf4");
    assert!(without_mark.rest().ends_with(b"BYE quit\r\n"));
}

#[test]
fn plink_is_refused_its_options_and_heard_to_the_end() {
    let daemon = Daemon::start("");
    let mut plink = daemon.client();
    plink.exchange("PING", &["OK PING"]);
    plink.write(b"\xff\xfb\x1f\xff\xfd\x01PING a\n\xff\xec");
    assert_eq!(plink.rest(), b"\xff\xfe\x1f\xff\xfc\x01OK PING a\r\nOK QUIT\r\nBYE quit\r\n");
}

#[test]
fn nothing_in_an_http_request_runs() {
    let daemon = Daemon::start("");
    for path in ["".into(), "a".repeat(2000)] {
        let text = daemon
            .dial()
            .pipe(format!("POST /{path} HTTP/1.1\r\nHost: localhost\r\n\r\nSOLO\r\nMOVE 1 1\r\n"));
        assert!(
            answers(&text).is_empty() && text.lines().last() == Some("BYE wrong-protocol"),
            "{text}"
        );
    }
}

#[test]
fn bad_lines_cost_one_error_each() {
    let script = [&[b'A'; 1_000_000][..], b"\nPING\nS\0O\0L\0O\0\r\0\n\0\n\xc3"].concat();
    let text = Daemon::start("").dial().pipe(script);
    assert_eq!(answers(&text), ["too-long", "PING", "encoding", "encoding", "encoding"]);
    assert!(text.contains("UTF-8"));
}

#[test]
fn a_thousand_helps_are_all_answered() {
    let text = Daemon::start("").dial().pipe("HELP\n".repeat(1000));
    assert_eq!(answers(&text), ["HELP"; 1000]);
}

#[test]
fn the_goodbye_survives_unread_input() {
    let daemon = Daemon::start("");
    for _ in 0..10 {
        let text = daemon.dial().pipe("QUIT\n".to_owned() + &"PING\n".repeat(2000));
        assert!(text.ends_with("OK QUIT\nBYE quit\n"));
    }
}

#[test]
fn half_a_line_outlasts_an_event() {
    let daemon = Daemon::start("");
    let [mut x, mut o] = daemon.pair("");
    o.write("MOVE 0");
    x.ask("5");
    o.until("TURN");
    o.exchange(" 2", &["OK MOVE", "MOVED O 0 2"]);
}

#[test]
fn a_line_end_written_apart_completes_the_line() {
    let daemon = Daemon::start("");
    let mut wire = daemon.client();
    wire.stream().set_nodelay(false).unwrap();
    for _ in 0..20 {
        wire.write("PING");
        wire.exchange("", &["OK PING"]);
    }
}

#[test]
fn the_real_clock_pairs_and_times_out() {
    let daemon = Daemon::start("--pair-delay 0.05 --turn-time 0.05");
    for mut wire in [daemon.dial(), daemon.dial()] {
        assert!(wire.until("RESULT").starts_with("RESULT O timeout"));
    }
}

#[test]
fn counts_return_to_where_they_began() {
    let daemon = Daemon::start("");
    let mut players = daemon.pair("");
    assert_eq!([daemon.count("connections"), daemon.count("playing")], [3, 1]);
    Wire::play_to_a_win(&mut players);
    for wire in players.iter_mut() {
        wire.pipe("AGAIN\n");
    }
    let counts =
        ["connections", "waiting", "playing", "finished", "moves"].map(|key| daemon.count(key));
    assert_eq!(counts, [1, 0, 0, 1, 5]);
}

#[tokio::test]
async fn the_client_keeps_events_that_come_before_an_answer() {
    let daemon = Daemon::start("");
    let mut client = Client::connect(daemon.address).await.unwrap();
    client.request(&"SOLO".parse().unwrap()).await.unwrap();
    let refused = client.request(&"MOVE 0".parse().unwrap()).await;
    assert!(
        matches!(refused, Err(ClientError::Refused(refusal)) if refusal.code == ErrorCode::OutOfRange)
    );
    assert!(matches!(client.next_event().await, Ok(Event::Start(_))));
    assert_eq!(client.next_line().await.unwrap(), "BOARD ---/---/---");
}

#[test]
fn telnets_synch_spoils_no_line_wherever_its_urgent_byte_falls() {
    let daemon = Daemon::start("");
    for (urgent, rest) in [(&b"\xff"[..], &b"\xf2"[..]), (b"\xff\xf2", b"")] {
        let mut wire = daemon.client();
        // All of it has arrived by the time that any is read.
        daemon.process.signal(rustix::process::Signal::STOP);
        wire.write("PING before\r\n");
        socket2::SockRef::from(wire.stream()).send_out_of_band(urgent).unwrap();
        wire.write([rest, b"PING after\r\n"].concat());
        daemon.process.signal(rustix::process::Signal::CONT);
        wire.expect(&["OK PING before", "OK PING after"]);
    }
}

#[test]
fn prose_keeps_the_signs_in_a_name() {
    let text = Daemon::start("").dial().pipe("MODE human\nHOST my_cup\nSTANDINGS my_cup\nSTATS\n");
    assert!(text.contains("my_cup, state: open") && text.contains("log dropped: 0"), "{text}");
}
