//! What a host can see and do: `TOURNAMENTS`, `REMOVE`, the statuses, and `accounts`.

use super::coming_back::resume_line;
use super::harness::{Harness, accounts, assert_has, guests};
use super::tournaments::{NAMES, among_accounts, hosted, run_bots, standings};
use crate::hub::ids::ConnectionId;

fn ask(harness: &mut Harness, id: ConnectionId, line: &str) -> String {
    harness.read(id);
    harness.send(id, line);
    harness.read(id).join("\n")
}

#[test]
fn a_private_tournament_is_listed_only_to_its_host_and_its_entrants() {
    let (mut harness, [host, ann, ben]) = guests();
    harness.send(host, "HOST open swiss size=4\nHOST hidden room=den\nHOST gone\nEND gone");
    harness.send(ann, "ENTER hidden");
    let open = "TOURNAMENT open kind=swiss state=open entrants=0 id=0 size=4x4 k=4 rules=standard";
    assert_eq!(ask(&mut harness, ben, "TOURNAMENTS"), format!("{open}\nOK TOURNAMENTS"));
    assert_has(&ask(&mut harness, ann, "TOURNAMENTS"), &["hidden kind=round-robin", "entered=yes"]);
    assert_eq!(ask(&mut harness, host, "TOURNAMENTS").matches("host=yes").count(), 2);
}

#[test]
fn only_the_host_removes_an_entrant_who_loses_what_is_left_and_is_told() {
    let (mut harness, [ann, ben, cy]) = among_accounts("");
    harness.send(ann, "RESIGN\nAGAIN");
    assert_has(&ask(&mut harness, ben, "REMOVE cup cy"), &["ERR denied"]);
    assert_has(&ask(&mut harness, ann, "REMOVE cup dan"), &["ERR not-found"]);
    assert_has(&ask(&mut harness, ann, "REMOVE cup CY"), &["OK REMOVE", "RESULT"]);
    assert_has(
        &harness.read(cy).join("\n"),
        &["resign you=loss", "FINISHED cup place=0 removed=yes"],
    );
    assert_has(&ask(&mut harness, cy, "AGAIN"), &["ERR denied"]);
    assert_has(&ask(&mut harness, ann, "REMOVE cup cy"), &["ERR not-found"]);

    let mut harness = harness.restarted();
    let bots = NAMES.map(|name| harness.log_in(name));
    assert_eq!(run_bots(&mut harness, &bots, usize::MAX)[2], "");
    assert_has(&standings(&mut harness)[2], &["cy points=0 games=4", "resign:4"]);
}

#[test]
fn removing_somebody_who_has_gone_ends_the_wait_for_them() {
    let (mut harness, [host, ann, ben, cy]) = guests();
    resume_line(&mut harness, ben);
    harness.send(host, "HOST cup wait=600");
    harness.send_all(&[ann, ben, cy], "ENTER cup");
    harness.send(host, "REMOVE cup guest-4\nBEGIN cup");
    harness.last(cy, "FINISHED cup place=0 removed=yes");
    harness.send(ben, "RESIGN");
    harness.lose_link(ben);
    harness.send(host, "REMOVE cup guest-3");
    harness.last(ann, "FINISHED cup place=1");
}

#[test]
fn a_guest_with_a_token_is_the_host_for_as_long_as_the_tournament_lasts() {
    let (mut harness, [host, ann, ben]) = guests();
    let resume = resume_line(&mut harness, host);
    harness.send(host, "HOST cup players=2 turn=9000");
    harness.send_all(&[ann, ben], "ENTER cup");
    harness.lose_link(host);
    for _ in 0..8 {
        harness.wait(1000.0);
    }
    let back = harness.newcomer(&format!("{resume}\nEND cup"));
    harness.expect(back, &["OK RESUME", "OK END"]);
    assert_has(&standings(&mut harness)[2], &["state=abandoned", "cause=ended"]);
}

#[test]
fn the_standings_tell_what_each_entrant_does_and_what_the_asker_waits_for() {
    let (mut harness, [ann, ben, cy, dan]) = hosted(Harness::new(), "knockout games=1");
    harness.send(dan, "RESIGN");
    let table = ask(&mut harness, ann, "STANDINGS cup");
    assert_has(
        &table,
        &["wait=30 you=guest-2 waiting=round next=guest-3,guest-4", "status=idle", "status=done"],
    );
    assert_eq!(table.matches("status=playing").count(), 2);
    assert_has(&ask(&mut harness, dan, "STANDINGS cup"), &["waiting=end"]);

    resume_line(&mut harness, ann);
    harness.lose_link(ann);
    harness.send(cy, "WITHDRAW cup");
    let table = ask(&mut harness, ben, "AGAIN\nSTANDINGS cup");
    assert_has(
        &table,
        &["waiting=game next=guest-2", "status=away", "status=ready", "status=left"],
    );
}

#[test]
fn a_tournament_for_accounts_refuses_guests_and_any_other_says_why_it_was_abandoned() {
    let (mut harness, [ann]) = accounts(["ann"]);
    let [guest, other] = harness.greeted();
    harness.exchange(guest, "HOST club accounts", &["ERR denied"]);
    harness.exchange(ann, "HOST club swiss accounts", &["OK HOST"]);
    harness.exchange(guest, "ENTER club\nHOST cup players=2", &["ERR denied", "OK HOST"]);
    harness.send_all(&[guest, other], "ENTER cup");

    let mut harness = harness.restarted();
    harness.wait(0.0);
    assert_has(&standings(&mut harness)[2], &["state=abandoned", "cause=restart"]);
    let [guest] = harness.greeted();
    assert_has(&ask(&mut harness, guest, "TOURNAMENTS"), &["club kind=swiss", "accounts=yes"]);
    harness.wait(3600.0);
    let late = harness.newcomer("STANDINGS club");
    assert_has(&harness.last(late, "OK STANDINGS"), &["cause=expired"]);
}
