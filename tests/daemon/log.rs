//! What the log tells of one client, and what it never tells.

use serde_json::Value;

use crate::support::{Daemon, Wire, field};

fn lines_of(daemon: &mut Daemon) -> Vec<Value> {
    daemon.stop().stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A line's message, and the values of whichever of these `keys` it has.
fn in_short(line: &Value, keys: &[&str]) -> String {
    let values = ["message"].iter().chain(keys).filter_map(|&key| line[key].as_str());
    values.collect::<Vec<_>>().join(" ")
}

#[test]
fn at_debug_one_number_tells_a_connections_story() {
    let mut daemon = Daemon::start("--log debug --log-format json");
    let (_other, login) = daemon.account("ann");
    let mut wire = daemon.client();
    let address = wire.stream().local_addr().unwrap().to_string();
    wire.pipe(format!("LOGIN ben wrong\nENTER cup\n{login}\nSOLO\n5\n5\nQUIT\n"));

    let lines = lines_of(&mut daemon);
    let number = &lines.iter().find(|line| line["address"] == address).unwrap()["conn"];
    let story = lines.iter().filter(|line| line["conn"] == *number);
    let keys = ["name", "command", "code", "account", "reason"];
    assert_eq!(
        story.map(|line| in_short(line, &keys)).collect::<Vec<_>>(),
        [
            "connected guest-2",
            "refused guest-2 LOGIN denied",
            "login failed LOGIN ben",
            "refused guest-2 ENTER not-found",
            "logged in ann",
            "game started ann",
            "refused ann MOVE occupied",
            "game ended ann resign",
            "closed ann quit",
        ]
    );
}

#[test]
fn at_trace_every_line_is_there_and_no_key_or_token() {
    let mut daemon = Daemon::start("--log trace --log-format json");
    let mut wire = daemon.client();
    let token = wire.ask("TOKEN").replace("OK TOKEN ", "");
    let key = field(&wire.ask("REGISTER ann"), "key");
    let slips = [
        "LOGIN ann {}",
        "login {} ann",
        "LOGNI ann {}",
        "{}",
        "RESUME {}",
        "PING {}",
        "ENTER {}",
        "HOST {}",
    ];
    for secret in [&key, &token] {
        for slip in slips {
            wire.ask(&slip.replace("{}", secret));
        }
    }
    daemon.client().pipe(format!("NAME {key}\nSOLO\n5\n"));
    wire.pipe("ping  é\r\n");

    let lines = lines_of(&mut daemon);
    let text = Value::from(lines.clone()).to_string();
    assert!([key, token].iter().all(|secret| !text.contains(&secret[..12])), "{text}");
    let traced: Vec<_> = lines.iter().map(|line| in_short(line, &["line"])).collect();
    assert!(lines.iter().any(|line| line["reason"] == "end-of-input"));
    for line in [
        "sent HELLO noughts 1 guest-1",
        "received LOGIN ann [secret]",
        "received ping  é",
        "sent OK PING é",
    ] {
        assert!(traced.contains(&line.into()), "{line} is not in {traced:#?}");
    }
}

#[test]
fn at_info_failed_logins_and_drops_are_there_at_a_bounded_rate() {
    let mut daemon = Daemon::start("--log-format json");
    let began = std::time::Instant::now();
    Wire::pipe(&mut daemon.client(), "PING\nQUIT\n");
    for _ in 0..100 {
        daemon.client().exchange("LOGIN ann wrong", &["ERR denied"]);
        daemon.client().exchange("GET / HTTP/1.1", &["BYE wrong-protocol"]);
    }

    let most = 20 * (1 + began.elapsed().as_secs() as usize / 10);
    let lines = lines_of(&mut daemon);
    let of_clients: Vec<_> = lines.iter().filter(|line| line["address"].is_string()).collect();
    let count = |wanted: &str| {
        of_clients.iter().filter(|line| in_short(line, &["account", "reason"]) == wanted).count()
    };
    let counts = ["login failed ann", "closed wrong-protocol"].map(count);
    assert!(counts.iter().all(|count| (20..=most).contains(count)), "{counts:?}");
    assert_eq!(of_clients.len(), counts[0] + counts[1]);
}
