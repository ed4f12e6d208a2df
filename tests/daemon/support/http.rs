//! Just enough HTTP to ask a server that a test has started.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::Value;
use socket2::{Domain, Socket, Type};

use super::PATIENCE;

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Response {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}", self.body))
    }
}

/// A connection that is kept between requests.
pub struct Client {
    reader: BufReader<TcpStream>,
    /// The client for which it speaks, as a proxy would.
    pub forwarded_for: Option<&'static str>,
}

impl Client {
    pub fn connect(address: SocketAddr) -> Client {
        Client::over(TcpStream::connect(address).unwrap())
    }

    /// Connects from another of the machine's loopback addresses.
    pub fn connect_from(host: [u8; 4], address: SocketAddr) -> Client {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from((host, 0)).into()).unwrap();
        socket.connect(&address.into()).unwrap();
        Client::over(socket.into())
    }

    fn over(stream: TcpStream) -> Client {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Client { reader: BufReader::new(stream), forwarded_for: None }
    }

    pub fn stream(&self) -> &TcpStream {
        self.reader.get_ref()
    }

    pub fn send(&mut self, method: &str, path: &str, body: &str) {
        let forwarded = self.forwarded_for.map(|client| format!("X-Forwarded-For: {client}\r\n"));
        let text = format!(
            "{method} {path} HTTP/1.1\r\nHost: localhost\r\n{}Content-Length: {}\r\n\r\n{body}",
            forwarded.unwrap_or_default(),
            body.len()
        );
        self.stream().write_all(text.as_bytes()).unwrap();
    }

    /// Whether an answer has begun to arrive.
    pub fn has_answer(&self) -> bool {
        self.stream().set_nonblocking(true).unwrap();
        let has_answer = self.stream().peek(&mut [0]).is_ok();
        self.stream().set_nonblocking(false).unwrap();
        has_answer
    }

    #[track_caller]
    pub fn response(&mut self) -> Response {
        let (mut head, mut body) = (String::new(), String::new());
        while !head.ends_with("\r\n\r\n") {
            assert!(self.reader.read_line(&mut head).unwrap() > 0, "closed after {head:?}");
        }
        let head = head.to_lowercase();
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
        (&mut self.reader).take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
        Response { status: head[9..12].parse().unwrap(), head, body }
    }

    #[track_caller]
    pub fn get(&mut self, path: &str) -> Response {
        self.send("GET", path, "");
        self.response()
    }
}

pub fn request(address: SocketAddr, method: &str, path: &str, body: &str) -> Response {
    let mut client = Client::connect(address);
    client.send(method, path, body);
    client.response()
}

pub fn get(address: SocketAddr, path: &str) -> Response {
    request(address, "GET", path, "")
}
