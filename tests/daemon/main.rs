//! The real binary, over real sockets, with real clients.

mod accounts;
mod bridge;
mod changed_entries;
mod check;
mod classroom;
mod command_line;
mod crashes;
mod database_file;
mod examples;
mod failing_store;
mod faults;
#[path = "../../benches/daemon/flood_table.rs"]
mod flood_table;
mod hosting;
mod http_connections;
mod http_shares;
mod load;
mod load_reports;
mod load_scenarios;
mod load_stalls;
mod local;
mod log;
mod machine_faults;
mod manual;
mod matches;
mod other_browsers;
mod own_files;
mod page;
mod play_in_a_browser;
#[cfg(target_os = "linux")]
mod processor_time;
mod real_clients;
mod results_folder;
mod review;
mod sandbox;
mod saved_files;
mod signals;
mod store;
mod support;
mod tournament;
mod watchers;
mod web;
mod websocket;
mod wire;
