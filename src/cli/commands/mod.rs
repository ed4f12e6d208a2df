//! A file for each subcommand: its arguments, one call, and its output.

pub mod accounts;
pub mod backup;
pub mod bot;
pub mod check;
pub mod completions;
pub mod export;
pub mod grade;
pub mod head_to_head;
pub mod hosted;
pub mod house;
pub mod load;
pub mod local;
pub mod new;
pub mod review;
pub mod serve;
pub mod solve;
pub mod tournament;
pub mod train;
