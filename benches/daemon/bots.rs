//! The solver, and tournaments and grading of programs.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::process::{Server, noughts};

/// Every hint starts from an empty table.
pub fn slowest_proofs() {
    let server = Server::start(&mut Server::command(""));
    let mut asker = server.connect();
    for sizes in [&[(3, 3), (3, 4), (3, 5), (4, 4)][..], &[(3, 6), (4, 5)]] {
        let mut slowest = (0.0, String::new());
        for &(rows, cols) in sizes {
            let corner =
                (0..2).flat_map(|row| (0..3).map(move |col| format!("opening={row},{col}")));
            for opening in corner.chain([String::new()]) {
                for (k, rules) in
                    (3..=cols).flat_map(|k| ["standard", "exact", "misere"].map(|rules| (k, rules)))
                {
                    let game = format!("size={rows}x{cols} k={k} rules={rules} {opening}");
                    asker.ask(&format!("LEAVE\nSOLO {game}"), "TURN");
                    let millis = asker.time("HINT", "OK HINT", 1) / 1e3;
                    slowest = if millis > slowest.0 { (millis, game) } else { slowest };
                }
            }
        }
        println!("{:.0} ms, on {}", slowest.0, slowest.1);
    }
}

fn tournament(bots: usize, flags: &str) {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/stdio_bot.py");
    let mut command = noughts(&format!("tournament --json {flags}"));
    command.args((0..bots).map(|number| format!("--bot=bot{number}=python3 '{program}'")));
    let began = Instant::now();
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let forfeits = report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|row| row["forfeits"].as_object().unwrap().values());
    let (seconds, forfeits) =
        (began.elapsed().as_secs_f64(), forfeits.flat_map(Value::as_u64).sum::<u64>());
    println!(
        "{bots} Python bots, {flags}: {} games in {seconds:.1} s, {forfeits} forfeited",
        report["games_decided"]
    );
}

/// How many times sooner a match ends at this concurrency than at 1, when each move does `work`.
fn speed_up(work: &str, games: usize, concurrency: usize) -> f64 {
    let program = format!(
        "import sys, time\nfor line in sys.stdin:\n \
         if line.startswith('BOARD'): cells = line.split()[1].replace('/', '')\n \
         if line.startswith('TURN'): {work}; print('MOVE', cells.index('-') + 1, flush=True)"
    );
    let side = shell_words::join(["python3", "-c", &program]);
    let [alone, together] = [1, concurrency].map(|concurrency| {
        let mut command = noughts(&format!("match --games {games} --concurrency {concurrency}"));
        let began = Instant::now();
        assert!(command.args([&side, &side]).output().unwrap().status.success());
        began.elapsed().as_secs_f64()
    });
    alone / together
}

pub fn matches() {
    println!(
        "bots that sleep, 8 games at once: {:.1} times sooner",
        speed_up("time.sleep(0.02)", 1200, 8)
    );
    println!(
        "bots that compute, 2 games at once: {:.1} times sooner",
        speed_up("sum(range(500_000))", 300, 2)
    );
}

pub fn tournaments() {
    tournament(30, "--games 2");
    tournament(5, "--games 2000 --turn 0.1");
}

/// The seconds and the peak memory in KiB that it takes to grade this many Python bots.
fn grade(students: usize) -> (f64, u64) {
    let directory = tempfile::tempdir().unwrap();
    let terms = "[grading]\ngames = 20\nmarks = { \"random>=40%\" = 60, \"easy>=50%\" = 40 }";
    fs::write(directory.path().join("noughts.toml"), terms).unwrap();
    fs::create_dir(directory.path().join("class")).unwrap();
    for number in 0..students {
        let bot = format!("{}# {number}\n", include_str!("../../examples/stdio_bot.py"));
        fs::write(directory.path().join(format!("class/student{number}.py")), bot).unwrap();
    }

    let mut command = noughts("grade class --out results");
    command.current_dir(&directory).stdout(Stdio::null()).stderr(Stdio::null());
    let (began, mut child, mut peak) = (Instant::now(), command.spawn().unwrap(), 0);
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.map_or(peak, |line| line.trim_end_matches("kB").trim().parse().unwrap());
        std::thread::sleep(Duration::from_millis(20));
    }
    let seconds = began.elapsed().as_secs_f64();
    let mut marks = csv::Reader::from_path(directory.path().join("results/marks.csv")).unwrap();
    assert_eq!(
        marks.records().filter(|row| !row.as_ref().unwrap()[3].is_empty()).count(),
        students
    );
    (seconds, peak)
}

pub fn grading() {
    let [(few, few_kib), (many, many_kib)] = [30, 300].map(grade);
    println!("30 bots: {few:.1} s, {few_kib} KiB. 300 bots: {many:.1} s, {many_kib} KiB");
    let memory = many_kib as f64 / few_kib as f64;
    println!("{:.1} times the time, and {memory:.2} times the memory", many / few);
}
