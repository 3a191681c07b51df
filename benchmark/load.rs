//! Adds, claims and completes items from many clients, and prints the cycles per second.
//!
//! `load worktray|beanstalkd|redis PORT CLIENTS SECONDS`. Each client waits for every answer.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const DATA: &str = r#"{"Supplier":"Northwind Traders","Amount":1234.50,"Due":"2027-03-25"}"#;

struct Client {
    socket: BufReader<TcpStream>,
    port: u16,
    number: usize,
    token: String,
}

impl Client {
    /// Gives the answer's first line.
    fn ask(&mut self, text: &str) -> String {
        self.socket.get_mut().write_all(text.as_bytes()).unwrap();
        self.line()
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(self.socket.read_line(&mut line).unwrap() > 0, "the server hung up");
        line.trim_end().to_owned()
    }

    fn post(&mut self, operation: &str, body: &str) -> String {
        let (port, token, length) = (self.port, &self.token, body.len());
        let status = self.ask(&format!(
            "POST /api/v1/{operation} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\
             Authorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n{body}"
        ));
        assert_eq!(status, "HTTP/1.1 200 OK");
        let mut reply = Vec::new();
        while let Some((name, value)) = self.line().split_once(": ") {
            if name == "content-length" {
                reply.resize(value.parse().unwrap(), 0);
            }
        }
        self.socket.read_exact(&mut reply).unwrap();
        String::from_utf8(reply).unwrap()
    }

    fn worktray(&mut self) {
        self.post("add", &format!(r#"{{"queue":"Load","data":{DATA}}}"#));
        let claimed = self.post("claim", r#"{"queue":"Load"}"#);
        let (_, rest) = claimed.split_once(r#""lease":""#).expect("an item is waiting");
        let (lease, _) = rest.split_once('"').unwrap();
        self.post("complete", &format!(r#"{{"lease":"{lease}"}}"#));
    }

    fn beanstalkd(&mut self) {
        let put = self.ask(&format!("put 0 0 3600 {}\r\n{DATA}\r\n", DATA.len()));
        assert!(put.starts_with("INSERTED"));
        let reserved = self.ask("reserve\r\n");
        self.line();
        let id = reserved.split(' ').nth(1).unwrap();
        assert_eq!(self.ask(&format!("delete {id}\r\n")), "DELETED");
    }

    fn redis(&mut self) {
        let held = format!("held{}", self.number);
        assert!(self.ask(&format!("RPUSH waiting '{DATA}'\r\n")).starts_with(':'));
        self.ask(&format!("LMOVE waiting {held} LEFT RIGHT\r\n"));
        assert_eq!(self.line(), DATA);
        self.ask(&format!("LMOVE {held} done LEFT RIGHT\r\n"));
        assert_eq!(self.line(), DATA);
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [system, port, clients, seconds] = &arguments[..] else {
        panic!("usage: load worktray|beanstalkd|redis PORT CLIENTS SECONDS");
    };
    let cycle = match system.as_str() {
        "worktray" => Client::worktray,
        "beanstalkd" => Client::beanstalkd,
        "redis" => Client::redis,
        other => panic!("{other} is not a system that this can drive"),
    };
    let (port, span) = (port.parse().unwrap(), Duration::from_secs(seconds.parse().unwrap()));
    let started = Instant::now();
    let start_client = |number| {
        std::thread::spawn(move || {
            let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
            socket.set_nodelay(true).unwrap();
            let token = std::env::var("WORKTRAY_TOKEN").unwrap_or_default();
            let mut client = Client { socket: BufReader::new(socket), port, number, token };
            let mut cycles = 0;
            while started.elapsed() < span {
                cycle(&mut client);
                cycles += 1;
            }
            cycles
        })
    };
    let clients: Vec<_> = (0..clients.parse().unwrap()).map(start_client).collect();
    let cycles: u32 = clients.into_iter().map(|client| client.join().unwrap()).sum();
    println!("{:.0}", f64::from(cycles) / started.elapsed().as_secs_f64());
}
