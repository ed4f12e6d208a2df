//! The figures of `docs/reference/performance.md`. `cargo bench` gives all, and `cargo bench -- cpu` one.
//!
//! Linux, two cores: a server is pinned to the first and its clients to the second.

mod baseline;
mod bots;
mod company;
mod crowd;
mod estimates;
mod flood_table;
mod flooder;
mod floods;
mod formats;
mod process;
mod records;
mod site_floods;
mod speed;
mod way_in;

const BENCHMARKS: &[(&str, fn())] = &[
    ("cpu", speed::cpu_beside_the_baseline),
    ("memory", speed::memory_a_connection),
    ("rooms", speed::joining_among_many_rooms),
    ("soak", speed::memory_over_a_million_games),
    ("durable", records::durable_results),
    ("stored", records::with_a_million_games_stored),
    ("searches", company::beside_200_thinking_bots),
    ("floods", floods::of_every_command),
    ("queues", floods::of_shared_queues),
    ("site", site_floods::of_one_client),
    ("watchers", company::under_1000_watchers),
    ("pages", company::with_200_pages_open),
    ("solver", bots::slowest_proofs),
    ("tournament", bots::tournaments),
    ("ranking", formats::rank_correlation),
    ("pairing", formats::beside_a_swiss_of_200),
    ("shards", formats::eight_shards),
    ("match", bots::matches),
    ("grade", bots::grading),
    ("estimates", estimates::against_results),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let raised = rustix::process::Rlimit { current: limit.maximum, ..limit };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, raised).unwrap();
    if wanted == ["serve-baseline"] {
        return baseline::serve().unwrap();
    }
    for (name, benchmark) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            println!("\n{name}");
            // On a thread of its own, so that its pinning ends with it.
            std::thread::spawn(benchmark).join().unwrap();
        }
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values.into_iter().collect(), 0.5)
}

/// The median, and the bounds that hold the true one 19 times in 20 whatever the distribution.
fn with_interval(values: impl IntoIterator<Item = f64>) -> String {
    let values: Vec<f64> = values.into_iter().collect();
    let margin = 0.98 / (values.len() as f64).sqrt();
    let [low, middle, high] =
        [0.5 - margin, 0.5, 0.5 + margin].map(|share| quantile(values.clone(), share));
    format!("{middle:.2} ({low:.2} to {high:.2})")
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}
