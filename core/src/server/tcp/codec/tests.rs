use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::protocol::MAX_LINE_BYTES;

fn decode_packets<'a>(packets: impl IntoIterator<Item = &'a [u8]>) -> Vec<Frame> {
    let (mut decoder, mut buffer, mut frames) =
        (RequestDecoder::default(), BytesMut::new(), vec![]);
    for packet in packets {
        buffer.extend_from_slice(packet);
        frames.extend(std::iter::from_fn(|| decoder.decode(&mut buffer).unwrap()));
        assert!(buffer.is_empty() && decoder.editor.line().len() <= MAX_LINE_BYTES + 2);
    }
    frames.extend(std::iter::from_fn(|| decoder.decode_eof(&mut buffer).unwrap()));
    frames.retain(|frame| *frame != Frame::Unanswered);
    frames
}

/// What the bytes mean, whole and one at a time, in short words.
fn meaning(bytes: &[u8]) -> String {
    let frames = decode_packets([bytes]);
    assert_eq!(frames, decode_packets(bytes.chunks(1)));
    let describe = |frame: &Frame| match frame {
        Frame::Request(Request::Command(command)) => Some(command.to_string()),
        Frame::Request(Request::Malformed(_, refusal)) => Some(refusal.code.to_string()),
        Frame::TelnetReply([_, verb, option]) => Some(format!("{verb:02x}{option:02x}")),
        Frame::WantsCrlf => None,
        other => Some(format!("{other:?}")),
    };
    frames.iter().filter_map(describe).collect::<Vec<_>>().join("|")
}

#[test]
fn every_line_end_ends_one_line() {
    for end in ["\n", "\r\n", "\r\0", "\r", "\r\0\r\n"] {
        assert_eq!(
            meaning(format!("PING a{end}{end}# note{end}PING b").as_bytes()),
            "PING a|PING b"
        );
    }
}

#[test]
fn a_cr_or_a_telnet_command_asks_for_crlf_first() {
    assert_eq!(decode_packets([&b"PING\r\n"[..]])[0], Frame::WantsCrlf);
    assert_eq!(decode_packets([&b"\xff\xf1PING\n"[..]])[0], Frame::WantsCrlf);
    assert!(!decode_packets([&b"PING\n\xff\n"[..]]).contains(&Frame::WantsCrlf));
}

#[test]
fn keys_edit_the_line() {
    assert_eq!(meaning(b"\x08PINX\x08G ab\x7f\n"), "PING a");
    assert_eq!(meaning(b"junk\x15PING \xc2\xa3\x08z\n"), "PING z");
    assert_eq!(meaning(b"PING a\xa3\x08\n"), "PING a");
    assert_eq!(meaning(b"PI\x1b[A\x1bOD\x1b[1;5C\x1b[200~NG\x1b\nPING b\n"), "PING|PING b");
    assert_eq!(meaning(b"junk\xff\xf8PINGS\xff\xf7\n"), "PING");
    assert_eq!(meaning("\u{feff}PING\n\u{feff}# note\n".as_bytes()), "PING");
}

#[test]
fn plinks_options_are_refused_and_its_first_command_is_intact() {
    let opening =
        b"\xff\xfb\x1f\xff\xfb\x20\xff\xfb\x18\xff\xfb\x27\xff\xfd\x01\xff\xfb\x03\xff\xfd\x03";
    assert_eq!(
        meaning(&[opening, &b"PING\n"[..]].concat()),
        "fe1f|fe20|fe18|fe27|fc01|fe03|fc03|PING"
    );
    assert_eq!(meaning(b"\xff\xfc\x01\xff\xfe\x03PING\n"), "PING");
}

#[test]
fn a_subnegotiation_is_dropped_and_bounded() {
    assert_eq!(meaning(b"PI\xff\xfa\x1f\x00\n\xff\xff\xf0\xff\xf0NG\n"), "PING");
    assert_eq!(meaning(&[&b"\xff\xfa"[..], &[b'a'; 600], b"\nPING\n"].concat()), "encoding|PING");
}

#[test]
fn control_keys_quit_and_timing_marks_are_answered() {
    assert_eq!(meaning(b"MOVE 1\x03"), "QUIT");
    assert_eq!(meaning(b"\x04"), "QUIT");
    assert_eq!(meaning(b"PING\xff\xec"), "PING|QUIT");
    assert_eq!(meaning(b"\xff\xec"), "QUIT");
    assert_eq!(meaning(b"\xff\xf4\xff\xfd\x06"), "Interrupt|fc06");
    assert_eq!(meaning(b"\xff\xed\xff\xfd\x06\xff\xf3\xff\xfd\x06"), "fc06|fc06");
}

#[test]
fn the_limit_is_512_bytes_besides_the_line_end_and_a_bom() {
    let padded = |length: usize| format!("{:length$}", "PING");
    assert_eq!(meaning(format!("\u{feff}{}\u{feff}\r\n", padded(512)).as_bytes()), "PING");
    assert_eq!(meaning(format!("{}\nPING b\n", padded(513)).as_bytes()), "too-long|PING b");
    assert_eq!(meaning(&[b'A'; 100_000]), "too-long");
}

#[test]
fn what_is_not_utf8_text_costs_one_error_a_line() {
    assert_eq!(
        meaning(b"\xc3\x28\nPI\x01NG\n\xff\nPING\n\xc3"),
        "encoding|encoding|encoding|PING|encoding"
    );
    assert_eq!(meaning(b"PING\xff"), "encoding");
    assert_eq!(meaning(b"\r\xff\n"), "encoding");
    let utf16: Vec<u8> =
        "\u{feff}SOLO\r\n5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(meaning(&utf16).split('|').all(|word| word == "encoding"));
}

#[test]
fn only_a_first_line_can_be_http() {
    assert_eq!(meaning(b"POST / HTTP/1.1\r\n"), "Request(Http)");
    assert_eq!(meaning(b"PING\nGET / HTTP/1.1\n"), "PING|unknown-command");
}

fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let known: Vec<&[u8]> = vec![
        b"\n",
        b"\r",
        b"\0",
        b"\xff",
        b"\xff\xfa",
        b"\xff\xf0",
        b"\xff\xfd",
        b"\xff\xec",
        b"\x1b[",
        b"\x08",
        b"\xef\xbb",
        b"\xbf",
        b"MOVE 1 1",
        b"PLAY size=",
        b"GET / ",
        &[b' '; 255],
    ];
    prop_oneof![3 => proptest::sample::select(known).prop_map(<[u8]>::to_vec), 1 => any::<[u8; 2]>().prop_map(Vec::from)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn how_bytes_are_cut_never_matters(
        fragments in proptest::collection::vec(fragment(), 0..40),
        packet_size in 1..20usize,
    ) {
        let bytes = fragments.concat();
        let whole = decode_packets([&bytes[..]]);
        prop_assert_eq!(&whole, &decode_packets(bytes.chunks(packet_size)));
        prop_assert_eq!(&whole, &decode_packets(fragments.iter().map(Vec::as_slice)));
    }
}
