//! A proxy on a free loopback port, in front of a daemon that a test has started.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// Passes connections on to wherever `target` then says, and the daemon's lines back through `distort`.
pub fn relay(target: Arc<Mutex<SocketAddr>>, distort: fn(&str) -> String) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in listener.incoming().take(100).flatten() {
            let Ok(server) = TcpStream::connect(*target.lock().unwrap()) else { continue };
            client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || {
                std::io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Both))
            });
            std::thread::spawn(move || {
                let mut lines = BufReader::new(server).lines().map_while(Result::ok);
                let _ =
                    lines.try_for_each(|line| client.write_all((distort(&line) + "\n").as_bytes()));
                client.shutdown(Shutdown::Both)
            });
        }
    });
    address
}
