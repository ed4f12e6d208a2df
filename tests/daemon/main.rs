//! The real binary, over real sockets, with real clients.

mod bridge;
mod check;
mod command_line;
mod examples;
mod faults;
mod load;
mod local;
mod manual;
mod real_clients;
mod support;
mod wire;
