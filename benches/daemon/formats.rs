//! How well each format ranks, what pairing costs other players, and what shards save.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use noughts_core::model::{Ending, FormatPlan, Reason, ScheduledPlan, Verdict};
use noughts_core::rules::Mark;
use noughts_core::tournament::{Crosstable, Fate, Fixture, Schedule, format_of};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tempfile::TempDir;

use crate::crowd::Crowd;
use crate::process::{Server, noughts};
use crate::{median, quantile};

const TRIALS: u64 = 1000;
const ELO_RANGE: f64 = 800.0;

/// Simulated players are spread evenly over the range, and listed in random order. They never draw.
pub fn rank_correlation() {
    let swiss = |rounds| FormatPlan::Swiss { rounds: Some(rounds) };
    for (players, format, games) in [
        (40, FormatPlan::RoundRobin, 4),
        (40, swiss(8), 4),
        (41, swiss(8), 4),
        (40, swiss(8), 2),
        (40, FormatPlan::Knockout, 4),
    ] {
        let plan = ScheduledPlan::new(format, games);
        let correlations: Vec<_> =
            (0..TRIALS).map(|seed| simulate(plan, players, seed).0).collect();
        println!(
            "{players} players, {format:?}, {games} games a pairing, {} games: median {:.3}, 5th percentile {:.3}",
            plan.expected_games(players),
            median(correlations.clone()),
            quantile(correlations, 0.05)
        );
    }
    for rounds in [10, 200] {
        let (_, slowest) = simulate(ScheduledPlan::new(swiss(rounds), 2), 200, 0);
        println!("200 players, {rounds} rounds: the slowest round is paired in {slowest:.1?}");
    }
}

/// Spearman's correlation of the places with the true order, and the longest time taken by a stage.
fn simulate(plan: ScheduledPlan, players: usize, seed: u64) -> (f64, Duration) {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut true_ranks = Vec::from_iter((0..players).map(|rank| rank as f64));
    true_ranks.shuffle(&mut rng);
    let mut play = |fixture: Fixture| {
        let lead =
            (true_ranks[fixture.o] - true_ranks[fixture.x]) * ELO_RANGE / (players - 1) as f64;
        let does_x_win = rng.random_bool(1.0 / (1.0 + 10_f64.powf(-lead / 400.0)));
        let verdict = Verdict::Won(if does_x_win { Mark::X } else { Mark::O });
        Fate::Played(fixture.entrants(), Ending { verdict, reason: Reason::Line })
    };

    let names = (0..players).map(|number| format!("p{number}").parse().unwrap());
    let (format, mut results) = (format_of(plan), Crosstable::new(names.collect()));
    let mut schedule = Schedule::replay(plan, &mut results, &[], &mut play);
    let mut slowest = Duration::ZERO;
    while schedule.needs_stage(&results) {
        let began = Instant::now();
        let stage = format.next_stage(&results, &[]);
        slowest = slowest.max(began.elapsed());
        schedule.add_stage(stage, &mut results, &mut play);
    }

    // Players who share a place have the mean of the ranks that they fill.
    let (standings, mean) = (format.standings(&results), (players - 1) as f64 / 2.0);
    let (mut product, mut found_spread, mut true_spread) = (0.0, 0.0, 0.0);
    for (player, standing) in &standings {
        let level = standings.iter().filter(|(_, other)| other.place == standing.place).count();
        let found = (standing.place - 1) as f64 + (level - 1) as f64 / 2.0 - mean;
        let truth = true_ranks[*player] - mean;
        product += found * truth;
        found_spread += found * found;
        true_spread += truth * truth;
    }
    (product / (found_spread * true_spread).sqrt(), slowest)
}

/// The round robin has as many players and no pairing to do, so it shows what their games alone cost.
pub fn beside_a_swiss_of_200() {
    for options in ["games=5", "swiss rounds=200 games=1"] {
        let server = Server::daemon("");
        let (mut host, mut player) = (server.connect(), server.connect());
        host.ask(&format!("HOST cup {options}"), "OK HOST");
        let mut crowd = Crowd::gather(server.address, 200, |_| "ENTER cup".into());
        crowd.play_for(0.3);
        host.ask("BEGIN cup", "OK BEGIN");
        let mut times = Vec::new();
        std::thread::scope(|scope| {
            let playing = scope.spawn(|| crowd.play_for(10.0));
            while !playing.is_finished() {
                player.ask("LEAVE\nSOLO size=26 k=26", "TURN");
                for cell in 1..=100 {
                    std::thread::sleep(Duration::from_micros(500));
                    times.push(player.time(&cell.to_string(), "OK MOVE", 1) / 1e3);
                }
            }
        });
        println!(
            "{}\n  another game's move takes {:.2} ms, p99 {:.2} ms, at most {:.2} ms",
            host.ask("STANDINGS cup", "OK STANDINGS"),
            median(times.clone()),
            quantile(times.clone(), 0.99),
            times.iter().copied().fold(0.0, f64::max)
        );
    }
}

/// A bot that sleeps before each move, and then takes the first free cell.
const SLEEPER: &str = r#"while read -r word rest; do case $word in
  BOARD) taken=$(printf %s "${rest%%-*}" | tr -d /);;
  TURN) sleep 0.1; echo "MOVE $((${#taken} + 1))";;
esac; done"#;

pub fn eight_shards() {
    let folder = TempDir::new().unwrap();
    let tournament = |flags: &str| {
        let mut command: Command = noughts(&format!("tournament --concurrency 2 {flags}"));
        let bot = |number| format!("--bot=b{number}=sh -c {}", shell_words::quote(SLEEPER));
        command
            .args((0..8).map(bot))
            .current_dir(&folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    let seconds = |began: Instant| began.elapsed().as_secs_f64();

    let began = Instant::now();
    assert!(tournament("--out whole").status().unwrap().success());
    let whole = seconds(began);

    let began = Instant::now();
    let shard = |number| tournament(&format!("--out split --shard {number}/8")).spawn().unwrap();
    for mut shard in Vec::from_iter((1..=8).map(shard)) {
        assert!(shard.wait().unwrap().success());
    }
    assert!(tournament("--out split --resume").status().unwrap().success());
    let split = seconds(began);
    println!(
        "one run {whole:.1} s; 8 shards and their gathering {split:.1} s; {:.1} times sooner",
        whole / split
    );
}
