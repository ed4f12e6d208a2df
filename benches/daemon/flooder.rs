//! Connections that send as much as a server takes.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::way_in::WayIn;

/// Sends the same bytes again and again, reads all that comes, and connects again if it is dismissed.
pub struct Flooder {
    way: WayIn,
    stream: TcpStream,
    opening: Vec<u8>,
    repeated: Vec<u8>,
    sent: usize,
    is_deaf: bool,
}

impl Flooder {
    pub fn new(way: WayIn, opening: Vec<u8>, once: &[u8]) -> Flooder {
        let mut stream = way.open();
        stream.write_all(&opening).unwrap();
        let repeated = once.repeat(1 + 8192 / once.len());
        Flooder { way, stream, opening, repeated, sent: 0, is_deaf: false }
    }

    /// The same, but it never reads.
    pub fn deaf(self) -> Flooder {
        Flooder { is_deaf: true, ..self }
    }

    fn pump(&mut self, buffer: &mut [u8]) {
        self.sent += self.stream.write(&self.repeated[self.sent..]).unwrap_or(0);
        self.sent %= self.repeated.len();
        if self.is_deaf {
            return;
        }
        match self.stream.read(buffer) {
            Ok(1..) => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => {
                (self.stream, self.sent) = (self.way.open(), 0);
                self.stream.write_all(&self.opening).unwrap();
            }
        }
    }
}

/// What `measure` gives while these flood.
pub fn during<T>(mut flooders: Vec<Flooder>, measure: impl FnOnce() -> T) -> T {
    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut buffer = vec![0; 1 << 18];
            while !is_over.load(Ordering::Relaxed) {
                flooders.iter_mut().for_each(|flooder| flooder.pump(&mut buffer));
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        std::thread::sleep(Duration::from_millis(200));
        // A failed measurement must still stop the flood, or the scope would never end.
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(measure));
        is_over.store(true, Ordering::Relaxed);
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
